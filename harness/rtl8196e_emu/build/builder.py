# SPDX-License-Identifier: MIT
"""Builds components through the top-level CMakeLists.txt, into folders keyed by content."""

import os
import shutil
import sys
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from ..base.errors import BuildError
from ..base.reporting import SILENT, Reporter
from .cache import key_of, remembered_sha256
from .components import KERNEL, Component
from .host import check_packages
from .job import BuildJob
from .messages import Messages
from .progress import run_jobs
from .source_tree import SourceTree
from .sources import Sources, source_variable
from .variant import KernelVariant
from .work_folders import traits_of, work_folder

# Debian's tools come first, ahead of whatever conda, pyenv and the like have put on PATH.
_SYSTEM_PATH = "/usr/bin:/bin"
_BYTES_PER_JOB = 1 << 30  # enough for one compiler of each component


class Builder:
    """Builds from the sources in `project` into `cache`."""

    def __init__(self, project: Path, cache: Path, sources: Sources) -> None:
        self._project = project
        self._cache = cache
        self._sources = sources
        # CC, CFLAGS, MAKEFLAGS and their kin would change a product without changing its key.
        self._environment = {
            **{name: os.environ[name] for name in ("HOME", "TMPDIR") if name in os.environ},
            "PATH": f"{_SYSTEM_PATH}:{os.environ.get('PATH', _SYSTEM_PATH)}",
            "LC_ALL": "C",
            "TZ": "UTC",
        }

    def ensure(
        self,
        components: Sequence[Component],
        variant: KernelVariant | None = None,
        reporter: Reporter = SILENT,
    ) -> list[Path]:
        """Build what is missing, side by side, and return each component's product folder."""
        products = []
        tasks = {}
        variant = variant or KernelVariant()
        for component in components:
            tree = SourceTree.read(self._project, component.inputs, component.excluded)
            if component is KERNEL:
                tree = variant.apply_to(tree, self._project)
            products.append(product := self._product_folder(component, tree))
            if not _is_complete(component, product):
                tasks[component.name] = partial(self._build, component, tree, variant, product)
        if tasks:
            check_packages(self._project)
            run_jobs(tasks, self._cache / "logs", reporter)
        return products

    def folders_of(self, component: Component) -> tuple[Path, Path]:
        """Where the plain component is built and where it is kept, whether they exist or not."""
        tree = SourceTree.read(self._project, component.inputs, component.excluded)
        return self._work_folder(component), self._product_folder(component, tree)

    def _work_folder(self, component: Component) -> Path:
        """Changes with everything that the component's script cannot rebuild incrementally."""
        compiler = shutil.which(component.compiler, path=self._environment["PATH"])
        if compiler is None:
            check_packages(self._project)
            raise BuildError(f"{component.compiler} is not installed")
        hashes = [self._sources.sha256(name) for name in component.sources]
        key = key_of(remembered_sha256(Path(compiler), self._cache), hashes)
        return self._cache / "work" / f"{component.name}-{key}"

    def _product_folder(self, component: Component, tree: SourceTree) -> Path:
        key = key_of(self._work_folder(component).name, tree.key())
        return self._cache / "products" / f"{component.name}-{key}"

    def _build(
        self,
        component: Component,
        tree: SourceTree,
        variant: KernelVariant,
        product: Path,
        job: BuildJob,
    ) -> None:
        archives = {name: self._sources.fetch(name, job) for name in component.sources}
        traits = traits_of(tree) if component is KERNEL else {}
        with work_folder(self._work_folder(component), traits, job) as work:
            if _is_complete(component, product):
                return
            job.begin("building")
            started = time.monotonic()
            copy, out = work / "project", work / "build/out"
            origins = variant.origins(copy, self._project) | {f"{copy}/": f"{self._project}/"}
            messages = Messages(job, origins)
            tree.copy_to(copy)
            shutil.rmtree(out, ignore_errors=True)
            if not self._run_cmake(component, archives, work, job):
                raise messages.failure(f"building {component.name} failed")
            if not _is_complete(component, out):
                products = " and ".join(component.products)
                raise job.failure(f"{component.name} did not yield {products}")
            product.parent.mkdir(exist_ok=True)
            shutil.rmtree(product, ignore_errors=True)
            out.rename(product)
        for warning in messages.warnings(about_imem=bool(variant.imem)):
            job.say(warning)
        job.say(f"built in {time.monotonic() - started:.0f} s")

    def _run_cmake(
        self, component: Component, archives: dict[str, Path], work: Path, job: BuildJob
    ) -> bool:
        copy, build = work / "project", work / "build"
        settings = {
            "RTL8196E_JOBS": _job_count(),
            "RTL8196E_PYTHON": sys.executable,
            **{source_variable(name): path for name, path in archives.items()},
        }
        definitions = [f"-D{name}={value}" for name, value in settings.items()]
        commands: list[list[str | Path]] = [
            ["cmake", "--fresh", "-G", "Ninja", "-S", copy, "-B", build, *definitions],
            ["cmake", "--build", build, "--target", component.name],
        ]
        return all(job.run(command, self._environment) for command in commands)


def _is_complete(component: Component, folder: Path) -> bool:
    return all((folder / name).exists() for name in component.products)


def _job_count() -> int:
    """Each component may use every core, so that none idles when the others have finished."""
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return max(1, min(len(os.sched_getaffinity(0)), round(memory / _BYTES_PER_JOB)))
