# SPDX-License-Identifier: MIT
"""`check` as a user runs it, on a few scenarios."""

import itertools
import shlex
import signal
from pathlib import Path
from xml.etree import ElementTree

import pytest

from rtl8196e_emu.build import project_root
from rtl8196e_emu.tools.check.catalogue import SCENARIOS

SAMPLES = Path(__file__).with_name("samples")


def choosing(*names):
    return [word for name in names for word in ("--scenario", name)]


def statuses(ended):
    return {each["name"]: each["status"] for each in ended.result["scenarios"]}


def test_the_list_and_the_manual_have_every_scenario(unbuilt):
    listed = unbuilt("check", "--list", result=False).passed().stdout.splitlines()
    assert [line.split()[0] for line in listed] == list(SCENARIOS)
    manual = (project_root() / "docs/check.md").read_text()
    for name, scenario in SCENARIOS.items():
        assert f"| `{name}` | {scenario.summary}" in manual


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("--scenario", "flood"), "must be one of boot, lengths"),
        (("--jobs", "0"), "--jobs must be 1 to"),
        (("--junit", "absent/junit.xml"), "does not exist"),
        (("--junit", "same", "--lcov", "same"), "would overwrite the output of --junit"),
        (("--vcd", "waves.vcd"), "--vcd follows a single run"),
        (("--gdb", *choosing("lengths", "floods")), "--gdb follows a single run"),
    ],
)
def test_bad_options_are_refused_before_a_build(unbuilt, tmp_path, words, cause):
    ended = unbuilt("check", *words, cwd=tmp_path)
    assert (ended.status, ended.result) == (2, None)
    assert cause in ended.stderr


@pytest.fixture(scope="module")
def sound(emulator, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sound")
    outputs = ("--junit", "junit.xml", "--lcov", "driver.info", "--pcap", "wire.pcapng")
    return emulator("check", *choosing("boot", "no-memory"), *outputs, cwd=folder).passed(), folder


def test_the_bundled_driver_passes_and_each_scenario_gets_a_line(sound):
    ended, folder = sound
    assert statuses(ended) == {"boot": "passed", "no-memory": "passed"}
    assert (ended.result["coherency"], ended.result["findings"]) == ("strict", [])
    assert [line.split() for line in ended.stdout.splitlines()[:2]] == [
        ["boot", "passed"],
        ["no-memory", "passed"],
    ]
    suite = ElementTree.parse(folder / "junit.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("2", "0")
    assert [case.get("name") for case in suite] == ["boot", "no-memory"]


def test_the_capture_has_the_runs_of_both_lucks(sound, read_capture):
    times = [frame.ns for frame in read_capture(sound[1] / "wire.pcapng")]
    assert sum(later < earlier for earlier, later in itertools.pairwise(times)) == 1


def test_coverage_tells_the_lines_that_ran_from_those_that_did_not(sound):
    ended, folder = sound
    records = (folder / "driver.info").read_text().split("end_of_record\n")

    def count(name, statement):
        source = (project_root() / "linux-driver" / name).read_text().splitlines()
        [line] = [number for number, text in enumerate(source, 1) if statement in text]
        [record] = [each for each in records if f"/{name}\n" in each]
        return int(record.partition(f"DA:{line},")[2][0])

    assert count("rtl8196e_rx.c", "rx_alloc_failures++") == 1
    assert count("rtl8196e_tx.c", "tx_map_failures++") == 1
    assert count("rtl8196e_rx.c", "rx_ring_drifts++") == 0
    assert count("rtl8196e_main.c", "tx_timeouts++") == 0
    assert "not reached in drivers/net/ethernet/rtl8196e/rtl8196e_rx.c: " in ended.stdout


@pytest.fixture(scope="module")
def broken(emulator, tmp_path_factory):
    folder = tmp_path_factory.mktemp("broken")
    outputs = ("--junit", "junit.xml", "--write-known-findings", "known.toml")
    words = ("check", "--bug", "tx-freed-early", *choosing("mbuf-ahead", "bad-lengths"))
    return emulator(*words, *outputs, "--jobs", 3, cwd=folder), folder, words


def test_the_cause_leads_and_its_advice_stands_for_what_follows(broken):
    ended, folder, _ = broken
    assert (ended.status, set(statuses(ended).values())) == (3, {"failed"})
    cause, *rest = ended.result["findings"]
    assert (cause["kind"], cause["follows"]) == ("freed-while-owned", None)
    assert rest
    for each in rest:
        assert each["follows"].startswith("freed-while-owned")
        assert each["likely_missing"] == cause["likely_missing"]
    assert ended.stderr.count("\nBUG: ") == 1
    assert "write-back" not in ended.stderr
    failure = ElementTree.parse(folder / "junit.xml").find(".//failure")
    assert failure.get("message").startswith(
        "freed-while-owned (corruption) in rtl8196e_start_xmit"
    )
    assert "freed while the switch owned it" in failure.text


def test_the_command_of_a_report_repeats_it_with_any_number_of_jobs(emulator, broken):
    first = broken[0]
    line = first.stderr.partition("Repeat it: rtl8196e-emu ")[2].partition("\n")[0]
    again = emulator(*shlex.split(line), "--jobs", 1)
    [scenario] = again.result["scenarios"]
    assert scenario["arguments"] == shlex.split(line)
    assert scenario in first.result["scenarios"]


def test_a_written_list_lets_the_same_check_pass(emulator, broken):
    _, folder, words = broken
    ended = emulator(*words, "--known-findings", folder / "known.toml").passed()
    assert ended.result["findings"]
    assert all(each["known"] for each in ended.result["findings"])


@pytest.mark.full
def test_a_scenarios_own_failure_can_be_known_too(emulator, tmp_path):
    words = ("check", "--driver-patch", SAMPLES / "null-deref.patch", *choosing("no-memory"))
    first = emulator(*words, "--write-known-findings", tmp_path / "known.toml")
    assert first.status == 4
    assert "rtl8196e_rx_deliver" in first.stderr.partition("KERNEL: ")[2]
    accepted = emulator(*words, "--known-findings", tmp_path / "known.toml").passed()
    assert accepted.result["scenarios"][0]["message"].startswith("cut short by a known failure: ")


def test_without_symbols_it_says_what_it_cannot_do_and_a_skip_alone_is_no_pass(
    emulator, artifacts, nameless
):
    ended = emulator("check", "--kernel", nameless(artifacts.kernel), *choosing("no-memory"))
    assert (ended.status, statuses(ended)) == (1, {"no-memory": "skipped"})
    assert "give --symbols" in ended.result["scenarios"][0]["message"]
    assert "not checked, for lack of symbols (see --symbols): lifetime and bounds" in ended.stderr
    assert ended.result["error"]["message"] == "every scenario was skipped"


def test_a_users_fault_goes_to_the_scenarios_and_must_strike(booted, tmp_path):
    faults = ("--fault", "loss,frame=3", "--fault", "loss,frame=1000000")
    waves = tmp_path / "waves.vcd"
    ended = booted("check", *choosing("lone-frames"), *faults, "--vcd", waves)
    assert [each["fired"] for each in ended.result["faults"]] == [1, 0]
    assert (ended.status, ended.result["error"]["message"]) == (1, "the fault loss never struck")
    assert waves.read_text().count("$enddefinitions") == 1


def descendants(pid):
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return [each for child in children for each in (child, *descendants(child))]


def test_an_interrupt_ends_every_process_and_writes_nothing(booted, tmp_path):
    with booted.start("check", "--jobs", 2, "--junit", tmp_path / "junit.xml") as process:
        assert [process.stdout.readline().split()[0] for _ in range(2)] == ["boot", "lengths"]
        process.send_signal(signal.SIGSTOP)
        started = descendants(process.pid)
        process.send_signal(signal.SIGINT)
        process.send_signal(signal.SIGCONT)
        assert "Traceback" not in process.communicate()[1]
    assert (process.returncode, list(tmp_path.iterdir())) == (130, [])
    assert started
    assert not [pid for pid in started if Path("/proc", pid).exists()]
