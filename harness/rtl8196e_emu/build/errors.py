# SPDX-License-Identifier: MIT
"""The error that every step of the build raises."""


class BuildError(Exception):
    """Setting up, downloading or building failed; the message tells the user why."""
