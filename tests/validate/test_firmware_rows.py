# SPDX-License-Identifier: MIT
"""The community's unmodified kernels, against the figures of the real board."""

import pytest

from rtl8196e_emu.tools.validate.report import known_error

SHIPPED = {row["id"]: row for row in known_error()["rows"]}


@pytest.mark.full
def test_the_first_seed_gives_the_shipped_figures(emulator, firmware):
    ended = emulator("validate", "--row", "throughput", "--row", "phase", "--repeat", 1).passed()
    measured = {row["id"]: row["model"] for row in ended.result["rows"]}
    assert len(measured) == 14
    assert measured == {name: SHIPPED[name]["values"][0] for name in measured}


def test_sending_has_the_rate_and_the_load_of_the_board():
    sending = SHIPPED["perf-r0-tx"]
    assert sending["model"] == pytest.approx(69.3, rel=0.03)
    assert sending["details"]["busy_percent"] >= 97
    # The whole run has TCP's start in it.
    assert 1 < sending["model"] / sending["details"]["iperf_mbit_s"] < 1.05


def test_the_send_routine_takes_the_time_that_it_does_on_the_board():
    flush, kick = SHIPPED["perf-ph-flush"], SHIPPED["perf-ph-kick"]
    assert 7000 <= flush["details"]["start_xmit_ns"] <= 13000
    assert 800 <= flush["details"]["phase_ns"] <= 2000
    assert 700 <= kick["details"]["phase_ns"] <= 1800
    assert flush["status"] == kick["status"] == "ok"
