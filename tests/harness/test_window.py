# SPDX-License-Identifier: MIT
"""The window in which data flows, on a stand-in whose traffic is written out."""

from types import SimpleNamespace

import pytest

from rtl8196e_emu.base.units import MILLISECOND, SECOND
from rtl8196e_emu.emulator.replies import PortCounters
from rtl8196e_emu.measure.bench.window import observe_window
from rtl8196e_emu.spec.workloads import WORKLOADS

FRAME_NS = 100_000


class Sender:
    """Connects, and sends for one second from `start_ns`. It has a cycle for each nanosecond."""

    def __init__(self, start_ns):
        self._start_ns, self.now = start_ns, 0
        self._connect_ns = start_ns - 3 * MILLISECOND
        self.board = self.machine = self
        self.guests = [self]
        self.early_sleeps = 0

    @property
    def pause(self):
        return SimpleNamespace(cycles=self.now, idle_cycles=0)

    def report(self):
        frames = min(max(self.now - self._start_ns, 0), SECOND) // FRAME_NS
        short = self.now >= self._connect_ns
        port = PortCounters(0, frames + short, 0, 1500 * frames + 74 * short, 0, 0)
        return SimpleNamespace(switch=SimpleNamespace(cpu_port=port))

    def sleep(self, delay_ns, *_):
        self.early_sleeps += self.now < self._start_ns
        self.now += delay_ns

    def wait_until(self, condition, *_):
        while not condition():
            self.now = min(self.now + 50 * MILLISECOND, self._connect_ns)


@pytest.mark.parametrize("start_ms", [20, 1100, 2600])
def test_the_wait_for_the_first_data_is_left_out(start_ms):
    sender = Sender(start_ms * MILLISECOND)
    window = observe_window(sender, WORKLOADS["tcp-tx"], SECOND, lambda: True)
    assert window.frames == SECOND // FRAME_NS
    assert window.cycles == pytest.approx(SECOND, rel=0.002)
    assert sender.early_sleeps < 10
