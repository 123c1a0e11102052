# SPDX-License-Identifier: MIT
"""The plugin, in a pytest process of its own and a folder that is otherwise empty."""

import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

import rtl8196e_emu
from rtl8196e_emu.base.declarations import assigned
from rtl8196e_emu.options.declaration import Options
from rtl8196e_emu.options.planning import plan_of
from rtl8196e_emu.options.words import settings_of_words
from rtl8196e_emu.pytest_plugin import boots
from rtl8196e_emu.run.plan import prepared

TESTS = """
import pytest

def test_passes(board):
    board.check("touch /tmp/note")

def test_starts_afresh_with_the_options(board):
    assert board.run("ls /tmp/note").exit
    assert (board.parameters["cpu.mhz"], board.parameters["dram.cas"]) == (380, 2)

@pytest.mark.parametrize("text", ["a/b c"])
def test_fails(board, text):
    board.check("ping -c 1 peer; echo no luck; false")

@pytest.mark.rtl8196e(set={"cpu.mhz": 0})
def test_has_bad_options(board):
    pass

def test_is_unrelated():
    pass
"""
TRAFFIC = """
import pytest

def test_traffic(board):
    board.run("iperf -u -c peer -b 5M -t 0.1")

@pytest.mark.rtl8196e(coherency="warn")
def test_expects_it(board):
    test_traffic(board)
    assert board.findings()
"""


def run(folder, *command):
    environment = {
        **{name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")},
        "PYTHONPATH": str(Path(rtl8196e_emu.__file__).parents[1]),
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "PYTEST_PLUGINS": "rtl8196e_emu.pytest_plugin,xdist.plugin",
    }
    return subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, check=False
    )


def run_pytest(folder, *arguments):
    return run(folder, sys.executable, "-m", "pytest", f"--basetemp={folder}/tmp", *arguments)


# Only the declaration of the options, which needs no library.
PLUGIN_AND_DECLARATION = {
    *("", "pytest_plugin", "pytest_plugin.options", "spec", "spec.boards", "spec.defaults"),
    *("options", "options.declaration", "options.words", "base", "base.declarations"),
    *(
        "base.errors",
        "base.compatibility",
        "base.secrecy",
        "base.seeds",
        "base.text",
        "base.version",
    ),
}


def test_it_costs_other_suites_no_import(tmp_path):
    (tmp_path / "test_other.py").write_text(
        "import sys, pytest\n"
        "@pytest.fixture\n"
        "def board(): return 'chess'\n"
        "def test_other(board):\n"
        "    assert board == 'chess'\n"
        "    ours = {name.partition('.')[2] for name in sys.modules if 'rtl8196e' in name}\n"
        f"    assert ours == {PLUGIN_AND_DECLARATION}\n"
    )
    ended = run_pytest(tmp_path, "-W", "error", "-p", "no:cacheprovider")
    assert ended.returncode == 0, ended.stdout
    assert "rtl8196e-failures" not in os.listdir(tmp_path)  # noqa: PTH208


def test_an_unbalanced_quote_is_a_usage_error(tmp_path):
    ended = run_pytest(tmp_path, "--rtl8196e-args=--append 'quiet")
    assert ended.returncode == pytest.ExitCode.USAGE_ERROR
    assert "no closing quotation" in ended.stderr
    assert "Traceback" not in ended.stderr


def test_an_edited_file_boots_anew(artifacts, start_board, tmp_path):
    config = tmp_path / "board.toml"
    for mhz in (380, 200):
        config.write_text(f"cpu.mhz = {mhz}\n")
        assert start_board(config=config).parameters["cpu.mhz"] == mhz


def test_boots_are_told_apart_by_contents(artifacts, tmp_path):
    def key(*words):
        return boots._key(prepared(plan_of(assigned(Options, settings_of_words(words)))))

    source, keys = tmp_path / "file", []
    for text in ("old", "new", "old"):
        source.write_text(text)
        keys.append([key("--add", f"{source}:/etc/x"), key("--peer-add", f"{source}:/tmp/x")])
    assert keys[0] == keys[2]
    assert len({*keys[0], *keys[1], key(), key("--append", "quiet")}) == 6


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("a suite")


@pytest.fixture(scope="module")
def cases(artifacts, folder):
    """The JUnit test cases of a run under xdist, by name."""
    (folder / "test_it.py").write_text(TESTS)
    (folder / "board.toml").write_text("dram.cas = 2\n")
    (folder / "pytest.ini").write_text(
        "[pytest]\nrtl8196e_config = board.toml\nrtl8196e_set = cpu.mhz=100\n"
    )
    ended = run_pytest(folder, "-n", "2", "--junitxml=junit.xml", "--rtl8196e-set=cpu.mhz=380")
    assert "1 failed, 3 passed, 1 error" in ended.stdout, ended.stdout
    return {
        each.get("name"): each for each in ElementTree.parse(folder / "junit.xml").iter("testcase")
    }


def test_the_workers_share_one_boot(cases, folder):
    assert len(list((folder / "tmp").glob("*.snapshot"))) == 1


def test_junit_names_the_images_and_the_cause(cases):
    properties = {
        each.get("name"): each.get("value") for each in cases["test_passes"].iter("property")
    }
    assert properties["rtl8196e.kernel"].startswith("sha256:")
    assert not list(cases["test_is_unrelated"])
    assert "cpu.mhz" in cases["test_has_bad_options"].find("error").text
    report = cases["test_fails[a/b c]"].find("failure").text
    assert "no luck" in report
    assert (
        "To repeat it: pytest 'test_it.py::test_fails[a/b c]' --rtl8196e-set=cpu.mhz=380" in report
    )
    assert "rtl8196e_emu/api" not in report


def test_a_failure_leaves_what_explains_and_repeats_it(cases, folder, read_capture):
    [left] = (folder / "rtl8196e-failures").iterdir()
    log = (left / "console.log").read_bytes()
    assert log.index(b"Linux version") < log.index(b"no luck")
    frames = read_capture(left / "wire.pcapng")
    assert [each.sender for each in frames if each.protocol == "icmp"] == ["board", "peer"]
    with rtl8196e_emu.boot(resume=left / "board.snapshot") as board:
        assert "192.168.1.200" in board.check("cat /proc/net/arp")

    again = run("/", left / "repeat.sh")
    assert "1 failed in" in again.stdout
    assert (left / "console.log").read_bytes() == log
    assert read_capture(left / "wire.pcapng") == frames


def test_a_new_finding_fails_a_test_that_would_pass(artifacts, tmp_path):
    (tmp_path / "test_it.py").write_text(TRAFFIC)
    ended = run_pytest(tmp_path, "--rtl8196e-bug=tx-payload-not-flushed")
    assert "1 failed, 1 passed" in ended.stdout, ended.stdout
    assert "new coherency finding" in ended.stdout
    assert "Likely missing" in ended.stdout
    [left] = (tmp_path / "rtl8196e-failures").iterdir()
    assert "BUG: " in (left / "diagnosis.txt").read_text()
