#!/usr/bin/env bash
# SQLite, as a command of WASI, answers as it does on Node.
. tests/support/tap.sh

program=$BUILD/sqlite/sql.wasm

# answers SCRIPT OPTION...
answers() {
    node --no-warnings tests/run/wasm/on_node.mjs "$program" <"$1" >"$work/expected" && [ "$(tail -n 1 "$work/expected")" = ok ] &&
        "$stil" run "$program" "${@:2}" <"$1" | cmp - "$work/expected"
}

sed 's/i < \([0-9]*\)00)/i < \1)/' tests/run/wasm/queries.sql >"$work/few.sql"
check natively answers tests/run/wasm/queries.sql --engine native
check 'after -O' answers tests/run/wasm/queries.sql --engine native -O
check 'and after -O of the lowered module' answers tests/run/wasm/queries.sql --engine native -p optimize,lower,optimize
check 'on the interpreter, with fewer rows' answers "$work/few.sql"
finish
