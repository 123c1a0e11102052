# SPDX-License-Identifier: MIT
"""MIPS16, the load delay check and unknown registers as a user of the command meets them."""

import pytest

from ..baremetal.toolchain import compile_for_mips

# Reads v1 too early, uses a page that is not there yet from MIPS16 code, and exits with 42.
PROGRAM = """
        .set noreorder
        .globl __start
__start: lw $3, 0($29)
early:  move $4, $3
        la $4, untouched
        jalx answer
        nop
        move $4, $2
        li $2, 4001
        syscall
        .set mips16
answer: li $2, 42
        sw $2, 0x1000($4)
        lw $2, 0x1000($4)
        jr $31
        nop
        .lcomm untouched, 0x2000
"""
TEXT = 0x41_0000


@pytest.fixture
def run_program(emulator, tmp_path):
    source, program = tmp_path / "program.s", tmp_path / "program"
    source.write_text(PROGRAM)
    compile_for_mips(f"-Wl,-Ttext={TEXT:#x}", source, "-o", program)
    command = ("run", "--add", f"{program}:/bin/early", "--exec", "early; test $? = 42")
    return lambda *options: emulator(*command, *options)


def test_a_broken_load_delay_fails_the_run(run_program):
    run = run_program()
    assert run.result["commands"][0]["exit"] == 0
    assert run.status == 1
    assert f"BUG: load-delay: v1 is read in its load delay slot at {TEXT + 4:#010x}" in run.stderr
    [violation] = run.result["load_delay_violations"]
    assert (violation["register"], violation["count"]) == ("v1", 1)


def test_it_may_only_warn_and_unknown_registers_never_fail(run_program):
    run = run_program("--load-delay", "warn", *["--exec", "devmem 0x18003408"] * 2).passed()
    assert "BUG: load-delay" in run.stderr
    assert run.stderr.count("unknown device register 0x18003408, first used at 0x") == 1
    [register] = run.result["unknown_registers"]
    assert (register["number"], register["reads"]) == (0x18003408, 2)
