# SPDX-License-Identifier: MIT
"""Builds components through the top-level CMakeLists.txt, into folders keyed by content."""

import os
import shutil
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from ..base.reporting import SILENT, Reporter
from .cache import key_of
from .components import KERNEL, LINK_MAP, Component
from .imem_policy import linker_script, parse_policy
from .job import BuildJob
from .link_map import LinkMap
from .messages import Messages
from .progress import run_jobs
from .source_tree import SourceTree
from .sources import Sources, source_variable
from .toolchain import NAME as TOOLCHAIN
from .toolchain import Toolchain
from .variant import LOCAL_FOLDER, POLICY_FILE, KernelVariant
from .work_folders import traits_of, work_folder

# The system's shell tools come ahead of whatever conda and the like have put on PATH.
_SYSTEM_PATH = "/usr/bin:/bin"
_BYTES_PER_JOB = 1 << 30  # enough for one compiler of each component


class Builder:
    """Builds from the sources in `project` into `cache`."""

    def __init__(self, project: Path, cache: Path, sources: Sources) -> None:
        self._project = project
        self._cache = cache
        self._sources = sources
        self._toolchain = Toolchain(project, cache)
        # CC, CFLAGS, MAKEFLAGS and their kin would change a product without changing its key.
        self._environment = {
            **{name: os.environ[name] for name in ("HOME", "TMPDIR") if name in os.environ},
            "PATH": ":".join([str(self._toolchain.commands), _SYSTEM_PATH, *os.get_exec_path()]),
            "PYTHONNOUSERSITE": "1",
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
        missing = []
        variant = variant or KernelVariant()
        for component in components:
            tree = SourceTree.read(self._project, component.inputs, component.excluded)
            if component is KERNEL:
                tree = variant.apply_to(tree, self._project)
            products.append(product := self._product_folder(component, tree))
            if not _is_complete(component, product):
                missing.append((component, tree, product))
        job_count = _job_count(is_alone=len(missing) == 1)
        tasks: dict[str, Callable[[BuildJob], None]] = {
            component.name: partial(self._build, component, tree, variant, product, job_count)
            for component, tree, product in missing
        }
        if not tasks and not self._toolchain.is_installed():
            tasks[TOOLCHAIN] = self._toolchain.install  # the emulator needs its libraries
        if tasks:
            run_jobs(tasks, self._cache / "logs", reporter)
        return products

    def folders_of(self, component: Component) -> tuple[Path, Path]:
        """Where the plain component is built and where it is kept, whether they exist or not."""
        tree = SourceTree.read(self._project, component.inputs, component.excluded)
        return self._work_folder(component), self._product_folder(component, tree)

    def _work_folder(self, component: Component) -> Path:
        """Changes with everything that the component's script cannot rebuild incrementally."""
        hashes = [self._sources.sha256(name) for name in component.sources]
        key = key_of(self._toolchain.folder.name, hashes)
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
        job_count: int,
        job: BuildJob,
    ) -> None:
        archives = {name: self._sources.fetch(name, job) for name in component.sources}
        self._toolchain.install(job)
        if tree.contents(POLICY_FILE):
            tree = self._with_holes(tree, variant, job_count, job)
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
            if not self._run_cmake(component, archives, work, job_count, job):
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

    def _with_holes(
        self, tree: SourceTree, variant: KernelVariant, job_count: int, job: BuildJob
    ) -> SourceTree:
        """Where the holes are, only a link without them can tell."""
        [policy], empty = tree.contents(POLICY_FILE), tree.without(POLICY_FILE)
        product = self._product_folder(KERNEL, empty)
        if not _is_complete(KERNEL, product):
            self._build(KERNEL, empty, variant, product, job_count, job)
        name = str(variant.imem)
        places = parse_policy(policy.decode().splitlines(), name)
        script = linker_script(places, LinkMap.load(product / LINK_MAP), name)
        return empty.with_files({f"{LOCAL_FOLDER}/imem.lds": script.encode()})

    def _run_cmake(
        self,
        component: Component,
        archives: dict[str, Path],
        work: Path,
        job_count: int,
        job: BuildJob,
    ) -> bool:
        copy, build = work / "project", work / "build"
        settings = {
            "RTL8196E_JOBS": job_count,
            "RTL8196E_PYTHON": self._toolchain.commands / "python3",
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


def _job_count(is_alone: bool) -> int:
    """The kernel is half of all the work, and compilers that share a core take a tenth longer."""
    cores = len(os.sched_getaffinity(0))
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return max(1, min(cores if is_alone else (cores + 1) // 2, round(memory / _BYTES_PER_JOB)))
