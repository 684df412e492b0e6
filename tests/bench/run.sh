#!/bin/sh
# Runs stil and LLVM in turns on each shape of the workload, and prints the medians side by side.
# Usage: run.sh FOLDER-OF-DRIVERS.  ROUNDS sets the number of turns.
set -eu
drivers=$1
rounds=${ROUNDS:-7}
log=$(mktemp)
trap 'rm -f "$log"' EXIT

# measure WHO FUNCTIONS LENGTH SKIPPED: logs "WHO phase NAME NS BYTES WRITTEN" and "WHO size ...".
measure() {
    report=$("$drivers/$1_driver" "$2" "$3" "$4" 2>&1) || {
        echo "$report" >&2
        exit 1
    }
    # LLVM reaches SSA in two phases, and stil in one.
    echo "$report" | awk -v who="$1" '
        $2 == "build" || $1 == "phase" && $2 == "ssa" { ns += $3; bytes = $4; next }
        $1 == "phase" { print who, $2, $3 }
        $1 == "size" && $2 == "ssa" { print who, "phis", $6 }
        END { print who, "build", ns; print who, "memory", bytes }' >>"$log"
}

median() {
    grep "^$1 $2 " "$log" | cut -d ' ' -f 3 | sort -g | awk '{ x[NR] = $1 } END { print x[int((NR + 1) / 2)] }'
}

row() {
    awk -v name="$2" -v ours="$(median stil "$1")" -v theirs="$(median llvm "$1")" 'BEGIN {
        digits = ours < 10 ? 3 : 0
        printf "  %-24s %9.*f %9.*f %9.1f\n", name, digits, ours, digits, theirs, theirs / ours }'
}

shape() {
    : >"$log"
    for _ in $(seq "$rounds"); do
        measure stil "$1" "$2" none
        measure llvm "$1" "$2" clean
    done
    printf '\n%s function(s) of %s events; median of %s, per event\n' "$1" "$2" "$rounds"
    printf '  %-24s %9s %9s %9s\n' '' stil 'LLVM 19' LLVM/stil
    row build 'build to SSA (ns)'
    row memory 'peak memory (bytes)'
    row phis 'phis'
    row verify 'verify (ns)'
    row print 'print (ns)'
}

shape 10000 100
shape 1 1000000
