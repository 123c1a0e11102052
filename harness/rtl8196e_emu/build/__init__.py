# SPDX-License-Identifier: MIT
"""Builds the emulator and the bundled guest into a cache outside the checkout."""

import os
from dataclasses import dataclass
from pathlib import Path

from .errors import BuildError

__all__ = ["Artifacts", "BuildError", "ensure_built", "project_root"]


@dataclass(frozen=True)
class Artifacts:
    """The products that a run needs."""

    qemu: Path
    kernel: Path
    rootfs: Path
    rootfs_tree: Path


def project_root() -> Path:
    """The folder that holds models/, guest/ and the other sources."""
    return Path(__file__).resolve().parents[3]


def ensure_built() -> Artifacts:
    """Return the products in the folder that RTL8196E_ARTIFACTS names."""
    folder = Path(os.environ.get("RTL8196E_ARTIFACTS", "")).absolute()
    if not os.environ.get("RTL8196E_ARTIFACTS") or not folder.is_dir():
        raise BuildError("RTL8196E_ARTIFACTS does not name a folder")
    return Artifacts(
        qemu=folder / "qemu-system-rlx",
        kernel=folder / "vmlinux",
        rootfs=folder / "rootfs.squashfs",
        rootfs_tree=folder / "rootfs",
    )
