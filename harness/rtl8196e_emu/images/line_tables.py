# SPDX-License-Identifier: MIT
"""Where the statements of some of a kernel's source files begin."""

import io
import os
import posixpath
from collections.abc import Iterator
from typing import Any

from elftools.common.exceptions import DWARFError, ELFError
from elftools.elf.elffile import ELFFile

from ..base.units import KSEG0
from ..build.finishing import users_paths


def statement_addresses(kernel: bytes, folder: str) -> dict[tuple[str, int], set[int]]:
    """By file and line, for the files whose path has `folder`. What cannot be decoded is absent."""
    users_path = users_paths(io.BytesIO(kernel))
    found: dict[tuple[str, int], set[int]] = {}
    try:
        elf = ELFFile(io.BytesIO(kernel))
        if not elf.has_dwarf_info(strict=True):
            return {}
        dwarf = elf.get_dwarf_info(relocate_dwarf_sections=False, follow_links=False)
        for unit in dwarf.iter_CUs():
            name = unit.get_top_DIE().attributes.get("DW_AT_name")
            if name and folder.encode() in name.value:
                for file, line, address in _statements(dwarf.line_program_for_CU(unit)):
                    if folder in file:
                        found.setdefault((users_path(file), line), set()).add(address)
    except (ELFError, DWARFError, LookupError, ValueError):
        return {}
    return found


def _statements(program: Any) -> Iterator[tuple[str, int, int]]:
    if program is None:
        return
    # Until DWARF 5, files and folders count from 1.
    skipped = int(program["version"] < 5)
    folders = [b""] * skipped + list(program["include_directory"])
    paths = [""] * skipped + [
        posixpath.normpath(os.fsdecode(posixpath.join(folders[each.dir_index], each.name)))
        for each in program["file_entry"]
    ]
    for entry in program.get_entries():
        row = entry.state
        # The linker leaves the code that it has dropped at address 0.
        if row and row.is_stmt and not row.end_sequence and row.address >= KSEG0:
            yield paths[row.file], row.line, row.address
