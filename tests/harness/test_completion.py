# SPDX-License-Identifier: MIT
"""What the Tab key offers."""

import os
import subprocess
import sys

import pytest

from rtl8196e_emu.build import project_root


@pytest.mark.parametrize(
    ("line", "offers"),
    [
        ("c", ["plain,calibrate", "plain,check", "plain,clean", "plain,compare"]),
        ("bench --min-", ["plain,--min-mbit"]),
        ("--seed 1 --workload tcp-t", ["plain,tcp-tx"]),
        ("check --driver my", ["file,my"]),
        ("ab old ne", ["file,ne"]),
        ("compare ", ["file,"]),
    ],
)
def test_bash_is_offered_the_next_word(line, offers):
    environment = {
        **os.environ,
        "PYTHONPATH": str(project_root() / "harness"),
        "_RTL8196E_EMU_COMPLETE": "bash_complete",
        "COMP_WORDS": f"rtl8196e-emu {line}",
        "COMP_CWORD": str(line.count(" ") + 1),
    }
    command = [sys.executable, "-m", "rtl8196e_emu"]
    assert subprocess.check_output(command, env=environment, text=True).split() == offers
