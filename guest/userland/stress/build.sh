#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# It stays out of the root file system: `check` brings it to whichever the board has.
# shellcheck source-path=SCRIPTDIR source=../step.sh
source "$RECIPE/../step.sh"

rlx-gcc -Os -Wall -Wextra -Werror -Wl,--gc-sections -o stress "$RECIPE/stress.c"
mips-linux-gnu-strip --remove-section={.comment,.pdr,.mdebug.abi32} stress
