# SPDX-License-Identifier: MIT
"""The contents of the board's SPI flash."""

from .errors import InputError
from .units import MIB

FLASH_SIZE = 16 * MIB
ROOTFS_OFFSET = 2 * MIB
ROOTFS_SIZE = 2 * MIB
_ERASED = b"\xff"


def assemble_flash(rootfs: bytes) -> bytes:
    """Return a flash that is erased but for its root partition, /dev/mtdblock2."""
    if len(rootfs) > ROOTFS_SIZE:
        raise InputError(f"the root file system exceeds its partition of {ROOTFS_SIZE // MIB} MiB")
    return (_ERASED * ROOTFS_OFFSET + rootfs).ljust(FLASH_SIZE, _ERASED)
