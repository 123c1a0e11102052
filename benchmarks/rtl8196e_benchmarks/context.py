# SPDX-License-Identifier: MIT
"""What every benchmark is given: the products, the kernel, and how much to run."""

from dataclasses import dataclass
from pathlib import Path

from rtl8196e_emu.build import Artifacts
from rtl8196e_emu.testbed.settings import BoardSettings

from .checkouts import Checkout


@dataclass(frozen=True)
class Scale:
    """Times are in guest seconds. Benchmarks of under a second repeat `short_repeats` times."""

    repeats: int
    short_repeats: int
    # Of about two million instructions each; at most 255.
    batches: int
    loopback_instructions: int
    link_seconds: float
    sending_seconds: float
    concurrent_seconds: float
    idle_seconds: int
    long_seconds: tuple[float, float]
    output_lines: int
    ab_options: tuple[str, ...]


STANDARD = Scale(
    repeats=3,
    short_repeats=10,
    batches=100,
    loopback_instructions=10_000_000,
    link_seconds=2,
    sending_seconds=10,
    concurrent_seconds=3,
    idle_seconds=3600,
    long_seconds=(30, 300),
    output_lines=145_000,
    ab_options=(),
)
QUICK = Scale(
    repeats=1,
    short_repeats=3,
    batches=25,
    loopback_instructions=5_000_000,
    link_seconds=0.5,
    sending_seconds=0.5,
    concurrent_seconds=0.5,
    idle_seconds=60,
    long_seconds=(0.5, 5),
    output_lines=10_000,
    ab_options=("--seconds", "0.5", "--repeat", "2"),
)


@dataclass(frozen=True)
class Context:
    artifacts: Artifacts
    scale: Scale
    # Temporary, for this run alone.
    folder: Path
    # The two host cores to use, or the only one.
    cores: tuple[int, ...]
    # The kernel for traffic across the link, if not the bundled one.
    firmware_kernel: Path | None = None
    # This one, and then that of --against, if any.
    checkouts: tuple[Checkout, ...] = (Checkout(),)

    def link_board(self) -> BoardSettings:
        return BoardSettings.load(self.firmware_kernel)
