# SPDX-License-Identifier: MIT
"""A sweep's inputs as they were at its start. Builds take minutes, in which the user may edit."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...base.declarations import assigned
from ...base.reporting import SILENT, Reporter
from ...build import Artifacts, KernelVariant, ensure_built, project_root
from ...build.components import KERNEL
from ...build.finishing import finished
from ...build.source_tree import SourceTree
from ...options.declaration import Options
from ...options.planning import for_board, variant_of
from .description import Sweep, blaming_run
from .parcels import Store
from .settings import Argument, settings_of

Recipe = tuple[Argument, ...]


@dataclass(frozen=True, kw_only=True)
class _ReadVariant(KernelVariant):
    """Its files are read already. It keeps their paths for messages and source lines."""

    sources: SourceTree

    def apply_to(self, _kernel: SourceTree, _project: Path) -> SourceTree:
        return self.sources


def recipe_of(arguments: Sequence[Argument]) -> Recipe:
    recipe = tuple(each for each in arguments if each.option.builds_kernel)
    if not recipe and any(each.name in ("kernel", "flash", "resume") for each in arguments):
        return ()
    return (*recipe, *(each for each in arguments if each.name == "board"))


class Inputs:
    """Reads all that the kernels are built from, and packs the other files into `store`."""

    def __init__(self, sweep: Sweep, store: Store, reporter: Reporter = SILENT) -> None:
        self._reporter = reporter
        self.store = store
        self._variants: dict[Recipe, KernelVariant | None] = {}
        bundled = SourceTree.read(project_root(), KERNEL.inputs, KERNEL.excluded)
        # The sources come first, as they are quick to read and the likeliest to be edited.
        for point in sweep.points:
            if (recipe := recipe_of(point.arguments)) not in self._variants:
                with blaming_run(sweep, point):
                    self._variants[recipe] = _read_variant(recipe, bundled)
        for point in sweep.points:
            with blaming_run(sweep, point):
                for each in point.arguments:
                    if each.file and not each.option.builds_kernel:
                        store.pack(each.file)

    def build_kernel(self, recipe: Recipe, artifacts: Artifacts) -> Path | None:
        """None stands for the plain kernel."""
        variant = self._variants[recipe]
        if isinstance(variant, _ReadVariant):
            return ensure_built(variant, self._reporter).kernel
        return finished(artifacts.kernel, variant) if variant else None


def _read_variant(recipe: Recipe, bundled: SourceTree) -> KernelVariant | None:
    options = assigned(Options, settings_of(recipe))
    variant = for_board(variant_of(options), options.board)
    # Boot arguments alone need no sources.
    if not variant or dataclasses.replace(variant, append="") == KernelVariant():
        return variant
    return _ReadVariant(**vars(variant), sources=variant.apply_to(bundled, project_root()))
