# SPDX-License-Identifier: MIT
"""A calibration as a table, and as a file for --config."""

import itertools
import json
from collections.abc import Mapping

from ...base.tables import Table, TableRow
from ...spec.config import SCHEMA_VERSION
from ...spec.parameters import Value
from .catalogue import PROBES, Unit
from .log import ProbeValues

# A time stands out if the model is off by more than this share of it, and by over half a cycle.
_TOLERANCE = 0.05
_MARK = "<<"


def comparison(board: ProbeValues, model: ProbeValues) -> str:
    """Each probe on the board, beside the model with the new parameters."""
    odd = [name for name in PROBES if _stands_out(name, board, model)]
    rows = [
        TableRow(
            [
                name,
                *(_text(side[name], probe.unit) for side in (board, model)),
                _MARK * (name in odd),
                probe.meaning,
            ]
        )
        for name, probe in PROBES.items()
    ]
    table = Table(["Probe", "Board", "Model", "", "Meaning"], rows, text_columns=(3, 4)).as_text()
    if not odd:
        return f"{table}\n\nThe calibrated model agrees with the board in every probe."
    return (
        f"{table}\n\nEven calibrated, the model differs from the board in: {', '.join(odd)}.\n"
        "The board may have a mechanism there that the model lacks."
    )


def _stands_out(name: str, board: ProbeValues, model: ProbeValues) -> bool:
    difference, unit = abs(board[name] - model[name]), PROBES[name].unit
    if unit is Unit.NANOSECONDS:
        return difference > max(_TOLERANCE * board[name], board["instruction"] / 2)
    # A register says which board it is, and is no behaviour.
    return difference != 0 and unit is not Unit.REGISTER


def _text(value: float, unit: Unit) -> str:
    match unit:
        case Unit.NANOSECONDS:
            return f"{value:.2f} ns"
        case Unit.COUNT:
            return f"{value:.0f}"
        case Unit.YES_OR_NO:
            return "yes" if value else "no"
        case Unit.REGISTER:
            return f"{int(value):#010x}"
        case Unit.BITS:
            return _ranges(int(value)) or "none"


def _ranges(mask: int) -> str:
    bits = range(mask.bit_length())
    runs = ([*run] for is_set, run in itertools.groupby(bits, lambda n: mask >> n & 1) if is_set)
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def configuration(parameters: Mapping[str, Value]) -> str:
    lines = [
        "# Written by `calibrate` from a log of the probes. Give it to --config.",
        f"schema_version = {SCHEMA_VERSION}",
        "",
        *(f"{name} = {json.dumps(value)}" for name, value in parameters.items()),
    ]
    return "\n".join(lines) + "\n"
