# SPDX-License-Identifier: MIT
"""A selection as a list or a policy for `--imem`, and as a part of a linker script."""

from collections.abc import Iterator

from ...build.imem_policy import format_policy
from ...build.link_map import SectionPlace
from ...measure.records.imem import ImemResult
from .assembly import FILE_OF_SYMBOL

LIST_VERSION = 1


def function_list(result: ImemResult) -> str:
    lines = [f"# I-MEM list, version {LIST_VERSION}", *_comments(result)]
    for function in result.functions:
        first, *aliases = function.names
        lines += [f"{first:39} # {function.bytes}", *(f"{name:39} # alias" for name in aliases)]
    return "\n".join(lines) + "\n"


def policy(result: ImemResult) -> str:
    """In the format of the community's build, which takes comments only at the top."""
    places = (SectionPlace(each.object or "", each.section or "") for each in result.functions)
    return "\n".join(["# I-MEM policy", *_comments(result), format_policy(places)])


def linker_fragment(result: ImemResult) -> str:
    """For the inside of an output section that comes before the kernel's TEXT_TEXT."""
    lines = [f"/* {line} */" for line in _heading(result)]
    lines += [_pattern(name) for function in result.functions for name in function.names]
    return "\n".join(lines) + "\n"


def _comments(result: ImemResult) -> list[str]:
    left_out = (f"Left out: {each.name}, {each.reason}" for each in result.left_out)
    return [f"# {line}" for line in (*_heading(result), *left_out)]


def _heading(result: ImemResult) -> Iterator[str]:
    mix = ", ".join(f"{each.name}={each.weight:g}" for each in result.workloads)
    yield f"Chosen by `rtl8196e-emu imem --by {result.by}` for {mix}."
    yield f"It takes {result.used_bytes} of {result.budget_bytes} bytes."


def _pattern(name: str) -> str:
    if (file := FILE_OF_SYMBOL.get(name)) and name in file.handles:
        return f"*{file.path}.o(.text)"
    # Quoted, so that the preprocessor leaves the name alone.
    return f'*(".text.{name}" .text.{name}[.]*)'
