# SPDX-License-Identifier: MIT
"""Kernels that differ from the bundled one.

A variant only changes the tree that the kernel is built from, so it is keyed by the resulting
files, whatever their origin.
"""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Literal

from ..base.errors import BuildError
from . import overlay, variant_files
from .imem_policy import format_policy
from .source_tree import SourceTree

# Where guest/kernel/build.sh puts the driver in Linux's tree.
DRIVER_IN_LINUX = "drivers/net/ethernet/rtl8196e"
DRIVER_FOLDER = "linux-driver"
KERNEL_FOLDER = "guest/kernel"
LOCAL_FOLDER = f"{KERNEL_FOLDER}/local"
POLICY_FILE = f"{LOCAL_FOLDER}/imem.policy"
MAX_LAYOUT_OFFSET = 1 << 20
_INSTRUCTION_BYTES = 4
_OPTIONS = {"driver_patches": "--bug or --driver-patch", "kernel_patches": "--kernel-patch"}


@dataclass(frozen=True)
class KernelVariant:
    """How to rebuild the bundled kernel. No file that is named here is ever written to."""

    # Replaces the bundled driver's folder.
    driver: Path | None = None
    # Applied in order to the driver in use. Paths start at its folder, as in a/Makefile.
    driver_patches: tuple[Path, ...] = ()
    # Configuration fragments. The last word on an option counts.
    kconfig: tuple[Path, ...] = ()
    # Applied in order, after everything else. Paths start at Linux's top folder.
    kernel_patches: tuple[Path, ...] = ()
    # Boot arguments, after the bundled ones.
    append: str = ""
    # A list of functions for I-MEM, or a policy.
    imem: Path | Literal["none"] | None = None
    # Dead bytes between the drivers and the network stack.
    layout_offset: int = 0
    # Source text that ends the device tree.
    device_tree: str = ""

    @property
    def option(self) -> str:
        """One of the options that ask for this variant, for messages."""
        name = next((each.name for each in fields(self) if getattr(self, each.name)), "driver")
        return _OPTIONS.get(name, f"--{name.replace('_', '-')}")

    @property
    def files(self) -> tuple[Path, ...]:
        """The files that it reads, apart from the driver's."""
        imem = [self.imem] if isinstance(self.imem, Path) else []
        return (*self.driver_patches, *self.kconfig, *self.kernel_patches, *imem)

    def check_values(self) -> None:
        offset = self.layout_offset
        if offset % _INSTRUCTION_BYTES or not 0 <= offset <= MAX_LAYOUT_OFFSET:
            raise BuildError(
                f"the layout offset must be a multiple of {_INSTRUCTION_BYTES} "
                f"from 0 to {MAX_LAYOUT_OFFSET}, not {offset}"
            )
        if any(character < " " for character in self.append):
            raise BuildError(f"the boot arguments {self.append!r} hold a control character")

    def apply_to(self, kernel: SourceTree, project: Path) -> SourceTree:
        """The files to build from. `append` is not among them, as it needs no build."""
        self.check_values()
        if self.driver or self.driver_patches:
            driver = variant_files.read_driver(self.driver or project / DRIVER_FOLDER)
            for patch in self.driver_patches:
                driver = variant_files.patched_driver(driver, patch)
            kernel = kernel.with_folder(DRIVER_FOLDER, driver)
            if self.driver:
                headers = overlay.headers_for(driver, self.driver)
                kernel = kernel.with_folder(f"{LOCAL_FOLDER}/include", headers)
        files = {name: variant_files.read_fragment(path) for name, path in self._fragments.items()}
        files |= {name: variant_files.read_patch(path) for name, path in self._patches.items()}
        if self.imem:
            names, policy = (
                ([], []) if self.imem == "none" else variant_files.read_imem_choice(self.imem)
            )
            files[f"{KERNEL_FOLDER}/imem.txt"] = "".join(f"{name}\n" for name in names).encode()
            if policy:
                files[POLICY_FILE] = format_policy(policy).encode()
        if self.layout_offset:
            files[f"{LOCAL_FOLDER}/layout-offset"] = b"%d\n" % self.layout_offset
        if self.device_tree:
            files[f"{LOCAL_FOLDER}/board.dtsi"] = self.device_tree.encode()
        return kernel.with_files(files)

    def origins(self, copy: Path, project: Path) -> dict[str, str]:
        """For paths in the build's messages, those that the user knows."""
        named = self._fragments | self._patches
        headers = overlay.include_folder(self.driver or project / DRIVER_FOLDER)
        return {
            **{str(copy / name): str(path) for name, path in named.items()},
            f"{DRIVER_IN_LINUX}/overlay-include/": f"{headers}/",
            f"{DRIVER_IN_LINUX}/": f"{self.driver or project / DRIVER_FOLDER}/",
        }

    @property
    def _fragments(self) -> dict[str, Path]:
        return _numbered(self.kconfig, "config")

    @property
    def _patches(self) -> dict[str, Path]:
        return _numbered(self.kernel_patches, "patch")


def _numbered(paths: tuple[Path, ...], suffix: str) -> dict[str, Path]:
    return {f"{LOCAL_FOLDER}/{number:04}.{suffix}": path for number, path in enumerate(paths)}
