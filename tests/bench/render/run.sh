#!/usr/bin/env bash
# The volume renderer of examples/diderot: how soon it runs, and how fast, beside its own C and gage.
. tests/support/tap.sh
set -e
export LC_ALL=C NRRD_STATE_VERBOSE_IO=0
diderotc=$BUILD/diderot/diderotc
program=examples/diderot/programs/render.diderot
rounds=${ROUNDS:-9} pixels=600

"$diderotc" --run examples/diderot/programs/knot.diderot -- -o "$work/knot.nrrd"
"$diderotc" --run examples/diderot/programs/knot.diderot -- -side 4 -o "$work/tiny.nrrd"

seconds_for() {
    local start=$EPOCHREALTIME
    "$@"
    awk -v start="$start" -v end="$EPOCHREALTIME" 'BEGIN { print end - start }'
}

through_c() {
    "$diderotc" --emit c "$program" -o "$work/render.c"
    gcc -O2 -fopenmp -I examples/diderot/runtime "$work/render.c" "$BUILD/diderot/runtime.a" -lteem -lm -o "$work/emitted"
}

one_ray() {
    "$diderotc" --verbose --run "$program" -- -volume "$work/tiny.nrrd" -pixels 1 -o /dev/null 2>"$work/said"
}

# rendering NAME THREADS COMMAND...: the seconds from the first strand's birth to the last one's end.
rendering() {
    "${@:3}" -volume "$work/knot.nrrd" -pixels $pixels -n "$2" -t -o "$work/$1.nrrd" | sed 's/usr=//'
}

for _ in $(seq "$rounds"); do
    echo "$(seconds_for through_c) $(seconds_for one_ray) $(cut -d' ' -f3 "$work/said")" \
        "$(rendering native 1 "$diderotc" --run "$program" --) $(rendering shared 2 "$diderotc" --run "$program" --)" \
        "$(rendering emitted 1 "$work/emitted")" \
        "$("$BUILD/bench/render/on_gage" "$work/knot.nrrd" $pixels "$work/gage.nrrd" | sed 's/usr=//')"
done >"$work/times"

median() {
    awk "{ print $1 }" "$work/times" | sort -g | awk '{ at[NR] = $1 } END { print at[int((NR + 1) / 2)] }'
}

# row TITLE OURS THEIRS GOAL: the two are columns of the times.
row() {
    printf '  %-46s %8.1f %8.1f %8.2f %6s\n' "$1" "$(median "1000 * \$$2")" "$(median "1000 * \$$3")" "$(median "\$$3 / \$$2")" "$4"
}

echo
printf '%-48s %8s %8s %8s %6s\n' 'A volume renderer in Diderot, in milliseconds' stil peer ratio goal
row 'source to code, beside --emit c and gcc -O2' 3 1 50
row 'the same, as a whole process that draws a ray' 2 1 ''
row 'rendering, beside gage' 4 7 2
row 'rendering, beside the emitted C' 4 6 1
row 'rendering on two threads, beside one' 5 4 1.8

# All four must have drawn the same picture.
cmp "$work/native.nrrd" "$work/shared.nrrd"
for peer in emitted gage; do
    teem-unu 2op - "$work/native.nrrd" "$work/$peer.nrrd" | teem-unu 1op abs | teem-unu minmax - | awk '$1 == "max:" { exit $2 > 0.02 }'
done
