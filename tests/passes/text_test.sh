#!/usr/bin/env bash
# Each pass turns before/NAME.stil into after/NAME.stil.  And the options that run and watch passes.
. tests/support/tap.sh

texts=tests/passes/before
for before in "$texts"/*.stil; do
    pass=$(basename "$before" .stil)
    check "$pass" diff "tests/passes/after/$pass.stil" <("$stil" opt -p "$pass" --verify-each "$before")
done

every_pass_has_one() {
    diff <(basename -a -s .stil "$texts"/*.stil | sort) \
        <(pass_names | sort)
}
check 'every pass has such a test' every_pass_has_one

gcd=examples/gcd.stil
check 'with nothing exported, -O keeps every function' cmp "$gcd" <("$stil" opt -O "$gcd")
check 'run keeps its entry' prints 21 "$stil" run -O --entry pure "$texts/dce.stil" -- 21
check '--print-after' fails 0 '^# after leave-ssa$' "$stil" opt "$gcd" -p gvn,leave-ssa --print-after leave-ssa
check '--print-after all' fails 0 '^# after gvn, which changed nothing$' "$stil" opt "$gcd" -O --print-after all
check '--time-passes' fails 0 '^gvn +2 +0 +[0-9.]+$' "$stil" run "$gcd" -p gvn,dce,gvn --time-passes -- 4 6
check 'an unknown pass' fails 2 "no pass called 'frob'" "$stil" opt "$gcd" -p gvn,frob
check 'an empty name' fails 2 "no pass called ''" "$stil" opt "$gcd" -p gvn,
check 'an unknown pass to print after' fails 2 "no pass called 'frob'" "$stil" opt "$gcd" -O --print-after frob
check '-O with -p' fails 2 'not both' "$stil" opt "$gcd" -O -p gvn
finish
