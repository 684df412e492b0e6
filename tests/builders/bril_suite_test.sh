#!/usr/bin/env bash
# The public Bril programs print what the reference interpreter does.
. tests/support/tap.sh

if [ ! -d "$SUITES/bril" ]; then
    echo "1..0 # SKIP there are no Bril programs in $SUITES"
    exit
fi

prints_its_out() {
    "$stil" run "$2" -- "${args[@]}" >"$work/out" && cmp "$work/out" "${1%.bril}.out"
}

survives_text() {
    "$stil" opt "$1" -o "$work/first.stil" &&
        "$stil" opt "$work/first.stil" | cmp - "$work/first.stil" &&
        prints_its_out "$1" "$work/first.stil"
}

# What a program prints, and how it ends.
behaviour() {
    "$stil" run "$@" -- "${args[@]}" 2>/dev/null
    echo "status $?"
}

mapfile -t passes < <(pass_names)
RANDOM=1

# A sanitizer sees every pass in the random pipelines, so it need not see each one alone too.
alone=("${passes[@]/#/-p=}")
[[ ${CFLAGS-} != *-fsanitize* ]] || alone=()

# Many pipelines leave the same program, which is then run only once.
survives_passes() {
    local expected pipelines=("${alone[@]}" -O) pipeline text
    local -A was_run
    expected=$(behaviour "$1")
    text=$("$stil" opt "$1" 2>&1; echo "status $?")
    was_run[$text]=1
    for _ in $(seq $((3 * ${STIL_TEST_EFFORT:-1}))); do
        pipeline=
        for _ in 1 2 3 4 5 6 7; do
            pipeline+=,${passes[RANDOM % ${#passes[@]}]}
        done
        pipelines+=("-p=${pipeline#,}")
    done
    for pipeline in "${pipelines[@]}"; do
        text=$("$stil" opt "$1" --verify-each "$pipeline" 2>&1; echo "status $?")
        [ -z "${was_run[$text]-}" ] || continue
        was_run[$text]=1
        [ "$(behaviour "$1" --verify-each "$pipeline")" = "$expected" ] || ! echo "$pipeline" || return
    done
}

is_not_slowed() {
    (($(steps "$1" -O) * 100 <= $(steps "$1") * 105))
}

check 'the help lists the passes' test "${#passes[@]}" -ge 10
for program in "$SUITES"/bril/{benchmarks,interp}/*/*.bril; do
    read_bril_args "$program"
    check "${program#"$SUITES"/}" prints_its_out "$program" "$program"
    check "${program#"$SUITES"/} through text" survives_text "$program"
    check "${program#"$SUITES"/} after passes" survives_passes "$program"
    check "${program#"$SUITES"/} runs no longer with -O" is_not_slowed "$program"
done

declare -A causes=(
    [badconversion]='bad conversion'
    [call-nonvoid-return-nothing-error]='@add2 expects 1 result, found 0'
    [call-return-nothing-error]='@print4 expects 1 result, found 0'
    [call-return-wrong-type]='result 1 of @print4: expected i64, found bool'
    [call-void-return-error]='@print4 expects 0 results, found 1'
    [call-wrong-argument-types]='argument 1 of @add2: expected bool|must be assigned'
    [call-wrong-arity]='@addboth expects 2 arguments, found 3'
    [call-wrong-declared-type]='declared as int, but this gives bool'
    [divide_by_zero]='division by zero'
    [double_free]='freed already'
    [duplicate_function]='@f is defined twice'
    [duplicate_main]='@main is defined twice'
    [free_offset]='free a pointer at offset 1'
    [leak]='memory leak'
    [out_of_bounds]='out of bounds.*offset 2'
    [out_of_bounds_2]='out of bounds.*offset -1'
    [undefined-func]='@notafun is not defined'
    [uninit_read]='uninitialised'
    [wrong_write]='store: the value: expected i64, found bool'
)
for program in "$SUITES"/bril/errors/*.bril; do
    name=$(basename "$program" .bril)
    check "errors/$name" fails '[13]' "bril:[0-9]+:[0-9]+: error: .*(${causes[$name]:-.})" \
        "$stil" run "$program"
    check "errors/$name in native code" fails '[13]' 'bril:[0-9]+:[0-9]+: error: ' \
        "$stil" run "$program" --engine native
    args=()
    check "errors/$name after passes" survives_passes "$program"
done

# One loop, with the test in its header and the two cases in an if, and no jumps.
collatz_shape() {
    "$stil" opt "$SUITES/bril/benchmarks/core/collatz.bril" | grep -E '[{}]|break|continue' |
        tr -d ' \n'
}
check 'collatz reads as a loop' prints 'exportfunc@main(%x:i64){while{}%0do{if%even{}else{}}}' collatz_shape
finish
