# SPDX-License-Identifier: MIT
"""The options of everything that boots. The command line, `boot`, pytest and sweeps read this."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from ..base.declarations import AddedPath, File, Flag, Number, OneOf, OutputFile, Scope, option
from ..base.seeds import MAX_SEED
from ..spec import defaults
from ..spec.boards import BOARDS, DEFAULT_BOARD

_NANOSECOND = 1e-9


def _rebuild(help: str, *arguments: Any, **traits: Any) -> Any:
    return option(help, *arguments, builds_kernel=True, is_image=True, **traits)


@dataclass(frozen=True)
class Options:
    """None stands for an option that is not given, where a snapshot may supply its value."""

    # The model

    board: str | None = option(
        "The board around the chip."
        f"  [default: the one that --kernel's device tree describes, else {DEFAULT_BOARD}]",
        OneOf(tuple(BOARDS)),
    )
    timing: str | None = option(
        "`ideal` has no caches and no stalls.  [default: cycle]", OneOf(defaults.TIMINGS)
    )
    # In a sweep file, each parameter is a setting of its own.
    set: tuple[str, ...] = option(
        "Set a model parameter; `parameters` lists them. Overrides --config.",
        default=(),
        metavar="NAME=VALUE",
    )
    config: tuple[Path, ...] = option(
        "Model parameters and faults in TOML. A later file overrides an earlier one.",
        File(),
        default=(),
    )
    seed: int | None = option(
        "Decides the initial DRAM, MAC addresses and entropy; 0 unless given.", Number(0, MAX_SEED)
    )
    timeout: float | None = option(
        "Guest time for the whole run. Without it, each step may overrun by 120 s.",
        Number(_NANOSECOND, 1_000_000_000),
        metavar="SECONDS",
    )
    adversarial: bool = option(
        "Write-allocate, untimely evictions, and slow and eager DMA, mixed by --seed.", Flag()
    )
    fault: tuple[str, ...] = option(
        "Inject a fault, such as tx-stall,frame=100,duration=50ms; see docs/faults.md.",
        default=(),
        metavar="KIND[,KEY=VALUE...]",
    )
    allow_reboot: bool = option("After a reset the kernel boots again and the run goes on.", Flag())
    allow_panic: bool = option(
        "The run goes on through a panic and the reset that follows it.", Flag()
    )

    # Records of the run

    json: Path | None = option(
        "Write the result; - is standard output.", OutputFile(), scope=Scope.COMMAND_LINE
    )
    pcap: Path | None = option("Write the wire as pcapng.", OutputFile())
    console_log: Path | None = option("Write all of the board's console.", OutputFile())
    vcd: Path | None = option("Write the DMA engines and interrupt lines as VCD.", OutputFile())
    leds: bool = option("Report the LEDs, and when they changed.", Flag())

    # Checks

    coherency: str | None = option(
        "Exit status 3 on new corruption (fail), on hazards too (strict) or never (warn)."
        f"  [default: {defaults.DEFAULT_COHERENCY}]",
        OneOf(defaults.COHERENCY_MODES),
    )
    known_findings: tuple[Path | Literal["none"], ...] = option(
        "Findings that do not fail the run. `none` drops the list shipped for the image.",
        File(takes_none=True),
        default=(),
        metavar="FILE|none",
    )
    write_known_findings: Path | None = option(
        "Write this run's findings, and those of --known-findings, as such a file.",
        OutputFile(),
        scope=Scope.COMMAND_LINE,
    )
    watch: tuple[str, ...] = option(
        "List who wrote to this physical address, or to a kernel variable.",
        default=(),
        metavar="ADDRESS[:BYTES]",
    )
    load_delay: str = option(
        "Exit status 1 if code reads a register in its load delay slot, or only a report.",
        OneOf(("fail", "warn")),
        default="fail",
    )

    # Rebuilding the bundled kernel for the board. The peer keeps the plain one.

    driver: Path | None = _rebuild(
        "Rebuild the bundled kernel with the Ethernet driver in this folder.", File(), metavar="DIR"
    )
    bug: tuple[str, ...] = _rebuild(
        "Rebuild it with a planted bug; `bugs` lists them.", default=(), metavar="NAME"
    )
    driver_patch: tuple[Path, ...] = _rebuild(
        "Rebuild it with a patch whose paths start at the driver's folder.", File(), default=()
    )
    kernel_patch: tuple[Path, ...] = _rebuild(
        "Rebuild it with a patch whose paths start at Linux's top folder.", File(), default=()
    )
    kconfig: tuple[Path, ...] = _rebuild(
        "Rebuild it with a configuration fragment.", File(), default=()
    )
    append: tuple[str, ...] = _rebuild("More boot arguments for the bundled kernel.", default=())
    imem: Path | Literal["none"] | None = _rebuild(
        "Relink it with this list or policy in I-MEM, or with I-MEM empty.",
        File(takes_none=True),
        metavar="FILE|none",
    )
    layout_offset: int | None = _rebuild(
        "Relink it with dead bytes ahead of the network stack; a multiple of 4.",
        Number(0),
        metavar="BYTES",
    )

    # The user's own images and files

    kernel: Path | None = option(
        "An ELF vmlinux, a cs6c image or a raw binary for 0x80000000.  [default: bundled]",
        File(),
        is_image=True,
    )
    run_decompressor: bool = option(
        "Let a packed kernel unpack itself in the guest, as on the board.", Flag()
    )
    symbols: Path | None = option(
        "The vmlinux or System.map of --kernel.  [default: the kernel's own]", File()
    )
    rootfs: Path | None = option(
        "The root file system: a folder or a SquashFS image.  [default: bundled]",
        File(),
        metavar="PATH",
        is_image=True,
    )
    userdata: Path | None = option(
        "The contents of /userdata: a folder or a JFFS2 image.",
        File(),
        metavar="PATH",
        is_image=True,
    )
    bootloader: Path | None = option(
        "Start at the reset vector, with this boot loader.", File(), is_image=True
    )
    flash: Path | None = option(
        "A dump of the flash, which is only read. The options above replace its parts.",
        File(),
        is_image=True,
    )
    save_flash: Path | None = option(
        "Write the flash as the run leaves it.", OutputFile(is_private=True)
    )
    add: tuple[str, ...] = option("Give the board a file or a folder.", AddedPath(), default=())
    peer_add: tuple[str, ...] = option(
        "Give the peer a file or a folder, under /tmp.", AddedPath(), default=()
    )
    login: str = option(
        "For a root file system that asks.",
        default=f"{defaults.DEFAULT_USER}:{defaults.DEFAULT_PASSWORD}",
        metavar="USER:PASSWORD",
    )
    enter_loader: bool = option(
        "Hold ESC at power-on, so that the board stays at its boot loader's prompt.",
        Flag(),
        scope=Scope.SCRIPTS,
    )
    loader_prompt: str = option(
        "How the boot loader's prompt ends.", default=defaults.DEFAULT_LOADER_PROMPT
    )

    # Real clients and gdb, which need someone at the host

    forward: tuple[str, ...] = option(
        "Forward a TCP port of 127.0.0.1 to the board.",
        default=(),
        metavar="[HOST_PORT:]BOARD_PORT",
        scope=Scope.SCRIPTS,
    )
    tap: bool = option(
        "Cable the board to a TAP in a private network namespace.", Flag(), scope=Scope.SCRIPTS
    )
    uart1: str | None = option(
        "Connect the radio's UART to a pty or to a port of 127.0.0.1.",
        metavar="pty[:LINK]|tcp[:PORT]",
        scope=Scope.SCRIPTS,
    )
    gdb: int | None = option(
        f"Wait for gdb-multiarch on this port of 127.0.0.1: {defaults.DEFAULT_GDB_PORT} if none is"
        " given, any free one for 0.",
        Number(0, 65535),
        metavar="[PORT]",
        scope=Scope.SCRIPTS,
        bare_value=defaults.DEFAULT_GDB_PORT,
    )
    stop_at: int | None = option(
        "Run to this cycle of the board, and wait for gdb there.",
        Number(0, 2**48),
        metavar="CYCLE",
        scope=Scope.SCRIPTS,
    )
    stop_on_finding: bool = option(
        "Run to the first new coherency finding, and wait for gdb there.",
        Flag(),
        scope=Scope.SCRIPTS,
    )

    # Snapshots

    save_snapshot: Path | None = option(
        "Save the board and its peer when the run ends.", OutputFile(is_private=True)
    )
    snapshot_at: float | None = option(
        "Save them at this guest time since power-on instead. The run goes on.",
        Number(_NANOSECOND, 500_000),
        metavar="SECONDS",
        scope=Scope.SCRIPTS,
    )
    resume: Path | None = option("Start from a snapshot, in place of a boot.", File())
