/*
 * Requests for registers, counters, notices, call stacks and the profile
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qapi/error.h"
#include "qobject/qdict.h"
#include "qobject/qlist.h"
#include "hw/rlx/control/report.h"
#include "hw/rlx/control/request.h"

void rlx_report_counts(QDict *dict, const CPURlxState *env)
{
    qdict_put_int(dict, "cycles", env->cycles);
    qdict_put_int(dict, "instructions",
                  env->cycles - env->stall_cycles - env->idle_cycles);
    qdict_put_int(dict, "idle_cycles", env->idle_cycles);
    qdict_put_int(dict, "pc", env->pc);
    qdict_put_int(dict, "stack", env->stack);
}

static QList *report_interrupts(const Rtl8196eIntc *intc)
{
    QList *sources = qlist_new();

    for (int number = 0; number < RTL8196E_IRQ_SOURCES; number++) {
        Rtl8196eIrqCounts counts = rtl8196e_intc_counts(intc, number);

        if (counts.requests || counts.raised_ns) {
            QDict *source = qdict_new();

            qdict_put_int(source, "source", number);
            qdict_put_int(source, "line", counts.line);
            qdict_put_int(source, "requests", counts.requests);
            qdict_put_int(source, "taken", counts.taken);
            qdict_put_int(source, "raised_ns", counts.raised_ns);
            qdict_put_bool(source, "active", counts.active);
            qlist_append(sources, source);
        }
    }
    return sources;
}

static void do_report(Request *r, Error **errp)
{
    const CPURlxState *env = &r->board->soc.cpu.env;
    QDict *cpu = qdict_new();
    QList *registers = qlist_new();

    for (int i = 0; i < ARRAY_SIZE(env->gpr); i++) {
        qlist_append_int(registers, env->gpr[i]);
    }
    rlx_report_counts(cpu, env);
    qdict_put(cpu, "registers", registers);
    qdict_put_int(cpu, "hi", env->hi);
    qdict_put_int(cpu, "lo", env->lo);
    qdict_put_int(cpu, "status", env->status);
    qdict_put_int(cpu, "cause", env->cause);
    qdict_put_int(cpu, "epc", env->epc);
    qdict_put_int(cpu, "bad_vaddr", env->bad_vaddr);
    qdict_put_int(cpu, "stall_cycles", env->stall_cycles);
    qdict_put_bool(cpu, "sleeping", env->sleeping);
    qdict_put_bool(cpu, "in_device_access", env->access_position);
    qdict_put(r->reply, "cpu", cpu);
    qdict_put(r->reply, "interrupts", report_interrupts(&r->board->soc.intc));
    qdict_put_int(r->reply, "radio_characters",
                  rlx_radio_characters(r->board->radio));
    g_string_append_printf(r->raw_members, ",\"memory\":%s",
                           rtl_memory_report());
    g_string_append_printf(r->raw_members, ",\"switch\":%s",
                           rtl_switch_report());
}

GString *rlx_report_text(Gateway *board)
{
    g_autoptr(QDict) reply = qdict_new();
    g_autoptr(GString) members = g_string_new("");
    Request request = { board, .reply = reply, .raw_members = members };

    do_report(&request, &error_abort);
    return reply_text(reply, members->str);
}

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
    const CPURlxState *env = &r->board->soc.cpu.env;

    qdict_put(r->reply, "load_delays", describe_notices(&env->load_delays));
    qdict_put(r->reply, "unknown_registers",
              describe_notices(&env->unknown_registers));
}

static void do_memory(Request *r, Error **errp)
{
    adopt_reply(r, rtl_memory_request(r->line));
}

static void do_stack(Request *r, Error **errp)
{
    const char *nodes;
    int64_t stack;

    if (!request_int(r, "stack", UINT32_MAX, &stack, errp)) {
        return;
    }
    nodes = rtl_trace_describe(stack);
    if (!nodes) {
        error_setg(errp, "there is no stack %" PRId64, stack);
        return;
    }
    adopt_reply(r, nodes);
}

static void do_profile(Request *r, Error **errp)
{
    if (!r->board->soc.cpu.profile) {
        error_setg(errp, "the set-up did not ask for a profile");
        return;
    }
    adopt_reply(r, rlx_take_profile(&r->board->soc.cpu.env));
}

void rlx_report_init(Gateway *board)
{
    request_add("report", do_report);
    request_add("notices", do_notices);
    request_add("memory", do_memory);
    request_add("stack", do_stack);
    request_add("profile", do_profile);
}
