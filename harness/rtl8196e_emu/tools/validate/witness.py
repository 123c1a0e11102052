# SPDX-License-Identifier: MIT
"""A run that needs no firmware, and whose cycles change with anything that moves a row's.

A validation records it, so that a later checkout can tell whether that validation still holds.
"""

import dataclasses
from collections.abc import Mapping

from ...build import Artifacts
from ...run.session import Session
from ...spec.parameters import Value
from ...spec.workloads import Traffic
from ...testbed.settings import BoardSettings

_WORKLOADS = ("tcp-rx", "tcp-tx", "udp-rx")
_TRAFFIC = Traffic(seconds=0.2)


def witness(artifacts: Artifacts, parameters: Mapping[str, Value]) -> dict[str, int]:
    """The bundled guest's totals after a short run of each workload."""
    board = dataclasses.replace(BoardSettings.load(overrides=parameters), coherency_checker=False)
    with Session(artifacts, board) as session:
        session.boot()
        for workload in _WORKLOADS:
            session.measure(workload, _TRAFFIC)
        pause = session.testbed.board.machine.pause
    return {
        "cycles": pause.cycles,
        "idle_cycles": pause.idle_cycles,
        "instructions": pause.instructions,
    }
