# SPDX-License-Identifier: MIT
"""All that happens before the first boot: checking every run, building kernels, packing inputs."""

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ..build import Artifacts, BuildError, ensure_built, project_root
from ..build.cache import key_of, sha256_of
from ..build.snapshot import Snapshot
from ..runner import carry_out
from .description import Sweep, within
from .grid import Point
from .identity import Identity
from .job import Job
from .parcels import Store
from .request import parse_request, words_of
from .settings import Argument


def check_requests(sweep: Sweep) -> None:
    """Refuse what `bench` would refuse before it builds."""
    checked = set[tuple[Argument, ...]]()
    for point in sweep.points:
        # Reading images is slow, so what is independent of them is checked apart.
        seed = tuple(each for each in point.arguments if each.name == "seed")
        workloads = tuple(each for each in point.arguments if each.option.after_boot)
        for arguments in (_set_up(point), workloads, seed):
            if arguments not in checked:
                with _blaming(sweep, point):
                    if variant := parse_request(words_of(arguments)).plan.variant:
                        # This reads its files and tries its patches to the driver.
                        variant.apply_to(Snapshot({}), project_root())
                checked.add(arguments)


class Preparation:
    """Turns runs into jobs."""

    def __init__(self, sweep: Sweep, artifacts: Artifacts, store: Store) -> None:
        self._sweep = sweep
        self._store = store
        self._identity = Identity.of(artifacts)
        self._qemu = sha256_of(artifacts.qemu)
        self._kernels: dict[tuple[Argument, ...], Path | None] = {}

    def job_for(self, point: Point) -> Job:
        with _blaming(self._sweep, point):
            arguments = [
                each.with_file(self._store.pack(each.file)) if each.file else each
                for each in self._with_built_kernel(point.arguments)
            ]
        words = tuple(words_of(arguments))
        parcels = tuple(sorted({each.file.parts[0] for each in arguments if each.file}))
        return Job(key_of(self._identity, self._qemu, words), words, parcels, self._identity)

    def try_set_ups(self, points: Iterable[Point]) -> None:
        """Start and end each kind of machine, unbooted: some settings only it can judge."""
        for arguments, point in {_set_up(point): point for point in points}.items():
            with _blaming(self._sweep, point):
                plan = parse_request(words_of(self._with_built_kernel(arguments))).plan
                carry_out(plan, lambda _: None)

    def _with_built_kernel(self, arguments: Sequence[Argument]) -> list[Argument]:
        """A variant is built once, here, and runs get it as they would any other kernel."""
        recipe = tuple(each for each in arguments if each.option.builds_kernel)
        if recipe not in self._kernels:
            variant = parse_request(words_of(recipe)).plan.variant
            self._kernels[recipe] = ensure_built(variant).kernel if variant else None
        kernel = self._kernels[recipe]
        others = [each for each in arguments if not each.option.builds_kernel]
        return [*others, Argument("kernel", "", kernel)] if kernel else others


def _set_up(point: Point) -> tuple[Argument, ...]:
    """What decides whether the machines can start. Only a snapshot can be at odds with a seed."""
    resumes = any(each.name == "resume" for each in point.arguments)
    arguments = [each for each in point.arguments if not each.option.after_boot]
    return tuple(each for each in arguments if resumes or each.name != "seed")


@contextlib.contextmanager
def _blaming(sweep: Sweep, point: Point) -> Iterator[None]:
    place = f"{sweep.path}: {point.title}"
    try:
        with within(place):
            yield
    except BuildError as error:
        raise BuildError(f"{place}: {error}") from error
