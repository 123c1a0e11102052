# SPDX-License-Identifier: MIT
"""A stored snapshot still opens, and a damaged one is refused."""

import io
import json
import random
import re
import zipfile
from pathlib import Path

import pytest

from rtl8196e_emu import InputError, boot
from rtl8196e_emu.run.snapshot.file import Snapshot

SAMPLE = Path(__file__).parent / "samples/snapshot-v1.zip"


def edited(folder, name, edit):
    """The sample with one member changed. `edit` alters parsed JSON, or is the new bytes."""
    path = folder / "edited.snapshot"
    with zipfile.ZipFile(SAMPLE) as old, zipfile.ZipFile(path, "w") as new:
        for member in old.namelist():
            contents = old.read(member)
            if member == name and callable(edit):
                document = json.loads(contents)
                edit(document)
                contents = json.dumps(document)
            elif member == name:
                contents = edit
            if contents is not None:
                new.writestr(member, contents)
    return path


def letters(board):
    """What the sample's program marks its next two answers with."""
    before = len(board.console.text)
    assert board.run("anything").exit == board.run("more").exit == 0
    return "".join(re.findall("<(.)>", board.console.text[before:]))


def assert_goes_on(path):
    with boot(resume=path) as board:
        first, second = letters(board)
        # At power-on it starts with A, and the boot has had three answers.
        assert first >= "D"
        assert ord(second) == ord(first) + 1
        assert board.peer.run("anything").exit == 0


def test_version_1_resumes_although_its_guests_are_not_the_bundled_ones(artifacts):
    assert_goes_on(SAMPLE)


def test_the_command_resumes_it(emulator):
    ended = emulator("run", "--resume", SAMPLE, "--exec", "anything").passed()
    saved = json.loads(zipfile.ZipFile(SAMPLE).read("snapshot.json"))
    assert ended.result["images"] == saved["settings"]["images"]
    assert ended.result["totals"]["cycles"] > saved["harness"]["board"]["pause"]["cycles"]


def test_version_1_keeps_the_timing_that_it_was_saved_with():
    parameters = Snapshot.read(SAMPLE).settings.parameters
    assert (parameters["dram.banks"], parameters["bus.dma_word_ns"]) == (4, 0)


def of_other_devices(devices):
    devices["gone"] = {"field": 1}
    devices["timers"]["gone"] = 1
    del devices["timers"]["watchdog_count"], devices["uart1"]
    devices["cpu"] = dict(reversed(devices["cpu"].items()))


def of_another_harness(manifest):
    manifest.update(version="0.0.1", gone=1)
    parameters = manifest["settings"]["parameters"]
    parameters["gone"] = parameters.pop("cpu.divide_cycles")


@pytest.mark.parametrize(
    ("name", "edit"),
    [("board/devices.json", of_other_devices), ("snapshot.json", of_another_harness)],
)
def test_fields_may_come_and_go(artifacts, tmp_path, name, edit):
    assert_goes_on(edited(tmp_path, name, edit))


def other_archive():
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("README", "")
    return data.getvalue()


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (b"", "empty"),
        (b"\x7fELF" + bytes(100), "not a snapshot"),
        (other_archive(), "has no snapshot.json"),
        (SAMPLE.read_bytes()[:-500], "cut short or damaged"),
    ],
    ids=["empty", "elf", "zip", "cut"],
)
def test_another_file_gets_status_2_before_anything_starts(unbuilt, tmp_path, contents, cause):
    path = tmp_path / "a file"
    path.write_bytes(contents)
    ended = unbuilt("run", "--resume", path)
    assert (ended.status, ended.result) == (2, None)
    assert re.fullmatch(f"error: {path}: .*{cause}.*\n", ended.stderr)


def change(*keys, to):
    def edit(document):
        for key in keys[:-1]:
            document = document[key]
        document[keys[-1]] = to

    return edit


@pytest.mark.parametrize(
    ("name", "edit", "cause"),
    [
        ("snapshot.json", change("schema_version", to=2), "has version 2"),
        ("snapshot.json", change("settings", "seed", to="x"), "settings.seed"),
        ("snapshot.json", change("settings", "parameters", "cpu.mhz", to=0), "cpu.mhz"),
        ("snapshot.json", change("harness", "peer", "pause", "ns", to=1), "different instants"),
        ("snapshot.json", change("harness", "faults", "unarmed", to=[3]), "fault"),
        ("snapshot.json", change("harness", "stalls", "window", 0, "report", to={}), "window"),
        ("snapshot.json", change("settings", "peer_files", to=[{"path": "/", "mode": 0}]), "lacks"),
        ("snapshot.json", b"{", "snapshot.json"),
        ("peer/flash.bin", None, "lacks peer/flash.bin"),
        ("board/flash.bin", b"short", "damaged"),
        ("board/dram.bin", b"", "pages are missing"),
        ("board/memory.json", b"[]", "memory.json"),
        ("peer/switch.json", None, "switch.json"),
        ("board/devices.json", change("cpu", "env.pc", to=2**32), "env.pc"),
        ("board/devices.json", change("cpu", "env.gpr", to=[0] * 33), "env.gpr"),
        ("board/devices.json", change("cpu", "env.stack", to=10**6), "call stack"),
        ("board/devices.json", change("machine", "timeline.clock.ns", to=10**12), "time"),
        ("board/devices.json", change("uart0", "serial.recv_fifo", "head", to=99), "uart0"),
        ("peer/devices.json", change("link", "frames", to=[{"bytes": "zz"}]), "bytes"),
    ],
)
def test_wrong_contents_are_named(artifacts, tmp_path, name, edit, cause):
    path = edited(tmp_path, name, edit)
    with pytest.raises(InputError, match=f"^{path}: .*{cause}"):
        boot(resume=path)


def test_a_flipped_bit_is_refused_or_changes_nothing(tmp_path):
    whole, data = Snapshot.read(SAMPLE), SAMPLE.read_bytes()
    chance, path, refusals = random.Random(1), tmp_path / "flipped", 0
    # The archive's directory, at its end, has the most ways of being wrong.
    for place in (*chance.sample(range(len(data)), 10), *chance.sample(range(-900, 0), 20)):
        flipped = bytearray(data)
        flipped[place] ^= 1 << chance.randrange(8)
        path.write_bytes(flipped)
        try:
            opened = Snapshot.read(path)
        except InputError:
            refusals += 1
        else:
            assert (opened.manifest, opened.parts) == (whole.manifest, whole.parts)
    assert refusals >= 10
