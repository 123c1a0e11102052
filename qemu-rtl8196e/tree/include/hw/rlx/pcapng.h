/*
 * Capture files in the pcapng format
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_RLX_PCAPNG_H
#define HW_RLX_PCAPNG_H

FILE *pcapng_open(const char *path, Error **errp);
void pcapng_write(FILE *file, const uint8_t *frame, size_t length, uint64_t ns,
                  bool outbound);

#endif
