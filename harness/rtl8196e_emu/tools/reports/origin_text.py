# SPDX-License-Identifier: MIT
"""What every text for a pull request says of its figures, as Markdown."""

import shlex

from ...base.tables import markdown_code, markdown_text
from ..compare.origin import Origin
from .run_tables import known_error_summary

EMULATED = "These figures are emulated: they come from rtl8196e-emu, and not from a board."

_CAUSE_CHARACTERS = 500


def origin_items(origin: Origin) -> list[str]:
    """The items of a list."""
    status = f"Status: **{markdown_text(origin.status)}**"
    if cause := origin.cause:
        status += f": {markdown_text(short_cause(cause))}"
    items = [status]
    for name, digest in origin.images.items():
        items.append(f"Image, {markdown_text(name)}: {markdown_code(digest)}")
        if name == "kernel" and origin.kernel_options:
            items[-1] += f", built with {markdown_code(shlex.join(origin.kernel_options))}"
    items.append(markdown_text(f"Emulator: rtl8196e-emu {origin.version}, {origin.timing} timing"))
    command = markdown_code(shlex.join(origin.command)) if origin.command else "not recorded"
    return [*items, f"Command: {command}"]


def short_cause(cause: str) -> str:
    return cause if len(cause) <= _CAUSE_CHARACTERS else cause[:_CAUSE_CHARACTERS] + "…"


def known_error_text(origin: Origin) -> str:
    return markdown_text(f"The model's known error: {known_error_summary(origin)}")
