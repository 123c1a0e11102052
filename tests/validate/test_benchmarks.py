# SPDX-License-Identifier: MIT
"""The method of the Linux rows, on the bundled kernel, which needs no firmware."""

import pytest

from rtl8196e_emu.run.session import Session
from rtl8196e_emu.testbed.settings import BoardSettings
from rtl8196e_emu.tools.validate.benchmarks import run_benchmark
from rtl8196e_emu.tools.validate.laboratory import group_by_run
from rtl8196e_emu.tools.validate.rows import Role, load_rows


def test_one_run_gives_the_rate_and_the_phases(artifacts):
    rows = group_by_run(load_rows(Role.FIT))[0]
    assert [row.id for row in rows] == ["perf-r0-tx", "perf-ph-flush", "perf-ph-kick"]
    with Session(artifacts, BoardSettings(coherency_checker=False, is_profiled=True)) as session:
        readings = run_benchmark(session, rows[0].method, rows, seconds=0.3)
    rate, flush, kick = (readings[row.id] for row in rows)

    assert rate.value == rate.details["iperf_mbit_s"], "it is too short for a steady rate"
    for phase in (flush, kick):
        # A clock read is an access to a register, and some arithmetic.
        assert 200 < phase.details["clock_read_ns"] < 1000
        assert 0 < phase.details["phase_ns"] < phase.details["start_xmit_ns"]
        assert phase.value - phase.details["phase_ns"] == pytest.approx(
            phase.details["clock_read_ns"]
        )
