# SPDX-License-Identifier: MIT
"""The community's loader, kernels and file systems, unmodified."""

import hashlib
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from rtl8196e_emu import RunError, boot
from rtl8196e_emu.base.declarations import assigned
from rtl8196e_emu.images.flash.layout import KERNEL
from rtl8196e_emu.images.kernel_image import load_kernel
from rtl8196e_emu.options.declaration import Options
from rtl8196e_emu.options.planning import plan_of
from rtl8196e_emu.options.words import settings_of_words

V3_1_1 = "5b9ca43"
LOADER = "192.168.1.6"
BRIDGE = "/sys/module/rtl8196e_uart_bridge/parameters"
# Some copies of the repository lack this large file, which no boot needs.
OPTIONAL_FILE = "usr/bin/otbr-agent"


def git(*arguments, given=None):
    command = ["git", "-C", os.environ["RTL8196E_FIRMWARE"], *arguments]
    return subprocess.run(command, input=given, capture_output=True, check=True).stdout


def blobs_that_start_with(signatures, suffixes):
    """Every distinct file of that sort in the history of any branch."""
    changes = git("log", "--all", "-m", "--raw", "--no-abbrev", "--no-renames", "--format=")
    rows = [line.split(maxsplit=5) for line in changes.decode().splitlines() if line]
    names = {row[3] for row in rows if row[4] != "D" and row[5].endswith(suffixes)}
    sizes = git("cat-file", "--batch-check", given="\n".join(sorted(names)).encode())
    present = [line.split()[0] for line in sizes.decode().splitlines() if " blob " in line]
    files = {name: git("cat-file", "blob", name) for name in present}
    return {name: data for name, data in files.items() if data.startswith(signatures)}


def digest(path):
    return "sha256:" + hashlib.sha256(path.read_bytes()).hexdigest()


@pytest.fixture(scope="module")
def release(firmware, tmp_path_factory):
    """The options for all of v3.1.1."""
    options = {"--bootloader": firmware.file(V3_1_1, "31-Bootloader/boot.bin")}
    options["--kernel"] = firmware.kernel()
    for option, name in (("--rootfs", "33-Rootfs"), ("--userdata", "34-Userdata")):
        options[option] = folder = tmp_path_factory.mktemp(name)
        tree = f"{V3_1_1}:3-Main-SoC-Realtek-RTL8196E/{name}/skeleton"
        archive = git("archive", tree, "--", ".", f":!{OPTIONAL_FILE}")
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    return options


def words(options):
    return [word for pair in options.items() for word in pair]


@pytest.fixture(scope="module")
def shortcuts(release):
    """A static address, and an empty RSA key, spare most of a first boot."""
    etc = release["--userdata"] / "etc"
    return (
        *("--add", f"{etc}/eth0.bak:/etc/eth0.conf"),
        *("--add", f"{etc}/dropbear/.gitkeep:/etc/dropbear/dropbear_rsa_host_key"),
    )


def test_the_loaders_monitor_answers_ping_and_tftp(emulator, release, tmp_path):
    (tmp_path / "data").write_bytes(bytes(range(256)) * 9)
    put_and_get = f"cd /tmp; tftp -p -l data {LOADER} && tftp -g -r x {LOADER} && cmp data x"
    ended = emulator(
        *("run", "--bootloader", release["--bootloader"], "--kernel", release["--kernel"]),
        *("--peer-add", f"{tmp_path}/data:/tmp/", "--coherency", "strict"),
        *("--loader-exec", "AUTOBURN 0", "--peer-exec", f"ping -c 1 {LOADER}"),
        *("--peer-exec", put_and_get, "--loader-exec", "DW 80500004 1"),
    ).passed()
    assert "04050607" in ended.result["commands"][-1]["output"]
    assert {each["kind"] for each in ended.result["findings"]} == {"stale-fetch", "uncached-alias"}


def test_the_loaders_code_does_not_get_the_kernels_names(emulator, release):
    ended = emulator("run", "--bootloader", release["--bootloader"], "--enter-loader").passed()
    sites = [site for finding in ended.result["findings"] for site in finding["sites"]]
    assert "0x80100050" in [site["pc"] for site in sites]
    assert {site["symbol"] for site in sites} == {None}


def test_findings_in_the_loader_keep_their_names_in_a_snapshot(emulator, release, tmp_path):
    images = ("--bootloader", release["--bootloader"], "--timeout", 30)
    saved = emulator("run", *images, "--save-snapshot", tmp_path / "s").passed()
    resumed = emulator("run", "--resume", tmp_path / "s").passed()
    assert resumed.result["findings"] == saved.result["findings"] != []


@pytest.mark.full
def test_a_run_ends_only_once_the_loader_has_burnt_its_upload(
    emulator, firmware, release, tmp_path
):
    new = firmware.kernel("v3.1.0")
    emulator(
        *("run", "--bootloader", release["--bootloader"], "--kernel", release["--kernel"]),
        *("--enter-loader", "--peer-add", f"{new}:/tmp/kernel", "--timing", "ideal"),
        *("--peer-exec", f"tftp -p -l /tmp/kernel {LOADER}", "--save-flash", tmp_path / "flash"),
    ).passed()
    image = load_kernel(new).realtek_image
    assert KERNEL.read((tmp_path / "flash").read_bytes())[: len(image)] == image


def test_every_prebuilt_root_image_is_accepted(firmware, tmp_path):
    images = blobs_that_start_with((b"r6cr",), ("rootfs.bin",))
    assert images
    for name, data in images.items():
        (tmp_path / name).write_bytes(data)
        assert plan_of(
            assigned(Options, settings_of_words(["--rootfs", str(tmp_path / name)]))
        ).settings.startup.own_root


@pytest.mark.full
def test_a_first_boot_reaches_its_login_and_a_file_in_userdata_persists(
    emulator, release, tmp_path
):
    saved, log = tmp_path / "flash.bin", tmp_path / "console.log"
    write = "pgrep udhcpc && ls /etc/dropbear/*rsa_host_key && echo kept >/userdata/note"
    outputs = ("--save-flash", saved, "--console-log", log)
    first = emulator("run", *words(release), "--exec", write, *outputs).passed()
    assert all(finding["known"] for finding in first.result["findings"])
    assert "lease of 192.168.1.88 obtained from 192.168.1.200" in log.read_text(errors="replace")

    later = emulator(
        *("bench", "--flash", saved, "--before", "cat /userdata/note", "--seconds", "0.3"),
        *("--workload", "tcp-rx", "--min-mbit", "50"),
    ).passed()
    assert later.result["commands"][0]["output"] == "kept\n"
    assert later.result["images"]["kernel"] == digest(release["--kernel"])


@pytest.mark.full
def test_boothold_stops_in_the_loader_which_flashes_and_boots_a_new_kernel(
    emulator, firmware, release, shortcuts
):
    # If this boots Linux again, see with --watch 0x3ffffc whether the firmware has reused the page
    # of its HOLD word (docs/images.md).
    new = firmware.kernel("v3.1.0")
    ended = emulator(
        *("run", *words(release), *shortcuts, "--peer-add", f"{new}:/tmp/kernel"),
        *("--exec", "uname -v", "--exec", "boothold && reboot", "--loader-exec", ""),
        *("--peer-exec", f"tftp -p -l /tmp/kernel {LOADER}", "--exec", "uname -v"),
        *("--peer-exec", "ping -c 1 board"),
    ).passed()
    before, after = (
        each["output"] for each in ended.result["commands"] if "uname" in each["command"]
    )
    assert before != after
    assert ended.result["totals"]["resets"] == 2
    assert ended.result["images"]["flashed_kernel"] == digest(new)


@pytest.mark.full
def test_the_release_gate_passes(release, tmp_path):
    for option, name in (
        ("--bootloader", "31-Bootloader/boot.bin"),
        ("--kernel", "32-Kernel/kernel-6.18.img"),
        ("--rootfs", "33-Rootfs/skeleton"),
        ("--userdata", "34-Userdata/skeleton"),
    ):
        place = tmp_path / "3-Main-SoC-Realtek-RTL8196E" / name
        place.parent.mkdir(parents=True)
        place.symlink_to(release[option])
    project = Path(__file__).parents[2]
    shutil.copy(project / "examples/test_release_gate.py", tmp_path)
    ended = subprocess.run(
        [sys.executable, "-m", "pytest", "-p", "rtl8196e_emu.pytest_plugin", "--durations=0"],
        cwd=tmp_path,
        env={
            **os.environ,
            "PYTHONPATH": str(project / "harness"),
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        },
        capture_output=True,
        text=True,
        check=False,
    )
    print(ended.stdout)
    assert (ended.returncode, "8 passed" in ended.stdout) == (0, True), ended.stderr


@pytest.fixture
def bridged(start_board, release):
    """Gives a booted v3.1.1 whose bridge has the peer for its client."""

    def bridged(to_radio):
        board = start_board(*words(release))
        board.peer.write_file("/tmp/to-radio", to_radio)
        board.peer.check("{ cat /tmp/to-radio; sleep 99; } | nc board 8888 >/tmp/got &")
        board.sleep(0.1)
        return board

    return bridged


@pytest.mark.full
def test_the_bridge_carries_460800_baud_both_ways_during_iperf_twice_alike(bridged):
    from_radio, to_radio = (random.Random(seed).randbytes(140_000) for seed in (1, 2))
    totals = []
    for board in (bridged(to_radio), bridged(to_radio)):
        assert board.check(f"cat {BRIDGE}/baud") == "460800\n"
        board.uart1.send(from_radio)
        board.iperf("tcp-tx", seconds=2)
        board.sleep(3)
        assert board.uart1.take() == to_radio
        assert board.peer.check("md5sum /tmp/got").startswith(hashlib.md5(from_radio).hexdigest())
        totals.append(board.totals)
    assert totals[0] == totals[1]


@pytest.mark.full
def test_without_flow_control_a_console_message_loses_bytes(release, shortcuts):
    board = boot(*words(release), *shortcuts)
    board.check(f"echo 0 >{BRIDGE}/flow_control")
    board.peer.check("sleep 99 | nc board 8888 >/tmp/got &")
    board.sleep(0.1)
    board.uart1.send(b"z" * 90_000)
    board.check(f"echo '<3>{'x' * 120}' >/dev/kmsg; sleep 2")
    lost = sum(each.lost_bytes for each in board.uart1.overruns())
    # Linux marks each overrun with a zero byte.
    assert int(board.peer.check("tr -cd z </tmp/got | wc -c")) == 90_000 - lost < 89_000
    with pytest.raises(RunError, match=r"console_flush_all had interrupts off for 3\d\.\d+ ms"):
        board.close()


@pytest.mark.full
def test_a_word_outlives_an_oops_and_the_boot_loader(emulator, release, shortcuts):
    """v3.1.1 has no SysRq, so the start of rtl8196e_stop() becomes a bad instruction.

    It reserves no page for a record either, but a boot does not reach this one.
    """
    fatal = (
        "cd /proc/sys/kernel; echo 1 >panic; echo 1 >panic_on_oops; devmem 0x1dcf24 32 0xec000000"
    )
    ended = emulator(
        *("run", *words(release), *shortcuts, "--allow-panic", "--coherency", "warn"),
        *("--exec", "devmem 0x1c00000 32 0x5eed1e55", "--exec", f"{fatal}; ip link set eth0 down"),
        *("--exec", "devmem 0x1c00000"),
    ).passed()
    assert ended.result["commands"][-1]["output"] == "0x5EED1E55\n"
    assert [each["panics"] for each in ended.result["kernel_reports"]] == [1, 1]


@pytest.mark.full
def test_every_prebuilt_kernel_in_the_history_answers_pings(emulator, firmware, tmp_path):
    kernels = blobs_that_start_with((b"cs6c", b"cr6c"), (".img", ".bin"))
    assert len(kernels) >= 10
    failures = {}
    for name, data in kernels.items():
        (tmp_path / name).write_bytes(data)
        pings = ("--peer-exec", "ping -c 3 -i 0.02 board | grep ' 0% packet loss'")
        ended = emulator("run", "--kernel", tmp_path / name, *pings, "--coherency", "warn")
        if ended.status:
            failures[name] = ended.stderr
    assert not failures


@pytest.mark.full
def test_every_prebuilt_loader_in_the_history_takes_an_upload(emulator, firmware, tmp_path):
    loaders = blobs_that_start_with((b"boot",), ("boot.bin",))
    assert len(loaders) >= 6
    upload = f"echo data >/tmp/data; tftp -p -l /tmp/data {LOADER}"
    for name, data in loaders.items():
        (tmp_path / name).write_bytes(data)
        emulator(
            *("run", "--bootloader", tmp_path / name, "--kernel", firmware.kernel()),
            *("--loader-exec", "AUTOBURN 0", "--peer-exec", upload),
        ).passed()


@pytest.mark.full
def test_the_loader_reads_the_flash_as_fast_as_on_the_board(emulator, firmware):
    """There, 1,440,082 bytes took 230 ms. Ten times as many hide the steps of the harness."""
    loader = firmware.file(V3_1_1, "31-Bootloader/boot.bin")

    def milliseconds_with(length):
        read = ("--loader-exec", f"FLR 80500000 20000 {length:X}", "--loader-exec", "Y")
        result = emulator("run", "--bootloader", loader, *read).passed().result
        return result["totals"]["cycles"] / result["parameters"]["cpu.mhz"] / 1000

    assert milliseconds_with(14_400_820) - milliseconds_with(4) == pytest.approx(2300, rel=0.1)
