# SPDX-License-Identifier: MIT
"""Policies, for a link in which a section that moves to I-MEM leaves a hole."""

import re
from pathlib import Path
from types import SimpleNamespace

import pytest

from rtl8196e_emu import BuildError, InputError
from rtl8196e_emu.build import KernelVariant, ensure_built
from rtl8196e_emu.build.link_map import LinkMap, SectionPlace
from rtl8196e_emu.build.variant_files import read_imem_choice
from rtl8196e_emu.images.flash.kernels import flash_form
from rtl8196e_emu.images.kernel_image import load_kernel
from rtl8196e_emu.images.symbols import Symbol
from rtl8196e_emu.tools.imem.mapped import MappedText

SAMPLE = Path(__file__).parent / "samples/policy-v1.txt"
SHORT = ("--seconds", 0.5, "--workload", "udp-tx", "--runs", 1, "--rate", "45M")
MAP = """Discarded input sections
 .text.gone     0x00000000       0x10 a.o
Linker script and memory map
                0xffffffff80000000                _text = .
.text           0x80000000      0x1000
 *(.text .text.*)
 .text.helper   0x80000000       0x14 ./net/a.o
 .text.helper   0x80000014       0x10 vmlinux.a(net/b.o)
 *fill*         0x80000024       0x1c
 .text.csum_partial
                0x80000040       0x44 arch/mips/lib/csum_partial.o
                0x80000040                csum_partial
 *fill*         0x80000084        0xc
 .text.csum_partial_copy
                0x80000090       0x30 arch/mips/lib/csum_partial.o
                0x80000090                __csum_partial_copy_nocheck
 .text          0x800000c0        0x0 net/b.o
 .text.__ashldi3
                0x800000c0        0x8 /opt/libgcc.o
 .sched.text    0x800000c8        0x8 kernel/sched/core.o
                0x800000c8                schedule
                0x800000d0                        _etext = .
 .debug_info    0x00000000      0x100 net/a.o
"""


def link_map_of(imem):
    return LinkMap.load(ensure_built(KernelVariant(imem=imem)).kernel.with_name("vmlinux.map"))


@pytest.fixture(scope="module")
def chosen(emulator, tmp_path_factory):
    policy = tmp_path_factory.mktemp("policy") / "policy.txt"
    ended = emulator("imem", "--policy", policy, "--imem", "none", "--check", *SHORT).passed()
    return SimpleNamespace(policy=policy, imem=ended.result["imem"])


@pytest.fixture(scope="module")
def empty(tmp_path_factory):
    """What the community's build gives: a packed image, and its link map."""
    kernel = ensure_built(KernelVariant(imem="none")).kernel
    image = tmp_path_factory.mktemp("empty") / "kernel.img"
    image.write_bytes(flash_form(load_kernel(kernel)))
    return "--kernel", image, "--link-map", kernel.with_name("vmlinux.map")


def test_the_file_has_the_communitys_format(chosen):
    text = chosen.policy.read_text()
    assert re.fullmatch(r"(#.*\n)+([\w/.-]+\.o\t\.text[\w.]*\n)+", text)
    _, places = read_imem_choice(chosen.policy)
    assert places == [
        SectionPlace(each["object"], each["section"]) for each in chosen.imem["functions"]
    ]


def test_the_link_keeps_every_other_address_and_the_budget(chosen):
    before, after = link_map_of("none"), link_map_of(chosen.policy)
    _, places = read_imem_choice(chosen.policy)
    start, end = after.labels["__imem_start"], after.labels["__imem_end"]
    assert [each.place for each in after.sections if start <= each.start < end] == places
    assert 15_600 < end - start <= chosen.imem["used_bytes"] <= 15_872

    def others(link_map):
        code = (each for each in link_map.sections if each.start < link_map.labels["_etext"])
        return [(each.place, each.start) for each in code if each.place not in places]

    assert others(after) == others(before)
    assert after.labels["_sdata"] == before.labels["_sdata"]


def test_the_prediction_holds(chosen):
    sending = chosen.imem["workloads"][0]
    cost = {
        name: sending[name]["busy_cycles_per_frame"] for name in ("empty", "predicted", "rebuilt")
    }
    assert cost["rebuilt"] < 0.85 * cost["empty"]
    assert cost["predicted"] == pytest.approx(cost["rebuilt"], rel=0.03)


def test_an_image_and_its_map_give_a_policy_that_links(emulator, empty, tmp_path):
    ended = emulator("imem", *empty, "--policy", tmp_path / "policy", *SHORT).passed()
    assert len(ended.result["imem"]["functions"]) > 40
    assert link_map_of(tmp_path / "policy").labels["__imem_end"]


def test_the_map_of_another_build_is_refused(emulator, artifacts, empty, tmp_path):
    ended = emulator("imem", "--kernel", artifacts.kernel, *empty[2:], "--policy", tmp_path / "p")
    assert ended.status == 2
    assert "the link map belongs to another build" in ended.stderr
    assert not (tmp_path / "p").exists()


def test_the_unit_is_one_section_of_one_object():
    text = MappedText(LinkMap.parse(MAP.replace("\n", "\r\n")), [], range(0))
    assert [(str(each.sections[0].place), each.size) for each in text.groups] == [
        ("net/a.o:.text.helper", 0x14),
        ("net/b.o:.text.helper", 0x10),
        ("arch/mips/lib/csum_partial.o:.text.csum_partial", 0x60),
        ("arch/mips/lib/csum_partial.o:.text.csum_partial_copy", 0x30),
    ]
    assert [each.names[0] for each in text.sections if each.fixed_by] == ["__ashldi3", "schedule"]


@pytest.mark.parametrize(
    ("text", "symbols", "window", "cause"),
    [
        ("80000000 T _text", [], range(0), "not a link map"),
        (MAP[:600], [], range(0), "cut short"),
        (MAP, [Symbol("schedule", 0x80000000, 0)], range(0), "another build"),
        (MAP, [], range(0x80000000, 0x80000020), "I-MEM is in use"),
    ],
    ids=range(4),
)
def test_an_unsuitable_map_is_refused(text, symbols, window, cause):
    with pytest.raises(InputError, match=cause):
        MappedText(LinkMap.parse(text), symbols, window)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ((), "give --out FILE"),
        (("--policy", "p", "--out", "o"), "another kind of link"),
        (("--out", "o", "--link-map", SAMPLE), "--link-map is for --policy"),
        (("--policy", "p", "--link-map", SAMPLE), "give --kernel"),
    ],
)
def test_options_that_do_not_go_together_are_refused(unbuilt, tmp_path, options, cause):
    ended = unbuilt("imem", *options, cwd=tmp_path)
    assert ended.status == 2
    assert cause in ended.stderr


def test_the_sample_is_read_also_as_an_editor_saves_it(tmp_path):
    (tmp_path / "p").write_text(SAMPLE.read_text().replace("\t", "   "), "utf-16", newline="\r\n")
    assert read_imem_choice(tmp_path / "p") == read_imem_choice(SAMPLE)
    assert len(read_imem_choice(SAMPLE)[1]) == 3


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("net/core/dev.o\t.text.__dev_queue_xmit", "stands in line 4 already"),
        ("tcp_ack", "p:6: expected OBJECT, a tab and SECTION"),
        ("net/core/dev.o\t.text.tcp_ack", "has no section net/core/dev.o:.text.tcp_ack"),
    ],
)
def test_a_wrong_policy_is_refused(tmp_path, line, cause):
    (tmp_path / "p").write_text(f"{SAMPLE.read_text()}{line}\n")
    with pytest.raises(BuildError, match=cause):
        ensure_built(KernelVariant(imem=tmp_path / "p"))


@pytest.mark.full
def test_a_policy_gives_the_predicted_rates(emulator, tmp_path):
    """With -rP, this prints the figures of docs/imem.md."""
    ended = emulator("imem", "--policy", tmp_path / "p", "--imem", "none", "--check").passed()
    print(ended.stdout)
    receiving, sending = ended.result["imem"]["workloads"]
    for figures, rate in ((receiving, "rx_mbit_s"), (sending, "tx_mbit_s")):
        assert figures["predicted"][rate] == pytest.approx(figures["rebuilt"][rate], rel=0.03)
    assert sending["rebuilt"]["tx_mbit_s"] >= 1.2 * sending["empty"]["tx_mbit_s"]
