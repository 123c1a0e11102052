# SPDX-License-Identifier: MIT
"""The kernel that a session has booted, and what its I-MEM holds."""

import contextlib
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from ...base.units import KSEG0, MIB
from ...build.imem_policy import IMEM_BYTES
from ...build.link_map import LinkMap
from ...emulator import protocol
from ...images.kernel_image import load_kernel
from ...run.session import Session
from .layout import moves
from .mapped import MappedText
from .patches import KernelMemory, patched_sections
from .sections import Section, SectionGroup, Text

Contents = frozenset[Section]


class BootedKernel:
    """`given_list` is for a kernel that was linked without its list, and holds the list's names.

    What I-MEM holds all the same is then there by the wish of its source, and is `pinned`.
    With a `link_map`, the kernel is linked with holes.
    """

    def __init__(
        self, session: Session, given_list: Sequence[str] | None, link_map: LinkMap | None = None
    ) -> None:
        self.session = session
        self.machine = session.testbed.board.machine
        self._dram_bytes = int(session.parameters["dram.mib"]) * MIB
        imem = self.machine.report().memory.imem
        base = KSEG0 + imem.base
        window = range(base, base + imem.bytes)
        symbols = session.symbols.defined
        self.text = (
            MappedText(link_map, symbols, window)
            if link_map
            else Text(symbols, window, self._memory().word_at)
        )

        self.residents = Contents(each for each in self.text.sections if each.start in window)
        self.pinned = Contents() if given_list is None and not link_map else self.residents
        self.groups = [each for each in self.text.groups if self.pinned.isdisjoint(each.sections)]
        self.given = self.residents | self._listed(given_list or ())

    @contextlib.contextmanager
    def with_imem(self, contents: Contents) -> Iterator[None]:
        """Meanwhile, fetches are timed as if it had been relinked so."""
        rows = [] if contents == self.residents else moves(self.text, contents)
        self.machine.request(protocol.MoveFetches(rows))
        yield
        self.machine.request(protocol.MoveFetches([]))

    def patched(self) -> dict[Section, str]:
        """The sections that must stay out of I-MEM, as far as the run so far shows, and why."""
        image = self.session.kernel
        if image.path and not image.is_in_flash:  # The guest may have been given it packed.
            image = load_kernel(image.path, dram_bytes=self._dram_bytes)
        return patched_sections(self.text, self.text.symbols, image, self._memory())

    def _memory(self) -> KernelMemory:
        return KernelMemory(self.machine, self._dram_bytes)

    def _listed(self, names: Collection[str]) -> Contents:
        by_name = defaultdict[str, list[SectionGroup]](list)
        for group in self.groups:
            for name in group.symbol_names:
                by_name[name].append(group)
        room = IMEM_BYTES - sum(each.size for each in self.pinned)
        sections: list[Section] = []
        for group in dict.fromkeys(group for name in names for group in by_name[name]):
            if (room := room - group.size) >= 0:
                sections += group.sections
        return Contents(sections)
