#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Builds iperf 2 into install/. It is C++, but runtime/ stands in for libstdc++.
# shellcheck source-path=SCRIPTDIR source=../step.sh
source "$RECIPE/../step.sh"

unpack "$ARCHIVE"
# Debian's tarball lacks these two, which hold Windows code only.
touch src/service.c include/service.h
cp -r "$RECIPE/runtime" .
cxxflags=(-O2 -fno-exceptions -fno-rtti -fno-threadsafe-statics -I"$PWD/runtime")
rlx-g++ "${cxxflags[@]}" -c runtime/new.cpp

# Without _GNU_SOURCE, musl hides struct tcp_info and iperf reports no retransmissions.
cross_configure CPPFLAGS=-D_GNU_SOURCE CFLAGS=-O2 CXXFLAGS="${cxxflags[*]}" CXX=rlx-gcc
# The formats are in a file of their own, where the compiler does not see them unless told to.
rlx-gcc -fsyntax-only -Werror=format -Wno-format-extra-args -D_GNU_SOURCE -DHAVE_CONFIG_H -I. -Iinclude \
    -include src/Locale.c src/ReportOutputs.c src/Reporter.c
make -C compat
make -C src LIBS="$PWD/new.o"
install -D src/iperf ../install/usr/bin/iperf

# The peer's own copy, so that what only speeds up the emulator moves none of the board's code.
patch --batch --forward --strip=1 --input "$RECIPE/tcp-rx-lowat.patch"
make -C src clean
make -C src LIBS="$PWD/new.o"
install -D src/iperf ../peer/iperf
mips-linux-gnu-strip --remove-section={.comment,.pdr,.mdebug.abi32} ../peer/iperf
