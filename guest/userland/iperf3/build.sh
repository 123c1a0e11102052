#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Builds iperf3 into install/.
# shellcheck source-path=SCRIPTDIR source=../step.sh
source "$RECIPE/../step.sh"

unpack "$ARCHIVE"
cross_configure --disable-shared --disable-profiling --without-openssl --without-sctp CFLAGS=-O2
make -C src iperf3 iperf3_CFLAGS= libiperf_la_CFLAGS=
install -D src/iperf3 ../install/usr/bin/iperf3
