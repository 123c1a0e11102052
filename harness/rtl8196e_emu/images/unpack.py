# SPDX-License-Identifier: MIT
"""Unpacking a self-extracting kernel on the host."""

import itertools
import lzma
import re
import zlib
from typing import NamedTuple

from ..base.errors import InputError
from ..base.units import MIB

LINUX_BANNER = b"Linux version "
_DEVICE_TREE_MAGIC = b"\xd0\x0d\xfe\xed"

# LZMA has no magic number. Its header is a property byte, a dictionary size that is a multiple of
# 64 KiB in practice, and a length that is unknown or below 4 GiB; the data then start with a zero.
_STREAM_START = re.compile(
    rb"(?=(?P<xz>\xfd7zXZ\0)|(?P<gzip>\x1f\x8b\x08)"
    rb"|[\0-\xe0]\0\0(?!\0\0)..(?:\xff{8}|..[^\0].\0{4})\0)",
    re.DOTALL,
)
_MAX_CANDIDATES = 256
_MAX_DICTIONARY = 256 * MIB


class Unpacked(NamedTuple):
    kernel: bytes
    has_appended_tree: bool


def unpack_linux(packed: bytes, limit: int) -> Unpacked | None:
    """Return the Linux kernel in an LZMA, xz or gzip stream inside `packed`, if there is one."""
    for match in itertools.islice(_STREAM_START.finditer(packed), _MAX_CANDIDATES):
        decompressor = (
            zlib.decompressobj(zlib.MAX_WBITS | 16)
            if match["gzip"]
            else lzma.LZMADecompressor(
                lzma.FORMAT_XZ if match["xz"] else lzma.FORMAT_ALONE, _MAX_DICTIONARY
            )
        )
        try:
            kernel = decompressor.decompress(memoryview(packed)[match.start() :], limit + 1)
        except (lzma.LZMAError, zlib.error):
            continue
        if len(kernel) > limit:
            raise InputError(f"unpacks to more than the {limit // MIB} MiB of DRAM")
        if LINUX_BANNER not in kernel:
            continue
        if not decompressor.eof:
            raise InputError("cut short in the middle of its packed kernel")
        return Unpacked(kernel, _DEVICE_TREE_MAGIC in decompressor.unused_data)
    return None
