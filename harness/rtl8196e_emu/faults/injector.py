# SPDX-License-Identifier: MIT
"""Sets faults off. The switch model times its own; the others strike at a pause."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..parameters import Value
from ..testbed import Testbed
from ..units import MILLISECOND, SECOND
from . import power
from .description import POWER_CUT, RESETS, UART_STUCK, WARM_RESET, Fault

# 64 bytes with preamble and gap, in each direction at once.
_SHORTEST_NS_PER_FRAME = 84 * 80 // 2
_FRAME_POLL_NS = MILLISECOND
_STUCK_UART = 1


@dataclass
class FaultResult:
    """`fired` counts the frames struck, or is 1 for a fault that is not about single frames."""

    kind: str
    settings: Mapping[str, Value]
    started_seconds: float | None = None
    fired: int = 0
    # The flash write that a power cut left half done.
    torn_write: power.TornWrite | None = None


@dataclass
class _Waiting:
    result: FaultResult
    due_ns: int
    last_frame: int | None = None


@dataclass(frozen=True)
class InjectorState:
    """What a snapshot keeps. Faults are named by their place in `results`."""

    results: list[FaultResult]
    unarmed: list[int]
    in_switch: list[int]
    # Each is a fault, its `due_ns` and its `last_frame`.
    waiting: list[tuple[int, int, int | None]]
    # The power cut that the flash has been told of, and how many came before it.
    cutting: int | None = None
    cuts: int = 0


class Injector:
    """An alarm of the testbed. A fault with `at` counts from power-on, any other from `arm`."""

    def __init__(self, testbed: Testbed, faults: Sequence[Fault]) -> None:
        self._testbed = testbed
        self._machine = testbed.board.machine
        self._results = [FaultResult(fault.kind, fault.settings) for fault in faults]
        self._unarmed = list(self._results)
        self._in_switch: list[FaultResult] = []
        self._waiting: list[_Waiting] = []
        self._cutting: FaultResult | None = None
        self._cuts = 0
        testbed.observers.append(self._notice_power_cut)

    def save(self) -> InjectorState:
        place = {id(result): index for index, result in enumerate(self._results)}
        return InjectorState(
            copy.deepcopy(self._results),
            [place[id(result)] for result in self._unarmed],
            [place[id(result)] for result in self._in_switch],
            [(place[id(each.result)], each.due_ns, each.last_frame) for each in self._waiting],
            place[id(self._cutting)] if self._cutting else None,
            self._cuts,
        )

    def restore(self, state: InjectorState) -> None:
        self._results = results = copy.deepcopy(state.results)
        self._unarmed = [results[index] for index in state.unarmed]
        self._in_switch = [results[index] for index in state.in_switch]
        self._waiting = [_Waiting(results[index], due, last) for index, due, last in state.waiting]
        self._cutting = None if state.cutting is None else results[state.cutting]
        self._cuts = state.cuts

    def power_on(self) -> None:
        for result in list(self._unarmed):
            if "at_ns" in result.settings and result.kind not in RESETS:
                self._arm(result)

    def arm(self) -> None:
        """Both ends are ready."""
        for result in list(self._unarmed):
            self._arm(result)

    def add(self, fault: Fault) -> None:
        """One more, which counts from now."""
        self._results.append(FaultResult(fault.kind, fault.settings))
        self._arm(self._results[-1])

    def _arm(self, result: FaultResult) -> None:
        self._unarmed = [each for each in self._unarmed if each is not result]
        settings = dict(result.settings)
        if result.kind in (UART_STUCK, POWER_CUT, *RESETS):
            due_ns = settings.get("at_ns", self._testbed.now + int(settings.get("after_ns", 0)))
            waiting = _Waiting(result, int(due_ns))
            if "frame" in settings:
                waiting.last_frame = self._frames(result) + int(settings["frame"])
            self._waiting.append(waiting)
            return
        if "frame" in settings:
            settings["at_frame"] = settings.pop("frame")
        self._machine.request({"op": "fault", "fault": {"kind": result.kind, **settings}})
        self._in_switch.append(result)

    @property
    def due_ns(self) -> int | None:
        return min((each.due_ns for each in self._waiting if self._may_strike(each)), default=None)

    def _may_strike(self, waiting: _Waiting) -> bool:
        if waiting.result.kind == POWER_CUT:
            return not self._cutting
        # A reset during a boot would end the run as a crash.
        return waiting.result.kind not in RESETS or self._testbed.survives_reset

    def ring(self) -> None:
        now = self._testbed.now
        for waiting in list(self._waiting):
            if waiting.due_ns > now or not self._may_strike(waiting):
                continue
            missing = waiting.last_frame - self._frames(waiting.result) if waiting.last_frame else 0
            if missing > 0:
                waiting.due_ns = now + max(missing * _SHORTEST_NS_PER_FRAME, _FRAME_POLL_NS)
            else:
                self._waiting = [each for each in self._waiting if each is not waiting]
                self._strike(waiting.result)

    def _frames(self, result: FaultResult) -> int:
        wire = self._machine.report()["switch"]["wire"]
        direction = result.settings.get("direction", "both")
        return sum(wire[f"{each}_frames"] for each in ("rx", "tx") if direction in (each, "both"))

    def _strike(self, result: FaultResult) -> None:
        if result.kind == POWER_CUT:
            self._cutting = result
            power.start_cut(self._machine, result.settings)
            return
        if result.kind == UART_STUCK:
            uart = result.settings.get("uart", _STUCK_UART)
            self._machine.request({"op": "stick-uart", "uart": uart})
        elif result.kind == WARM_RESET:
            self._machine.request({"op": "reset", "cold": False})
        else:
            power.start_cut(self._machine, {})
            self._cuts += 1
            result.torn_write = power.last_cut(self._machine).torn_write
        result.started_seconds, result.fired = self._testbed.now / SECOND, 1

    def _notice_power_cut(self, _now_ns: int) -> None:
        result = self._cutting
        if not result or not self._testbed.board.health.was_reset(self._machine.pause):
            return
        cut = power.last_cut(self._machine)
        if cut.count > self._cuts:
            self._cutting, self._cuts = None, cut.count
            result.started_seconds, result.fired = cut.ns / SECOND, 1
            result.torn_write = cut.torn_write
            power.follow_cut(self._testbed, cut, result.settings)

    def results(self) -> list[FaultResult]:
        if self._in_switch:
            states = self._machine.report()["switch"]["faults"]
            for result, state in zip(self._in_switch, states, strict=False):
                started_ns = state["started_ns"]
                result.started_seconds = None if started_ns is None else started_ns / SECOND
                result.fired = state["fired"]
        return self._results
