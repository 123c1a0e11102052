# SPDX-License-Identifier: MIT
"""Whole numbers that keep their sum."""

from collections.abc import Sequence


def apportion(amount: int, weights: Sequence[int]) -> list[int]:
    """Whole parts in proportion to `weights` that add up to `amount`, by largest remainder."""
    if not (total := sum(weights)):
        return [0] * len(weights)
    parts = [amount * weight // total for weight in weights]
    by_remainder = sorted(range(len(weights)), key=lambda i: -(amount * weights[i] % total))
    for index in by_remainder[: amount - sum(parts)]:
        parts[index] += 1
    return parts
