/*
 * Realtek RTL8196E system on a chip
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qapi/error.h"
#include "qemu/units.h"
#include "exec/address-spaces.h"
#include "hw/qdev-properties.h"
#include "hw/rlx/soc/rtl8196e_bus.h"
#include "hw/rlx/soc/rtl8196e_soc.h"
#include "migration/vmstate.h"

#define DRAM_BASE 0x00000000
#define SYSCTL_BASE 0x18000000
#define DRAM_CONTROLLER_BASE 0x18001000
#define SPI_BASE 0x18001200
#define UART_BASE(n) (0x18002000 + 0x100 * (n))
#define INTC_BASE 0x18003000
#define TIMER_BASE 0x18003100
#define GPIO_BASE 0x18003500
#define SWITCH_DMA_BASE 0x18010000
#define SWITCH_TABLES_BASE 0x1b000000
#define SWITCH_BASE 0x1b800000
#define FLASH_BASE 0x1d000000
#define BOOT_FLASH_BASE 0x1fc00000
#define BOOT_FLASH_BYTES (4 * MiB)

#define BEHIND_EVERY_DEVICE (-1000)

static bool is_boot_flash(uint32_t address)
{
    return address - BOOT_FLASH_BASE < BOOT_FLASH_BYTES;
}

bool rtl8196e_soc_is_flash(uint32_t address)
{
    return address - FLASH_BASE < RTL8196E_SPI_WINDOW_BYTES ||
           is_boot_flash(address);
}

uint32_t rtl8196e_soc_read_flash(Rtl8196eSoc *s, uint32_t address)
{
    uint32_t base = is_boot_flash(address) ? BOOT_FLASH_BASE : FLASH_BASE;

    return rtl8196e_spi_read_flash(&s->spi, address - base);
}

uint32_t rtl8196e_soc_busy_clocks(Rtl8196eSoc *s, uint32_t address)
{
    return rtl8196e_spi_busy_clocks(&s->spi, address - SPI_BASE);
}

void rtl8196e_soc_power_on(Rtl8196eSoc *s)
{
    rtl8196e_switch_power_off(&s->ethernet);
}

static void notice_device(CPURlxState *env, hwaddr address, RlxAccess access)
{
    RtlOrigin origin = { env->cycles, env->pc, env->stack };

    rlx_notice(&env->unknown_registers, &origin, RLX_SPACE_DEVICE, address,
               access);
}

static uint64_t unknown_read(void *opaque, hwaddr address, unsigned size)
{
    notice_device(opaque, address, RLX_ACCESS_READ);
    return 0;
}

static void unknown_write(void *opaque, hwaddr address, uint64_t value,
                          unsigned size)
{
    notice_device(opaque, address, RLX_ACCESS_WRITE);
}

static const MemoryRegionOps unknown_ops =
    RTL8196E_WORD_OPS(unknown_read, unknown_write);

static bool realize_core(Rtl8196eSoc *s, Error **errp)
{
    ERRP_GUARD();
    MemoryRegion *memory = get_system_memory();
    const char *refusal;

    memory_region_init_ram(&s->uncached_code, OBJECT(s), "uncached-code",
                           TARGET_PAGE_SIZE, errp);
    if (*errp) {
        return false;
    }
    memory_region_init_io(&s->unknown, OBJECT(s), &unknown_ops, &s->cpu.env,
                          "unknown", 4 * GiB);
    memory_region_add_subregion(memory, DRAM_BASE, s->dram);
    memory_region_add_subregion(memory, RLX_UNCACHED_CODE_PAGE,
                                &s->uncached_code);
    memory_region_add_subregion_overlap(memory, 0, &s->unknown,
                                        BEHIND_EVERY_DEVICE);

    s->cpu.dram = s->dram;
    s->cpu.uncached_code = &s->uncached_code;
    if (!qdev_realize(DEVICE(&s->cpu), NULL, errp)) {
        return false;
    }
    refusal = rtl_memory_create(s->model_setup, &(RtlMemoryHost) {
        .opaque = &s->cpu,
        .discard_translations = rlx_discard_translations,
        .dram = memory_region_get_ram_ptr(s->dram),
        .dram_bytes = memory_region_size(s->dram),
        .memos = &s->cpu.env.memos,
    });
    if (refusal) {
        error_setg(errp, "%s", refusal);
        return false;
    }
    rtl_trace_create();
    return true;
}

/* QEMU resets them in the opposite order. */
static bool realize_devices(Rtl8196eSoc *s, Error **errp)
{
    return sysbus_realize(SYS_BUS_DEVICE(&s->intc), errp) &&
           sysbus_realize(SYS_BUS_DEVICE(&s->timers), errp) &&
           sysbus_realize(SYS_BUS_DEVICE(&s->uart[0]), errp) &&
           sysbus_realize(SYS_BUS_DEVICE(&s->uart[1]), errp) &&
           sysbus_realize(SYS_BUS_DEVICE(&s->spi), errp) &&
           sysbus_realize(SYS_BUS_DEVICE(&s->ethernet), errp) &&
           sysbus_realize(SYS_BUS_DEVICE(&s->sysctl), errp) &&
           sysbus_realize(SYS_BUS_DEVICE(&s->gpio), errp);
}

static void map_devices(Rtl8196eSoc *s)
{
    sysbus_mmio_map(SYS_BUS_DEVICE(&s->sysctl), 0, SYSCTL_BASE);
    sysbus_mmio_map(SYS_BUS_DEVICE(&s->sysctl), 1, DRAM_CONTROLLER_BASE);
    sysbus_mmio_map(SYS_BUS_DEVICE(&s->spi), 0, SPI_BASE);
    sysbus_mmio_map(SYS_BUS_DEVICE(&s->uart[0]), 0, UART_BASE(0));
    sysbus_mmio_map(SYS_BUS_DEVICE(&s->uart[1]), 0, UART_BASE(1));
    sysbus_mmio_map(SYS_BUS_DEVICE(&s->intc), 0, INTC_BASE);
    sysbus_mmio_map(SYS_BUS_DEVICE(&s->timers), 0, TIMER_BASE);
    sysbus_mmio_map(SYS_BUS_DEVICE(&s->gpio), 0, GPIO_BASE);
    sysbus_mmio_map(SYS_BUS_DEVICE(&s->ethernet), 0, SWITCH_DMA_BASE);
    sysbus_mmio_map(SYS_BUS_DEVICE(&s->ethernet), 1, SWITCH_TABLES_BASE);
    sysbus_mmio_map(SYS_BUS_DEVICE(&s->ethernet), 2, SWITCH_BASE);
    sysbus_mmio_map(SYS_BUS_DEVICE(&s->spi), 1, FLASH_BASE);

    memory_region_init_alias(&s->boot_flash, OBJECT(s), "boot-flash",
                             sysbus_mmio_get_region(SYS_BUS_DEVICE(&s->spi), 1),
                             0, BOOT_FLASH_BYTES);
    memory_region_add_subregion(get_system_memory(), BOOT_FLASH_BASE,
                                &s->boot_flash);
}

static void connect_source(Rtl8196eSoc *s, void *device, int n, int source)
{
    sysbus_connect_irq(SYS_BUS_DEVICE(device), n,
                       qdev_get_gpio_in(DEVICE(&s->intc), source));
}

static void connect_devices(Rtl8196eSoc *s)
{
    for (int line = 0; line < RLX_IRQ_LINES; line++) {
        sysbus_connect_irq(SYS_BUS_DEVICE(&s->intc), line,
                           qdev_get_gpio_in(DEVICE(&s->cpu), line));
    }
    connect_source(s, &s->timers, 0, RTL8196E_IRQ_TIMER0);
    connect_source(s, &s->timers, 1, RTL8196E_IRQ_TIMER1);
    connect_source(s, &s->uart[0], 0, RTL8196E_IRQ_UART0);
    connect_source(s, &s->uart[1], 0, RTL8196E_IRQ_UART1);
    connect_source(s, &s->ethernet, 0, RTL8196E_IRQ_SWITCH);
    connect_source(s, &s->gpio, 0, RTL8196E_IRQ_GPIO);

    /* The switch's clock */
    qdev_connect_gpio_out(DEVICE(&s->sysctl), 0,
                          qdev_get_gpio_in(DEVICE(&s->ethernet), 0));
}

static void soc_realize(DeviceState *dev, Error **errp)
{
    Rtl8196eSoc *s = RTL8196E_SOC(dev);

    if (!s->dram || !s->model_setup) {
        error_setg(errp, "the board must set dram and model-setup");
        return;
    }
    qdev_prop_set_string(DEVICE(&s->ethernet), "model-setup", s->model_setup);
    if (realize_core(s, errp) && realize_devices(s, errp)) {
        map_devices(s);
        connect_devices(s);
    }
}

/* Snapshots know each device by its name here. */
static void soc_init(Object *obj)
{
    Rtl8196eSoc *s = RTL8196E_SOC(obj);

    object_initialize_child(obj, "cpu", &s->cpu, TYPE_RLX_CPU);
    object_initialize_child(obj, "intc", &s->intc, TYPE_RTL8196E_INTC);
    object_initialize_child(obj, "timers", &s->timers, TYPE_RTL8196E_TIMER);
    object_initialize_child(obj, "uart0", &s->uart[0], TYPE_RTL8196E_UART);
    object_initialize_child(obj, "uart1", &s->uart[1], TYPE_RTL8196E_UART);
    object_initialize_child(obj, "spi", &s->spi, TYPE_RTL8196E_SPI);
    object_initialize_child(obj, "ethernet", &s->ethernet,
                            TYPE_RTL8196E_SWITCH);
    object_initialize_child(obj, "sysctl", &s->sysctl, TYPE_RTL8196E_SYSCTL);
    object_initialize_child(obj, "gpio", &s->gpio, TYPE_RTL8196E_GPIO);
}

/* All its state is in its children and the models. */
static const VMStateDescription soc_vmstate = {
    .name = TYPE_RTL8196E_SOC,
    .version_id = 1,
    .fields = (const VMStateField[]) {
        VMSTATE_END_OF_LIST()
    }
};

static const Property soc_properties[] = {
    DEFINE_PROP_LINK("dram", Rtl8196eSoc, dram, TYPE_MEMORY_REGION,
                     MemoryRegion *),
    DEFINE_PROP_STRING("model-setup", Rtl8196eSoc, model_setup),
};

static void soc_class_init(ObjectClass *oc, void *data)
{
    DEVICE_CLASS(oc)->vmsd = &soc_vmstate;
    DEVICE_CLASS(oc)->realize = soc_realize;
    device_class_set_props(DEVICE_CLASS(oc), soc_properties);
}

static const TypeInfo soc_types[] = {
    {
        .name = TYPE_RTL8196E_SOC,
        .parent = TYPE_SYS_BUS_DEVICE,
        .instance_size = sizeof(Rtl8196eSoc),
        .instance_align = __alignof(Rtl8196eSoc),
        .instance_init = soc_init,
        .class_init = soc_class_init,
    },
};

DEFINE_TYPES(soc_types)
