// SPDX-License-Identifier: MIT
// The boot loader calls this, and gets its stack and its registers back.
#include "memory_map.h"

#define STATUS_CU3 0x80000000
#define UART_DATA 0xb8002000
#define UART_STATUS 0xb8002014
#define UART_IDLE 0x40

        .section .start, "ax"
        .set    noreorder
        .globl  start
start:  move    $t0, $ra
        bal     linked
        nop
        // A loader that burns uploads takes this word for the length of an image that it does not
        // know. It skips that far, which is past the end, and so looks for no further header.
skip:   .word   0x10000000

linked: la      $t1, skip
        bne     $ra, $t1, misplaced
        move    $t2, $sp
        li      $sp, STACK_TOP - 32
        sw      $t0, 16($sp)
        sw      $t2, 20($sp)
        mfc0    $t3, $12
        li      $t4, STATUS_CU3
        sw      $t3, 24($sp)
        jal     run_probes
        mtc0    $t4, $12
        lw      $t3, 24($sp)
        lw      $ra, 16($sp)
        lw      $sp, 20($sp)
        jr      $ra
        mtc0    $t3, $12

        // This works at any address.
misplaced:
        addiu   $t1, $ra, complaint - skip
1:      lbu     $t2, UART_STATUS
        lbu     $t3, 0($t1)
        andi    $t2, UART_IDLE
        beqz    $t2, 1b
        nop
        beqz    $t3, 2f
        addiu   $t1, 1
        sb      $t3, UART_DATA
        b       1b
        nop
2:      jr      $t0
        nop

complaint:
        .asciz  "\r\nLoad the probes at 80500000.\r\n"
        .align  2

        // Copied to the exception vector. It goes on behind the instruction that trapped.
        .globl  skipping_handler
skipping_handler:
        mfc0    $k0, $14
        nop
        addiu   $k0, 4
        jr      $k0
        rfe
