# SPDX-License-Identifier: MIT
"""The instruments that options attach to a run."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..base.errors import InputError
from ..base.units import SECOND
from ..build import project_root
from ..build.variant import DRIVER_FOLDER, KernelVariant
from ..instruments.clients.connections import Connections
from ..instruments.clients.forwards import Forward
from ..instruments.clients.serial_port import SerialPort
from ..instruments.debugger.instrument import Debugger
from ..instruments.flash_saver import FlashSaver
from ..instruments.led_report import LedReport
from ..instruments.snapshots import SnapshotAtEnd, SnapshotAtInstant
from ..instruments.waveforms import Waveforms
from ..run.plan import Plan
from ..run.session import Instrument
from ..spec.defaults import DEFAULT_GDB_PORT
from .declaration import Options


def with_instruments(plan: Plan, options: Options) -> Plan:
    has_clients = bool(options.forward or options.tap or options.uart1 is not None)
    has_debugger = options.gdb is not None or options.stop_at is not None or options.stop_on_finding
    plan = replace(plan, has_clients=has_clients, has_debugger=has_debugger)
    return replace(
        plan,
        instruments=tuple(_makers(plan, options)),
        excuses_idle_faults=bool(options.save_snapshot and not options.snapshot_at),
    )


def _makers(plan: Plan, options: Options) -> Iterator[Callable[[], Instrument]]:
    if options.save_flash:
        yield FlashSaver
    if plan.has_clients:
        uart1 = None if options.uart1 is None else SerialPort.parse(options.uart1)
        yield partial(Connections, tuple(map(Forward.parse, options.forward)), options.tap, uart1)
    if options.leds:
        yield LedReport
    if options.vcd:
        yield partial(Waveforms, options.vcd)
    if plan.has_debugger:
        port = DEFAULT_GDB_PORT if options.gdb is None else options.gdb
        stops = (options.stop_at, options.stop_on_finding)
        yield partial(Debugger, port, plan.coherency, *stops, _driver_sources(plan))
    if options.snapshot_at:
        _require_replayable(plan, options)
        yield partial(SnapshotAtInstant, round(options.snapshot_at * SECOND))
    elif options.save_snapshot:
        yield SnapshotAtEnd


def _driver_sources(plan: Plan) -> Path | None:
    """The folder whose lines are those of the running driver, if there is one."""
    variant = plan.variant or KernelVariant()
    if not plan.settings.boots_bundled_kernel or variant.driver_patches:
        return None
    return (variant.driver or project_root() / DRIVER_FOLDER).resolve()


def _require_replayable(plan: Plan, options: Options) -> None:
    """A run is continued by repeating its pauses, so they must follow from its work alone."""
    if not options.save_snapshot:
        raise InputError("--snapshot-at needs --save-snapshot, which names the file")
    if plan.has_clients:
        raise InputError(
            "--snapshot-at cannot go with --forward, --tap or --uart1: "
            "a run with real clients does not repeat, and can only be saved at its end"
        )
    if options.stop_at is not None:
        raise InputError("--snapshot-at cannot go with --stop-at: save first, then add --resume")
