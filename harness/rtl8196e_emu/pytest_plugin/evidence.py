# SPDX-License-Identifier: MIT
"""The files that a failed test leaves."""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from ..api.rig import CONSOLE_LOG, PCAP, Rig
from ..build.cache import key_of
from ..snapshot.saving import take_snapshot
from .options import failures_folder, given_options

_COPIES = {CONSOLE_LOG: "console.log", PCAP: "wire.pcapng"}
_DIAGNOSIS, _SNAPSHOT, _SCRIPT = "diagnosis.txt", "board.snapshot", "repeat.sh"
_LONGEST_NAME = 100


def repeating_command(item: pytest.Item) -> str:
    config = item.config
    _, separator, name = item.nodeid.partition("::")
    test = os.path.relpath(item.path, config.invocation_params.dir) + separator + name
    return shlex.join(["pytest", test, *given_options(config)])


def leave_evidence(item: pytest.Item, index: int, rig: Rig, diagnosis: str, command: str) -> Path:
    """`index` tells the boards of one test apart."""
    name = re.sub(r"[^\w.]+", "-", item.nodeid, flags=re.ASCII).strip("-.")[-_LONGEST_NAME:]
    folder = failures_folder(item.config) / f"{name}-{key_of(item.nodeid, index)[:6]}"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / ".gitignore").write_text("*\n")
    for stale in (*_COPIES.values(), _DIAGNOSIS, _SNAPSHOT):
        (folder / stale).unlink(missing_ok=True)

    for option, file_name in _COPIES.items():
        if file := rig.files.get(option):
            file.flush()
            shutil.copyfile(f"/proc/self/fd/{file.fileno()}", folder / file_name)
    if diagnosis:
        (folder / _DIAGNOSIS).write_text(diagnosis + "\n", encoding="utf-8")
    if rig.answers:
        with (folder / _SNAPSHOT).open("wb") as snapshot:
            take_snapshot(rig.session).write(snapshot)

    place = shlex.quote(str(item.config.invocation_params.dir))
    script = f'#!/bin/sh\ncd {place} && exec {shlex.quote(sys.executable)} -m {command} "$@"\n'
    (folder / _SCRIPT).write_bytes(os.fsencode(script))
    (folder / _SCRIPT).chmod(0o755)
    return folder
