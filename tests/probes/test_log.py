# SPDX-License-Identifier: MIT
"""Console logs as terminal programs save them."""

import re
from pathlib import Path

import pytest

from rtl8196e_emu.tools.probes.log import parse_log

SAMPLE = (Path(__file__).parent / "samples/probes-v1.log").read_bytes()
LINES = SAMPLE.splitlines(keepends=True)


def each_line(change):
    return b"".join(change(line.rstrip(b"\r\n")) for line in LINES)


def signed(text):
    total = 0
    for byte in text:
        total = (31 * total + byte) % 65536
    return b"probe %s *%04x" % (text, total)


def with_value(name, value):
    return re.sub(rb"probe %s .*\*...." % name, lambda _: signed(name + b" " + value), SAMPLE)


def test_version_1_opens():
    values = parse_log(SAMPLE)
    assert (values["instruction"], values["write-buffer-entries"]) == (2.5, 4)


@pytest.mark.parametrize(
    "saved",
    [
        each_line(lambda line: line + b"\n"),
        each_line(lambda line: line + b"\r"),
        each_line(lambda line: b"[12:00:01.234] \x1b[0m" + line + b"\x1b[K  \r\r\n"),
        SAMPLE.decode().encode("utf-16"),
        SAMPLE.decode().encode("utf-8-sig").rstrip(),
        b"=~=~ PuTTY log =~=~\r\n\xff\xfe\0\x80Booting...\r\n<RealTek>J 80500000"
        + SAMPLE
        + b"<Real",
        with_value(b"miss", b"999.000ns") + b"<RealTek>J 80500000" + SAMPLE,
        SAMPLE[:500] + b"Booting..." + SAMPLE,
        SAMPLE.replace(b"probe", b"\x1b[01;31m\x1b[Kprobe\x1b[m\x1b[K"),
        b"".join(LINES[:9] + LINES[8:]),
    ],
    ids=["lf", "cr", "stamps", "utf-16", "bom", "noise", "two-runs", "cut-first", "grep", "twice"],
)
def test_a_terminal_changes_nothing(saved):
    assert parse_log(saved) == parse_log(SAMPLE)


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (b"", "no line of the probes"),
        (b"Linux version 6.18\nprobe of eth0 failed\n", "no line of the probes"),
        (SAMPLE[: SAMPLE.index(b"probe miss-last") + 9], "cut short after the line of miss;"),
        (SAMPLE + SAMPLE[:200], "cut short"),
        (SAMPLE + b"probe rtl8196e 0", "cut short in its last run's first line"),
        (SAMPLE + re.sub(rb"\*....", b"*0000", SAMPLE), "rtl8196e fails its checksum"),
        (SAMPLE[SAMPLE.index(b"probe divide") :], "start is cut off, before the line of divide"),
        (SAMPLE.replace(b"instruction 2.5", b"instruction 2.6"), "instruction fails its checksum"),
        (SAMPLE.replace(b"probe copy", b"prbe copy"), "copy is missing or damaged"),
        (with_value(b"rtl8196e", b"0x2"), "version 2 of the probes"),
        (with_value(b"chip-id", b"0x81980001"), "is no RTL8196E"),
        (with_value(b"instruction", b"0.000ns"), "timer did not run"),
        (with_value(b"instruction", b"500.000ns"), "cpu.mhz must be"),
    ],
    ids=range(13),
)
def test_a_cut_or_foreign_log_gets_status_2_and_the_cause(emulator, tmp_path, saved, cause):
    (tmp_path / "log").write_bytes(saved)
    (tmp_path / "out.toml").write_text("mine")
    ended = emulator("calibrate", "log", "--out", "out.toml", result=False, cwd=tmp_path)
    assert ended.status == 2
    assert re.match(f"error: log: .*{cause}", ended.stderr)
    assert (tmp_path / "out.toml").read_text() == "mine"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["probes"], "give --out"),
        (["probes", "--out", "a", "--set", "cpu.mhz=380"], "need --log"),
        (["probes", "--out", "a", "--seed", "4"], "need --log"),
        (["probes", "--out", "a", "--log", "a"], "the output of --out"),
        (["calibrate", "log", "--out", "log"], "the input log"),
        (["calibrate", "absent"], "absent: cannot read it"),
    ],
)
def test_bad_usage_is_named(unbuilt, tmp_path, arguments, cause):
    (tmp_path / "log").write_bytes(SAMPLE)
    ended = unbuilt(*arguments, result=False, cwd=tmp_path)
    assert ended.status == 2
    assert cause in ended.stderr
    assert [each.name for each in tmp_path.iterdir()] == ["log"]
