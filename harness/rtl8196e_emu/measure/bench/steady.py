# SPDX-License-Identifier: MIT
"""The part of a workload that gives its steady rate.

A board's runs last 30 s or more, which hides how they start. TCP may stay some percent slow for
seconds, and iperf 2 takes as long to touch all its memory.
"""

from ...base.units import SECOND
from ...spec.workloads import Traffic, Workload

WARM_UP_SECONDS = 3.5
# The sender's clock starts a little before its data, and so runs out sooner.
END_MARGIN_SECONDS = 0.1
SHORTEST_SECONDS = 5.0
# With fewer, one write more or less would move the rate by over 2%.
_FEWEST_WRITES = 50


def shortest_steady_run(workload: Workload, traffic: Traffic) -> float:
    """In seconds."""
    writing = _FEWEST_WRITES * traffic.seconds_between_writes(workload)
    return max(SHORTEST_SECONDS, round(WARM_UP_SECONDS + writing, 2))


def has_steady_part(workload: Workload, traffic: Traffic) -> bool:
    return traffic.seconds >= shortest_steady_run(workload, traffic)


def measured_ns(workload: Workload, traffic: Traffic) -> range:
    """Since the first data: the steady part, or all of a run that is too short to have one."""
    if not has_steady_part(workload, traffic):
        return range(round(traffic.seconds * SECOND))
    end_seconds = traffic.seconds - END_MARGIN_SECONDS
    return range(round(WARM_UP_SECONDS * SECOND), round(end_seconds * SECOND))
