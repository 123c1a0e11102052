# SPDX-License-Identifier: MIT
"""The radio's end of UART1."""

from ..base.errors import InputError, RunError
from ..base.units import MIB
from ..checks.overruns import Overrun
from ..emulator import protocol
from ..emulator.machine import Machine
from ..emulator.replies import Hex
from .scripted_run import ScriptedRun

# As RADIO_MAX_BYTES in QEMU.
_MOST_BYTES = 8 * MIB


class Uart:
    """No time passes in these calls. Bytes move while the board's other calls let it pass."""

    def __init__(self, run: ScriptedRun) -> None:
        self._run = run

    def send(self, data: bytes) -> None:
        """Queue bytes for the board. They go back to back, at the rate that the guest has set."""
        if isinstance(data, str | int):
            raise InputError(f"UART1 carries bytes, not {type(data).__name__}")
        queued = bytes(data)
        with self._run.within(None):
            if self.unsent + len(queued) > _MOST_BYTES:
                raise InputError(f"at most {_MOST_BYTES // MIB} MiB can wait for UART1's line")
            self._machine.request(protocol.RadioSend(Hex(queued)))

    @property
    def unsent(self) -> int:
        """How many of those bytes have yet to reach the UART."""
        with self._run.within(None):
            return self._machine.request(protocol.RadioSend(Hex())).unsent

    def take(self) -> bytes:
        """What the board has sent since the last call."""
        with self._run.within(None):
            reply = self._machine.request(protocol.RadioTake())
        if reply.lost:
            raise RunError(
                f"the board sent {len(reply.data) + reply.lost} bytes on UART1, and only "
                f"{_MOST_BYTES // MIB} MiB are kept; call take() more often"
            )
        return bytes(reply.data)

    def overruns(self) -> list[Overrun]:
        """The losses since power-on, known ones too."""
        with self._run.within(None):
            return self._run.so_far().uart_overruns

    @property
    def _machine(self) -> Machine:
        machine = self._run.session.testbed.board.machine
        host = machine.setup.extras.get("host")
        if isinstance(host, dict) and "uart1_fd" in host:
            raise InputError("board.uart1 cannot be used while --uart1 gives the line to a client")
        return machine
