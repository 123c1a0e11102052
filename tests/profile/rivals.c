// SPDX-License-Identifier: MIT
// Three functions of one line each, a whole way of the I-cache apart.
#include "runtime.h"

#define RIVAL(name)                                                                \
    void name(void);                                                               \
    asm(".text; .balign 0x2000; .space 0x1230; .type " #name ", @function\n" #name \
        ":\n" EXACTLY("jr $31; nop; nop; nop") ".size " #name ", . - " #name)

RIVAL(rival_a);
RIVAL(rival_b);
RIVAL(rival_c);

SCENARIO(calling) {
    print("ready\n");
    uart_wait(0, LSR_DATA_READY);
    for (uint32_t turn = 0; turn < ARGUMENT(0); ++turn) {
        rival_a();
        rival_b();
        rival_c();
    }
}
