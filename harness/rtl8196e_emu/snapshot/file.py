# SPDX-License-Identifier: MIT
"""A snapshot in memory, and the board that it describes."""

import dataclasses
import functools
import os
import weakref
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from ..board import TIMINGS, Board
from ..errors import InputError
from ..kernel_image import KernelImage, Segment
from ..machine import FLASH_PART, anonymous_file
from ..media import Media
from ..parameters import Value, catalogue
from ..symbols import Symbols
from .archive import read_archive, write_archive
from .manifest import Manifest

DIALOGUE_PART = "dialogue.jsonl.gz"
SYMBOLS_PART = "symbols"
FAST_COMPRESSION = 1


def segment_part(index: int) -> str:
    return f"kernel/{index}.bin"


@dataclass(frozen=True)
class Snapshot:
    """`name` is what messages call it."""

    manifest: Manifest
    parts: Mapping[str, bytes]
    name: str = "the snapshot"

    @classmethod
    def read(cls, path: Path) -> "Snapshot":
        snapshot = cls(*read_archive(path, Manifest), str(path))
        try:
            # What is damaged should show before anything starts.
            _ = snapshot.board, snapshot.media, snapshot.peer_parameters
            snapshot.part(f"peer/{FLASH_PART}")
        except InputError as error:
            raise snapshot.damaged(error) from error
        return snapshot

    def write(self, file: IO[bytes], compression_level: int = FAST_COMPRESSION) -> None:
        write_archive(file, self.manifest, self.parts, compression_level)

    def damaged(self, cause: object) -> InputError:
        return InputError(f"{self.name}: the snapshot is damaged: {cause}")

    def part(self, name: str) -> bytes:
        if name not in self.parts:
            raise InputError(f"it lacks {name}")
        return self.parts[name]

    def machine_parts(self, machine: str) -> dict[str, bytes]:
        folder = f"{machine}/"
        return {
            name.removeprefix(folder): contents
            for name, contents in self.parts.items()
            if name.startswith(folder)
        }

    def without_unfinished_run(self) -> "Snapshot":
        manifest = dataclasses.replace(self.manifest, unfinished=None)
        return dataclasses.replace(self, manifest=manifest)

    @property
    def ns(self) -> int:
        return self.manifest.harness.board.pause.ns

    @functools.cached_property
    def board(self) -> Board:
        settings = self.manifest.settings
        if settings.timing not in TIMINGS:
            raise InputError(f"unknown timing {settings.timing!a}")
        symbols = self.parts.get(SYMBOLS_PART)
        return Board(
            kernel=self.media.kernel,
            timing=settings.timing,
            parameters=_todays_parameters(settings.parameters),
            symbols=_symbols_with_file(symbols) if symbols else None,
            coherency_checker=settings.coherency_checker,
            watches=tuple(range(first, first + length) for first, length in settings.watches),
            faults=tuple(settings.faults),
            allow_reboot=settings.allow_reboot,
            startup=settings.startup,
        )

    @functools.cached_property
    def media(self) -> Media:
        settings, kernel = self.manifest.settings, self.manifest.settings.kernel
        if "kernel" not in settings.images:
            raise InputError("it names no kernel")
        segments = tuple(
            Segment(address, self.part(segment_part(index)))
            for index, address in enumerate(kernel.addresses)
        )
        return Media(
            KernelImage(segments, kernel.entry, kernel.digest),
            self.part(f"board/{FLASH_PART}"),
            settings.images,
            kernel.is_started,
        )

    @property
    def peer_parameters(self) -> dict[str, Value]:
        return _todays_parameters(self.manifest.settings.peer_parameters)


def _symbols_with_file(data: bytes) -> Symbols:
    """addr2line and gdb need an ELF file with a path. It lasts as long as the symbols."""
    symbols = Symbols.parse(data)
    if data.startswith(b"\x7fELF"):
        file = anonymous_file(data)
        weakref.finalize(symbols, file.close)
        symbols.elf_path = Path(f"/proc/{os.getpid()}/fd/{file.fileno()}")
    return symbols


def _todays_parameters(saved: Mapping[str, Value]) -> dict[str, Value]:
    """A parameter that has been added since gets its default."""
    defaults = catalogue().resolve()
    return catalogue().resolve({name: saved[name] for name in defaults if name in saved})
