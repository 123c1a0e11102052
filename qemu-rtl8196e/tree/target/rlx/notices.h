/*
 * Lexra RLX4181 CPU: what a guest does that the chip might treat otherwise
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef RLX_NOTICES_H
#define RLX_NOTICES_H

#include "rtl8196e-models.h"

#define RLX_MAX_NOTICES 64

typedef enum RlxAccess {
    RLX_ACCESS_READ = 1,
    RLX_ACCESS_WRITE = 2,
} RlxAccess;

/* What a register's number counts in. Saved states hold these values. */
typedef enum RlxSpace {
    RLX_SPACE_GPR,
    RLX_SPACE_DEVICE,
    RLX_SPACE_CP0,
    RLX_SPACE_LEXRA_CP0,
    RLX_SPACE_CP3,
    RLX_SPACE_CACHE_OP,
    RLX_SPACE_COUNT,
} RlxSpace;

/* A register, with its first use. A notice without uses ends the list. */
typedef struct RlxNotice {
    uint32_t space;
    uint32_t number;
    uint32_t pc;
    uint32_t stack;
    uint64_t cycle;
    uint64_t reads;
    uint64_t writes;
} RlxNotice;

typedef struct RlxNotices {
    RlxNotice listed[RLX_MAX_NOTICES];
    uint64_t dropped;           /* uses that found the list full */
} RlxNotices;

static inline bool rlx_notice_is_used(const RlxNotice *notice)
{
    return notice->reads || notice->writes;
}

/* Counts a use. A general register is listed for each PC, any other once. */
void rlx_notice(RlxNotices *notices, const RtlOrigin *origin, RlxSpace space,
                uint32_t number, RlxAccess access);

#endif
