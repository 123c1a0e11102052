/*
 * Unknown registers, and the CPU's notices as the harness reads them
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qemu/units.h"
#include "exec/address-spaces.h"
#include "qobject/qdict.h"
#include "qobject/qlist.h"
#include "hw/rlx/control.h"
#include "hw/rlx/notices.h"

#define BEHIND_EVERY_DEVICE (-1000)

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

static QDict *describe_notices(const RlxNotices *notices)
{
    static const char *const spaces[RLX_SPACE_COUNT] = {
        [RLX_SPACE_GPR] = "gpr",
        [RLX_SPACE_DEVICE] = "device",
        [RLX_SPACE_CP0] = "cp0",
        [RLX_SPACE_LEXRA_CP0] = "lexra-cp0",
        [RLX_SPACE_CP3] = "cp3",
        [RLX_SPACE_CACHE_OP] = "cache-op",
    };
    QDict *described = qdict_new();
    QList *listed = qlist_new();

    for (int i = 0; i < RLX_MAX_NOTICES; i++) {
        const RlxNotice *notice = &notices->listed[i];

        if (rlx_notice_is_used(notice) && notice->space < RLX_SPACE_COUNT) {
            QDict *entry = qdict_new();

            qdict_put_str(entry, "space", spaces[notice->space]);
            qdict_put_int(entry, "number", notice->number);
            qdict_put_int(entry, "pc", notice->pc);
            qdict_put_int(entry, "stack", notice->stack);
            qdict_put_int(entry, "cycle", notice->cycle);
            qdict_put_int(entry, "reads", notice->reads);
            qdict_put_int(entry, "writes", notice->writes);
            qlist_append(listed, entry);
        }
    }
    qdict_put(described, "listed", listed);
    qdict_put_int(described, "dropped", notices->dropped);
    return described;
}

static void do_notices(Request *r, Error **errp)
{
    const CPURlxState *env = &r->machine->cpu->env;

    qdict_put(r->reply, "load_delays", describe_notices(&env->load_delays));
    qdict_put(r->reply, "unknown_registers",
              describe_notices(&env->unknown_registers));
}

void rlx_notices_init(Rtl8196eMachine *m)
{
    MemoryRegion *unknown = g_new(MemoryRegion, 1);

    memory_region_init_io(unknown, OBJECT(m), &unknown_ops, &m->cpu->env,
                          "unknown", 4 * GiB);
    memory_region_add_subregion_overlap(get_system_memory(), 0, unknown,
                                        BEHIND_EVERY_DEVICE);
    rlx_control_add(m, "notices", do_notices);
}
