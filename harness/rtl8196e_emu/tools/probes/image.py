# SPDX-License-Identifier: MIT
"""Building the probe image, and running it on the emulator."""

import tempfile
from collections.abc import Mapping
from pathlib import Path

from ...base.errors import GuestTimeoutError
from ...base.units import KSEG0, SECOND
from ...emulator.machine import Machine, Setup
from ...images.flash import programs
from ...images.kernel_image import KernelImage, Segment
from ...spec.parameters import Value
from .log import LAST_LINE, LOG_VERSION

# Where the community's boot loader puts an upload. start.S names it in a message.
LOAD_ADDRESS = 0x8050_0000

_SOURCES = Path(__file__).with_name("program")
_FLAGS = (
    *("-march=mips1", "-mfp32", "-msoft-float", "-mno-abicalls", "-fno-pic", "-G0"),
    *("-O1", "-ffreestanding", "-nostdlib", "-static", "-Wall", "-Wextra"),
    "-Wno-missing-field-initializers",
    f"-DLOG_VERSION={LOG_VERSION}",
    f"-Wl,--build-id=none,--oformat=binary,--entry=start,--defsym=LOAD_ADDRESS={LOAD_ADDRESS:#x}",
)
_TIME_LIMIT = 600 * SECOND


def build_image() -> bytes:
    """Plain code without a header, which a boot loader can only put in RAM."""
    sources = sorted(_SOURCES.glob("*.[cS]"))
    with tempfile.TemporaryDirectory() as folder:
        image = Path(folder, "probes.bin")
        programs.run(
            "mips-linux-gnu-gcc", *_FLAGS, "-T", _SOURCES / "link.ld", *sources, "-o", image
        )
        return image.read_bytes()


def run_image(qemu: Path, image: bytes, parameters: Mapping[str, Value], seed: int = 0) -> bytes:
    """Return what it prints on the console."""
    program = KernelImage((Segment(LOAD_ADDRESS - KSEG0, image),), LOAD_ADDRESS)
    console = b""
    with Machine(qemu, Setup(parameters, program, seed=seed)) as machine:
        while LAST_LINE not in console:
            if machine.pause.ns >= _TIME_LIMIT:
                raise GuestTimeoutError("the probes did not finish")
            console += machine.run(_TIME_LIMIT, [LAST_LINE]).console
    return console[: console.index(LAST_LINE) + len(LAST_LINE)]
