# SPDX-License-Identifier: MIT
"""Telling programs by the bytes of a page."""

from pathlib import Path

import pytest
from elftools.elf.elffile import ELFFile

from rtl8196e_emu.base.units import PAGE_BYTES
from rtl8196e_emu.images.symbols import Symbols
from rtl8196e_emu.images.user_programs import UserPrograms
from rtl8196e_emu.measure.profile.code_map import SPACE_SHIFT, CodeMap

from ..baremetal.toolchain import compile_for_mips

STATIC_START, LIBRARY_START = 0x40_0000, 0x77F0_0000


@pytest.fixture
def build(tmp_path):
    def build(name, *flags):
        macros = (f"-DSPIN=spin_{name}", "-DTURNS=1", "-DCALLS=1", "-DMISALIGNMENT=0")
        source = Path(__file__).with_name("twin.c")
        compile_for_mips("-O1", "-ffreestanding", *macros, *flags, source, "-o", tmp_path / name)
        return tmp_path / name

    return build


def name_at(paths, start, address):
    """With the first page of the first file at `start`."""
    programs = UserPrograms((path.name, path.read_bytes()) for path in paths)
    page = paths[0].read_bytes()[:PAGE_BYTES].ljust(PAGE_BYTES, b"\0")
    address |= 1 << SPACE_SHIFT
    code = CodeMap(Symbols(), [address], [address], [(), programs.with_page(start, page)])
    return code.functions[address].name


def start_of(path, function):
    return Symbols.load(path).named(function)[0].start


def test_programs_with_the_same_bytes_give_only_the_names_that_they_share(build):
    both = [build("a"), build("b")]
    spin = start_of(both[0], "spin_a")
    assert name_at(both[:1], STATIC_START, spin) == "user:a/spin_a"
    assert name_at(both, STATIC_START, spin) == f"user:a|b/{spin:#010x}"
    assert name_at(both, STATIC_START, start_of(both[0], "read_word")) == "user:a|b/read_word"


def test_two_programs_of_one_name_go_by_their_paths(build):
    old, new = build("a").read_bytes(), build("b", "-O2").read_bytes()
    page = old[:PAGE_BYTES].ljust(PAGE_BYTES, b"\0")
    for other, name in ((new, "/old/probe"), (old, "probe")):
        programs = UserPrograms([("/old/probe", old), ("/new/probe", other)])
        assert [each.program.name for each in programs.with_page(STATIC_START, page)] == [name]


def test_a_library_is_found_wherever_it_is_loaded(build):
    library = build("lib", "-mabicalls", "-fPIC", "-shared")
    with library.open("rb") as file:
        assert ELFFile(file)["e_type"] == "ET_DYN"
    address = LIBRARY_START + start_of(library, "spin_lib")
    assert name_at([library], LIBRARY_START, address) == "user:lib/spin_lib"


def test_a_damaged_file_is_passed_over(build):
    whole = build("a")
    data = whole.read_bytes()
    page = data[:PAGE_BYTES].ljust(PAGE_BYTES, b"\0")
    damaged = [data[:length] for length in (4, 30, 60)]
    damaged += [data[:at] + b"\xff" + data[at + 1 :] for at in range(4, 120)]
    for each in damaged:
        programs = UserPrograms([("a", data), ("damaged", each)])
        assert programs.with_page(STATIC_START, page)[0].program.name == "a"
