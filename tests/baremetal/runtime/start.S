// SPDX-License-Identifier: MIT
// Vectors, start-up and the exception entry. k0 and k1 belong to this file.
#include "layout.h"

        .set    noreorder
        .set    noat

        .macro  vector offset
        .org    \offset
        lui     $k0, %hi(exception_entry)
        addiu   $k0, %lo(exception_entry)
        jr      $k0
        li      $k1, \offset
        .endm

        .macro  each_register operation
        .irp    n, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,28,29,30,31
        \operation $\n, 4 * \n($k0)
        .endr
        .endm

        .section .vectors, "ax"
        vector  0x000
        vector  0x080

// A reset starts the program in DRAM again.
        .section .boot_rom, "ax"
        la      $k0, start
        jr      $k0
        nop
        vector  0x100
        vector  0x180

        .text
        .globl  start
start:
        mfc0    $a0, $12
        mtc0    $zero, $12
        li      $sp, KSEG0 + STACK_TOP - 16
        la      $t0, bss_start
        la      $t1, bss_end
1:      addiu   $t0, 4
        bne     $t0, $t1, 1b
        sw      $zero, -4($t0)
        j       run_case
        nop

// Exceptions do not nest: each starts at the top of the same stack.
exception_entry:
        li      $k0, KSEG0 + EXCEPTION_STACK_TOP - FRAME_BYTES
        each_register sw
        mfhi    $t0
        mflo    $t1
        mfc0    $t2, $14
        mfc0    $t3, $13
        mfc0    $t4, $12
        sw      $t0, 4 * 32($k0)
        sw      $t1, 4 * 33($k0)
        sw      $t2, 4 * 34($k0)
        sw      $t3, 4 * 35($k0)
        sw      $t4, 4 * 36($k0)
        sw      $k1, 4 * 37($k0)
        move    $a0, $k0
        jal     handle_exception
        addiu   $sp, $k0, -16

        li      $k0, KSEG0 + EXCEPTION_STACK_TOP - FRAME_BYTES
        lw      $t0, 4 * 32($k0)
        lw      $t1, 4 * 33($k0)
        lw      $k1, 4 * 34($k0)
        lw      $t4, 4 * 36($k0)
        mthi    $t0
        mtlo    $t1
        mtc0    $t4, $12
        each_register lw
        jr      $k1
        rfe
