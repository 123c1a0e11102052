# SPDX-License-Identifier: MIT
"""Running a workload and accounting for its cycles."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..base.units import SECOND
from ..images.symbols import Symbols, source_name
from ..images.user_programs import UserPrograms
from ..measure.profile.account import Account
from ..measure.profile.advice import Adviser
from ..measure.profile.code_map import CodeMap, function_entries
from ..measure.profile.figures import with_figures
from ..measure.profile.icache import icache_view
from ..measure.profile.phases import Phases
from ..measure.profile.recorder import Recorder, StackSample
from ..measure.profile.user_code import UserCode
from ..measure.records.workload import LOADER, WorkloadResult
from ..spec.workloads import Traffic
from .guest_programs import programs_of
from .session import Session

_DRIVER_PHASES = ("start_xmit", "napi_poll")


@dataclass(frozen=True)
class Profiled:
    """A workload's result, and the detail that only the reports show."""

    result: WorkloadResult
    account: Account
    start_ns: int
    excerpt: Sequence[StackSample]


class Profiler:
    """Measures on a session, whose settings have `is_profiled`.

    `inputs` are the run's files on the host, among which are its programs.
    """

    def __init__(
        self,
        session: Session,
        phases: Phases | None = None,
        *,
        with_excerpt: bool = False,
        inputs: Sequence[Path] = (),
    ) -> None:
        self.session = session
        self._given_phases = phases or Phases()
        self._with_excerpt = with_excerpt
        self._inputs = inputs
        self._inlined_names: set[str] = set()
        self._missing_labels: dict[str, str] = {}

    def measure(self, workload: str, traffic: Traffic) -> Profiled:
        """As `Session.measure`, and to the same cycle."""
        session = self.session
        duration_ns = round(traffic.seconds * SECOND)
        recorder = Recorder(session.testbed, duration_ns, with_excerpt=self._with_excerpt)
        return self.account_for(session.measure(workload, traffic, recorder), recorder)

    def account_for(self, measured: WorkloadResult, recorder: Recorder) -> Profiled:
        session, user = self.session, UserCode(recorder.raw, self._programs)
        raw, evictions = user.raw, user.evictions(recorder.evictions)
        excerpt = [
            StackSample(sample.ns, *user.place(sample.stack, sample.pc))
            for sample in recorder.excerpt
            if sample.stack in recorder.raw.nodes
        ]
        executed = raw.addresses()
        addresses = executed | evictions.addresses() | {sample.pc for sample in excerpt}
        # A boot loader's code may have the kernel's addresses.
        is_loader = measured.name == LOADER
        entries = raw.targets() | (set() if is_loader else self._function_entries)
        code = CodeMap(Symbols() if is_loader else session.symbols, addresses, entries, user.spaces)
        self._inlined_names |= {each.function for pc in addresses for each in code.sources(pc)}
        self._note_missing_labels(code)
        account = Account(raw, code, self._phases)
        icache = icache_view(evictions, code, executed, session.parameters)
        advice = Adviser(account, measured.frames).advice(
            raw, evictions, icache, session.parameters
        )
        result = with_figures(measured, account, recorder.timeline, session.cpu_mhz, icache, advice)
        return Profiled(result, account, recorder.timeline[0].ns, excerpt)

    def warnings(self) -> Iterator[str]:
        """What keeps phases empty, as far as the workloads so far show."""
        symbols = self.session.symbols
        names = {symbol.name for symbol in symbols.all if symbol.is_code} | self._inlined_names
        if not symbols:
            yield "the kernel has no symbols or kallsyms, so most phases stay empty; see --symbols"
        for phase in _DRIVER_PHASES if symbols else ():
            rules = [rule for rule in self._phases.rules if rule.phase == phase]
            if not any(rule.addresses or any(map(rule.matches, names)) for rule in rules):
                yield f"found no function for phase {phase}; name your driver's with --phases"
        for rule in self._phases.rules:
            if rule.user_file and rule.pattern and not any(map(rule.matches, names)):
                yield f"{rule.user_file}: phase {rule.phase}: found no function {rule.pattern}"
        for label, phase in self._missing_labels.items():
            yield (
                f"phase {phase}: found no code after the label {label}, so other phases have its "
                "cycles; labels need full debug information"
            )

    def _note_missing_labels(self, code: CodeMap) -> None:
        ran = {source_name(function.name) for function in code.functions.values()}
        # Ranges stand in for the labels of an image without debug information.
        by_range = {rule.phase for rule in self._phases.rules if rule.addresses}
        for rule in self._phases.rules:
            expected = rule.label and rule.pattern in ran and rule.phase not in by_range
            if expected and not code.after_label(rule.pattern, rule.label):
                self._missing_labels[f"{rule.pattern}:{rule.label}"] = rule.phase

    @functools.cached_property
    def _phases(self) -> Phases:
        return self._given_phases.for_kernel(self.session.kernel.digest)

    @functools.cached_property
    def _programs(self) -> UserPrograms:
        return programs_of(self.session, self._inputs)

    @functools.cached_property
    def _function_entries(self) -> set[int]:
        return function_entries(self.session.kernel)
