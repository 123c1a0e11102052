# SPDX-License-Identifier: MIT
"""A checked request for a run, and building what it needs."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..base.errors import InputError
from ..base.outputs import check_outputs
from ..base.reporting import SILENT, Reporter
from ..build import Artifacts, ensure_built
from ..build.variant import KernelVariant
from ..checks.coherency.policy import Policy
from ..checks.coherency.watches import parse_watch
from ..images.kernel_image import load_kernel
from ..images.symbols import Symbols
from ..spec.adversary import adversarial_parameters
from ..testbed.settings import BoardSettings
from .resuming import Resume
from .session import Instrument
from .start import bundled


@dataclass(frozen=True)
class Plan:
    """`outputs` is keyed by option, such as "--json"; `inputs` must not be overwritten."""

    settings: BoardSettings
    seed: int = 0
    timeout_ns: int | None = None
    coherency: Policy = field(default_factory=Policy)
    outputs: Mapping[str, Path] = field(default_factory=dict)
    # The outputs that only their owner may read.
    private_outputs: frozenset[str] = frozenset()
    inputs: tuple[Path, ...] = ()
    # No output may replace a source file in it.
    driver_folder: Path | None = None
    # These three reach `settings` in `prepared`.
    variant: KernelVariant | None = None
    watches: tuple[str, ...] = ()
    resume: Resume | None = None
    # The parameters that the user has left to --adversarial.
    left_to_adversary: frozenset[str] = frozenset()
    # Each makes an instrument for one session.
    instruments: tuple[Callable[[], Instrument], ...] = ()
    has_clients: bool = False
    has_debugger: bool = False
    # Whether a fault may go without striking, as when a snapshot takes it over.
    excuses_idle_faults: bool = False
    warnings: tuple[str, ...] = ()
    # For the result: the options that have built the kernel, and the command line.
    kernel_options: tuple[str, ...] = ()
    command: tuple[str, ...] = ()
    # Whether `prepared` has made the settings' kernel from a variant.
    has_built_kernel: bool = False
    # The products to run on. Without them, `prepared` builds what is missing.
    artifacts: Artifacts | None = None

    def with_settings(self, **changes: Any) -> "Plan":
        return replace(self, settings=replace(self.settings, **changes))

    def with_seed(self, seed: int) -> "Plan":
        """The plan that the same options give with another --seed."""
        mixture = adversarial_parameters(seed)
        drawn = {name: mixture[name] for name in self.left_to_adversary}
        return replace(self, seed=seed).with_settings(
            parameters={**self.settings.parameters, **drawn}
        )

    def without_outputs(self) -> "Plan":
        """For a further run of one command."""
        return replace(self, outputs={}, warnings=())

    def without_unfinished_run(self) -> "Plan":
        return replace(self, resume=self.resume and self.resume.without_unfinished_run())

    def check_outputs(self, more: Mapping[str, Path]) -> None:
        """Refuse any of its outputs, or of `more`, that would destroy an input or a source."""
        outputs, folder = {**self.outputs, **more}, self.driver_folder
        sources = [path for path in outputs.values() if folder and _is_source(path, folder)]
        check_outputs(outputs, (*self.inputs, *sources))


def prepared(plan: Plan, reporter: Reporter = SILENT) -> Plan:
    """Check the outputs, build what is missing, and settle what depends on the kernel."""
    for warning in plan.warnings:
        reporter.warn(warning)
    # Checked twice: a mistake should show before the build, and its products are inputs too.
    plan.check_outputs({})
    artifacts = plan.artifacts or ensure_built(reporter=reporter)
    check_outputs(plan.outputs, (artifacts.qemu, artifacts.kernel, artifacts.rootfs))

    if plan.variant:
        plan = plan.with_settings(kernel=load_kernel(ensure_built(plan.variant, reporter).kernel))
        plan = replace(plan, has_built_kernel=True)
    settings = plan.resume.settings(plan.settings, artifacts) if plan.resume else plan.settings
    if (given_symbols := plan.settings.symbols) or plan.watches:
        kernel = settings.kernel or bundled(artifacts).kernel
        if given_symbols and given_symbols.contradicts(kernel):
            raise InputError(f"--symbols {given_symbols.elf_path}: belongs to another kernel")
        symbols = settings.symbols or Symbols.for_kernel(kernel)
        watches = [parse_watch(text, symbols, settings.dram_bytes) for text in plan.watches]
        new = (each for each in watches if not plan.resume or each not in settings.watches)
        settings = replace(settings, symbols=symbols, watches=(*settings.watches, *new))
    return replace(
        plan, settings=settings, variant=None, watches=(), warnings=(), artifacts=artifacts
    )


def _is_source(path: Path, folder: Path) -> bool:
    # A link may lead into the folder or out of it, and writing follows it.
    places = (Path(os.path.realpath(path)), Path(os.path.realpath(path.parent), path.name))
    return any(
        place.is_relative_to(os.path.realpath(folder))
        for place in places
        if place.suffix in (".c", ".h", ".S") or place.name in ("Makefile", "Kbuild", "Kconfig")
    )
