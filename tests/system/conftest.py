# SPDX-License-Identifier: MIT
"""Fixtures for tests of the whole system. `emulator`, the command itself, is one level up."""

import contextlib

import pytest

from rtl8196e_emu.board import Board
from rtl8196e_emu.session import Session


@pytest.fixture(scope="session")
def boot(artifacts):
    """`with boot(board, seed=1) as session`, with the arguments of `Session`."""

    @contextlib.contextmanager
    def boot(board=None, **options):
        with Session(artifacts, board, **options) as session:
            session.boot()
            yield session

    return boot


@pytest.fixture(scope="module")
def session(boot):
    """The bundled guest, booted once for the tests of a file. Leave it as you found it."""
    with boot() as booted:
        yield booted


@pytest.fixture(scope="module")
def community_session(boot, firmware):
    """Like `session`, with the kernel of the community's v3.1.1."""
    with boot(Board.load(firmware.kernel())) as booted:
        yield booted
