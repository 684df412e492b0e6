#!/usr/bin/env bash
# The example compiler's volume renderer, beside the same arithmetic written in C.
. tests/support/tap.sh
set -e
export OMP_NUM_THREADS=1
TIMEFORMAT=%U

gcc -O2 -fopenmp -I. tests/bench/render.c "$BUILD/strands/runtime.o" -lpng -lm -o "$work/plain"
cp "$BUILD/strands/render" "$work/emitted"
"$BUILD/strands/knot" --density "$work/knot.nrrd"

seconds_for() {
    { time "$work/$1" --volume "$work/knot.nrrd" --color "$work/$1.nrrd"; } 2>&1
}

echo
echo 'Time of the emitted renderer over that of the same in C'
for _ in 1 2 3 4 5 6 7; do
    echo "$(seconds_for emitted) $(seconds_for plain)"
done | awk '{ print $1 / $2 }' | sort -g | awk 'NR == 4 { printf "  %-38s %.2f\n", "400 by 400 rays, one thread", $1 }'
cmp "$work/emitted.nrrd" "$work/plain.nrrd"
