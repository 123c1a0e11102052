/* SPDX-License-Identifier: MIT */
ENTRY(start)

SECTIONS
{
    /* Above what QEMU's Malta board keeps for its boot loader. */
    .text 0x80100000 : { *(.text .text.*) }
    .rodata : { *(.rodata .rodata.*) }
    /* A store to a page that holds code would send stock QEMU down its slowest path. */
    . = ALIGN(0x10000);
    .data : {
        *(.data .data.* .bss .bss.* COMMON)
        . = ALIGN(16) + 0x2000;
        stack_top = . - 16;
    }
    /DISCARD/ : { *(.MIPS.abiflags .reginfo .note.*) }
}
