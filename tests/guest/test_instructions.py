# SPDX-License-Identifier: MIT
"""The programs must suit the real chip, which an emulator with a load interlock cannot show."""

import re
import subprocess
from dataclasses import dataclass

import pytest

LOADS = {"lb", "lbu", "lh", "lhu", "lw", "lwl", "lwr", "ll", "sc"}
STORES = {"sb", "sh", "sw", "swl", "swr"}
BRANCHES = {"beq", "bne", "blez", "bgtz", "bltz", "bgez", "bltzal", "bgezal", "j", "jal"}
REGISTER_JUMPS = {"jr", "jalr"}
HI_LO_WRITERS = {"mult", "multu", "div", "divu", "mthi", "mtlo"}
ARITHMETIC = {
    *("add", "addi", "addu", "addiu", "sub", "subu", "negu", "slt", "slti", "sltu", "sltiu"),
    *("and", "andi", "or", "ori", "xor", "xori", "nor", "lui", "mfhi", "mflo"),
    *("sll", "sllv", "srl", "srlv", "sra", "srav"),
}
NATIVE = LOADS | STORES | BRANCHES | REGISTER_JUMPS | HI_LO_WRITERS | ARITHMETIC
NATIVE |= {"syscall", "break"}
# `rdhwr v1,$29` reads the thread pointer. The chip traps it, and Linux has a short cut for it.
READ_THREAD_POINTER = 0x7C03E83B

OBJDUMP = ["mips-linux-gnu-objdump", "-dz", "-m", "mips:isa32r2", "-M", "no-aliases,gpr-names=32"]
LINE = re.compile(r"^ *([0-9a-f]+):\t([0-9a-f]{8}) \t(\S+)\t?(\S*)", re.MULTILINE)
REGISTER = re.compile(r"\b(?:at|v[01]|a[0-3]|t\d|s[0-8]|k[01]|gp|sp|ra)\b")


@dataclass
class Instruction:
    word: int
    name: str
    operands: str

    @property
    def target(self):
        return int(self.operands.split(",")[-1], 16)

    @property
    def first(self):
        return self.operands.split(",")[0]

    @property
    def reads(self):
        writes_first = self.name in ARITHMETIC | LOADS - {"lwl", "lwr", "sc"}
        return REGISTER.findall(self.operands.partition(",")[2] if writes_first else self.operands)


def disassemble(path):
    listing = subprocess.check_output([*OBJDUMP, path], text=True)
    code = {
        int(address, 16): Instruction(int(word, 16), name, operands)
        for address, word, name, operands in LINE.findall(listing)
    }
    # musl's start-up code finds a few data words by calling the instruction after them.
    for address, call in list(code.items()):
        if call.name == "bgezal" and call.first == "zero" and call.target - address <= 24:
            for data in range(address + 8, call.target, 4):
                del code[data]
    return code


def foreign_instructions(code):
    return {
        address: instruction.name
        for address, instruction in code.items()
        if instruction.name not in NATIVE and instruction.word != READ_THREAD_POINTER
    }


def successors(code, address):
    """Where execution can go next; None stands for a place that is only known at run time."""
    before = code.get(address - 4)
    if before and before.name in REGISTER_JUMPS:
        return [None]
    if before and before.name in BRANCHES:
        always = before.name in ("j", "jal") or before.operands.startswith("zero,zero,")
        return [before.target] if always else [before.target, address + 4]
    return [address + 4]


def uses_too_early(load, following):
    # The two halves of an unaligned load may follow each other.
    if {load.name, following.name} <= {"lwl", "lwr"}:
        return f"({load.first})" in following.operands
    return load.first in following.reads


def load_delay_hazards(code):
    return [
        address
        for address, load in code.items()
        if load.name in LOADS
        for following in successors(code, address)
        if following is None or uses_too_early(load, code[following])
    ]


def assemble(source, folder):
    text = f".set noreorder\n.set mips32r2\n{source}\n" + "nop\n" * 2
    output = folder / "sample.o"
    subprocess.run(["mips-linux-gnu-as", "-o", output], input=text, text=True, check=True)
    return disassemble(output)


def test_a_program_suits_the_chip(program):
    code = disassemble(program)
    assert len(code) > 20_000
    assert foreign_instructions(code) == {}
    assert [hex(address) for address in load_delay_hazards(code)] == []


@pytest.mark.parametrize(
    "source", ["sync", "mul $2,$3,$4", "teq $2,$0", "add.s $f0,$f0,$f0", "rdhwr $3,$2"]
)
def test_the_scan_finds_a_foreign_instruction(source, tmp_path):
    assert list(foreign_instructions(assemble(source, tmp_path))) == [0]


@pytest.mark.parametrize(
    ("source", "hazards"),
    [
        ("lw $2,0($4); addu $3,$2,$5", [0]),
        ("lw $2,0($4); sw $2,0($5)", [0]),
        ("lw $2,0($4); lw $3,0($2)", [0]),
        ("lw $31,0($4); jr $31", [0]),
        ("ll $2,0($4); sc $2,0($4)", [0]),
        ("jr $31; lw $2,0($4)", [4]),
        ("bnez $5,1f; lw $2,0($4); nop; 1: move $3,$2", [4]),
        ("bnez $5,1f; lw $2,0($4); move $3,$2; 1: nop", [4]),
        ("b 1f; lw $2,0($4); move $3,$2; 1: nop", []),
        ("lw $2,0($4); nop; move $3,$2", []),
        ("lwl $2,0($4); lwr $2,3($4)", []),
    ],
)
def test_the_scan_finds_a_load_delay_hazard(source, hazards, tmp_path):
    assert load_delay_hazards(assemble(source, tmp_path)) == hazards
