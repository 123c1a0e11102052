# SPDX-License-Identifier: MIT
"""A snapshot in memory, and the board that it describes."""

import dataclasses
import functools
import os
import weakref
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO
from urllib.parse import unquote_to_bytes

import msgspec

from ...base.errors import InputError
from ...base.outputs import anonymous_file
from ...emulator.machine import FLASH_PART
from ...images.flash.tree import FileNode, Tree
from ...images.kernel_image import KernelImage, Segment
from ...images.symbols import Symbols
from ...spec.boards import BOARDS
from ...spec.defaults import TIMINGS
from ...spec.parameters import Value, catalogue
from ...testbed.media import Media
from ...testbed.settings import BoardSettings
from .archive import read_archive, write_archive
from .manifest import AddedFile, Manifest

DIALOGUE_PART = "dialogue.jsonl.gz"
SYMBOLS_PART = "symbols"
FAST_COMPRESSION = 1
_LARGEST_MODE = 0o177777
# How a machine ran whose snapshot is older than the parameter.
_UNSAVED_PARAMETERS: dict[str, Value] = {"bus.dma_word_ns": 0.0}


def segment_part(index: int) -> str:
    return f"kernel/{index}.bin"


def file_part(machine: str, index: int) -> str:
    return f"files/{machine}/{index}.bin"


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
            _ = snapshot.settings, snapshot.media, snapshot.peer_parameters
            _ = snapshot.memory_files, snapshot.peer_files
            snapshot.part(f"peer/{FLASH_PART}")
        except InputError as error:
            raise snapshot.damaged(error) from error
        return snapshot

    def write(self, file: IO[bytes], compression_level: int = FAST_COMPRESSION) -> None:
        fields = msgspec.to_builtins(self.manifest)
        fields["settings"]["startup"].pop("password", None)
        write_archive(file, fields, self.parts, compression_level)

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
    def settings(self) -> BoardSettings:
        settings = self.manifest.settings
        if settings.timing not in TIMINGS:
            raise InputError(f"unknown timing {settings.timing!a}")
        if settings.board not in BOARDS:
            raise InputError(f"unknown board {settings.board!a}")
        symbols = self.parts.get(SYMBOLS_PART)
        return BoardSettings(
            kernel=self.media.kernel,
            board=settings.board,
            timing=settings.timing,
            parameters=_todays_parameters(settings.parameters),
            symbols=_symbols_with_file(symbols) if symbols else None,
            keeps_symbols=settings.keeps_symbols,
            coherency_checker=settings.coherency_checker,
            watches=tuple(range(first, first + length) for first, length in settings.watches),
            faults=tuple(settings.faults),
            allow_reboot=settings.allow_reboot,
            allow_panic=settings.allow_panic,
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

    @property
    def memory_files(self) -> Tree:
        return self._files("board", self.manifest.settings.memory_files)

    @property
    def peer_files(self) -> Tree:
        return self._files("peer", self.manifest.settings.peer_files)

    def _files(self, machine: str, listed: list[AddedFile]) -> Tree:
        files = {}
        for index, each in enumerate(listed):
            place = PurePosixPath(os.fsdecode(unquote_to_bytes(each.path)))
            if not place.is_absolute() or not 0 <= each.mode <= _LARGEST_MODE:
                raise InputError(f"the added file {each.path!a} has a bad path or mode")
            files[place] = FileNode(each.mode, self.part(file_part(machine, index)))
        return files

    def with_saved_files(self, board: BoardSettings) -> BoardSettings:
        """The files of `board` replace saved ones of the same name."""
        memory_files = self.memory_files | board.flash.memory_files
        return dataclasses.replace(
            board,
            flash=dataclasses.replace(board.flash, memory_files=memory_files),
            peer_files=self.peer_files | board.peer_files,
        )

    def has_files_of(self, board: BoardSettings) -> bool:
        pairs = (self.memory_files, board.flash.memory_files), (self.peer_files, board.peer_files)
        return all(
            place in saved and (saved[place].mode, saved[place].data) == (node.mode, node.data)
            for saved, given in pairs
            for place, node in given.items()
        )


def _symbols_with_file(data: bytes) -> Symbols:
    """addr2line and gdb need an ELF file with a path. It lasts as long as the symbols."""
    symbols = Symbols.parse(data)
    if data.startswith(b"\x7fELF"):
        file = anonymous_file(data)
        weakref.finalize(symbols, file.close)
        symbols.elf_path = Path(f"/proc/{os.getpid()}/fd/{file.fileno()}")
    return symbols


def _todays_parameters(saved: Mapping[str, Value]) -> dict[str, Value]:
    known = {name: saved[name] for name in catalogue().resolve() if name in saved}
    return catalogue().resolve(_UNSAVED_PARAMETERS | known)
