# SPDX-License-Identifier: MIT
"""Builds the emulator and the bundled guest into a cache outside the checkout."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from .boot_arguments import with_arguments
from .builder import Builder
from .cache import cache_root
from .components import KERNEL, QEMU, USERLAND, Component
from .errors import BuildError
from .sources import Sources, load_pins
from .variant import KernelVariant

__all__ = ["Artifacts", "BuildError", "KernelVariant", "cache_root", "ensure_built", "project_root"]


@dataclass(frozen=True)
class Artifacts:
    """The products that a run needs. Other runs share them, so treat them as read-only."""

    qemu: Path
    kernel: Path
    rootfs: Path
    rootfs_tree: Path


def project_root() -> Path:
    """The folder that holds models/, guest/ and the other sources."""
    return Path(__file__).resolve().parents[3]


def ensure_built(variant: KernelVariant | None = None) -> Artifacts:
    """Build what is missing, or take it from the folder that RTL8196E_ARTIFACTS names.

    A variant's kernel takes the place of the plain one. It is built even if there is such a
    folder, unless it only has more boot arguments.
    """
    variant = variant or KernelVariant()
    if prebuilt := os.environ.get("RTL8196E_ARTIFACTS"):
        if not Path(prebuilt).is_dir():
            raise BuildError(f"RTL8196E_ARTIFACTS names {prebuilt}, which is not a folder")
        qemu = kernel = userland = Path(prebuilt).absolute()
        if replace(variant, append="") != KernelVariant():
            [kernel] = _ensure([KERNEL], variant)
    else:
        qemu, kernel, userland = _ensure([QEMU, KERNEL, USERLAND], variant)
    vmlinux = kernel / "vmlinux"
    if variant.append:
        vmlinux = with_arguments(vmlinux, variant.append, cache_root())
    return Artifacts(
        qemu=qemu / "qemu-system-rlx",
        kernel=vmlinux,
        rootfs=userland / "rootfs.squashfs",
        rootfs_tree=userland / "rootfs",
    )


def _ensure(components: list[Component], variant: KernelVariant) -> list[Path]:
    cache = cache_root()
    builder = Builder(project_root(), cache, Sources(cache, load_pins()))
    try:
        return builder.ensure(components, variant)
    except OSError as error:
        raise BuildError(f"cannot build in {cache}: {error}") from error
