# SPDX-License-Identifier: MIT
"""Debian's archive, reached through apt, so that its mirror, proxy and credentials apply."""

import contextlib
import os
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import quote, urlsplit

from ..base.errors import BuildError
from .cache import sha256_of
from .job import BuildJob

_SNAPSHOT_ARCHIVE = "https://snapshot.debian.org/file"
_APT_HELPER = "/usr/lib/apt/apt-helper"

# Keeps apt out of the system's state, and the system's update hooks from running.
_PRIVATE_STATE = """
Dir::State::Lists "{folder}/lists";
Dir::State::status "/dev/null";
Dir::Cache "{folder}";
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
#clear APT::Default-Release;
"""


@dataclass(frozen=True)
class PoolFile:
    """An entry of sources.toml."""

    path: str
    sha256: str
    sha1: str

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).name


def download(job: BuildJob, file: PoolFile, target: Path) -> None:
    """Download to `target`, which appears only once its hash is right. The caller locks it."""
    if not Path(_APT_HELPER).exists():
        raise BuildError(f"downloading {file.name} needs apt")
    partial = target.with_name(f"{target.name}.partial")
    lasting = os.environ.get("RTL8196E_SECOND_MIRROR") or _SNAPSHOT_ARCHIVE
    addresses = [f"{mirror}/{quote(file.path)}" for mirror in mirrors(job)]
    problems: list[str] = []
    for address in (*addresses, f"{lasting.rstrip('/')}/{file.sha1}"):
        job.begin(f"downloading {file.name}{' from its next address' if problems else ''}")
        is_resuming = partial.exists()
        problem = _try_download(job, address, file, partial)
        if problem and is_resuming and not partial.exists():
            # The old part may have been at fault.
            problem = _try_download(job, address, file, partial)
        if not problem:
            partial.replace(target)
            return
        problems.append(problem)
    raise BuildError("\n  ".join([f"no address has {file.name}:", *problems]))


def _try_download(job: BuildJob, address: str, file: PoolFile, partial: Path) -> str | None:
    """Return what went wrong, if anything."""
    if address.startswith("file:"):
        address = "copy:" + address.removeprefix("file:")  # apt's file method only makes a link
    succeeded, output = job.capture([_APT_HELPER, "download-file", address, partial])
    if not succeeded:
        reasons = [line.removeprefix("E: ") for line in output.splitlines() if line[:2] == "E:"]
        return reasons[0] if reasons else output.strip()
    if (actual := sha256_of(partial)) != file.sha256:
        partial.unlink()
        server = urlsplit(address).hostname or address
        return f"{server} sent a file with SHA-256 {actual}, not {file.sha256}; it was discarded"
    return None


def mirrors(job: BuildJob) -> list[str]:
    """RTL8196E_MIRROR, or else those of the system's apt sources that are Debian's archive."""
    if chosen := os.environ.get("RTL8196E_MIRROR"):
        return [chosen.rstrip("/")]
    if found := _configured_mirrors(job, []):
        return found
    # Container images ship without the package lists, which say who runs each repository.
    with _updated_apt(job) as options:
        return _configured_mirrors(job, options)


def _configured_mirrors(job: BuildJob, options: Sequence[str]) -> list[str]:
    # The security archive has the same origin but another label, and another pool.
    query = ["indextargets", "--format", "mirror $(REPO_URI)", "Origin: Debian", "Label: Debian"]
    _, output = job.capture(["apt-get", *options, *query])
    uris: list[str] = []
    for line in output.splitlines():
        if line.startswith("mirror mirror+file:"):
            listing = Path(line.removeprefix("mirror mirror+file:")).read_text().splitlines()
            uris += [entry.split()[0] for entry in listing if entry.strip()[:1] not in ("", "#")]
        elif line.startswith("mirror ") and not line.startswith("mirror cdrom:"):
            uris.append(line.removeprefix("mirror "))
    return list(dict.fromkeys(uri.rstrip("/") for uri in uris))


@contextlib.contextmanager
def _updated_apt(job: BuildJob) -> Iterator[list[str]]:
    """Options for an apt with fresh indexes of its own."""
    with tempfile.TemporaryDirectory(prefix="rtl8196e-apt-") as name:
        folder = Path(name)
        folder.chmod(0o755)  # run by root, apt downloads as another user
        (folder / "lists" / "partial").mkdir(parents=True)
        (folder / "apt.conf").write_text(_PRIVATE_STATE.format(folder=folder))
        options = ["--config-file", str(folder / "apt.conf")]
        job.begin("looking for a Debian mirror in apt's sources")
        # A source that is gone, or badly signed, offers nothing; the others still count.
        job.run(["apt-get", *options, "update"])
        yield options
