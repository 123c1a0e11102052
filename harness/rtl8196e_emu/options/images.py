# SPDX-License-Identifier: MIT
"""The part of a plan that follows from the user's own images and files."""

from dataclasses import replace

from ..base.errors import InputError
from ..base.inputs import blaming
from ..base.units import MIB
from ..images.flash.additions import Addition, peer_files
from ..images.flash.contents import FlashContents
from ..images.flash.kernels import kernel_of_dump
from ..images.flash.layout import KERNEL
from ..images.flash.tree import Tree
from ..images.kernel_image import KernelImage, load_kernel
from ..images.symbols import Symbols
from ..run.plan import Plan
from ..testbed.settings import Startup
from ..testbed.transfer import MEMORY_LIMITS
from .declaration import Options


def with_images(plan: Plan, options: Options) -> Plan:
    if options.run_decompressor and not options.kernel:
        raise InputError("--run-decompressor needs --kernel: the bundled kernel is not packed")
    if options.kernel and plan.variant:
        flag = plan.variant.option
        raise InputError(f"{flag} rebuilds the bundled kernel, so it cannot go with --kernel")
    additions = tuple(Addition.parse("--add", text) for text in options.add)
    for_peer = tuple(Addition.parse("--peer-add", text) for text in options.peer_add)
    flash = _flash(options, additions)
    plan = plan.with_settings(
        kernel=None if plan.variant else _kernel(options, flash, plan.settings.dram_bytes),
        symbols=Symbols.load(options.symbols) if options.symbols else None,
        keeps_symbols=bool(options.symbols),
        flash=flash,
        peer_files=_fitting("--peer-add", peer_files(for_peer), "peer"),
        startup=_startup(options, flash),
    )
    in_images = next((each.label for each in flash.additions if not each.goes_to_memory), None)
    added = [each.source for each in (*additions, *for_peer)]
    folders = filter(None, (options.rootfs, options.userdata, *added))
    inside = [path for top in folders for path in top.rglob("*") if not path.is_symlink()]
    return replace(
        plan,
        inputs=(*plan.inputs, *added, *inside),
        resume=plan.resume and replace(plan.resume, image_addition=in_images),
    )


def _flash(options: Options, additions: tuple[Addition, ...]) -> FlashContents:
    if not any((options.flash, options.bootloader, options.rootfs, options.userdata, additions)):
        return FlashContents()
    flash = FlashContents.load(
        dump=options.flash,
        bootloader=options.bootloader,
        rootfs=options.rootfs,
        userdata=options.userdata,
        additions=additions,
    )
    _fitting("--add", flash.memory_files, "board")
    return flash


def _kernel(options: Options, flash: FlashContents, dram_bytes: int) -> KernelImage | None:
    if not options.kernel:
        return kernel_of_dump(flash, options.flash, dram_bytes) if options.flash else None
    kernel = load_kernel(
        options.kernel, dram_bytes=dram_bytes, run_decompressor=options.run_decompressor
    )
    if flash.has_loader:
        with blaming(options.kernel):
            KERNEL.check(kernel.realtek_image)
    return kernel


def _startup(options: Options, flash: FlashContents) -> Startup:
    user, colon, password = options.login.partition(":")
    if not user or not colon or not options.login.isprintable():
        raise InputError("--login: expected USER:PASSWORD on one line; PASSWORD may be empty")
    if options.enter_loader and not flash.has_loader:
        raise InputError("--enter-loader needs a boot loader: give --bootloader or --flash")
    if not options.loader_prompt.strip() or not options.loader_prompt.isprintable():
        raise InputError("--loader-prompt: expected some text on one line")
    return Startup(
        own_root=flash.has_root,
        user=user,
        password=password,
        has_userdata=flash.has_userdata,
        has_loader=flash.has_loader,
        loader_prompt=options.loader_prompt,
        enter_loader=options.enter_loader,
        may_stop_in_loader=options.enter_loader,
        own_images=bool(options.kernel or flash.flash),
    )


def _fitting(flag: str, files: Tree, guest: str) -> Tree:
    if sum(len(node.data) for node in files.values()) > (limit := MEMORY_LIMITS[guest]):
        raise InputError(f"{flag}: the {guest}'s memory takes {limit // MIB} MiB at most")
    return files
