#!/usr/bin/env bash
# SQLite as a command of WASI, natively and on Node's optimising compiler, on one thread.
. tests/bench/rounds.sh

program=$BUILD/sqlite/sql.wasm
node=(node --no-warnings --no-liftoff --no-wasm-lazy-compilation --wasm-num-compilation-tasks=0 tests/run/wasm/on_node.mjs)

# With no script, the program ends at once.  So stil's time is that of its whole process, and Node's is not.
compile_only() {
    "$stil" run --engine native "$program" </dev/null || true
}

for ((round = 0; round < 3 * ROUNDS; round++)); do
    {
        echo "stil compile $(seconds compile_only | awk '{ print 1000 * $1 }')"
        echo "node compile $(SHOWS_COMPILING=1 "${node[@]}" "$program")"
        echo "stil run $("$stil" run --engine native "$program" -- timed <tests/run/wasm/queries.sql 2>&1 >/dev/null)"
        echo "node run $("${node[@]}" "$program" timed <tests/run/wasm/queries.sql 2>&1 >/dev/null)"
    } >>"$log"
done
heading 'SQLite, from WebAssembly (ms)' stil "Node $(node -p 'parseInt(process.versions.node)')"
row 'compiling' "$(median stil compile)" "$(median node compile)"
row 'running the queries' "$(median stil run)" "$(median node run)"
