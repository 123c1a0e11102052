#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Names each option of the fragments that Kconfig did not take, and then fails.
#   check-config.sh LINUX_FOLDER FRAGMENT...
set -euo pipefail

readonly tree=$1
shift

# Prints "LINE NAME VALUE" for each setting of a file.
settings() {
    grep -n '' -- "$1" | sed -n -e 's/^\([0-9]*\):\(CONFIG_[A-Za-z0-9_]*\)=/\1 \2 /p' \
        -e 's/^\([0-9]*\):# \(CONFIG_[A-Za-z0-9_]*\) is not set$/\1 \2 n/p'
}

# Prints the places that define an option, outside other architectures.
definitions() {
    (cd "$tree" && grep -rnE --include 'Kconfig*' "^\s*(menu)?config\s+${1#CONFIG_}\s*$" .) |
        cut -d : -f 1,2 | cut -c 3- | awk '!/^arch\/.*\// || /^arch\/mips\//' | sort
}

explain() {
    local name=$1 value=${actual[$1]:-n} place needs
    place=$(definitions "$name" | sed -n 1p) || true
    if [[ -z $place ]]; then
        echo "this kernel has no such option"
        return
    fi
    needs=$(awk -v first="${place#*:}" 'NR <= first { next } /^[^ \t#]|^[ \t]*help/ { exit }
        sub(/^[ \t]*depends on /, "") { printf "; depends on %s", $0 }' "$tree/${place%:*}")
    echo "it is $value (see $place$needs)"
}

declare -A actual wanted origin
names=()
while read -r _ name value; do
    actual[$name]=$value
done < <(settings "$tree/.config")

# The last word on an option counts.
for fragment; do
    while read -r line name value; do
        [[ ${wanted[$name]+set} ]] || names+=("$name")
        wanted[$name]=$value origin[$name]=$fragment:$line
    done < <(settings "$fragment")
done

status=0
for name in "${names[@]}"; do
    [[ ${wanted[$name]} != "${actual[$name]:-n}" ]] || continue
    echo "${origin[$name]}: error: $name=${wanted[$name]} did not take effect: $(explain "$name")" >&2
    status=2
done
exit $status
