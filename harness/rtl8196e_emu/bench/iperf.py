# SPDX-License-Identifier: MIT
"""The command lines of the two iperf versions, and what their reports say."""

import abc
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..network import ADDRESSES
from .workloads import BenchOptions, Direction, Workload


@dataclass(frozen=True)
class Reception:
    """What the receiving end of one direction reports, over all streams."""

    bits_per_second: float
    lost_datagrams: int = 0
    sent_datagrams: int = 0


class Iperf(abc.ABC):
    """One workload in one iperf version. Commands and outputs are keyed by "board" or "peer"."""

    program: str
    port: int
    # Whether the figures are in the servers' output, and not in the clients'.
    servers_report: bool

    def __init__(self, workload: Workload, options: BenchOptions) -> None:
        self.workload = workload
        self.options = options

    @abc.abstractmethod
    def servers(self) -> dict[str, str]: ...

    @abc.abstractmethod
    def clients(self) -> dict[str, str]: ...

    @abc.abstractmethod
    def parse(self, direction: Direction, outputs: Mapping[str, str]) -> Reception | None:
        """Return the figures, or None unless every stream has reported."""

    def _client(self, server: str, more: Sequence[str] = ()) -> str:
        options = self.options
        words = [self.program, "-c", ADDRESSES[server], "-t", f"{options.seconds:g}"]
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
    servers_report = True

    _DEFAULT_DATAGRAM = 1470
    _REPORT = re.compile(
        r"^\[ *(?P<stream>\d+|SUM)\] .* sec +[\d.]+ Bytes +(?P<rate>[\d.]+) bits/sec"
        r"(?: +(?:\S+ ms +)?(?P<lost>-?\d+)/ *(?P<sent>\d+) .*)?\n",
        re.MULTILINE,
    )

    def servers(self) -> dict[str, str]:
        command = "iperf -s -f b"
        if self.workload.is_udp:
            command += " -u -w 512K"
            # A server counts no more of a datagram than fits its buffer.
            if (self.options.length or 0) > self._DEFAULT_DATAGRAM:
                command += f" -l {self.options.length}"
        return {direction.receiver: command for direction in self.workload.directions}

    def clients(self) -> dict[str, str]:
        return {
            direction.sender: self._client(direction.receiver)
            for direction in self.workload.directions
        }

    def parse(self, direction: Direction, outputs: Mapping[str, str]) -> Reception | None:
        wanted = "SUM" if self.options.streams > 1 else "1"
        # There is a sum each time that all streams so far have ended, and it includes the earlier.
        for report in reversed([*self._REPORT.finditer(outputs[direction.receiver])]):
            if report["stream"] == wanted:
                return Reception(float(report["rate"]), *_datagrams([report]))
        return None


class Iperf3(Iperf):
    """The board runs a new server for each workload, and the peer's client sets the direction."""

    program = "iperf3"
    port = 5201
    servers_report = False

    # Its JSON has no receiver's rate for UDP.
    _RECEIVER = re.compile(
        r"^\[ *\d+\](?:\[(?P<role>TX|RX)-C\])? .* (?P<kbits>[\d.]+) Kbits/sec"
        r"(?: +\S+ ms +(?P<lost>-?\d+)/(?P<sent>\d+) .*)? +receiver$",
        re.MULTILINE,
    )

    def servers(self) -> dict[str, str]:
        return {"board": "iperf3 -s -1"}

    def clients(self) -> dict[str, str]:
        more = ["-i", "0", "-f", "k"]
        if self.workload.is_duplex:
            more.append("--bidir")
        elif Direction.TX in self.workload.directions:
            more.append("-R")
        return {"peer": self._client("board", more)}

    def parse(self, direction: Direction, outputs: Mapping[str, str]) -> Reception | None:
        clients_role = "TX" if direction is Direction.RX else "RX"
        streams = [
            match
            for match in self._RECEIVER.finditer(outputs["peer"])
            if match["role"] in (None, clients_role)
        ]
        if len(streams) < self.options.streams:
            return None
        # Its streams all cover the same interval.
        kbits = sum(float(stream["kbits"]) for stream in streams)
        return Reception(1000 * kbits, *_datagrams(streams))


def _datagrams(reports: Sequence[re.Match[str]]) -> tuple[int, int]:
    """Those lost and those sent. A duplicate counts as a negative loss."""
    return (
        sum(max(0, int(report["lost"] or 0)) for report in reports),
        sum(int(report["sent"] or 0) for report in reports),
    )


def iperf_for(workload: Workload, options: BenchOptions) -> Iperf:
    return {"iperf2": Iperf2, "iperf3": Iperf3}[options.tool](workload, options)
