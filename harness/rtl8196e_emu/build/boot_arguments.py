# SPDX-License-Identifier: MIT
"""Adds boot arguments to a finished kernel, which takes no build and moves no address."""

import io
import os
from pathlib import Path

from elftools.elf.elffile import ELFFile

from .cache import key_of, remembered_sha256, write_atomically
from .errors import BuildError

_SYMBOL = "builtin_cmdline"


def with_arguments(kernel: Path, arguments: str, cache: Path) -> Path:
    """A copy of `kernel` whose built-in command line ends with `arguments`."""
    text = os.fsencode(arguments)
    if any(byte < ord(" ") for byte in text):
        raise BuildError(f"the boot arguments {arguments!r} hold a control character")
    key = key_of(remembered_sha256(kernel, cache), text)
    product = cache / "products" / f"kernel-{key}" / kernel.name
    if not product.exists():
        image = bytearray(kernel.read_bytes())
        start, size = _locate_command_line(image)
        end = image.index(0, start)
        # The separator and the closing NUL take a byte each.
        if len(text) > (room := start + size - end - 2):
            raise BuildError(
                f"the boot arguments have {len(text)} bytes, and the kernel has room for {room}"
            )
        image[end : end + 1 + len(text)] = b" " + text
        write_atomically(product, bytes(image))
    return product


def _locate_command_line(image: bytearray) -> tuple[int, int]:
    """Its offset in the file, and its size."""
    elf = ELFFile(io.BytesIO(image))
    for table in elf.iter_sections("SHT_SYMTAB"):
        # Global symbols come last, and there are far fewer of them.
        for index in range(table["sh_info"], table.num_symbols()):  # type: ignore[attr-defined]
            symbol = table.get_symbol(index)  # type: ignore[attr-defined]
            if symbol.name == _SYMBOL:
                return next(elf.address_offsets(symbol["st_value"])), symbol["st_size"]
    raise BuildError("--append needs a kernel with a built-in command line (CONFIG_CMDLINE_BOOL)")
