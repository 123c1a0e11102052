# SPDX-License-Identifier: MIT
"""Each planted bug shows its kind at its function, and its symptom with the checker off."""

import dataclasses
import functools
import re
import shutil
import subprocess

import pytest

from rtl8196e_emu.base.units import MILLISECOND
from rtl8196e_emu.build import KernelVariant, ensure_built, project_root
from rtl8196e_emu.images.symbols import source_name
from rtl8196e_emu.run.session import Session
from rtl8196e_emu.spec.planted import planted_bugs
from rtl8196e_emu.testbed.settings import BoardSettings

BUGS = planted_bugs()
QUICK = BUGS["tx-payload-not-flushed"]
# Its lost pings alone do not fail this run.
LENIENT = [*QUICK.arguments[:-1], f"{QUICK.arguments[-1]}; true"]


def cases(names):
    return [
        pytest.param(BUGS[name], id=name, marks=[] if name == QUICK.name else pytest.mark.full)
        for name in names
    ]


@pytest.fixture(scope="module")
def shown(emulator, tmp_path_factory):
    """A bug's own command line: how it ended, and the known findings that it wrote."""

    @functools.cache
    def shown(name):
        known = tmp_path_factory.mktemp("known") / "known.toml"
        return emulator(*BUGS[name].arguments, "--write-known-findings", known), known

    return shown


def functions(finding, role):
    """The function of the party with this role, and the driver's innermost in its call stack."""
    frames = (frame for site in finding["sites"] if site["role"] == role for frame in site["stack"])
    names = [
        source_name(each["symbol"]) for each in frames if each["symbol"] and not each["inlined"]
    ]
    return {*names[:1], next((name for name in names if name.startswith("rtl8196e_")), None)}


def test_every_patch_fits_the_driver():
    command = ["patch", "--dry-run", "--fuzz=0", "-p1", "-d", project_root() / "linux-driver"]
    for bug in BUGS.values():
        subprocess.run([*command, "--input", bug.patch], check=True)


def test_a_description_gives_the_party_and_does_not_blame_its_function(unbuilt):
    described = unbuilt("bugs", QUICK.name, result=False).passed().stdout
    assert "the handover in rtl8196e_tx_submit; the mistake may lie elsewhere" in described


@pytest.mark.parametrize("bug", cases(BUGS))
def test_the_checker_names_the_kind_and_the_function(shown, bug):
    ended, _ = shown(bug.name)
    assert (ended.status, ended.result["status"]) == (3, "coherency")
    causes = {
        each["follows"]
        for each in ended.result["findings"]
        if (each["kind"], each["severity"]) == (bug.kind, bug.severity)
        and bug.function in functions(each, bug.role)
    }
    assert None in causes if bug.arguments[0] == "check" else causes
    assert f"BUG: {bug.kind} ({bug.severity})" in ended.stderr
    # A folded finding is shown without its stack.
    named = bug.function if None in causes else min(causes)
    assert (named or "Damaged bytes reached the program") in ended.stderr


def test_a_report_gives_both_values_the_slot_and_the_source_line(shown):
    ended, _ = shown(QUICK.name)
    finding = next(each for each in ended.result["findings"] if each["severity"] == "corruption")
    store, read, handover = finding["sites"]
    assert store["cycle"] < handover["cycle"] < read["cycle"]
    assert finding["got"] != finding["expected"]
    assert (finding["location"]["ring"], finding["location"]["part"]) == ("tx", "buffer")
    source = project_root() / "linux-driver" / handover["file"].rpartition("/")[2]
    # The patch adds one line above it.
    assert "rtl8196e_give_pkthdr" in source.read_text().splitlines()[handover["line"] - 2]
    for text in (
        bytes.fromhex(finding["got"]).hex(" "),
        bytes.fromhex(finding["expected"]).hex(" "),
        f"TX slot {finding['location']['slot']}",
        f"{store['file']}:{store['line']}",
        "Likely missing: a write-back",
        f"Seen {finding['count']} time",
    ):
        assert text in ended.stderr


def test_known_findings_survive_a_relink(emulator, shown, tmp_path):
    first, known = shown(QUICK.name)
    driver = shutil.copytree(project_root() / "linux-driver", tmp_path / "driver")
    source = driver / "rtl8196e_tx.c"
    source.write_text(source.read_text().replace("\tskb_tx_timestamp(skb);\n", ""))
    options = ("--driver", driver, "--known-findings", known, "--coherency", "strict")
    second = emulator(*LENIENT, *options).passed()

    def addresses(ended):
        return {site["pc"] for each in ended.result["findings"] for site in each["sites"]}

    assert addresses(second) != addresses(first)
    assert second.result["findings"]
    assert all(each["known"] for each in second.result["findings"])


@pytest.mark.full
def test_without_symbols_a_report_has_addresses_and_warn_passes(emulator, nameless):
    kernel = ensure_built(KernelVariant(driver_patches=(QUICK.patch,))).kernel
    command = [word for word in LENIENT if word not in ("--bug", QUICK.name)]
    options = ("--kernel", nameless(kernel), "--coherency", "warn")
    bare = emulator(*command, *options).passed()
    handover = bare.result["findings"][0]["sites"][-1]
    assert handover["symbol"] is None
    assert f"  {handover['stack'][1]['pc']}\n" in bare.stderr
    named = emulator(*command, *options, "--symbols", kernel).passed()
    same = named.result["findings"][0]["sites"][-1]
    assert (same["pc"], same["symbol"]) == (handover["pc"], QUICK.function)


def loses_pings(result, _frames):
    counts = re.findall(r"(\d+) packets transmitted, (\d+)", result["commands"][-1]["output"])
    assert counts
    return any(int(answered) < int(sent) for sent, answered in counts)


def sends_wrong_last_bytes(_result, frames):
    pings = [each for each in frames if (each.sender, each.protocol) == ("board", "icmp")]
    assert pings
    return any(len(set(each.data[-8:])) > 1 for each in pings)


def leaks_padding(_result, frames):
    pings = [each for each in frames if (each.sender, each.protocol) == ("board", "icmp")]
    assert pings
    return any(any(each.data[34 + len(each.segment) :]) for each in pings)


def gets_no_arp_reply(result, _frames):
    return "Received 0 response" in result["commands"][-1]["output"]


def loses_the_flag(result, _frames):
    return int(result["commands"][-1]["output"], 16) != 1


def counts_rx_errors(result, _frames):
    return result["workloads"][0]["interface"]["rx_errors"] > 0


def retransmits(result, _frames):
    return result["workloads"][0]["retransmits"] > 10


# The bugs that `check` shows have no command whose output a symptom could be read from.
SYMPTOMS = {
    name: loses_pings for name, bug in BUGS.items() if bug.symptom and bug.arguments[0] != "check"
} | {
    "tx-last-line-not-flushed": sends_wrong_last_bytes,
    "tx-padding-not-cleared": leaks_padding,
    "tx-fresh-code-not-flushed": gets_no_arp_reply,
    "reset-flag-left-in-cache": loses_the_flag,
    "rx-headers-share-lines": counts_rx_errors,
    "tx-one-buffer-for-all": retransmits,
}
# No command shows this one's symptom, which has a test of its own.
del SYMPTOMS["rx-running-across-reboot"]


@pytest.fixture(scope="module")
def unchecked(emulator, read_capture, tmp_path_factory):
    @functools.cache
    def unchecked(*arguments):
        wire = tmp_path_factory.mktemp("wire") / "wire.pcapng"
        words = [word for word in arguments if word not in ("--coherency", "strict")]
        result = emulator(*words, "--coherency", "off", "--pcap", wire).result
        assert result["findings"] == []
        return result, read_capture(wire)

    return unchecked


def test_all_corruption_has_a_symptom():
    assert all(bug.symptom for bug in BUGS.values() if bug.severity == "corruption")


@pytest.mark.parametrize("bug", cases(SYMPTOMS))
def test_the_symptom_is_real(unchecked, bug):
    assert SYMPTOMS[bug.name](*unchecked(*bug.arguments))


# The sound driver sets no flag.
@pytest.mark.full
@pytest.mark.parametrize("bug", cases(sorted(SYMPTOMS.keys() - {"reset-flag-left-in-cache"})))
def test_the_sound_driver_lacks_the_symptom(unchecked, bug):
    command = [word for word in bug.arguments if word not in ("--bug", bug.name)]
    assert not SYMPTOMS[bug.name](*unchecked(*command))


@pytest.mark.full
@pytest.mark.parametrize("is_planted", [True, False])
def test_a_receiver_left_running_writes_into_the_next_kernels_memory(artifacts, is_planted):
    patches = (BUGS["rx-running-across-reboot"].patch,) * is_planted
    kernel = ensure_built(KernelVariant(driver_patches=patches)).kernel
    board = BoardSettings.load(kernel)
    with Session(artifacts, dataclasses.replace(board, coherency_checker=False)) as session:
        session.boot()
        session.peer_shell.run("ping -q -i 0.002 -p a7 board >/dev/null &")
        testbed, machine = session.testbed, session.testbed.board.machine

        def frames_in_dram():
            return machine.read(0, 32 << 20).count(b"\xa7" * 48)

        session.board_shell.type_line("reboot -f")
        while not machine.pause.resets:
            testbed.run_on(10 * MILLISECOND)
        at_reset = frames_in_dram()
        testbed.run_on(30 * MILLISECOND)
        assert (frames_in_dram() > at_reset) == is_planted


@pytest.mark.full
@pytest.mark.parametrize("name", ["tx-owned-before-flush", "rx-invalidate-too-far"])
def test_an_adversary_turns_a_hazard_into_damage(emulator, shown, name):
    def severities(ended):
        return {each["severity"] for each in ended.result["findings"]}

    assert severities(shown(name)[0]) == {"hazard"}
    flood = "ping -q -c 100 -i 0.002 -s 1000 -W 1 peer"
    ended = emulator("run", "--bug", name, "--adversarial", "--exec", flood)
    assert (ended.status, "corruption" in severities(ended)) == (3, True)
