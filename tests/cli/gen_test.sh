#!/usr/bin/env bash
# `stil gen`.
. tests/support/tap.sh

read -ra cflags <<<"${CFLAGS:--O2}"
read -ra libs <<<"${LIBS:--lgc -lm -pthread}"
spec=tests/cli/sample.spec
out="$work/a b/lib"

check 'it writes a library' "$stil" gen "$spec" -o "$out"
check 'of five files' prints $'GNUmakefile\nsample.c\nsample.def\nsample.h\nsample.md' env LC_ALL=C ls "$out"
check 'which builds' make -s -C "$out" CFLAGS='-Wall -Wextra -pedantic -Werror'
check 'its page is what stil ops prints' diff <(tail -n +2 "$out/sample.md") <("$stil" ops --load "$out/sample.so")
check 'a comment stays text' grep -qF 'reads "it": a \ b \| c ??/ */ é' "$out/sample.md"

cat >"$work/use.stil" <<'END'
stil 1 sample

item @tent = Kernel_t
item @pairs = _int___int__list

export func @f(%x: f32) -> tuple<f32, f32> {
  %v: tuple<f32, f32> = Splat<f32, 2> %x
  Log<[f32, i64]> %x, 7
  %in: i32 = Input<"n", i32>
  %a: f64, %b: bool = Probe<@tent, 1, @pairs> %v, %in
  %w: tuple<f32, f32> = Weigh<@tent> %a, %b, %x
  return %w
}
END
with_waste() {
    sed 's/^  Log/  %unused: i64 = Zero<[3, 3]>\n  %again: tuple<f32, f32> = Splat<f32, 2> %x\n&/' "$work/use.stil"
}
check 'its IL is read, optimised and printed' diff "$work/use.stil" <(with_waste | "$stil" opt -O --load "$out/sample.so" -)
check 'operands are counted' fails 1 'Splat expects 1 operand, found 2' \
    "$stil" check --load "$out/sample.so" - < <(sed 's/2> %x/2> %x, %x/' "$work/use.stil")
for other in pairs f; do
    check "@$other is no kernel" fails 1 "Weigh: attribute 1: expected an item of the kind Kernel_t, found @$other" \
        "$stil" check --load "$out/sample.so" - < <(sed "s/Weigh<@tent>/Weigh<@$other>/" "$work/use.stil")
done

cat >"$work/use.c" <<'END'
#include "sample.h"
int main(void)
{
    stil_module *m = stil_new_module(sample_il(), NULL);
    sample_builder b = sample_build(sample_new_func(m, "f", stil_func_type(m, NULL, 0, NULL, 0)), 0);
    sample_var v = sample_op_Splat(b, STIL_F64, STIL_I32, 4, sample_i32(b, 1));
    stil_item *tent = stil_new_item(m, "tent", "Kernel_t", NULL);
    stil_item *pairs = stil_new_item(m, "pairs", "_int___int__list", NULL);
    sample_assign probe = sample_op_Probe(b, STIL_F32, STIL_BOOL, tent, 0, pairs, v, v);
    sample_op_Weigh(b, STIL_I64, tent, &v, 1);
    sample_finish(b);
    bool ok = stil_verify(m) && stil_print(stdout, probe.raw, 0);
    stil_module_release(m);
    return !ok;
}
END
typed_client() {
    "${CC:-cc}" "${cflags[@]}" -Iinclude -iquote "$out" "$work/use.c" "$out/sample.c" "$BUILD/libstil.a" "${libs[@]}" \
        -o "$work/use" && "$work/use"
}
check 'a caller gives the result types' prints '%1: f32, %2: bool = Probe<@tent, 0, @pairs> %0, %0' typed_client

named() {
    cp "$spec" "$work/$1.spec" && "$stil" gen "$work/$1.spec" -o "$work/named-$1" && make -s -C "$work/named-$1" CFLAGS= &&
        "$stil" ops --load "$work/named-$1/$2.so" "$2"
}
check 'a file name that is no C name' named 3D-Ops il_3d_ops
check 'one that a C header has' named math math
check 'one that a stock IL has' named base base_ops

refuses() {
    printf '%b\n' "$2" >"$work/bad.spec"
    fails 1 "bad.spec:$1" "$stil" gen "$work/bad.spec" -o "$work/never" && [ ! -e "$work/never" ]
}
check 'too few fields' refuses '2:12: error: expected four fields' '\nAdd : ty: 1'
check 'a bad name' refuses "1:1: error: expected a name .* found 'a-b'" 'a-b : : 1 : 2'
check 'a bad count' refuses "1:7: error: expected a number of results .* found '\\*'" 'A : : * : 2'
check 'a large count' refuses '1:11: error: expected a number of operands from 0 to 16' 'A : : 1 : 99999999999999999999'
check 'an empty attribute' refuses '1:10: error: expected the type of an attribute' 'A : int *: 1 : 2'
check 'a name used twice' refuses '1:1: note: it is defined here too' 'A : : 1 : 2\n!A : : 1 : 2'
check 'no operators' refuses '1:1: error: expected from 1 to' '# nothing'
check 'UTF-16' refuses '1:1: error: .*UTF-16' 'A\0 \0'
check 'no folder' fails 2 'needs a folder' "$stil" gen "$spec"

keeps_what_is_there() {
    mkdir "$work/mine" && echo precious >"$work/mine/GNUmakefile" &&
        fails 1 'GNUmakefile was not made by stil gen' "$stil" gen "$spec" -o "$work/mine" &&
        prints precious cat "$work"/mine/*
}
check "a user's own file is not replaced" keeps_what_is_there
check 'its own are' "$stil" gen "$spec" -o "$out"

keeps_an_edit() {
    "$stil" gen "$spec" -o "$work/edit-$1" && echo >>"$work/edit-$1/$1" && cp -r "$work/edit-$1" "$work/copy-$1" &&
        fails 1 "$1 has been edited" "$stil" gen "$work/longer/sample.spec" -o "$work/edit-$1" &&
        diff -r "$work/edit-$1" "$work/copy-$1"
}
mkdir "$work/longer" && { cat "$spec" && echo 'More : : 1 : 1'; } >"$work/longer/sample.spec"
for file in sample.def sample.h sample.c sample.md GNUmakefile; do
    check "nothing is replaced once $file is edited" keeps_an_edit "$file"
done
sed -i 's/$/\r/' "$out/sample.def"
check 'other line ends are no edit' "$stil" gen "$work/longer/sample.spec" -o "$out"
finish
