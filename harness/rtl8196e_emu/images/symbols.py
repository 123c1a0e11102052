# SPDX-License-Identifier: MIT
"""Names for the guest's addresses, from an ELF file, a map in the format of `nm`, or kallsyms."""

import bisect
import contextlib
import functools
import io
import itertools
import re
import struct
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import msgspec
from elftools.common.exceptions import ELFError
from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile

from ..base.errors import InputError
from ..base.inputs import blaming, read_input
from ..base.text_files import decode_text, quote
from ..base.units import ADDRESS_MASK, KSEG0, KSEG1
from . import shipped
from .delay_slots import Branch, branch_before_store
from .kallsyms import read_kallsyms
from .kernel_image import MAX_FILE_SIZE, KernelImage, plain_contents
from .source_lines import SourceFrame, SourceLines
from .statements import Statements

_KSEG2 = 0xC000_0000

_ELF_SYMBOL = struct.Struct(">IIIBBH")
_STT_NOTYPE, _STT_OBJECT, _STT_FUNC = range(3)
_SHN_ABS = 0xFFF1
# ADDRESS [SIZE] TYPE NAME, and the module that /proc/kallsyms adds.
_MAP_LINE = re.compile(
    r"([0-9a-fA-F]{1,16})\s+(?:([0-9a-fA-F]{2,16})\s+)?([A-Za-z?])\s+([!-~]+)(?:\s+\[\w+\])?"
)
_UNDEFINED_LINE = re.compile(r"[Uvw]\s+\S+")
# The linker's markers share their address with a function, which has the better name.
_MARKER = re.compile(r"_[se](init)?text|_text|__\w+_(start|begin|end|stop)|__(start|stop)_\w+")
# These do not name what follows them, although kallsyms lists no other data.
_BOUNDARY = re.compile(r"_e(init)?text|_gp|__(start|stop)_\w+")
_CLONE_SUFFIX = re.compile(r"(\.(isra|part|constprop|cold|lto_priv|llvm)(\.\d+)?)+$")


class Symbol(msgspec.Struct, frozen=True, gc=False):
    name: str
    start: int
    size: int
    is_code: bool = True


@dataclass(frozen=True)
class Location:
    """An address, with whatever is known about it. `source` starts with the innermost function."""

    address: int
    symbol: Symbol | None = None
    offset: int = 0
    source: tuple[SourceFrame, ...] = ()

    def __str__(self) -> str:
        if not self.symbol:
            return f"{self.address:#010x}"
        return f"{self.symbol.name}+{self.offset:#x}/{self.symbol.size:#x}"


def source_name(symbol_name: str) -> str:
    """The function's name without the suffix of a compiler's clone, such as `.isra.0`."""
    return _CLONE_SUFFIX.sub("", symbol_name)


class Symbols:
    """`Symbols()` knows no name, and is false."""

    def __init__(
        self,
        symbols: Iterable[Symbol] = (),
        elf: ELFFile | None = None,
        absolute: Iterable[Symbol] = (),
    ) -> None:
        # As the file gives them: with aliases and labels, and without inferred sizes.
        self.defined = tuple(symbols)
        self._absolute = tuple(absolute)
        self._elf = elf
        self.elf_path: Path | None = None
        # When a boot loader ran. Its code may have had the same addresses.
        self.absent_cycles: list[range] = []
        # The file that they came from.
        self.data = b""

    @classmethod
    def parse(cls, data: bytes) -> "Symbols":
        symbols = _from_elf(data) if data.startswith(b"\x7fELF") else _from_map(data)
        if not symbols:
            raise InputError("holds no symbols")
        symbols.data = data
        return symbols

    @classmethod
    def load(cls, path: Path) -> "Symbols":
        data = read_input(path, MAX_FILE_SIZE)
        with blaming(path):
            symbols = cls.parse(data)
        symbols.elf_path = path if symbols._elf else None
        return symbols

    @classmethod
    def for_kernel(cls, kernel: KernelImage) -> "Symbols":
        """A map shipped for its hash, or its file's symbol table, or its kallsyms, or none."""
        if shipped_map := shipped.file_for(kernel.digest, shipped.SYMBOL_MAP):
            return cls.load(shipped_map)
        if kernel.path and not kernel.realtek_image and not kernel.is_in_flash:
            with contextlib.suppress(InputError):
                return cls.load(kernel.path)
        for contents in plain_contents(kernel):
            # As a map, which a snapshot can hold.
            lines = (f"{at:08x} {letter} {name}\n" for at, letter, name in read_kallsyms(contents))
            with contextlib.suppress(InputError):
                return cls.parse("".join(lines).encode())
        return cls()

    def __bool__(self) -> bool:
        return bool(self.defined)

    @property
    def is_elf(self) -> bool:
        return self._elf is not None

    # Most runs never ask for a name, so sorting waits for the first that does.
    @functools.cached_property
    def all(self) -> list[Symbol]:
        return _without_overlap(self.defined)

    @functools.cached_property
    def _starts(self) -> list[int]:
        return [symbol.start for symbol in self.all]

    @functools.cached_property
    def _aliases(self) -> list[Symbol]:
        """Most absolute symbols are mere numbers, but a linker script makes its aliases so."""
        return [each for each in self._absolute if self.at(each.start)]

    def at_cycle(self, cycle: int) -> "Symbols":
        """The names that were true then."""
        return Symbols() if any(cycle in each for each in self.absent_cycles) else self

    def at(self, address: int) -> Symbol | None:
        """The function or variable that holds `address`. This is fast."""
        for candidate in (address, _cached_alias(address)):
            index = bisect.bisect_right(self._starts, candidate) - 1
            if index >= 0 and candidate < self._starts[index] + self.all[index].size:
                return self.all[index]
        return None

    def named(self, name: str) -> list[Symbol]:
        """Every symbol of that name, clones and aliases included."""
        found = {}
        for symbol in (*self.defined, *self._aliases):
            if symbol.name.startswith(name) and name in (symbol.name, source_name(symbol.name)):
                found[symbol.start] = msgspec.structs.replace(symbol, size=self._size_of(symbol))
        return [found[start] for start in sorted(found)]

    def _size_of(self, symbol: Symbol) -> int:
        """An alias ends with what it lies in: `jiffies` is the second half of `jiffies_64`."""
        holder = self.at(symbol.start)
        if not holder or holder.start > symbol.start:
            return symbol.size
        rest = holder.start + holder.size - symbol.start
        if holder.start == symbol.start:
            return symbol.size or rest
        return min(symbol.size or rest, rest)

    def locate(self, address: int) -> Location:
        """As `at`, with source lines. The first address in a source file takes a while."""
        symbol = self.at(address)
        if not symbol:
            return Location(address)
        offset = (address - symbol.start) % (KSEG1 - KSEG0)
        own = symbol.start + offset
        source = self.source_at(own) if symbol.is_code else ()
        if source and offset and own % 4 == 0 and (branch := self._branch_before_store(own)):
            source = self._statements.of_delayed_store(own, branch, source)
        return Location(address, symbol, offset, source)

    def source_at(self, address: int) -> tuple[SourceFrame, ...]:
        """The line of `address`, then the lines into which it was inlined. Often none."""
        return self._lines.at(address) if self._elf else ()

    def _branch_before_store(self, address: int) -> Branch | None:
        assert self._elf
        try:
            self._elf.stream.seek(next(self._elf.address_offsets(address - 4, 8)))
            return branch_before_store(*struct.unpack(">II", self._elf.stream.read(8)))
        except (StopIteration, ELFError, ValueError, OverflowError, struct.error):
            return None

    def labels(self, address: int, function: str) -> dict[str, int]:
        """The line of each label of a C function that has code at `address`, if DWARF has them."""
        return self._statements.labels(address, function) if self._elf else {}

    def name_physical(self, address: int) -> str | None:
        """`name+0x4` for a physical address in one of the kernel's variables or functions."""
        symbol = self.at(KSEG0 + address) if address < KSEG1 - KSEG0 else None
        return f"{symbol.name}+{KSEG0 + address - symbol.start:#x}" if symbol else None

    def contradicts(self, kernel: KernelImage) -> bool:
        """Whether these belong to another build. A map, or a packed kernel, cannot tell."""
        text = self._elf.get_section_by_name(".text") if self._elf else None
        if text is None or text["sh_type"] != "SHT_PROGBITS":
            return False
        address = _cached_alias(text["sh_addr"]) - KSEG0
        for segment in kernel.segments:
            if 0 <= (offset := address - segment.address) < len(segment.data):
                return bool(segment.data[offset : offset + text["sh_size"]] != text.data())
        return False

    @functools.cached_property
    def _lines(self) -> SourceLines:
        return SourceLines(self.data)

    @functools.cached_property
    def _statements(self) -> Statements:
        assert self._elf
        return Statements(self._elf)


def _cached_alias(address: int) -> int:
    return address - (KSEG1 - KSEG0) if KSEG1 <= address < _KSEG2 else address


def _without_overlap(symbols: Iterable[Symbol]) -> list[Symbol]:
    """Keep the best name of each address. A symbol without a size reaches to the next one."""

    def rank(symbol: Symbol) -> tuple[int, bool, bool, int, str]:
        underscores = len(symbol.name) - len(symbol.name.lstrip("_"))
        is_marker = symbol.name.startswith("_") and bool(_MARKER.fullmatch(symbol.name))
        return symbol.start, not symbol.size, is_marker, underscores, symbol.name

    best: list[Symbol] = []
    for symbol in sorted(symbols, key=rank):
        is_label = best and not symbol.size and symbol.start < best[-1].start + best[-1].size
        if not is_label and (not best or symbol.start != best[-1].start):
            best.append(symbol)
    sized = [
        each if each.size else Symbol(each.name, each.start, after.start - each.start, each.is_code)
        for each, after in itertools.pairwise(best)
        if each.size or not _BOUNDARY.fullmatch(each.name)
    ]
    return sized + best[-1:]


def _from_elf(data: bytes) -> Symbols:
    try:
        elf = ELFFile(io.BytesIO(data))
        if elf["e_machine"] != "EM_MIPS" or elf.little_endian or elf.elfclass != 32:
            raise InputError("not built for 32-bit big-endian MIPS")
        sections = list(elf.iter_sections())
        table = next((each for each in sections if each["sh_type"] == "SHT_SYMTAB"), None)
        if table is None:
            raise InputError("is stripped; give the vmlinux of the build, or its System.map")
        names = sections[table["sh_link"]].data()
        flags = {index: section["sh_flags"] for index, section in enumerate(sections)}
        # pyelftools takes a second for a kernel's table.
        symbols, absolute = [], []
        for name, start, size, info, _, section in _ELF_SYMBOL.iter_unpack(table.data()):
            if name and info & 0xF in (_STT_NOTYPE, _STT_OBJECT, _STT_FUNC):
                text = names[name : names.index(b"\0", name)].decode(errors="replace")
                if section == _SHN_ABS:
                    absolute.append(Symbol(text, start, size, is_code=False))
                elif flags.get(section, 0) & SH_FLAGS.SHF_ALLOC:
                    is_code = bool(flags[section] & SH_FLAGS.SHF_EXECINSTR)
                    symbols.append(Symbol(text, start, size, is_code))
    except (ELFError, ValueError, IndexError, OverflowError, struct.error) as error:
        raise InputError(f"a damaged or cut ELF file: {error}") from error
    return Symbols(symbols, elf, absolute)


def _from_map(data: bytes) -> Symbols:
    with blaming("neither an ELF file nor a symbol map"):
        text = decode_text(data)
    symbols: list[Symbol] = []
    absolute: list[Symbol] = []
    for number, line in enumerate(text.splitlines(), 1):
        entry = line.partition("#")[0].strip()
        if not entry or _UNDEFINED_LINE.fullmatch(entry):
            continue
        match = _MAP_LINE.fullmatch(entry)
        if not match:
            raise InputError(f"line {number} is not 'ADDRESS [SIZE] TYPE NAME': {quote(line)}")
        start, size, letter, name = match.groups()
        symbol = Symbol(name, int(start, 16) & ADDRESS_MASK, int(size or "0", 16), letter in "tTwW")
        (absolute if letter in "aA" else symbols).append(symbol)
    if len(symbols) > 1 and not any(symbol.start for symbol in symbols):
        raise InputError("every address is 0; read /proc/kallsyms as root")
    return Symbols(symbols, absolute=absolute)
