# SPDX-License-Identifier: MIT
"""The command `bench`."""

import dataclasses
from typing import Any

import click

from .. import terminal
from ..bench.workloads import DEFAULT_WORKLOADS, TOOLS, WORKLOADS, BenchOptions
from ..result import WorkloadResult
from ..runner import Plan, Run, carry_out
from .boot_options import Number, boot_options

_DEFAULTS = BenchOptions()


@click.command()
@click.option(
    "--workload",
    "workloads",
    type=click.Choice(list(WORKLOADS)),
    multiple=True,
    default=DEFAULT_WORKLOADS,
    show_default=True,
    help="RX is into the board. May be given several times.",
)
@click.option(
    "--seconds",
    type=float,
    metavar="N",
    default=_DEFAULTS.seconds,
    show_default=True,
    help="Length of each workload in guest time.",
)
@click.option("--tool", type=click.Choice(TOOLS), default=_DEFAULTS.tool, show_default=True)
@click.option(
    "--streams",
    type=int,
    metavar="N",
    default=_DEFAULTS.streams,
    show_default=True,
    help="Parallel streams in each direction.",
)
@click.option(
    "--rate",
    metavar="50M",
    help="iperf's -b, for each direction.  [default for UDP: as on the real bench]",
)
@click.option("--length", type=int, metavar="BYTES", help="Size of a datagram, or of a TCP write.")
@click.option(
    "--before",
    metavar="CMD",
    multiple=True,
    help="Run this on the board before the first workload. May be given several times.",
)
@click.option(
    "--min-mbit", type=Number(min=0), metavar="N", help="Fail if any rate is below N Mbit/s."
)
@boot_options
def bench(
    plan: Plan,
    workloads: tuple[str, ...],
    before: tuple[str, ...],
    min_mbit: float | None,
    **iperf_options: Any,
) -> int:
    """Run iperf across the link."""
    options = BenchOptions(**iperf_options)
    for name in workloads:
        options.check(WORKLOADS[name])

    def job(run: Run) -> None:
        run.boot()
        if not all(run.execute("board", command) for command in before):
            return
        for name in workloads:
            with run.progress.step(f"Running {name} for {options.seconds:g} s with {options.tool}"):
                measured = run.session.measure(name, **dataclasses.asdict(options))
            run.result.workloads.append(measured)
            terminal.show(summary_line(measured))
            for complaint in complaints(measured, min_mbit):
                run.fail(f"{name}: {complaint}")

    return carry_out(plan, job)


def complaints(measured: WorkloadResult, min_mbit: float | None) -> list[str]:
    found = [measured.error] if measured.error else []
    for direction, rate in measured.rates.items():
        if min_mbit is not None and rate < min_mbit:
            found.append(f"{direction} {rate:g} Mbit/s is below --min-mbit {min_mbit:g}")
    return found


def summary_line(measured: WorkloadResult) -> str:
    protocol = "UDP" if WORKLOADS[measured.name].is_udp else "TCP"
    rates = [f"{direction} {rate:6.2f} Mbit/s" for direction, rate in measured.rates.items()]
    details = [f"CPU {measured.busy_percent:.0f}% busy"]
    if measured.cycles_per_frame is not None:
        details.append(f"{measured.cycles_per_frame:.0f} cycles/frame")
    if measured.loss_percent is not None:
        details.append(f"{measured.loss_percent:.1f}% lost")
    if measured.retransmits is not None:
        details.append(f"{measured.retransmits} retransmits")
    details += [f"{count} {name}" for name, count in measured.interface.items() if count]
    return f"{measured.name:9}  {protocol} {', '.join(rates) or 'failed'}  ({', '.join(details)})"
