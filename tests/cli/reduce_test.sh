#!/usr/bin/env bash
# `stil reduce`.
# shellcheck disable=SC2016
. tests/support/tap.sh

export TMPDIR=$work/tmp stil work
mkdir "$TMPDIR"
out=$work/out.stil

# reduces FILE COMMAND EXPECTED [OPTION...]: the result is that text, blank lines aside.
reduces() {
    "$stil" reduce "$1" --test "$2" -o "$out" "${@:4}" 2>"$work/log" && prints "$3" grep . "$out"
}
runs_at_most() {
    tail "$work/log"
    [ "$(sed -n 's/^done after \([0-9]*\) runs.*/\1/p' "$work/log")" -le "$1" ]
}
has() {
    echo "! grep -q '$1' {}"
}

cat >"$work/trap.stil" <<'END'
stil 1 base [target=cpu]
global @total: i64 = 0 [binding=1]
const data @text align 1 = "hello\0"
import func @puts(ptr) -> i32
func @square(%x: i64) -> i64 { %y = mul_i64 %x, %x; return %y }
export func @main(%n: i64) -> i64 {
  local $i: i64
  local $idle: f64
  %p = address_of<@text>
  call @puts(%p)
  'search: loop {
    $i = add_i64 $i, 1
    %s = call @square($i)
    set @total, %s
    'inner: scope {
      switch $i {
        case 1 { break 'inner }
        case 2 { %q = div_i64 7, %n [hot]; set @total, %q }
        default { break 'search }
      }
    }
  }
  return $i
}
END
cp "$work/trap.stil" "$work/copy.stil"
divides=$'stil 1 base\nfunc @main(%n: i64) -> i64 {\n  %q: i64 = div_i64 7, %n\n  return 0\n}'
check 'a trap is cut down to its operation' reduces "$work/trap.stil" '"$stil" run --max-steps 999 {} -- 0 2>&1 | grep -q zero && exit 9' "$divides"
check 'progress is shown' grep -Eq '^run [0-9]+: dropped symbols, [0-9]+ lines left$' "$work/log"
check 'every candidate verifies' reduces "$work/trap.stil" \
    "\"\$stil\" check {} || touch \"\$work/invalid\"; $(has div_i64)" "$divides"
check 'without exception' test ! -e "$work/invalid"
check 'the path is appended' reduces "$work/trap.stil" '! grep -q div_i64' "$divides"
check 'it may stand in quotes' reduces "$work/trap.stil" "! grep -q div_i64 '{}' \"{}\"" "$divides"
check 'another status is another failure' reduces "$work/trap.stil" 'grep -q div_i64 {} && exit 3; exit 4' "$divides"
check 'so is another signal' reduces "$work/trap.stil" 'grep -q div_i64 {} && kill -SEGV $$; kill -ABRT $$' "$divides"
check 'the command may spoil its file' reduces "$work/trap.stil" \
    'grep -q div_i64 {}; found=$?; echo junk >{}; mkdir -p {}.d/x; [ $found != 0 ]' "$divides"
check 'the input is as it was' cmp "$work/trap.stil" "$work/copy.stil"
check 'a case and an annotation that matter stay' reduces "$work/trap.stil" "$(has 'case 2') || $(has binding)" \
    $'stil 1 base\nglobal @total: i64 = 0 [binding=1]\nfunc @main(%n: i64) -> i64 {\n  switch 0 {\n    case 2 {\n    }\n  }\n  return 0\n}'

cat >"$work/chain.stil" <<'END'
stil 1 base
func @f(%x: i64) -> i64 {
  %a = add_i64 %x, 1
  loop {
    %b = mul_i64 3, %a
    %done = lt_i64 %b, 9
    if %done { break }
  }
  %c = neg_i64 %x
  %d = sub_i64 5, %c
  return %d
}
END
check 'operands stand for results, and code after a loop outlives it' reduces "$work/chain.stil" \
    "$(has 'mul_i64 3, %') || $(has 'sub_i64 5, %')" \
    $'stil 1 base\nfunc @f(%x: i64) -> i64 {\n  %b: i64 = mul_i64 3, %x\n  %d: i64 = sub_i64 5, %x\n  return %d\n}'

# ---- Other ILs and forms ----

cat >"$work/sum.bril" <<'END'
@twice(x: int): int {
  y: int = add x x;
  ret y;
}
@main(n: int) {
  one: int = const 1;
  two: int = call @twice one;
  big: bool = lt n two;
  br big .divide .done;
.divide:
  q: int = div two n;
  print q;
.done:
  print two;
}
END
bril_traps() {
    "$stil" reduce "$work/sum.bril" --test '"$stil" run {} -- 0' && cat "$work/sum.reduced.stil" &&
        fails 3 'division by zero' "$stil" run "$work/sum.reduced.stil" -- 0 &&
        [ "$(grep -c . "$work/sum.reduced.stil")" = 4 ]
}
check 'Bril, to a file beside it' bril_traps

"${CC:-cc}" -std=c11 -shared -fPIC -Iinclude -iquote examples/complex examples/complex/complex.c -o "$work/complex.so"
only_conj() {
    "$stil" reduce --load "$work/complex.so" examples/complex/mandelbrot.stil --test "$(has conj)" -o "$out" &&
        "$stil" check --load "$work/complex.so" "$out" && cat "$out" && [ "$(grep -c . "$out")" = 5 ] && grep -q conj "$out"
}
check "a plug-in's IL" only_conj

stays_wasm() {
    "$stil" opt examples/orbit.stil --emit wasm -o "$work/orbit.wasm" &&
        "$stil" reduce "$work/orbit.wasm" --test 'head -c 4 {} | grep -qa asm && "$stil" opt {} | grep -q sqrt && exit 5' &&
        "$stil" opt "$work/orbit.reduced.wasm" | tee "$out" && grep -q sqrt "$out" && [ "$(grep -c . "$out")" -le 5 ]
}
check 'WebAssembly stays WebAssembly' stays_wasm
from_a_pipe() {
    "$stil" reduce - --test "$(has div_i64)" <"$work/trap.stil" | grep .
}
check 'standard input goes to standard output' prints "$divides" from_a_pipe

# ---- The number of runs ----

{
    echo 'stil 1 base'
    for ((i = 0; i < 500; i++)); do echo "func @f$i(%x: i64) -> i64 { %y = add_i64 %x, $i; return %y }"; done
    echo 'func @main(%n: i64) -> i64 { %c = lt_i64 %n, 0'
    for ((i = 0; i < 500; i++)); do echo "if %c { call @f$i(%n) }"; done
    for ((i = 0; i < 100; i++)); do echo 'if %c { neg_i64 %n } else { if %c {'; done
    echo '%q = div_i64 7, %n'
    for ((i = 0; i < 100; i++)); do echo $'}\nneg_i64 %n }'; done
    echo 'return 0 }'
} >"$work/large.stil"
check 'one operation among 500 functions and 700 statements' reduces "$work/large.stil" "$(has div_i64)" "$divides"
check 'takes few runs' runs_at_most 60

# ---- Time, and being stopped ----

printf 'stil 1 base\nfunc @f() { }\nfunc @g() { }\n' >"$work/two.stil"
only_f=$'stil 1 base\nfunc @f() {\n}'
hang='sleep 600 & echo $! >>"$work/sleepers"; wait'
check 'a run that does not end is cut short' reduces "$work/two.stil" "grep -q @f {} && exit 1; $hang" "$only_f"
check 'a hang may be the failure' reduces "$work/two.stil" "grep -q @f {} || exit 1; $hang" "$only_f" --timeout 0.3

# The command sends the signal, once the functions beside @main have gone.
stopped_by() {
    local status=0
    env --default-signal "$stil" reduce "$work/trap.stil" -o "$out" --test \
        "grep -q square \"\$work/out.stil\" || [ ! -s \"\$work/out.stil\" ] || { kill -$1 \$PPID; $hang; }; $(has div_i64)" \
        2>"$work/log" || status=$?
    cat "$work/log"
    [ "$status" = "$2" ] && grep -q '^stopped after' "$work/log" && "$stil" check "$out" && grep -q div_i64 "$out" &&
        grep -q switch "$out" && ! grep -q square "$out"
}
rm "$out"
check 'Ctrl-C leaves the best so far' stopped_by INT 130
rm "$out"
check 'and so does SIGTERM' stopped_by TERM 143

none_sleeps() {
    local pid
    while read -r pid; do
        ! grep -qs '^State:.[RS]' "/proc/$pid/status" || return
    done <"$work/sleepers"
}
check 'no process is left' none_sleeps
check 'and no file' prints '' ls -A "$TMPDIR"

# ---- Misuse ----

# refuses STATUS PATTERN ARG...: and writes nothing.
refuses() {
    fails "$1" "$2" "$stil" reduce -o "$work/never.stil" "${@:3}" && [ ! -e "$work/never.stil" ]
}
check 'no command' refuses 2 'needs a command that fails' "$work/two.stil"
check 'one that succeeds' refuses 1 'the command succeeds on .*two.stil' "$work/two.stil" --test true
check 'one that does not exist' refuses 1 'could not run the command' "$work/two.stil" --test ./no-such-command
check 'one that needs the Bril itself' refuses 1 'status 1 on .*sum.bril, but exits with status 0 .* text form' \
    "$work/sum.bril" --test "$(has '^.divide:')"
check 'bad input' refuses 1 'README.md:.*error' README.md --test false
for seconds in 0 -1 1s nan inf; do
    check "--timeout $seconds" refuses 2 'expected seconds above 0' "$work/two.stil" --test false --timeout "$seconds"
done
check 'Bril as the output' fails 2 'cannot write Bril' "$stil" reduce "$work/sum.bril" --test false -o "$work/sum.bril"
check 'a command that always fails' fails 0 'warning: .* on an empty module' "$stil" reduce "$work/two.stil" --test false -o "$out"
ln -s copy.stil "$work/copy.reduced.stil"
check 'the input is not replaced through a link' fails 2 'is the input' "$stil" reduce "$work/copy.stil" --test false
out=$work/copy.stil
check 'but is if -o names it' reduces "$out" "$(has div_i64)" "$divides"
finish
