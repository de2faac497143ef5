#!/bin/sh
# Usage: ask.sh FOLDER [EMULATOR...]
# Puts the same questions to one platform's programs, which are in FOLDER, and prints the answers.
set -eu

here=$(dirname "$(realpath "$0")")
strings=$(realpath "${PMUKIT_STRINGS:-$here/strings.tsv}")
cd "$1"
shift
emulator=$*

run() {
    program=./$1
    shift
    [ -e "$program" ] || program=$program.exe
    $emulator "$program" "$@"
}

# Paths are relative, so that they are spelled alike on Windows.
rm -rf host packs
cp -R "$here/../hosts/format-1" host
mkdir packs
unset PMUKIT_CPUID LIBPFM_FORCE_PMU
export PMUKIT_HOST=host PMUKIT_DATA=packs

run answers <"$strings"

run pmukit list --pmus --all --json
for cpu in GenuineIntel-6-BA-2 GenuineIntel-6-8F-8 AuthenticAMD-25-61-2 0x410fd490 pvr:0x004e1202; do
    run pmukit list --cpuid $cpu --json
    run pmukit encode --cpuid $cpu --json cycles:u instructions
done
run pmukit info --pmu slm OFFCORE_RESPONSE_0
run pmukit decode --pmu slm --json 0x5301b7 0x10001
run pmukit plan --pmu skl --json cycles L1D_PEND_MISS.PENDING L2_RQSTS.MISS MEM_LOAD_RETIRED.L1_HIT
run pmukit encode --pmu skl L2_RQSTS.MIS 2>&1 && exit 1

# Metrics, from their names to their values.
run pmukit list --cpuid zen5 'llc miss'
run pmukit list --metrics --cpuid spr --json
run pmukit info --cpuid neoverse-v2 backend_bound
run pmukit plan --cpuid spr --smt on --watchdog off --json -M TopdownL3,gflops
printf '%s\n' '3000,,instructions,10,100.00,,' '2000,,cycles,5,50.00,,' '7,,branch-misses,10,100.00,,' >counts.csv
run pmukit report --cpuid spr counts.csv
run pmukit report --cpuid spr -M ipc,branch_mpki --json -o counts.json counts.csv
run pmukit report --csv counts.json
printf '5,,a\342\200\223\303\251\360\235\204\236,10,100.00,,\r\n' >accents.csv
run pmukit report --cpuid spr --json accents.csv
run pmukit compare counts.json counts.json 2>&1

LIBPFM_FORCE_PMU=3 run dispatch L1D_READS_SET0 L2_REFERENCES
PMUKIT_CPUID=GenuineIntel-6-55-4 run dispatch

# A pack that was made on x86-64, and one that is made here.
cp "$here/../vendor/format1.pack" packs
run pmukit encode --pmu zed WIDGETS_RETIRED.BLUE
echo '[{"EventName": "GEARS.TURNED", "EventCode": "0x2e", "UMask": "0x41"}]' >new_core.json
run pmukit import --cpuid GenuineIntel-18-5 --pmu new new_core.json >/dev/null
run pmukit encode --cpuid GenuineIntel-18-5 GEARS.TURNED
