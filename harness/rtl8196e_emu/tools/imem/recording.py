# SPDX-License-Identifier: MIT
"""Running a workload with the emulator's fetch log on."""

from collections import Counter
from dataclasses import dataclass

from ...base.units import SECOND
from ...emulator import protocol
from ...measure.bench.steady import measured_ns
from ...measure.profile.raw import RawProfile
from ...measure.profile.recorder import Recorder
from ...measure.records.workload import WorkloadResult
from ...run.session import Session
from ...spec.workloads import WORKLOADS, Traffic
from ...testbed.testbed import Testbed


@dataclass(frozen=True)
class Recording:
    """`log` is the number of its fetch log, which lives as long as the session."""

    result: WorkloadResult
    log: int
    raw: RawProfile
    busy_cycles: int

    def stalls_by_address(self) -> Counter[int]:
        stalls = Counter[int]()
        for (_, pc, cause), cycles in self.raw.waits.items():
            if cause == "icache_miss":
                stalls[pc] += cycles
        return stalls


class _LoggingRecorder(Recorder):
    """Starts again after `warm_up_ns`, as TCP runs other code while it starts."""

    def __init__(self, testbed: Testbed, duration_ns: int, warm_up_ns: int) -> None:
        super().__init__(testbed, duration_ns, with_excerpt=False)
        self.log = 0
        self._warm_up_ns = warm_up_ns

    def start_at_mark(self) -> None:
        super().start_at_mark()
        self.machine.request(protocol.StartFetchLog())

    def sleep(self, testbed: Testbed, delay_ns: int, purpose: str) -> None:
        if 0 < self._warm_up_ns <= testbed.now - self.timeline[0].ns:
            self._warm_up_ns = 0
            self.mark()
            self.start_at_mark()
        super().sleep(testbed, delay_ns, purpose)

    def end_at_mark(self) -> None:
        super().end_at_mark()
        self.log = self.machine.request(protocol.StopFetchLog()).log


def record(session: Session, workload: str, options: Traffic) -> Recording:
    """The session's settings must have `is_profiled`."""
    duration_ns = round(options.seconds * SECOND)
    warm_up_ns = measured_ns(WORKLOADS[workload], options).start
    recorder = _LoggingRecorder(session.testbed, duration_ns, warm_up_ns)
    result = session.measure(workload, options, recorder)
    start, end = recorder.timeline[0], recorder.timeline[-1]
    busy_cycles = end.cycles - start.cycles - (end.idle_cycles - start.idle_cycles)
    return Recording(result, recorder.log, recorder.raw, busy_cycles)
