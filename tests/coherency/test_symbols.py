# SPDX-License-Identifier: MIT
"""Names and source lines for addresses."""

import random
import subprocess
from pathlib import Path

import pytest

from rtl8196e_emu.base.errors import InputError
from rtl8196e_emu.base.units import MIB
from rtl8196e_emu.checks.coherency.watches import parse_watch
from rtl8196e_emu.images.kernel_image import KernelImage, Segment, load_kernel
from rtl8196e_emu.images.symbols import Symbols

SHORT_MAP = Path(__file__).parent / "samples/short.map"


@pytest.fixture(scope="module")
def bundled(artifacts):
    return Symbols.load(artifacts.kernel)


def test_lines_and_inlined_functions_agree_with_binutils(artifacts, bundled):
    draw = random.Random(0)
    driver = [each for each in bundled.all if each.name.startswith("rtl8196e_") and each.is_code]
    for function in draw.sample(driver, 20):
        address = function.start + 4 * draw.randrange(function.size // 4)
        command = ["mips-linux-gnu-addr2line", "-sie", artifacts.kernel, hex(address)]
        lines = subprocess.check_output(command, text=True).splitlines()
        assert bundled.locate(address).symbol == function
        # `locate` corrects binutils for a store in a delay slot.
        ours = [f"{Path(frame.file).name}:{frame.line}" for frame in bundled.source_at(address)]
        assert ours == [line.split()[0] for line in lines]


def test_a_system_map_names_the_same_functions(artifacts, bundled):
    from_map = Symbols.load(artifacts.kernel.with_name("System.map"))
    for name in ("memcpy", "tcp_ack", "rtl8196e_start_xmit", "arch_local_irq_save"):
        [function] = bundled.named(name)
        assert from_map.at(function.start).name == name


def test_jiffies_is_the_low_half_of_jiffies_64(artifacts, bundled):
    for symbols in (bundled, Symbols.load(artifacts.kernel.with_name("System.map"))):
        [whole] = symbols.named("jiffies_64")
        assert parse_watch("jiffies", symbols, 32 * MIB).start == whole.start - 0x8000_0000 + 4
        assert symbols.at(whole.start + 4) == whole
    assert len(parse_watch("jiffies", bundled, 32 * MIB)) == 4


def test_every_name_of_an_address_is_found_and_no_mere_number():
    symbols = Symbols.parse(
        b"80001000 10 D first\n80001000 10 D second\n80001008 d inner\n"
        b"8000100c A linked\n00000020 A number\n80002000 04 D last\n"
    )
    found = {
        name: [(each.start, each.size) for each in symbols.named(name)]
        for name in ("first", "second", "inner", "linked", "number")
    }
    assert found == {
        "first": [(0x80001000, 16)],
        "second": [(0x80001000, 16)],
        "inner": [(0x80001008, 8)],
        "linked": [(0x8000100C, 4)],
        "number": [],
    }


@pytest.mark.parametrize(
    ("address", "text"),
    [
        (0x80004010, "eth_poll+0x10/0x100"),
        (0xA0004010, "eth_poll+0x10/0x100"),
        (0x80004100, "0x80004100"),
        (0x8000427C, "eth_xmit.isra.0+0x7c/0x80"),
        (0x00004010, "0x00004010"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_short_map_names_only_what_it_covers(tmp_path, encoding, address, text):
    copy = tmp_path / "short.map"
    copy.write_text(SHORT_MAP.read_text(), encoding, newline="\r\n")
    assert str(Symbols.load(copy).locate(address)) == text


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (b"", "holds no symbols"),
        (b"80000000 T start\nstart 80000000\n", "line 2 is not"),
        (b"00000000 T a\n00000000 T b\n", "as root"),
        (b"\x7fELF\x01\x02", "damaged"),
        (b"cs6c\x80\xff\xfe", "neither an ELF file nor a symbol map"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(tmp_path, contents, cause):
    (tmp_path / "symbols").write_bytes(contents)
    with pytest.raises(InputError, match=cause):
        Symbols.load(tmp_path / "symbols")


def test_the_symbols_of_another_build_are_noticed(artifacts, bundled):
    kernel = load_kernel(artifacts.kernel)
    shifted = KernelImage((Segment(0, bytes(4) + kernel.segments[0].data),), kernel.entry)
    assert not bundled.contradicts(kernel)
    assert bundled.contradicts(shifted)
