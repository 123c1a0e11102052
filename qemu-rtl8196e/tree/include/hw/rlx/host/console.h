/*
 * The far end of the console UART
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_RLX_HOST_CONSOLE_H
#define HW_RLX_HOST_CONSOLE_H

#include "chardev/char.h"

#define CONSOLE_MAX_WATCH 256

#define TYPE_RLX_CONSOLE "chardev-rlx-console"
OBJECT_DECLARE_SIMPLE_TYPE(RlxConsole, RLX_CONSOLE)

typedef void ConsoleStop(void *opaque);

/* It calls @stop to ask for a pause. */
RlxConsole *rlx_console_new(ConsoleStop *stop, void *opaque);
void rlx_console_type(RlxConsole *console, const GByteArray *bytes);
/* Half a line would confuse the shell of the next boot. */
void rlx_console_drop_input(RlxConsole *console);
/* Pauses when the output ends with one of these GByteArrays. Takes them. */
void rlx_console_watch(RlxConsole *console, GPtrArray *strings);
bool rlx_console_has_output(const RlxConsole *console);
/* How many characters the guest has printed in all. */
uint64_t rlx_console_count(const RlxConsole *console);
/* The output since the last call. The caller frees it. */
GByteArray *rlx_console_take_output(RlxConsole *console);

/* At a pause, when the output has been taken. */
QDict *rlx_console_save(RlxConsole *console);
void rlx_console_restore(RlxConsole *console, QDict *saved);

#endif
