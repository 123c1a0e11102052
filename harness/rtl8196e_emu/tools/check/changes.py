# SPDX-License-Identifier: MIT
"""Scenarios that change the interface or the system under traffic."""

from ...testbed.network import ADDRESSES, INTERFACE, SYSFS
from .rig import CannotError, Rig
from .traffic import FULL, FULL_FLOOD, SHORT, SHORT_FLOOD, warm_up

RESIZE = f"ethtool -G {INTERFACE}"
DOWN = f"ifconfig {INTERFACE} down"
_RESTARTS = 20
_ADDRESS_SPACE_ROUNDS = 200


def _shrink_rings(rig: Rig) -> int:
    for size in (1, 2, 4, 8, 16, 32, 64):
        if not rig.board.attempt(f"{RESIZE} rx {size} tx {size}").exit:
            return size
    raise CannotError("the driver's rings cannot be resized with ethtool")


def small_rings(rig: Rig) -> None:
    """Bursts and floods through the smallest rings that the driver allows."""
    _shrink_rings(rig)
    rig.await_answer()
    for _ in rig.each_deferral():
        warm_up(rig)
        rig.peer.bursts(400, 30)
        rig.peer.start_flood(SHORT, SHORT_FLOOD, 80)
        rig.board.flood(FULL, FULL_FLOOD, 40)
        rig.await_answer()


def resize(rig: Rig) -> None:
    """The rings grow and shrink under traffic."""
    smallest = _shrink_rings(rig)
    rig.await_answer()
    for end in (rig.peer, rig.board):
        end.start_flood(FULL, 1)
    sizes = f"256 {smallest} 100 {smallest + 1} 512 17 128"
    # A driver may refuse some sizes.
    rig.board.attempt(f"for n in {sizes}; do {RESIZE} rx $n tx $n; usleep 20000; done")


def down_up(rig: Rig) -> None:
    """Down and up many times under traffic, with frames arriving while it is down."""
    warm_up(rig)
    rig.board.do(DOWN)
    rig.peer.flood(FULL, 1, 20)
    rig.bring_up()
    rig.await_answer()
    rig.peer.start_flood(FULL, 1)
    rig.board.start_flood(FULL, 1)
    rig.board.do(
        f"n={_RESTARTS}; while [ $((n -= 1)) -ge 0 ] && {DOWN} && usleep 10000 && "
        f"ifconfig {INTERFACE} up; do usleep 20000; done; [ $n -lt 0 ]",
        f"take {INTERFACE} down and up",
    )
    for end in (rig.peer, rig.board):
        end.stop_floods()
    for _ in range(5):
        # Frames are left in the TX ring, too.
        rig.bring_up()
        rig.await_answer()
        rig.inject("tx-stall")
        rig.board.do(f"{rig.board.flood_line(FULL, FULL_FLOOD, 2)}; {DOWN}")
    rig.bring_up()


def settings(rig: Rig) -> None:
    """Promiscuous mode, the MTU, the MAC address and checksum offload change under traffic."""
    warm_up(rig)
    rig.peer.start_flood(FULL, 1)
    configure = f"ifconfig {INTERFACE}"
    # A driver may refuse any of these.
    rig.board.attempt(
        f"{configure} promisc; {configure} -promisc; {configure} allmulti; {configure} -allmulti; "
        f"read old <{SYSFS}/mtu; {configure} mtu 576; {configure} mtu $old; "
        f"read old <{SYSFS}/address; {configure} hw ether 02:00:00:00:00:01; "
        f"{configure} hw ether $old"
    )
    rig.board.attempt(
        f"for option in '' -S -g -i -k; do ethtool $option {INTERFACE}; done >/dev/null 2>&1; "
        f"ethtool -K {INTERFACE} rx off"
    )


def unbind(rig: Rig) -> None:
    """The driver is unbound from its device under traffic, and bound again."""
    rig.board.require(
        f"read address <{SYSFS}/address && device=$(cd -P {SYSFS}/device && pwd) && "
        "driver=$(cd -P $device/driver && pwd) && [ -e $driver/unbind ]",
        "the driver cannot be unbound",
    )
    warm_up(rig)
    rig.peer.start_flood(FULL, 1)
    rig.board.do(
        "for step in unbind bind; do echo ${device##*/} >$driver/$step; usleep 50000; done",
        "unbind the driver",
    )
    rig.peer.stop_floods()
    configure = f"ifconfig {INTERFACE}"
    rig.board.do(f"{configure} hw ether $address; {configure} {ADDRESSES['board']}")
    rig.bring_up()


def reboot(rig: Rig) -> None:
    """A reboot under traffic, through a reset that leaves the switch running."""
    warm_up(rig)
    rig.peer.start_flood(FULL, 1, 1000)
    rig.reboot()


def address_spaces(rig: Rig) -> None:
    """Many processes, so that the address space ids come round again and again."""
    rig.board.stress(f"spaces {_ADDRESS_SPACE_ROUNDS}")
