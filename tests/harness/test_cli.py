# SPDX-License-Identifier: MIT
"""What the command does before it builds or boots anything."""

import click
import pytest

from rtl8196e_emu import __version__
from rtl8196e_emu.base.declarations import assigned
from rtl8196e_emu.base.text import printable
from rtl8196e_emu.cli import main
from rtl8196e_emu.cli.program import commands
from rtl8196e_emu.options.declaration import Options
from rtl8196e_emu.options.planning import plan_of
from rtl8196e_emu.options.words import settings_of_words
from rtl8196e_emu.spec.parameters import catalogue

REQUIRED = {
    "ab": "ab",
    "calibrate": ["log"],
    "compare": "ab",
    "sweep": "a",
    "imem": ["--out=a"],
    "profile": ["--out=a"],
}
LONG_NAME = "a folder with a long name " * 6 + "/vmlinux"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["bnech"], "bnech"),
        (["--workload", "tcp"], "tcp-rx"),
        (["run", "--kernel", LONG_NAME], f"{LONG_NAME}: cannot read it"),
        (["run", "--kernel", ""], "the name is empty"),
        (["run", "--run-decompressor"], "needs --kernel"),
        (["run", "--set", "cpu.mhz=1"], "cpu.mhz must be 10 to"),
        (["run", "--seed", "-1"], "--seed"),
        (["run", "--timeout", "nan"], "--timeout"),
        (["run", "--coherency", "on"], "strict"),
        (["shell", "--pcap", "no/such/folder/wire.pcapng"], "does not exist"),
        (["shell", "--pcap", "."], "is a folder"),
        (["bench", "--seconds", "0"], "--seconds must be"),
        (["bench", "--rate", "50M; reboot"], "--rate 50M; reboot: expected"),
        (["bench", "--min-mbit", "-1"], "--min-mbit"),
    ],
)
def test_bad_usage_gets_status_2_one_line_and_no_result(unbuilt, tmp_path, arguments, cause):
    ended = unbuilt(*arguments, cwd=tmp_path)
    assert (ended.status, ended.stdout, ended.result) == (2, "", None)
    assert cause in ended.stderr.splitlines()[0]


@pytest.mark.parametrize("option", ["--json", "--pcap", "--console-log"])
def test_no_output_overwrites_an_input(unbuilt, tmp_path, option):
    config = tmp_path / "board.toml"
    config.write_text("cpu.mhz = 380")
    ended = unbuilt("run", "--config", config, option, config, result=False)
    assert (ended.status, config.read_text()) == (2, "cpu.mhz = 380")
    assert "would overwrite the input" in ended.stderr


def test_a_failed_build_gets_status_2(unbuilt):
    ended = unbuilt("build", result=False)
    assert ended.status == 2
    assert "RTL8196E_ARTIFACTS" in ended.stderr


def test_version(unbuilt):
    assert unbuilt("--version", result=False).passed().stdout == f"rtl8196e-emu {__version__}\n"


def test_every_parameter_is_listed(unbuilt):
    lines = unbuilt("parameters", result=False).passed().stdout.splitlines()
    names = [line.split()[0] for line in lines if not line.startswith(" ")]
    assert names == list(catalogue().parameters)


def test_parameters_can_be_searched(unbuilt):
    listing = unbuilt("parameters", "CPU.MHZ", result=False).passed().stdout
    assert listing.startswith("cpu.mhz = 400 MHz")
    assert "dcache" not in listing


def test_guest_text_cannot_steer_the_terminal():
    assert printable("a\x1b[2J\x9b\rb\tü\r\n") == "a\\x1b[2J\\x9b\\rb\tü\n"


def test_the_help_says_that_a_rate_is_for_each_stream(unbuilt):
    shown = unbuilt("bench", "--help", result=False).passed().stdout
    assert "for each stream and direction" in " ".join(shown.split())


def test_no_option_drops_an_earlier_value(capsys):
    single = [
        (name, each.opts[0])
        for name in commands.list_commands(None)
        for each in commands.get_command(None, name).params
        if isinstance(each, click.Option) and not (each.is_flag or "several times" in each.help)
    ]
    assert {("build", "--driver"), ("run", "--gdb"), ("compare", "--threshold")} <= set(single)
    for name, option in single:
        assert main([name, *REQUIRED.get(name, ()), option, "first", f"{option}=sesame"]) == 2
        said = capsys.readouterr().err
        assert f"{option} takes one value" in said
        assert "sesame" not in said


@pytest.mark.parametrize(
    ("words", "is_refused"),
    [
        (["--seed", "1", "--seed", "2"], True),
        (["run", "--gdb", "--gdb", "4321"], True),
        (["run", "--gdb", "--gdb", "1234"], False),
        (["run", "--seed", "1", "--seed=1", "--leds", "--leds"], False),
        (["run", "--exec", "--seed=1", "--exec", "--seed=2"], False),
    ],
)
def test_only_a_different_value_conflicts(unbuilt, words, is_refused):
    cause = "takes one value" if is_refused else "RTL8196E_ARTIFACTS"
    assert cause in unbuilt(*words).stderr


def test_outside_the_command_line_the_last_value_wins():
    assert plan_of(assigned(Options, settings_of_words(["--seed=1", "--seed=2"]))).seed == 2


@pytest.mark.parametrize(
    "words", ["run --config", "run --known-findings", "profile --out report --phases", "sweep"]
)
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n" + "a." * 3000 + "a = 1", "line 2 has a key of more than 100 parts"),
        ("[" + "'a' . " * 100_000 + "a]", "line 1 has a key of more than 100 parts"),
        ("schema_version = " + ("{" + "a." * 50 + "a = ") * 60 + "1" + "}" * 60, "nested more"),
        ("schema_version = 0x" + "f" * 5000, "20000 bits"),
    ],
    ids=["key", "heading", "nesting", "number"],
)
def test_monstrous_toml_is_refused(capsys, monkeypatch, tmp_path, words, text, cause):
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "given.toml"
    path.write_text(text)
    assert main([*words.split(), str(path)]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert str(path) in line
    assert cause in line
