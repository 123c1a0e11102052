# SPDX-License-Identifier: MIT
"""The fields of snapshot.json. One that is added needs a default, and none may be renamed."""

from dataclasses import dataclass, field

from ...checks.faults.injector import InjectorState
from ...checks.kernel_log.monitor import LogState
from ...checks.stalls.monitor import MonitorState
from ...spec.boards import DEFAULT_BOARD
from ...spec.faults import Fault
from ...spec.parameters import Value
from ...testbed.settings import Startup
from ...testbed.shell import ShellState
from ...testbed.testbed import GuestState


@dataclass(frozen=True)
class SavedKernel:
    """What a reset loads. The bytes for each of the addresses are a part."""

    digest: str
    entry: int
    addresses: list[int]
    # If not, the board starts at its reset vector.
    is_started: bool


@dataclass(frozen=True)
class AddedFile:
    """`path` is percent-encoded, and `mode` includes the type. The contents are a part."""

    path: str
    mode: int


@dataclass(frozen=True, kw_only=True)
class SavedSettings:
    seed: int
    timing: str
    parameters: dict[str, Value]
    peer_parameters: dict[str, Value]
    # The peer's own boot ends at this time, before which the cable is not plugged in.
    plugged_ns: int
    coherency_checker: bool
    # Each is a first address and a length.
    watches: list[tuple[int, int]]
    faults: list[Fault]
    allow_reboot: bool
    startup: Startup
    images: dict[str, str]
    kernel: SavedKernel
    # What --add and --peer-add copy into the running guests. The board's go again after a reset.
    memory_files: list[AddedFile] = field(default_factory=list)
    peer_files: list[AddedFile] = field(default_factory=list)
    kernel_options: list[str] | None = None
    # From when until when a boot loader ran.
    loader_cycles: list[tuple[int, int]] = field(default_factory=list)
    board: str = DEFAULT_BOARD
    allow_panic: bool = False
    keeps_symbols: bool = True


@dataclass(frozen=True, kw_only=True)
class HarnessState:
    """What the harness knows at one instant, apart from the work that it is doing."""

    is_booted: bool
    skipped_ns: int
    network_error: str | None
    board: GuestState
    peer: GuestState
    faults: InjectorState
    stalls: MonitorState
    log: LogState = field(default_factory=LogState)
    board_shell: ShellState = field(default_factory=ShellState)
    peer_shell: ShellState = field(default_factory=ShellState)
    serves_dhcp: bool = False


@dataclass(frozen=True, kw_only=True)
class UnfinishedRun:
    """The work under way is found again by repeating the dialogue since `origin`."""

    origin: HarnessState
    # The instants of this snapshot and of those that it came from.
    snapshots_ns: list[int]
    # Where --timeout counts from, and where it ends.
    began_ns: int
    timeout_ns: int | None


@dataclass(frozen=True, kw_only=True)
class Manifest:
    version: str
    settings: SavedSettings
    harness: HarnessState
    unfinished: UnfinishedRun | None = None
