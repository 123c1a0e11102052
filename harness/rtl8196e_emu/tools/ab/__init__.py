# SPDX-License-Identifier: MIT
"""Deciding whether one kernel is faster than another, whatever their link layouts."""
