# SPDX-License-Identifier: MIT
"""The peer as a home router, for a firmware that asks for its address."""

from .network import ADDRESSES, INTERFACE
from .shell import Shell
from .transfer import Courier

_PROGRAM = "udhcpd"
_CONFIGURATION = (
    f"interface {INTERFACE}",
    # A board that changes its MAC address gets the next one.
    f"start {ADDRESSES['board']}",
    "end 192.168.1.199",
    "opt subnet 255.255.255.0",
    f"opt router {ADDRESSES['peer']}",
    "auto_time 0",
)
# How long it asks whether an address is in use.
_ARP_MILLISECONDS = 20
_LEASE_POLLS = 100

# A client in the background clears the interface's addresses when its lease comes.
WAIT_FOR_LEASE = (
    f"polls={_LEASE_POLLS}; while killall -0 udhcpc 2>/dev/null && [ $((polls -= 1)) != 0 ]; do "
    f'case "$(ip addr show {INTERFACE} 2>&- || ifconfig {INTERFACE})" in '
    f"*{ADDRESSES['board']}[/\\ ]*) break ;; esac; usleep 100000; done; "
)


def serve_dhcp(peer: Shell, courier: Courier) -> None:
    courier.replace_on_peer(_PROGRAM)
    lines, file = r"\n".join(_CONFIGURATION), f"{peer.scratch}/.{_PROGRAM}.conf"
    peer.check(
        rf"printf '{lines}\n' >{file} && true >{peer.scratch}/.leases && "
        f"{_PROGRAM} -a {_ARP_MILLISECONDS} {file} >/dev/null",
        "serve DHCP",
    )
