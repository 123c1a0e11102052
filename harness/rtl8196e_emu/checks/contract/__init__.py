# SPDX-License-Identifier: MIT
"""What the rules of a driver's contract need of the harness (docs/contract.md)."""
