#!/usr/bin/env bash
# Output that cannot be written, or is not to be: an error, and what was there stays whole.
# shellcheck disable=SC2016
. tests/support/tap.sh

export TMPDIR=$work/tmp
folder=$work/out kept=$work/out/kept
mkdir "$TMPDIR" "$folder"
echo precious >"$kept"

# In every form, it is larger than a stream's buffer.
large=$work/large.stil
{
    echo 'stil 1 base'
    for ((i = 0; i < 400; i++)); do echo "export func @f$i(%x: i64) -> i64 { %y = mul_i64 %x, $i; return %y }"; done
} >"$large"
printf 'stil 1 base\nfunc @f() {\n  oops\n}\n' >"$work/bad.stil"

cat >"$work/faulty.c" <<'END'
#include <signal.h>
#include <stil/lower.h>
static bool stop(stil_expansion *x) { (void)x; return raise(SIGTERM); }
#define STIL_IL faulty
#define STIL_WITH_BASE
#define STIL_TABLE_1 "faulty.def"
#define STIL_IMPLEMENT
#include <stil/functor.h>
static bool fail(stil_func *f, void *user) { (void)user; stil_error(f, (stil_pos){0}, "it gives up"); return false; }
static const stil_pass pass = {.name = "fail", .run_func = fail};
STIL_PLUGIN(registry) { stil_register_pass(registry, &pass); stil_register_il(registry, faulty_il()); }
END
cat >"$work/faulty.def" <<'END'
STIL_OP(stuck, OUT(), IN(), ATTRS(), WRITES, NONE, "Has no lowering.")
STIL_OP(stop, OUT(), IN(), ATTRS(), WRITES, LOWER(stop), "Raises a signal as it is lowered.")
END
"${CC:-cc}" -std=c11 -shared -fPIC -Iinclude -iquote "$work" "$work/faulty.c" -o "$work/faulty.so"
faulty=(--load "$work/faulty.so")
for op in stuck stop; do
    printf 'stil 1 faulty\nexport func @f() { %s }\n' "$op" >"$work/$op.stil"
done

# harmless STATUS PATTERN COMMAND...: it fails so, and leaves the output's folder as it was, and TMPDIR empty.
harmless() {
    rm -rf "$work/before" && cp -r "$folder" "$work/before" && fails "$@" && diff -r "$work/before" "$folder" &&
        prints '' ls -A "$TMPDIR"
}

# with_room KIB COMMAND...: the messages go through a pipe, which the limit spares.
with_room() (
    set -o pipefail
    (ulimit -f "$1" && exec "${@:2}") 2>&1 | cat >&2
)
to_full_disk() {
    "$@" >/dev/full
}
to_closed_file() {
    "$@" >&-
}
# to_closed_pipe DEFAULT|IGNORE COMMAND...: with that said of SIGPIPE.
to_closed_pipe() {
    perl -e 'pipe my $r, my $w; close $r; open STDOUT, ">&", $w; $SIG{PIPE} = shift; exec @ARGV' -- "$@"
}

# ends_as_cat COMMAND...: by SIGPIPE and without an error, or with one if that signal is ignored.
ends_as_cat() {
    local status=0
    to_closed_pipe DEFAULT "$@" 2>"$work/said" || status=$?
    [ $status = 141 ] && ! grep error "$work/said" && prints '' ls -A "$TMPDIR" &&
        harmless 1 'cannot write .*: Broken pipe' to_closed_pipe IGNORE "$@"
}

# survives NAME ARG...: the command, which takes -o, under every fault.
survives() {
    local name=$1
    shift
    check "$name: no room" harmless 1 'cannot write .*: File too large' with_room 0 "$stil" "$@" -o "$kept"
    check "$name: room for a part" harmless 1 'cannot write .*: File too large' with_room 1 "$stil" "$@" -o "$kept"
    check "$name: nor is a new file left" harmless 1 'File too large' with_room 1 "$stil" "$@" -o "$folder/new"
    check "$name: -o a full disk" harmless 1 'cannot write /dev/full: No space left' "$stil" "$@" -o /dev/full
    check "$name: -o a missing folder" harmless 1 'cannot write .*no/file: No such file' "$stil" "$@" -o "$folder/no/file"
    check "$name: -o a folder" harmless 1 'cannot write .*out: Is a directory' "$stil" "$@" -o "$folder"
    check "$name: a full disk" harmless 1 'cannot write standard output: No space left' to_full_disk "$stil" "$@" -o -
    check "$name: a closed pipe" ends_as_cat "$stil" "$@" -o -
    check "$name: a closed file" harmless 1 'cannot write standard output: Bad file' to_closed_file "$stil" "$@" -o -
}

for form in text c c-header llvm wasm dot html; do
    survives "$form" opt "$large" --emit "$form"
    check "$form: a little, to a full disk" harmless 1 'No space left' to_full_disk "$stil" opt examples/gcd.stil --emit "$form"
    check "$form: bad input" harmless 1 'bad.stil:3:3: error' "$stil" opt "$work/bad.stil" --emit "$form" -o "$kept"
    check "$form: a pass that fails" harmless 1 'error: .*it gives up' "$stil" opt "${faulty[@]}" -p dce,fail "$large" --emit "$form" -o "$kept"
done
for form in c llvm wasm; do
    check "$form: a back end that fails" harmless 1 'error: .*stuck' "$stil" opt "${faulty[@]}" "$work/stuck.stil" --emit "$form" -o "$kept"
    check "$form: a signal" harmless 143 '' env --default-signal sh -c '"$@" || { s=$?; echo stopped >&2; exit $s; }' sh \
        "$stil" opt "${faulty[@]}" "$work/stop.stil" --emit "$form" -o "$kept"
done
survives ops ops
survives reduce reduce "$large" --test false
check 'ops -o' cmp doc/ops/base.md <("$stil" ops -o "$work/base.md" && cat "$work/base.md")
check 'rules: a full disk' fails 1 'No space left' to_full_disk "$stil" rules image
check '--help: a closed pipe' ends_as_cat "$stil" --help

printf 'stil 1 base\nimport func @putchar(i32) -> i32\nfunc @main() { loop { call @putchar(33) } }\n' >"$work/yes.stil"
printf '@main {\n  a: int = const 1;\n.again:\n  print a;\n  jmp .again;\n}\n' >"$work/yes.bril"
for program in yes.stil yes.bril; do
    check "$program ends at a closed pipe" ends_as_cat timeout 20 "$stil" run "$work/$program"
done

trace_is_cut_off() {
    local status=0
    to_closed_pipe DEFAULT sh -c 'exec "$@" 2>&1' sh "$stil" "$@" -o "$work/traced.stil" || status=$?
    [ $status = 141 ] && prints '' ls -A "$TMPDIR"
}
check 'a trace ends at a closed pipe' trace_is_cut_off opt "$large" -O --print-after all
check 'and so does the progress of reduce' trace_is_cut_off reduce "$large" --test false

without_messages() {
    "$stil" reduce examples/gcd.stil --test '! grep -q rem_i64' -o "$work/quiet.stil" 2>&- && "$stil" check "$work/quiet.stil"
}
check 'messages do not stray into the output when standard error is closed' without_messages

# The disk fills after the first results have been saved.
fills_later() {
    fails 1 'cannot write .*File too large' "$stil" reduce "$large" -o "$work/late.stil" --test \
        'grep -q @f0 {} && grep -q @f399 {} || { prlimit --pid $PPID --fsize=2000:; exit 0; }; exit 1' &&
        "$stil" check "$work/late.stil" && grep -q @f399 "$work/late.stil"
}
check 'reduce keeps the best that it could write' fills_later

"$stil" gen tests/cli/sample.spec -o "$folder"
{ cat tests/cli/sample.spec && echo 'More : : 1 : 1'; } >"$work/sample.spec"
for room in 0 1; do
    check "gen: room for $room KiB" harmless 1 'cannot write .*File too large' with_room "$room" "$stil" gen "$work/sample.spec" -o "$folder"
done
check 'gen: a file for a folder' harmless 1 'cannot (write|make) .*Not a directory' "$stil" gen "$work/sample.spec" -o "$kept"
last_file_is_a_device() {
    ln -sf /dev/full "$folder/GNUmakefile" && cp -a "$folder" "$work/linked" &&
        fails 1 'cannot write .*GNUmakefile: it is not a regular file' "$stil" gen "$work/sample.spec" -o "$folder" &&
        diff -r --no-dereference "$work/linked" "$folder"
}
check 'gen: no file is replaced if the last cannot be' last_file_is_a_device
finish
