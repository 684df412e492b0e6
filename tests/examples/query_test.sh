#!/usr/bin/env bash
# The example query engine answers as awk does on the same rows.
. tests/support/tap.sh

ask() {
    "$BUILD/examples/query/query" "$1" 1000 <<<"$2" | sed '/compiled in/d'
}

# expected SHARE CONDITION
expected() {
    awk "BEGIN { for (r = i = 1; i <= 1000; i++) {
        r = r * 48271 % 2147483647; price = r % 4000 / 4; discount = int(r / 7) % 5 / 16
        quantity = int(r / 1000) % 50 + 1; day = int(r / 100000) % 365 + 1
        if ($2) total += $1 }; printf \"%.15g\\n\", total }"
}

for engine in native cc interpreter; do
    check "$engine sums" prints "$(expected 'price * quantity * (1 - discount)' 'day < 100 && quantity > 10')" \
        ask $engine 'sum price * quantity * (1 - discount) where day < 100 and quantity > 10'
done
check 'it counts' prints "$(expected 1 '!(day >= 30) || price - 5 - 5 <= -quantity / 2 + 90 && day != 7')" \
    ask native $'count where not day >= 30 or price - 5 - 5 <= -quantity / 2 + 90 and day != 7\r\n'

refuses() {
    fails 1 "^query:1:$2: error: $3" "$BUILD/examples/query/query" native 1 <<<"$1"
}
check 'an unknown column' refuses 'sum prize' 5 'expected a number or a column'
check 'a number for a condition' refuses 'count where day + 1' 13 'expected a condition'
check 'words after the end' refuses 'count day' 7 'expected the end'
check 'deep nesting' refuses "sum $(printf '%0100000d' 0 | tr 0 '(')" '[0-9]+' 'this is nested too deeply'
finish
