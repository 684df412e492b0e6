#!/usr/bin/env bash
# Vectorised loops, and examples/query beside the same query in C.
. tests/bench/rounds.sh
"$BUILD/bench/vectors/speed" "$work" || exit

# least_time FILE: in milliseconds.  Every answer in it must be that of the example.
least_time() {
    [ "$(grep -v 'ran in' "$1" | sort -u)" = "$(head -n 1 "$work/stil")" ] &&
        sed -n 's/.*ran in \([0-9.]*\) ms.*/\1/p' "$1" | sort -g | head -n 1
}

yes 'sum price * quantity * (1 - discount) where day < 100 and quantity > 10' | head -n 15 |
    "$BUILD/examples/query/query" native 10000000 >"$work/stil"
heading 'A filtered sum of ten million rows (ms)' query gcc
for flags in -O3 '-O3 -march=native -ffast-math'; do
    # shellcheck disable=SC2086
    gcc $flags tests/bench/vectors/scan.c -o "$work/scan" && "$work/scan" >"$work/gcc" &&
        ours=$(least_time "$work/stil") && theirs=$(least_time "$work/gcc") || exit
    row "$flags" "$ours" "$theirs"
done
