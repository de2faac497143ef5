#!/bin/sh
# Runs as root in a fresh Debian 12, in a clone: builds, installs and uninstalls as a user would.
set -eux

apt-get update
apt-get install -y --no-install-recommends gcc libc6-dev make cmake
useradd builder
chown -R builder .

# With a compiler, make and CMake alone, the libraries are built.
su builder -c make >/tmp/make.log
tail -n 3 /tmp/make.log | grep 'NOT the pmukit command'
test -e build/lib/libpmukit.so -a -e build/lib/libpfm.so.4 -a ! -e build/bin/pmukit

apt-get install -y --no-install-recommends libjansson-dev
su builder -c make
find /usr/local ! -type d | sort >/tmp/before
make install
su builder -c make # root has left nothing in the way

clone=$PWD
cd /tmp
pmukit encode --pmu skl L2_RQSTS.MISS | grep 0x3f24
cc "$clone/examples/plan.c" -lpmukit -o plan
./plan skl L2_RQSTS.MISS | grep 3f24

make -C "$clone" uninstall
find /usr/local ! -type d | sort | diff /tmp/before -
