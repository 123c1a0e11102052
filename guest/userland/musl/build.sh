#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Builds the C library into include/ and lib/.
# shellcheck source-path=SCRIPTDIR source=../step.sh
source "$RECIPE/../step.sh"

unpack "$ARCHIVE"
./configure --target=mips-linux-gnu --prefix="$WORK/musl" --disable-shared --disable-wrapper CC=rlx-gcc
make install
