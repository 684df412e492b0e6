#!/usr/bin/env bash
# The workload of workload.h: stil beside LLVM, on two threads beside one, and at ten times the size.
. tests/bench/rounds.sh

# measure WHO DRIVER ARGUMENT...: logs what the driver reports.  LLVM reaches SSA in two phases.
measure() {
    local who=$1 driver=$BUILD/bench/$2_driver
    shift 2
    CLEAN_LIMIT=$LIMIT "$driver" "$@" 2>"$work/report" || {
        cat "$work/report" >&2
        exit 1
    }
    awk -v who="$who" '
        $1 == "phase" && ($2 == "build" || $2 == "ssa") { ns += $3; bytes = $4; next }
        $1 == "phase" { print who, $2, $3; print who, $2 "-memory", $4 }
        $1 == "size" { print who, $2 "-operations", $4; print who, $2 "-phis", $6; print who, $2 "-both", $4 + $6 }
        $1 == "capped" || $1 == "collector" { print who, $1, $2 }
        END { print who, "build", ns; print who, "build-memory", bytes }' "$work/report" >>"$log"
}

compare() {
    row "$2" "$(median stil "$1")" "$(median llvm "$1")"
}

# beside_llvm FUNCTIONS LENGTH VARIABLES SEED
beside_llvm() {
    local round
    : >"$log"
    for ((round = 0; round < ROUNDS; round++)); do
        measure stil stil "$@"
        # Once is enough to wait for it in vain.
        measure llvm llvm "$@" "$(grep -q capped "$log" && echo clean)"
    done
    heading "$1 function(s) of $2 events, $3 variables, seed $4; per event" stil 'LLVM 19'
    compare build 'build to SSA (ns)'
    compare build-memory 'peak memory after that (bytes)'
    compare ssa-phis 'phis after that'
    compare verify 'verify (ns)'
    compare print 'print (ns)'
    compare read 'read text (ns)'
    if grep -q capped "$log"; then
        row "clean-up (ns); LLVM stopped at $LIMIT s" "$(median stil clean)" $((LIMIT * 1000000000 / ($1 * $2)))
    else
        compare clean 'clean-up (ns)'
        compare clean-operations 'operations left'
        compare clean-phis 'phis left'
        compare clean-both 'operations and phis left'
    fi
    row 'emitting C, and clean-up (ns)' "$(median stil c)" "$(median stil clean)"
    row 'the same for LLVM IR (ns)' "$(median stil llvm)" "$(median stil clean)"
    if [ "$1" -gt 1 ]; then
        row 'clean-up on two threads, and one' "$(median stil threads)" "$(median stil clean)"
    fi
    printf '  %-34s %8.1f%%\n' "the collector's share of all time" "$(median stil collector)"
}

# growth FUNCTIONS LENGTH MORE-FUNCTIONS MORE-LENGTH
growth() {
    local round phase
    : >"$log"
    for ((round = 0; round < ROUNDS; round++)); do
        measure small stil "$1" "$2" 32 1 threads,c,llvm
        measure large stil "$3" "$4" 32 1 threads,c,llvm
    done
    printf '\nFrom %s function(s) of %s events to %s of %s; 10 is linear\n' "$@"
    printf '  %-34s %9s %9s\n' '' time 'peak memory'
    for phase in build verify print read clean; do
        awk -v phase="${phase/clean/clean-up}" -v t="$(median small $phase)" -v T="$(median large $phase)" \
            -v m="$(median small $phase-memory)" -v M="$(median large $phase-memory)" \
            'BEGIN { printf "  %-34s %9.1f %9.1f\n", phase, 10 * T / t, 10 * M / m }'
    done
}

beside_llvm 10000 100 32 1
beside_llvm 1 1000000 32 1
beside_llvm 2000 100 32 2
beside_llvm 2000 100 4 3
beside_llvm 100 1000 1000 4
growth 1000 100 10000 100
growth 1 100000 1 1000000
