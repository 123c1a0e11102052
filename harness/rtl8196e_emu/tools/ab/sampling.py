# SPDX-License-Identifier: MIT
"""One run of one side: as it was linked, or through many drawn layouts."""

from collections import Counter
from dataclasses import dataclass, field, replace

from ...base.errors import CommandError
from ...base.reporting import SILENT
from ...base.units import KSEG0, MILLISECOND, PHYSICAL_MASK
from ...emulator import protocol
from ...measure.bench.steady import measured_ns
from ...measure.bench.window import Counts, WindowObserver, counts_of
from ...measure.profile.raw import RawProfile
from ...measure.records.ab import BUSY_PERCENT
from ...measure.records.workload import BUSY_CYCLES
from ...run.result import Result
from ...run.run import Run, carry_out
from ...run.session import Session
from ...spec.parameters import way_bytes
from ...spec.workloads import WORKLOADS, Traffic, Workload
from ...testbed.testbed import Testbed
from ..benchmark import complaints_of
from .kernel_map import KernelMap
from .layouts import code_moves, data_shifts
from .request import Side

# Each layout has its code translated anew, so shorter ones would cost more than they gain.
_LAYOUT_NS = 125 * MILLISECOND


@dataclass
class Sample:
    """If its run has failed, it may lack all but `result`."""

    result: Result
    figures: dict[str, float] = field(default_factory=dict)
    kernel: KernelMap | None = None
    # By the key of each function that ran: its busy cycles a frame, and its name.
    cycles: dict[int, float] = field(default_factory=dict)
    names: dict[int, str] = field(default_factory=dict)


class _SteadyPart(WindowObserver):
    """Counts from the warm-up to the end, or all of a run that is too short for that."""

    def __init__(self, session: Session, workload: Workload, traffic: Traffic) -> None:
        self.counts: list[Counts] = []
        self.profile = RawProfile()
        self._session = session
        self._workload = workload
        self._measured_ns = measured_ns(workload, traffic)
        self._marked_ns = 0
        self._stops: list[int] = []

    def mark(self) -> None:
        self._marked_ns = self._session.testbed.now

    def start_at_mark(self) -> None:
        span_ns = len(self._measured_ns)
        steps = max(1, round(span_ns / _LAYOUT_NS))
        first_ns = self._marked_ns + self._measured_ns.start
        self._stops = [first_ns + span_ns * step // steps for step in range(steps + 1)]
        self.counts = []

    def sleep(self, testbed: Testbed, delay_ns: int, purpose: str) -> None:
        end_ns = testbed.now + delay_ns
        while (stop_ns := next(iter(self._stops[len(self.counts) :]), end_ns + 1)) <= end_ns:
            if stop_ns > testbed.now:
                super().sleep(testbed, stop_ns - testbed.now, purpose)
            self._stop()
        if end_ns > testbed.now:
            super().sleep(testbed, end_ns - testbed.now, purpose)

    def end_at_mark(self) -> None:
        # A client may have ended before its time.
        if len(self.counts) < len(self._stops):
            self._stop()

    def _stop(self) -> None:
        session = self._session
        if session.settings.is_profiled:
            counted = session.testbed.board.machine.request(protocol.TakeProfile())
            if self.counts:
                self.profile.add(counted)
            else:
                self.profile = RawProfile()
        self.counts.append(counts_of(session.testbed, self._workload))


class _Relinking(_SteadyPart):
    """Draws a new layout at each stop."""

    def __init__(
        self, session: Session, workload: Workload, traffic: Traffic, kernel: KernelMap, seed: int
    ) -> None:
        super().__init__(session, workload, traffic)
        self._kernel = kernel
        self._seed = seed
        self._draw()

    def _stop(self) -> None:
        super()._stop()
        self._draw()

    def _draw(self) -> None:
        parameters, machine = self._session.parameters, self._session.testbed.board.machine
        code_way, data_way = way_bytes(parameters, "icache"), way_bytes(parameters, "dcache")
        seed = f"{self._seed} {len(self.counts)}"
        machine.request(protocol.MoveFetches(code_moves(self._kernel, code_way, seed)))
        machine.request(protocol.ShiftData(data_shifts(self._kernel, data_way, seed)))


def as_linked(side: Side, workload: str) -> Sample:
    """The run that `bench` makes, with all of its checks. It also maps the kernel."""
    samples: list[Sample] = []

    def job(run: Run) -> None:
        if _start(run, side):
            part = _SteadyPart(run.session, WORKLOADS[workload], side.bench)
            samples.append(_measure(run, side, workload, part))
            samples[0].kernel = KernelMap.read(run.session)

    result = carry_out(side.plan, job, SILENT)
    return samples[0] if samples else Sample(result)


def relinked(
    side: Side, workload: str, kernel: KernelMap, seed: int, *, is_profiled: bool
) -> Sample:
    samples: list[Sample] = []

    def job(run: Run) -> None:
        if _start(run, side):
            part = _Relinking(run.session, WORKLOADS[workload], side.bench, kernel, seed)
            samples.append(_measure(run, side, workload, part))
            _account(samples[0], part, kernel, run.session)

    # The checker changes no cycle, and costs host time.
    plan = side.plan.with_seed(seed).with_settings(coherency_checker=False, is_profiled=is_profiled)
    result = carry_out(replace(plan, coherency=replace(plan.coherency, mode="off")), job, SILENT)
    return samples[0] if samples else Sample(result)


def _start(run: Run, side: Side) -> bool:
    run.boot()
    return all(run.execute("board", command) for command in side.bench.before)


def _measure(run: Run, side: Side, workload: str, part: _SteadyPart) -> Sample:
    measured = run.session.measure(workload, side.bench, part)
    run.result.workloads.append(measured)
    if complaints := complaints_of(measured, side.bench.min_mbit):
        raise CommandError(f"{workload}: {complaints[0]}")
    counts = part.counts[-1] - part.counts[0]
    if not counts.frames or not all(measured.best_rates.values()):
        raise CommandError(f"{workload}: too little data moved to compare; give more --seconds")
    busy_cycles = counts.cycles - counts.idle_cycles
    figures = {f"{way.lower()}_mbit_s": rate for way, rate in measured.best_rates.items()}
    figures |= {
        BUSY_CYCLES: busy_cycles / counts.frames,
        BUSY_PERCENT: 100 * busy_cycles / counts.cycles,
    }
    return Sample(run.result, figures)


def _account(sample: Sample, part: _SteadyPart, kernel: KernelMap, session: Session) -> None:
    frames, cycles = (part.counts[-1] - part.counts[0]).frames, Counter[int]()
    for address, spent in part.profile.time_by_address().items():
        if address >= KSEG0 and (function := kernel.function_at(address & PHYSICAL_MASK)):
            cycles[function.key] += spent
            if function.key not in sample.names and (symbol := session.symbols.at(address)):
                sample.names[function.key] = symbol.name
    sample.cycles = {key: spent / frames for key, spent in cycles.items()}
