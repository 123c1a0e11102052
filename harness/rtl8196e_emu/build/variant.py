# SPDX-License-Identifier: MIT
"""Kernels that differ from the bundled one.

A variant only changes the snapshot that the kernel is built from. It therefore shares the plain
kernel's work folder, and is keyed by the resulting files, whatever their origin.
"""

import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from .errors import BuildError
from .snapshot import Snapshot

_DRIVER_FOLDER = "linux-driver"
# Planted bugs, and what building the driver in place leaves behind.
_NOT_DRIVER_SOURCE = (
    "bugs",
    *("*.o", "*.a", "*.ko", "*.cmd", "*.mod", "*.mod.c", "*modules.order", "*Module.symvers"),
)
# Enough for any driver; it stops a whole Linux tree, given by mistake, from being read.
_MAX_DRIVER_BYTES = 64 << 20
_PATCH = ("patch", "--strip=1", "--batch", "--forward", "--fuzz=0", "--no-backup-if-mismatch")


@dataclass(frozen=True)
class KernelVariant:
    """`driver` replaces the bundled driver's folder. `driver_patches` are applied, in order, to a
    copy of the driver in use; their paths are relative to its folder, as in a/Makefile."""

    driver: Path | None = None
    driver_patches: tuple[Path, ...] = ()

    @property
    def option(self) -> str:
        """One of the options that ask for this variant, for messages."""
        return "--driver" if self.driver else "--bug"

    def apply_to(self, kernel: Snapshot, project: Path) -> Snapshot:
        if self == KernelVariant():
            return kernel
        driver = _read_driver(self.driver or project / _DRIVER_FOLDER)
        for patch in self.driver_patches:
            driver = _patched(driver, patch)
        return kernel.with_folder(_DRIVER_FOLDER, driver)


def _read_driver(folder: Path) -> Snapshot:
    try:
        if not folder.is_dir():
            raise BuildError(f"the driver {folder} is not a folder")
        if not any((folder / name).is_file() for name in ("Makefile", "Kbuild")):
            raise BuildError(f"the driver's folder {folder} has no Makefile or Kbuild")
        return Snapshot.read_users_folder(folder, _NOT_DRIVER_SOURCE, _MAX_DRIVER_BYTES)
    except OSError as error:
        raise BuildError(f"cannot read {error.filename}: {error.strerror}") from error


def _patched(driver: Snapshot, patch: Path) -> Snapshot:
    try:
        text = patch.read_bytes()
    except OSError as error:
        raise BuildError(f"cannot read the patch {patch}: {error.strerror}") from error
    with tempfile.TemporaryDirectory(prefix="rtl8196e-driver-") as name:
        copy = Path(name, "driver")
        driver.copy_to(copy)
        outcome = subprocess.run(
            [*_PATCH, "--reject-file=-"],
            input=text,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            cwd=copy,
            env={"PATH": os.environ.get("PATH", os.defpath), "LC_ALL": "C"},
            check=False,
        )
        if outcome.returncode:
            raise BuildError(
                f"{patch} does not apply to the driver, from whose folder its paths must start "
                f"(as in a/Makefile):\n{outcome.stdout.decode(errors='replace').rstrip()}"
            )
        patched = Snapshot.read(copy, ["."])
    if patched == driver:
        raise BuildError(f"{patch} changes nothing in the driver")
    return patched
