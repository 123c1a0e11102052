# SPDX-License-Identifier: MIT
"""The runs of `ab`: each side once as it was linked, and then pairs until the answer is clear."""

import contextlib
import functools
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...base import seeds
from ...base.errors import InputError, Status
from ...base.reporting import Reporter
from ...measure.bench.steady import has_steady_part, shortest_steady_run
from ...measure.bench.summary import summary_line
from ...measure.records.ab import SLOWER, AbResult, AbSide, Baseline
from ...measure.records.workload import BUSY_CYCLES
from ...run.diagnosis import diagnosis
from ...run.plan import prepared
from ...run.result import Failure, Result
from ...run.verdict import adopt
from ...spec.workloads import WORKLOADS
from ..compare.intervals import RISK
from ..workers import in_processes
from .estimate import FIRST_PAIRS, deciding_figures, estimate, hides_changes, usual_pairs
from .kernel_map import KernelMap
from .report import change_text, figure_text
from .request import AbRequest
from .sampling import Sample, as_linked, relinked

_DECIMALS = 4


class AbCampaign:
    def __init__(self, request: AbRequest, reporter: Reporter) -> None:
        self._request = request
        self._reporter = reporter
        self._workloads = list(dict.fromkeys(request.bench.workload))
        # All verdicts of one command share one risk.
        self._risk = RISK / sum(len(WORKLOADS[name].directions) for name in self._workloads)
        self._sides = [replace(side, plan=prepared(side.plan, reporter)) for side in request.sides]

    def carry_out(self) -> Result:
        """The result is that of B as it was linked, with the problems of all runs."""
        self._warn_of_short_runs()
        linked = self._run_as_linked()
        baseline, first = (sample.result for sample in linked[self._workloads[0]])
        result = replace(
            first,
            status=Status.OK,
            error=None,
            workloads=[each for _, b in linked.values() for each in b.result.workloads],
            findings=[],
            ab_baseline=Baseline(
                images=baseline.images,
                kernel_options=baseline.kernel_options,
                timing=baseline.timing,
                parameters=baseline.parameters,
            ),
        )
        for pair in linked.values():
            for side, sample in zip(self._sides, pair, strict=True):
                self._adopt(result, sample, side.name)
        for workload, pair in linked.items():
            if not result.error:
                result.ab += self._decide(workload, pair, result)
        if not result.error and (failure := next(self._past_threshold(result.ab), None)):
            result.status, result.error = Status.FAILED, Failure(failure)
        return result

    def _warn_of_short_runs(self) -> None:
        for name in self._workloads:
            if not all(has_steady_part(WORKLOADS[name], side.bench) for side in self._sides):
                least = max(shortest_steady_run(WORKLOADS[name], s.bench) for s in self._sides)
                self._reporter.warn(f"{name}: runs of under {least:g} s measure its start too")

    def _run_as_linked(self) -> dict[str, list[Sample]]:
        runs = [(side, workload) for workload in self._workloads for side in self._sides]
        linked: dict[str, list[Sample]] = {workload: [] for workload in self._workloads}
        self._reporter.tell("Running both sides as they were linked")
        jobs = [functools.partial(as_linked, *run) for run in runs]
        with contextlib.closing(in_processes(jobs, self._request.bench.jobs)) as samples:
            for (side, workload), sample in zip(runs, samples, strict=True):
                linked[workload].append(sample)
                for measured in sample.result.workloads:
                    self._reporter.tell(f"{side.name}: {summary_line(measured)}")
        return linked

    def _adopt(self, result: Result, sample: Sample, label: str) -> None:
        """Tells of the first run that has failed, or of a graver one."""
        error = result.error
        adopt(result, sample.result, label)
        if result.error is not error and (text := diagnosis(sample.result)):
            self._reporter.tell(text)

    def _decide(self, workload: str, linked: Sequence[Sample], result: Result) -> list[AbResult]:
        self._refuse_spinning(workload, linked)
        kernels = [sample.kernel for sample in linked if sample.kernel]
        runs = [
            (side, kernel, seed)
            for seed in seeds.consecutive(result.seed, self._request.bench.repeat)
            for side, kernel in zip(self._sides, kernels, strict=True)
        ]
        jobs = [
            functools.partial(
                relinked, side, workload, kernel, seed, is_profiled=seed == result.seed
            )
            for side, kernel, seed in runs
        ]
        taken: list[Sample] = []
        decided: list[AbResult] = []
        with contextlib.closing(in_processes(jobs, self._request.bench.jobs)) as samples:
            for (side, _, seed), sample in zip(runs, samples, strict=True):
                self._adopt(result, sample, f"{side.name}, in the layouts of seed {seed}")
                if result.error:
                    return []
                taken.append(sample)
                pairs, is_odd = divmod(len(taken), 2)
                if is_odd or pairs < 2:
                    continue
                decided = list(self._results(workload, linked, kernels, taken))
                for each in decided:
                    self._reporter.tell(
                        f"{workload}, {pairs} runs a side: {figure_text(each)} {change_text(each)}"
                    )
                if pairs >= FIRST_PAIRS and all(map(self._is_narrow, decided)):
                    break
        return decided

    def _refuse_spinning(self, workload: str, linked: Sequence[Sample]) -> None:
        benches = (side.bench for side in self._sides)
        offers = (each.streams * each.offered_bit_s(WORKLOADS[workload]) / 1e6 for each in benches)
        if all(map(hides_changes, (sample.figures for sample in linked), offers)):
            raise InputError(
                f"{workload}: both sides reach --rate and never idle, so no figure can show a "
                "change; iperf 2 spins while it waits, so leave out --rate or give --tool iperf3"
            )

    def _is_narrow(self, decided: AbResult) -> bool:
        return decided.high_percent - decided.low_percent <= 2 * self._request.within

    def _results(
        self,
        workload: str,
        linked: Sequence[Sample],
        kernels: Sequence[KernelMap],
        taken: Sequence[Sample],
    ) -> Iterator[AbResult]:
        runs = taken[::2], taken[1::2]
        for figure in deciding_figures(*([each.figures for each in side] for side in runs)):
            usual = usual_pairs(*(_values(figure, side) for side in runs))
            a, b = (
                _side_result(figure, linked[side], runs[side], usual, kernels[1 - side])
                for side in (0, 1)
            )
            found = estimate(a.values, b.values, self._risk)
            yield AbResult(
                workload=workload,
                figure=figure,
                change_percent=round(found.change, _DECIMALS),
                low_percent=round(found.change - found.margin, _DECIMALS),
                high_percent=round(found.change + found.margin, _DECIMALS),
                verdict=found.verdict(figure, self._request.within),
                a=a,
                b=b,
            )

    def _past_threshold(self, decided: Sequence[AbResult]) -> Iterator[str]:
        if (threshold := self._request.options.threshold) is None:
            return
        for each in decided:
            change = f"{each.workload}: {figure_text(each)} {change_text(each)}"
            worst = max(map(each.loss_percent, (each.low_percent, each.high_percent)))
            if each.verdict == SLOWER and each.loss_percent(each.change_percent) > threshold:
                yield f"{change} is past --threshold {threshold:g}"
            elif not self._is_narrow(each) and worst > threshold:
                yield f"{change} may be past --threshold {threshold:g}; give a higher --repeat"


def _values(figure: str, runs: Sequence[Sample]) -> list[float]:
    return [round(run.figures[figure], _DECIMALS) for run in runs]


def _side_result(
    figure: str, linked: Sample, runs: Sequence[Sample], usual: Sequence[int], other: KernelMap
) -> AbSide:
    values = _values(figure, runs)
    busy_cycles = statistics.fmean(runs[n].figures[BUSY_CYCLES] for n in usual)
    shared, profiled = {function.key for function in other.functions}, runs[0]
    changed = sorted(profiled.cycles.keys() - shared, key=lambda key: (-profiled.cycles[key], key))
    return AbSide(
        mean=round(statistics.fmean(values[n] for n in usual), _DECIMALS),
        values=values,
        as_linked=round(linked.figures[figure], _DECIMALS),
        busy_cycles_per_frame=round(busy_cycles, 1),
        changed_code_cycles_per_frame=round(sum(profiled.cycles[key] for key in changed), 1),
        changed_functions=[profiled.names[key] for key in changed if key in profiled.names],
    )
