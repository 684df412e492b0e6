#!/usr/bin/env bash
# What pipelines of arrays are compiled to.
. tests/support/tap.sh

cat >"$work/sum.stil" <<'END'
stil 1 array
export func @total(%n: i64) -> f64 [reassociate] {
  %a = generate %n do (%i: i64) -> f64 { %x = i64_to_f64 %i; return %x }
  %b = map %a do (%x: f64) -> f64 { %y = mul_f64 %x, 0.1; return %y }
  %c = filter %b do (%x: f64) -> bool { %t = gt_f64 %x, 0.75; return %t }
  %s = sum %c [parallel]
  return %s
}
END
sed 's/ \[parallel\]//' "$work/sum.stil" >"$work/serial.stil"

is_one_loop() {
    "$stil" opt -p clean-up,fuse,lower,inline,clean-up "$work/serial.stil" >"$work/low" &&
        prints 1 grep -c 'while' "$work/low" && ! grep -q malloc "$work/low"
}
check 'a pipeline becomes one loop, with no array' is_one_loop
check 'the vectoriser takes the blur' fails 0 'is vectorised' \
    "$stil" opt -p optimize,lower,optimize --explain-loops examples/arrays/blur.stil

cat >"$work/main.c" <<'END'
#include <stdint.h>
#include <stdio.h>
double total(int64_t);
int main(void) { printf("%a %.0f\n", total(100001), total(100001)); }
END
threads_do_not_matter() {
    "$stil" opt -O --emit c "$work/sum.stil" -o "$work/sum.c" && grep -q 'omp parallel' "$work/sum.c" &&
        gcc -O1 -Wall -Werror "$work/sum.c" "$work/main.c" -lm -o "$work/serial" &&
        gcc -O1 -Wall -Werror -fopenmp "$work/sum.c" "$work/main.c" -lm -o "$work/shared" &&
        "$work/serial" | grep ' 500004997$' >"$work/expected" || return
    for threads in 1 2 5; do
        OMP_NUM_THREADS=$threads "$work/shared" | cmp - "$work/expected" || return
    done
}
check 'C gives the same bits with any number of threads' threads_do_not_matter

freedoms_stay() {
    printf 'stil 1 base [reassociate]\nexport func @loose(%%x: f64) -> f64 { return %%x }\n' >"$work/loose.stil"
    printf 'stil 1 base\nexport func @strict(%%x: f64) -> f64 { return %%x }\n' >"$work/strict.stil"
    "$stil" opt "$work/loose.stil" "$work/strict.stil" | grep -F '@strict(%x: f64) -> f64 [reassociate=no]' &&
        "$stil" opt "$work/strict.stil" "$work/loose.stil" | grep -F '@loose(%x: f64) -> f64 [reassociate]'
}
check 'linked functions keep their freedoms' freedoms_stay

cat >"$work/local.stil" <<'END'
stil 1 array
func @main(%n: i64) -> i64 {
  local $k: i64
  $k = add_i64 %n, 1
  %a = generate %n do (%i: i64) -> i64 {
    %b = generate $k do (%j: i64) -> i64 { %x = mul_i64 %j, $k; return %x }
    %s = sum %b
    return %s
  }
  $k = sum %a
  return $k
}
END
check 'bodies read an outer local' prints 72 "$stil" run "$work/local.stil" -- 3
sed "s/%s = sum/\$k = sum/" "$work/local.stil" >"$work/write.stil"
check 'and cannot write it' fails 1 'write.stil:7:5: error: .*k is outside this body' "$stil" check "$work/write.stil"
check 'the rules and lowerings of array pass their check' "$stil" rules array
finish
