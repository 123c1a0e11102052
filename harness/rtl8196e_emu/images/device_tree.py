# SPDX-License-Identifier: MIT
"""Boards in device trees: which one a kernel's describes, and the bundled kernel's for another."""

import itertools
import re
from collections.abc import Iterator, Mapping
from typing import Any

from ..base.units import MIB
from ..spec.boards import BOARDS, DEFAULT_BOARD
from ..spec.parameters import Value, catalogue
from .kernel_image import KernelImage, plain_contents

# The magic number, a size below 1 MiB, three offsets and the format's version.
_HEADER = re.compile(rb"\xd0\x0d\xfe\xed(\0[\0-\x0f]..).{12}\0\0\0\x11", re.DOTALL)
_MOST_TREES = 8


def board_of(kernel: KernelImage) -> str | None:
    """None without a device tree, or if the kernel has trees for several boards."""
    boards = {_board_in(tree) for tree in _trees(kernel)} - {None}
    return boards.pop() if len(boards) == 1 else None


def bundled_tree_for(board: str) -> str:
    """What turns the bundled kernel's device tree into that board's."""
    if board == DEFAULT_BOARD:
        return ""
    parameters = _parameters_of(board)
    port = int(parameters["switch.jack_port"])
    lines = [
        f'/ {{ model = "{BOARDS[board].title}"; }};',
        f"/ {{ memory@0 {{ reg = <0 {int(parameters['dram.mib']) * MIB:#x}>; }}; }};",
        f"&ethernet {{ interface@0 {{ realtek,port = <{port}>;",
        f"    member-ports = <{1 << port:#x}>; untag-ports = <{1 << port:#x}>; }}; }};",
    ]
    if not parameters["board.radio_flow_control"]:
        lines.append("&uart1 { /delete-property/ auto-flow-control; };")
    return "\n".join(lines) + "\n"


def _parameters_of(board: str) -> Mapping[str, Value]:
    return catalogue().resolve(BOARDS[board].parameters)


def _trees(kernel: KernelImage) -> Iterator[Any]:
    import fdt  # Most runs boot the bundled kernel.

    for contents in plain_contents(kernel):
        for match in itertools.islice(_HEADER.finditer(contents), _MOST_TREES):
            blob = contents[match.start() : match.start() + int.from_bytes(match[1], "big")]
            try:
                tree = fdt.parse_dtb(blob)
            except Exception:  # It raises nothing more specific.
                continue
            if tree.root is not None:
                yield tree


def _board_in(tree: Any) -> str | None:
    """Its name counts most. Memory counts least, since owners fit more of it."""
    names = " ".join(map(str, _values([tree.root], "model") + _values([tree.root], "compatible")))
    nodes = [tree.root]
    for node in nodes:
        nodes += node.nodes
    masks = [each for each in _values(nodes, "member-ports") if isinstance(each, int)]
    ports = _values(nodes, "realtek,port")
    memory = _values([each for each in tree.root.nodes if each.name.startswith("memory")], "reg")

    def has_jack(port: int) -> bool:
        return port in ports or any(mask >> port & 1 for mask in masks)

    for fitting in (
        [name for name in BOARDS if any(word in names.lower() for word in BOARDS[name].words)],
        [name for name in BOARDS if has_jack(int(_parameters_of(name)["switch.jack_port"]))],
        [name for name in BOARDS if memory[-1:] == [int(_parameters_of(name)["dram.mib"]) * MIB]],
    ):
        if len(fitting) == 1:
            return fitting[0]
    return None


def _values(nodes: list[Any], name: str) -> list[int | str]:
    return [value for node in nodes for value in getattr(node.get_property(name), "data", ())]
