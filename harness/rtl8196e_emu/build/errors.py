# SPDX-License-Identifier: MIT
"""The errors of the build."""


class BuildError(Exception):
    """Setting up, downloading or building failed; the message tells the user why."""


class CancelledError(Exception):
    """A job stopped because another one failed or the user interrupted the build."""
