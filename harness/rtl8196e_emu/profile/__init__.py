# SPDX-License-Identifier: MIT
"""Where a workload's cycles go, and what changed between two results (docs/profiling.md)."""

from .profiler import Profiled, Profiler, with_profiling

__all__ = ["Profiled", "Profiler", "with_profiling"]
