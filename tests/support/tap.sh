# shellcheck shell=bash
# What the shell tests share.  They run from the top of the tree, and end by calling `finish`.

BUILD=${BUILD:-$PWD/build}
SUITES=${SUITES:-$PWD/../shared}
stil=$BUILD/stil
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
tests_run=0

# check NAME COMMAND...: passes if the command succeeds, and otherwise shows what it printed.
check() {
    local name=$1
    shift
    tests_run=$((tests_run + 1))
    if "$@" >"$work/check.log" 2>&1; then
        echo "ok $tests_run - $name"
    else
        echo "not ok $tests_run - $name"
        head -n 40 "$work/check.log" | sed 's/^/# /' >&2
    fi
}

skip() {
    tests_run=$((tests_run + 1))
    echo "ok $tests_run # SKIP $1"
}

finish() {
    echo "1..$tests_run"
}

# prints TEXT COMMAND...: the command succeeds, and prints exactly the text.
prints() {
    local expected=$1 found
    shift
    found=$("$@") && diff <(echo "$expected") <(echo "$found")
}

# fails STATUS PATTERN COMMAND...: the command ends with a status that matches the glob, and its
# standard error matches the extended regular expression.
fails() {
    local expected=$1 pattern=$2 status=0
    shift 2
    "$@" >/dev/null 2>"$work/stderr" || status=$?
    echo "status $status"
    cat "$work/stderr"
    # shellcheck disable=SC2053
    [[ $status == $expected ]] && grep -Eq -- "$pattern" "$work/stderr"
}

# listing_with PAGE WORDS: the first block of code on a page that has those words.
listing_with() {
    awk -v words="$2" '/^```/ { if (index(text, words)) { printf "%s", text; found = 1; exit } text = ""; inside = !inside; next }
        inside { text = text $0 "\n" } END { exit !found }' "$1"
}

# Sets `args` to those on the ARGS line of a Bril program.
read_bril_args() {
    read -ra args < <(sed -n 's/\r//g; s/^# \{0,1\}ARGS://p' "$1" | head -n 1) || args=()
}

# steps ARG...: how many steps `stil run` takes with these options, given `args`.
steps() {
    "$stil" run --count "$@" -- "${args[@]}" 2>&1 >/dev/null | sed -n 's/^executed: //p'
}

pass_names() {
    "$stil" --help | sed -n '/^passes:/,/^$/s/^  \([a-z-]*\) .*/\1/p'
}

# compiles_bril FORM COMPILER...: each public Bril program, written in that form with and without -O,
# is compiled and run.  It must print what it should, or trap if the interpreter does.
compiles_bril() {
    local program
    if [ ! -d "$SUITES/bril" ]; then
        skip "there are no Bril programs in $SUITES"
        return
    fi
    for program in "$SUITES"/bril/{benchmarks,interp}/*/*.bril; do
        read_bril_args "$program"
        check "${program#"$SUITES"/}" runs_compiled "$program" '' "$@"
        check "${program#"$SUITES"/} with -O" runs_compiled "$program" -O "$@"
    done
    args=()
    for program in "$SUITES"/bril/errors/*.bril; do
        "$stil" check "$program" 2>/dev/null || continue
        check "${program#"$SUITES"/}" fails 3 '^trap [0-9]+ [a-z_]+$' runs_compiled "$program" '' "$@"
    done
}

# passes_wasm_suite OPTIONS...: runs each script of WebAssembly's test suite on Node, once for each
# argument, with its modules passed through `stil opt` and those options.  With an empty argument,
# it has `stil check` refuse the bad modules instead.
passes_wasm_suite() {
    local script name options
    if [ ! -d "$SUITES/wasm-spec" ]; then
        skip "there is no WebAssembly suite in $SUITES"
        return
    fi
    for script in "$SUITES"/wasm-spec/*.wast; do
        name=$(basename "$script" .wast)
        check "$name converts" wast2json "$script" -o "$work/$name.json"
        for options; do
            # shellcheck disable=SC2086
            check "$name ${options:-refusals}" env BUILD="$BUILD" node tests/targets/wasm_spec.mjs "$work/$name.json" $options
        done
    done
}

runs_compiled() {
    local source=$work/program.${3/llvm/ll}
    "$stil" opt "$1" ${2:+"$2"} --emit "$3" -o "$source" && "${@:4}" "$source" -lm -o "$work/program" &&
        "$work/program" "${args[@]}" >"$work/out" && cmp "$work/out" "${1%.bril}.out"
}
