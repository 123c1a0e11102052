# SPDX-License-Identifier: MIT
"""The command `validate`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import click

from ..base.declarations import Flag, Number, OutputFile, option
from ..base.errors import InputError, Status
from ..base.outputs import check_outputs, write_file
from ..base.text import did_you_mean
from ..build import ensure_built
from ..options.declaration import Options
from ..spec.config import combined
from ..spec.parameters import catalogue
from ..spec.workloads import MAX_SECONDS
from ..terminal import Terminal
from ..tools.validate.firmware import find_repository
from ..tools.validate.laboratory import DEFAULT_REPEAT, DEFAULT_SECONDS, MIN_SECONDS, Laboratory
from ..tools.validate.readings import Reading
from ..tools.validate.report import build_report, to_json, to_text
from ..tools.validate.rows import Role, RowKind, SiliconRow, load_rows
from ..tools.validate.witness import witness
from .flags import takes


@dataclass(frozen=True)
class _Options:
    row: tuple[str, ...] = option(
        f"Run only this row, or the rows of a role ({', '.join(Role)}) or a kind "
        f"({', '.join(RowKind)}).",
        default=(),
        metavar="NAME",
    )
    seconds: float = option(
        "Length of each workload in guest time.",
        Number(MIN_SECONDS, MAX_SECONDS),
        default=DEFAULT_SECONDS,
    )
    repeat: int = option(
        "Runs of each workload, with consecutive seeds.", Number(1, 1000), default=DEFAULT_REPEAT
    )
    jobs: int | None = option("Runs at a time.  [default: one for each core]", Number(1))
    strict: bool = option("Fail if a row misses its tolerance.", Flag())
    json: Path | None = option("Write the result; - is standard output.", OutputFile())


@click.command()
@takes("options", _Options)
@takes("model", Options, ["set", "config", "seed"])
def validate(options: _Options, model: Options) -> int:
    """Compare the model with measurements of the real chip.

    The rows that run Linux take its images from the git repository of the community firmware that
    RTL8196E_FIRMWARE names. Without it they are skipped, and the status is 1.
    """
    rows, seconds, json = select_rows(load_rows(*Role), options.row), options.seconds, options.json
    config, seed = combined(model.config, model.set), model.seed or 0
    if config.faults:
        raise InputError("--config has faults, but the chip was measured without any")
    parameters = catalogue().resolve(config.parameters)
    firmware = find_repository() if any(row.kind is not RowKind.PROBE for row in rows) else None

    outputs, terminal = {"--json": json} if json else {}, Terminal(json)
    check_outputs(outputs, model.config)
    artifacts = ensure_built(reporter=terminal)
    check_outputs(outputs, (artifacts.qemu, artifacts.kernel, artifacts.rootfs))

    with Laboratory(
        artifacts,
        firmware,
        seconds=seconds,
        seed=seed,
        repeat=options.repeat,
        jobs=options.jobs,
        reporter=terminal,
    ) as laboratory:
        [readings] = laboratory.measure(rows, [parameters])
    is_whole = not options.row and all(isinstance(each, Reading) for each in readings.values())
    totals = witness(artifacts, parameters) if is_whole else None
    report = build_report(rows, readings, parameters, seconds, seed, options.repeat, totals)
    terminal.show(to_text(report))
    if json:
        write_file(json, to_json(report).encode())

    accepted = ("ok",) if options.strict else ("ok", "missed")
    if faulty := [entry for entry in report["rows"] if entry["status"] not in accepted]:
        terminal.tell_error(", ".join(f"{entry['id']} {entry['status']}" for entry in faulty))
        if any(entry["status"] == "skipped" for entry in faulty):
            terminal.tell(
                "A row that was not measured has not passed. --row probe needs no firmware."
            )
        return Status.FAILED.exit_status
    return Status.OK.exit_status


def select_rows(rows: Sequence[SiliconRow], names: Sequence[str]) -> list[SiliconRow]:
    known = [*(row.id for row in rows), *Role, *RowKind]
    for name in names:
        if name not in known:
            hint = did_you_mean(name, known) or f"; the names are {', '.join(known)}"
            raise InputError(f"--row {name}: no such row{hint}")
    return [row for row in rows if not names or {row.id, row.role, row.kind} & set(names)]
