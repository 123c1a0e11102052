/*
 * GigaDevice GD25Q127C SPI NOR flash
 *
 * Unlike in m25p80, a program or an erase takes time, and the cells change
 * during that time, so that a power cut leaves a write half done. Block
 * protection, suspend and the security registers are left out.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qapi/error.h"
#include "qemu/log.h"
#include "qemu/timer.h"
#include "system/block-backend.h"
#include "hw/irq.h"
#include "hw/qdev-properties-system.h"
#include "hw/registerfields.h"
#include "hw/rlx/board/gd25q127c.h"
#include "hw/rlx/util/noise.h"
#include "hw/ssi/ssi.h"
#include "migration/vmstate.h"

FIELD(STATUS, BUSY, 0, 1)
FIELD(STATUS, WRITE_ENABLED, 1, 1)

#define PAGE_BYTES 256
#define ADDRESS_BYTES 3
#define ERASED 0xff
#define UNDRIVEN 0xff
#define NO_OPCODE 0xff

typedef enum Action {
    ACTION_UNKNOWN,
    ACTION_NONE,
    ACTION_READ,
    ACTION_READ_ID,
    ACTION_READ_STATUS,
    ACTION_READ_ZERO,
    ACTION_ENABLE,
    ACTION_DISABLE,
    ACTION_PROGRAM,
    ACTION_ERASE,
} Action;

typedef struct Command {
    Action action;
    unsigned address_bytes;
    unsigned dummy_bytes;
    uint32_t length;            /* of the aligned cells that it writes */
    uint32_t duration_us;
} Command;

/* The datasheet's typical times. */
static const Command commands[256] = {
    [0x01] = { ACTION_DISABLE },        /* status writes only drop the latch */
    [0x02] = { ACTION_PROGRAM, ADDRESS_BYTES, 0, PAGE_BYTES, 500 },
    [0x03] = { ACTION_READ, ADDRESS_BYTES },
    [0x04] = { ACTION_DISABLE },
    [0x05] = { ACTION_READ_STATUS },
    [0x06] = { ACTION_ENABLE },
    [0x0b] = { ACTION_READ, ADDRESS_BYTES, 1 },
    [0x11] = { ACTION_DISABLE },
    [0x15] = { ACTION_READ_ZERO },
    [0x20] = { ACTION_ERASE, ADDRESS_BYTES, 0, 4 * KiB, 50000 },
    [0x31] = { ACTION_DISABLE },
    [0x32] = { ACTION_PROGRAM, ADDRESS_BYTES, 0, PAGE_BYTES, 500 },
    [0x35] = { ACTION_READ_ZERO },
    [0x3b] = { ACTION_READ, ADDRESS_BYTES, 1 },
    [0x52] = { ACTION_ERASE, ADDRESS_BYTES, 0, 32 * KiB, 160000 },
    [0x5a] = { ACTION_NONE },           /* no SFDP table */
    [0x60] = { ACTION_ERASE, 0, 0, GD25Q127C_BYTES, 50000000 },
    [0x6b] = { ACTION_READ, ADDRESS_BYTES, 1 },
    [0x9f] = { ACTION_READ_ID },
    [0xbb] = { ACTION_READ, ADDRESS_BYTES, 1 },
    [0xc7] = { ACTION_ERASE, 0, 0, GD25Q127C_BYTES, 50000000 },
    [0xd8] = { ACTION_ERASE, ADDRESS_BYTES, 0, 64 * KiB, 300000 },
    [0xeb] = { ACTION_READ, ADDRESS_BYTES, 3 },
    [NO_OPCODE] = { ACTION_NONE },
};

static const uint8_t jedec_id[] = { 0xc8, 0x40, 0x18 };

OBJECT_DECLARE_SIMPLE_TYPE(Gd25q127c, GD25Q127C)

struct Gd25q127c {
    SSIPeripheral parent_obj;

    BlockBackend *drive;
    uint8_t *array;
    qemu_irq power_cut;
    QEMUTimer *cut_timer;

    uint8_t opcode;
    uint32_t shifted;           /* bytes since the chip was selected */
    uint32_t address;
    bool write_enabled;
    bool powered;
    uint8_t page[PAGE_BYTES];
    FlashWrite write;

    uint64_t seed;
    uint32_t cut_kinds;
    uint32_t writes_to_cut;
    uint32_t cut_progress;
    FlashCuts cuts;
};

static int64_t now_ns(void)
{
    return qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
}

/* Changes those of the @reached bits that the present write is to change. */
static void flash_write_byte(const Gd25q127c *s, uint8_t *cell,
                             uint32_t offset, uint8_t reached)
{
    if (s->write.kind == FLASH_ERASE) {
        *cell |= reached;
    } else {
        *cell &= s->page[offset % PAGE_BYTES] | ~reached;
    }
}

static uint32_t flash_write_address(const Gd25q127c *s, uint32_t offset)
{
    return (s->write.address + offset) % GD25Q127C_BYTES;
}

/* Does the present write to @cells, which are those from @address on. */
static void flash_write_range(const Gd25q127c *s, uint8_t *cells,
                              uint32_t address, uint32_t length)
{
    for (uint32_t offset = 0; offset < s->write.length; offset++) {
        uint32_t index = flash_write_address(s, offset) - address;

        if (index < length) {
            flash_write_byte(s, &cells[index], offset, UINT8_MAX);
        }
    }
}

static void flash_finish_write(Gd25q127c *s)
{
    flash_write_range(s, s->array, 0, GD25Q127C_BYTES);
    s->write = (FlashWrite) {};
}

static bool flash_is_busy(Gd25q127c *s)
{
    if (s->write.kind && now_ns() >= s->write.end_ns) {
        flash_finish_write(s);
    }
    return s->write.kind;
}

/* Each cell flips at an instant of its own, evenly spread over the write. */
static void flash_tear_write(Gd25q127c *s)
{
    int64_t elapsed = (now_ns() - s->write.start_ns) * (UINT8_MAX + 1) /
                      MAX(1, s->write.end_ns - s->write.start_ns);

    for (uint32_t offset = 0; offset < s->write.length; offset++) {
        uint64_t state = s->seed + s->write.address + offset;
        uint64_t instants = noise_next(&state);
        uint8_t reached = 0;

        for (int bit = 0; bit < 8; bit++) {
            reached |= (extract64(instants, 8 * bit, 8) < elapsed) << bit;
        }
        flash_write_byte(s, &s->array[flash_write_address(s, offset)], offset,
                         reached);
    }
}

static void flash_start_write(Gd25q127c *s, FlashWriteKind kind)
{
    const Command *command = &commands[s->opcode];
    int64_t duration_ns = (int64_t)command->duration_us * SCALE_US;

    if (!s->write_enabled || !s->powered) {
        return;
    }
    s->write_enabled = false;
    s->write = (FlashWrite) {
        .kind = kind,
        .address = QEMU_ALIGN_DOWN(s->address, command->length),
        .length = command->length,
        .start_ns = now_ns(),
        .end_ns = now_ns() + duration_ns,
    };
    if (kind & s->cut_kinds && !--s->writes_to_cut) {
        s->cut_kinds = 0;
        timer_mod(s->cut_timer, now_ns() + duration_ns * s->cut_progress /
                                           GD25Q127C_PROGRESS_ONE);
    }
}

static void flash_begin_command(Gd25q127c *s, uint8_t opcode)
{
    if (flash_is_busy(s) && commands[opcode].action != ACTION_READ_STATUS) {
        opcode = NO_OPCODE;
    }
    s->opcode = opcode;
    s->address = 0;
    if (commands[opcode].action == ACTION_PROGRAM) {
        memset(s->page, ERASED, sizeof(s->page));
    } else if (commands[opcode].action == ACTION_UNKNOWN) {
        qemu_log_mask(LOG_UNIMP, "flash: unknown command 0x%02x\n", opcode);
    }
}

static uint8_t flash_shift_data(Gd25q127c *s, uint32_t index, uint8_t in)
{
    switch (commands[s->opcode].action) {
    case ACTION_READ:
        return s->array[(s->address + index) % GD25Q127C_BYTES];
    case ACTION_READ_ID:
        return index < sizeof(jedec_id) ? jedec_id[index] : 0;
    case ACTION_READ_STATUS:
        return (flash_is_busy(s) ? R_STATUS_BUSY_MASK : 0) |
               (s->write_enabled ? R_STATUS_WRITE_ENABLED_MASK : 0);
    case ACTION_READ_ZERO:
        return 0;
    case ACTION_PROGRAM:
        s->page[(s->address + index) % PAGE_BYTES] = in;
        return UNDRIVEN;
    default:
        return UNDRIVEN;
    }
}

static uint32_t flash_transfer(SSIPeripheral *peripheral, uint32_t in)
{
    Gd25q127c *s = container_of(peripheral, Gd25q127c, parent_obj);
    const Command *command = &commands[s->opcode];
    uint32_t header = 1 + command->address_bytes + command->dummy_bytes;
    uint32_t index = s->shifted++;

    if (index == 0) {
        flash_begin_command(s, in);
    } else if (index <= command->address_bytes) {
        s->address = s->address << 8 | (uint8_t)in;
    } else if (index >= header) {
        return flash_shift_data(s, index - header, in);
    }
    return UNDRIVEN;
}

/* What changes the chip does so when it is deselected. */
static int flash_set_cs(SSIPeripheral *peripheral, bool deselected)
{
    Gd25q127c *s = container_of(peripheral, Gd25q127c, parent_obj);
    const Command *command = &commands[s->opcode];

    if (deselected && s->shifted > command->address_bytes) {
        switch (command->action) {
        case ACTION_ENABLE:
        case ACTION_DISABLE:
            s->write_enabled = command->action == ACTION_ENABLE;
            break;
        case ACTION_PROGRAM:
            flash_start_write(s, FLASH_PROGRAM);
            break;
        case ACTION_ERASE:
            flash_start_write(s, FLASH_ERASE);
            break;
        default:
            break;
        }
    }
    s->shifted = 0;
    return 0;
}

uint8_t *gd25q127c_array(DeviceState *dev)
{
    return GD25Q127C(dev)->array;
}

void gd25q127c_copy(DeviceState *dev, uint32_t address, uint32_t length,
                    uint8_t *copy)
{
    Gd25q127c *s = GD25Q127C(dev);

    memcpy(copy, s->array + address, length);
    flash_write_range(s, copy, address, length);
}

void gd25q127c_seed(DeviceState *dev, uint64_t seed)
{
    GD25Q127C(dev)->seed = noise_next(&seed);
}

void gd25q127c_cut_power(DeviceState *dev)
{
    Gd25q127c *s = GD25Q127C(dev);

    if (flash_is_busy(s)) {
        flash_tear_write(s);
    }
    s->cuts = (FlashCuts) { s->cuts.count + 1, now_ns(), s->write };
    s->write = (FlashWrite) {};
    s->powered = false;
}

void gd25q127c_plan_cut(DeviceState *dev, uint32_t kinds, uint32_t nth,
                        uint32_t progress)
{
    Gd25q127c *s = GD25Q127C(dev);

    s->cut_kinds = kinds;
    s->writes_to_cut = nth;
    s->cut_progress = progress;
}

const FlashCuts *gd25q127c_cuts(DeviceState *dev)
{
    return &GD25Q127C(dev)->cuts;
}

static void flash_planned_cut(void *opaque)
{
    gd25q127c_cut_power(opaque);
    qemu_irq_pulse(GD25Q127C(opaque)->power_cut);
}

/* A reset that leaves the power on lets the present write succeed. */
static void flash_reset(Object *obj, ResetType type)
{
    Gd25q127c *s = GD25Q127C(obj);

    flash_finish_write(s);
    s->opcode = NO_OPCODE;
    s->shifted = 0;
    s->write_enabled = false;
    s->powered = true;
}

static void flash_realize(SSIPeripheral *peripheral, Error **errp)
{
    Gd25q127c *s = GD25Q127C(peripheral);

    s->array = memset(g_malloc(GD25Q127C_BYTES), ERASED, GD25Q127C_BYTES);
    s->cut_timer = timer_new_ns(QEMU_CLOCK_VIRTUAL, flash_planned_cut, s);
    qdev_init_gpio_out_named(DEVICE(s), &s->power_cut, "power-cut", 1);
    if (s->drive && blk_pread(s->drive, 0, GD25Q127C_BYTES, s->array, 0) < 0) {
        error_setg(errp, "cannot read 16 MiB of flash contents");
    }
}

static int flash_post_load(void *opaque, int version_id)
{
    Gd25q127c *s = opaque;

    return s->write.length <= GD25Q127C_BYTES ? 0 : -EINVAL;
}

static const VMStateDescription flash_vmstate = {
    .name = TYPE_GD25Q127C,
    .version_id = 1,
    .post_load = flash_post_load,
    .fields = (const VMStateField[]) {
        VMSTATE_BOOL(parent_obj.cs, Gd25q127c),
        VMSTATE_UINT8(opcode, Gd25q127c),
        VMSTATE_UINT32(shifted, Gd25q127c),
        VMSTATE_UINT32(address, Gd25q127c),
        VMSTATE_BOOL(write_enabled, Gd25q127c),
        VMSTATE_BOOL(powered, Gd25q127c),
        VMSTATE_UINT8_ARRAY(page, Gd25q127c, PAGE_BYTES),
        VMSTATE_UINT32(write.kind, Gd25q127c),
        VMSTATE_UINT32(write.address, Gd25q127c),
        VMSTATE_UINT32(write.length, Gd25q127c),
        VMSTATE_INT64(write.start_ns, Gd25q127c),
        VMSTATE_INT64(write.end_ns, Gd25q127c),
        VMSTATE_UINT64(seed, Gd25q127c),
        VMSTATE_UINT32(cut_kinds, Gd25q127c),
        VMSTATE_UINT32(writes_to_cut, Gd25q127c),
        VMSTATE_UINT32(cut_progress, Gd25q127c),
        VMSTATE_TIMER_PTR(cut_timer, Gd25q127c),
        VMSTATE_UINT32(cuts.count, Gd25q127c),
        VMSTATE_INT64(cuts.last_ns, Gd25q127c),
        VMSTATE_UINT32(cuts.last_torn.kind, Gd25q127c),
        VMSTATE_UINT32(cuts.last_torn.address, Gd25q127c),
        VMSTATE_UINT32(cuts.last_torn.length, Gd25q127c),
        VMSTATE_INT64(cuts.last_torn.start_ns, Gd25q127c),
        VMSTATE_INT64(cuts.last_torn.end_ns, Gd25q127c),
        VMSTATE_END_OF_LIST()
    }
};

static const Property flash_properties[] = {
    DEFINE_PROP_DRIVE("drive", Gd25q127c, drive),
};

static void flash_class_init(ObjectClass *oc, void *data)
{
    SSIPeripheralClass *sc = SSI_PERIPHERAL_CLASS(oc);

    sc->realize = flash_realize;
    sc->transfer = flash_transfer;
    sc->set_cs = flash_set_cs;
    sc->cs_polarity = SSI_CS_LOW;
    RESETTABLE_CLASS(oc)->phases.hold = flash_reset;
    DEVICE_CLASS(oc)->vmsd = &flash_vmstate;
    device_class_set_props(DEVICE_CLASS(oc), flash_properties);
}

static const TypeInfo flash_types[] = {
    {
        .name = TYPE_GD25Q127C,
        .parent = TYPE_SSI_PERIPHERAL,
        .instance_size = sizeof(Gd25q127c),
        .class_init = flash_class_init,
    },
};

DEFINE_TYPES(flash_types)
