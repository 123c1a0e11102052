# SPDX-License-Identifier: MIT
"""From options to a plan. All that can be refused without a build is refused here."""

import math
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from ..base.declarations import NO_FILE, OutputFile, declared, values_of_option
from ..base.errors import InputError
from ..base.outputs import same_file
from ..base.units import SECOND
from ..build.variant import KernelVariant
from ..checks.coherency.known import load_known
from ..checks.coherency.policy import Policy
from ..checks.coherency.watches import MAX_WATCHES
from ..images.device_tree import board_of, bundled_tree_for
from ..instruments.debugger.findings import NEEDS_CHECKER
from ..run.plan import Plan
from ..run.resuming import Resume
from ..run.snapshot.file import Snapshot
from ..spec.adversary import adversarial_parameters
from ..spec.boards import BOARDS, DEFAULT_BOARD
from ..spec.config import combined
from ..spec.defaults import DEFAULT_COHERENCY
from ..spec.faults import Fault
from ..spec.parameters import Value, catalogue
from ..spec.planted import planted_bug
from ..testbed.settings import BoardSettings
from .declaration import Options
from .images import with_images
from .instruments import with_instruments


def plan_of(options: Options) -> Plan:
    snapshot = Snapshot.read(options.resume) if options.resume else None
    plan = _with_checks(_model_plan(options, snapshot), options)
    plan = replace(plan, variant=variant_of(options), kernel_options=kernel_options_of(options))
    plan = with_images(plan, options)
    board, kernel = plan.settings.board, plan.settings.kernel
    described = (board_of(kernel) if kernel and not snapshot else None) or board
    if described != board and not options.board:
        return plan_of(replace(options, board=described))
    if described != board:
        warning = f"--board {board}: the kernel's device tree describes the board {described}"
        plan = replace(plan, warnings=(*plan.warnings, warning))
    if not kernel and (not plan.resume or plan.resume.compares_images):
        plan = replace(plan, variant=for_board(plan.variant, board))
    return _with_files(with_instruments(plan, options), options)


def _model_plan(options: Options, snapshot: Snapshot | None) -> Plan:
    usual = snapshot.settings if snapshot else BoardSettings()
    usual_seed = snapshot.manifest.settings.seed if snapshot else 0
    seed = usual_seed if options.seed is None else options.seed
    config = combined(options.config, options.set)
    mixture = adversarial_parameters(seed) if options.adversarial else {}
    chosen = mixture | config.parameters
    board = options.board or usual.board
    base = usual.parameters if snapshot else BOARDS[board].parameters
    settings = BoardSettings(
        board=board,
        timing=options.timing or usual.timing,
        parameters=catalogue().resolve({**base, **chosen}),
        faults=(*config.faults, *map(Fault.parse, options.fault)),
        allow_reboot=options.allow_reboot or options.enter_loader,
        allow_panic=options.allow_panic,
    )
    return Plan(
        settings,
        seed=seed,
        timeout_ns=math.ceil(options.timeout * SECOND) if options.timeout else None,
        left_to_adversary=frozenset(mixture.keys() - config.parameters.keys()),
        resume=_resume(snapshot, options, chosen) if snapshot else None,
    )


def _resume(snapshot: Snapshot, options: Options, parameters: Mapping[str, Value]) -> Resume:
    """An option that describes the board may be given again, but must agree with the snapshot."""
    images = (name for name, each in declared(Options).items() if each.is_image)
    resume = Resume(snapshot, any(values_of_option(options, name) for name in images))
    saved = snapshot.settings
    if options.seed is not None:
        resume.require_same("--seed", snapshot.manifest.settings.seed, options.seed)
    resume.require_same("--board", saved.board, options.board or saved.board)
    resume.require_same("--timing", saved.timing, options.timing or saved.timing)
    resume.require_same_parameters(parameters)
    usual_mode = "off" if saved.timing == "ideal" else DEFAULT_COHERENCY
    user = "--watch" if options.watch else options.write_known_findings and "--write-known-findings"
    if not saved.is_checked and (user or (options.coherency or usual_mode) != "off"):
        hint = f", which {user} needs" if user else "; to go on without it, give --coherency off"
        raise InputError(
            f"--resume {snapshot.name}: it was taken without the coherency checker{hint}"
        )
    return resume


def _with_checks(plan: Plan, options: Options) -> Plan:
    mode = options.coherency or DEFAULT_COHERENCY
    if plan.settings.timing == "ideal":
        if options.watch:
            raise InputError("--watch needs the caches, which --timing ideal leaves out")
        if options.coherency not in (None, "off"):
            warning = f"--coherency {mode} finds nothing: --timing ideal has no caches"
            plan = replace(plan, warnings=(*plan.warnings, warning))
        mode = "off"
    for flag, is_given in (
        ("--write-known-findings", options.write_known_findings),
        ("--stop-on-finding", options.stop_on_finding),
    ):
        if is_given and mode == "off":
            raise InputError(f"{flag} {NEEDS_CHECKER}")
    if len(options.watch) > MAX_WATCHES:
        raise InputError(f"--watch may be given {MAX_WATCHES} times at most")
    files = [path for path in options.known_findings if isinstance(path, Path)]
    policy = Policy(
        mode,
        tuple(entry for path in files for entry in load_known(path)),
        uses_shipped=NO_FILE not in options.known_findings,
        fails_on_load_delay=options.load_delay == "fail",
    )
    plan = replace(plan, coherency=policy, watches=options.watch)
    return plan.with_settings(coherency_checker=mode != "off")


def variant_of(options: Options) -> KernelVariant | None:
    """None for the plain kernel."""
    if options.driver and not options.driver.is_dir():
        raise InputError(f"--driver {options.driver}: not a folder")
    bugs = (planted_bug(name).patch for name in dict.fromkeys(options.bug))
    variant = KernelVariant(
        driver=options.driver,
        driver_patches=(*bugs, *options.driver_patch),
        kconfig=options.kconfig,
        kernel_patches=options.kernel_patch,
        append=" ".join(options.append).strip(),
        imem=options.imem,
        layout_offset=options.layout_offset or 0,
    )
    variant.check_values()
    return None if variant == KernelVariant() else variant


def for_board(variant: KernelVariant | None, board: str | None) -> KernelVariant | None:
    """The bundled kernel has its device tree built in, so another board takes another build."""
    tree = bundled_tree_for(board or DEFAULT_BOARD)
    return replace(variant or KernelVariant(), device_tree=tree) if tree else variant


def kernel_options_of(options: Options) -> tuple[str, ...]:
    """Those that change the bundled kernel, as a result lists them."""
    names = (name for name, each in declared(Options).items() if each.builds_kernel)
    return tuple(
        f"--{name}={each}" for name in names for each in values_of_option(options, name) if each
    )


def _with_files(plan: Plan, options: Options) -> Plan:
    """Every file that an option names is an input or an output, by its declared type."""
    inputs = [*plan.inputs, *(plan.variant.files if plan.variant else ())]
    outputs, private = dict[str, Path](), set[str]()
    for name, described in declared(Options).items():
        paths = [each for each in values_of_option(options, name) if isinstance(each, Path)]
        if isinstance(described.type, OutputFile):
            outputs.update((f"--{name}", path) for path in paths)
            private.update([f"--{name}"] * described.type.is_private)
        # Naming the dump twice asks for it to be replaced.
        elif name == "flash" and options.save_flash:
            inputs += [path for path in paths if not same_file(path, options.save_flash)]
        else:
            inputs += paths
    return replace(
        plan,
        inputs=tuple(inputs),
        outputs=outputs,
        private_outputs=frozenset(private),
        driver_folder=options.driver,
    )
