# SPDX-License-Identifier: MIT
"""Reading a file of a RAM file system out of a guest's memory, without its help."""

import struct

from ..base.units import KSEG0, MIB
from .machine import Machine

_PAGE_BYTES = 4096
# Of Linux's `struct page`: the two links of its list, its file, and its number in that file.
_PAGE = struct.Struct(">4xIIII")
_PAGE_STRUCT_BYTES = (32, 36, 40)
# Each of the kernel's own pages, which come first, has an empty list and no file.
_KERNEL_PAGES = 256
_CACHE_LINE = 16


def file_in_memory(machine: Machine, heading: bytes, *, before_reset: bool) -> bytes:
    """What follows `heading` in the one file that starts with it. Final zeros are left out."""
    dram_bytes = int(machine.setup.parameters["dram.mib"]) * MIB
    memory = b"".join(
        machine.peek(start, MIB, before_reset=before_reset) for start in range(0, dram_bytes, MIB)
    )
    starts = range(0, len(memory), _PAGE_BYTES)
    first = next((at // _PAGE_BYTES for at in starts if memory.startswith(heading, at)), None)
    if first is None:
        return b""
    pages = (memory[starts[n] : starts[n] + _PAGE_BYTES] for n in _pages_of_file(memory, first))
    return b"".join(pages).removeprefix(heading).rstrip(b"\0")


def _pages_of_file(memory: bytes, first: int) -> list[int]:
    """In the file's order. Without Linux's table of pages, only the first is known."""
    owners = [_PAGE.unpack_from(memory, at)[2:] for at in _page_table(memory)]
    if not owners or not owners[first][0] or owners[first][1]:
        return [first]
    by_index = {
        index: page for page, (file, index) in enumerate(owners) if file == owners[first][0]
    }
    pages = [first]
    while len(pages) in by_index:
        pages.append(by_index[len(pages)])
    return pages


def _page_table(memory: bytes) -> range:
    """Where each page's `struct page` is."""

    def is_kernels(at: int) -> bool:
        following, preceding, file, _ = _PAGE.unpack_from(memory, at)
        return bool(following == preceding == KSEG0 + at + 4 and not file)

    count = len(memory) // _PAGE_BYTES
    for start in range(0, len(memory) - count * max(_PAGE_STRUCT_BYTES), _CACHE_LINE):
        if memory[start + 4] == KSEG0 + start >> 24 and is_kernels(start):
            for size in _PAGE_STRUCT_BYTES:
                table = range(start, start + count * size, size)
                if all(map(is_kernels, table[:_KERNEL_PAGES])):
                    return table
    return range(0)
