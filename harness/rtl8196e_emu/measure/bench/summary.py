# SPDX-License-Identifier: MIT
"""A workload's result in one line."""

from ...spec.workloads import WORKLOADS, Traffic
from ..records.workload import WorkloadResult
from .steady import shortest_steady_run


def summary_line(measured: WorkloadResult) -> str:
    if not measured.tool:
        cycles = f"{measured.profile.cycles} cycles in " if measured.profile else ""
        busy = f"CPU {measured.busy_percent:.0f}% busy"
        return f"{measured.name:9}  {cycles}{measured.seconds:.3f} s  ({busy})"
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
    line = f"{measured.name:9}  {protocol} {', '.join(rates) or 'failed'}  ({', '.join(details)})"
    return f"{line}; {steady_text(measured)}" if rates else line


def steady_text(measured: WorkloadResult) -> str:
    if rates := measured.steady_rates:
        return "steady " + ", ".join(f"{way} {rate:.2f}" for way, rate in rates.items())
    assert measured.tool
    traffic = Traffic(tool=measured.tool, rate=measured.rate, length=measured.length)
    seconds = shortest_steady_run(WORKLOADS[measured.name], traffic)
    return f"too short for a steady rate, which takes {seconds:g} s"
