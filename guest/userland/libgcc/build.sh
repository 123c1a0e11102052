#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Builds libgcc.a for MIPS-I with software floating point. Debian's needs MIPS32r2 and an FPU.
# shellcheck source-path=SCRIPTDIR source=../step.sh
source "$RECIPE/../step.sh"

dpkg-deb --fsys-tarfile "$ARCHIVE" | tar --extract --to-stdout --wildcards '*/gcc-[0-9]*.tar.xz' >gcc.tar.xz
unpack gcc.tar.xz '*/libgcc' '*/include/longlong.h'
rm ../gcc.tar.xz

# GCC's own build would generate these; all that the helpers need from them is in config.h.
mkdir generated
cp "$RECIPE/config.h" generated/tconfig.h
touch generated/{tsystem,coretypes,tm,libgcc_tm}.h

cp "$RECIPE/libgcc.mk" Makefile
make ../libgcc.a
