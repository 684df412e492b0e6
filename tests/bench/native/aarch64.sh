#!/usr/bin/env bash
# How many instructions native code for AArch64 runs, beside what gcc -O2 makes of the emitted C.
# qemu logs each one, so the sizes are small.  Its times would say nothing.
. tests/support/tap.sh
set -euo pipefail
from=tests/bench/native

gcc -shared -fPIC -Iinclude -I. -x c - -o "$work/programs.so" <<END
#define STIL_IL programs
#define STIL_WITH_BASE
#define STIL_TABLE_1 "$from/programs.def"
#define STIL_IMPLEMENT
#include <stil/functor.h>
#include <stil/registry.h>
STIL_PLUGIN(registry) { stil_register_il(registry, programs_il()); }
END
for file in stil.o gcc.c; do
    "$stil" opt --load "$work/programs.so" "$from/programs.stil" -p lower,optimize --target aarch64 -o "$work/$file"
    aarch64-linux-gnu-gcc -O2 -rdynamic -Wl,-z,now "$from/one_call.c" "$work/$file" -lm -o "$work/${file%.?}"
done

# count PROGRAM ARG...: what it prints goes to a file of its own.
count() {
    qemu-aarch64 -singlestep -d nochain,exec -D /dev/fd/3 "$work/$1" "${@:2}" 3>&1 >"$work/$1.out" | wc -l
}

start=("$(count stil none 0)" "$(count gcc none 0)")
printf '\nInstructions on AArch64 (thousands)\n  %-34s %9s %9s %9s\n' '' stil 'gcc -O2' ratio
for call in fibonacci:23 queens:8 quick_sort:4000 search_tree:4000 sieve:100000 heap_sort:3000 hash_table:30000 \
    checksum:50000 cipher:20000 bytecode:10000 mandelbrot:30 bodies:1000 matrices:50 edit_distance:250 collatz:1500 life:1; do
    ours=$(count stil "${call%:*}" "${call#*:}") && theirs=$(count gcc "${call%:*}" "${call#*:}")
    cmp "$work"/{stil,gcc}.out >&2
    echo "${call%:*} $((ours - start[0])) $((theirs - start[1]))"
done | awk '{ printf "  %-34s %9d %9d %9.2f\n", $1, $2 / 1000, $3 / 1000, $3 / $2; logs += log($3 / $2) }
    END { printf "  %-54s %9.2f\n", "geometric mean", exp(logs / NR) }'
