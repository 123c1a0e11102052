# SPDX-License-Identifier: MIT
"""The peer's set-up. It is fixed, so that two results differ by the board alone."""

from ..base import seeds
from ..base.units import MIB
from ..spec.parameters import Value, catalogue
from .network import INTERFACE, SYSFS

TIMING = "ideal"
# One boot serves every run. The run's own seed gives the peer its MAC address and more entropy.
SEED = seeds.peer_seed(0)
# Each way. The board sees an answer twice this long after its frame, plus the peer's own work.
LINK_DELAY_NS = 25_000

# What Linux picks on a PC. It scales them to memory, so 32 MiB would get far less.
_SYSCTLS = {
    # A PC starts at 128 KiB. Growing from there stops by chance, at times below the board's send
    # buffer, which then costs TCP TX 3% for the whole run.
    "ipv4/tcp_rmem": "4096 1048576 6291456",
    "ipv4/tcp_wmem": "4096 16384 4194304",
    "core/rmem_default": "212992",
    "core/wmem_default": "212992",
    "core/rmem_max": "212992",
    "core/wmem_max": "212992",
    # In pages, for all sockets together: as much as the peer can spare.
    "ipv4/tcp_mem": "3072 3584 4096",
    "ipv4/udp_mem": "3072 3584 4096",
}

# Segments that reach TCP one by one are acknowledged in twos, as the real bench's PC did.
TUNE_LINE = " && ".join(
    [
        f"ethtool -K {INTERFACE} gro off",
        f"echo 0 >{SYSFS}/gro_flush_timeout",
        f"echo 0 >{SYSFS}/napi_defer_hard_irqs",
        *(f"echo {value} >/proc/sys/net/{name}" for name, value in _SYSCTLS.items()),
    ]
)

# With more TCP streams than this, full buffers and iperf's own would not fit its memory together.
MOST_UNBOUNDED_STREAMS = 8
_SHARED_BYTES = 4 * MIB
_READ_BUFFER, _WRITE_BUFFER = (f"/proc/sys/net/ipv4/tcp_{each}mem" for each in "rw")
UNSHARE_LINE = f"echo $rmem >{_READ_BUFFER} && echo $wmem >{_WRITE_BUFFER}"


def share_line(streams: int) -> str:
    """Bounds each TCP buffer to its share, until `UNSHARE_LINE`."""
    share = _SHARED_BYTES // streams
    return (
        f"rmem=$(cat {_READ_BUFFER}) && echo 4096 {share} {share} >{_READ_BUFFER} && "
        f"wmem=$(cat {_WRITE_BUFFER}) && echo 4096 16384 {share} >{_WRITE_BUFFER}"
    )


def parameters() -> dict[str, Value]:
    return catalogue().resolve({"cpu.mhz": 4000})
