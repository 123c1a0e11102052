# SPDX-License-Identifier: MIT
"""The work of `check` (docs/check.md)."""
