# SPDX-License-Identifier: MIT
"""Why a workload has failed, if it has."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from ...spec.workloads import FULL_DATAGRAM, Direction
from ...testbed.shell import Outcome
from .flow import Flow
from .iperf import Iperf, Reception
from .window import Counts

_KILLED = 128
# TCP's timeout doubles, so it may sleep as long again as the link was dead.
BACK_OFF = 2
# A CPU that sleeps less than this may drop datagrams anywhere.
_SPARE_TIME = 0.1
_MISSED_STREAMS = (
    "; an overloaded iperf 2 misses new streams, so try fewer, a lower --rate or iperf3"
)


@dataclass(frozen=True)
class Ending:
    """The first three go by "board" and "peer"."""

    clients: Mapping[str, Outcome]
    running_servers: Mapping[str, bool]
    socket_overflows: Mapping[str, int]
    receptions: Mapping[Direction, Reception]
    flow: Flow
    window: Counts
    # For how long injected faults can have kept data from flowing.
    outage_seconds: float


def explain_failure(iperf: Iperf, ending: Ending) -> str | None:
    causes = (_failures(iperf, ending, direction) for direction in iperf.workload.directions)
    return next((cause for each in causes for cause in each), None)


def _failures(iperf: Iperf, ending: Ending, direction: Direction) -> Iterator[str]:
    """Causes come before their symptoms."""
    options, flow, reception = iperf.options, ending.flow, ending.receptions[direction]
    name = direction.sender if direction.sender in ending.clients else "peer"
    client, seconds = ending.clients[name], flow.client_seconds[name]
    said = f"the {name}'s client said: {client.last_words}"
    is_cut_short = bool(client.exit) or seconds < options.seconds

    def died(end: str) -> str:
        role = "sender" if end == direction.sender else "receiver"
        return f"the {role} died: {iperf.program} on the {end} ended before its time"

    has_failed = is_cut_short or reception.streams < options.streams
    if client.exit > _KILLED:
        yield f"{died(name)}, after {seconds:.2f} s with status {client.exit}"
    server = "board" if name == "peer" else "peer"
    if has_failed and not ending.running_servers[server]:
        yield f"{died(server)}; {said}"
    if not reception.streams:
        moved = f"the board's DMA moved {ending.window.frames} frames"
        yield f"{options.tool} gave no {direction.upper()} rate, and {moved}; {said}"
    if reception.streams < options.streams:
        share = f"{reception.streams} of {options.streams} {direction.upper()} streams"
        misses = iperf.workload.is_udp and iperf.servers_report
        yield f"only {share} reported" + _MISSED_STREAMS * misses
    if is_cut_short:
        yield f"{died(name)}, after {seconds:.2f} s; {said}"
    silence = max(flow.longest_silence(direction), options.seconds - reception.seconds)
    tolerated = flow.tolerated_silence + BACK_OFF * ending.outage_seconds
    if silence >= tolerated:
        excuse = ", which no injected fault explains" if ending.outage_seconds else ""
        yield f"no data reached the {direction.receiver} for {silence:.1f} s{excuse}"
    if (vanished := options.seconds * _vanished_share(iperf, ending, direction)) >= tolerated:
        yield f"the datagrams of {vanished:.1f} s vanished inside the {direction.receiver}"
    if not reception.payload_bytes and not ending.outage_seconds:
        yield f"{iperf.program} on the {direction.receiver} read no data in the whole run"


def _vanished_share(iperf: Iperf, ending: Ending, direction: Direction) -> float:
    """Of all that were sent, those that passed the receiver's DMA and reached no socket."""
    reception, window = ending.receptions[direction], ending.window
    is_overloaded = direction is Direction.RX and window.idle_cycles < _SPARE_TIME * window.cycles
    has_fragments = (iperf.options.length or 0) > FULL_DATAGRAM
    if not reception.sent_datagrams or is_overloaded or has_fragments:
        return 0
    lost_on_the_way = max(0, reception.sent_datagrams - ending.flow.frames(direction))
    explained = lost_on_the_way + ending.socket_overflows[direction.receiver]
    return (reception.lost_datagrams - explained) / reception.sent_datagrams
