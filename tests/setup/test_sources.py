# SPDX-License-Identifier: MIT
"""Downloads, through the real apt, from mirrors on loopback."""

import hashlib
import subprocess
import threading

import pytest

from rtl8196e_emu.base.errors import BuildError, InputError
from rtl8196e_emu.build import cache_root, debian
from rtl8196e_emu.build.job import BuildJob
from rtl8196e_emu.build.sources import Sources, load_pins
from rtl8196e_emu.cli import sources as command

PINNED = "tool_1.2.3+ds.orig.tar.xz"


@pytest.fixture
def messages():
    return []


@pytest.fixture
def job(tmp_path, messages):
    return BuildJob("test", tmp_path / "log", threading.Event(), messages.append)


@pytest.fixture
def mirror(start_mirror, system_apt, monkeypatch):
    server = start_mirror()
    monkeypatch.setenv("RTL8196E_MIRROR", server.uri)
    return server


@pytest.fixture
def pinned(mirror):
    return mirror.add(PINNED, b"pinned")


@pytest.fixture
def sources(tmp_path, pinned):
    return Sources(tmp_path / "cache", {"tool": pinned})


@pytest.mark.parametrize("name", load_pins())
def test_both_hashes_of_a_pin_are_of_one_file(name, job):
    archive = Sources(cache_root(), load_pins()).fetch_pinned(name, job)
    assert hashlib.sha1(archive.read_bytes()).hexdigest() == load_pins()[name].sha1


def test_a_source_is_downloaded_once(sources, mirror, job):
    assert sources.fetch("tool", job).read_bytes() == b"pinned"
    assert sources.fetch("tool", job).read_bytes() == b"pinned"
    assert mirror.requests == [f"/pool/{PINNED}"]


def test_a_damaged_download_is_replaced(sources, job):
    sources.fetch("tool", job).write_bytes(b"bit rot")
    assert sources.fetch("tool", job).read_bytes() == b"pinned"


def test_what_an_interrupted_download_left_does_no_harm(sources, job):
    path = sources.fetch("tool", job)
    path.rename(f"{path}.partial").write_bytes(b"PINNED")
    assert sources.fetch("tool", job).read_bytes() == b"pinned"


@pytest.mark.parametrize("trouble", [404, 503, "other bytes", "no mirror"])
def test_the_second_address_gives_the_same_bytes(
    sources, mirror, second_mirror, pinned, job, monkeypatch, trouble
):
    second_mirror.add(pinned.sha1, b"pinned")
    if trouble == "other bytes":
        mirror.add(PINNED, b"something else")
    elif trouble == "no mirror":
        monkeypatch.delenv("RTL8196E_MIRROR")
    else:
        mirror.pool_error = trouble
    assert sources.fetch("tool", job).read_bytes() == b"pinned"
    assert second_mirror.requests == [f"/pool/{pinned.sha1}"]


def test_a_wrong_hash_is_refused(sources, mirror, second_mirror, pinned, job, tmp_path):
    mirror.remove(pinned)
    wrong = second_mirror.add(pinned.sha1, b"something else")
    with pytest.raises(BuildError, match=f"{wrong.sha256}, not {pinned.sha256}"):
        sources.fetch("tool", job)
    assert not list((tmp_path / "cache").rglob("tool_*"))


def test_no_other_version_takes_a_lost_files_place(sources, mirror, second_mirror, pinned, job):
    mirror.remove(pinned)
    mirror.publish("stable", [mirror.add("tool_1.2.4.orig.tar.xz", b"newer")])
    with pytest.raises(BuildError) as raised:
        sources.fetch("tool", job)
    what, first, second, remedy = str(raised.value).splitlines()
    assert what == f"no address has {PINNED}:"
    assert mirror.uri in first
    assert second_mirror.uri in second
    assert "404" in first
    assert "RTL8196E_SOURCES" in remedy
    assert mirror.requests == [f"/pool/{PINNED}"]


@pytest.fixture
def gather(pinned, tmp_path, monkeypatch):
    monkeypatch.setenv("RTL8196E_CACHE", str(tmp_path / "first-cache"))
    monkeypatch.setattr(command, "load_pins", lambda: {"tool": pinned})
    return lambda folder: command.sources.main(["--out", str(folder)], standalone_mode=False)


def test_gathered_archives_serve_offline(gather, sources, mirror, job, tmp_path, monkeypatch):
    folder = tmp_path / "my stick" / "archives"
    gather(folder)
    monkeypatch.setenv("RTL8196E_SOURCES", str(folder))
    gather(folder)
    assert sources.fetch("tool", job) == folder / PINNED
    assert mirror.requests == [f"/pool/{PINNED}"]


def test_gathering_overwrites_nothing(gather, mirror, tmp_path):
    (tmp_path / PINNED).write_bytes(b"mine")
    with pytest.raises(InputError, match="is not the pinned file"):
        gather(tmp_path)
    with pytest.raises(InputError, match="is not a folder"):
        gather(tmp_path / PINNED)
    assert (tmp_path / PINNED).read_bytes() == b"mine"
    assert mirror.requests == []


def test_the_users_archive_wins(sources, mirror, job, tmp_path, monkeypatch):
    own = tmp_path / "my tool.tar.gz"
    own.write_bytes(b"mine")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RTL8196E_SOURCE_TOOL", own.name)
    assert sources.fetch("tool", job) == own
    assert sources.sha256("tool") == hashlib.sha256(b"mine").hexdigest()
    assert mirror.requests == []

    own.unlink()
    with pytest.raises(BuildError, match=r"RTL8196E_SOURCE_TOOL names my tool\.tar\.gz"):
        sources.sha256("tool")


def test_an_offline_folder_is_checked_and_left_alone(sources, mirror, job, monkeypatch):
    copy = mirror.folder / "pool" / PINNED
    monkeypatch.setenv("RTL8196E_SOURCES", str(copy.parent))
    assert sources.fetch("tool", job) == copy

    copy.write_bytes(b"something else")
    with pytest.raises(BuildError, match="has SHA-256"):
        sources.fetch("tool", job)
    assert copy.read_bytes() == b"something else"
    assert mirror.requests == []


def test_a_mirror_may_be_a_folder(sources, mirror, job, monkeypatch):
    monkeypatch.setenv("RTL8196E_MIRROR", f"file:{mirror.folder}")
    path = sources.fetch("tool", job)
    assert path.read_bytes() == b"pinned"
    assert not path.is_symlink()


def test_apts_proxy_is_used(sources, mirror, start_mirror, system_apt, job):
    proxy = start_mirror()
    proxy.add(PINNED, b"pinned")
    (system_apt / "apt.conf").write_text(f'Acquire::http::Proxy "{proxy.uri}";\n')
    assert sources.fetch("tool", job).read_bytes() == b"pinned"
    assert proxy.requests == [f"{mirror.uri}/pool/{PINNED}"]
    assert mirror.requests == []


@pytest.mark.parametrize("has_lists", [True, False])
def test_the_mirror_is_the_systems_debian_archive(start_mirror, system_apt, job, has_lists):
    vendor, security, archive = servers = [start_mirror() for _ in range(3)]
    vendor.publish("stable", [vendor.add("a_1_all.deb", b"")], origin="Vendor", label="Vendor")
    security.publish("stable", [security.add("a_1_all.deb", b"")], label="Debian-Security")
    archive.publish("stable", [archive.add("a_1_all.deb", b"")])
    (system_apt / "sources.list").write_text("".join(f"deb {s.uri} stable main\n" for s in servers))
    if has_lists:
        subprocess.run(["apt-get", "update"], check=True)
    lists = set(system_apt.glob("lists/*"))

    assert debian.mirrors(job) == [archive.uri]
    assert set(system_apt.glob("lists/*")) == lists


def test_each_mirror_of_a_list_is_tried(start_mirror, system_apt, job, tmp_path):
    first, second = start_mirror(), start_mirror()
    file = second.add(PINNED, b"pinned")
    for server in (first, second):
        server.publish("stable", [server.add("a_1_all.deb", b"")])
    (tmp_path / "list").write_text(f"# comment\n{first.uri}\tpriority:1\n\n{second.uri}\n")
    (system_apt / "sources.list").write_text(f"deb mirror+file:{tmp_path}/list stable main\n")
    debian.download(job, file, tmp_path / "target")
    assert (tmp_path / "target").read_bytes() == b"pinned"
    assert first.requests[-1] == f"/pool/{PINNED}"
