# SPDX-License-Identifier: MIT
"""What connects the board to the host: networks, pins and traces (docs/clients.md)."""

from .connections import Connections
from .forwards import Forward
from .panel import Panel
from .serial_port import SerialPort

__all__ = ["Connections", "Forward", "Panel", "SerialPort"]
