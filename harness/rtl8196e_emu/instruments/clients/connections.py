# SPDX-License-Identifier: MIT
"""Real clients. With any of them the board is paced to real time, and the run does not repeat."""

import contextlib
import dataclasses
import ipaddress
import shlex
from collections.abc import Mapping, Sequence
from typing import IO

from ...base.text import one_line
from ...emulator.machine import Setup
from ...run.result import Result
from ...run.session import Instrument, Session
from ...testbed.network import ADDRESSES
from .forwards import LOOPBACK, Forward, host_ports
from .host_commands import HostCommand
from .namespace import TAP_ADDRESS, Namespace
from .serial_port import SerialPort

# Where the board sees forwarded connections come from.
FORWARDER_ADDRESS = "192.168.1.2"


class Connections(Instrument):
    """Opens the host's ends as the machines are made, and closes them after."""

    def __init__(
        self, forwards: Sequence[Forward] = (), tap: bool = False, uart1: SerialPort | None = None
    ) -> None:
        self._forwards = forwards
        self._tap = tap
        self._uart1 = uart1
        self._enter_namespace: list[str] = []
        self._commands = contextlib.ExitStack()
        # Where to find the board: for a host command's environment, and for a person.
        self.variables: dict[str, str] = {}
        self.directions: list[str] = []

    def prepare(
        self, board: Setup, peer: Setup, resources: contextlib.ExitStack
    ) -> tuple[Setup, Setup]:
        descriptors: dict[str, int] = {}
        if self._tap:
            descriptors["tap_fd"] = self._open_tap(resources)
        if self._uart1:
            descriptors["uart1_fd"] = self._open_uart(self._uart1, resources)
        host: dict[str, object] = {**descriptors}
        if self._forwards:
            host["forward"] = self._describe_forwards()
        resources.enter_context(self._commands)
        connected = dataclasses.replace(
            board,
            extras={**board.extras, "host": host},
            descriptors=(*board.descriptors, *descriptors.values()),
        )
        return connected, peer

    def attach(self, session: Session) -> None:
        for line in self.directions:
            session.reporter.tell(one_line(line))

    def conclude(self, session: Session, result: Result, files: Mapping[str, IO[bytes]]) -> None:
        result.repeatable = False

    def start(self, command: str) -> HostCommand:
        """Start a command on the host, in the TAP's namespace if there is one."""
        started = HostCommand(command, self._enter_namespace, self.variables)
        return self._commands.enter_context(started)

    def _open_tap(self, resources: contextlib.ExitStack) -> int:
        namespace = resources.enter_context(Namespace.make())
        self._enter_namespace = namespace.enter
        self.directions.append(
            f"The TAP is {TAP_ADDRESS} and the board {ADDRESSES['board']} "
            f"under: {shlex.join(namespace.enter)}"
        )
        return namespace.tap_fd

    def _open_uart(self, port: SerialPort, resources: contextlib.ExitStack) -> int:
        descriptor, place = port.open(resources)
        self.variables["RTL8196E_UART1"] = place
        address = f"{LOOPBACK}:" if port.kind == "tcp" else ""
        self.directions.append(f"UART1 is at {address}{place}")
        return descriptor

    def _describe_forwards(self) -> dict[str, object]:
        ports = []
        for forward, host_port in zip(self._forwards, host_ports(self._forwards), strict=True):
            ports.append({"host": host_port, "guest": forward.board_port})
            self.variables[f"RTL8196E_PORT_{forward.board_port}"] = str(host_port)
            self.directions.append(
                f"The board's port {forward.board_port} is at {LOOPBACK}:{host_port}"
            )
        return {
            "address": int(ipaddress.IPv4Address(FORWARDER_ADDRESS)),
            "board_address": int(ipaddress.IPv4Address(ADDRESSES["board"])),
            "ports": ports,
        }
