# SPDX-License-Identifier: MIT
"""Recording a stretch of guest time that no traffic bounds: a command's, or the boot's."""

import contextlib
from collections.abc import Callable, Iterator

from ...base.errors import EmulatorError, RebootedError, RunError
from ...testbed.testbed import Testbed, Watcher
from ..records.workload import WorkloadResult
from .recorder import TIMELINE_POINTS, Recorder


class Stretch(Recorder, Watcher):
    """It lies within its block: from when it `may_start` until it `is_over`."""

    def __init__(
        self,
        testbed: Testbed,
        may_start: Callable[[], bool] = lambda: True,
        is_over: Callable[[], bool] = lambda: False,
    ) -> None:
        super().__init__(testbed, 0, with_excerpt=False)
        self.has_ended = False
        self._error: str | None = None
        self._testbed = testbed
        self._may_start = may_start
        self._is_over = is_over

    @contextlib.contextmanager
    def recording(self) -> Iterator[None]:
        """Where a guest hangs or dies, its cycles so far are worth having too."""
        if self._may_start():
            self.ring()
        try:
            with self._testbed.watched_by(self):
                yield
        except EmulatorError:
            raise
        except RunError as error:
            self._end(None if isinstance(error, RebootedError) else str(error))
            raise
        self._end()

    @property
    def due_ns(self) -> int | None:
        if self.has_ended:
            return None
        if not self.timeline:
            return self._testbed.now if self._may_start() else None
        return self._testbed.now if self._is_over() else self.timeline[-1].ns + self._step_ns

    def ring(self) -> None:
        if not self.timeline:
            self.mark()
            self.start_at_mark()
        elif self._is_over():
            self._end()
        else:
            self.timeline.append(self._instant())
            # Its length is not known ahead, so the steps grow with it.
            if len(self.timeline) > 2 * TIMELINE_POINTS:
                self.timeline, self._step_ns = self.timeline[::2], 2 * self._step_ns

    def result(self, name: str, cpu_mhz: float, command: str | None = None) -> WorkloadResult:
        start, end = self.timeline[0], self.timeline[-1]
        idle = (end.idle_cycles - start.idle_cycles) / (end.cycles - start.cycles or 1)
        return WorkloadResult(
            name=name,
            command=command,
            tool=None,
            # The CPU stops some cycles after the instant of a pause, and those are counted.
            seconds=(end.cycles - start.cycles) / (cpu_mhz * 1e6),
            streams=0,
            rate=None,
            length=None,
            rx_mbit_s=None,
            tx_mbit_s=None,
            loss_percent=None,
            frames=0,
            cycles_per_frame=None,
            busy_percent=round(100 * (1 - idle), 2),
            retransmits=None,
            interface={},
            error=self._error,
        )

    def _end(self, error: str | None = None) -> None:
        if self.timeline and not self.has_ended:
            self.mark()
            self.end_at_mark()
            self.has_ended, self._error = True, error
