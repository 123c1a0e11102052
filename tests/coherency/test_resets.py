# SPDX-License-Identifier: MIT
"""Warm and cold resets, and the writers of a word that lives through them."""

import pytest

# The device tree keeps Linux out of this page.
MESSAGE = "0x1ffe000"
READ = f"devmem {MESSAGE}"


@pytest.fixture(scope="module")
def ended(emulator):
    """A reboot, then a cold reset at the first frame."""
    return emulator(
        *("run", "--watch", MESSAGE, "--watch", "jiffies_64", "--coherency", "strict"),
        *("--fault", "cold-reset,frame=1"),
        *("--exec", f"{READ} 32 0x600dcafe", "--exec", "reboot -f", "--exec", READ),
        *("--exec", "ping peer", "--exec", READ, "--peer-exec", "ping -c 1 board"),
    )


def test_dram_survives_a_reboot_and_not_a_cold_reset(ended):
    _, reboot, after_reboot, ping, after_cold, _ = ended.passed().result["commands"]
    assert reboot["exit"] is ping["exit"] is None
    assert after_reboot["output"] == "0x600DCAFE\n"
    assert after_cold["output"] != after_reboot["output"]
    assert ended.result["totals"]["resets"] == 2


def test_a_watch_lists_who_wrote_what_and_when(ended):
    message, jiffies = ended.result["watches"]
    write = message["writes"][-1]
    assert (write["data"], write["site"]["role"]) == ("600dcafe", "uncached-store")
    assert int(write["site"]["pc"], 16) < 0x8000_0000, "devmem runs in user space"
    assert "0x01ffe000 = 600dcafe" in ended.stdout

    sites = [write["site"] for write in jiffies["writes"]]
    assert jiffies["total"] > len(sites) == 256
    assert [site["cycle"] for site in sites] == sorted(site["cycle"] for site in sites)
    assert {"store", "write-back"} <= {site["role"] for site in sites}
    assert any("tick" in frame["symbol"] for site in sites for frame in site["stack"][:3])


@pytest.mark.full
@pytest.mark.parametrize(("survives", "status"), [("false", 1), ("true", 3)])
def test_a_warm_reset_ends_a_workload(emulator, survives, status):
    ended = emulator(
        *("bench", "--workload", "tcp-rx", "--fault", "warm-reset,frame=100"),
        *("--set", f"switch.survives_watchdog_reset={survives}"),
    )
    assert (ended.status, ended.result["totals"]["resets"]) == (status, 1)
    assert ("stray-dma" in ended.stderr) == (status == 3)
    assert "the board was reset before it could finish tcp-rx" in ended.stderr


@pytest.mark.full
def test_a_panic_stays_a_crash_when_reboots_are_allowed(emulator):
    panic = "echo -1 >/proc/sys/kernel/panic; echo c >/proc/sysrq-trigger"
    ended = emulator("run", "--allow-reboot", "--exec", panic)
    assert (ended.status, ended.result["totals"]["resets"]) == (4, 1)


@pytest.mark.full
def test_a_user_of_the_shell_gets_it_back_after_a_reboot(emulator):
    with emulator.start("shell", "--allow-reboot", "--exec", f"{READ} 32 0x600dcafe") as process:
        try:
            process.stdin.write("reboot -f\n")
            process.stdin.flush()
            boots = (line for line in process.stdout if "rtl8196e-emu: ready" in line)
            next(boots), next(boots)
            shown, _ = process.communicate(f"{READ}\n")
        finally:
            process.kill()
    assert process.returncode == 0
    assert "0x600DCAFE" in shown
