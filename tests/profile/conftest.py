# SPDX-License-Identifier: MIT
from dataclasses import dataclass
from pathlib import Path

import pytest

PHASES_SAMPLE = Path(__file__).parent / "samples/phases-v1.toml"


@dataclass
class ProfileRun:
    """`options` are those that `bench` takes too."""

    options: list
    ended: object
    folder: Path

    @property
    def workloads(self):
        return {workload["name"]: workload for workload in self.ended.result["workloads"]}


@pytest.fixture(scope="session")
def profiled(emulator, tmp_path_factory):
    """One run of `profile` on the bundled guest, with text that would be markup."""
    folder = tmp_path_factory.mktemp("profile") / "new" / "folder"
    options = ["--seconds", "0.1", "--before", "echo '</pre><script>window.broken = 1</script>'"]
    ended = emulator("profile", "--out", folder, "--phases", PHASES_SAMPLE, *options).passed()
    return ProfileRun(options, ended, folder)
