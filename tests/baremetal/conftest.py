# SPDX-License-Identifier: MIT
import contextlib

import pytest

from .board import Board
from .toolchain import Toolchain


@pytest.fixture(scope="session")
def toolchain(tmp_path_factory):
    return Toolchain(tmp_path_factory.mktemp("baremetal"))


@pytest.fixture
def start(artifacts, toolchain):
    """start("PROGRAM.SCENARIO", ARGUMENT..., OPTION=...) gives a Board, paused at time 0."""
    with contextlib.ExitStack() as boards:

        def start_board(name, *arguments, flags=(), **options):
            source, scenario = name.split(".")
            program = toolchain.program(source, flags=flags)
            board = Board(artifacts.qemu, program, scenario, arguments, **options)
            boards.callback(board.close)
            return board

        yield start_board
