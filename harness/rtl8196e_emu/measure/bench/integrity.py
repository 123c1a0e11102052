# SPDX-License-Identifier: MIT
"""A short pass after a measurement, in which the receiving programs know every byte."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from ...base.units import SECOND
from ...checks.faults.injector import Injector
from ...spec.workloads import FULL_DATAGRAM, Direction, Traffic, Workload
from ...testbed.network import ADDRESSES
from ...testbed.shell import Outcome, Shell
from ...testbed.testbed import Testbed
from ...testbed.transfer import Courier
from .failures import BACK_OFF

_PROGRAM = "linkcheck"
_WRONG_DATA, _DATAGRAM_LOST = 1, 3
# After this long without progress it gives up.
_PATIENCE = 4 * SECOND
_PURPOSE = "check the data"
# The workload's own protocol and directions go round a driver's rings twice, or more.
_OWN_BYTES, _OTHER_BYTES = 1 << 19, 1 << 16


class Sizes(NamedTuple):
    """The bytes to send, with directions as the board sees them."""

    tcp_tx: int = 0
    tcp_rx: int = 0
    udp_tx: int = 0
    udp_rx: int = 0


@dataclass(frozen=True)
class Integrity:
    """`problem` is a wrong byte if `is_wrong`, and otherwise why the pass did not end."""

    checked_bytes: int = 0
    problem: str | None = None
    is_wrong: bool = False


def check_data(
    testbed: Testbed,
    shells: Mapping[str, Shell],
    courier: Courier,
    faults: Injector,
    workload: Workload,
    options: Traffic,
) -> Integrity:
    """Sends in both directions, over TCP and over UDP."""
    sizes = [
        _OWN_BYTES if is_udp == workload.is_udp and each in workload.directions else _OTHER_BYTES
        for is_udp in (False, True)
        for each in (Direction.TX, Direction.RX)
    ]
    longest = max(FULL_DATAGRAM, (options.length or 0) * workload.is_udp)
    return exchange_data(testbed, shells, courier, faults, Sizes(*sizes), longest)


def provide_program(shells: Collection[Shell], courier: Courier) -> None:
    for shell in shells:
        shell.begin(f"type {_PROGRAM} >/dev/null")
    for shell in [each for each in shells if each.finish(_PURPOSE).exit]:
        courier.bring_own_program(shell, courier.bundled_root / "usr/bin" / _PROGRAM)


def exchange_data(
    testbed: Testbed,
    shells: Mapping[str, Shell],
    courier: Courier,
    faults: Injector,
    sizes: Sizes,
    longest: int = FULL_DATAGRAM,
) -> Integrity:
    provide_program(shells.values(), courier)
    arguments = " ".join(map(str, (longest, *sizes)))
    began_ns, strikes = testbed.now, faults.strikes()
    shells["peer"].begin(f"{_PROGRAM} listen {ADDRESSES['board']} {arguments}")
    shells["board"].begin(f"{_PROGRAM} connect {ADDRESSES['peer']} {arguments}")
    outcomes = {name: shell.finish(_PURPOSE) for name, shell in shells.items()}
    failed = {name: outcome for name, outcome in outcomes.items() if outcome.exit}
    if not failed:
        return Integrity(sum(sizes))
    return _failure(failed, faults.outage_ns(began_ns, strikes), faults.strikes() != strikes)


def _failure(failed: Mapping[str, Outcome], outage_ns: float, was_struck: bool) -> Integrity:
    for name, outcome in failed.items():
        if outcome.exit == _WRONG_DATA:
            return Integrity(0, f"wrong data reached the {name}: {outcome.last_words}", True)
    for name, outcome in failed.items():
        if outcome.exit == _DATAGRAM_LOST:
            is_excused = was_struck and outage_ns
            return Integrity(0, None if is_excused else f"at the {name}, {outcome.last_words}")
    if BACK_OFF * outage_ns >= _PATIENCE:
        return Integrity()
    causes = (f"the {name}, {outcome.last_words}" for name, outcome in failed.items())
    return Integrity(0, f"the data could not be checked: {'; '.join(causes)}")
