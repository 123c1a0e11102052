# SPDX-License-Identifier: MIT
"""--save-snapshot, --snapshot-at and --resume."""

import csv
import gzip
import zipfile

import pytest

BENCH = (
    *("bench", "--workload", "tcp-bidir", "--seconds", 0.2, "--before", "echo first"),
    *("--seed", 3, "--set", "cpu.mhz=380", "--fault", "loss,probability=0.02,count=8"),
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("with a space")


@pytest.fixture(scope="module")
def unbroken(emulator, folder):
    saving = ("--save-snapshot", folder / "end.snapshot")
    return emulator(*BENCH, "--pcap", folder / "unbroken.pcapng", *saving).passed()


@pytest.fixture(scope="module")
def middle_ns(unbroken, folder, read_capture):
    segments = [each for each in read_capture(folder / "unbroken.pcapng") if each.protocol == "tcp"]
    assert len(segments) > 1000
    return segments[len(segments) // 2].ns - 1234


@pytest.fixture(scope="module")
def middle(emulator, folder, middle_ns, unbroken):
    path = folder / "middle.snapshot"
    saving = emulator(*BENCH, "--save-snapshot", path, "--snapshot-at", middle_ns / 1e9).passed()
    assert saving.repeatable == unbroken.repeatable, "taking a snapshot has changed the run"
    return path


def test_a_run_resumed_in_the_middle_of_iperf_ends_as_the_unbroken_one(
    emulator, unbroken, middle, middle_ns, folder, read_capture
):
    resumed = emulator(*BENCH, "--resume", middle, "--pcap", folder / "resumed.pcapng").passed()
    assert resumed.repeatable == unbroken.repeatable
    assert resumed.stdout == unbroken.stdout
    rest = [each for each in read_capture(folder / "unbroken.pcapng") if each.ns >= middle_ns]
    assert read_capture(folder / "resumed.pcapng") == rest


def test_a_resumed_run_is_saved_again_and_needs_none_of_the_boards_options(
    emulator, unbroken, middle, middle_ns, folder
):
    work, later = BENCH[: BENCH.index("--seed")], folder / "later.snapshot"
    saving = ("--save-snapshot", later, "--snapshot-at", middle_ns / 1e9 + 0.05)
    assert emulator(*work, "--resume", middle, *saving).repeatable == unbroken.repeatable
    assert emulator(*work, "--resume", later).repeatable == unbroken.repeatable


def test_other_work_starts_once_the_saved_work_has_ended(emulator, middle):
    ended = emulator(
        "bench", "--workload", "tcp-rx", "--seconds", 0.05, "--resume", middle
    ).passed()
    assert "in the middle of other work" in ended.stderr
    assert [each["name"] for each in ended.result["workloads"]] == ["tcp-rx"]
    assert ended.result["commands"] == []


def test_a_snapshot_of_the_end_takes_new_commands_faults_and_a_timeout(emulator, unbroken, folder):
    ended = emulator(
        *("run", "--resume", folder / "end.snapshot", "--fault", "loss,count=1", "--timeout", 1),
        *("--exec", "cat /sys/class/net/eth0/statistics/rx_packets; ping -q -c 1 -w 0 peer &"),
    ).passed()
    assert int(ended.stdout.split()[0]) > 300
    assert (ended.result["seed"], ended.result["parameters"]["cpu.mhz"]) == (3, 380)
    assert [each["fired"] for each in ended.result["faults"]] == [8, 1]
    assert ended.result["totals"]["cycles"] > unbroken.result["totals"]["cycles"]


def test_a_fault_that_is_spent_strikes_again_and_one_still_to_come_only_once(emulator, tmp_path):
    faults = (
        "--fault",
        "loss,direction=rx,count=1",
        "--fault",
        "loss,direction=tx,after=2s,count=1",
    )
    ping = ("--exec", "ping -q -c 1 -W 1 peer; true")
    saving = ("--save-snapshot", tmp_path / "s")
    first = emulator("run", *faults, *ping, *saving).passed()
    assert [each["fired"] for each in first.result["faults"]] == [1, 0]
    again = emulator("run", "--resume", tmp_path / "s", *faults, *ping, "--exec", "sleep 2", *ping)
    assert [each["fired"] for each in again.passed().result["faults"]] == [1, 1, 1]


def test_the_emulators_own_parameters_may_change_beside_any_of_the_boards(
    emulator, unbroken, folder
):
    resuming = ("run", "--resume", folder / "end.snapshot", "--set", "emulator.hit_path=helper")
    parameters = emulator(*resuming).passed().result["parameters"]
    assert (parameters["cpu.mhz"], parameters["emulator.hit_path"]) == (380, "helper")


def test_a_sweep_profiles_the_run_that_replaces_the_saved_work(emulator, middle, tmp_path):
    (tmp_path / "a.toml").write_text(
        f"[options]\nresume = '{middle}'\nprofile = true\nworkload = 'tcp-tx'\nseconds = 0.05\n"
        "before = 'echo first'"
    )
    emulator("sweep", "a.toml", result=False, cwd=tmp_path).passed()
    [row] = csv.DictReader((tmp_path / "a.sweep/results.csv").read_text().splitlines())
    assert float(row["phase.start_xmit"]) > 0


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--seed", 0), "taken with --seed 3, not 0"),
        (("--set", "cpu.mhz=400"), "taken with cpu.mhz 380, not 400"),
        (("--append", "quiet"), "taken with the kernel sha256:"),
        (("--repeat", 2), "--repeat needs other seeds"),
        (("--snapshot-at", 9), "needs --save-snapshot"),
        (("--snapshot-at", 0.1, "--save-snapshot", "/dev/null"), "must lie after"),
        (("--snapshot-at", 9, "--save-snapshot", "/dev/null", "--forward", 7000), "real clients"),
        (("--snapshot-at", 9, "--save-snapshot", "/dev/null", "--stop-at", 5), "with --stop-at"),
        (("--gdb", 0, "--stop-at", 5), "--stop-at 5 lies before cycle"),
        (("--add", f"{__file__}:/etc/extra"), "only be added to memory"),
        (("--add", f"{__file__}:/userdata/extra"), "only be added to memory"),
    ],
)
def test_options_that_contradict_it_are_refused(emulator, middle, options, cause):
    ended = emulator("bench", "--resume", middle, *options)
    assert ended.status == 2
    assert cause in ended.stderr


def test_the_resumed_file_is_never_replaced(emulator, middle):
    ended = emulator("run", "--resume", middle, "--save-snapshot", middle)
    assert ended.status == 2
    assert "would overwrite the input" in ended.stderr


def test_an_instant_that_never_comes_fails_and_leaves_the_old_file(emulator, unbroken, folder):
    old = folder / "old.snapshot"
    old.write_text("old")
    saving = ("--save-snapshot", old, "--snapshot-at", 1000)
    ended = emulator("run", "--resume", folder / "end.snapshot", *saving)
    assert (ended.status, old.read_text()) == (1, "old")
    assert "no snapshot was saved" in ended.result["error"]["message"]


def test_a_users_shell_is_taken_back(emulator, unbroken, folder):
    saving = ("--save-snapshot", folder / "shell.snapshot")
    typed = "echo typed >/tmp/note\n"
    emulator("shell", "--resume", folder / "end.snapshot", *saving, stdin=typed).passed()
    ended = emulator("run", "--resume", folder / "shell.snapshot", "--exec", "cat /tmp/note")
    assert ended.passed().stdout == "typed\n"


@pytest.mark.parametrize("field", [b'"resets"', b'"rx_frames"'])
def test_a_damaged_dialogue_is_refused(emulator, middle, tmp_path, field):
    with zipfile.ZipFile(middle) as old, zipfile.ZipFile(tmp_path / "damaged", "w") as new:
        for name in old.namelist():
            contents = old.read(name)
            if name == "dialogue.jsonl.gz":
                contents = gzip.compress(gzip.decompress(contents).replace(field, b'"gone"'))
            new.writestr(name, contents)
    ended = emulator(*BENCH, "--resume", tmp_path / "damaged")
    assert ended.status == 2
    assert "the snapshot is damaged: its dialogue" in ended.stderr


@pytest.fixture(scope="module")
def sleeping(emulator, unbroken, folder):
    """Saved in the middle of `run --exec 'sleep 0.2'`."""
    path, instant = folder / "sleeping.snapshot", unbroken.result["totals"]["guest_seconds"] + 0.1
    saving = ("--save-snapshot", path, "--snapshot-at", instant)
    emulator("run", "--resume", folder / "end.snapshot", "--exec", "sleep 0.2", *saving).passed()
    return path


def test_a_host_command_runs_once_and_leaves_a_snapshot_that_resumes(emulator, sleeping, tmp_path):
    emulator(
        *("run", "--resume", sleeping, "--save-snapshot", tmp_path / "s", "--forward", 7000),
        *("--host-exec", f"echo once >>'{tmp_path}/log'; sleep 0.1"),
    ).passed()
    assert (tmp_path / "log").read_text() == "once\n"
    ended = emulator("run", "--resume", tmp_path / "s", "--exec", "echo back", "--timeout", 1)
    assert ended.passed().stdout == "back\n"


def test_added_files_arrive_and_outlast_a_power_cut(emulator, sleeping, tmp_path):
    source = tmp_path / "note"
    source.write_text("added\n")
    cut = emulator(
        *("run", "--resume", sleeping, "--save-snapshot", tmp_path / "off", "--exec", "sleep 0.2"),
        *("--add", f"{source}:/tmp/100% new", "--peer-add", f"{source}:/tmp/new"),
        *("--exec", "cat /tmp/100*", "--peer-exec", "cat /tmp/new", "--exec", "sleep 9"),
        *("--fault", "power-cut,after=3s,then=off"),
    ).passed()
    assert cut.stdout == "added\n" * 2
    assert "power was cut" in cut.stderr
    source.unlink()
    ended = emulator("run", "--resume", tmp_path / "off", "--exec", "cat '/tmp/100% new'")
    assert ended.passed().stdout == "added\n"


def test_a_boot_that_lost_its_power_starts_again(emulator, tmp_path):
    saving = ("--save-snapshot", tmp_path / "off")
    emulator("run", "--fault", "power-cut,at=50ms,then=off", *saving).passed()
    ended = emulator("run", "--resume", tmp_path / "off", "--exec", "echo up")
    assert ended.passed().stdout == "up\n"


@pytest.mark.full
@pytest.mark.parametrize(
    ("seconds_before_the_end", "words"),
    [
        (0.4, ("profile", "--workload", "tcp-tx", "--seconds", 0.6)),
        (0.2, ("profile", "--exec", "iperf3 -v | md5sum - /bin/busybox; sleep 0.3")),
        (0.4, ("bench", "--workload", "udp-rx", "--seconds", 0.6, "--adversarial")),
        (1.0, ("run", "--exec", "echo during the boot")),
        (1.0, ("run", "--exec", "sleep 1", "--exec", "uname", "--fault", "power-cut,after=0.5s")),
    ],
    ids=["profile", "profile-exec", "adversarial", "boot", "reboot"],
)
def test_any_work_goes_on_as_if_unbroken(emulator, tmp_path, seconds_before_the_end, words):
    words += ("--out", tmp_path / "report") * (words[0] == "profile")
    whole = emulator(*words).passed()
    instant = whole.result["totals"]["guest_seconds"] - seconds_before_the_end
    emulator(*words, "--save-snapshot", tmp_path / "s", "--snapshot-at", instant).passed()
    resumed = emulator(*words, "--resume", tmp_path / "s")
    assert resumed.repeatable == whole.repeatable
