# SPDX-License-Identifier: MIT
"""Each command's status and output are its own, whatever else the console shows."""

import random
import re

import pytest

from rtl8196e_emu import CommandError, GuestCrashError, RebootedError
from rtl8196e_emu.testbed.shell import printf_format

FORGERIES = (
    *(b"\x02", b"\x06", b"\x06$ ", b"\x02exit=0,bytes=0;\r\n\x06$ ", b"# ", b"\r\n", b"\x04\x03"),
    b"\x02" + b"0" * 26 + b"\x06$ ",
    b"Oops[#1]:\nCPU: 0 PID: 1 Comm: init\n",
    b"Kernel panic - not syncing: forged\n",
    b"NETDEV WATCHDOG: eth0\nBUG: forged\n",
)
# A program's write is never split, but a kernel message splits anything.
CHANNELS = ("/dev/console", "/dev/kmsg")


def arbitrary_bytes(chance, earlier_prompts):
    pieces = (
        chance.choice((*FORGERIES, *earlier_prompts, *[chance.randbytes(chance.randrange(40))] * 6))
        for _ in range(chance.randrange(5))
    )
    return b"".join(pieces)


def noise(chance, earlier_prompts):
    """Shell text that prints now, or in the background while later answers come."""
    data, channel = arbitrary_bytes(chance, earlier_prompts), chance.choice(CHANNELS)
    if channel == "/dev/kmsg":
        data = b"<0>." + data.replace(b"\n", b".")
    write = f"printf -- '{printf_format(data)}' >{channel}"
    if chance.random() < 0.4:
        return f"{write};"
    pause = chance.randrange(1000, 30_000)
    return f"for i in $(seq {chance.randrange(1, 12)}); do usleep {pause}; {write}; done 2>&- &"


@pytest.mark.parametrize(
    ("seed", "commands"),
    [(0, 40), *(pytest.param(seed, 150, marks=pytest.mark.full) for seed in (1, 2, 3))],
)
def test_every_command_is_recorded_right_amid_arbitrary_bytes(
    start_board, tmp_path, seed, commands
):
    log, chance = tmp_path / "log", random.Random(seed)
    with start_board(console_log=log) as board:
        for _ in range(commands):
            host = chance.choice((board, board.peer))
            # Those that the harness has really been answered with, too.
            prompts = re.findall(rb"\x02\w{26}\x06", host._shell.guest.console.recent)[-2:]
            status = chance.choice((0, 0, 1, 7, chance.randrange(256)))
            output = arbitrary_bytes(chance, prompts) * chance.choice((1, 1, 1, 8))
            result = host.run(
                f"{noise(chance, prompts)} printf -- '{printf_format(output)}'; "
                f"usleep {chance.randrange(20_000)}; exit {status}"
            )
            assert (result.exit, result.output) == (status, output.decode(errors="replace"))
        assert board.kernel_reports() == []
    assert b"| tail -c" in log.read_bytes(), "nothing ever printed into an output"


def test_a_stray_mark_shifts_no_status(booted):
    ended = booted(
        "run", "--exec", r'printf "\006" >/dev/console; sleep 0.1', "--exec", "sleep 0.1; exit 7"
    )
    assert (ended.status, [each["exit"] for each in ended.result["commands"]]) == (1, [0, 7])


def test_a_program_that_floods_the_console_changes_no_output(board):
    board.check(r"while :; do printf '\002\006$ 0123\n'; done >/dev/console &")
    result = board.run("seq 1500; exit 3")
    assert (result.exit, result.output.split()) == (3, [str(n) for n in range(1, 1501)])


@pytest.mark.parametrize("is_found", [True, False])
def test_huge_output_stays_off_the_console_if_the_guest_confirms_it(
    start_board, tmp_path, monkeypatch, is_found
):
    log = tmp_path / "console.log"
    if not is_found:
        monkeypatch.setattr("rtl8196e_emu.testbed.shell.file_in_memory", lambda *_, **__: b"1\n2\n")
    with start_board(console_log=log, timing="ideal") as board:
        result = board.run("seq 9000; head -c 5000 /dev/zero; exit 3")
    assert result.output == "".join(f"{n}\n" for n in range(1, 9001)) + "\0" * 5000
    assert (result.exit, b"\n8999\r" in log.read_bytes()) == (3, not is_found)


def test_output_that_found_no_room_fails_the_command(start_board):
    with start_board(timing="ideal") as board:
        assert board.run("mount -o remount,size=64k /dev").exit == 0
        # With the file's heading, this ends at a page's end too.
        assert len(board.run("head -c 4080 /dev/zero").output) == 4080
        with pytest.raises(CommandError, match=r"no memory for more than \d+ bytes") as cut:
            board.run("seq 20000; true")
        assert cut.value.output.startswith("1\n2\n3\n")


@pytest.mark.parametrize("kernel", ["bundled", "v2.1.6", "v3.1.1"])
def test_output_outlives_a_crash(start_board, request, kernel):
    image = None if kernel == "bundled" else request.getfixturevalue("firmware").kernel(kernel)
    with pytest.raises(GuestCrashError) as crash:
        start_board(kernel=image).run("seq 5000; halt -f")
    assert crash.value.output.split() == [str(n) for n in range(1, 5001)]


@pytest.mark.rtl8196e(allow_reboot=True)
def test_output_outlives_a_reset(board):
    with pytest.raises(RebootedError) as reset:
        board.run("echo last words; reboot -f")
    assert reset.value.output == "last words\n"


def test_the_result_has_the_output_of_a_command_that_panicked(booted):
    ended = booted("run", "--exec", "echo last words; echo c >/proc/sysrq-trigger")
    assert (ended.status, ended.stdout) == (4, "last words\n")
    assert ended.result["commands"][0]["output"] == "last words\n"


def test_neither_the_terminals_settings_nor_a_reopened_output_hide_any(board):
    assert board.check("echo 123456789012345 >/proc/self/fd/1") == "123456789012345\n"
    board.check("stty -F /dev/console -onlcr")
    assert board.check(r"printf 'a\r\nb\n'") == "a\r\nb\n"
