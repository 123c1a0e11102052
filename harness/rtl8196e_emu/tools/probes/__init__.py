# SPDX-License-Identifier: MIT
"""The kit that measures a real board, and turns what it prints into parameters."""
