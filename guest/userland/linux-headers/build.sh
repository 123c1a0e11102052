#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Installs Linux's user-space headers in include/.
# shellcheck source-path=SCRIPTDIR source=../step.sh
source "$RECIPE/../step.sh"

# Writing the whole tree would take longer than all the rest of this step.
unpack "$ARCHIVE" '*/Makefile' '*/Kbuild' '*/scripts' '*/usr' '*/include/uapi' '*/include/asm-generic' \
    '*/arch/mips' '*/tools/include'
make ARCH=mips headers
find usr/include -type f ! -name '*.h' -delete
mv usr/include ..
cd ..
rm -rf source
