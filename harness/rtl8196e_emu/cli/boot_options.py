# SPDX-License-Identifier: MIT
"""The options of every command that boots. The command receives them as one checked `Plan`."""

import dataclasses
import functools
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from .. import terminal
from ..board import TIMINGS, Board
from ..build import KernelVariant
from ..coherency.adversary import adversarial_parameters
from ..coherency.known import load_known
from ..coherency.planted import planted_bug
from ..coherency.policy import DEFAULT_MODE, MODES, Policy
from ..coherency.watches import MAX_WATCHES
from ..config import load_config
from ..errors import InputError
from ..faults.description import Fault
from ..parameters import Value, catalogue
from ..runner import Plan
from ..seeds import MAX_SEED
from ..symbols import Symbols
from ..units import SECOND
from .option_types import File, OutputFile

_NO_FILE = "none"
_MAX_TIMEOUT_SECONDS = 1e9


class Number(click.FloatRange):
    """click's own range lets "nan" through."""

    name = "number"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        if not math.isfinite(number):
            self.fail(f"{value} is not a number.", param, ctx)
        return number


_OPTIONS = (
    click.option(
        "--kernel",
        type=File(),
        help="An ELF vmlinux, a cs6c image or a raw binary for 0x80000000.  [default: bundled]",
    ),
    click.option(
        "--run-decompressor",
        is_flag=True,
        help="Let a packed kernel unpack itself in the guest, as on the board.",
    ),
    click.option(
        "--symbols",
        type=File(),
        help="The vmlinux or System.map of --kernel.  [default: the kernel's own]",
    ),
    click.option(
        "--driver",
        type=File(),
        metavar="DIR",
        help="Rebuild the bundled kernel with the Ethernet driver in this folder.",
    ),
    click.option(
        "--bug",
        "bugs",
        metavar="NAME",
        multiple=True,
        help="Rebuild the bundled kernel with a planted bug; `bugs` lists them.",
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
        type=File(),
        multiple=True,
        help="Model parameters and faults in TOML. A later file overrides an earlier one.",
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
        type=click.Choice(MODES),
        help="Exit status 3 on new corruption (fail), on hazards too (strict) or never (warn)."
        f"  [default: {DEFAULT_MODE}]",
    ),
    click.option(
        "--known-findings",
        metavar="FILE|none",
        type=File(),
        multiple=True,
        help="Findings that do not fail the run. `none` drops the list shipped for the image.",
    ),
    click.option(
        "--write-known-findings",
        type=OutputFile(),
        help="Write this run's findings, and those of --known-findings, as such a file.",
    ),
    click.option(
        "--adversarial",
        is_flag=True,
        help="Write-allocate, untimely evictions, and slow and eager DMA, mixed by --seed.",
    ),
    click.option(
        "--watch",
        "watches",
        metavar="ADDRESS[:BYTES]",
        multiple=True,
        help="List who wrote to this physical address, or to a kernel variable.",
    ),
    click.option(
        "--fault",
        "faults",
        metavar="KIND[,KEY=VALUE...]",
        multiple=True,
        help="Inject a fault, such as tx-stall,frame=100,duration=50ms; see docs/faults.md.",
    ),
    click.option(
        "--allow-reboot",
        is_flag=True,
        help="After a reset the kernel boots again and the run goes on.",
    ),
    click.option("--json", type=OutputFile(), help="Write the result; - is standard output."),
    click.option("--pcap", type=OutputFile(), help="Write the wire as pcapng."),
    click.option("--console-log", type=OutputFile(), help="Write all of the board's console."),
)


@dataclasses.dataclass(frozen=True)
class _Given:
    """The values of `_OPTIONS`."""

    kernel: Path | None
    run_decompressor: bool
    symbols: Path | None
    driver: Path | None
    bugs: tuple[str, ...]
    timing: str
    assignments: tuple[str, ...]
    configs: tuple[Path, ...]
    seed: int
    timeout: float | None
    coherency: str | None
    known_findings: tuple[Path, ...]
    write_known_findings: Path | None
    adversarial: bool
    watches: tuple[str, ...]
    faults: tuple[str, ...]
    allow_reboot: bool
    json: Path | None
    pcap: Path | None
    console_log: Path | None


def boot_options(command: Callable[..., int]) -> Callable[..., int]:
    # click keeps a function's options in its attributes, which `wraps` carries over.
    @functools.wraps(command)
    def with_plan(**options: Any) -> int:
        given = _Given(**{each.name: options.pop(each.name) for each in dataclasses.fields(_Given)})
        return command(_plan(given), **options)

    return functools.reduce(lambda inner, option: option(inner), reversed(_OPTIONS), with_plan)


def _plan(given: _Given) -> Plan:
    variant, policy = _variant(given), _policy(given)
    outputs = {
        "--json": given.json,
        "--pcap": given.pcap,
        "--console-log": given.console_log,
        "--write-known-findings": given.write_known_findings,
    }
    inputs = (given.kernel, given.symbols, *given.configs, *given.known_findings)
    sources = [path for path in outputs.values() if path and _is_source_in(given.driver, path)]
    overrides, faults = _settings(given)
    mixture = adversarial_parameters(given.seed) if given.adversarial else {}
    return Plan(
        _board(given, policy, mixture | overrides, faults),
        given.seed,
        timeout_ns=math.ceil(given.timeout * SECOND) if given.timeout else None,
        outputs={option: path for option, path in outputs.items() if path},
        inputs=(*filter(None, inputs), *sources),
        coherency=policy,
        variant=variant,
        watches=given.watches,
        left_to_adversary=frozenset(mixture.keys() - overrides.keys()),
    )


def _is_source_in(driver: Path | None, path: Path) -> bool:
    is_source = path.suffix in (".c", ".h") or path.name in ("Makefile", "Kbuild", "Kconfig")
    return bool(driver and is_source and path.resolve().is_relative_to(driver.resolve()))


def _settings(given: _Given) -> tuple[dict[str, Value], list[Fault]]:
    """The user's parameters and faults, from files and options."""
    overrides: dict[str, Value] = {}
    faults: list[Fault] = []
    for path in given.configs:
        config = load_config(path, catalogue())
        overrides |= config.parameters
        faults += config.faults
    overrides.update(map(catalogue().parse_assignment, given.assignments))
    return overrides, [*faults, *map(Fault.parse, given.faults)]


def _board(
    given: _Given, policy: Policy, overrides: dict[str, Value], faults: list[Fault]
) -> Board:
    if given.run_decompressor and not given.kernel:
        raise InputError("--run-decompressor needs --kernel: the bundled kernel is not packed")
    if given.watches and given.timing == "ideal":
        raise InputError("--watch needs the caches, which --timing ideal leaves out")
    if len(given.watches) > MAX_WATCHES:
        raise InputError(f"--watch may be given {MAX_WATCHES} times at most")
    board = Board.load(
        given.kernel,
        run_decompressor=given.run_decompressor,
        timing=given.timing,
        overrides=overrides,
    )
    return dataclasses.replace(
        board,
        symbols=Symbols.load(given.symbols) if given.symbols else None,
        coherency_checker=policy.mode != "off",
        faults=tuple(faults),
        allow_reboot=given.allow_reboot,
    )


def _variant(given: _Given) -> KernelVariant | None:
    if not given.driver and not given.bugs:
        return None
    if given.kernel:
        option = "--driver" if given.driver else "--bug"
        raise InputError(f"{option} rebuilds the bundled kernel, so it cannot go with --kernel")
    if given.driver and not given.driver.is_dir():
        raise InputError(f"--driver {given.driver}: not a folder")
    patches = tuple(planted_bug(name).patch for name in dict.fromkeys(given.bugs))
    return KernelVariant(given.driver, patches)


def _policy(given: _Given) -> Policy:
    mode = given.coherency or DEFAULT_MODE
    if given.timing == "ideal":
        if given.coherency not in (None, "off"):
            terminal.tell(
                f"warning: --coherency {mode} finds nothing: --timing ideal has no caches"
            )
        mode = "off"
    if given.write_known_findings and mode == "off":
        raise InputError(
            "--write-known-findings needs the checker, which --coherency off and "
            "--timing ideal leave out"
        )
    files = [path for path in given.known_findings if str(path) != _NO_FILE]
    entries = tuple(entry for path in files for entry in load_known(path))
    return Policy(mode, entries, uses_shipped=len(files) == len(given.known_findings))
