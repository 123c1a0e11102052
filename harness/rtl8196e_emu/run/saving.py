# SPDX-License-Identifier: MIT
"""Taking a snapshot of a session. It only reads, so the run goes on as it would have."""

import os
from urllib.parse import quote

from ..base.version import __version__
from ..images.flash.tree import Tree
from .session import Session
from .snapshot.file import SYMBOLS_PART, Snapshot, file_part, segment_part
from .snapshot.manifest import AddedFile, Manifest, SavedKernel, SavedSettings


def take_snapshot(session: Session) -> Snapshot:
    """In the middle of a wait, the session's dialogue must have been recorded."""
    parts = {
        f"{guest.name}/{name}": contents
        for guest in session.testbed.guests
        for name, contents in guest.machine.save().items()
    }
    for index, segment in enumerate(session.kernel.segments):
        parts[segment_part(index)] = segment.data
    board = session.settings
    for machine, files in (("board", board.flash.memory_files), ("peer", board.peer_files)):
        for index, node in enumerate(files.values()):
            parts[file_part(machine, index)] = node.data
    if session.symbols.data:
        parts[SYMBOLS_PART] = session.symbols.data
    manifest = Manifest(version=__version__, settings=_settings(session), harness=session.state())
    return Snapshot(manifest, parts)


def _settings(session: Session) -> SavedSettings:
    board, kernel = session.settings, session.kernel
    board_setup, peer_setup = (guest.machine.setup for guest in session.testbed.guests)
    return SavedSettings(
        seed=board_setup.seed,
        timing=board.timing,
        parameters=dict(board.parameters),
        peer_parameters=dict(peer_setup.parameters),
        plugged_ns=board_setup.link.plugged_ns if board_setup.link else 0,
        coherency_checker=board.coherency_checker,
        watches=[(span.start, len(span)) for span in board.watches],
        faults=list(board.faults),
        allow_reboot=board.allow_reboot,
        startup=board.startup,
        images=dict(session.images),
        kernel=SavedKernel(
            kernel.digest,
            kernel.entry,
            [segment.address for segment in kernel.segments],
            is_started=not board.startup.has_loader,
        ),
        memory_files=_listed(board.flash.memory_files),
        peer_files=_listed(board.peer_files),
        kernel_options=session.kernel_options,
        loader_cycles=[(each.start, each.stop) for each in session.loader_cycles],
        board=board.board,
        allow_panic=board.allow_panic,
        keeps_symbols=board.keeps_symbols,
    )


def _listed(files: Tree) -> list[AddedFile]:
    return [AddedFile(quote(os.fsencode(place)), node.mode) for place, node in files.items()]
