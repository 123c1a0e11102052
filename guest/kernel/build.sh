#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Builds the guest's kernel: Linux, patches/, tree/ and an Ethernet driver.
set -euo pipefail
export LC_ALL=C

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
readonly here
readonly cross=mips-linux-gnu-
readonly driver_folder=drivers/net/ethernet/rtl8196e
readonly imem_fragment=arch/mips/include/asm/mach-rtl8196e/imem-functions.lds

usage() {
    echo "usage: $0 --linux TARBALL --driver DIR --work DIR --out DIR [--imem FILE|none] [--jobs N]"
}

die() {
    echo "kernel build: $*" >&2
    exit 2
}

parse_options() {
    linux='' driver='' work='' out='' imem=$here/imem.txt jobs=$(nproc)
    while (($#)); do
        case $1 in
        -h | --help) usage && exit ;;
        --linux | --driver | --work | --out | --imem | --jobs)
            (($# > 1)) || die "$1 needs a value"
            printf -v "${1#--}" %s "$2"
            shift 2
            ;;
        *) die "unknown option $1; $(usage)" ;;
        esac
    done
    [[ $linux && $driver && $work && $out ]] || die "$(usage)"
    [[ $jobs =~ ^[1-9][0-9]*$ ]] || die "--jobs needs a positive number, not '$jobs'"
    [[ -f $linux ]] || die "no such tarball: $linux"
    [[ -f $driver/Makefile || -f $driver/Kbuild ]] || die "no Makefile or Kbuild in $driver"
    [[ $imem != none ]] || imem=/dev/null
    [[ -r $imem && ! -d $imem ]] || die "cannot read the I-MEM list $imem"
    command -v "${cross}gcc" >/dev/null || die "${cross}gcc is not installed"

    work=$(realpath -m -- "$work")
    [[ $work != *[[:space:]:]* ]] || die "Linux cannot be built in a path with a space or colon: $work"
    mkdir -p -- "$work" "$out"
    source=$work/source
    stage=$work/stage
}

unpack() {
    [[ ! -d $source ]] || return 0
    local -a decompress=()
    [[ $linux != *.xz ]] || decompress=(--use-compress-program "xz -T$jobs")
    rm -rf "$work/unpacking" "$work/pristine" "$work/overlaid" "$work/config.applied" "$work/rest.built"
    mkdir "$work/unpacking"
    tar --extract --force-local --file "$linux" "${decompress[@]}" --directory "$work/unpacking" \
        --strip-components 1 --no-same-owner \
        --anchored --exclude-from <(grep -v '^#' "$here/unpack-exclude.txt")
    [[ -f $work/unpacking/arch/mips/Kconfig ]] || die "not a Linux source tarball: $linux"
    mv "$work/unpacking" "$source"
}

# Keeps Linux's own version of a file, if it has one, before we first replace it.
remember() {
    local file=$1
    ! grep -qxF -- "$file" "$work/overlaid" || return 0
    if [[ -f $source/$file ]]; then
        install -D --mode "$(stat -c %a "$source/$file")" "$source/$file" "$work/pristine/$file"
    fi
    echo "$file" >>"$work/overlaid"
}

stage_patches() {
    local file patch
    sed -n 's|^--- a/\([^\t]*\).*|\1|p' "$here"/patches/*.patch | while read -r file; do
        remember "$file"
    done
    cp -R "$work/pristine/." "$stage"
    for patch in "$here"/patches/*.patch; do
        patch --strip 1 --directory "$stage" --batch --forward --silent --no-backup-if-mismatch <"$patch" ||
            die "${patch##*/} does not apply to ${linux##*/}"
    done
}

# The Kconfig symbols on which the driver's objects depend.
driver_symbols() {
    local makefile=$driver/Kbuild
    [[ -f $makefile ]] || makefile=$driver/Makefile
    sed -n 's/^obj-[$](CONFIG_\([A-Za-z0-9_]*\)).*/\1/p' "$makefile" | sort -u
}

stage_driver() {
    local symbol
    mkdir -p "$stage/$driver_folder"
    tar --create --directory "$driver" --dereference --exclude-vcs --mode u+w \
        --exclude ./bugs --exclude '*.o' --exclude '*.a' --exclude '*.ko' --exclude '.*.cmd' . |
        tar --extract --directory "$stage/$driver_folder" --no-same-owner
    [[ ! -f $driver/Kconfig ]] || return 0
    for symbol in $(driver_symbols); do
        printf 'config %s\n\tdef_bool y\n' "$symbol"
    done >"$stage/$driver_folder/Kconfig"
}

# Makes the source tree match the stage. Unchanged files keep their times.
apply_stage() {
    local file
    (cd "$stage" && find . -type f -printf '%P\n') | while read -r file; do
        cmp -s "$stage/$file" "$source/$file" && continue
        remember "$file"
        install -D --mode "$(stat -c %a "$stage/$file")" "$stage/$file" "$source/$file"
    done
    while read -r file; do
        [[ -f $stage/$file ]] || rm -f "$source/$file"
    done <"$work/overlaid"
}

stage_files() {
    rm -rf "$stage"
    mkdir -p "$stage" "$work/pristine"
    touch "$work/overlaid"
    stage_patches
    cp -R --no-preserve mode "$here/tree/." "$stage"
    stage_driver
    bash "$here/imem.sh" fragment "$imem" >"$stage/$imem_fragment"
}

# Nothing of the caller's environment, the clock or the folder may reach the image.
# The folder's name is in a file, not on command lines, so a copy of it stays up to date.
# -g1 gives line tables at a fraction of the cost of full debug information.
kbuild() {
    echo "-fdebug-prefix-map=$source=." >"$source/.prefix-map"
    env -i PATH="$PATH" TMPDIR="${TMPDIR:-/tmp}" LC_ALL=C TZ=UTC \
        make --directory "$source" --no-print-directory --jobs "$jobs" \
        ARCH=mips CROSS_COMPILE=$cross CC="${cross}gcc @.prefix-map" \
        KCFLAGS=-g1 KAFLAGS=-g KBUILD_BUILD_TIMESTAMP='Thu Jan  1 00:00:00 UTC 1970' \
        KBUILD_BUILD_USER=builder KBUILD_BUILD_HOST=rtl8196e-emu KBUILD_BUILD_VERSION=1 "$@"
}

configure() {
    local wanted=$work/config.wanted missing
    {
        cat "$here/kernel.config"
        driver_symbols | sed 's/.*/CONFIG_&=y/'
        (cd "$stage" && find . -name 'Kconfig*' -type f -print0 | sort -z | xargs -0 sha256sum) | sed 's/^/# /'
    } >"$wanted"
    ! cmp -s "$wanted" "$work/config.applied" || return 0

    rm -f "$work/config.applied"
    kbuild KCONFIG_ALLCONFIG="$wanted" allnoconfig
    missing=$(grep '^CONFIG_' "$wanted" | grep -vxFf "$source/.config" || true)
    [[ -z $missing ]] || die "Kconfig did not accept: $missing"
    cp "$wanted" "$work/config.applied"
}

# Every input but the driver's C files.
describe_rest() {
    cat "$here/build.sh" "$here/kernel.config"
    "${cross}gcc" --version
    (cd "$stage" && find . -type f ! -path "./$driver_folder/*.[ch]" -print0 | sort -z | xargs -0 sha256sum)
}

build() {
    local rest
    rest=$(describe_rest | sha256sum)
    if [[ -f $work/rest.built && $(<"$work/rest.built") == "$rest" ]]; then
        apply_stage
        cp "$here/relink.mk" "$source/.relink.mk"
        kbuild --file Makefile --file .relink.mk DRIVER_FOLDER=$driver_folder relink
    else
        rm -f "$work/rest.built"
        apply_stage
        configure
        kbuild vmlinux
        echo "$rest" >"$work/rest.built"
    fi
}

publish() {
    local file
    for file in vmlinux System.map; do
        cmp -s "$source/$file" "$out/$file" && continue
        cp -- "$source/$file" "$out/$file.new"
        mv -- "$out/$file.new" "$out/$file"
    done
}

parse_options "$@"
unpack
stage_files
build
bash "$here/imem.sh" check "$imem" "$source/System.map"
publish
