/*
 * A Zigbee gateway: an RTL8196E, DRAM and flash, wired as its parameters say
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qapi/error.h"
#include "qemu/error-report.h"
#include "qemu/main-loop.h"
#include "qemu/units.h"
#include "exec/address-spaces.h"
#include "qobject/qlist.h"
#include "hw/irq.h"
#include "hw/qdev-properties.h"
#include "hw/qdev-properties-system.h"
#include "hw/rlx/board/gateway.h"
#include "hw/rlx/board/gd25q127c.h"
#include "hw/rlx/host/clients.h"
#include "hw/rlx/util/noise.h"
#include "hw/rlx/util/setup.h"
#include "system/blockdev.h"
#include "system/reset.h"

#define DRAM_CONFIGURATION 0x18001004
#define DRAM_TIMING 0x18001008
#define SPI_CONFIGURATION 0x18001200

static void catch_up(Gateway *board, bool in_access)
{
    if (unlikely(board->on_entry)) {
        board->on_entry(board, in_access);
    }
    timeline_catch_up(&board->timeline);
}

static void board_check_point(void *opaque)
{
    Gateway *board = opaque;
    Timeline *timeline = &board->timeline;

    BQL_LOCK_GUARD();
    catch_up(board, false);
    if (board->soc.cpu.env.sleeping) {
        timeline_sleep(timeline);
        board->soc.cpu.env.sleeping = false;
        /* A sleep keeps no interrupt waiting. */
        board->soc.cpu.env.masking.cycle = board->soc.cpu.env.cycles;
    }
    if (timeline->reset_requested) {
        timeline->reset_requested = false;
        board->resets++;
        notifier_list_notify(&board->before_reset, board);
        rlx_console_drop_input(board->console);
        gateway_reset(board);
        timeline_request_stop(timeline);
    }
    if (timeline->pause_requested) {
        timeline->pause_requested = false;
        timeline_request_stop(timeline);
    }
    timeline_set_deadline(timeline);
}

static void board_interrupt_taken(void *opaque, uint32_t lines)
{
    Gateway *board = opaque;

    rtl8196e_intc_note_taken(&board->soc.intc, lines);
    notifier_list_notify(&board->interrupt_taken, board);
}

static uint32_t board_read(void *opaque, uint32_t address)
{
    Gateway *board = opaque;
    uint32_t value;

    BQL_LOCK_GUARD();
    catch_up(board, true);
    value = address_space_ldl_be(&address_space_memory, address,
                                 MEMTXATTRS_UNSPECIFIED, NULL);
    timeline_set_deadline(&board->timeline);
    return value;
}

static void board_write(void *opaque, uint32_t address, uint32_t value)
{
    Gateway *board = opaque;

    BQL_LOCK_GUARD();
    catch_up(board, true);
    address_space_stl_be(&address_space_memory, address, value,
                         MEMTXATTRS_UNSPECIFIED, NULL);
    timeline_set_deadline(&board->timeline);
}

static uint32_t board_peek_flash(void *opaque, uint32_t address)
{
    Gateway *board = opaque;

    BQL_LOCK_GUARD();
    return rtl8196e_soc_read_flash(&board->soc, address);
}

static uint32_t board_busy_clocks(void *opaque, uint32_t address)
{
    Gateway *board = opaque;

    return rtl8196e_soc_busy_clocks(&board->soc, address);
}

static const RlxBoardOps board_ops = {
    .check_point = board_check_point,
    .interrupt_taken = board_interrupt_taken,
    .read = board_read,
    .write = board_write,
    .is_flash = rtl8196e_soc_is_flash,
    .busy_clocks = board_busy_clocks,
    .peek_flash = board_peek_flash,
};

void gateway_request_reset(Gateway *board, bool cold)
{
    board->powering_on |= cold;
    board->timeline.reset_requested = true;
}

static void watchdog_bites(void *opaque, int line, int level)
{
    if (level) {
        gateway_request_reset(opaque, false);
    }
}

static void power_fails(void *opaque, int line, int level)
{
    if (level) {
        gateway_request_reset(opaque, true);
    }
}

static void power_on(Gateway *board)
{
    CPURlxState *env = &board->soc.cpu.env;

    board->dram_pattern = board->random;
    noise_fill(&board->random, memory_region_get_ram_ptr(&board->dram),
               memory_region_size(&board->dram));
    for (int i = 1; i < ARRAY_SIZE(env->gpr); i++) {
        env->gpr[i] = noise_next(&board->random);
    }
    rtl8196e_soc_power_on(&board->soc);
}

static void load_file(Gateway *board, QDict *file)
{
    uint64_t address = setup_int(file, "address", 0, UINT32_MAX);
    gsize length;
    g_autofree char *contents = setup_file(file, "file", &length);

    if (address + length > memory_region_size(&board->dram)) {
        error_report("%zu bytes at 0x%" PRIx64 " do not fit into the DRAM",
                     length, address);
        exit(1);
    }
    memcpy(memory_region_get_ram_ptr(&board->dram) + address, contents, length);
    rtl_memory_loaded(address, length);
}

/* As the board's boot loader leaves them. */
static void set_up_controllers(Gateway *board)
{
    QDict *parameters = setup_dict(board->setup, "parameters");
    const uint32_t writes[][2] = {
        { DRAM_CONFIGURATION,
          setup_int(parameters, "board.dram_configuration", 0, UINT32_MAX) },
        { DRAM_TIMING,
          setup_int(parameters, "board.dram_timing", 0, UINT32_MAX) },
        /* The SPI clock is half the DRAM's. */
        { SPI_CONFIGURATION, 0x1fc00000 },
    };

    for (int i = 0; i < ARRAY_SIZE(writes); i++) {
        address_space_stl_be(&address_space_memory, writes[i][0], writes[i][1],
                             MEMTXATTRS_UNSPECIFIED, NULL);
    }
}

static void load_program(Gateway *board)
{
    QList *files = qdict_get_qlist(board->setup, "load");

    for (const QListEntry *entry = files ? qlist_first(files) : NULL; entry;
         entry = qlist_next(entry)) {
        QDict *file = qobject_to(QDict, entry->value);

        if (!file) {
            error_report("load must be a list of objects");
            exit(1);
        }
        load_file(board, file);
    }
    if (qdict_haskey(board->setup, "entry")) {
        board->soc.cpu.env.pc = setup_int(board->setup, "entry", 0, UINT32_MAX);
        set_up_controllers(board);
    }
}

/* Runs before the devices are reset. */
static void reset_core(void *opaque)
{
    Gateway *board = opaque;
    CPURlxState *env = &board->soc.cpu.env;
    RtlOrigin origin = { env->cycles, env->pc, env->stack };

    cpu_reset(CPU(&board->soc.cpu));
    if (board->powering_on) {
        power_on(board);
    }
    rtl_memory_reset(&origin, board->powering_on);
}

void gateway_reset(Gateway *board)
{
    qemu_devices_reset(RESET_TYPE_COLD);
    /* The machine stands in for the boot loader. */
    if (board->powering_on || setup_flag(board->setup, "reload")) {
        load_program(board);
    }
    board->powering_on = false;
}

static bool is_ideal(QDict *setup)
{
    return g_str_equal(setup_string(setup, "timing"), "ideal");
}

static void configure_cpu(Gateway *board, QDict *setup)
{
    QDict *parameters = setup_dict(setup, "parameters");
    DeviceState *dev = DEVICE(&board->soc.cpu);
    bool profile = setup_flag(setup, "profile");

    qdev_prop_set_bit(dev, "ideal-timing", is_ideal(setup));
    qdev_prop_set_bit(dev, "inline-hits",
                      g_str_equal(setup_string(parameters, "emulator.hit_path"),
                                  "inline"));
    qdev_prop_set_bit(dev, "profile", profile);
    qdev_prop_set_bit(dev, "call-stacks",
                      profile || setup_flag(setup, "call_stacks"));
    qdev_prop_set_uint32(dev, "multiply-cycles",
                         setup_int(parameters, "cpu.multiply_cycles", 1, 1000));
    qdev_prop_set_uint32(dev, "divide-cycles",
                         setup_int(parameters, "cpu.divide_cycles", 1, 1000));
    board->soc.cpu.board = &board_ops;
    board->soc.cpu.board_opaque = board;
}

static void console_asks_for_stop(void *opaque)
{
    timeline_request_stop(opaque);
}

static void configure_uarts(Gateway *board, QDict *setup)
{
    Rtl8196eUart *uart = board->soc.uart;
    QDict *parameters = setup_dict(setup, "parameters");
    bool paced = !is_ideal(setup) && setup_bool(parameters, "uart.paced");

    board->console = rlx_console_new(console_asks_for_stop, &board->timeline);
    qdev_prop_set_chr(DEVICE(&uart[0]), "chardev", CHARDEV(board->console));
    board->radio = rlx_radio_new(&uart[GATEWAY_RADIO_UART],
                                 setup_bool(parameters,
                                            "board.radio_flow_control"));
    qdev_prop_set_chr(DEVICE(&uart[GATEWAY_RADIO_UART]), "chardev",
                      CHARDEV(board->radio));
    for (int n = 0; n < RTL8196E_UARTS; n++) {
        qdev_prop_set_bit(DEVICE(&uart[n]), "paced", paced);
    }
}

static void create_dram(Gateway *board, QDict *setup)
{
    uint64_t mib = setup_int(setup_dict(setup, "parameters"), "dram.mib",
                             1, 256);

    memory_region_init_ram(&board->dram, NULL, "dram", mib * MiB, &error_fatal);
    object_property_set_link(OBJECT(&board->soc), "dram", OBJECT(&board->dram),
                             &error_abort);
}

static void create_timeline(Gateway *board, QDict *setup, TimelinePause *pause)
{
    Link *link = NULL;

    if (qdict_haskey(setup, "link")) {
        QDict *cable = setup_dict(setup, "link");

        link = link_open(setup_string(cable, "file"),
                         setup_int(cable, "side", 0, 1),
                         setup_int(cable, "delay_ns", 1000, INT32_MAX),
                         qdict_get_try_int(cable, "plugged_ns", 0),
                         &board->soc.ethernet, &error_fatal);
    }
    timeline_init(&board->timeline, &board->soc.cpu.env,
                  setup_int(setup_dict(setup, "parameters"), "cpu.mhz",
                            1, 10000),
                  link, pause, board);
}

static void create_flash(Gateway *board, uint64_t seed)
{
    DriveInfo *drive = drive_get(IF_MTD, 0, 0);
    DeviceState *spi = DEVICE(&board->soc.spi);
    DeviceState *flash = qdev_new(TYPE_GD25Q127C);

    board->flash = flash;
    object_property_add_child(OBJECT(board), "flash", OBJECT(flash));
    if (drive) {
        qdev_prop_set_drive_err(flash, "drive", blk_by_legacy_dinfo(drive),
                                &error_fatal);
    }
    qdev_realize_and_unref(flash, qdev_get_child_bus(spi, "spi"), &error_fatal);
    gd25q127c_seed(flash, seed);
    qdev_connect_gpio_out(spi, 0,
                          qdev_get_gpio_in_named(flash, SSI_GPIO_CS, 0));
    qdev_connect_gpio_out_named(flash, "power-cut", 0,
                                qemu_allocate_irq(power_fails, board, 0));
}

int gateway_pin(Gateway *board, const char *name)
{
    return setup_int(setup_dict(board->setup, "parameters"), name,
                     -1, RTL8196E_GPIO_PINS - 1);
}

static void pull_up_pins(Gateway *board)
{
    static const char *const names[] = {
        "board.button_gpio", "board.radio_reset_gpio", "board.radio_boot_gpio",
    };

    for (int i = 0; i < ARRAY_SIZE(names); i++) {
        int pin = gateway_pin(board, names[i]);

        if (pin >= 0) {
            qemu_irq_raise(qdev_get_gpio_in(DEVICE(&board->soc.gpio), pin));
        }
    }
}

static void connect_host(Gateway *board, QDict *setup)
{
    Rtl8196eSoc *soc = &board->soc;

    if (qdict_haskey(setup, "pcap")) {
        board->capture = pcapng_open(setup_string(setup, "pcap"),
                                     &soc->ethernet, &error_fatal);
    }
    if (qdict_haskey(setup, "host")) {
        host_connect_clients(setup_dict(setup, "host"), &soc->ethernet,
                             board->radio);
    }
}

void gateway_create(Gateway *board, const char *setup_path,
                    TimelinePause *pause)
{
    g_autofree char *json = NULL;
    QDict *setup = setup_read(setup_path, &json);
    uint64_t seed = setup_int(setup, "seed", 0, INT64_MAX);
    Rtl8196eSoc *soc = &board->soc;

    board->setup = setup;
    board->random = seed;
    object_initialize_child(OBJECT(board), "soc", soc, TYPE_RTL8196E_SOC);
    qdev_prop_set_string(DEVICE(soc), "model-setup", json);
    configure_cpu(board, setup);
    configure_uarts(board, setup);
    create_dram(board, setup);
    /* Devices read the clock and register resets as they are realized. */
    create_timeline(board, setup, pause);
    qemu_register_reset(reset_core, board);
    sysbus_realize(SYS_BUS_DEVICE(soc), &error_fatal);

    create_flash(board, seed);
    qdev_connect_gpio_out_named(DEVICE(&soc->timers), "reset", 0,
                                qemu_allocate_irq(watchdog_bites, board, 0));
    pull_up_pins(board);
    connect_host(board, setup);
}

const VMStateDescription vmstate_gateway = {
    .name = "machine",
    .fields = (const VMStateField[]) {
        VMSTATE_INT64(timeline.clock.ns, Gateway),
        VMSTATE_BOOL(timeline.reset_requested, Gateway),
        VMSTATE_UINT64(random, Gateway),
        VMSTATE_UINT64(dram_pattern, Gateway),
        VMSTATE_BOOL(powering_on, Gateway),
        VMSTATE_UINT32(resets, Gateway),
        VMSTATE_END_OF_LIST()
    }
};

static void gateway_class_init(ObjectClass *oc, void *data)
{
    MACHINE_CLASS(oc)->default_cpu_type = TYPE_RLX_CPU;
}

static const TypeInfo gateway_types[] = {
    {
        .name = TYPE_GATEWAY,
        .parent = TYPE_MACHINE,
        .abstract = true,
        .instance_size = sizeof(Gateway),
        .instance_align = __alignof(Gateway),
        .class_init = gateway_class_init,
    },
};

DEFINE_TYPES(gateway_types)
