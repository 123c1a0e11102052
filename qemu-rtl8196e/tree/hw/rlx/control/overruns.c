/*
 * Why UART1 has lost characters; see docs/radio.md
 *
 * The CPU is looked at whenever a character arrives. The blame goes to what
 * most characters have met since the FIFO was last empty.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qapi/error.h"
#include "qobject/qdict.h"
#include "qobject/qlist.h"
#include "hw/rlx/control/handlers.h"
#include "hw/rlx/control/request.h"

/* A device, so that snapshots hold it. */
#define TYPE_OVERRUN_LOG "rlx-overrun-log"
OBJECT_DECLARE_SIMPLE_TYPE(OverrunLog, OVERRUN_LOG)

/* The last one takes the characters of all further sites. */
#define MAX_OVERRUNS 32

/* Saved states hold these values. */
typedef enum OverrunCause {
    OVERRUN_INTERRUPTS_OFF,
    OVERRUN_MASKED,
    OVERRUN_PORT_CLOSED,
    OVERRUN_UNLISTED,
    OVERRUN_CAUSES,
} OverrunCause;

/* A time for which the CPU took no interrupt. */
typedef struct Stretch {
    RlxMasking start;
    uint64_t cycles;
    uint64_t console_start;
    uint64_t printed;
    uint32_t characters;
    /* Where the CPU was as the FIFO filled. */
    uint32_t pc;
    uint32_t stack;
} Stretch;

typedef struct Overrun {
    uint32_t cause;
    int64_t ns;
    uint64_t times;             /* 0 ends the list */
    uint64_t characters;
    Stretch longest;
} Overrun;

struct OverrunLog {
    DeviceState parent_obj;

    Gateway *board;
    Notifier on_character;
    Notifier on_interrupt;

    Stretch latest;
    bool latest_lasts;
    /* Since the FIFO was last empty. */
    Stretch blamed;
    uint32_t masked_characters;
    uint32_t overrun;           /* its place in the list, plus 1 */

    Overrun listed[MAX_OVERRUNS];
};

/* A process holds one board. */
static OverrunLog *overrun_log;

static void note_longest(OverrunLog *s)
{
    Overrun *overrun = s->overrun ? &s->listed[s->overrun - 1] : NULL;

    if (overrun && overrun->cause == OVERRUN_INTERRUPTS_OFF &&
        s->blamed.cycles > overrun->longest.cycles) {
        overrun->longest = s->blamed;
    }
}

static bool latest_goes_on(const OverrunLog *s)
{
    return s->latest_lasts &&
           s->latest.start.cycle == s->board->soc.cpu.env.masking.cycle;
}

static void extend_latest(OverrunLog *s)
{
    Stretch *latest = &s->latest;

    latest->cycles = s->board->soc.cpu.env.cycles - latest->start.cycle;
    latest->printed = rlx_console_count(s->board->console) -
                      latest->console_start;
    if (latest->characters >= s->blamed.characters) {
        s->blamed = *latest;
        note_longest(s);
    }
}

static void look_at_cpu(OverrunLog *s, const Rtl8196eUart *uart)
{
    const CPURlxState *env = &s->board->soc.cpu.env;

    if ((env->status & STATUS_IEC) || env->sleeping) {
        s->latest_lasts = false;
        s->masked_characters += rtl8196e_uart_requests_interrupt(uart);
        return;
    }
    if (!latest_goes_on(s)) {
        s->latest = (Stretch) {
            .start = env->masking,
            .console_start = rlx_console_count(s->board->console),
        };
        s->latest_lasts = true;
    }
    if (!s->overrun || !s->latest.characters) {
        s->latest.pc = env->pc;
        s->latest.stack = env->stack;
    }
    s->latest.characters++;
    extend_latest(s);
}

static bool is_same_site(const RlxMasking *a, const RlxMasking *b)
{
    return a->pc == b->pc && a->ra == b->ra && a->stack == b->stack;
}

static Overrun *find_overrun(OverrunLog *s, OverrunCause cause)
{
    Overrun *overrun = s->listed;

    for (; overrun < &s->listed[MAX_OVERRUNS - 1]; overrun++) {
        if (!overrun->times ||
            (overrun->cause == cause &&
             (cause != OVERRUN_INTERRUPTS_OFF ||
              is_same_site(&overrun->longest.start, &s->blamed.start)))) {
            overrun->cause = cause;
            return overrun;
        }
    }
    overrun->cause = OVERRUN_UNLISTED;
    return overrun;
}

static void count_loss(OverrunLog *s, const Rtl8196eUart *uart)
{
    Overrun *overrun = find_overrun(
        s, !rtl8196e_uart_is_open(uart) ? OVERRUN_PORT_CLOSED :
           s->blamed.characters > s->masked_characters ? OVERRUN_INTERRUPTS_OFF
                                                       : OVERRUN_MASKED);
    uint32_t number = overrun - s->listed + 1;

    if (!overrun->times) {
        overrun->ns = qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
    }
    overrun->times += s->overrun != number || !overrun->times;
    overrun->characters++;
    s->overrun = number;
    note_longest(s);
}

static void character_arrives(Notifier *notifier, void *data)
{
    OverrunLog *s = container_of(notifier, OverrunLog, on_character);
    const Rtl8196eUart *uart = &s->board->soc.uart[GATEWAY_RADIO_UART];
    unsigned waiting = rtl8196e_uart_waiting(uart);

    if (!waiting) {
        s->blamed = (Stretch) { };
        s->masked_characters = 0;
        s->overrun = 0;
    }
    look_at_cpu(s, uart);
    if (waiting == UART_FIFO_LENGTH) {
        count_loss(s, uart);
    }
}

/* With characters waiting, an interrupt follows the end of a stretch. */
static void interrupt_taken(Notifier *notifier, void *data)
{
    OverrunLog *s = container_of(notifier, OverrunLog, on_interrupt);

    if (latest_goes_on(s)) {
        extend_latest(s);
    }
    s->latest_lasts = false;
}

static QDict *describe(const Overrun *overrun)
{
    static const char *const causes[OVERRUN_CAUSES] = {
        [OVERRUN_INTERRUPTS_OFF] = "interrupts-off",
        [OVERRUN_MASKED] = "masked",
        [OVERRUN_PORT_CLOSED] = "port-closed",
        [OVERRUN_UNLISTED] = "unlisted",
    };
    const Stretch *longest = &overrun->longest;
    QDict *entry = qdict_new();

    qdict_put_str(entry, "cause", causes[overrun->cause]);
    qdict_put_int(entry, "ns", overrun->ns);
    qdict_put_int(entry, "times", overrun->times);
    qdict_put_int(entry, "characters", overrun->characters);
    qdict_put_int(entry, "off_cycles", longest->cycles);
    qdict_put_int(entry, "off_pc", longest->start.pc);
    qdict_put_int(entry, "off_ra", longest->start.ra);
    qdict_put_int(entry, "off_stack", longest->start.stack);
    qdict_put_int(entry, "printed", longest->printed);
    qdict_put_int(entry, "pc", longest->pc);
    qdict_put_int(entry, "stack", longest->stack);
    return entry;
}

static void do_overruns(Request *r, Error **errp)
{
    QList *listed = qlist_new();

    for (int i = 0; i < MAX_OVERRUNS && overrun_log->listed[i].times; i++) {
        qlist_append(listed, describe(&overrun_log->listed[i]));
    }
    qdict_put(r->reply, "listed", listed);
}

void rlx_overruns_init(Gateway *board)
{
    OverrunLog *s = OVERRUN_LOG(qdev_new(TYPE_OVERRUN_LOG));

    overrun_log = s;
    s->board = board;
    s->on_character.notify = character_arrives;
    s->on_interrupt.notify = interrupt_taken;
    object_property_add_child(OBJECT(board), "overruns", OBJECT(s));
    qdev_realize_and_unref(DEVICE(s), NULL, &error_abort);
    rlx_radio_listen(board->radio, &s->on_character);
    notifier_list_add(&board->interrupt_taken, &s->on_interrupt);
    request_add("overruns", do_overruns);
}

static const VMStateDescription stretch_vmstate = {
    .name = TYPE_OVERRUN_LOG "/stretch",
    .fields = (const VMStateField[]) {
        VMSTATE_STRUCT(start, Stretch, 0, vmstate_rlx_masking, RlxMasking),
        VMSTATE_UINT64(cycles, Stretch),
        VMSTATE_UINT64(console_start, Stretch),
        VMSTATE_UINT64(printed, Stretch),
        VMSTATE_UINT32(characters, Stretch),
        VMSTATE_UINT32(pc, Stretch),
        VMSTATE_UINT32(stack, Stretch),
        VMSTATE_END_OF_LIST()
    }
};

static int overrun_post_load(void *opaque, int version)
{
    return ((Overrun *)opaque)->cause < OVERRUN_CAUSES ? 0 : -EINVAL;
}

static const VMStateDescription overrun_vmstate = {
    .name = TYPE_OVERRUN_LOG "/overrun",
    .post_load = overrun_post_load,
    .fields = (const VMStateField[]) {
        VMSTATE_UINT32(cause, Overrun),
        VMSTATE_INT64(ns, Overrun),
        VMSTATE_UINT64(times, Overrun),
        VMSTATE_UINT64(characters, Overrun),
        VMSTATE_STRUCT(longest, Overrun, 0, stretch_vmstate, Stretch),
        VMSTATE_END_OF_LIST()
    }
};

static int overrun_log_post_load(void *opaque, int version)
{
    return OVERRUN_LOG(opaque)->overrun <= MAX_OVERRUNS ? 0 : -EINVAL;
}

static const VMStateDescription overrun_log_vmstate = {
    .name = TYPE_OVERRUN_LOG,
    .version_id = 1,
    .post_load = overrun_log_post_load,
    .fields = (const VMStateField[]) {
        VMSTATE_STRUCT(latest, OverrunLog, 0, stretch_vmstate, Stretch),
        VMSTATE_BOOL(latest_lasts, OverrunLog),
        VMSTATE_STRUCT(blamed, OverrunLog, 0, stretch_vmstate, Stretch),
        VMSTATE_UINT32(masked_characters, OverrunLog),
        VMSTATE_UINT32(overrun, OverrunLog),
        VMSTATE_STRUCT_ARRAY(listed, OverrunLog, MAX_OVERRUNS, 0,
                             overrun_vmstate, Overrun),
        VMSTATE_END_OF_LIST()
    }
};

static void overrun_log_class_init(ObjectClass *oc, void *data)
{
    DEVICE_CLASS(oc)->vmsd = &overrun_log_vmstate;
    DEVICE_CLASS(oc)->user_creatable = false;
}

static const TypeInfo overrun_log_types[] = {
    {
        .name = TYPE_OVERRUN_LOG,
        .parent = TYPE_DEVICE,
        .instance_size = sizeof(OverrunLog),
        .class_init = overrun_log_class_init,
    },
};

DEFINE_TYPES(overrun_log_types)
