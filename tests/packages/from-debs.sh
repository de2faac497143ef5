#!/bin/sh
# Runs as root in a fresh Debian 12, in a clone whose parent folder holds the .deb files.
set -eux

clone=$PWD debs=$(dirname "$PWD")
add() {
    apt-get install -y --no-install-recommends "$@"
}
# PAPI exits with 0 even where it has no events, so its output is what counts.
papi_counts() {
    papi_command_line perf::TASK-CLOCK | grep -E 'TASK-CLOCK\s*:\s*[1-9]'
}
cd /tmp
apt-get update

# pmukit alone leaves the distribution's libpfm4 as it is.
add gcc libc6-dev pkgconf man-db papi-tools libpfm4-dev
add "$debs"/pmukit_*.deb "$debs"/libpmukit0_*.deb "$debs"/libpmukit-dev_*.deb "$debs"/python3-pmukit_*.deb
dpkg -S '*/libpfm.so.4' | grep '^libpfm4:'
test -z "$(dpkg --verify libpfm4 libpfm4-dev)"

pmukit encode --pmu skl L2_RQSTS.MISS | grep 0x3f24
pmukit stat -e page-faults:u true
pmukit report --cpuid spr -M ipc - <<END | grep -E '1\.500 +ipc'
3000,,instructions,10,100.00,,
2000,,cycles,10,100.00,,
END
pmukit topdown -- true
pmukit compare -r 2 true true
cc "$clone/tests/packages/faults.c" -o faults
pmukit profile -e page-faults:u -c 1 -- ./faults 2>&1 | grep -w touch_pages
cc "$clone/examples/plan.c" $(pkg-config --cflags --libs pmukit) -o plan
./plan skl L2_RQSTS.MISS | grep 3f24
cc "$clone/examples/libpfm3_dispatch.c" $(pkg-config --cflags --libs libpfm3) -o dispatch
LIBPFM_FORCE_PMU=3 ./dispatch L2_REFERENCES | grep PMC4
python3 -c 'import perfmon, pmukit; print(hex(pmukit.encode("L2_RQSTS.MISS", pmu="skl").perf.config))' |
    grep -x 0x3f24
for page in '1 pmukit' '3 pmukit' pmk_encode pmc_start_counter '3pfm3 pfm_dispatch_events'; do
    man $page | grep -q NAME
done

# The replacement takes its place, under PAPI's feet.
add "$debs"/libpfm4-pmukit_*.deb "$debs"/libpfm4-pmukit-dev_*.deb
dpkg -S '*/libpfm.so.4' | grep '^libpfm4-pmukit:'
papi_counts
man libpfm | grep -q pmukit
man libpfm_intel_slm | grep -q NAME
cc "$clone/tests/install/client/main.c" "$clone/tests/install/client/pfm.c" \
    $(pkg-config --cflags --libs libpfm) -o client
LIBPFM_FORCE_PMU=skl ./client | grep -x 'pfm 0x3f24'

# And there is a way back.
add libpfm4
dpkg -S '*/libpfm.so.4' | grep '^libpfm4:'
dpkg -s papi-tools | grep 'ok installed'
