/*
 * The machine "rtl8196e": the gateway under the control of the harness
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qemu/error-report.h"
#include "hw/rlx/board/gateway.h"
#include "hw/rlx/control/handlers.h"
#include "hw/rlx/control/report.h"
#include "hw/rlx/control/run.h"
#include "hw/rlx/control/snapshot.h"
#include "hw/rlx/control/transport.h"

#define TYPE_RTL8196E_MACHINE MACHINE_TYPE_NAME("rtl8196e")
OBJECT_DECLARE_SIMPLE_TYPE(Rtl8196eMachine, RTL8196E_MACHINE)

struct Rtl8196eMachine {
    Gateway parent_obj;

    char *setup_path;
    uint32_t control_fd;
};

static void rtl8196e_init(MachineState *machine)
{
    Rtl8196eMachine *m = RTL8196E_MACHINE(machine);
    Gateway *board = GATEWAY(machine);

    if (!m->setup_path || fcntl(m->control_fd, F_GETFD) < 0) {
        error_report("the machine needs setup=FILE and control-fd=SOCKET");
        exit(1);
    }
    transport_open(m->control_fd);
    gateway_create(board, m->setup_path, rlx_run_pause);

    rlx_debugger_init(board);
    rlx_fetch_log_init(board);
    rlx_flash_init(board);
    rlx_inject_init(board);
    rlx_overruns_init(board);
    rlx_panel_init(board);
    rlx_peek_init(board);
    rlx_radio_init(board);
    rlx_report_init(board);
    rlx_run_init(board);
    rlx_waveforms_init(board);
}

/* QEMU calls this once, when every device exists and before the CPU runs. */
static void rtl8196e_first_reset(MachineState *machine, ResetType type)
{
    Gateway *board = GATEWAY(machine);
    bool resumes = rlx_snapshot_is_given(board);

    rlx_snapshot_init(board);
    board->powering_on = !resumes;
    gateway_reset(board);
    if (resumes) {
        rlx_snapshot_resume(board);
    }
}

static void rtl8196e_set_setup(Object *obj, const char *path, Error **errp)
{
    Rtl8196eMachine *m = RTL8196E_MACHINE(obj);

    g_free(m->setup_path);
    m->setup_path = g_strdup(path);
}

static void rtl8196e_instance_init(Object *obj)
{
    Rtl8196eMachine *m = RTL8196E_MACHINE(obj);

    m->control_fd = -1;
    object_property_add_uint32_ptr(obj, "control-fd", &m->control_fd,
                                   OBJ_PROP_FLAG_READWRITE);
}

static void rtl8196e_class_init(ObjectClass *oc, void *data)
{
    MachineClass *mc = MACHINE_CLASS(oc);

    mc->desc = "Realtek RTL8196E Zigbee gateway";
    mc->init = rtl8196e_init;
    mc->reset = rtl8196e_first_reset;
    mc->is_default = true;
    object_class_property_add_str(oc, "setup", NULL, rtl8196e_set_setup);
}

static const TypeInfo rtl8196e_types[] = {
    {
        .name = TYPE_RTL8196E_MACHINE,
        .parent = TYPE_GATEWAY,
        .instance_size = sizeof(Rtl8196eMachine),
        .instance_init = rtl8196e_instance_init,
        .class_init = rtl8196e_class_init,
    },
};

DEFINE_TYPES(rtl8196e_types)
