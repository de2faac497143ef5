# need_packages NAME...: on Debian and its kin, installs those that are missing. Elsewhere it only
# names them, since they may be there under other names.
need_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "This needs what Debian calls: $*" >&2
        return
    fi
    missing=
    for package; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
            missing="$missing $package"
    done
    [ -n "$missing" ] || return 0
    echo "Installing$missing" >&2
    [ "$(id -u)" = 0 ] && sudo= || sudo=sudo
    $sudo apt-get -qq update >&2
    # shellcheck disable=SC2086
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends $missing >&2
}

build_packages="gcc libc6-dev make cmake libjansson-dev libdw-dev"
