// SPDX-License-Identifier: MIT
#include "attempt.h"

struct outcome outcome;

static void end_attempt(struct exception_frame* frame) {
    outcome.code = CAUSE_CODE(frame->cause);
    outcome.epc = frame->epc;
    outcome.cause = frame->cause;
    outcome.status = frame->status;
    outcome.vector = frame->vector;
    outcome.bad_vaddr = READ_CP0(CP0_BAD_VADDR);
    frame->epc = outcome.resume;
    frame->status &= ~(STATUS_KUP | STATUS_IEP);
    set_exception_handler(NULL);
}

void begin_attempt(void) {
    outcome.code = NO_EXCEPTION;
    set_exception_handler(end_attempt);
}

void map_program_for_user(void) {
    for (uint32_t page = 0; page < 16; ++page) {
        tlb_write(16 + page, page * PAGE_BYTES, page * PAGE_BYTES | PAGE_VALID | PAGE_GLOBAL);
    }
}
