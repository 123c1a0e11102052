# SPDX-License-Identifier: MIT
"""The option `--leds`."""

from collections.abc import Mapping
from typing import IO

from ..base.text import counted
from ..emulator import protocol
from ..run.result import Result
from ..run.session import Instrument, Session
from ..testbed.panel import Panel


class LedReport(Instrument):
    """Puts the LEDs' changes into the result, and shows how each ended."""

    def conclude(self, session: Session, result: Result, files: Mapping[str, IO[bytes]]) -> None:
        machine = session.testbed.board.machine
        if not machine.is_at_rest:
            return
        panel = Panel(session.testbed)
        result.leds, leds = panel.changes(), panel.leds
        counts = machine.request(protocol.GetPanel()).counts
        last_seconds = {change.name: change.guest_seconds for change in result.leds}
        for name, on in leds.items():
            since = f" since {last_seconds[name]:.6f} s" if name in last_seconds else ""
            changes = counted(counts[name], "change")
            session.reporter.show(f"LED {name}: {'on' if on else 'off'}{since}, {changes}")
        if sum(counts[name] for name in leds) > len(result.leds):
            session.reporter.warn(f"the result has only the last {len(result.leds)} LED changes")
