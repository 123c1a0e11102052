# SPDX-License-Identifier: MIT
"""Sets faults off. The switch model times its own; the others start at a pause."""

import copy
import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, repeat

from ...base.errors import InputError
from ...base.units import MILLISECOND, SECOND
from ...emulator import protocol
from ...spec.faults import NO_MEMORY, POWER_CUT, RESETS, UART_STUCK, WARM_RESET, Fault
from ...spec.parameters import Value
from ...testbed.testbed import Testbed, Watcher
from . import allocations, power

# 64 bytes with preamble and gap, in each direction at once.
_SHORTEST_NS_PER_FRAME = 84 * 80 // 2
_FRAME_POLL_NS = MILLISECOND
_STUCK_UART = 1
_CONDITIONS = ("tx-stall", "peer-silent", "link-down")
_CUTTING_CABLE = ("peer-silent", "link-down", "loss", "delay")
# Linux's first retransmission timeout. It doubles with each loss in a row.
_RETRANSMISSION_NS = 200 * MILLISECOND
_MOST_DOUBLINGS = 10
# A driver's watchdog ends a TX stall that has no duration.
_WATCHDOG_NS = 10 * SECOND
# A driver polls its PHY once a second, and ARP asks as often.
_LINK_RECOVERY_NS = 2 * SECOND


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
    # In the order in which the checker was told of them.
    in_allocator: list[int] = field(default_factory=list)


class Injector(Watcher):
    """A fault with `at` counts from power-on, any other from `arm`."""

    def __init__(
        self,
        testbed: Testbed,
        faults: Sequence[Fault],
        why_allocations_cannot_fail: Callable[[], str | None],
    ) -> None:
        self._why_allocations_cannot_fail = why_allocations_cannot_fail
        for fault in faults:
            self._require_possible(fault)
        self._testbed = testbed
        self._machine = testbed.board.machine
        self._results = [FaultResult(fault.kind, fault.settings) for fault in faults]
        self._unarmed = list(self._results)
        self._in_switch: list[FaultResult] = []
        self._in_allocator: list[FaultResult] = []
        self._waiting: list[_Waiting] = []
        self._cutting: FaultResult | None = None
        self._cuts = 0

    def _require_possible(self, fault: Fault) -> None:
        if fault.kind == NO_MEMORY and (reason := self._why_allocations_cannot_fail()):
            raise InputError(f"the fault {NO_MEMORY} {reason}")

    def save(self) -> InjectorState:
        place = {id(result): index for index, result in enumerate(self._results)}
        return InjectorState(
            copy.deepcopy(self._results),
            [place[id(result)] for result in self._unarmed],
            [place[id(result)] for result in self._in_switch],
            [(place[id(each.result)], each.due_ns, each.last_frame) for each in self._waiting],
            place[id(self._cutting)] if self._cutting else None,
            self._cuts,
            [place[id(result)] for result in self._in_allocator],
        )

    def restore(self, state: InjectorState) -> None:
        self._results = results = copy.deepcopy(state.results)
        self._unarmed = [results[index] for index in state.unarmed]
        self._in_switch = [results[index] for index in state.in_switch]
        self._waiting = [_Waiting(results[index], due, last) for index, due, last in state.waiting]
        self._cutting = None if state.cutting is None else results[state.cutting]
        self._cuts = state.cuts
        self._in_allocator = [results[index] for index in state.in_allocator]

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
        self._require_possible(fault)
        self._results.append(FaultResult(fault.kind, fault.settings))
        self._arm(self._results[-1])

    def add_again(self, faults: Sequence[Fault]) -> None:
        """As `add`, but one that equals a fault which is still to come, or lasts, stands for it."""
        if not faults:
            return
        states = self._machine.report().switch.faults
        lasting = [
            each for each, state in zip(self._in_switch, states, strict=False) if state.active
        ]
        pending = [each for each in self.results() if not each.fired or each in lasting]
        unspent = [Fault(each.kind, each.settings) for each in pending]
        for fault in faults:
            if fault in unspent:
                unspent.remove(fault)
            else:
                self.add(fault)

    def _arm(self, result: FaultResult) -> None:
        self._unarmed = [each for each in self._unarmed if each is not result]
        settings = dict(result.settings)
        if result.kind in (NO_MEMORY, UART_STUCK, POWER_CUT, *RESETS):
            due_ns = settings.get("at_ns", self._testbed.now + int(settings.get("after_ns", 0)))
            waiting = _Waiting(result, int(due_ns))
            if "frame" in settings:
                waiting.last_frame = self._frames(result) + int(settings["frame"])
            self._waiting.append(waiting)
            return
        if "frame" in settings:
            settings["at_frame"] = settings.pop("frame")
        self._machine.request(protocol.AddFault({"kind": result.kind, **settings}))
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
        wire = self._machine.report().switch.wire
        direction = result.settings.get("direction", "both")
        return sum(wire.frames(each) for each in ("rx", "tx") if direction in (each, "both"))

    def _strike(self, result: FaultResult) -> None:
        if result.kind == POWER_CUT:
            self._cutting = result
            power.start_cut(self._machine, result.settings)
            return
        if result.kind == NO_MEMORY:
            allocations.start_failing(self._machine, result.settings)
            self._in_allocator.append(result)
            result.started_seconds = self._testbed.now / SECOND
            return
        if result.kind == UART_STUCK:
            uart = result.settings.get("uart", _STUCK_UART)
            self._machine.request(protocol.StickUart(int(uart)))
        elif result.kind == WARM_RESET:
            self._machine.request(protocol.ResetBoard(cold=False))
        else:
            power.start_cut(self._machine, {})
            self._cuts += 1
            result.torn_write = power.last_cut(self._machine).torn_write
        result.started_seconds, result.fired = self._testbed.now / SECOND, 1

    def observe(self, now_ns: int) -> None:
        """Notice that the flash has made the power cut that it was told of."""
        result = self._cutting
        if not result or not self._testbed.board.health.was_reset(self._machine.pause):
            return
        cut = power.last_cut(self._machine)
        if cut.count > self._cuts:
            self._cutting, self._cuts = None, cut.count
            result.started_seconds, result.fired = cut.ns / SECOND, 1
            result.torn_write = cut.torn_write
            power.follow_cut(self._testbed, cut, result.settings)

    def strikes(self) -> list[int]:
        """How often each fault has struck so far."""
        return [result.fired for result in self.results()]

    def outage_ns(self, since_ns: int, strikes_then: Sequence[int]) -> float:
        """For how long the faults since then can keep data from flowing."""
        struck = zip(self.results(), chain(strikes_then, repeat(0)), strict=False)
        return sum(
            _outage_ns(result, result.fired - before)
            for result, before in struck
            if any(result is each for each in (*self._in_switch, *self._in_allocator))
            and (result.fired != before or _held_since(result, since_ns))
        )

    def explanation(self, kinds: Collection[str], since_ns: int, spent_ns: int = 0) -> str | None:
        """The kind of a fault that has acted since then, or that lasts until a driver clears it.

        One of the latter sort no longer counts if it started before `spent_ns`.
        """
        for result in self.results():
            if result.kind in kinds and result.fired and result.started_seconds is not None:
                is_open = "duration_ns" not in result.settings
                started_ns = result.started_seconds * SECOND
                if started_ns >= spent_ns if is_open else _held_since(result, since_ns):
                    return result.kind
        return None

    def stuck_uarts(self) -> set[int]:
        stuck = (each for each in self._results if each.kind == UART_STUCK and each.fired)
        return {int(each.settings.get("uart", _STUCK_UART)) for each in stuck}

    def cuts_cable(self) -> bool:
        """Whether a fault keeps a sound board from answering now."""
        return any(
            state.active and state.kind in _CUTTING_CABLE
            for state in self._machine.report().switch.faults
        )

    def results(self) -> list[FaultResult]:
        if self._in_switch:
            states = self._machine.report().switch.faults
            for result, state in zip(self._in_switch, states, strict=False):
                started_ns = state.started_ns
                result.started_seconds = None if started_ns is None else started_ns / SECOND
                result.fired = state.fired
        if self._in_allocator:
            counts = self._machine.request(protocol.GetFailedAllocations()).counts
            for result, count in zip(self._in_allocator, counts, strict=False):
                result.fired = count
        return self._results


def _held_since(result: FaultResult, since_ns: int) -> bool:
    if result.started_seconds is None or not result.fired:
        return False
    # A TX stall without a duration ends when the driver restarts the engine.
    is_endless = result.kind in ("peer-silent", "link-down")
    duration_ns = float(result.settings.get("duration_ns", math.inf if is_endless else 0))
    return result.started_seconds * SECOND + duration_ns >= since_ns


def _outage_ns(result: FaultResult, strikes: int) -> float:
    settings = result.settings
    if result.kind in _CONDITIONS:
        usual_ns = _WATCHDOG_NS if result.kind == "tx-stall" else math.inf
        recovery_ns = _LINK_RECOVERY_NS * (result.kind == "link-down")
        return float(settings.get("duration_ns", usual_ns)) + recovery_ns
    if result.kind in ("delay", "reorder"):
        return float(settings.get("delay_ns", 0))
    if 0 < (probability := float(settings.get("probability", 1))) < 1:
        # As many in a row as chance may bring.
        strikes = min(strikes, 1 + math.ceil(math.log(strikes + 1, 1 / probability)))
    losses_ns = _RETRANSMISSION_NS << min(strikes, _MOST_DOUBLINGS)
    return min(float(settings.get("duration_ns", math.inf)), losses_ns)
