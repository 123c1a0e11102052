# SPDX-License-Identifier: MIT
"""Measures the emulator's speed and memory (docs/speed.md)."""
