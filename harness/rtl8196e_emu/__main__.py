# SPDX-License-Identifier: MIT
"""`python -m rtl8196e_emu` is the command `rtl8196e-emu`."""

import sys

from .cli import main

sys.exit(main())
