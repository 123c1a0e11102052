# SPDX-License-Identifier: MIT
"""What the symbols tell of the linker's sections, and where a relink puts them."""

from types import SimpleNamespace

import pytest

from rtl8196e_emu.images.kernel_image import KernelImage, Segment
from rtl8196e_emu.images.symbols import Symbol
from rtl8196e_emu.tools.imem.layout import likely_growths, moves, relink
from rtl8196e_emu.tools.imem.patches import KernelMemory, patched_sections
from rtl8196e_emu.tools.imem.sections import Text

BASE = 0x8000_0000
JR_RA, SOME_CODE = 0x03E0_0008, 0x2402_0001
MAP = {
    0x400: "_stext plain",
    0x420: "helper",
    0x430: "helper.isra.0",
    0x440: "sys_call __se_sys_call",
    0x460: "last_before_padding",
    0x480: "memmove",
    0x4A0: "a_label_inside",
    0x4C0: "memcpy",
    0x4C4: "__raw_copy_from_user",
    0x500: "helper",
    0x508: "resume",
    0x520: "after",
    0x540: "__sched_text_start schedule",
    0x560: "helper",
    0x580: "_etext",
    0x600: "init_function",
}
# `last_before_padding` ends with a nop in its delay slot, and two words of padding follow.
WORDS = {0x470: JR_RA, 0x474: 0, 0x478: 0, 0x47C: 0}


def symbols(addresses=MAP):
    return [Symbol(name, BASE + at, 0) for at, names in addresses.items() for name in names.split()]


def read(addresses=MAP, window=range(0)):
    return Text(symbols(addresses), window, lambda at: WORDS.get(at - BASE, SOME_CODE))


@pytest.fixture
def text():
    return read()


def group(text, name):
    (found,) = (each for each in text.groups if name in each.symbol_names)
    return found


def offsets(text, *names):
    addresses = relink(text, [section for name in names for section in group(text, name).sections])
    return {old - BASE: new - BASE for old, new in addresses.items()}


def test_clones_and_static_namesakes_move_together(text):
    helper = group(text, "helper")
    assert [each.start - BASE for each in helper.sections] == [0x420, 0x430, 0x500]
    assert (helper.names, helper.size) == (("helper",), 0x28)


def test_aliases_take_their_room_once_and_are_all_listed(text):
    call = group(text, "sys_call")
    assert (call.names, call.size) == (("sys_call", "__se_sys_call"), 0x20)


def test_an_alias_brings_its_namesake_along():
    text = read(MAP | {0x520: "__se_sys_call"})
    assert group(text, "sys_call").size == 0x40


def test_an_assembly_file_is_one_aligned_section(text):
    memcpy = group(text, "memmove")
    assert (memcpy.names, memcpy.size, memcpy.alignment) == (("memcpy",), 0x80, 32)
    assert "a_label_inside" in memcpy.symbol_names


def test_padding_is_not_part_of_a_function_but_its_delay_slot_is(text):
    assert group(text, "last_before_padding").size == 0x18


def test_what_no_list_can_move_is_in_no_group(text):
    assert "r2300_switch.S" in text.section_at(BASE + 0x508).fixed_by
    assert "shared section" in text.section_at(BASE + 0x540).fixed_by
    assert text.section_at(BASE + 0x600) is None
    listed = {name for each in text.groups for name in each.names}
    assert listed.isdisjoint({"resume", "schedule", "init_function", "_stext"})


def test_without_a_move_nothing_shifts(text):
    assert all(old == new for old, new in offsets(text).items())


def test_a_move_shifts_what_follows_up_to_its_alignment(text):
    moved = offsets(text, "last_before_padding")
    assert (moved[0x440], moved[0x480], moved[0x520]) == (0x440, 0x460, 0x500)
    shorter = read(MAP | {0x41C: "tiny"})
    moved = offsets(shorter, "tiny")
    assert (moved[0x420], moved[0x460], moved[0x480]) == (0x41C, 0x45C, 0x480)


def test_growth_shifts_its_section_and_what_follows(text):
    addresses = relink(text, [], {text.section_at(BASE + 0x440): 0x20})
    shifts = [addresses[BASE + at] - BASE - at for at in (0x430, 0x440, 0x520)]
    assert shifts == [0, 0x20, 0x20]


def test_likely_edits_repeat_and_fall_among_the_code_that_misses(text):
    stalls = {text.section_at(BASE + at): 100 for at in (0x420, 0x520)}
    as_built, *edited = likely_growths(stalls, 8192, 8)
    assert (as_built, edited) == ({}, likely_growths(stalls, 8192, 8)[1:])
    assert {section for each in edited for section in each} == {*stalls}
    sizes = [size for each in edited for size in each.values()]
    assert len({*sizes}) >= len(edited) == 7
    assert all(size % 4 == 0 and size < 8192 for size in sizes)


def test_a_function_that_leaves_imem_goes_behind_the_others():
    addresses = {0x100: "__imem_start resident", 0x120: "__imem_end"} | MAP
    text = read(addresses, range(BASE + 0x100, BASE + 0x200))
    assert all(old == new for old, new in offsets(text, "resident").items() if old != 0x100)
    assert (offsets(text)[0x100], offsets(text)[0x540]) == (0x540, 0x560)


def test_a_what_if_run_gets_one_move_for_each_shift(text):
    rows = moves(text, group(text, "sys_call").sections)
    assert rows == [(0x400, 0x40, 0x400), (0x440, 0x20, -1), (0x460, 0x120, 0x440)]


def test_changed_code_and_static_keys_count_as_patched():
    table = {0x700: "__start___jump_table", 0x70C: "__stop___jump_table"}
    image = bytearray(1 << 16)
    image[0x700:0x704] = (BASE + 0x524).to_bytes(4)
    dram = bytearray(image)
    dram[0x433] = 1
    machine = SimpleNamespace(read=lambda address, length: bytes(dram[address : address + length]))
    patched = patched_sections(
        read(),
        symbols(MAP | table),
        KernelImage((Segment(0, bytes(image)),), BASE),
        KernelMemory(machine, len(dram)),
    )
    assert {section.names[0]: why.split(": ")[1] for section, why in patched.items()} == {
        "after": "it has a static key",
        "helper.isra.0": "its code has changed since power-on",
    }
