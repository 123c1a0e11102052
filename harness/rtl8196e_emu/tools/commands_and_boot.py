# SPDX-License-Identifier: MIT
"""What `profile` accounts for besides traffic: the boot, and commands."""

import contextlib
import dataclasses
from collections.abc import Callable

from ..measure.profile.recorder import Recorder
from ..measure.profile.stretch import Stretch
from ..measure.records.workload import BOOT, EXEC, LOADER, WorkloadResult
from ..run.plan import Plan
from ..run.run import Run
from ..run.session import Session
from ..testbed.testbed import Watcher

# Gets each stretch that was recorded, even if an error then ends the run.
Keep = Callable[[WorkloadResult, Recorder], None]


class _Handover(Watcher):
    """Whether the loader has started the kernel. The session learns that at the end of a slice."""

    def __init__(self, session: Session) -> None:
        self.is_past = False
        self._session = session

    def observe(self, now_ns: int) -> None:
        self.is_past |= self._session.loader_cycles[-1].stop < self._session.totals.cycles


def names_of_boot(plan: Plan) -> list[str]:
    return [LOADER, BOOT] if plan.settings.startup.has_loader else [BOOT]


def profile_boot(run: Run, keep: Keep) -> None:
    session, testbed = run.session, run.session.testbed

    def is_at_prompt() -> bool:
        return testbed.board.health.booted or testbed.board.health.in_loader

    stretches = {BOOT: Stretch(testbed, is_over=is_at_prompt)}
    if LOADER in names_of_boot(run.plan):
        testbed.watch(handover := _Handover(session))
        loader = Stretch(testbed, is_over=lambda: handover.is_past or is_at_prompt())
        boot = Stretch(testbed, lambda: loader.has_ended and not is_at_prompt(), is_at_prompt)
        stretches = {LOADER: loader, BOOT: boot}
    try:
        with contextlib.ExitStack() as recordings:
            for stretch in stretches.values():
                recordings.enter_context(stretch.recording())
            run.boot()
    finally:
        for name, stretch in stretches.items():
            if stretch.has_ended:
                keep(stretch.result(name, session.cpu_mhz), stretch)


def profile_command(run: Run, command: str, keep: Keep) -> bool:
    """Return whether it succeeded."""
    stretch = Stretch(run.session.testbed)
    try:
        return run.execute("board", command, stretch.recording())
    finally:
        if stretch.has_ended:
            measured = stretch.result(EXEC, run.session.cpu_mhz, command)
            if status := run.result.commands[-1].exit:
                measured = dataclasses.replace(measured, error=f"status {status}")
            keep(measured, stretch)
