# SPDX-License-Identifier: MIT
"""All scenarios, in the order in which they are shown."""

from . import changes, faults, traffic
from .rig import Rig
from .scenario import Scenario


def boot(_rig: Rig) -> None:
    """The boot itself, which all the others start from."""


BOOT = Scenario(boot)
SCENARIOS = {
    each.name: each
    for each in (
        BOOT,
        Scenario(traffic.lengths),
        Scenario(traffic.frame_pairs),
        Scenario(traffic.lone_frames),
        Scenario(traffic.bursts),
        Scenario(traffic.floods),
        Scenario(traffic.copy_threshold),
        Scenario(traffic.scatter_gather),
        Scenario(changes.small_rings),
        Scenario(changes.resize),
        Scenario(changes.down_up),
        Scenario(changes.settings),
        Scenario(changes.unbind),
        Scenario(faults.tx_stall),
        Scenario(faults.tx_timeout),
        Scenario(faults.tx_timeout_in_flood),
        Scenario(faults.silent_peer),
        Scenario(faults.link_down),
        Scenario(faults.mbuf_ahead),
        Scenario(faults.bad_lengths),
        Scenario(faults.bad_checksums),
        Scenario(faults.bad_cable),
        Scenario(faults.no_memory),
        Scenario(faults.no_memory_at_start),
        Scenario(faults.dropped_frames),
        Scenario(changes.reboot),
        Scenario(changes.address_spaces),
    )
}
