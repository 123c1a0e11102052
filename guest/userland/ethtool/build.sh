#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Builds ethtool into install/: ioctl only, without the register dumps of other chips.
# shellcheck source-path=SCRIPTDIR source=../step.sh
source "$RECIPE/../step.sh"

unpack "$ARCHIVE"
# The tarball has no configure script, and this subset needs none.
version=$(sed -n 's/^AC_INIT(ethtool, *\([^,]*\),.*/\1/p' configure.ac)
mkdir -p ../install/usr/sbin
rlx-gcc -Os -Iuapi -D_DEFAULT_SOURCE -DPACKAGE='"ethtool"' -DVERSION="\"$version\"" \
    -o ../install/usr/sbin/ethtool ethtool.c common.c rxclass.c json_print.c json_writer.c
