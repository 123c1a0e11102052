# SPDX-License-Identifier: MIT
"""A Debian mirror on loopback, and a checkout whose components are small shell scripts."""

import hashlib
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

from rtl8196e_emu.build import project_root
from rtl8196e_emu.build.sources import PoolFile, load_pins, source_variable
from rtl8196e_emu.build.toolchain import installed_toolchain


@pytest.fixture
def isolated(monkeypatch):
    """Removes the user's own settings from the environment."""
    for name in list(os.environ):
        if name.startswith("RTL8196E_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)


class Signer:
    def __init__(self, home):
        self.gpg = ["gpg", "--homedir", home, "--batch", "--quiet", "--passphrase", ""]
        self.keyring = Path(home, "archive.gpg")
        subprocess.run([*self.gpg, "--quick-generate-key", "archive", "ed25519"], check=True)
        subprocess.run([*self.gpg, "--output", self.keyring, "--export", "=archive"], check=True)

    def sign(self, text):
        command = [*self.gpg, "--clearsign"]
        return subprocess.check_output(command, input=text, text=True)


@pytest.fixture(scope="session")
def signer():
    # Not under tmp_path: the name of gpg's socket must be short.
    with tempfile.TemporaryDirectory() as home:
        yield Signer(home)
        subprocess.run(["gpgconf", "--homedir", home, "--kill", "gpg-agent"], check=True)


class MirrorHandler(SimpleHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(unquote(self.path))
        self.path = urlsplit(self.path).path  # asked as a proxy, it gets a whole URL
        if self.server.pool_error and self.path.startswith("/pool/"):
            self.send_error(self.server.pool_error)
        else:
            super().do_GET()

    def log_message(self, *arguments):
        pass


class Mirror(ThreadingHTTPServer):
    def __init__(self, folder, signer):
        super().__init__(("127.0.0.1", 0), partial(MirrorHandler, directory=folder))
        self.folder = folder
        self.signer = signer
        self.uri = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.pool_error = None

    def add(self, name, content):
        hashes = (each(content).hexdigest() for each in (hashlib.sha256, hashlib.sha1))
        file = PoolFile(f"pool/{name}", *hashes)
        (self.folder / "pool").mkdir(parents=True, exist_ok=True)
        (self.folder / file.path).write_bytes(content)
        return file

    def remove(self, file):
        (self.folder / file.path).unlink()

    def publish(self, suite, files, origin="Debian", label="Debian"):
        packages = "".join(
            f"Package: {file.name.split('_')[0]}\nVersion: 1\nArchitecture: all\n"
            f"Filename: {file.path}\nSHA256: {file.sha256}\n"
            f"Size: {(self.folder / file.path).stat().st_size}\n\n"
            for file in files
        )
        indexes = {"main/binary-amd64/Packages": packages}
        release = (
            f"Origin: {origin}\nLabel: {label}\nCodename: {suite}\nComponents: main\n"
            "Architectures: amd64\nDate: Sat, 10 Jun 2023 00:00:00 UTC\nSHA256:\n"
        )
        top = self.folder / "dists" / suite
        for name, text in indexes.items():
            (top / name).parent.mkdir(parents=True, exist_ok=True)
            (top / name).write_text(text)
            release += f" {hashlib.sha256(text.encode()).hexdigest()} {len(text)} {name}\n"
        (top / "InRelease").write_text(self.signer.sign(release))


@pytest.fixture
def start_mirror(tmp_path, signer):
    servers = []

    def start():
        servers.append(Mirror(tmp_path / f"mirror-{len(servers)}", signer))
        threading.Thread(target=servers[-1].serve_forever, args=[0.01]).start()
        return servers[-1]

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def second_mirror(start_mirror, isolated, monkeypatch):
    """Stands in for Debian's snapshot archive."""
    server = start_mirror()
    monkeypatch.setenv("RTL8196E_SECOND_MIRROR", f"{server.uri}/pool/")
    return server


@pytest.fixture
def system_apt(tmp_path, signer, second_mirror, monkeypatch):
    """A folder that stands in for /etc/apt and /var/lib/apt."""
    folder = tmp_path / "apt"
    for name in ("apt.conf.d", "sources.list.d", "preferences.d", "trusted.gpg.d", "lists/partial"):
        (folder / name).mkdir(parents=True)
    (folder / "settings").write_text(
        f'Dir::Etc "{folder}"; Dir::State "{folder}"; Dir::Cache "{folder}";\n'
        'APT::Sandbox::User "root"; APT::Architecture "amd64"; Acquire::Retries "0";\n'
    )
    shutil.copy(signer.keyring, folder / "trusted.gpg.d")
    monkeypatch.setenv("APT_CONFIG", str(folder / "settings"))
    return folder


# Records each call, yields what it was given, and fails or stalls when the test says so.
MOCK_COMPONENT = """#!/bin/bash
set -eu
archives=()
while (($#)); do
    case $1 in
    --work) work=$2 ;;
    --out) out=$2 ;;
    --driver) driver=$2 ;;
    --jobs | --python | --models) ;;
    *) archives+=("$2") ;;
    esac
    shift 2
done
mkdir -p "$work" "$out"
echo {name} >>"{control}/calls"
echo call >>"$work/calls"
for product in {products}; do echo unfinished >"$out/$product"; done
if [[ -e "{control}/fail-{name}" ]]; then
    seq 100
    printf '%s: error: \\033[2Jplanted\\n' "$0"
    exit 1
fi
if [[ -e "{control}/stall-{name}" ]]; then
    # Through Ninja, which puts its commands in process groups of their own.
    cat >"$work/build.ninja" <<'END'
rule stall
  command = echo $$$$ >"{control}/pid" && mv "{control}/pid" "{control}/stalled" && $
    while test -e "{control}/stall-{name}"; do sleep 0.05; done
build never: stall
END
    ninja -C "$work"
fi
for product in {products}; do
    cat "${{0%/*}}/input.c" "${{archives[@]}}" "$work/calls" >"$out/$product"
    echo "CFLAGS=${{CFLAGS-}}" >>"$out/$product"
done
if [[ -v driver ]]; then cp -r "$driver" "$out/driver" && cp -r "${{0%/*}}" "$out/given"; fi
"""

MOCK_INSTALLER = """#!/bin/sh
mkdir -p "$2" && {{ ln -sT "{}" "$2/commands" || true; }} && echo "$2" >"$2/has-build"
"""

ENSURE_BUILT = """
import pickle, sys
from rtl8196e_emu.build import BuildError, KernelVariant, ensure_built
from rtl8196e_emu.terminal import Terminal
try:
    variant = KernelVariant(**pickle.loads(bytes.fromhex(sys.argv[1])))
    print(ensure_built(variant, Terminal()).kernel)
except BuildError as error:
    sys.exit(str(error))
"""


class Checkout:
    """The real build package and CMakeLists.txt around mock components."""

    def __init__(self, root, control, commands):
        self.root = root
        self.control = control
        package = "harness/rtl8196e_emu/build"
        shutil.copytree(project_root() / package, root / package)
        shutil.copy(project_root() / "CMakeLists.txt", root)
        shutil.copytree(project_root() / package / "../base", root / package / "../base")
        shutil.copy(project_root() / package / "../terminal.py", root / package / "..")
        self.write("harness/rtl8196e_emu/__init__.py", "")
        self.write("scripts/toolchain/pins.txt", "# A comment\n")
        self.write("scripts/toolchain/install.sh", MOCK_INSTALLER.format(commands)).chmod(0o755)
        self.write("linux-driver/driver.c", "driver\n")
        self.write("linux-driver/Makefile", "obj-y += driver.o\n")
        self.write("models/CMakeLists.txt", "cmake_minimum_required(VERSION 3.25)\nproject(m NONE)")
        for name, folder, products in (
            ("qemu", "qemu-rtl8196e", "qemu-system-rlx"),
            ("kernel", "guest/kernel", "vmlinux System.map vmlinux.map"),
            ("userland", "guest/userland", "rootfs.squashfs rootfs peer stress programs"),
        ):
            script = MOCK_COMPONENT.format(name=name, products=products, control=control)
            self.write(f"{folder}/build.sh", script).chmod(0o755)
            self.write(f"{folder}/input.c", f"{name} input\n")

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def start(self, driver=None, patches=(), **variant):
        variant |= {"driver": driver and Path(driver), "driver_patches": tuple(patches)}
        return subprocess.Popen(
            [sys.executable, "-P", "-c", ENSURE_BUILT, pickle.dumps(variant).hex()],
            env={**os.environ, "PYTHONPATH": str(self.root / "harness")},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def start_and_stall(self, component):
        """Returns the build, and the process id of the innermost command that it waits for."""
        (self.control / f"stall-{component}").touch()
        build = self.start()
        while not (self.control / "stalled").exists():
            assert build.poll() is None, build.stderr.read()
            time.sleep(0.02)
        return build, int((self.control / "stalled").read_text())

    def build(self, **variant):
        """Returns the kernel's path."""
        process = self.start(**variant)
        output, errors = process.communicate()
        assert process.returncode == 0, errors
        return Path(output.strip())

    def build_error(self, **variant):
        process = self.start(**variant)
        _, errors = process.communicate()
        assert process.returncode == 1
        assert "Traceback" not in errors
        return errors

    def take_calls(self):
        """The components that were built since the last time of asking."""
        calls = self.control / "calls"
        names = sorted(calls.read_text().split())
        calls.write_text("")
        return names


@pytest.fixture(scope="session")
def real_commands():
    return installed_toolchain().commands


@pytest.fixture
def new_checkout(tmp_path, real_commands, isolated, monkeypatch):
    """Makes checkouts that share one cache and one set of archives."""
    monkeypatch.setenv("RTL8196E_CACHE", str(tmp_path / "cache"))
    for name in load_pins():
        archive = tmp_path / f"my {name}.tar.gz"
        archive.write_text(f"{name} archive\n")
        monkeypatch.setenv(source_variable(name), str(archive))
    control = tmp_path / "control"
    control.mkdir()
    yield lambda name: Checkout(tmp_path / name, control, real_commands)
    for stall in control.glob("stall-*"):
        stall.unlink()


@pytest.fixture
def checkout(new_checkout):
    return new_checkout("my checkout")
