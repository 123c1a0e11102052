# SPDX-License-Identifier: MIT
"""Boards that start at the reset vector, with a loader of our own, and flash that persists."""

import hashlib
import random

import pytest

from rtl8196e_emu import boot
from rtl8196e_emu.pytest_plugin import boots as plugin_boots

MIB = 1 << 20
HOLD = "devmem 0x1ffe000 32 0x484f4c44"


def outputs(ended):
    return [command["output"] for command in ended.result["commands"]]


@pytest.fixture
def in_loader(emulator, small_loader, idle_kernel):
    def run(*arguments):
        return emulator("run", "--bootloader", small_loader, "--kernel", idle_kernel, *arguments)

    return run


def test_a_program_at_the_reset_vector_counts_its_runs_in_the_flash(
    emulator, in_loader, small_loader, tmp_path
):
    first, second = tmp_path / "first flash", tmp_path / "second flash"
    ended = in_loader("--loader-exec", "count", "--loader-exec", "count", "--save-flash", first)
    assert outputs(ended.passed()) == ["1\n", "2\n"]
    saved = first.read_bytes()
    assert len(saved) == 16 * MIB
    assert saved.startswith(small_loader.read_bytes())

    steps = ("count", "erase", "y", "count", "nonsense")
    typed = [word for line in steps for word in ("--loader-exec", line)]
    again = emulator("run", "--flash", first, *typed, "--save-flash", second)
    assert outputs(again) == ["3\n", "Erase?", "", "1\n", "Unknown command\n"]
    assert (again.status, again.result["commands"][-1]["exit"]) == (1, 1)
    assert first.read_bytes() == saved != second.read_bytes()
    assert again.result["images"]["flash"] == "sha256:" + hashlib.sha256(saved).hexdigest()
    for name in ("bootloader", "kernel"):
        assert again.result["images"][name] == ended.result["images"][name]


def test_tests_that_start_from_a_loader_share_one_boot(start_board, small_loader, monkeypatch):
    boots, boot_once = [], plugin_boots._boot
    monkeypatch.setattr(plugin_boots, "_boot", lambda plan: boots.append(plan) or boot_once(plan))
    options = {"bootloader": small_loader, "seed": 18, "timing": "ideal"}
    first, second = start_board(**options), start_board(**options)
    assert len(boots) == 1
    with boot(**options) as own:
        for board in (first, second, own):
            board.check("ping -c 1 peer")
        assert first.totals == second.totals == own.totals


def test_the_loader_starts_the_bundled_kernel_and_a_reset_leads_back_to_it(
    emulator, small_loader, tmp_path
):
    script = tmp_path / "hello.sh"
    script.write_text("echo hello")
    ended = emulator(
        *("run", "--bootloader", small_loader, "--add", f"{script}:/tmp/"),
        *("--exec", f"ping -c 1 peer >/dev/null && rm /tmp/hello.sh && {HOLD} && reboot -f"),
        *("--wait-for-reset", "--loader-exec", "count", "--loader-exec", "boot"),
        *("--exec", "sh /tmp/hello.sh"),
    ).passed()
    assert outputs(ended)[1] == "1\n"
    assert "Linux version" in outputs(ended)[2]
    assert outputs(ended)[3] == "hello\n"
    assert ended.result["totals"]["resets"] == 1


def test_a_snapshot_resumes_at_the_loaders_prompt(emulator, in_loader, tmp_path):
    snapshot, flash = tmp_path / "snapshot", tmp_path / "flash"
    in_loader("--loader-exec", "count", "--save-snapshot", snapshot).passed()
    resumed = emulator("run", "--resume", snapshot, "--loader-exec", "count", "--save-flash", flash)
    assert outputs(resumed.passed())[-1] == "2\n"
    assert flash.read_bytes()[0x1F000:0x1F004] == b"\xff\xff\xff\xfc"


def test_a_damaged_kernel_leaves_the_board_in_its_loader(emulator, small_loader, wrap, tmp_path):
    dump = tmp_path / "short dump"
    damaged = wrap(b"cs6c", bytes(64))[:-1] + b"\x01"
    dump.write_bytes(small_loader.read_bytes().ljust(0x20000, b"\xff") + damaged)
    ended = emulator("run", "--flash", dump, "--exec", "true")
    assert ended.status == 4
    assert "stopped at its boot loader's prompt" in ended.stderr


def test_a_file_in_userdata_is_there_in_a_later_run(emulator, tmp_path):
    userdata, saved = tmp_path / "user data", tmp_path / "flash.bin"
    (userdata / "etc").mkdir(parents=True)
    (userdata / "etc/old").write_text("from the folder\n" * 100)
    (userdata / "etc/replaced").write_text("stale")
    added = tmp_path / "added"
    added.write_bytes(random.Random(0).randbytes(100_000))
    write = "cd /userdata; uniq etc/old; echo written >new"
    first = emulator("run", "--userdata", userdata, "--exec", write, "--save-flash", saved)
    assert outputs(first.passed()) == ["from the folder\n"]
    assert sorted(path.name for path in userdata.rglob("*")) == ["etc", "old", "replaced"]

    before = saved.read_bytes()
    read = "cd /userdata; cat new; md5sum <etc/replaced; md5sum <a/b; dmesg | grep -c jffs2:"
    second = emulator(
        *("run", "--flash", saved, "--save-flash", saved, "--exec", read),
        *("--add", f"{added}:/userdata/etc/replaced", "--add", f"{added}:/userdata/a/b"),
    )
    checksum = hashlib.md5(added.read_bytes()).hexdigest() + "  -\n"
    # The one message of JFFS2's is its greeting.
    assert outputs(second.passed()) == [f"written\n{checksum}{checksum}1\n"]
    assert saved.read_bytes() != before


def test_added_files_reach_the_root_the_memory_and_the_peer(emulator, tmp_path):
    data = random.Random(1).randbytes(300_000)
    folder = tmp_path / "with: colon"
    folder.mkdir()
    (folder / "large").write_bytes(data)
    (folder / "it's small").write_bytes(b"-%s\\\0\n\xff")
    (folder / "link").symlink_to("large")
    sums = "cd /%s; cat link it*small | md5sum"
    ended = emulator(
        *("run", "--add", f"{folder}:/opt/x", "--add", f"{folder}:/tmp/x"),
        *("--peer-add", f"{folder}:/tmp/x", "--peer-exec", sums % "tmp/x"),
        *("--exec", sums % "opt/x", "--exec", sums % "tmp/x"),
    )
    expected = hashlib.md5(data + b"-%s\\\0\n\xff").hexdigest()
    assert outputs(ended.passed()) == [f"{expected}  -\n"] * 3


def test_bench_logs_in_to_another_root_and_brings_iperf(emulator, own_root):
    ended = emulator(
        *("bench", "--rootfs", own_root, "--login", "admin:se:cret", "--before", "! type iperf"),
        *("--workload", "tcp-tx", "--seconds", "0.1", "--min-mbit", "30"),
    )
    assert ended.passed().result["workloads"][0]["tx_mbit_s"] > 30


def test_a_wrong_password_is_named(emulator, own_root):
    ended = emulator("run", "--rootfs", own_root, "--timing", "ideal")
    assert ended.status == 1
    assert "refused the login of root; see --login" in ended.stderr


def test_a_board_of_64_mib_has_memory_above_32(emulator):
    probe = "devmem 0x3fffffc 32 0x12345678; devmem 0x1fffffc 32 0; devmem 0x3fffffc"
    ended = emulator("run", "--set", "dram.mib=64", "--exec", probe)
    assert outputs(ended.passed()) == ["0x12345678\n"]


@pytest.mark.full
def test_the_bundled_kernel_uses_64_mib_when_told(emulator):
    fill = "mount -o remount,size=48M /tmp && dd if=/dev/zero of=/tmp/x bs=1M count=40 2>&-"
    steps = ("--exec", f"{fill}; wc -c </tmp/x", "--exec", "ping -c 1 peer")
    ended = emulator("run", "--set", "dram.mib=64", "--append", "mem=64M", *steps)
    assert outputs(ended.passed())[0] == f"{40 * MIB}\n"


@pytest.mark.full
def test_the_peer_takes_a_whole_flash_image(emulator, tmp_path):
    image = tmp_path / "image"
    image.write_bytes(random.Random(2).randbytes(20 * MIB))
    ended = emulator("run", "--peer-add", f"{image}:/tmp/", "--peer-exec", "md5sum </tmp/image")
    assert outputs(ended.passed())[0].split()[0] == hashlib.md5(image.read_bytes()).hexdigest()


@pytest.mark.full
def test_a_profile_of_the_boot_keeps_the_loader_apart(emulator, small_loader, tmp_path):
    ended = emulator("profile", "--boot", "--bootloader", small_loader, "--out", tmp_path).passed()
    loader, boot = ended.result["workloads"]
    assert (loader["name"], boot["name"]) == ("loader", "boot")
    assert all(each["name"].startswith(("0x", "[")) for each in loader["profile"]["functions"])
    names = {each["name"] for each in boot["profile"]["functions"]}
    assert "kernel_init" in names
    assert not any(name.startswith(("0x9fc", "0xbfc")) for name in names)
