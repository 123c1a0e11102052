# SPDX-License-Identifier: MIT
"""The random programs of random_program.py in MIPS16, with every encoding short and extended."""

from pathlib import Path

from .random_program import DATA, DATA_BYTES, TEXT, RandomProgram, Writer, assemble

# $17 is the data's address, and $29 the same plus _STACK. $16 serves the program's own needs.
_FREE = [f"${number}" for number in range(2, 8)]
_WIDE = [f"${number}" for number in (*range(8, 16), 19, 24)]
_TEXT_BASE, _COUNT, _CHECKSUM = "$20", "$21", "$22"
_STACK = 0x4000
_RESULT_BYTES = 128
_SIZES = {"lb": 1, "lbu": 1, "sb": 1, "lh": 2, "lhu": 2, "sh": 2, "lw": 4, "sw": 4}
_TWO_REGISTERS = (
    *("and", "or", "xor", "not", "neg", "cmp", "slt", "sltu"),
    *("sllv", "srlv", "srav", "move", "mult", "multu"),
)


def build_random_mips16(seed: int, folder: Path) -> RandomProgram:
    # A label counts as MIPS16 only if an instruction follows it.
    lines = [f"{line} .insn" if line[-1] == ":" else line for line in _Mips16Writer(seed).program()]
    return assemble(lines, folder / f"random16-{seed}")


class _Mips16Writer(Writer):
    def program(self) -> list[str]:
        registers = [*_FREE, *_WIDE, _CHECKSUM]
        return [
            *(".data", *(f".word {self._word()}" for _ in range(DATA_BYTES // 4))),
            *(".text", ".set noreorder", ".set noat", ".globl entry"),
            *("entry: bal 1f", "nop", f"1: addiu {_TEXT_BASE}, $31, -8"),
            *(f"li $17, {DATA - TEXT}", f"addu $17, {_TEXT_BASE}", f"addiu $29, $17, {_STACK}"),
            *(f"lw {name}, {4 * at}($17)" for at, name in enumerate(registers)),
            *("mthi $2", "mtlo $3", f"li {_COUNT}, 20"),
            *("again: jalx body", "nop", f"addiu {_COUNT}, -1", f"bnez {_COUNT}, again", "nop"),
            *(f"sw {name}, {4 * at}($17)" for at, name in enumerate(registers)),
            *("li $4, 1", "move $5, $17", f"li $6, {DATA_BYTES}", "li $2, 4004", "syscall"),
            *("li $4, 0", "li $2, 4001", "syscall"),
            *("wide_function: addu $2, $3", "jr $31", "addu $4, $2"),
            *(".set mips16", "body: move $16, $31", "move $23, $16"),
            *self._pieces(self._random.choice((300, 1200)), depth=0),
            *("move $16, $23", "jr $16", "nop"),
        ]

    def _register(self) -> str:
        return self._random.choice(_FREE)

    def _piece(self, depth: int) -> list[str]:
        roll, target = self._random.randrange(100), self._register()
        if roll < 10 and depth < 3:
            return self._branch(depth)
        if roll < 14:
            return self._call()
        if roll < 18:
            return [*self._relative(target), *self._fold(target)]
        if roll < 20:
            divisor = self._random.choice([each for each in _FREE if each != target])
            name = self._random.choice(("div", "divu"))
            return [f"{name} $0, {target}, {divisor}", f"mfhi {target}", *self._fold(target)]
        if roll < 50:
            return [*self._padding(2), self._extended(target), *self._fold(target)]
        return [self._single(target), *self._fold(target)]

    def _fold(self, register: str) -> list[str]:
        """Add it and the condition to the checksum, and give it fresh bits from there."""
        lines = [f"move $16, {_CHECKSUM}", f"addu $16, {register}", f"move {register}, $24"]
        lines += [f"addu $16, {register}", f"move {_CHECKSUM}, $16", f"xor {register}, $16"]
        return lines if self._random.randrange(3) else []

    def _padding(self, before: int) -> list[str]:
        """Now and then the next `before` bytes end a line, a check point's stretch or a page."""
        [boundary] = self._random.choices((0, 16, 64, 4096), (600, 40, 20, 1))
        filling = [f".balignw {boundary}, 0x6500", f".fill {(boundary - before) // 2}, 2, 0x6500"]
        return filling if boundary else []

    def _single(self, target: str | None = None) -> str:
        """One short instruction, fit for a delay slot."""
        choice, below = self._random.choice, self._random.randrange
        target, first, second = target or self._register(), self._register(), self._register()
        access, size = choice(list(_SIZES.items()))
        load, load_size = choice([each for each in _SIZES.items() if each[0].startswith("l")])
        return choice(
            (
                *[f"{choice(_TWO_REGISTERS)} {target}, {first}"] * 6,
                f"{choice(('addu', 'subu'))} {target}, {first}, {second}",
                f"{choice(('sll', 'srl', 'sra'))} {target}, {first}, {1 + below(8)}",
                f"{choice(('li', 'cmpi', 'slti', 'sltiu'))} {target}, {below(256)}",
                f"addiu {target}, {below(-128, 128)}",
                f"addiu {target}, {first}, {below(-8, 8)}",
                choice((f"move {target}, {choice(_WIDE)}", f"move {choice(_WIDE)}, {first}")),
                f"{choice(('mfhi', 'mflo'))} {target}",
                f"{access} {target}, {size * below(32)}($17)",
                f"{load} {target}, {load_size * below(32)}($17)",
                f"{choice(('lw', 'sw'))} {target}, {4 * below(256)}($29)",
            )
        )

    def _extended(self, target: str) -> str:
        choice, below = self._random.choice, self._random.randrange
        first, signed = self._register(), (self._word() & 0xFFFF) - 0x8000
        access, size = choice(list(_SIZES.items()))
        return choice(
            (
                f"{choice(('sll', 'srl', 'sra'))}.e {target}, {first}, {below(32)}",
                f"{choice(('li', 'cmpi'))}.e {target}, {signed & 0xFFFF}",
                f"{choice(('addiu', 'slti', 'sltiu'))}.e {target}, {signed}",
                f"addiu.e {target}, {first}, {signed // 2}",
                f"{access}.e {target}, {below(_RESULT_BYTES, DATA_BYTES, size)}($17)",
                f"{choice(('lw', 'sw'))}.e {target}, {below(-0x3000, 0x3000, 4)}($29)",
            )
        )

    def _relative(self, target: str) -> list[str]:
        """Instructions that use sp or the PC. Both depend on the segment, which is taken off."""
        choice, below = self._random.choice, self._random.randrange
        suffix, offset = choice((("", 4 * below(256)), (".e", below(-0x8000, 0x8000))))
        step = below(-0x7FFF, 0x8000) if suffix else 8 * below(-127, 128)
        after, place = next(self._labels), choice((4 * below(8), 0))
        unbase = [f"move $16, {_TEXT_BASE}", f"subu {target}, $16"]
        # Stock QEMU counts from the second half of a jal, which differs unless it is aligned.
        in_slot = [".balignw 4, 0x6500", f"jal {after}", f"addiu {target}, $pc, {4 * below(256)}"]
        return choice(
            (
                [f"addiu{suffix} {target}, $29, {offset}", *unbase],
                [*self._padding(2), f"addiu{suffix} {target}, $pc, {offset}", *unbase],
                [*in_slot, ".balignw 4, 0x6500", f"{after}:", *unbase],
                [f"lw{suffix} {target}, {place}($pc)", ".fill 20, 2, 0x6500"],
                [
                    *(f"addiu{suffix} $29, {step}", f"move {target}, $29"),
                    *(f"addiu{suffix} $29, {-step}", *unbase),
                ],
            )
        )

    def _branch(self, depth: int) -> list[str]:
        label, register = next(self._labels), self._register()
        name, operands = self._random.choice(
            (("beqz", f"{register},"), ("bnez", f"{register},"), ("bteqz", ""), ("btnez", ""))
        )
        test = self._random.choice((f"li {register}, 0", f"slt {register}, $2", "nop"))
        suffix, back = self._random.choice(("", ".e")), next(self._labels)
        skipped = self._pieces(self._random.randrange(4), depth + 1)
        if self._random.randrange(4) == 0:
            return [
                *(f"b{suffix} {back}", f"{label}:", *skipped, f"b {back}x"),
                *(f"{back}: {test}", f"{name}{suffix} {operands} {label}", f"{back}x:"),
            ]
        branch = f"{name}{suffix} {operands} {label}"
        return [test, *self._padding(2), branch, *skipped, f"{label}:"]

    def _call(self) -> list[str]:
        function, after = next(self._labels), next(self._labels)
        slot = [*self._padding(self._random.choice((2, 4)))]
        call = self._random.choice(
            (
                [*slot, "jalx wide_function"],
                [*slot, f"jal {function}"],
                [f"la $16, {function}", "li $2, 1", "or $16, $2", "jalr $16"],
            )
        )
        keep = f"sw{self._random.choice(('', '.e'))} $31, 1020($29)"
        return [
            *(*call, self._single(), keep, "lw $2, 1020($29)", f"move $16, {_TEXT_BASE}"),
            *("subu $2, $16", "sw $2, 1020($29)", *self._fold("$2"), f"b {after}"),
            *(".balignw 4, 0x6500", f"{function}:", self._single(), "jr $31", self._single()),
            f"{after}:",
        ]
