/*
 * The description of a machine that the harness writes
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_RLX_SETUP_H
#define HW_RLX_SETUP_H

#include "qobject/qdict.h"

/* Every function here exits with status 1 if the set-up lacks what it asks. */

/* Also returns the file's text, which the models parse for themselves. */
QDict *setup_read(const char *path, char **text);

int64_t setup_int(QDict *dict, const char *key, int64_t min, int64_t max);
bool setup_bool(QDict *dict, const char *key);
/* False if absent. */
bool setup_flag(QDict *dict, const char *key);
const char *setup_string(QDict *dict, const char *key);
QDict *setup_dict(QDict *dict, const char *key);

void setup_load_files(QDict *setup, uint8_t *ram, uint64_t size);
/* Noise, as DRAM holds at power-on. */
void setup_fill_ram(uint64_t *random, uint8_t *ram, uint64_t size);
/* The same @state gives the same sequence on every host. */
uint64_t setup_next_random(uint64_t *state);

#endif
