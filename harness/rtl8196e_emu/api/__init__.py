# SPDX-License-Identifier: MIT
"""The public Python API (docs/python.md). Import it from `rtl8196e_emu` itself."""

from ..build import BuildError
from ..coherency.findings import Finding
from ..errors import (
    CommandError,
    GuestCrashError,
    GuestTimeoutError,
    InputError,
    RebootedError,
    RunError,
)
from ..result import CommandResult, WorkloadResult
from .board import Board, boot
from .capture import Frame
from .host import Host
from .rig import CoherencyError

__all__ = [
    "Board",
    "BuildError",
    "CoherencyError",
    "CommandError",
    "CommandResult",
    "Finding",
    "Frame",
    "GuestCrashError",
    "GuestTimeoutError",
    "Host",
    "InputError",
    "RebootedError",
    "RunError",
    "WorkloadResult",
    "boot",
]
