# SPDX-License-Identifier: MIT
"""What only the host can arrange or see: time, typed bytes, the flash image and resets."""

import pytest

from rtl8196e_emu.spec.boards import BOARDS

from .board import FLASH_BYTES, MICROSECOND, MILLISECOND, SCRATCH, SECOND

# Ample for the runtime's start and its last line.
OVERHEAD = 300 * MICROSECOND


@pytest.mark.parametrize("mhz", [380, 400])
def test_timers_keep_time_whatever_the_cpu_clock(start, mhz):
    pause = start("timers.count_ticks", 50, parameters={"cpu.mhz": mhz}).finish().machine.pause
    assert 0 < pause.ns - 50 * 142858 * 70 < OVERHEAD
    assert pause.cycles == pytest.approx(pause.ns * mhz / 1000, abs=1000)
    assert pause.idle_cycles > 0.99 * pause.cycles


@pytest.mark.parametrize("mhz", [380, 400, 4000])
def test_the_guest_measures_its_own_clock(start, mhz):
    board = start("timers.measure_cpu", parameters={"cpu.mhz": mhz}).finish()
    assert board.values["microseconds"] == pytest.approx(1_000_000 / mhz, abs=2)


@pytest.mark.parametrize(("divisor", "n"), [(8, 0), (2, 1), (2, 2), (14, 4), (8000, 9)])
def test_watchdog_timeout(start, divisor, n):
    timeout_ns = 2 ** (15 + n) * 5 * divisor
    board = start("timers.watchdog_timeout", divisor, n, flash={}).run(1000 * SECOND)
    assert board.machine.pause.resets == 1
    # The first base tick may be a short one.
    assert -5 * divisor < board.machine.pause.ns - timeout_ns < OVERHEAD


def test_a_watchdog_reset_spares_only_dram_and_the_switch(start):
    assert start("timers.reboot", flash={}).finish().machine.pause.resets == 1


def test_flash_keeps_its_contents_through_a_reset(start):
    assert start("flash.keep_through_a_reset", flash={}).finish().machine.pause.resets == 1


def test_boot_vectors_are_in_the_flash(start):
    start("exceptions.boot_vectors", flash={}).finish()


def test_the_guest_reads_the_end_of_its_flash_image(start):
    last = FLASH_BYTES - 4
    board = start("flash.read_image", last, flash={last: b"\x12\x34\x56\x78"}).finish()
    assert board.values == {"command": 0x12345678, "window": 0x12345678}


def test_every_typed_byte_arrives_in_order(start):
    typed = bytes(range(256)) * 2
    board = start("uarts.echo", len(typed)).wait_for(b"ready\n")
    board.machine.type(typed[:100])
    board.run_until(board.machine.pause.ns + 10 * MILLISECOND)
    board.machine.type(typed[100:])
    echoed = bytes((byte + 1) % 256 for byte in typed)
    assert board.finish().console == b"ready\n" + echoed + b"PASS\n"


@pytest.mark.parametrize(
    ("port", "divisor", "lcr", "bits"),
    [(0, 326, 0x03, 10), (1, 108, 0x03, 10), (1, 26, 0x0F, 12)],
    ids=["console-38400-8N1", "radio-115200-8N1", "radio-460800-8O2"],
)
def test_characters_take_their_time_on_the_line(start, port, divisor, lcr, bits):
    baud = 200e6 / 16 / (divisor + 1)
    board = start("uarts.time_twenty_characters", port, divisor, lcr).finish()
    assert board.values["microseconds"] == pytest.approx(20 * bits * 1e6 / baud, abs=3)


def test_an_unpaced_uart_sends_at_once(start):
    board = start("uarts.time_twenty_characters", 0, 326, 0x03, parameters={"uart.paced": False})
    assert board.finish().values["microseconds"] < 20


def test_uart1_is_not_the_console(start):
    assert start("uarts.talk_to_the_radio").finish().console == b"PASS\n"


@pytest.mark.parametrize(("name", "mib"), [("lidl", 32), ("sengled-e39-g8c", 64)])
def test_dram_has_its_size(start, name, mib):
    board = start("system.count_mebibytes", parameters=BOARDS[name].parameters).finish()
    assert board.values["mebibytes"] == mib
    settings = {32: (0x54480000, 0x90E36920), 64: (0x54880000, 0x91051D20)}
    assert (board.values["configuration"], board.values["timing"]) == settings[mib]


@pytest.mark.parametrize(("divider", "length"), [(0, 4), (7, 4), (2, 1)])
def test_the_spi_data_register_stalls_for_its_bits(start, divider, length):
    values = start("flash.time_a_thousand_reads", divider, length).finish().values
    clocks = length * 8 * (2 * divider + 2)
    assert values["data"] - values["status"] == pytest.approx(clocks * 1000 / 156.25, abs=4)


@pytest.mark.parametrize(("opcode", "milliseconds"), [(0x52, 160), (0x60, 50_000)])
def test_an_erase_takes_the_datasheets_time(start, opcode, milliseconds):
    board = start("flash.erase_once", opcode).finish(100 * SECOND)
    assert board.machine.pause.ns / MILLISECOND == pytest.approx(milliseconds, abs=2)


def test_the_seed_decides_dram_and_registers(start):
    def at_power_on(seed):
        board = start("cycles.empty", seed=seed)
        return board.machine.read(SCRATCH, 4096), board.report()["cpu"]

    first, again, other = map(at_power_on, (1, 1, 2))
    assert first == again
    assert first[0] != other[0]
    assert first[1] != other[1]
    assert len(set(first[0])) == 256
