# SPDX-License-Identifier: MIT
"""The gateway's button, its LEDs, and its pins to the radio."""

from dataclasses import dataclass, replace

from ..base.errors import InputError
from ..base.units import MILLISECOND, SECOND
from ..emulator import protocol
from .testbed import Testbed, Watcher

_LOOK_EVERY = 10 * MILLISECOND
_RADIO = "radio-"


@dataclass(frozen=True)
class LedChange:
    name: str
    on: bool
    guest_seconds: float


class Panel:
    """Acts at the board's present instant, so a run that uses it repeats."""

    def __init__(self, testbed: Testbed) -> None:
        self._testbed = testbed
        self._machine = testbed.board.machine

    def press(self) -> None:
        self._machine.request(protocol.SetButton(pressed=True))

    def release(self) -> None:
        self._machine.request(protocol.SetButton(pressed=False))

    def hold(self, seconds: float) -> None:
        """Press the button, let that much guest time pass, and release it."""
        testbed = self._testbed
        release = _Release(self, testbed.now + round(seconds * SECOND))
        self.press()
        with testbed.watched_by(release):
            while release.due_ns is not None:
                self._run_until(release.due_ns, testbed.timeout_ns, "have its button released")

    @property
    def leds(self) -> dict[str, bool]:
        """Whether each LED is lit, by name."""
        outputs = self._machine.request(protocol.GetPanel()).outputs
        return {name: outputs[name] for name in sorted(outputs) if not name.startswith(_RADIO)}

    def changes(self) -> list[LedChange]:
        """The LEDs' changes since the run began, oldest first; the last 65,536 at most."""
        return [each for each in self._all_changes() if not each.name.startswith(_RADIO)]

    def radio_changes(self) -> list[LedChange]:
        """Likewise for the pins "reset" and "boot", which are on while they are pulled low."""
        return [
            replace(each, name=each.name.removeprefix(_RADIO))
            for each in self._all_changes()
            if each.name.startswith(_RADIO)
        ]

    def _all_changes(self) -> list[LedChange]:
        rows = self._machine.request(protocol.GetLedChanges()).changes
        return [LedChange(name, on, ns / SECOND) for name, on, ns in rows]

    def wait_for_led(self, name: str, on: bool = True) -> None:
        """Run until the LED is in that state, or has been since this call."""
        if name not in self.leds:
            raise InputError(f"there is no LED {name!a}; there are {', '.join(self.leds)}")
        purpose = f"turn its {name} LED {'on' if on else 'off'}"
        deadline = self._testbed.deadline()
        first = self._machine.request(protocol.GetPanel())
        # Any change of an LED in the other state has passed through this one.
        while first.outputs[name] != on and self._change_count(name) == first.counts[name]:
            self._run_until(self._testbed.now + _LOOK_EVERY, deadline, purpose)

    def _change_count(self, name: str) -> int:
        return self._machine.request(protocol.GetPanel()).counts[name]

    def _run_until(self, until_ns: int, deadline_ns: int | None, purpose: str) -> None:
        self._testbed.check_deadline(deadline_ns, self._testbed.board, purpose)
        self._testbed.advance(until_ns)


@dataclass
class _Release(Watcher):
    """The button comes up on time even if it has made the board reboot."""

    panel: Panel
    due_ns: int | None = None

    def ring(self) -> None:
        self.due_ns = None
        self.panel.release()
