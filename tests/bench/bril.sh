#!/usr/bin/env bash
# What -O saves on the Bril benchmarks, in steps of the interpreter.
. tests/support/tap.sh
[ -d "$SUITES/bril" ] || exit 0

echo
echo 'Steps of the Bril benchmarks with -O, as a share of those without'
for program in "$SUITES"/bril/benchmarks/*/*.bril; do
    read_bril_args "$program"
    echo "$(steps "$program" -O) $(steps "$program") $(awk '{ print $2 }' "${program%.bril}.prof") $(basename "$program" .bril)"
done | awk '{ print $1 / $2, $1 / $3, $4 }' | sort -gr | awk -v shown="${SHOWN:-3}" '
    { ours += log($1); theirs += log($2); unchanged += $1 == 1 }
    NR <= shown { printf "  %-38s %.3f\n", "most: " $3, $1 }
    END {
        printf "  %-38s %.3f\n", "geometric mean of " NR, exp(ours / NR)
        printf "  %-38s %d\n", "programs that gain nothing", unchanged
        printf "  %-38s %.3f\n", "mean beside the reference interpreter", exp(theirs / NR)
    }'
