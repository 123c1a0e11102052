# SPDX-License-Identifier: MIT
"""The commands `probes` and `calibrate`."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import click

from ..base.declarations import OutputFile, option
from ..base.errors import InputError, RunError
from ..base.inputs import blaming, read_input
from ..base.outputs import Output, check_outputs, publish_together, write_file
from ..base.units import MIB
from ..build import ensure_built
from ..options.declaration import Options
from ..spec.config import combined
from ..spec.parameters import Value, catalogue
from ..terminal import Terminal
from ..tools.probes import calibration, report
from ..tools.probes.image import LOAD_ADDRESS, build_image, run_image
from ..tools.probes.log import ProbeValues, parse_log
from .flags import takes

_LONGEST_LOG = 64 * MIB
_STEPS = f"""At the boot loader's prompt, with the console being logged:
  AUTOBURN 0
  LOADADDR {LOAD_ADDRESS:X}
  (from your PC: tftp -m binary 192.168.1.6 -c put FILE)
  J {LOAD_ADDRESS:X}
Then give the log to `calibrate`. So far the image has run only on the emulator."""


@dataclass(frozen=True)
class _Probes:
    out: Path | None = option("Write the image for a real board.", OutputFile())
    log: Path | None = option("Run it on the emulator, and write its console log.", OutputFile())


@dataclass(frozen=True)
class _Calibrate:
    out: Path | None = option("Write the parameters, as a file for --config.", OutputFile())


@click.command()
@takes("options", _Probes)
@takes("model", Options, ["set", "config", "seed"])
def probes(options: _Probes, model: Options) -> int:
    """Build a program that measures a real board from RAM, and never writes its flash."""
    outputs = {
        name: path for name, path in (("--out", options.out), ("--log", options.log)) if path
    }
    if not outputs:
        raise InputError("give --out for a real board, or --log for the emulator")
    config = combined(model.config, model.set)
    if config.faults:
        raise InputError("--config has faults, but the probes run without any")
    if (config.parameters or model.seed) and not options.log:
        raise InputError("--set, --config and --seed describe the emulator, so they need --log")
    check_outputs(outputs, model.config)
    terminal, image = Terminal(*outputs.values()), build_image()

    contents = {"--out": image}
    if options.log:
        qemu, parameters = (
            ensure_built(reporter=terminal).qemu,
            catalogue().resolve(config.parameters),
        )
        try:
            contents["--log"] = run_image(qemu, image, parameters, model.seed or 0)
        except RunError as error:
            terminal.tell_error(str(error))
            return error.status.exit_status
    with ExitStack() as stack:
        files = {name: stack.enter_context(Output(path)) for name, path in outputs.items()}
        for name, output in files.items():
            output.file.write(contents[name])
        publish_together(files.values())
    if options.out:
        terminal.tell(_STEPS)
    return 0


@click.command()
@click.argument("log", type=click.Path(path_type=Path))
@takes("options", _Calibrate)
def calibrate(log: Path, options: _Calibrate) -> int:
    """Turn a console LOG of the probes into parameters, and show the board beside the model."""
    check_outputs({"--out": options.out} if options.out else {}, [log])
    terminal, data = Terminal(options.out), read_input(log, _LONGEST_LOG)
    with blaming(log):
        board = parse_log(data)
    qemu, image = ensure_built(reporter=terminal).qemu, build_image()

    def run(parameters: Mapping[str, Value]) -> ProbeValues:
        return parse_log(run_image(qemu, image, catalogue().resolve(parameters)))

    try:
        with blaming(log):
            parameters = calibration.calibrate(board, run)
            terminal.show(report.comparison(board, run(parameters)))
    except RunError as error:
        terminal.tell_error(str(error))
        return error.status.exit_status
    if options.out:
        write_file(options.out, report.configuration(parameters).encode())
    else:
        terminal.show("\n" + report.configuration(parameters))
    return 0
