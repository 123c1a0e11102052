# SPDX-License-Identifier: MIT
"""What becomes of a command's options when it starts from a snapshot."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass

from ..base.errors import InputError
from ..build import Artifacts
from ..spec.parameters import Value
from ..testbed.media import board_media
from ..testbed.settings import BoardSettings
from .snapshot.file import Snapshot
from .start import bundled

# These choose how the emulator works, and change no result.
_FREE_PARAMETERS = "emulator."
_FILE_SYSTEMS = ("rootfs", "userdata")


@dataclass(frozen=True)
class Resume:
    snapshot: Snapshot
    # Whether the command names images, which must then be the snapshot's.
    compares_images: bool = False
    # An --add outside memory, which is only possible if the snapshot's images have it already.
    image_addition: str | None = None
    # Whether it only stands in for the boot that the same options would give.
    is_own_boot: bool = False

    def require_same(self, what: str, saved: object, given: object) -> None:
        if saved != given:
            raise InputError(
                f"--resume {self.snapshot.name}: it was taken with {what} {saved}, not {given}; "
                "without such options, the snapshot's own settings apply"
            )

    def require_same_parameters(self, given: Mapping[str, Value]) -> None:
        for name, value in given.items():
            if not name.startswith(_FREE_PARAMETERS):
                self.require_same(name, self.snapshot.settings.parameters[name], value)

    def without_unfinished_run(self) -> "Resume":
        return dataclasses.replace(self, snapshot=self.snapshot.without_unfinished_run())

    def settings(self, given: BoardSettings, artifacts: Artifacts) -> BoardSettings:
        """The snapshot's board, with what the options may add to it."""
        saved = self.snapshot.settings
        if self.compares_images or self.image_addition:
            images = board_media(given, artifacts, bundled(artifacts)).digests
            for name in images:
                digest = self.snapshot.media.digests.get(name, "none")
                if self.image_addition and digest != images[name] and name in _FILE_SYSTEMS:
                    raise InputError(
                        f"{self.image_addition}: the {name} of {self.snapshot.name} would have "
                        "to change; with --resume, files can only be added to memory, as in /tmp"
                    )
                if self.compares_images:
                    self.require_same(f"the {name}", digest, images[name])
        goes_on = self.is_own_boot or self.snapshot.manifest.unfinished
        # Whether an equal one is spent, and so is wanted again, shows only in the machine.
        added = [
            each
            for each in given.faults
            if each not in saved.faults or not (goes_on or "at_ns" in each.settings)
        ]
        return dataclasses.replace(
            given,
            kernel=saved.kernel,
            timing=saved.timing,
            watches=saved.watches,
            startup=saved.startup.with_login_of(given.startup),
            symbols=given.symbols or saved.symbols,
            keeps_symbols=given.keeps_symbols or saved.keeps_symbols,
            coherency_checker=saved.coherency_checker and given.coherency_checker,
            faults=(*saved.faults, *added),
            allow_reboot=saved.allow_reboot or given.allow_reboot,
            allow_panic=saved.allow_panic or given.allow_panic,
        )
