/*
 * The far end of the console UART
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qapi/error.h"
#include "qemu/units.h"
#include "qobject/qdict.h"
#include "hw/rlx/host/console.h"
#include "hw/rlx/util/hex.h"

/* Asks for a pause, so that a guest cannot fill the host's memory. */
#define MAX_OUTPUT (1 * MiB)

struct RlxConsole {
    Chardev parent_obj;

    ConsoleStop *stop;
    void *stop_opaque;
    GPtrArray *watches;
    GByteArray *input;
    /* Begins with bytes already taken, as a match may span pauses. */
    GByteArray *output;
    unsigned taken;
    uint64_t count;
};

static bool ends_with(const GByteArray *text, const GByteArray *end)
{
    return text->len >= end->len &&
           !memcmp(text->data + text->len - end->len, end->data, end->len);
}

static int rlx_console_write(Chardev *chr, const uint8_t *bytes, int length)
{
    RlxConsole *console = RLX_CONSOLE(chr);

    for (int i = 0; i < length; i++) {
        bool stop = console->output->len >= MAX_OUTPUT;

        g_byte_array_append(console->output, &bytes[i], 1);
        console->count++;
        for (unsigned w = 0; w < console->watches->len; w++) {
            stop |= ends_with(console->output, console->watches->pdata[w]);
        }
        if (stop) {
            console->stop(console->stop_opaque);
        }
    }
    return length;
}

static void rlx_console_accept_input(Chardev *chr)
{
    GByteArray *input = RLX_CONSOLE(chr)->input;
    unsigned length = MIN(input->len, qemu_chr_be_can_write(chr));

    if (length) {
        qemu_chr_be_write(chr, input->data, length);
        g_byte_array_remove_range(input, 0, length);
    }
}

void rlx_console_type(RlxConsole *console, const GByteArray *bytes)
{
    g_byte_array_append(console->input, bytes->data, bytes->len);
    rlx_console_accept_input(CHARDEV(console));
}

void rlx_console_drop_input(RlxConsole *console)
{
    g_byte_array_set_size(console->input, 0);
}

void rlx_console_watch(RlxConsole *console, GPtrArray *strings)
{
    g_ptr_array_unref(console->watches);
    console->watches = strings;
}

bool rlx_console_has_output(const RlxConsole *console)
{
    return console->output->len > console->taken;
}

uint64_t rlx_console_count(const RlxConsole *console)
{
    return console->count;
}

GByteArray *rlx_console_take_output(RlxConsole *console)
{
    GByteArray *output = console->output;
    GByteArray *fresh = g_byte_array_new();

    g_byte_array_append(fresh, output->data + console->taken,
                        output->len - console->taken);
    console->taken = MIN(output->len, CONSOLE_MAX_WATCH);
    g_byte_array_remove_range(output, 0, output->len - console->taken);
    return fresh;
}

QDict *rlx_console_save(RlxConsole *console)
{
    QDict *saved = qdict_new();

    put_hex(saved, "input", console->input->data, console->input->len);
    put_hex(saved, "output", console->output->data, console->taken);
    qdict_put_int(saved, "count", console->count);
    return saved;
}

void rlx_console_restore(RlxConsole *console, QDict *saved)
{
    g_byte_array_unref(console->input);
    g_byte_array_unref(console->output);
    console->input = parse_hex(qdict_get(saved, "input"), "input", 0, INT_MAX,
                               &error_fatal);
    console->output = parse_hex(qdict_get(saved, "output"), "output", 0,
                                CONSOLE_MAX_WATCH, &error_fatal);
    console->taken = console->output->len;
    console->count = qdict_get_try_int(saved, "count", 0);
}

RlxConsole *rlx_console_new(ConsoleStop *stop, void *opaque)
{
    RlxConsole *console = RLX_CONSOLE(
        qemu_chardev_new("console", TYPE_RLX_CONSOLE, NULL, NULL,
                         &error_abort));

    console->stop = stop;
    console->stop_opaque = opaque;
    console->watches = g_ptr_array_new();
    console->input = g_byte_array_new();
    console->output = g_byte_array_new();
    return console;
}

static void rlx_console_class_init(ObjectClass *oc, void *data)
{
    ChardevClass *cc = CHARDEV_CLASS(oc);

    cc->internal = true;
    cc->chr_write = rlx_console_write;
    cc->chr_accept_input = rlx_console_accept_input;
}

static const TypeInfo rlx_console_types[] = {
    {
        .name = TYPE_RLX_CONSOLE,
        .parent = TYPE_CHARDEV,
        .instance_size = sizeof(RlxConsole),
        .class_init = rlx_console_class_init,
    },
};

DEFINE_TYPES(rlx_console_types)
