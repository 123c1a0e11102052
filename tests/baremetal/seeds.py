# SPDX-License-Identifier: MIT
import pytest


def with_seeds(quick: int, full: int) -> pytest.MarkDecorator:
    """Parametrize `seed`. Those from `quick` up to `full` belong to the long campaigns."""
    later = (pytest.param(seed, marks=pytest.mark.full) for seed in range(quick, full))
    return pytest.mark.parametrize("seed", [*range(quick), *later])
