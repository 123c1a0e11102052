/* SPDX-License-Identifier: MIT */
SECTIONS {
    .text LOAD_ADDRESS : { *(.start) *(.text* .rodata* .data* .bss*) }
    /DISCARD/ : { *(*) }
}
