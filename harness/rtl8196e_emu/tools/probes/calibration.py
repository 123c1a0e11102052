# SPDX-License-Identifier: MIT
"""The parameters with which the model gives what a board's probes gave."""

import statistics
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from ...base.errors import InputError
from ...spec.parameters import Value, catalogue
from .log import ProbeValues

RunProbes = Callable[[Mapping[str, Value]], ProbeValues]

_RTL8196E = 0x8196E
# By bits 12:10 of the strap register (datasheet).
_STRAPPED_DRAM_MHZ = (156.25, 193.75, 181.25, 231.25, 212.5, 125.0, 237.5, 168.75)
# The DRAM's clock is timed over as few as 16 of its periods.
_STRAP_TOLERANCE, _CLOCK_TOLERANCE = 0.04, 0.01
_PLAUSIBLE_DRAM_MHZ = (100, 260)
# Half a clock counts as a whole one.
_CAS_LATENCIES = (2, 3, 3, 4)
# Every bit from here up selects a bank only if banks do not interleave.
_TOP_BITS = 20
# The model writes these or none.
_MBUF_START = (1 << 10) - 1
_STEPS = 3
# A stall is rounded up to whole cycles. Runs at these shifts of a cycle smooth the steps away.
_SHIFTS = (-3 / 8, -1 / 8, 1 / 8, 3 / 8)


@dataclass(frozen=True)
class _Latency:
    """A parameter, and the probes whose time rises with it one for one."""

    name: str
    probes: tuple[str, ...]
    is_rounded_to_cycles: bool = True


def calibrate(board: ProbeValues, run: RunProbes) -> dict[str, Value]:
    """`run` gives the model's probes for some parameters."""
    if (chip := int(board["chip-id"])) >> 12 != _RTL8196E:
        raise InputError(f"its chip has the id {chip:#010x}, and so is no RTL8196E")
    if board["instruction"] <= 0:
        raise InputError("its timer did not run: an instruction took no time")
    found = {**_clocks(board), **_dram(board), **_rules(board), **_cycles(board)}
    found = {name: catalogue().check(name, value) for name, value in found.items()}
    return dict(sorted((found | _latencies(board, found, run)).items()))


def _clocks(board: ProbeValues) -> dict[str, Value]:
    return {"cpu.mhz": round(1000 / board["instruction"]), "dram.mhz": _dram_mhz(board)}


def _dram_mhz(board: ProbeValues) -> float:
    """The strap's, unless the timing clearly shows another."""
    strapped = _STRAPPED_DRAM_MHZ[int(board["strap"]) >> 10 & 7]
    timed = 1000 / board["dram-clock"] if board["dram-clock"] else 0
    lowest, highest = _PLAUSIBLE_DRAM_MHZ
    if abs(timed / strapped - 1) <= _STRAP_TOLERANCE or not lowest <= timed <= highest:
        return strapped
    nearest = min(_STRAPPED_DRAM_MHZ, key=lambda mhz: abs(mhz - timed))
    return nearest if abs(timed / nearest - 1) <= _CLOCK_TOLERANCE else round(timed, 2)


def _dram(board: ProbeValues) -> dict[str, Value]:
    rows, banks = int(board["row-bits"]), int(board["bank-bits"])
    found = {"dram.banks": _nearest("dram.banks", 1 << banks.bit_count())}
    if beyond_a_row := rows | banks:
        found["dram.row_bytes"] = _nearest("dram.row_bytes", beyond_a_row & -beyond_a_row)
    if banks:
        found["dram.interleave_banks"] = banks & -banks < 1 << _TOP_BITS
    # These are read and not timed, so they only count where they are news.
    settings = _controller_settings(int(board["dram-configuration"]), int(board["dram-timing"]))
    defaults = catalogue().resolve()
    return found | {name: value for name, value in settings.items() if value != defaults[name]}


def _controller_settings(configuration: int, timing: int) -> dict[str, Value]:
    """Tables 5 and 6 of the datasheet."""

    def field(word: int, high: int, low: int) -> int:
        return word >> low & (2 << high - low) - 1

    rows, columns = 2048 << field(configuration, 26, 25), 256 << field(configuration, 24, 22)
    banks = 2 << field(configuration, 19, 19)
    return {
        "dram.mib": _nearest("dram.mib", 2 * rows * columns * banks >> 20),
        "dram.cas": _CAS_LATENCIES[field(configuration, 31, 30)],
        "dram.t_rp": field(timing, 31, 29) + 1,
        "dram.t_rcd": field(timing, 28, 26) + 1,
        "dram.t_rfc": field(timing, 20, 14) + 1,
        "dram.refresh_interval": (field(timing, 13, 10) + 1) * (32 << field(timing, 9, 7)),
        "dram.t_wr": field(timing, 6, 4) + 1,
    }


def _rules(board: ProbeValues) -> dict[str, Value]:
    if board["uncached-read-evicts"]:
        uncached_hit = "flush" if board["uncached-read-sees-dirty"] else "invalidate"
    else:
        uncached_hit = "update" if board["load-sees-uncached-store"] else "ignore"
    entries = _nearest("bus.write_buffer_entries", board["write-buffer-entries"])
    rules: dict[str, Value] = {
        "bus.write_buffer_entries": entries,
        "dcache.write_allocate": bool(board["write-allocate"]),
        "dcache.write_through": bool(board["write-through"]),
        "dcache.uncached_hit": uncached_hit,
    }
    if board["frames-received"]:
        rules["switch.rx_writes_mbuf"] = bool(int(board["rx-mbuf-bytes"]) & _MBUF_START)
    return rules


def _cycles(board: ProbeValues) -> dict[str, Value]:
    def beyond(probe: str, instructions: int, least: int) -> int:
        return max(least, round(board[probe] / board["instruction"]) - instructions)

    return {
        "cpu.multiply_cycles": beyond("multiply", 3, least=1),
        "cpu.divide_cycles": beyond("divide", 3, least=1),
        "dcache.line_operation_cycles": beyond("flush-absent", 1, least=0),
    }


def _latencies(board: ProbeValues, known: Mapping[str, Value], run: RunProbes) -> dict[str, Value]:
    """Each step moves every latency by what its probes still lack."""
    stores = "uncached-write" if board["write-allocate"] else "store-miss"
    latencies = [
        _Latency("bus.fetch_ns", ("fetch",)),
        _Latency("bus.read_ns", ("miss",)),
        _Latency("bus.register_ns", ("switch-read", "switch-write")),
        _Latency("bus.flash_ns", ("flash-read",)),
        _Latency("bus.write_ns", (stores,), is_rounded_to_cycles=False),
    ]
    if board["frames-sent"]:
        latencies.append(_Latency("bus.dma_word_ns", ("dma-word",), is_rounded_to_cycles=False))
    values = {each.name: float(catalogue().parameters[each.name].default) for each in latencies}

    def shifted(cycles: float) -> dict[str, Value]:
        shift_ns = cycles * board["instruction"]
        return {
            each.name: _in_range(
                each.name, values[each.name] + shift_ns * each.is_rounded_to_cycles
            )
            for each in latencies
        }

    for _ in range(_STEPS):
        models = [run({**known, **shifted(shift)}) for shift in _SHIFTS]
        for each in latencies:
            lack = statistics.fmean(
                board[probe] - model[probe] for probe in each.probes for model in models
            )
            values[each.name] = _in_range(each.name, values[each.name] + lack)
    return {name: round(value, 2) for name, value in values.items()}


def _in_range(name: str, value: float) -> float:
    parameter = catalogue().parameters[name]
    assert parameter.minimum is not None
    assert parameter.maximum is not None
    return min(max(value, parameter.minimum), parameter.maximum)


def _nearest(name: str, value: float) -> Value:
    return min(catalogue().parameters[name].choices, key=lambda each: abs(float(each) - value))
