# What the slow checks share. Each works in $PMUKIT_WORK/NAME, and keeps its downloads there.
top=$(realpath "$(dirname "$0")/..")
work=$(realpath -m "${PMUKIT_WORK:-$top/build-checks}/$(basename "$0")")
mkdir -p "$work"

fail() {
    echo "$0: $*" >&2
    exit 1
}

# need TOOL...
need() {
    for tool; do
        command -v "$tool" >/dev/null || fail "$tool is missing; docs/platforms.md lists the packages"
    done
}

# logged NAME COMMAND...: shows the output only if the command fails.
logged() {
    log=$work/$1.log
    shift
    "$@" >"$log" 2>&1 || {
        tail -n 40 "$log" >&2
        fail "$1 failed (see $log)"
    }
}

# $DEBIAN_MIRROR, or else the one that apt uses here.
debian_mirror() {
    echo "${DEBIAN_MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -n 1)}" |
        grep . || fail "apt knows no Debian mirror: run apt-get update, or set DEBIAN_MIRROR"
}
