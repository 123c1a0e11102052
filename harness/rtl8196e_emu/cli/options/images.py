# SPDX-License-Identifier: MIT
"""Options that bring the user's own images."""

from dataclasses import dataclass
from pathlib import Path

import click

from ...errors import InputError
from ...kernel_image import load_kernel
from ...runner import Plan
from ...symbols import Symbols
from ...units import MIB
from ..option_types import File
from .group import OptionGroup


@dataclass(frozen=True)
class ImageOptions(OptionGroup):
    OPTIONS = (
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
    )

    kernel: Path | None
    run_decompressor: bool
    symbols: Path | None

    def apply(self, plan: Plan) -> Plan:
        if self.run_decompressor and not self.kernel:
            raise InputError("--run-decompressor needs --kernel: the bundled kernel is not packed")
        if self.kernel and plan.variant:
            option = plan.variant.option
            raise InputError(f"{option} rebuilds the bundled kernel, so it cannot go with --kernel")
        kernel = None
        if self.kernel:
            kernel = load_kernel(
                self.kernel,
                dram_bytes=int(plan.board.parameters["dram.mib"]) * MIB,
                run_decompressor=self.run_decompressor,
            )
        symbols = Symbols.load(self.symbols) if self.symbols else None
        return plan.with_board(kernel=kernel, symbols=symbols).with_inputs(
            self.kernel, self.symbols
        )
