# SPDX-License-Identifier: MIT
"""Steps of guest/kernel/build.sh, on a few files in place of Linux."""

import subprocess

import pytest

from rtl8196e_emu.build import project_root
from rtl8196e_emu.build.variant import DRIVER_IN_LINUX


def run_step(name, work):
    script = '. "$1"; work=$2 stage=$2/stage source=$2/source; "$3"'
    build = project_root() / "guest/kernel/build.sh"
    subprocess.run(["bash", "-c", script, "test", build, work, name], check=True)


@pytest.fixture
def staged(tmp_path):
    folder = tmp_path / "stage" / DRIVER_IN_LINUX
    folder.mkdir(parents=True)
    (tmp_path / "overlaid").touch()
    return folder


def test_an_object_goes_with_its_source(tmp_path, staged):
    built = tmp_path / "source" / DRIVER_IN_LINUX
    for name in ("rx.c", "tx.c", "rx.h"):
        (staged / name).touch()
    run_step("apply_stage", tmp_path)
    for name in ("rx.o", ".rx.o.cmd", "tx.o", ".tx.o.cmd"):
        (built / name).touch()
    for name in ("tx.c", "rx.h"):
        (staged / name).unlink()
    run_step("apply_stage", tmp_path)
    assert {path.name for path in built.iterdir()} == {"rx.c", "rx.o", ".rx.o.cmd"}


@pytest.mark.parametrize("name", ["Makefile", "phy/Kbuild"])
def test_modules_are_built_in(tmp_path, staged, name):
    (staged / "phy").mkdir()
    (staged / name).write_text("obj-y = first.o\nobj-m += second.o")
    run_step("build_modules_in", tmp_path)
    show = "--eval=show: ; @echo 'y=$(obj-y) m=$(obj-m)'"
    shown = subprocess.check_output(["make", "-s", "-f", staged / name, show, "show"], text=True)
    assert shown == "y=first.o second.o m=\n"
