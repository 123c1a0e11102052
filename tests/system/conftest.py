# SPDX-License-Identifier: MIT
"""Tests of the whole system use the plugin's `board`, or `emulator` for the command itself."""

import pytest


@pytest.fixture
def community_board(start_board, firmware):
    """Like `board`, with the kernel of the community's v3.1.1."""
    return start_board(kernel=firmware.kernel())
