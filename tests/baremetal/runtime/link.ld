/* SPDX-License-Identifier: MIT */
ENTRY(start)

SECTIONS
{
    .text 0x80000000 : {
        KEEP(*(.vectors))
        *(.text .text.*)
    }
    .rodata : {
        . = ALIGN(4);
        first_case = .;
        KEEP(*(.cases))
        end_of_cases = .;
        *(.rodata .rodata.*)
    }
    /* Variables stay out of the D-cache sets that SCRATCH's first kilobyte uses. */
    . = ALIGN(0x1000) + 0x400;
    .data : { *(.data .data.*) }
    .bss : {
        . = ALIGN(4);
        bss_start = .;
        *(.bss .bss.* COMMON)
        . = ALIGN(4);
        bss_end = .;
    }
    ASSERT(. < 0x80010000, "the program runs into its stacks")

    /* Not loaded: the test puts it in the flash. */
    .boot_rom 0xbfc00000 (INFO) : { KEEP(*(.boot_rom)) }

    /DISCARD/ : { *(.MIPS.abiflags .reginfo .note.*) }
}
