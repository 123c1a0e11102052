# SPDX-License-Identifier: MIT
"""The command lines of the two iperf versions, and what their reports say."""

import abc
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ...spec.workloads import DEFAULT_DATAGRAM, Direction, Traffic, Workload
from ...testbed.network import ADDRESSES
from ...testbed.peer import MOST_UNBOUNDED_STREAMS
from .steady import END_MARGIN_SECONDS, WARM_UP_SECONDS, has_steady_part


@dataclass(frozen=True)
class Reception:
    """What the receiving program of one direction reports. Its clock may have started late."""

    streams: int
    payload_bytes: float
    seconds: float
    lost_datagrams: int = 0
    sent_datagrams: int = 0
    # Only if the program has reported on parts of the run.
    steady_mbit_s: float | None = None


class Iperf(abc.ABC):
    """One workload in one iperf version. Commands and outputs are keyed by "board" or "peer"."""

    program: str
    port: int
    # Whether the figures are in the servers' output, and not in the clients'.
    servers_report: bool
    # Whether a receiver counts what comes after the time is up.
    counts_late_data: bool

    def __init__(self, workload: Workload, options: Traffic) -> None:
        self.workload = workload
        self.options = options

    @property
    def all_streams(self) -> int:
        return self.options.streams * len(self.workload.directions)

    @property
    def peer_shares_buffers(self) -> bool:
        return not self.workload.is_udp and self.all_streams > MOST_UNBOUNDED_STREAMS

    @property
    def peer_reads_in_batches(self) -> bool:
        """That takes the peer's own build of the program."""
        return False

    @abc.abstractmethod
    def servers(self) -> dict[str, str]: ...

    @abc.abstractmethod
    def clients(self) -> dict[str, str]: ...

    @abc.abstractmethod
    def parse(self, direction: Direction, outputs: Mapping[str, str]) -> Reception:
        """Return the figures of the streams that have reported."""

    @property
    def _seconds(self) -> str:
        """iperf 2 would truncate 0.29 to 0.28."""
        seconds = self.options.seconds
        is_exact = int(100 * seconds) == round(100 * seconds)
        return f"{seconds:.2f}".rstrip("0").rstrip(".") if is_exact else f"{seconds:.2f}1"

    def _client(self, server: str, more: Sequence[str] = ()) -> str:
        options = self.options
        words = [self.program, "-c", ADDRESSES[server], "-t", self._seconds]
        if self.workload.is_udp:
            words.append("-u")
        if (rate := options.offered_rate(self.workload)) is not None:
            words += ["-b", rate]
        if options.streams > 1:
            words += ["-P", str(options.streams)]
        if options.length is not None:
            words += ["-l", str(options.length)]
        return " ".join([*words, *more])


class Iperf2(Iperf):
    """Each receiver runs a server, and each sender a client."""

    program = "iperf"
    port = 5001
    servers_report = counts_late_data = True

    # Each stream has a ring of reports, of 2 MB by default. More rings than this must be smaller.
    _FULL_RINGS, _RING_ENTRIES = 8, 10_000
    _INTERVALS = 10
    # It halves the peer's work. Its buffer holds both sizes together, so the window stays the same.
    _IN_BATCHES = "--skip-rx-copy --tcp-rx-lowat 64K --tcp-rx-window-clamp 512K"
    _REPORT = re.compile(
        r"^\[ *\d+\] +(?P<start>[\d.]+)- *(?P<end>[\d.]+) sec"
        r" +(?P<bytes>[\d.]+) Bytes +(?P<rate>[\d.]+) bits/sec"
        r"(?: +(?:\S+ ms +)?(?P<lost>-?\d+)/ *(?P<sent>\d+) .*| +\d+=[\d:]+)?\n",
        re.MULTILINE,
    )

    def servers(self) -> dict[str, str]:
        command = " ".join(["iperf -s -f b", *self._smaller_rings])
        if self.workload.is_udp:
            command += " -u -w 512K"
            if self._interval:
                command += f" -i {self._interval}"
            # A server counts no more of a datagram than fits its buffer.
            if (self.options.length or 0) > DEFAULT_DATAGRAM:
                command += f" -l {self.options.length}"
        commands = {direction.receiver: command for direction in self.workload.directions}
        if self.peer_reads_in_batches:
            commands["peer"] += f" {self._IN_BATCHES}"
        return commands

    @property
    def peer_reads_in_batches(self) -> bool:
        # Any other sender may wait for the acknowledgement that only a read brings.
        is_bulk = self.options.rate is None and self.options.length is None
        is_tcp_tx = not self.workload.is_udp and Direction.TX in self.workload.directions
        return is_bulk and is_tcp_tx and not self.peer_shares_buffers

    def clients(self) -> dict[str, str]:
        return {
            direction.sender: self._client(direction.receiver, self._smaller_rings)
            for direction in self.workload.directions
        }

    @property
    def _interval(self) -> float:
        """Seconds between a server's reports, or 0. Only these show when datagrams were dropped."""
        if not self.workload.is_udp or not has_steady_part(self.workload, self.options):
            return 0
        return math.floor(100 * (self.options.seconds - END_MARGIN_SECONDS) / self._INTERVALS) / 100

    @property
    def _smaller_rings(self) -> list[str]:
        rings = self.all_streams
        if rings <= self._FULL_RINGS:
            return []
        return ["--NUM_REPORT_STRUCTS", str(self._RING_ENTRIES * self._FULL_RINGS // rings // 2)]

    def parse(self, direction: Direction, outputs: Mapping[str, str]) -> Reception:
        streams, steady = [*self._REPORT.finditer(outputs[direction.receiver])], None
        if interval := self._interval:
            steady = self._steady_mbit_s(streams, interval)
            streams = [
                each
                for each in streams
                if float(each["start"]) == 0 and float(each["end"]) > interval
            ]
        # The printed times are rounded.
        spans = (8 * float(each["bytes"]) / (float(each["rate"]) or math.inf) for each in streams)
        payload_bytes = sum(float(stream["bytes"]) for stream in streams)
        return Reception(
            len(streams), payload_bytes, max(spans, default=0), *_datagrams(streams), steady
        )

    def _steady_mbit_s(self, reports: Sequence[re.Match[str]], interval: float) -> float:
        steady = range(math.ceil(WARM_UP_SECONDS / interval), self._INTERVALS)
        steady_bytes = sum(
            float(each["bytes"])
            for each in reports
            if round(float(each["start"]) / interval) in steady
        )
        return 8 * steady_bytes / (len(steady) * interval) / 1e6


class Iperf3(Iperf):
    """The board runs a new server for each workload, and the peer's client sets the direction."""

    program = "iperf3"
    port = 5201
    servers_report = counts_late_data = False

    # Its JSON has no receiver's rate for UDP.
    _RECEIVER = re.compile(
        r"^\[ *\d+\](?:\[(?P<role>TX|RX)-C\])? +[\d.]+-(?P<end>[\d.]+) "
        r".* (?P<kbits>[\d.]+) Kbits/sec"
        r"(?: +\S+ ms +(?P<lost>-?\d+)/(?P<sent>\d+) .*)? +receiver$",
        re.MULTILINE,
    )
    # The server reports on each second.
    _SERVERS_INTERVAL = re.compile(
        r"^\[ *\d+\](?:\[RX-S\])? +(?P<start>[\d.]+)-(?P<end>[\d.]+) "
        r".* (?P<kbits>[\d.]+) Kbits/sec .*%\) *$",
        re.MULTILINE,
    )

    def _needs_intervals(self, direction: Direction) -> bool:
        """Only they show when the board dropped datagrams."""
        is_to_board = direction is Direction.RX and direction in self.workload.directions
        return is_to_board and self.workload.is_udp and has_steady_part(self.workload, self.options)

    def servers(self) -> dict[str, str]:
        return {"board": "iperf3 -s -1" + " -f k" * self._needs_intervals(Direction.RX)}

    def clients(self) -> dict[str, str]:
        more = ["-i", "0", "-f", "k"]
        if self._needs_intervals(Direction.RX):
            more.append("--get-server-output")
        if self.workload.is_duplex:
            more.append("--bidir")
        elif Direction.TX in self.workload.directions:
            more.append("-R")
        return {"peer": self._client("board", more)}

    def parse(self, direction: Direction, outputs: Mapping[str, str]) -> Reception:
        clients_role = "TX" if direction is Direction.RX else "RX"
        clients_report, _, servers_report = outputs["peer"].partition("Server output:")
        if self.workload.is_duplex:
            # The server's report stands between the two directions, and its lines are marked.
            clients_report += servers_report
        streams = [
            match
            for match in self._RECEIVER.finditer(clients_report)
            if match["role"] in (None, clients_role)
        ]
        # Its streams all cover the same interval.
        seconds = float(streams[0]["end"]) if streams else 0
        payload_bytes = sum(float(stream["kbits"]) for stream in streams) * 1000 / 8 * seconds
        steady = self._steady_mbit_s(servers_report) if self._needs_intervals(direction) else None
        return Reception(len(streams), payload_bytes, seconds, *_datagrams(streams), steady)

    def _steady_mbit_s(self, servers_report: str) -> float:
        start, end = math.ceil(WARM_UP_SECONDS), self.options.seconds
        kbits = sum(
            float(each["kbits"])
            * max(0, min(end, float(each["end"])) - max(start, float(each["start"])))
            for each in self._SERVERS_INTERVAL.finditer(servers_report)
        )
        return kbits / 1000 / (end - start)


def _datagrams(reports: Sequence[re.Match[str]]) -> tuple[int, int]:
    """Those lost and those sent. A duplicate counts as a negative loss."""
    return (
        sum(max(0, int(report["lost"] or 0)) for report in reports),
        sum(int(report["sent"] or 0) for report in reports),
    )


def iperf_for(workload: Workload, options: Traffic) -> Iperf:
    return {"iperf2": Iperf2, "iperf3": Iperf3}[options.tool](workload, options)
