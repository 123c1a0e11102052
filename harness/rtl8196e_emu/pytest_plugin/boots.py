# SPDX-License-Identifier: MIT
"""Boots once for each set of options. Under xdist the workers share that boot."""

import contextlib
import dataclasses
import fcntl
import functools
from dataclasses import dataclass
from pathlib import Path

from ..api.rig import CONSOLE_LOG, Rig
from ..build.cache import key_of
from ..cli.options import plan_from_words
from ..errors import RunError
from ..outputs import Output
from ..runner import Plan
from ..snapshot.file import Snapshot
from ..snapshot.resuming import Resume
from ..snapshot.saving import take_snapshot

_KEPT_IN_MEMORY = 4
_LOG_PART = "boot-console.log"


@dataclass(frozen=True)
class Boot:
    """How to get a booted board. `console` is what it has printed before `plan` starts."""

    plan: Plan
    console: bytes = b""


class Boots:
    def __init__(self, shared_folder: Path | None) -> None:
        self._shared_folder = shared_folder
        self.get = functools.lru_cache(_KEPT_IN_MEMORY)(self._get)

    def _get(self, words: tuple[str, ...], profile: bool) -> Boot:
        plan = plan_from_words(words)
        # These have to see the whole run.
        if plan.resume or plan.attachments or plan.outputs:
            return Boot(plan)
        try:
            snapshot = self._shared(plan, profile, key_of(words, profile))
        except RunError:
            # Each test then boots for itself, and fails with all its evidence.
            return Boot(plan)
        resumed = dataclasses.replace(plan, resume=Resume(snapshot), variant=None, watches=())
        return Boot(resumed, snapshot.parts[_LOG_PART])

    def _shared(self, plan: Plan, profile: bool, key: str) -> Snapshot:
        if not self._shared_folder:
            return _boot(plan, profile)
        path = self._shared_folder / f"rtl8196e-{key}.snapshot"
        with path.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not path.exists():
                with Output(path) as output:
                    _boot(plan, profile).write(output.file)
                    output.publish()
        return Snapshot.read(path)


def _boot(plan: Plan, profile: bool) -> Snapshot:
    with contextlib.closing(Rig(plan, profile=profile, capture=False)) as rig:
        rig.boot()
        snapshot = take_snapshot(rig.session)
        log = rig.files[CONSOLE_LOG]
        log.seek(0)
        return dataclasses.replace(snapshot, parts={**snapshot.parts, _LOG_PART: log.read()})
