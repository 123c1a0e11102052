#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Builds BusyBox, with its links, into install/.
# shellcheck source-path=SCRIPTDIR source=../step.sh
source "$RECIPE/../step.sh"

unpack "$ARCHIVE"
build() {
    make CROSS_COMPILE=mips-linux-gnu- CC=rlx-gcc HOSTCFLAGS=-O0 "$@"
}

# Our options on top of a configuration with everything off.
grep '^CONFIG_' "$RECIPE/options.config" >wanted.config
build allnoconfig
cut -d= -f1 wanted.config | grep --invert-match --word-regexp --fixed-strings --file=- .config >others.config
cat wanted.config others.config >.config
build oldconfig < <(yes '')
if grep --invert-match --line-regexp --fixed-strings --file=.config wanted.config; then
    echo "BusyBox did not accept the options above: unknown, or a prerequisite is off"
    exit 1
fi

build CONFIG_PREFIX="$WORK/busybox/install" install
