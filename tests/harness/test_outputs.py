# SPDX-License-Identifier: MIT
"""Output files are replaced whole or not at all, and never destroy an input."""

import os
import resource
import signal
import stat
from pathlib import Path

import pytest

from rtl8196e_emu.base.declarations import STANDARD_OUTPUT
from rtl8196e_emu.base.errors import InputError
from rtl8196e_emu.base.outputs import Output, check_outputs, publish_together


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "result.json"
    path.write_text("old")
    return path


def publish(path, data):
    with Output(path) as output:
        output.file.write(data)
        output.publish()


def test_what_the_caller_writes_next_follows_our_output(old):
    with old.open("wb", buffering=0) as log:
        log.write(b"before ")
        publish(Path(f"/dev/fd/{log.fileno()}"), b"ours")
        log.write(b" after")
    assert old.read_text() == "before ours after"


def test_an_abandoned_output_leaves_the_folder_as_it_was(old):
    with Output(old) as output:
        output.file.write(b"new")
    assert (list(old.parent.iterdir()), old.read_text()) == ([old], "old")


def test_a_full_disk_leaves_the_old_file(old, monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(InputError, match="No space left"):
        publish(old, b"new")
    assert (list(old.parent.iterdir()), old.read_text()) == ([old], "old")


def test_publishing_keeps_links_and_permissions(old, tmp_path):
    old.chmod(0o640)
    link = tmp_path / "latest.json"
    link.symlink_to(old)
    publish(link, b"new")
    assert link.is_symlink()
    assert (old.read_text(), stat.S_IMODE(old.stat().st_mode)) == ("new", 0o640)


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        publish(pipe, b"new")
        assert reader.read() == b"new"
    assert pipe.is_fifo()


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_an_input_is_recognised_under_another_name(old, tmp_path, link):
    link(old, tmp_path / "alias")
    with pytest.raises(InputError, match="would overwrite the input"):
        check_outputs({"--json": tmp_path / "alias"}, [old])


def test_two_outputs_may_not_share_a_file(tmp_path):
    with pytest.raises(InputError, match="would overwrite the output of --json"):
        check_outputs({"--json": tmp_path / "a", "--pcap": tmp_path / "a"}, [])


def test_two_outputs_may_not_share_standard_output(unbuilt):
    check_outputs({"--json": STANDARD_OUTPUT}, [])
    ended = unbuilt("run", "--json", "-", "--pcap", "-", result=False)
    assert (ended.status, ended.stdout) == (2, "")
    assert "standard output already carries the output of --json" in ended.stderr


def test_one_output_that_cannot_be_written_keeps_all_from_appearing(booted, old):
    ended = booted("run", "--exec", "true", "--json", old, "--pcap", "/dev/full", result=False)
    assert ended.status == 2
    assert "/dev/full: cannot write it: No space left" in ended.stderr
    assert (list(old.parent.iterdir()), old.read_text()) == ([old], "old")


def interrupt_in(monkeypatch, owner, name):
    usual = getattr(owner, name)

    def interrupted(*arguments):
        signal.raise_signal(signal.SIGINT)
        return usual(*arguments)

    monkeypatch.setattr(owner, name, interrupted)


@pytest.mark.parametrize(("step", "text"), [((os, "fsync"), "old"), ((Path, "replace"), "new")])
def test_a_signal_leaves_all_outputs_or_none(tmp_path, monkeypatch, step, text):
    paths = [tmp_path / name for name in "abc"]
    for path in paths:
        path.write_text("old")
    interrupt_in(monkeypatch, *step)
    with pytest.raises(KeyboardInterrupt):
        publish_together((), dict.fromkeys(paths, "new"))
    assert {path: path.read_text() for path in tmp_path.iterdir()} == dict.fromkeys(paths, text)


def test_the_reports_of_a_profile_appear_with_its_other_outputs(booted, tmp_path):
    ended = booted(
        *("profile", "--workload", "tcp-tx", "--seconds", 0.02, "--out", tmp_path / "report"),
        *("--console-log", "/dev/full"),
    )
    assert (ended.status, ended.result, list(tmp_path.iterdir())) == (2, None, [])


def test_a_write_that_fails_names_its_output(old):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with Output(old) as output, pytest.raises(InputError, match=r"result\.json: cannot write it"):  # noqa: PT012
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, limits[1]))
        try:
            output.file.write(bytes(2 << 20))
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_snapshots_and_flash_images_are_for_their_owner_alone(booted, tmp_path):
    booted("run", "--save-snapshot", tmp_path / "s", "--save-flash", tmp_path / "f").passed()
    assert {stat.S_IMODE(path.stat().st_mode) for path in tmp_path.iterdir()} == {0o600}
