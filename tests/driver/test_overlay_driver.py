# SPDX-License-Identifier: MIT
"""Our driver, changed to stand in for the community's 2.24 where that lies in their overlay."""

import shutil

import pytest

from rtl8196e_emu.build import project_root
from rtl8196e_emu.build.overlay import headers_for
from rtl8196e_emu.build.variant_files import read_driver

FOLDER = "drivers/net/ethernet/rtl8196e-eth"
HEADER = "include/linux/rtl8196e_eth_panic.h"
BY_NAME = """	priv->dma_regs = devm_platform_ioremap_resource_byname(pdev, "dma");
"""
INSISTING = """	static const u32 windows[] = { 0x18010000, 0x1B000000, 0x1B800000 };

	for (int i = 0; i < RTL8196E_ETH_WINDOWS; i++) {
		struct resource *window = platform_get_resource(pdev, IORESOURCE_MEM, i);

		if (!window || window->start != windows[i]) {
			pr_err("window %d is not at %#x\\n", i, windows[i]);
			return -EINVAL;
		}
	}
	priv->dma_regs = devm_platform_ioremap_resource(pdev, 0);
"""
PING = ("--exec", "ping -c 1 peer")


def edit(file, old, new):
    text = file.read_text()
    assert old in text
    file.write_text(text.replace(old, new))


def our_driver_in(top):
    return shutil.copytree(project_root() / "linux-driver", top / FOLDER)


def take_switch_by_index(driver, index):
    by_name = 'devm_platform_ioremap_resource_byname(pdev, "switch")'
    edit(driver / "rtl8196e_main.c", by_name, f"devm_platform_ioremap_resource(pdev, {index})")


@pytest.fixture
def stand_in(tmp_path):
    driver = our_driver_in(tmp_path)
    (tmp_path / HEADER).parent.mkdir(parents=True)
    (tmp_path / HEADER).write_text('#include "rtl8196e_windows.h"\n')
    (tmp_path / "include/linux/rtl8196e_windows.h").write_text("#define RTL8196E_ETH_WINDOWS 3\n")
    main = driver / "rtl8196e_main.c"
    edit(
        main,
        "#include <linux/rtnet",
        "#include <linux/rtl8196e_eth_panic.h>\n#include <linux/rtnet",
    )
    edit(main, BY_NAME, INSISTING)
    take_switch_by_index(driver, 2)
    edit(driver / "rtl8196e_tx.c", "rtl8196e_tx_kick", "rtl8196e_ring_kick_drain")
    return driver


def test_it_gets_its_header_and_its_windows_and_its_kick_a_phase(emulator, stand_in, tmp_path):
    ended = emulator(
        *("profile", "--driver", ".", "--out", tmp_path / "out"),
        *("--workload", "tcp-tx", "--seconds", 0.1),
        cwd=stand_in,
    ).passed()
    phases = {each["name"]: each for each in ended.result["workloads"][0]["phases"]}
    assert phases["tx_kick"]["cycles_per_frame"] > 0


def test_a_message_names_the_header_where_it_lies(emulator, stand_in, tmp_path):
    (tmp_path / HEADER).write_text("\n#error mistaken\n")
    ended = emulator("run", "--driver", stand_in)
    assert ended.status == 2
    assert f"{tmp_path / HEADER}:2:2: error" in ended.stderr


def test_only_the_headers_in_use_are_read(stand_in, tmp_path):
    (tmp_path / "include/linux/unused.h").write_text("unused")
    (tmp_path / "secret.h").write_text("outside")
    (stand_in / "more.h").write_text('#include "../secret.h"\n')
    assert len(headers_for(read_driver(stand_in), stand_in).contents("*")) == 2


def test_a_driver_that_needs_no_header_keeps_its_two_windows(emulator, tmp_path):
    """Also in a whole Linux tree, whose headers are no overlay's."""
    driver = our_driver_in(tmp_path)
    (tmp_path / "include/linux").mkdir(parents=True)
    (tmp_path / "include/linux/module.h").write_text("#error another Linux\n")
    take_switch_by_index(driver, 1)
    emulator("run", "--driver", driver, *PING).passed()


@pytest.mark.parametrize(
    ("error", "words"),
    [
        ("EINVAL", ["failed to probe: window 1 is not at 0x1b000000;", "failed with error -22"]),
        ("ENODEV", ["probe returned -ENODEV", "window 1 is not at 0x1b000000"]),
    ],
)
def test_a_failed_probe_ends_the_run_with_the_kernels_reason(emulator, tmp_path, error, words):
    driver = our_driver_in(tmp_path)
    probe = INSISTING.replace("RTL8196E_ETH_WINDOWS", "3").replace("EINVAL", error)
    edit(driver / "rtl8196e_main.c", BY_NAME, probe)
    ended = emulator("bench", "--driver", driver)
    assert (ended.status, ended.result["workloads"]) == (1, [])
    assert [each for each in words if each not in ended.result["error"]["message"]] == []


@pytest.mark.full
@pytest.mark.parametrize("board", ["lidl", "sengled-e39-g8c"])
def test_it_passes_check(emulator, stand_in, board):
    ended = emulator("check", "--driver", stand_in, "--board", board).passed()
    assert {each["status"] for each in ended.result["scenarios"]} == {"passed"}
