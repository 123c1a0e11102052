# SPDX-License-Identifier: MIT
"""Chrome's JSON trace format, which Perfetto opens. Times are the guest's, from power-on."""

import json
from collections.abc import Iterator, Mapping, Sequence

from ...base.units import SECOND
from ...measure.profile.recorder import EXCERPT_STEP_NS
from ...run.profiler import Profiled

Event = dict[str, object]

_BOARD = 1
_WORKLOADS, _PHASES, _CALLS = 1, 2, 3
_TRACKS = {_WORKLOADS: "workloads", _PHASES: "phases (excerpt)", _CALLS: "calls (excerpt)"}
_COUNTERS = {
    "rx_mbit_s": ("RX", "Mbit/s"),
    "tx_mbit_s": ("TX", "Mbit/s"),
    "busy_percent": ("CPU busy", "%"),
    "rx_ring_occupancy": ("RX ring", "slots"),
    "tx_ring_occupancy": ("TX ring", "slots"),
}


def perfetto_trace(workloads: Mapping[str, Profiled]) -> str:
    events = [_event("M", "process_name", 0, args={"name": "RTL8196E"})]
    for track, name in _TRACKS.items():
        events.append(_event("M", "thread_name", 0, tid=track, args={"name": name}))
    for label, profiled in workloads.items():
        events += _workload_events(label, profiled)
    lines = ",\n".join(map(json.dumps, events))
    return f'{{"displayTimeUnit": "ns", "traceEvents": [\n{lines}\n]}}\n'


def _event(kind: str, name: str, ns: int, **more: object) -> Event:
    return {"ph": kind, "name": name, "ts": ns / 1000, "pid": _BOARD, **more}


def _workload_events(label: str, profiled: Profiled) -> Iterator[Event]:
    result, account = profiled.result, profiled.account
    assert result.profile
    unit = "cycles_per_frame" if result.tool else "cycles"
    phases = {phase.name: getattr(phase, unit) for phase in result.phases}
    yield _event("B", label, profiled.start_ns, tid=_WORKLOADS, args={unit: phases})
    ns = profiled.start_ns
    for point in result.profile.timeline:
        for field, (name, unit) in _COUNTERS.items():
            if (value := getattr(point, field)) is not None:
                yield _event("C", name, ns, args={unit: value})
        ns = profiled.start_ns + round(point.seconds * SECOND)
    for name, unit in _COUNTERS.values():
        yield _event("C", name, ns, args={unit: 0})
    yield _event("E", label, ns, tid=_WORKLOADS)

    times = [sample.ns for sample in profiled.excerpt]
    places = [(sample.stack, sample.pc) for sample in profiled.excerpt]
    lineages = [account.phases.lineage(account.phase_at(*place))[::-1] for place in places]
    yield from _slices(_PHASES, times, lineages)
    yield from _slices(_CALLS, times, [account.frame_at(*place).path for place in places])


def _slices(track: int, times: list[int], stacks: Sequence[Sequence[str]]) -> Iterator[Event]:
    """A slice lasts while the samples agree on it and on all around it."""
    if not times:
        return
    open_names: list[str] = []
    for ns, stack in zip([*times, times[-1] + EXCERPT_STEP_NS], [*stacks, ()], strict=True):
        while open_names != list(stack[: len(open_names)]):
            yield _event("E", open_names.pop(), ns, tid=track)
        for name in stack[len(open_names) :]:
            open_names.append(name)
            yield _event("B", name, ns, tid=track)
