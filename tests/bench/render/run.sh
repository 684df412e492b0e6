#!/usr/bin/env bash
# The volume renderer of examples/diderot: how soon it runs, and how fast, beside its own C and gage.
. tests/bench/rounds.sh
set -e -o pipefail
export LC_ALL=C NRRD_STATE_VERBOSE_IO=0
diderotc=$BUILD/diderot/diderotc
program=examples/diderot/programs/render.diderot
pixels=600

"$diderotc" --run examples/diderot/programs/knot.diderot -- -o "$work/knot.nrrd"
"$diderotc" --run examples/diderot/programs/knot.diderot -- -side 4 -o "$work/tiny.nrrd"

through_c() {
    "$diderotc" --emit c "$program" -o "$work/render.c"
    gcc -O2 -fopenmp -I examples/diderot/runtime "$work/render.c" "$BUILD/diderot/runtime.a" -lteem -lm -o "$work/emitted"
}

one_ray() {
    "$diderotc" --verbose --run "$program" -- -volume "$work/tiny.nrrd" -pixels 1 -o /dev/null 2>"$work/said"
}

# milliseconds WHO WHAT: logs the seconds that it reads.
milliseconds() {
    awk -v figure="$1 $2" '{ sub(/usr=/, ""); print figure, 1000 * $1 }' >>"$log"
}

# render WHO THREADS COMMAND...: logs the time from the first strand's birth to the last one's end.
render() {
    "${@:3}" -volume "$work/knot.nrrd" -pixels $pixels -n "$2" -t -o "$work/$1.nrrd" | milliseconds "$1" render
}

for ((round = 0; round < 3 * ROUNDS; round++)); do
    seconds through_c | milliseconds emitted compile
    seconds one_ray | milliseconds native process
    cut -d' ' -f3 "$work/said" | milliseconds native compile
    render native 1 "$diderotc" --run "$program" --
    render shared 2 "$diderotc" --run "$program" --
    render emitted 1 "$work/emitted"
    "$BUILD/bench/render/on_gage" "$work/knot.nrrd" $pixels "$work/gage.nrrd" | milliseconds gage render
done

heading 'A volume renderer in Diderot (ms)' stil peer
row 'compiling, beside C and gcc -O2' "$(median native compile)" "$(median emitted compile)"
row 'the same, as a whole process' "$(median native process)" "$(median emitted compile)"
row 'rendering, beside gage' "$(median native render)" "$(median gage render)"
row 'rendering, beside the emitted C' "$(median native render)" "$(median emitted render)"
row 'on two threads, beside one' "$(median shared render)" "$(median native render)"

# All four must have drawn the same picture.
cmp "$work/native.nrrd" "$work/shared.nrrd"
for peer in emitted gage; do
    teem-unu 2op - "$work/native.nrrd" "$work/$peer.nrrd" | teem-unu 1op abs | teem-unu minmax - | awk '$1 == "max:" { exit $2 > 0.02 }'
done
