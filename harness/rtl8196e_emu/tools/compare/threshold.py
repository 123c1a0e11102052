# SPDX-License-Identifier: MIT
"""`compare --threshold`: B passes only if sound runs of the same work show that it is no worse."""

from collections.abc import Iterator, Sequence

from ...measure.records.workload import ALL_BUSY_CYCLES, ALL_CYCLES, BUSY_CYCLES
from .comparison import Change, Comparison, WorkloadChanges, differences

_RATES = ("rx_mbit_s", "tx_mbit_s")
_WATCHED = (*_RATES, BUSY_CYCLES, ALL_CYCLES, ALL_BUSY_CYCLES)


def obstacles(comparison: Comparison, phases: Sequence[str]) -> Iterator[str]:
    """What no threshold can pass."""
    before, after = comparison.before, comparison.after
    for side in (before, after):
        if not side.origin.passed:
            yield f"{side.path} has status {side.origin.ending}"
        for label, stored in side.workloads.items():
            if stored.error and side.origin.passed:
                yield f"{side.path}: {label} failed: {stored.error}"
    if before.origin.timing != after.origin.timing:
        yield f"the runs are not alike: timing: {before.origin.timing} -> {after.origin.timing}"
    yield from (
        f"{after.path} has no {each}" for each in before.workloads if each not in after.workloads
    )
    for workload in comparison.workloads:
        options = (side.workloads[workload.label].options for side in (before, after))
        for difference in differences(*options):
            yield f"{workload.label}: the workloads are not alike: {difference}"
        yield from _missing_figures(comparison, workload)
        yield from _missing_phases(comparison, workload, phases)


def regressions(
    comparison: Comparison, percent: float, phases: Sequence[str]
) -> Iterator[tuple[WorkloadChanges, Change]]:
    """The mean rates that fell, and the mean costs that rose, by more than `percent`."""
    for workload in comparison.workloads:
        watched = [(each, 1) for each in workload.groups["phases"] if each.name in phases]
        watched += [
            (each, -1 if each.name in _RATES else 1)
            for each in workload.groups["figures"]
            if each.name in _WATCHED
        ]
        for change, sign in watched:
            if round(sign * (change.percent or 0), 9) > percent:
                yield workload, change


def _missing_figures(comparison: Comparison, workload: WorkloadChanges) -> Iterator[str]:
    label, before, after = workload.label, comparison.before, comparison.after
    watched = [each for each in workload.groups["figures"] if each.name in _WATCHED]
    if workload.has_traffic and not any(each.name in _RATES for each in watched):
        yield f"neither result has a rate for {label} from every run"
    for change in watched:
        for side, mean in ((before, change.before), (after, change.after)):
            if mean is None:
                yield f"{side.path} has no {change.name} for {label} from every run"
        baseline = before.workloads[label].samples["figures"].get(change.name, ())
        if change.name in _RATES and 0 in baseline:
            yield f"{before.path} is no baseline: {label} has a run with {change.name} 0"


def _missing_phases(
    comparison: Comparison, workload: WorkloadChanges, phases: Sequence[str]
) -> Iterator[str]:
    changes = {each.name: each for each in workload.groups["phases"] if each.percent is not None}
    found = {each.name for other in comparison.workloads for each in other.groups["phases"]}
    runs = [side.workloads[workload.label].samples["phases"] for side in comparison.sides.values()]
    for name in phases:
        if name not in changes:
            # An inlined function is found only in the workloads in which it runs.
            if name in found and all(name in each and not any(each[name]) for each in runs):
                continue
            why = " ".join(workload.omissions) or "Its code was not found; see --phases."
            yield f"{workload.label}: --phase {name} cannot be checked. {why}"
        elif changes[name].before and not changes[name].after:
            yield (
                f"{workload.label}: {name} has cycles in {comparison.before.path} and none in "
                f"{comparison.after.path}; its work may have moved to other functions"
            )
