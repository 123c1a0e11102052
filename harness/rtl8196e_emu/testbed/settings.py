# SPDX-License-Identifier: MIT
"""What the user has chosen about the board."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..base.units import MIB
from ..images.flash.contents import FlashContents
from ..images.flash.tree import Tree
from ..images.kernel_image import KernelImage, load_kernel
from ..images.symbols import Symbols
from ..spec.boards import DEFAULT_BOARD
from ..spec.defaults import DEFAULT_LOADER_PROMPT, DEFAULT_PASSWORD, DEFAULT_USER
from ..spec.faults import POWER_CUT, RESETS, Fault
from ..spec.parameters import Value, catalogue


@dataclass(frozen=True)
class Startup:
    """How to get from power-on to a shell. Snapshots store all but the password, by name."""

    # The root file system is not the bundled one, so nothing is known of its commands.
    own_root: bool = False
    user: str = DEFAULT_USER
    password: str = DEFAULT_PASSWORD
    has_userdata: bool = False
    has_loader: bool = False
    loader_prompt: str = DEFAULT_LOADER_PROMPT
    # Whether ESC is held during the first boot.
    enter_loader: bool = False
    # Whether the first boot may end at the loader's prompt.
    may_stop_in_loader: bool = False
    # Whether the user has given an image or added a file, which may hold keys.
    own_images: bool = False

    @property
    def secret(self) -> str:
        """The password, unless it is the one that everybody knows."""
        return "" if self.password == Startup.password else self.password

    def with_login_of(self, given: "Startup") -> "Startup":
        """The default login stands for none, and changes nothing."""
        if (given.user, given.password) == (Startup.user, Startup.password):
            return self
        return replace(self, user=given.user, password=given.password)


@dataclass(frozen=True, kw_only=True)
class BoardSettings:
    """Checked settings. Without a `kernel`, the bundled one boots."""

    kernel: KernelImage | None = None
    # Only a name: what the board is, the parameters say.
    board: str = DEFAULT_BOARD
    timing: str = "cycle"
    parameters: Mapping[str, Value] = field(default_factory=lambda: catalogue().resolve())
    # Whether the emulator counts cycles by address, which slows it.
    is_profiled: bool = False
    # Without them, the kernel's own apply.
    symbols: Symbols | None = None
    # Whether they are the user's, and so stay when another kernel is flashed.
    keeps_symbols: bool = False
    coherency_checker: bool = True
    watches: tuple[range, ...] = ()
    faults: tuple[Fault, ...] = ()
    allow_reboot: bool = False
    allow_panic: bool = False
    startup: Startup = Startup()
    flash: FlashContents = field(default_factory=FlashContents)
    peer_files: Tree = field(default_factory=dict)

    @property
    def boots_bundled_kernel(self) -> bool:
        """Until the build, this includes its variants."""
        return self.kernel is None

    @property
    def dram_bytes(self) -> int:
        return int(self.parameters["dram.mib"]) * MIB

    @property
    def is_checked(self) -> bool:
        return self.timing == "cycle" and (self.coherency_checker or bool(self.watches))

    @property
    def may_reboot(self) -> bool:
        return self.allow_reboot or any(each.kind in (POWER_CUT, *RESETS) for each in self.faults)

    @classmethod
    def load(
        cls, kernel: Path | None = None, overrides: Mapping[str, object] | None = None
    ) -> "BoardSettings":
        board = cls(parameters=catalogue().resolve(overrides))
        image = load_kernel(kernel, dram_bytes=board.dram_bytes) if kernel else None
        return replace(board, kernel=image)
