#!/usr/bin/env bash
# --load, and what it refuses.
. tests/support/tap.sh

# plugin NAME: builds NAME.so from standard input.
plugin() {
    cat >"$work/$1.c" && "${CC:-cc}" -std=c11 -shared -fPIC -Iinclude -iquote "$work" "$work/$1.c" -o "$work/$1.so"
}

# with_table NAME ENTRIES [CALL]: a plug-in with an IL of that name and table.
with_table() {
    echo "$2" >"$work/$1.def"
    plugin "$1" <<END
#define STIL_IL $1
#define STIL_WITH_BASE
#define STIL_TABLE_1 "$1.def"
#define STIL_IMPLEMENT
#include <stil/functor.h>
STIL_PLUGIN(registry) { ${3:-stil_register_il(registry, $1_il())}; }
END
}

twice='STIL_OP(twice, OUT(i64), IN((i64, a)), ATTRS(), PURE, C(2 * a), "Doubles.")'
printf 'stil 1 mine\nfunc @f(%%x: i64) -> i64 {\n  %%y = twice %%x\n  return %%y\n}\n' >"$work/f.stil"
with_table mine "$twice"
plugin counter <<'END'
#include <stil/stil.h>
static bool count(stil_func *f, void *user) { (void)user; printf("@%s\n", stil_name(f)); return false; }
static const stil_pass pass = {.name = "list", .run_func = count};
STIL_PLUGIN(registry) { stil_register_pass(registry, &pass); }
END
mine=(--load "$work/mine.so")
check 'two plug-ins, one with a pass' prints $'@f\n42' "$stil" run "${mine[@]}" --load="$work/counter.so" -p list "$work/f.stil" -- 21
check 'the help lists the pass' grep -q '^  list' <("$stil" --load "$work/counter.so" --help)
check 'the same one twice' prints 42 "$stil" run "${mine[@]}" "${mine[@]}" "$work/f.stil" -- 21
check 'an unknown IL' fails 1 "f.stil:1:8: error: there is no IL called 'mine'.*plug-in" "$stil" check "$work/f.stil"
check 'an unknown IL to list' fails 2 "no IL called 'mine'" "$stil" ops mine
check 'an operator needs no lowering' prints 42 "$stil" run "${mine[@]}" -p lower "$work/f.stil" -- 21
check 'nor to be compiled' prints 42 "$stil" run "${mine[@]}" --engine native "$work/f.stil" -- 21

check 'a missing file' fails 1 'cannot load .*nope.so.*No such file' "$stil" ops --load nope.so
check 'a file that is no library' fails 1 'cannot load .*README.md' "$stil" ops --load README.md
echo 'int unrelated;' | plugin plain
check 'a library that is no plug-in' fails 1 'plain.so: it is not a plug-in' "$stil" ops --load "$work/plain.so"

plugin future <<'END'
#include <stil/stil.h>
#undef STIL_INTERFACE_VERSION
#define STIL_INTERFACE_VERSION 99
void stil_of_the_future(void);
STIL_PLUGIN(registry) { (void)registry; stil_of_the_future(); }
END
check 'another version' fails 1 'future.so: it was built for version 99 .* this is version 2' "$stil" ops --load "$work/future.so"

plugin doubled <<'END'
#include <stil/stil.h>
static const stil_op_desc first = {"blur", "", "filters.def"}, second = {"blur", "", "effects.def"};
static const stil_op_desc *const ops[] = {&first, &second};
static const stil_il il = {STIL_IL_VERSION, "doubled", ops, 2};
STIL_PLUGIN(registry) { stil_register_il(registry, &il); }
END
check 'a duplicate operator' fails 1 'has the operator blur twice: in the tables filters and effects' \
    "$stil" ops --load "$work/doubled.so"
cp "$work/mine.so" "$work/again.so"
check 'a duplicate IL' fails 1 'again.so: there is an IL called mine already' "$stil" ops "${mine[@]}" --load "$work/again.so"

with_table mistyped "$twice
STIL_REWRITE(halve, twice(x), add_f64(x, x), NONE)"
check 'a rule with a wrong type' fails 1 'mistyped.def:2: the rule halve: expected i64, found add_f64' \
    "$stil" ops --load "$work/mistyped.so"
with_table wrong "$twice
STIL_REWRITE(square, twice(x), mul_i64(x, x), NONE)"
check 'a rule that is false' fails 1 'wrong.def:2: error: the rule square: it is wrong with x = 1: .* gives 2, and .* gives 1' \
    "$stil" rules --load "$work/wrong.so"

with_table own 'STIL_OP(nth, OUT(i32), IN((ptr, p), (i32, i)), ATTRS(), READS, C(((const int32_t *)p)[i]), "Reads.")
STIL_OP(refuse, OUT(), IN((i32, n)), ATTRS(), MAY_TRAP, TRAP_IF(n == 7, 300), "Checks.")'
own=(--load "$work/own.so")
cat >"$work/loop.stil" <<'END'
stil 1 own
export func @f(%p: ptr, %n: i32) -> i32 {
  local $i: i32; local $s: i32
  while [vectorize] { %more = lt_i32 $i, %n } %more do { %x = nth %p, $i; $s = add_i32 $s, %x; $i = add_i32 $i, 1 }
  return $s
}
END
check 'a loop with an operator that must be lowered' fails 0 'loop.stil:4:3: note: this loop is decided after lowering' \
    "$stil" opt "${own[@]}" -O --explain-loops "$work/loop.stil" -o "$work/loop.o"
check 'is refused where it stays' fails 1 'loop.stil:4:3: error: this loop cannot be vectorised: nth' \
    "$stil" opt "${own[@]}" -O --emit c "$work/loop.stil"
with_table dot 'STIL_PRELUDE(static inline float dot_of(const float *p, int64_t n) {
    float sum = 0; for (int64_t i = 0; i < n; i++) sum += p[i] * p[i]; return sum; })
STIL_OP(dot, OUT(f32), IN((ptr, p), (i64, n)), ATTRS(), READS, C(dot_of(p, n)), "Adds squares.")'
dot_with() {
    printf 'stil 1 dot\nexport func @f(%%p: ptr, %%n: i64) -> f32 %s { %%x = dot %%p, %%n; return %%x }\n' "$1" |
        "$stil" opt --load "$work/dot.so" -p lower,optimize --explain-loops -
}
check "the functions of a meaning have the operation's freedoms" fails 0 'is vectorised' dot_with '[reassociate]'
check 'and no others' fails 0 'must be combined in order' dot_with ''
printf 'stil 1 own\nfunc @f(%%v: simd<i32, 4>) {\n  refuse %%v\n}\n' >"$work/lanes.stil"
check 'an operator with no result takes no vectors' fails 1 'needs a result' "$stil" check "${own[@]}" "$work/lanes.stil"
finish
