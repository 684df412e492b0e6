#!/usr/bin/env bash
# -j changes nothing that the command writes.
. tests/support/tap.sh

gcd=examples/gcd.stil
for count in 0 257 -1 two 2x 1.5 99999999999999999999; do
    check "-j '$count' is refused" fails 2 "-j takes a number from 1 to 256, not '$count'" "$stil" opt "$gcd" -j "$count"
done
check '-j needs a value' fails 2 'needs a value' "$stil" opt "$gcd" -j
check 'ops takes no -j' fails 2 'does not take -j' "$stil" ops -j 2
check 'more threads than functions' prints 21 "$stil" run -O -j 256 "$gcd" -- 1071 462

# alike STATUS ARG...: `stil opt` ends with that status and writes the same, however it is run.
alike() {
    local way
    for way in '-j 1' '-j 2' '-j 8' '-j 2 --verify-each'; do
        # shellcheck disable=SC2086
        "$stil" opt "${@:2}" $way >"$work/$way.out" 2>&1
        [ $? = "$1" ] && cmp "$work/-j 1.out" "$work/$way.out" || ! echo "with $way" || return
    done
}

optimises_alike() {
    alike 0 -O "$1" && alike 0 -p optimize "$1" --emit wasm
}

for file in tests/passes/before/{cells,inline,lower,ssaify}.stil; do
    check "$file" optimises_alike "$file"
done
if [ -d "$SUITES/bril" ]; then
    # Threads share out functions, so a program needs several.
    while read -r program; do
        check "${program#"$SUITES"/}" optimises_alike "$program"
    done < <(grep -c '^@' "$SUITES"/bril/benchmarks/*/*.bril | awk -F: '$NF >= 5 { sub(/:[0-9]+$/, ""); print }')
else
    skip "there are no Bril programs in $SUITES"
fi

# binary NAME BAD...: 40 functions, of which those with these numbers are ill typed.  The later ones
# are longer, and so are read first.
binary() {
    local i
    for i in {1..40}; do
        echo "(func (result i32) $(printf 'nop %.0s' $(seq "$i"))"
        [[ " ${*:2} " == *" $i "* ]] && echo 'i64.const 1)' || echo 'i32.const 1)'
    done | wat2wasm --no-check - -o "$work/$1.wasm"
}
reports_the_first() {
    binary bad 7 && alike 1 "$work/bad.wasm" && mv "$work/-j 1.out" "$work/first.out" &&
        binary bad 7 8 23 40 && alike 1 "$work/bad.wasm" && cmp "$work/-j 1.out" "$work/first.out" &&
        grep -q 'at byte 0x.*i64' "$work/first.out"
}
binary good
check 'a binary' optimises_alike "$work/good.wasm"
check 'of several bad bodies, the first is reported' reports_the_first

{
    echo 'stil 1 base'
    for i in {1..30}; do
        echo "func @f$i(%c: bool) -> i64 { if %c { %x = add_i64 $i, 1 }; return %x }"
    done
} >"$work/bad.stil"
check 'functions that do not verify' alike 1 "$work/bad.stil"
check 'the first is blamed' grep -q 'bad.stil:2:.*does not dominate' "$work/-j 8.out"
finish
