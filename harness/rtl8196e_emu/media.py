# SPDX-License-Identifier: MIT
"""What the board finds in its DRAM and its flash at power-on."""

from collections.abc import Mapping
from dataclasses import dataclass

from .board import Board
from .build import Artifacts
from .flash import FLASH_SIZE, assemble_flash
from .inputs import read_input
from .kernel_image import KernelImage, digest_of, load_kernel


@dataclass(frozen=True)
class Media:
    kernel: KernelImage
    flash: bytes
    # The result's `images`.
    digests: Mapping[str, str]
    # If not, the board starts at its reset vector.
    starts_kernel: bool = True


def bundled_media(artifacts: Artifacts) -> Media:
    kernel = load_kernel(artifacts.kernel)
    rootfs = read_input(artifacts.rootfs, FLASH_SIZE)
    digests = {"kernel": kernel.digest, "rootfs": digest_of(rootfs)}
    return Media(kernel, assemble_flash(rootfs), digests)


def board_media(board: Board, artifacts: Artifacts, bundled: Media) -> Media:
    kernel = board.kernel or bundled.kernel
    return Media(kernel, bundled.flash, {**bundled.digests, "kernel": kernel.digest})
