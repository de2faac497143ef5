#!/bin/sh
# Usage: fetch.sh FOLDER
# Downloads what the arm64 guest needs from this system's Debian mirror, and unpacks it in FOLDER:
# a kernel, BusyBox, Jansson and elfutils. It needs no root, and leaves the system's packages alone.
set -eu

folder=${1:?usage: fetch.sh FOLDER}
[ -e "$folder/usr/include/elfutils" ] && exit 0

mkdir -p "$(dirname "$folder")"
work=$(realpath "$(mktemp -d "$folder.XXXXXX")")
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/lists/partial" "$work/cache/archives/partial" "$work/root"
touch "$work/status"

arm64() {
    tool=$1
    shift
    (cd "$work" && "$tool" -q -o APT::Architecture=arm64 -o APT::Architectures=arm64 \
        -o Dir::State::Lists="$work/lists" -o Dir::State::status="$work/status" \
        -o Dir::Cache="$work/cache" "$@")
}

arm64 apt-get update
kernel=$(arm64 apt-cache depends linux-image-cloud-arm64 | awk '/Depends/ { print $2; exit }')
arm64 apt-get download "$kernel" busybox-static libjansson-dev libdw-dev libelf-dev zlib1g-dev \
    liblzma-dev libbz2-dev

# The kernel needs none of its modules.
dpkg-deb --fsys-tarfile "$work"/linux-image-*.deb | tar -x -C "$work/root" ./boot
mv "$work"/root/boot/vmlinuz-* "$work/root/boot/vmlinuz"
for package in "$work"/busybox-static_*.deb "$work"/*-dev_*.deb; do
    dpkg-deb -x "$package" "$work/root"
done
# The folder may hold an earlier download, which lacked something.
mkdir -p "$folder"
cp -a "$work"/root/. "$folder"
