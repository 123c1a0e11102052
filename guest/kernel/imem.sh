#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Reads an I-MEM list: one function name a line, with # for comments.
#   imem.sh fragment LIST            prints the linker-script lines that gather those functions
#   imem.sh check LIST SYSTEM_MAP    warns about those that are not wholly in I-MEM
set -euo pipefail

readonly imem_size=16384

# Each C function has a section of its own, and its clones (name.isra.0) follow
# it. An assembly file moves as a whole. Code that Linux writes at boot
# (clear_page, the TLB handlers) is in no such section, so it cannot be chosen.
fragment() {
    local name
    for name in "${names[@]}"; do
        case $name in
        memcpy | memmove | __raw_copy_*_user) echo '*mips/lib/memcpy.o(.text)' ;;
        memset | __bzero) echo '*mips/lib/memset.o(.text)' ;;
        csum_partial | __csum_partial_copy_*) echo '*mips/lib/csum_partial.o(.text)' ;;
        # Quoted, so that the preprocessor leaves the name alone.
        *) echo "*(\".text.$name\" .text.${name}[.]*)" ;;
        esac
    done
}

check() {
    local map=$1 start end address name
    local -a outside=()
    local -A inside=()
    start=$(awk '$3 == "__imem_start" { print $1 }' "$map")
    end=$(awk '$3 == "__imem_end" { print $1 }' "$map")
    [[ $start ]] || return 0

    while read -r address _ name; do
        if ((16#$address < 16#$end && 16#$address - 16#$start < imem_size)); then
            inside[$name]=1 inside[${name%%.*}]=1
        fi
    done < <(awk -v start="$start" -v end="$end" '$1 "" >= start "" && $1 "" <= end ""' "$map")
    for name in "${names[@]}"; do
        [[ ${inside[$name]:-} ]] || outside+=("$name")
    done

    if ((16#$end - 16#$start > imem_size)); then
        echo "I-MEM: the last $((16#$end - 16#$start - imem_size)) bytes do not fit and run from the cache" >&2
    fi
    if ((${#outside[@]})); then
        echo "I-MEM: left out (absent, inlined, not movable or past the end): ${outside[*]}" >&2
    fi
}

mapfile -t names < <(sed -e 's/#.*//' -e 's/^[[:space:]]*//' -e 's/[[:space:]]*$//' -e '/^$/d' -- "$2")
for entry in "${names[@]}"; do
    if [[ ! $entry =~ ^[A-Za-z_][A-Za-z0-9_.]*$ ]]; then
        printf '%s: not a function name: %q\n' "$2" "$entry" >&2
        exit 2
    fi
done

case $1 in
fragment) fragment ;;
check) check "$3" ;;
*) echo "imem.sh: unknown command $1" >&2 && exit 2 ;;
esac
