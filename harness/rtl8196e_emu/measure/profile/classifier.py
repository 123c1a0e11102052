# SPDX-License-Identifier: MIT
"""The phase of an instruction, found by walking its call stack from the root."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from .code_map import CodeMap, Function, virtual
from .phases import Phases, Rule, RuleKind
from .raw import StackNode

USER, SOFTIRQ = "user", "softirq"
_ROOT_PHASES = {
    "thread": "other_kernel",
    "exception": "other_kernel",
    "syscall": "syscall",
    "interrupt": "hard_irq",
}


@dataclass(frozen=True, eq=False)
class Place:
    """Addresses of one function that the same rules match. The outermost rule comes first."""

    function: Function
    rules: tuple[Rule, ...]


class State(NamedTuple):
    """`share` is the line of `top` that gets the cycle, which no deeper phase changes."""

    phase: str
    share: str


class Classifier:
    def __init__(self, phases: Phases, code: CodeMap, nodes: Mapping[int, StackNode]) -> None:
        self._code = code
        self._nodes = nodes
        self._parents = phases.parents
        self.lineages = {name: phases.lineage(name) for name in phases.parents}
        # Parents first, so that one address can enter a phase and its child.
        self._rules = sorted(phases.rules, key=lambda rule: len(self.lineages[rule.phase]))
        self._range_rules = [rule for rule in self._rules if rule.kind is RuleKind.RANGES]
        self._label_rules = [
            (rule, code.after_label(rule.pattern, rule.label)) for rule in self._rules if rule.label
        ]
        self._intern = functools.cache(Place)
        self._rules_naming = functools.cache(self._find_rules_naming)
        self.place = functools.cache(self._find_place)
        self.state = functools.cache(self._find_state)

    def phases_entered(self, stack: int) -> set[str]:
        """The phases that the call which made `stack` starts."""
        node = self._nodes[stack]
        before = self._state_of_caller(node)
        if node.parent is None:
            return {before.phase} if node.context in ("interrupt", "syscall") else set()
        if node.target is None:
            return set()
        return self._phases_starting(before, node.target)

    def phases_entered_by_tail_call(self, stack: int, address: int) -> set[str]:
        target = self._nodes[stack].target
        assert target is not None
        return self._phases_starting(self.state(stack, self.place(target, False)), address)

    def _phases_starting(self, before: State, function: int) -> set[str]:
        after = self._apply(before, self.place(function, False))
        return set(self.lineages[after.phase]) - set(self.lineages[before.phase])

    def _find_rules_naming(self, function: str) -> list[Rule]:
        by_name = (
            rule for rule in self._rules if rule.kind in (RuleKind.SYMBOLS, RuleKind.CALLEES)
        )
        return [rule for rule in by_name if rule.matches(function)]

    def _find_place(self, address: int, with_inlined: bool = True) -> Place:
        function = self._code.functions[address]
        rules = list(self._rules_naming(function.name))
        if with_inlined:
            rules += [rule for rule, addresses in self._label_rules if address in addresses]
            for source in reversed(self._code.sources(address)[:-1]):
                rules += self._rules_naming(source.function)
        rules += [rule for rule in self._range_rules if virtual(address) in rule.addresses]
        return self._intern(function, tuple(rules))

    def _find_state(self, stack: int, place: Place) -> State:
        node = self._nodes[stack]
        if node.context == "tlb-refill" and node.parent is not None and node.target is None:
            return self._state_of_caller(node)
        state = self._state_of_caller(node)
        if node.target is not None:
            called = self.place(node.target, False)
            # After a tail call, the function that was called is still on its way.
            if called.function != place.function:
                state = self._apply(state, called)
        return self._apply(state, place)

    def _state_of_caller(self, node: StackNode) -> State:
        if node.parent is None or node.is_alignment_trap:
            share = "hardirq" if node.context == "interrupt" else "system"
            return State(_ROOT_PHASES[node.context], share)
        return self.state(node.parent, self.place(node.site))

    def _apply(self, state: State, place: Place) -> State:
        phase, share = state
        for rule in place.rules:
            parent = self._parents[rule.phase]
            if rule.kind is RuleKind.CALLEES:
                applies = parent == phase
            else:
                applies = parent is None or parent in self.lineages[phase]
            if applies:
                phase = rule.phase
                if phase in (USER, SOFTIRQ):
                    share = phase
        return State(phase, share)
