# SPDX-License-Identifier: MIT
"""The options of every command that boots. The command receives them as one checked `Plan`."""

import functools
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from .. import terminal
from ..board import TIMINGS, Board
from ..config import load_config
from ..errors import InputError
from ..outputs import STANDARD_OUTPUT
from ..parameters import Value, catalogue
from ..runner import Plan
from ..seeds import MAX_SEED
from ..units import SECOND

COHERENCY_MODES = ("off", "warn", "fail", "strict")
_MAX_TIMEOUT_SECONDS = 1e9


class Number(click.FloatRange):
    """click's own range lets "nan" through."""

    name = "number"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        if not math.isfinite(number):
            self.fail(f"{value} is not a number.", param, ctx)
        return number


class _File(click.ParamType):  # type: ignore[type-arg]
    """A path that is checked where it is used, for better messages than click's."""

    name = "file"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Path:
        if not value:
            self.fail("the name is empty.", param, ctx)
        return Path(value)


_OPTIONS = (
    click.option(
        "--kernel",
        type=_File(),
        help="An ELF vmlinux, a cs6c image or a raw binary for 0x80000000.  [default: bundled]",
    ),
    click.option(
        "--run-decompressor",
        is_flag=True,
        help="Let a packed kernel unpack itself in the guest, as on the board.",
    ),
    click.option(
        "--timing",
        type=click.Choice(TIMINGS),
        default="cycle",
        show_default=True,
        help="`ideal` has no caches and no stalls.",
    ),
    click.option(
        "--set",
        "assignments",
        metavar="NAME=VALUE",
        multiple=True,
        help="Set a model parameter; `parameters` lists them. Overrides --config.",
    ),
    click.option(
        "--config",
        "configs",
        type=_File(),
        multiple=True,
        help="Model parameters in TOML. A later file overrides an earlier one.",
    ),
    click.option(
        "--seed",
        type=click.IntRange(0, MAX_SEED),
        metavar="N",
        default=0,
        help="Decides the initial DRAM, MAC addresses and entropy; 0 unless given.",
    ),
    click.option(
        "--timeout",
        type=Number(0, _MAX_TIMEOUT_SECONDS, min_open=True),
        metavar="SECONDS",
        help="Guest time for the whole run. Without it, each step may overrun by 120 s.",
    ),
    click.option(
        "--coherency",
        type=click.Choice(COHERENCY_MODES),
        help="What coherency findings do to the exit status. This release has no checker.",
    ),
    click.option("--json", type=_File(), help="Write the result; - is standard output."),
    click.option("--pcap", type=_File(), help="Write the wire as pcapng."),
    click.option("--console-log", type=_File(), help="Write all of the board's console."),
)


def boot_options(command: Callable[..., int]) -> Callable[..., int]:
    # click keeps a function's options in its attributes, which `wraps` carries over.
    @functools.wraps(command)
    def with_plan(
        *,
        kernel: Path | None,
        run_decompressor: bool,
        timing: str,
        assignments: tuple[str, ...],
        configs: tuple[Path, ...],
        seed: int,
        timeout: float | None,
        coherency: str | None,
        json: Path | None,
        pcap: Path | None,
        console_log: Path | None,
        **own_options: object,
    ) -> int:
        if run_decompressor and not kernel:
            raise InputError("--run-decompressor needs --kernel: the bundled kernel is not packed")
        board = Board.load(
            kernel,
            run_decompressor=run_decompressor,
            timing=timing,
            overrides=_overrides(configs, assignments),
        )
        if coherency not in (None, "off"):
            terminal.tell(f"warning: --coherency {coherency} has no effect: there is no checker")
        outputs = {"--json": json, "--pcap": pcap, "--console-log": console_log}
        plan = Plan(
            board,
            seed,
            timeout_ns=math.ceil(timeout * SECOND) if timeout else None,
            outputs={
                option: STANDARD_OUTPUT if path == Path("-") else path
                for option, path in outputs.items()
                if path
            },
            inputs=(*configs, *([kernel] if kernel else [])),
        )
        return command(plan, **own_options)

    return functools.reduce(lambda inner, option: option(inner), reversed(_OPTIONS), with_plan)


def _overrides(configs: tuple[Path, ...], assignments: tuple[str, ...]) -> dict[str, Value]:
    overrides: dict[str, Value] = {}
    for path in configs:
        overrides |= load_config(path, catalogue())
    overrides.update(map(catalogue().parse_assignment, assignments))
    return overrides
