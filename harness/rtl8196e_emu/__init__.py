# SPDX-License-Identifier: MIT
"""An emulated RTL8196E board, its link partner and the tools that drive them."""

__version__ = "0.1.0"
