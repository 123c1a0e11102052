#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Builds the guest's kernel: Linux, patches/, tree/ and an Ethernet driver.
# A folder local/ beside this script changes the result:
#   *.patch        apply last
#   *.config       go on top of kernel.config
#   layout-offset  the bytes of padding ahead of net/
#   board.dtsi     ends the device tree
#   include/       headers from the driver's overlay
#   imem.lds       says what goes into I-MEM, in place of a list
set -euo pipefail
shopt -s nullglob
export LC_ALL=C

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
readonly here
readonly cross=mips-linux-gnu-
readonly driver_folder=drivers/net/ethernet/rtl8196e
readonly imem_fragment=arch/mips/include/asm/mach-rtl8196e/imem-functions.lds
# Types and variables, for a debugger. Tracking assignments would cost the code some delay slots.
readonly driver_debug_flags='-g2 -fno-var-tracking-assignments'
# Saves an eighth of the time, but for the driver, whose messages should lead into macros.
# The pragmas that silence this warning in system calls need the tracking.
readonly quick_flags='-ftrack-macro-expansion=0 -Wno-attribute-alias'
readonly driver_message_flags='-ftrack-macro-expansion=2 -Wattribute-alias'
readonly device_tree=arch/mips/boot/dts/rtl8196e/gateway.dts
readonly layout_header=net/layout-offset.h
readonly local_patches=("$here"/local/*.patch) local_fragments=("$here"/local/*.config)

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

# extract FOLDER TAR_OPTION...
extract() {
    local -a decompress=()
    [[ $linux != *.xz ]] || decompress=(--use-compress-program "xz -T$jobs")
    tar --extract --force-local --file "$linux" "${decompress[@]}" --directory "$1" \
        --strip-components 1 --no-same-owner --anchored "${@:2}"
}

unpack() {
    [[ ! -d $source ]] || return 0
    rm -rf "$work"/{unpacking,pristine,overlaid,config.applied,rest.built,all.unpacked}
    mkdir "$work/unpacking"
    extract "$work/unpacking" --exclude-from <(grep -v '^#' "$here/unpack-exclude.txt")
    [[ -f $work/unpacking/arch/mips/Kconfig ]] || die "not a Linux source tarball: $linux"
    mv "$work/unpacking" "$source"
}

# For a fragment or a patch that reaches into what unpack left out.
unpack_the_rest() {
    [[ ! -e $work/all.unpacked ]] || return 0
    echo "Unpacking the rest of Linux"
    rm -rf "$work/unpacking"
    mkdir "$work/unpacking"
    extract "$work/unpacking"
    # Links appear whole, so an interruption leaves no half of a file.
    cp -R --link --no-dereference --no-clobber "$work/unpacking/." "$source" || true
    rm -rf "$work/unpacking"
    touch "$work/all.unpacked"
}

is_left_out() {
    local pattern
    while read -r pattern; do
        # shellcheck disable=SC2053 # it is a pattern
        [[ /$1 != $pattern && /$1 != $pattern/* ]] || return 0
    done < <(grep -v '^#' "$here/unpack-exclude.txt")
    return 1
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

# Stages Linux's own version of every file that is patched now or ever was.
stage_originals() {
    local file
    sed -n -e 's/\r$//' -e 's/^\(---\|+++\) [^/]\+\/\([^\t]*\).*/\2/p' -e 's/^\(rename\|copy\) from //p' \
        "$here"/patches/*.patch "${local_patches[@]}" | sort -u | while read -r file; do
        [[ /$file != */../* && $file != "$driver_folder"/* ]] || continue
        if [[ ! -e $source/$file && ! -e $here/tree/$file ]] && is_left_out "$file"; then
            unpack_the_rest
        fi
        [[ ! -f $source/$file ]] || remember "$file"
    done
    cp -R "$work/pristine/." "$stage"
}

stage_patches() {
    local patch
    for patch; do
        patch --strip 1 --directory "$stage" --batch --forward --no-backup-if-mismatch \
            --reject-file=- <"$patch" >"$work/patch.log" 2>&1 && continue
        sed "s|^|$patch: error: |" "$work/patch.log" >&2
        die "error: $patch does not apply to Linux, from whose top its paths must start (as in a/Makefile)"
    done
}

driver_makefile() {
    if [[ -f $driver/Kbuild ]]; then echo Kbuild; else echo Makefile; fi
}

# The Kconfig symbols on which the driver's objects depend.
driver_symbols() {
    local makefile
    makefile=$driver/$(driver_makefile)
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

# A driver that needs a header which Linux lacks was written for its overlay's device tree too.
stage_overlay() {
    local header folder=$stage/$driver_folder/overlay-include
    [[ -d $here/local/include ]] || return 0
    (cd "$here/local/include" && find . -type f -printf '%P\n') | while read -r header; do
        [[ -e $source/include/$header ]] ||
            install -D --mode 644 "$here/local/include/$header" "$folder/$header"
    done
    [[ -d $folder ]] || return 0
    printf '\n\nsubdir-ccflags-y += -I%s\n' "$driver_folder/overlay-include" \
        >>"$stage/$driver_folder/$(driver_makefile)"
    cat "$here/overlay.dtsi" >>"$stage/$device_tree"
}

# The kernel loads no modules, and Kbuild would pass over obj-m without a word.
build_modules_in() {
    local makefile
    find "$stage/$driver_folder" -type f \( -name Makefile -o -name Kbuild \) | while read -r makefile; do
        printf '\n\n%s\n%s\n' "obj-y := \$(obj-y) \$(obj-m)" 'obj-m :=' >>"$makefile"
    done
}

# With its object, which make would take as up to date once it has no source.
remove_source() {
    local folder=${1%/*} name=${1##*/}
    local -a products=()
    [[ $name != *.[cS] ]] || products=("$folder/${name%.?}.o" "$folder/.${name%.?}.o.cmd")
    rm -f "$1" "${products[@]}"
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
        [[ -f $stage/$file ]] || remove_source "$source/$file"
    done <"$work/overlaid"
}

stage_files() {
    local offset=0
    rm -rf "$stage"
    mkdir -p "$stage" "$work/pristine"
    touch "$work/overlaid"
    stage_originals
    stage_patches "$here"/patches/*.patch
    cp -R --no-preserve mode "$here/tree/." "$stage"
    stage_driver
    stage_patches "${local_patches[@]}"
    stage_overlay
    [[ ! -f $here/local/board.dtsi ]] || cat "$here/local/board.dtsi" >>"$stage/$device_tree"
    build_modules_in
    # In the driver's own makefile, since relink.mk does not pass through those above it.
    printf '\n\nsubdir-ccflags-y += %s\n' "$driver_debug_flags $driver_message_flags" \
        >>"$stage/$driver_folder/$(driver_makefile)"
    [[ ! -f $here/local/layout-offset ]] || offset=$(<"$here/local/layout-offset")
    echo "#define LAYOUT_OFFSET $offset" >"$stage/$layout_header"
    bash "$here/imem.sh" fragment "$imem" >"$stage/$imem_fragment"
    [[ ! -f $here/local/imem.lds ]] || cp "$here/local/imem.lds" "$stage/$imem_fragment"
}

# Nothing of the caller's environment, the clock or the folder may reach the image.
# The folder's name is in a file, not on command lines, so a copy of it stays up to date.
# -g1 gives line tables at a fraction of the cost of full debug information.
kbuild() {
    echo "-fdebug-prefix-map=$source=." >"$source/.prefix-map"
    env -i PATH="$PATH" TMPDIR="${TMPDIR:-/tmp}" LC_ALL=C TZ=UTC \
        make --directory "$source" --no-print-directory --jobs "$jobs" \
        ARCH=mips CROSS_COMPILE=$cross CC="${cross}gcc @.prefix-map" \
        KCFLAGS="-g1 $quick_flags" KAFLAGS=-g \
        KBUILD_BUILD_TIMESTAMP='Thu Jan  1 00:00:00 UTC 1970' \
        KBUILD_BUILD_USER=builder KBUILD_BUILD_HOST=rtl8196e-emu KBUILD_BUILD_VERSION=1 "$@"
}

configure() {
    local wanted=$work/config.wanted
    driver_symbols | sed 's/.*/CONFIG_&=y/' >"$work/driver.config"
    {
        cat "$here/kernel.config" "$work/driver.config"
        cat /dev/null "${local_fragments[@]}" | sha256sum | sed 's/^/# /'
        (cd "$stage" && find . -name 'Kconfig*' -type f -print0 | sort -z | xargs -0 sha256sum) | sed 's/^/# /'
    } >"$wanted"
    ! cmp -s "$wanted" "$work/config.applied" || return 0

    rm -f "$work/config.applied"
    kbuild KCONFIG_ALLCONFIG="$wanted" allnoconfig
    if ((${#local_fragments[@]})); then
        # As merge_config.sh does it: what the fragments uncover gets its default.
        cat "${local_fragments[@]}" >>"$source/.config"
        kbuild olddefconfig 2>&1 | sed '/warning: override: /d'
        bash "$here/check-config.sh" "$source" "$work/driver.config" "${local_fragments[@]}"
    else
        bash "$here/check-config.sh" "$source" "$here/kernel.config" "$work/driver.config"
    fi
    cp "$wanted" "$work/config.applied"
}

# Every input but those that relink.mk takes care of.
describe_rest() {
    cat "$here/build.sh" "$here/kernel.config" "${local_fragments[@]}"
    "${cross}gcc" --version
    (cd "$stage" && find . -type f ! -path "./$driver_folder/*.[ch]" ! -path "./$imem_fragment" \
        ! -path "./$layout_header" -print0 | sort -z | xargs -0 sha256sum)
}

make_everything() {
    kbuild vmlinux 2>&1 | tee "$work/make.log" && return
    # An option may have turned on code that is not unpacked yet.
    [[ ! -e $work/all.unpacked ]] || return 1
    grep -E 'No rule to make target|No such file or directory' "$work/make.log" |
        grep -vF "$driver_folder/" >/dev/null || return 1
    unpack_the_rest
    apply_stage
    kbuild vmlinux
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
        make_everything
        echo "$rest" >"$work/rest.built"
    fi
}

publish() {
    local file
    for file in vmlinux System.map vmlinux.map; do
        cmp -s "$source/$file" "$out/$file" && continue
        cp -- "$source/$file" "$out/$file.new"
        mv -- "$out/$file.new" "$out/$file"
    done
}

# Tests source this file for its functions.
[[ ${BASH_SOURCE[0]} == "$0" ]] || return 0

parse_options "$@"
unpack
stage_files
build
bash "$here/imem.sh" check "$imem" "$source/System.map"
publish
