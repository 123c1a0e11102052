#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Builds BusyBox, with its links, into install/, and the peer's DHCP server into peer/.
# shellcheck source-path=SCRIPTDIR source=../step.sh
source "$RECIPE/../step.sh"

build() {
    make CROSS_COMPILE=mips-linux-gnu- CC=rlx-gcc HOSTCFLAGS=-O0 "$@"
}

# The options of a file, on top of a configuration with everything off.
configure() {
    grep '^CONFIG_' "$1" >wanted.config
    build allnoconfig
    cut -d= -f1 wanted.config | grep --invert-match --word-regexp --fixed-strings --file=- .config >others.config
    cat wanted.config others.config >.config
    build oldconfig < <(yes '')
    if grep --invert-match --line-regexp --fixed-strings --file=.config wanted.config; then
        echo "BusyBox did not accept the options above: unknown, or a prerequisite is off"
        exit 1
    fi
}

unpack "$ARCHIVE"
configure "$RECIPE/options.config"
build CONFIG_PREFIX="$WORK/busybox/install" install

# A program apart, so that it moves none of the board's code.
cp -a . ../peer-source
cd ../peer-source
configure "$RECIPE/udhcpd.config"
build busybox
install -D busybox ../peer/udhcpd
