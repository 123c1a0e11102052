# SPDX-License-Identifier: MIT
"""--allow-panic."""

import pytest

from rtl8196e_emu import GuestCrashError, RebootedError, boot
from rtl8196e_emu.checks.kernel_log.reports import Collector
from rtl8196e_emu.checks.kernel_log.ring import Message
from rtl8196e_emu.emulator.machine import Pause
from rtl8196e_emu.testbed.health import HealthMonitor

SECOND = 10**9
RECORD = "devmem 0x1ffd000"
PANIC = "echo c >/proc/sysrq-trigger"
# As the community's panic does: 2^15 ticks of 25 kHz are 1.31 s, and 2^24 of our 25 MHz 0.67 s.
ARM_WATCHDOG = "echo 0 >/proc/sys/kernel/panic; devmem 0x1800311c 32 0x00a40000"
LAST_WORDS = b"Kernel panic - not syncing: sysrq triggered crash\r\n"


def steps(*commands):
    return [word for command in commands for word in ("--exec", command)]


@pytest.mark.parametrize("reset", ["true", ARM_WATCHDOG], ids=["timeout", "watchdog"])
def test_a_word_that_is_stored_before_a_panic_is_read_after_the_reset(booted, reset):
    commands = (f"{RECORD} 32 0x5eed1e55", f"{reset}; {PANIC}", RECORD, "ping -c 1 peer")
    ended = booted("run", "--allow-panic", *steps(*commands)).passed()
    assert ended.result["commands"][2]["output"] == "0x5EED1E55\n"
    assert ended.result["totals"]["resets"] == 1
    [report] = ended.result["kernel_reports"]
    assert (report["message"], report["known"]) == (LAST_WORDS.decode().strip(), True)


@pytest.mark.rtl8196e(allow_panic=True, set={"cpu.mhz": 100})
def test_a_script_goes_through_one_panic_after_another(board):
    for _ in range(2):
        with pytest.raises(RebootedError):
            board.run(PANIC)
    assert [each.count for each in board.kernel_reports()] == [2]


def test_it_allows_no_other_reset(booted):
    ended = booted("run", "--allow-panic", *steps("reboot -f"))
    assert (ended.status, ended.result["error"]["message"][-9:]) == (4, "was reset")


def test_a_panic_that_no_reset_follows_is_a_crash(emulator):
    commands = steps(f"echo 0 >/proc/sys/kernel/panic; {PANIC}")
    ended = emulator("run", "--allow-panic", "--set", "cpu.mhz=20", *commands)
    assert ended.status == 4
    assert "triggered crash; no reset followed in 30 s" in ended.result["error"]["message"]
    assert not ended.result["kernel_reports"][0]["known"]


def test_a_script_that_ends_in_the_middle_of_such_a_panic_fails():
    board = boot(allow_panic=True, set={"cpu.mhz": 20})
    board.check(f"echo 0 >/proc/sys/kernel/panic; (sleep 0.5; {PANIC}) &")
    board.console.expect("Kernel panic")
    with pytest.raises(GuestCrashError, match="no reset followed"):
        board.close()


def test_the_bundled_kernel_resets_on_the_other_board_too(emulator):
    ended = emulator("run", "--board", "sengled-e39-g8c", "--allow-panic", *steps(PANIC)).passed()
    assert (ended.result["totals"]["resets"], ended.result["kernel_options"]) == (1, [])


def test_only_what_has_led_to_a_panic_is_excused():
    collector = Collector()
    for seconds, text in (
        (1, "WARNING: CPU: 0 PID: 1 at a.c:1 f+0x0/0x4"),
        (2, "watchdog: BUG: soft lockup - CPU#0 stuck for 21s!"),
        (2.1, "Kernel panic - not syncing: softlockup: hung tasks"),
        (3, "WARNING: CPU: 0 PID: 1 at b.c:1 g+0x0/0x4"),
        (3.1, "sysrq: Trigger a crash"),
        (3.1, "Kernel panic - not syncing: sysrq triggered crash"),
    ):
        collector.add(Message(int(seconds * SECOND), text))
    assert not any(each.panics for each in collector.reports)
    collector.note_reset()
    assert [each.panics for each in collector.reports] == [0, 1, 1, 0, 1]


@pytest.mark.parametrize("sleeps", [False, True])
def test_a_boot_may_quote_the_last_panic(sleeps):
    health = HealthMonitor(lambda _: None)
    assert health.examine(Pause(ns=SECOND, console=b"last boot: " + LAST_WORDS)) is None
    ailment = health.examine(Pause(ns=2 * SECOND, idle_cycles=1000 * sleeps))
    assert (ailment is None) == sleeps
