/*
 * Lexra RLX4181 CPU: breakpoints, watchpoints and stepping
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef RLX_DEBUG_H
#define RLX_DEBUG_H

#include "cpu.h"

typedef enum RlxStopReason {
    RLX_STOP_CYCLE,
    RLX_STOP_BREAKPOINT,
    RLX_STOP_WATCHPOINT,
} RlxStopReason;

/* Addresses are virtual. */
typedef struct RlxWatchpoint {
    uint32_t address;
    uint32_t length;
    unsigned accesses;          /* RlxAccess bits */
} RlxWatchpoint;

/*
 * Holds the CPU, on its own thread and before an instruction, for as long as it
 * likes. No time passes. @hit is the watched part of the instruction's access.
 */
typedef void RlxDebugStop(void *opaque, RlxStopReason reason,
                          const RlxWatchpoint *hit);

/* Call it before the CPU first runs, and the others on the vCPU thread. */
void rlx_debug_enable(RlxCPU *cpu, RlxDebugStop *stop, void *opaque);

void rlx_debug_clear_points(RlxCPU *cpu);
void rlx_debug_add_breakpoint(RlxCPU *cpu, uint32_t address);
void rlx_debug_add_watchpoint(RlxCPU *cpu, const RlxWatchpoint *watchpoint);
/*
 * Stops before the first instruction, other than a delay slot, that starts at
 * @cycle or later. Until then, or RTL_NEVER, the CPU runs slowly.
 */
void rlx_debug_stop_at(RlxCPU *cpu, uint64_t cycle);
/* Lets a stop that is asked for during a load or store come right after it. */
void rlx_debug_see_accesses(RlxCPU *cpu);

/* In a delay slot this is the branch, as for an exception. */
uint32_t rlx_debug_pc(const RlxCPU *cpu);
void rlx_debug_set_pc(RlxCPU *cpu, uint32_t pc);
/* As the kernel would. False if the TLB has no valid entry. */
bool rlx_debug_map(RlxCPU *cpu, uint32_t address, uint32_t *physical,
                   bool *cached);

#endif
