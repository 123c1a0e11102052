# SPDX-License-Identifier: MIT
"""The two ends' addresses, and the shell lines that bring their interfaces up."""

from ..base import seeds

INTERFACE = "eth0"
SYSFS = f"/sys/class/net/{INTERFACE}"
ADDRESSES = {"board": "192.168.1.88", "peer": "192.168.1.200"}

_LINK_POLL_US = 20_000
_LINK_POLLS = 500


def configure_line(name: str, seed: int, is_bundled: bool = True) -> str:
    address = ADDRESSES[name]
    if not is_bundled:
        # Its own scripts have chosen the MAC address, and may have set this address or others.
        return (
            "if type ip >/dev/null 2>&1; then "
            f"ip addr add {address}/24 dev {INTERFACE} 2>/dev/null; ip link set {INTERFACE} up && "
            f"{{ ip route add {ADDRESSES['peer']} dev {INTERFACE} src {address} 2>&- || true; }}; "
            f"else ifconfig {INTERFACE} {address} up; fi"
        )
    mac = seeds.mac_address(seed, int(address.rpartition(".")[2]))
    # A driver that cannot change its MAC address keeps its own.
    return (
        f"echo {seeds.entropy(seed, name)} >/dev/urandom; "
        f"ifconfig {INTERFACE} hw ether {mac} 2>/dev/null; ifconfig {INTERFACE} {address} up"
    )


# A driver that does not track its link leaves the state "unknown".
WAIT_FOR_LINK = (
    f"polls={_LINK_POLLS}; while read state <{SYSFS}/operstate; "
    f"[ ${{state#u}} = $state -a $((polls -= 1)) != 0 ]; do usleep {_LINK_POLL_US}; done; "
    f"[ $polls != 0 ] || ! echo its link stays $state"
)
