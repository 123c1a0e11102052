# SPDX-License-Identifier: MIT
"""What a scenario does to the board and its peer, in words of its own."""

import contextlib
from collections.abc import Callable, Iterator

from ...base.errors import CommandError, RebootedError
from ...base.units import MILLISECOND
from ...checks.coherency.findings import Finding
from ...checks.coherency.kinds import CORRUPTION
from ...emulator import protocol
from ...measure.bench.integrity import Integrity, Sizes, exchange_data
from ...run.session import Session
from ...spec.faults import Fault
from ...spec.workloads import FULL_DATAGRAM
from ...testbed.network import ADDRESSES, INTERFACE, SYSFS, WAIT_FOR_LINK
from ...testbed.shell import Outcome, Shell
from ...testbed.testbed import Testbed, Watcher

STRESS = "stress"
_PURPOSE = "play its part"
_POLL_MS = 50
# A lap of a ring of 128 slots, each way.
_LINK_SIZES = Sizes(tcp_tx=200_000, tcp_rx=200_000, udp_tx=16_000, udp_rx=16_000)
# ARP asks once a second, and a driver may look at its PHY as seldom.
_ANSWER_ATTEMPTS = 4
_DEFERRAL = (f"{SYSFS}/napi_defer_hard_irqs", f"{SYSFS}/gro_flush_timeout")
_DEFERRAL_NS = 2_000_000


class CannotError(Exception):
    """The scenario is skipped. The message says what the driver or the guest lacks."""


class End:
    """The board or the peer, with the other as the target of its traffic."""

    def __init__(self, shell: Shell) -> None:
        self._shell = shell
        self._other = ADDRESSES["peer" if shell.name == "board" else "board"]

    def attempt(self, line: str) -> Outcome:
        self._shell.begin(line)
        return self._shell.finish(_PURPOSE)

    def do(self, line: str, purpose: str = "") -> str:
        return self._shell.check(line, purpose or f"run `{line}`")

    def require(self, line: str, lack: str) -> None:
        if self.attempt(line).exit:
            raise CannotError(lack)

    def stress(self, arguments: str) -> None:
        self._require_success(f"{STRESS} {arguments}")

    def _require_success(self, line: str) -> None:
        if (outcome := self.attempt(line)).exit:
            raise CommandError(f"at the {self._shell.name}, {outcome.last_words}")

    def ping_line(self, lengths: range, gap_ms: int = 0, pieces: int = 1) -> str:
        first, last = lengths[0], lengths[-1]
        return f"{STRESS} echo {self._other} {first} {last} {lengths.step} {gap_ms} {pieces}"

    def ping(self, lengths: range, *, gap_ms: int = 0, pieces: int = 1) -> None:
        """One at a time, with these numbers of bytes. Each must come back whole."""
        self._require_success(self.ping_line(lengths, gap_ms, pieces))

    def bursts(self, length: int, longest: int) -> None:
        self.stress(f"bursts {self._other} {length} {longest}")

    def flood_line(self, length: int, per_ms: int, ms: int) -> str:
        return f"{STRESS} flood {self._other} {length} {per_ms} {ms}"

    def flood(self, length: int, per_ms: int, ms: int) -> None:
        self.do(self.flood_line(length, per_ms, ms))

    def start_flood(self, length: int, per_ms: int, ms: int = 60_000) -> None:
        self.do(f'{self.flood_line(length, per_ms, ms)} & floods="$floods $!"', "start a flood")

    def stop_floods(self) -> None:
        self.do(
            '[ -z "$floods" ] || { kill $floods; wait $floods; } 2>/dev/null; floods=',
            "end a flood",
        )


class _StrayDmaGuard(Watcher):
    """What a kernel does once its memory is overwritten says nothing more, and can take long."""

    def __init__(self, testbed: Testbed) -> None:
        self._testbed = testbed

    def observe(self, now_ns: int) -> None:
        findings = self._testbed.board.machine.request(protocol.GetFindings()).findings
        if any((each.kind, each.severity) == ("stray-dma", CORRUPTION) for each in findings):
            self._testbed.has_dead_guest = True
            raise CannotError("stray DMA overwrites the next boot's memory")


class Rig:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.board = End(session.board_shell)
        self.peer = End(session.peer_shell)
        # Those that the scenario itself has made.
        self.findings: list[Finding] = []
        self._injected: list[Fault] = []

    @property
    def now_ms(self) -> int:
        return self.session.testbed.now // MILLISECOND

    @property
    def frames_sent(self) -> int:
        return self.session.testbed.board.machine.report().switch.cpu_port.tx_frames

    @property
    def tx_timeouts(self) -> int:
        reports = self.session.log_monitor.reports()
        return sum(each.count for each in reports if each.is_tx_timeout)

    def sleep(self, ms: int) -> None:
        testbed = self.session.testbed
        testbed.sleep(ms * MILLISECOND, testbed.board, _PURPOSE)

    def wait_until(self, condition: Callable[[], bool], patience_ms: int) -> bool:
        end_ms = self.now_ms + patience_ms
        while not condition():
            if self.now_ms >= end_ms:
                return False
            self.sleep(_POLL_MS)
        return True

    def inject(self, *faults: str) -> None:
        for text in faults:
            self._injected.append(Fault.parse(text))
            self.session.faults.add(self._injected[-1])

    def require_strikes(self) -> None:
        """A kind of fault that never struck has tested nothing."""
        struck = {each.kind for each in self.session.faults.results() if each.fired}
        for fault in self._injected:
            if fault.kind not in struck:
                raise CannotError(f"the fault {fault.kind} found nothing to strike")

    def counter(self, name: str) -> int:
        """One of the interface's statistics."""
        text = self.board.do(f"cat {SYSFS}/statistics/{name}").strip()
        return int(text) if text.isdecimal() else 0

    def each_deferral(self) -> Iterator[None]:
        """Once as the driver has set interrupt deferral, and once the other way."""
        yield
        polls, timeout = _DEFERRAL
        switch = (
            f"read polls <{polls} && polls=$((polls == 0)) && echo $polls >{polls} && "
            f"echo $((polls * {_DEFERRAL_NS})) >{timeout}"
        )
        if not self.board.attempt(switch).exit:
            yield

    def bring_up(self) -> None:
        self.board.do(f"ifconfig {INTERFACE} up && {{ {WAIT_FOR_LINK}; }}", f"bring {INTERFACE} up")

    def reboot(self) -> None:
        self.session.allow_reboot()
        testbed = self.session.testbed
        reboots = testbed.board.reboots
        with testbed.watched_by(_StrayDmaGuard(testbed)), contextlib.suppress(RebootedError):
            self.board.do("reboot -f")
            testbed.wait_for_reboot(reboots, "reboot")

    def await_answer(self) -> None:
        line = (
            f"n={_ANSWER_ATTEMPTS}; until ping -q -c 1 -W 1 board >/dev/null; do "
            "[ $((n -= 1)) != 0 ] || break; done; [ $n != 0 ]"
        )
        if self.peer.attempt(line).exit:
            raise CommandError("the board no longer answers a ping")

    def exchange(self, sizes: Sizes = _LINK_SIZES, longest: int = FULL_DATAGRAM) -> Integrity:
        """Known bytes over TCP and UDP, with the excuses that the faults meanwhile give."""
        session = self.session
        shells = {"board": session.board_shell, "peer": session.peer_shell}
        return exchange_data(
            session.testbed, shells, session.bring_up.courier, session.faults, sizes, longest
        )

    def transfer(self, sizes: Sizes = _LINK_SIZES) -> None:
        if problem := self.exchange(sizes).problem:
            raise CommandError(problem)

    def verify_link(self) -> None:
        for end in (self.peer, self.board):
            end.stop_floods()
        self.await_answer()
        self.transfer()
