# SPDX-License-Identifier: MIT
"""The contents of the board's SPI flash (docs/images.md)."""

from .chip import read_flash
from .layout import FLASH_SIZE, assemble_flash

__all__ = ["FLASH_SIZE", "assemble_flash", "read_flash"]
