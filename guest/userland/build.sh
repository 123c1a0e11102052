#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Builds the guest's programs and root file system. Each folder here is one step.
set -euo pipefail

usage() {
    cat <<EOF
usage: $0 --linux-headers DEB --musl TARBALL --busybox TARBALL
       --iperf2 TARBALL --iperf3 TARBALL --ethtool TARBALL --gcc-source DEB
       --work FOLDER --out FOLDER [--jobs N]
EOF
}

fail() {
    echo "userland: $*" >&2
    exit 2
}

readonly ARCHIVE_OPTIONS=(linux-headers musl busybox iperf2 iperf3 ethtool gcc-source)
here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
declare -A option=([jobs]=$(nproc))
declare -A step_key=()

parse_options() {
    local name
    while (($#)); do
        case $1 in
        --linux-headers | --musl | --busybox | --iperf2 | --iperf3 | --ethtool | --gcc-source | \
            --work | --out | --jobs)
            (($# > 1)) || fail "$1 needs a value"
            option[${1#--}]=$2
            shift 2
            ;;
        -h | --help)
            usage
            exit
            ;;
        *) fail "unknown option $1"$'\n'"$(usage)" ;;
        esac
    done
    for name in "${ARCHIVE_OPTIONS[@]}" work out; do
        [[ -n ${option[$name]:-} ]] || fail "--$name is missing"$'\n'"$(usage)"
        option[$name]=$(realpath -m -- "${option[$name]}")
    done
    for name in "${ARCHIVE_OPTIONS[@]}"; do
        [[ -f ${option[$name]} ]] || fail "--$name: no such file: ${option[$name]}"
    done
    [[ ${option[jobs]} =~ ^[1-9][0-9]*$ ]] || fail "--jobs needs a positive number"
    [[ ${option[work]} != *[[:space:]]* ]] || fail "--work: make cannot handle spaces in ${option[work]}"
}

require_tools() {
    local tool
    for tool in mips-linux-gnu-{gcc,g++,as} gcc make patch bzip2 xz dpkg-deb mksquashfs; do
        command -v "$tool" >/dev/null || fail "$tool is not installed"
    done
}

# Prints a hash of the names, contents and executable bits below the given paths.
hash_files() (
    cd "$here"
    {
        find "$@" -printf '%p %y %l\n' -type f -perm -u+x -printf '%p executable\n'
        find "$@" -type f -exec sha256sum {} +
    } | LC_ALL=C sort | sha256sum
)

# step NAME ARCHIVE [PREREQUISITE...]
# Runs NAME/build.sh in an empty WORK/NAME, unless that step has finished with the same inputs.
step() {
    local name=$1 archive=$2 folder=${option[work]}/$1 prerequisite inputs
    inputs="$tool_versions $(hash_files build.sh step.sh "$name")"
    [[ -z $archive ]] || inputs+=$(sha256sum <"$archive")
    for prerequisite in "${@:3}"; do
        inputs+=${step_key[$prerequisite]}
    done
    step_key[$name]=$(sha256sum <<<"$inputs")
    if [[ -f $folder.done && $(<"$folder.done") == "${step_key[$name]}" ]]; then
        return
    fi

    echo "userland: building $name"
    rm -rf "$folder.done" "$folder"
    mkdir -p "$folder"
    # The caller's CFLAGS, locale and time zone must not reach the binaries.
    if ! env -i -C "$folder" PATH="${option[work]}/toolchain/bin:$PATH" LC_ALL=C TZ=UTC \
        TMPDIR="$folder" WORK="${option[work]}" JOBS="${option[jobs]}" \
        RECIPE="$here/$name" ARCHIVE="$archive" \
        bash "$here/$name/build.sh" </dev/null >"$folder.log" 2>&1; then
        tail -n 30 "$folder.log" >&2
        echo "userland: $name failed; the whole log is $folder.log" >&2
        exit 1
    fi
    echo "${step_key[$name]}" >"$folder.done"
}

publish() {
    local built=${option[work]}/rootfs out=${option[out]}
    mkdir -p "$out"
    rm -rf "$out/rootfs.new"
    cp -a "$built/tree" "$out/rootfs.new"
    cp "$built/rootfs.squashfs" "$out/rootfs.squashfs.new"
    rm -rf "$out/rootfs"
    mv "$out/rootfs.new" "$out/rootfs"
    mv "$out/rootfs.squashfs.new" "$out/rootfs.squashfs"
    install -D --target-directory "$out/peer" "${option[work]}"/{iperf2/peer/iperf,busybox/peer/udhcpd}
    cp "${option[work]}/stress/stress" "$out/stress"
    rm -rf "$out/programs"
    cp -r "$built/programs" "$out/programs"
}

parse_options "$@"
require_tools
umask 022
tool_versions=$(command -v mips-linux-gnu-gcc && mips-linux-gnu-gcc --version &&
    mips-linux-gnu-as --version && mksquashfs -version)

step toolchain ""
step linux-headers "${option[linux-headers]}"
step libgcc "${option[gcc-source]}" toolchain
step musl "${option[musl]}" toolchain
for program in busybox iperf2 iperf3 ethtool; do
    step "$program" "${option[$program]}" linux-headers libgcc musl
done
step stress "" linux-headers libgcc musl
step rootfs "" busybox iperf2 iperf3 ethtool
publish
