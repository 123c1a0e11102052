# SPDX-License-Identifier: MIT
"""The command behind ./run_benchmarks.sh."""

import contextlib
import dataclasses
import functools
import os
import signal
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import click

from rtl8196e_emu.base.declarations import OutputFile
from rtl8196e_emu.base.errors import EXIT_BAD_INPUT, BuildError, InputError, RunError
from rtl8196e_emu.base.outputs import Output, check_outputs, is_standard_output
from rtl8196e_emu.build import ensure_built
from rtl8196e_emu.cli.flags import Checked
from rtl8196e_emu.terminal import Terminal
from rtl8196e_emu.tools.validate import firmware
from rtl8196e_emu.tools.validate.rows import Release, UnavailableError

from . import bare_metal, commands, host, linked, loopback, report
from .checkouts import Checkout
from .context import QUICK, STANDARD, Context, Scale
from .figures import BenchmarkError, Figure

_RELEASE = Release("v3.1.1", "5b9ca43", "3-Main-SoC-Realtek-RTL8196E/32-Kernel/kernel-6.18.img")


@dataclass(frozen=True)
class Benchmark:
    summary: str
    measure: Callable[[Context], list[Figure]]
    is_default: bool = True


BENCHMARKS = {
    "bare-metal": Benchmark("a kernel-like program, here and on stock QEMU", bare_metal.measure),
    "loopback": Benchmark("TCP over the guest's loopback, in four set-ups", loopback.measure),
    "loopback-1500": Benchmark(
        "the same in frames of Ethernet's size",
        functools.partial(loopback.measure, preparation=loopback.ETHERNET_FRAMES),
    ),
    "link": Benchmark("TCP across the link, and peak memory", linked.measure_link),
    "concurrent": Benchmark("two runs of bench at once, against one", commands.measure_concurrent),
    "start": Benchmark("./run_guest.sh run --exec true", commands.measure_start),
    "send": Benchmark("./run_guest.sh bench --workload tcp-tx", commands.measure_sending),
    "output": Benchmark("a command that prints much", commands.measure_output),
    "idle": Benchmark("an idle hour of guest time", linked.measure_idle),
    "check": Benchmark("./run_guest.sh check, against bench", commands.measure_check, False),
    "ab": Benchmark("./run_guest.sh ab, against bench", commands.measure_ab, False),
    "long": Benchmark("a long TCP run against a short one", linked.measure_long_run, False),
}
_LIST = "\n".join(
    f"{name:15}{each.summary}{'' if each.is_default else ' (only if named)'}"
    for name, each in BENCHMARKS.items()
)


@click.command(
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog=f"\b\n{_LIST}",
)
@click.argument("names", metavar="[NAME]...", nargs=-1, type=click.Choice(list(BENCHMARKS)))
@click.option("--against", metavar="COMMIT", help="Also time that commit's commands, in turns.")
@click.option("--quick", is_flag=True, help="Short stretches and few repeats, for tuning.")
@click.option("--repeats", type=click.IntRange(1, 1000), metavar="N", help="Take the best of N.")
@click.option(
    "--json", "json_path", type=Checked(OutputFile()), help="Write the figures; - is stdout."
)
def main(
    names: Sequence[str],
    against: str | None,
    quick: bool,
    repeats: int | None,
    json_path: Path | None,
) -> None:
    """Measure the emulator's speed and memory. A missed target does not fail the command."""
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    scale = QUICK if quick else STANDARD
    if repeats:
        scale = dataclasses.replace(scale, repeats=repeats, short_repeats=repeats)
    defaults = [name for name, each in BENCHMARKS.items() if each.is_default]
    try:
        _run(list(dict.fromkeys(names)) or defaults, scale, against, json_path)
    except (InputError, BuildError, UnavailableError, OSError) as error:
        Terminal().tell(f"error: {error}")
        sys.exit(EXIT_BAD_INPUT)
    except (BenchmarkError, RunError) as error:
        Terminal().tell(f"error: {error}")
        sys.exit(1)


def _run(names: Sequence[str], scale: Scale, against: str | None, json_path: Path | None) -> None:
    outputs = {"--json": json_path} if json_path else {}
    check_outputs(outputs, ())
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="rtl8196e-")))
        earlier = () if against is None else (Checkout.of_commit(against, folder),)
        repository = firmware.find_repository()
        kernel = firmware.extract_kernel(repository, _RELEASE, folder) if repository else None
        artifacts = ensure_built()
        check_outputs(outputs, (artifacts.qemu, artifacts.kernel, artifacts.rootfs))
        cores = tuple(sorted(os.sched_getaffinity(0))[:2])
        context = Context(artifacts, scale, folder, cores, kernel, (Checkout(), *earlier))
        stack.enter_context(host.confined(cores))
        if json_path and is_standard_output(json_path):
            stack.enter_context(contextlib.redirect_stdout(sys.stderr))

        conditions = _conditions(context, names)
        Terminal().show("\n".join(f"{name}: {value}" for name, value in conditions.items()))
        results = {}
        for name in names:
            results[name] = BENCHMARKS[name].measure(context)
            Terminal().show(report.as_text(f"{name}: {BENCHMARKS[name].summary}", results[name]))
        if json_path:
            with Output(json_path) as output:
                conditions["scale"] = dataclasses.asdict(scale)
                output.file.write(report.as_json(conditions, results).encode())
                output.publish()


def _conditions(context: Context, names: Sequence[str]) -> dict[str, object]:
    conditions: dict[str, object] = {
        "processor": host.processor_name(),
        "cores": len(context.cores),
        "load_average": round(os.getloadavg()[0], 2),
        "link_kernel": _RELEASE.name if context.firmware_kernel else "bundled",
    }
    for earlier in context.checkouts[1:]:
        conditions["against"] = earlier.name
    if "bare-metal" in names:
        conditions["stock_qemu"] = bare_metal.stock_version()
    return conditions


if __name__ == "__main__":
    main(prog_name="./run_benchmarks.sh")
