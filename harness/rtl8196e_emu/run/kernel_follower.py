# SPDX-License-Identifier: MIT
"""Keeps the names of addresses true on a board that starts from its flash."""

import copy
import dataclasses

from ..base.units import KSEG0, PHYSICAL_MASK
from ..emulator.machine import Pause
from ..images.flash.kernels import find_kernel
from ..images.flash.layout import KERNEL, ROOTFS
from ..images.kernel_image import digest_of
from ..images.symbols import Symbols
from ..testbed.testbed import Watcher
from .session import Instrument, Session

_SAMPLE_BYTES = 16


class KernelFollower(Instrument, Watcher):
    """Notes when the loader runs, and which kernel it will find after a reset."""

    def attach(self, session: Session) -> None:
        self._session = session
        self._machine = session.testbed.board.machine
        self._resets = self._machine.pause.resets
        self._partition = self._machine.read_flash(KERNEL.offset, KERNEL.size)
        self._loader_cycles = session.loader_cycles
        self._is_in_kernel = False
        if not self._loader_cycles:
            self._loader_cycles.append(range(0))
        else:
            self._is_in_kernel = self._loader_cycles[-1].stop < self._machine.pause.cycles
        self._use(session.symbols)
        session.testbed.watch(self)

    def _use(self, symbols: Symbols) -> None:
        # Other sessions may share the original.
        symbols = copy.copy(symbols)
        symbols.absent_cycles = self._loader_cycles
        self._session.symbols = self._session.stall_monitor.symbols = symbols

    def observe(self, now_ns: int) -> None:
        pause = self._machine.pause
        if self._resets != pause.resets:
            self._resets, self._is_in_kernel = pause.resets, False
            self._loader_cycles.append(range(pause.cycles, pause.cycles))
            self._look_for_new_kernel()
        elif not self._is_in_kernel:
            self._is_in_kernel = self._runs_kernel(pause)
            if not self._is_in_kernel:
                self._loader_cycles[-1] = range(self._loader_cycles[-1].start, pause.cycles)

    def _runs_kernel(self, pause: Pause) -> bool:
        address = pause.pc & PHYSICAL_MASK
        for segment in self._session.kernel.segments:
            if 0 <= (offset := address - segment.address) <= len(segment.data) - _SAMPLE_BYTES:
                sample = self._machine.read(address, _SAMPLE_BYTES)
                return pause.pc < KSEG0 or segment.data.startswith(sample, offset)
        return pause.pc < KSEG0

    def _look_for_new_kernel(self) -> None:
        flash = self._machine.read_flash(0, ROOTFS.end)
        if KERNEL.read(flash) == self._partition:
            return
        self._partition = KERNEL.read(flash)
        if kernel := find_kernel(flash, self._session.settings.dram_bytes):
            # The loader does not burn a file's padding, which is part of the file's hash.
            for file in self._session.settings.peer_files.values():
                if file.data.startswith(kernel.realtek_image):
                    kernel = dataclasses.replace(kernel, digest=digest_of(file.data))
            self._session.kernel = kernel
            self._session.images["flashed_kernel"] = kernel.digest
            if not self._session.settings.keeps_symbols:
                self._use(Symbols.for_kernel(kernel))
            self._session.follow_kernel()
