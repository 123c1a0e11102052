#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Gathers the programs in tree/ and packs that as rootfs.squashfs.
# shellcheck source-path=SCRIPTDIR source=../step.sh
source "$RECIPE/../step.sh"

readonly PARTITION_BYTES=$((2 * 1024 * 1024))

mkdir -p tree/{dev,mnt,proc,root,sys,tmp,userdata,var}
cp -r "$RECIPE/skeleton/." "$WORK"/{busybox,iperf2,iperf3,ethtool}/install/. tree
rlx-gcc -O2 -Wall -Wextra -Werror -o tree/usr/bin/linkcheck "$RECIPE/linkcheck.c"
# Profiles name user code from these copies.
mkdir programs
cp tree/usr/bin/{iperf,iperf3,linkcheck} tree/usr/sbin/ethtool programs
cp "$WORK/busybox/source/busybox_unstripped" programs/busybox
mips-linux-gnu-strip --remove-section={.comment,.pdr,.mdebug.abi32} \
    tree/bin/busybox tree/usr/bin/{iperf,iperf3,linkcheck} tree/usr/sbin/ethtool
ln -s ../proc/mounts tree/etc/mtab
ln -s ../tmp tree/var/log
ln -s ../tmp tree/var/run
# The checkout's modes depend on the user's umask.
chmod -R u=rwX,go=rX,a-s tree
find tree -exec touch --no-dereference --date="@$SOURCE_DATE_EPOCH" {} +

mksquashfs tree rootfs.squashfs -comp xz -b 64K -all-root -no-xattrs -no-exports -no-progress \
    -processors "$JOBS" -action 'uncompressed @ name(busybox) || name(iperf*) || name(linkcheck)' \
    -p 'dev/console c 600 0 0 5 1' -p 'dev/null c 666 0 0 1 3' -p 'dev/zero c 666 0 0 1 5'

size=$(stat --format=%s rootfs.squashfs)
if ((size > PARTITION_BYTES)); then
    echo "The root file system takes $size bytes, but its partition holds $PARTITION_BYTES"
    exit 1
fi
