# SPDX-License-Identifier: MIT
"""Whole commands, as a user types them: from the script's start to its exit."""

import functools
import json
import shlex
from collections.abc import Sequence

from rtl8196e_emu.build import project_root

from . import host
from .checkouts import Checkout, Cost
from .context import Context
from .figures import Figure, Target, at_most, interleave, lowest, ratio

# Targets against another commit are meant for this one.
FIRST_RELEASE = "e51de92"

_DO_NOTHING = ("run", "--exec", "true")
_SLOW_LOOP = "tests/ab/slow-loop.patch"


def _warm_up(*checkouts: Checkout) -> None:
    """Build, load the programs into the host's page cache, and leave Python's compiled modules."""
    for checkout in checkouts:
        checkout.cost_of(_DO_NOTHING)


def _against(context: Context, limit: float) -> Target | None:
    return at_most(limit) if context.checkouts[-1].name == FIRST_RELEASE else None


def _on_one_core(context: Context, arguments: Sequence[str], limit: float | None) -> list[Figure]:
    """The CPU time in each checkout. `limit` is for their ratio."""
    contestants = {
        each.name: functools.partial(each.cost_of, arguments) for each in context.checkouts
    }
    _warm_up(*context.checkouts)
    with host.confined(context.cores[:1]):
        costs = interleave(contestants, context.scale.repeats, warm_up=False)
    figures = [lowest(name, [cost.cpu for cost in each], "CPU s") for name, each in costs.items()]
    target = _against(context, limit) if limit else None
    return [*figures, *(ratio(figures[0], earlier, target) for earlier in figures[1:])]


def _sending(context: Context, seconds: float) -> list[str]:
    arguments = ["bench", "--workload", "tcp-tx", "--seconds", f"{seconds:g}"]
    # The checker runs all the same, but its findings do not fail the command.
    arguments += ["--coherency", "warn"]
    if context.firmware_kernel:
        arguments += ["--kernel", str(context.firmware_kernel)]
    return arguments


def _wall_seconds(name: str, costs: Sequence[Cost], target: Target | None = None) -> Figure:
    return lowest(name, [cost.wall for cost in costs], "wall s", target)


def measure_start(context: Context) -> list[Figure]:
    figures, here = _on_one_core(context, _DO_NOTHING, 1 / 2), Checkout()
    costs = [here.cost_of(_DO_NOTHING) for _ in range(context.scale.repeats)]
    return [*figures, _wall_seconds("first-command", costs, at_most(5))]


def measure_sending(context: Context) -> list[Figure]:
    return _on_one_core(context, _sending(context, context.scale.sending_seconds), 2 / 3)


def measure_output(context: Context) -> list[Figure]:
    return _on_one_core(context, ["run", "--exec", f"seq {context.scale.output_lines}"], None)


def measure_concurrent(context: Context) -> list[Figure]:
    if len(context.cores) < 2:
        return []
    arguments, here = _sending(context, context.scale.concurrent_seconds), Checkout()
    contestants = {
        name: functools.partial(here.cost_of, arguments, copies)
        for name, copies in (("one", 1), ("two", 2))
    }
    _warm_up(here)
    costs = interleave(contestants, context.scale.repeats, warm_up=False)
    one, two = (_wall_seconds(*each) for each in costs.items())
    return [one, two, ratio(two, one, at_most(2.2))]


def _beside_bench(
    context: Context, arguments: Sequence[str], baseline: Checkout, target: Target | None
) -> list[Figure]:
    contestants = {
        "bench": functools.partial(baseline.cost_of, ["bench"]),
        arguments[0]: functools.partial(Checkout().cost_of, arguments),
    }
    _warm_up(Checkout(), baseline)
    costs = interleave(contestants, context.scale.repeats, warm_up=False)
    bench, other = (_wall_seconds(*each) for each in costs.items())
    return [bench, other, ratio(other, bench, target)]


def measure_check(context: Context) -> list[Figure]:
    return _beside_bench(context, ["check"], Checkout(), at_most(20))


def measure_ab(context: Context) -> list[Figure]:
    driver, result = str(project_root() / "linux-driver"), context.folder / "ab.json"
    slower = ["--driver-patch", str(project_root() / _SLOW_LOOP)]
    Checkout().cost_of(["build", *slower])
    arguments = ["ab", driver, driver, "--workload", "tcp-tx", "--b-args", shlex.join(slower)]
    arguments += [*context.scale.ab_options, "--json", str(result)]
    figures = _beside_bench(context, arguments, context.checkouts[-1], _against(context, 30))
    [verdict] = json.loads(result.read_text())["ab"]
    reach = (verdict["high_percent"] - verdict["low_percent"]) / 2
    return [*figures, Figure("interval", reach, "% each way", at_most(0.5))]
