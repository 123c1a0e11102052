# SPDX-License-Identifier: MIT
"""The guest's programs and libraries, known by the bytes of their code."""

import contextlib
import functools
import io
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from elftools.common.exceptions import ELFError
from elftools.elf.constants import P_FLAGS
from elftools.elf.elffile import ELFFile

from ..base.errors import InputError
from ..base.inputs import blaming, read_input
from ..base.units import KSEG0, PAGE_BYTES
from .flash.tree import MAX_UNPACKED_BYTES
from .source_lines import SourceFrame
from .symbols import Symbol, Symbols

ELF_MAGIC = b"\x7fELF"


class UserProgram:
    """An ELF file, stripped or not. `code` has the bytes that may run, by their address."""

    def __init__(self, name: str, data: bytes) -> None:
        self.name = name
        self._data = data
        try:
            elf = ELFFile(io.BytesIO(data))
            if elf["e_machine"] != "EM_MIPS" or elf.little_endian or elf.elfclass != 32:
                raise InputError("not built for 32-bit big-endian MIPS")
            self.is_movable = elf["e_type"] == "ET_DYN"
            self.code = dict(_code_of(elf))
            self.has_lines = elf.get_section_by_name(".debug_line") is not None
        except (ELFError, ValueError, OverflowError) as error:
            raise InputError(f"not an ELF file, or a damaged one: {error}") from error
        if not self.code:
            raise InputError("has no code for user space; a kernel's names go to --symbols")

    @classmethod
    def check_file(cls, path: Path) -> None:
        """Refuse one that can give no names."""
        data = read_input(path, MAX_UNPACKED_BYTES)
        with blaming(path):
            if not path.is_file():
                raise InputError("not a regular file")
            if not cls(path.name, data).symbols:
                raise InputError("is stripped; give the file as the linker wrote it")

    @functools.cached_property
    def symbols(self) -> Symbols:
        with contextlib.suppress(InputError):
            return Symbols.parse(self._data)
        return Symbols()

    def loadings(self, address: int, page: bytes) -> Iterable["Loading"]:
        """Each way to load it that puts those bytes at `address`."""
        for start, code in self.code.items():
            pages = range(start - start % PAGE_BYTES, start + len(code), PAGE_BYTES)
            for own in pages if self.is_movable else {address}.intersection(pages):
                first, end = max(start, own), min(start + len(code), own + PAGE_BYTES)
                if code.startswith(page[first - own : end - own], first - start):
                    yield Loading(self, address - own)


def _code_of(elf: ELFFile) -> Iterable[tuple[int, bytes]]:
    # Stripping changes the headers, which the first segment holds.
    headers = elf["e_phoff"] + elf["e_phnum"] * elf["e_phentsize"]
    for segment in elf.iter_segments("PT_LOAD"):
        skipped = max(0, headers - segment["p_offset"])
        is_user_code = segment["p_flags"] & P_FLAGS.PF_X and segment["p_vaddr"] < KSEG0
        if is_user_code and (code := segment.data()[skipped:]):
            yield segment["p_vaddr"] + skipped, code


class Loading(NamedTuple):
    """A program in memory, `shift` bytes above the addresses of its file."""

    program: UserProgram
    shift: int

    def covers(self, address: int) -> bool:
        segments = self.program.code.items()
        return any(0 <= address - self.shift - start < len(code) for start, code in segments)

    def function_at(self, address: int) -> Symbol | None:
        symbol = self.program.symbols.at(address - self.shift)
        if not symbol or not symbol.is_code:
            return None
        return Symbol(symbol.name, symbol.start + self.shift, symbol.size)

    def source_at(self, address: int) -> tuple[SourceFrame, ...]:
        program = self.program
        return program.symbols.source_at(address - self.shift) if program.has_lines else ()


class UserPrograms:
    """Files that are no programs of the board are passed over.

    A program is called by its file's name, or by the given path if another one has that name too.
    """

    def __init__(self, files: Iterable[tuple[str, bytes]] = ()) -> None:
        self._programs: list[UserProgram] = []
        for name, data in files:
            if data.startswith(ELF_MAGIC):
                with contextlib.suppress(InputError):
                    self._programs.append(UserProgram(name, data))
        namesakes: defaultdict[str, list[UserProgram]] = defaultdict(list)
        for program in self._programs:
            namesakes[PurePosixPath(program.name).name].append(program)
        for name, programs in namesakes.items():
            if all(each.code == programs[0].code for each in programs):
                for program in programs:
                    program.name = name

    def with_page(self, address: int, page: bytes) -> tuple[Loading, ...]:
        """All that have these bytes there. Of a program's copies, the first with names counts."""
        found = [each for program in self._programs for each in program.loadings(address, page)]
        kept: list[Loading] = []
        for each in sorted(found, key=lambda each: not each.program.symbols):
            if not any(_stands_for(other, each) for other in kept):
                kept.append(each)
        return tuple(kept)


def _stands_for(kept: Loading, other: Loading) -> bool:
    first, second = kept.program, other.program
    is_copy = (kept.shift, first.code) == (other.shift, second.code)
    return is_copy and (not second.symbols or _code_names(first) == _code_names(second))


def _code_names(program: UserProgram) -> list[Symbol]:
    return [symbol for symbol in program.symbols.all if symbol.is_code]
