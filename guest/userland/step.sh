# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Sourced by every step. A step starts in its own empty folder, WORK/<step>, and is given:
#   RECIPE   its folder in the checkout      ARCHIVE  its upstream source
#   WORK     the parent of all steps         JOBS     how many compilers may run at once
set -euo pipefail

# 2025-01-01, the date of every banner and file.
export SOURCE_DATE_EPOCH=1735689600
export MAKEFLAGS=-j$JOBS

# unpack TARBALL [PATTERN...]
# Unpacks all of it, or the members that match, into source/, enters that and applies the step's patches.
unpack() {
    local patch_file
    mkdir source
    tar --extract --file "$1" --directory source --strip-components=1 --no-same-owner \
        --no-same-permissions --wildcards --no-wildcards-match-slash "${@:2}"
    cd source
    for patch_file in "$RECIPE"/patches/*.patch; do
        [[ -e $patch_file ]] || continue
        patch --batch --forward --strip=1 --input "$patch_file"
    done
}

# Runs an autoconf script for the board. Naming the build machine makes sure that no test program is run.
cross_configure() {
    ./configure --build="$(gcc -dumpmachine)" --host=mips-linux-gnu --disable-dependency-tracking \
        CC=rlx-gcc CXX=rlx-g++ "$@"
}
