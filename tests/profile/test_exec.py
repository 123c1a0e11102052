# SPDX-License-Identifier: MIT
"""`profile --exec` and `--boot`, and the names of user programs."""

import json
import subprocess
from pathlib import Path

import pytest

from ..baremetal.toolchain import compile_for_mips

CALLS = 2000
# Enough for the traps to outweigh the shell, whose cycles differ by some 300,000 between commands.
READS = 40_000
TURNS = {"alpha": 1000, "beta": 3000, "hidden": 2000, "crooked": 10, "straight": 10}
MARKUP = "echo '</pre><script>x</script>'"


@pytest.fixture(scope="module")
def twins(tmp_path_factory):
    """`hidden` is stripped, and has its names in hidden.full."""
    folder = tmp_path_factory.mktemp("twins")
    for name, turns in TURNS.items():
        macros = {"SPIN": f"spin_{name}", "TURNS": turns, "CALLS": CALLS}
        if name in ("crooked", "straight"):
            macros["CALLS"] = READS
        macros["MISALIGNMENT"] = int(name == "crooked")
        defines = (f"-D{macro}={value}" for macro, value in macros.items())
        source = Path(__file__).with_name("twin.c")
        compile_for_mips("-O1", "-g", "-ffreestanding", *defines, source, "-o", folder / name)
    full = (folder / "hidden").rename(folder / "hidden.full")
    subprocess.run(["mips-linux-gnu-strip", full, "-o", folder / "hidden"], check=True)
    return folder


def adding(twins, *names):
    return [word for name in names for word in ("--add", f"{twins / name}:/tmp/{name}")]


def executing(*commands):
    return [word for command in commands for word in ("--exec", command)]


def functions(workload):
    return {each["name"]: each for each in workload["profile"]["functions"]}


def spun(name):
    """The instructions of its `spin` function."""
    return CALLS * (3 * TURNS[name] + 3)


@pytest.fixture(scope="module")
def commands(emulator, twins, tmp_path_factory):
    folder = tmp_path_factory.mktemp("commands")
    added = adding(twins, *TURNS)
    lines = ["/tmp/alpha & /tmp/beta & /tmp/hidden; wait", "/tmp/crooked", "/tmp/straight"]
    lines += [f"md5sum /bin/busybox; {MARKUP}", "sleep 3"]
    ended = emulator("profile", "--out", folder, *added, *executing(*lines)).passed()
    return ended, folder, [*added, *executing(*lines)]


def test_a_command_takes_the_place_of_the_workloads_and_costs_what_run_does(commands, emulator):
    ended, _, options = commands
    assert [each["name"] for each in ended.result["workloads"]] == ["exec"] * 5
    assert emulator("run", *options).passed().result["totals"] == ended.result["totals"]
    for each in ended.result["workloads"]:
        cycles = each["profile"]["cycles"]
        assert cycles == sum(phase["cycles"] for phase in each["phases"] if not phase["parent"])
        assert cycles == sum(function["cycles"] for function in each["profile"]["functions"])
        assert cycles == pytest.approx(each["seconds"] * 400e6, abs=100)
    sleep = ended.result["workloads"][-1]
    assert sleep["command"] == "sleep 3"
    assert 3 < sleep["seconds"] < 3.1
    assert 100 <= len(sleep["profile"]["timeline"]) <= 200
    assert sleep["profile"]["advice"] == []
    assert "is worth acting on" in ended.stdout.rpartition("== exec-5")[2]


def test_programs_that_take_turns_at_one_address_keep_their_own_names(commands):
    found = functions(commands[0].result["workloads"][0])
    alpha, beta = found["user:alpha/spin_alpha"], found["user:beta/spin_beta"]
    assert alpha["address"] == beta["address"]
    hidden = found[f"user:hidden/{alpha['address']}"]
    for name, function in (("alpha", alpha), ("beta", beta), ("hidden", hidden)):
        assert (function["calls"], function["causes"]["execute"]) == (CALLS, spun(name))
    assert not any("crooked" in name or "straight" in name for name in found)
    stacks = (commands[1] / "exec.folded").read_text()
    assert "user:alpha/__start;user:alpha/spin_alpha " in stacks
    assert not any(line.count(":alpha/") and line.count(":beta/") for line in stacks.splitlines())
    lines = commands[0].result["workloads"][0]["profile"]["lines"]
    assert (Path(lines[0]["file"]).name, lines[0]["function"]) == ("twin.c", "user:beta/spin_beta")


def test_a_stripped_program_gets_the_names_of_its_copy_and_an_unseen_twin_none(
    emulator, twins, tmp_path
):
    packed = tmp_path / "beta.gz"
    packed.write_bytes(subprocess.check_output(["gzip", "-c", twins / "beta"]))
    options = [*adding(twins, "hidden"), "--user-symbols", twins / "hidden.full"]
    options += ["--add", f"{packed}:/tmp/", "--before", "gunzip /tmp/beta.gz; chmod +x /tmp/beta"]
    ended = emulator("profile", "--out", tmp_path, "--exec", "/tmp/hidden; /tmp/beta", *options)
    found = functions(ended.passed().result["workloads"][0])
    hidden = found["user:hidden.full/spin_hidden"]
    assert hidden["causes"]["execute"] == spun("hidden")
    assert found[f"user:{hidden['address']}"]["causes"]["execute"] >= spun("beta")


def test_a_trap_is_put_down_to_the_twin_that_took_it(emulator, twins, tmp_path):
    options = [*adding(twins, "alpha", "crooked"), "--exec", "/tmp/alpha; /tmp/crooked"]
    [command] = emulator("profile", "--out", tmp_path, *options).passed().result["workloads"]
    assert command["profile"]["advice"][0]["functions"] == ["user:crooked/read_word"]


def test_the_bundled_programs_have_names(commands, profiled):
    hottest = next(iter(functions(commands[0].result["workloads"][3])))
    assert hottest == "user:busybox/md5_process_block64"
    users = [name for name in functions(profiled.workloads["tcp-tx"]) if name.startswith("user:")]
    assert "user:iperf/write" in users


def test_a_report_opens_with_alignment_traps_and_what_they_cost(commands):
    ended, folder, _ = commands
    crooked, straight = (each["profile"] for each in ended.result["workloads"][1:3])
    advice = crooked["advice"][0]
    assert (advice["kind"], advice["functions"]) == ("alignment-traps", ["user:crooked/read_word"])
    assert f"{READS} alignment traps" in advice["message"]
    assert "twin.c:" in advice["message"]
    busy = [each["cycles"] - each["causes"]["idle"] for each in (crooked, straight)]
    print(f"{advice['cycles']} at stake, {busy[0] - busy[1]} saved")
    assert advice["cycles"] == pytest.approx(busy[0] - busy[1], rel=0.15)
    assert "alignment-traps" not in [each["kind"] for each in straight["advice"]]
    text = ended.stdout.partition("== exec-2")[2]
    page = (folder / "report.html").read_text().partition('id="exec-2"')[2]
    for report in (text, page):
        assert str(advice["cycles"]) in report.partition("Phase")[0]


def test_every_file_does_without_frames(commands):
    ended, folder, _ = commands
    cycles = ended.result["workloads"][3]["profile"]["cycles"]
    folded = (folder / "exec-4.folded").read_text().splitlines()
    assert sum(int(line.rpartition(" ")[2]) for line in folded) == cycles
    assert f"\nsummary: {cycles} " in (folder / "callgrind.out.exec-4").read_text()
    assert f"| {cycles} |" in (folder / "summary.md").read_text()
    events = json.loads((folder / "trace.json").read_text())["traceEvents"]
    [start] = (each for each in events if (each["name"], each["ph"]) == ("exec-4", "B"))
    assert start["args"]["cycles"]["user"] > 0
    page = (folder / "report.html").read_text()
    assert "<script>x" not in page
    assert all("/frame" not in text for text in (page.partition('id="findings"')[0], ended.stdout))


def test_compare_holds_a_commands_cycles_to_the_threshold(emulator, tmp_path):
    def profile(name, command, *options):
        emulator("profile", "--out", tmp_path / name, "--exec", command, *options).passed()
        return tmp_path / name

    command = "md5sum /bin/busybox"
    usual = profile("usual", command, "--repeat", "2")
    slow = profile("slow", command, "--set", "icache.size=4096")
    assert "mean of 2 seeds" in (usual / "report.html").read_text()

    def compare(*sides):
        return emulator("compare", *sides, "--threshold", "1", "--phase", "user", result=False)

    assert "Function, cycles " in compare(slow, usual).passed().stdout
    worse = compare(usual, slow)
    assert worse.status == 1
    assert "exec: busy cycles went from" in worse.stderr
    result = usual / "result.json"
    (tmp_path / "other.json").write_text(result.read_text().replace(command, "true"))
    other = compare(usual, tmp_path / "other.json")
    assert other.status == 1
    assert "not alike: command: md5sum /bin/busybox -> true" in other.stderr


@pytest.mark.parametrize(
    ("command", "status", "error"),
    [("exit 3", 1, "status 3"), ("while :; do :; done", 4, "timed out")],
)
def test_a_command_that_fails_or_hangs_has_a_profile_and_does_not_pass(
    emulator, tmp_path, command, status, error
):
    ended = emulator("profile", "--out", tmp_path, "--timeout", "2", *executing(command, "true"))
    [workload] = ended.result["workloads"]
    assert ended.status == status
    assert error in workload["error"]
    assert error in (tmp_path / "report.html").read_text()
    assert any(name.startswith("user:busybox/") for name in functions(workload))


def test_the_boot_is_accounted_for_from_power_on_to_the_prompt(emulator, tmp_path):
    ended = emulator("profile", "--out", tmp_path, "--boot").passed()
    [boot] = ended.result["workloads"]
    assert (boot["name"], boot["frames"]) == ("boot", 0)
    found = functions(boot)
    assert {"kernel_entry", "start_kernel", "user:busybox/init_main"} <= found.keys()
    assert boot["profile"]["cycles"] == pytest.approx(boot["seconds"] * 400e6, abs=100)
    # The harness's own commands come after the prompt.
    assert "rtl8196e_open" not in found
    assert emulator("run").result["totals"] == ended.result["totals"]


def test_what_makes_no_sense_is_refused_before_a_build(unbuilt, twins, tmp_path):
    for options, cause in (
        (["--exec", " "], "--exec needs a command"),
        (["--exec", "true", "--min-mbit", "5"], "--min-mbit needs a --workload"),
        (["--boot", "--seconds", "5"], "--seconds needs a --workload"),
        (["--user-symbols", twins / "hidden"], "hidden: is stripped"),
        (["--user-symbols", __file__], "not an ELF file"),
        (["--user-symbols", tmp_path / "absent"], "absent: cannot read it"),
    ):
        ended = unbuilt("profile", "--out", tmp_path / "out", *options)
        assert (ended.status, cause in ended.stderr) == (2, True), ended.stderr


def test_the_boot_cannot_be_resumed(booted, tmp_path):
    ended = booted("profile", "--out", tmp_path, "--boot")
    assert (ended.status, "cannot go with --resume" in ended.stderr) == (2, True)
