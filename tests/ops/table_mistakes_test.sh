#!/usr/bin/env bash
# A mistake in a table: the first error is at its entry and says what is wrong, and little follows.
. tests/support/tap.sh

cat >"$work/il.c" <<'END'
#define STIL_IL one
#define STIL_TABLE_1 "my.def"
#define STIL_IMPLEMENT
#include <stil/functor.h>
END

# compile ENTRY COMPILER...: compiles a table whose third line is the entry.
compile() {
    printf '%s\n\n%s\n' 'STIL_TYPE(v, double, NONE, "") STIL_OP(id, OUT(v), IN((v, a)), ATTRS(), PURE, C(a), "")' \
        "$1" >"$work/my.def"
    LC_ALL=C "${@:2}" -Wall -Wextra -Wshadow -pedantic -Iinclude "-I$work" -fsyntax-only "$work/il.c" 2>"$work/errors"
}

# refuses WORDS LINES ENTRY COMPILER...
refuses() {
    ! compile "${@:3}" && cat "$work/errors" && grep -m 1 'error:' "$work/errors" | grep -F 'my.def:3:' | grep -qF -- "$1" &&
        [ "$(wc -l <"$work/errors")" -le "$2" ]
}

accepts() {
    compile "$@" -Werror || ! cat "$work/errors"
}

compilers=('25 gcc -std=c11' '50 clang -std=c11')
good='STIL_OP(f, OUT(f64, i32), IN((ptr, p), (i32, i), (many, rest)), ATTRS((int, k)), READS, TRAP_IF(!p, 300) LOADS(p, i * k, 8) C(((const double *)p)[i], i), "")'
for compiler in 'gcc -std=c11' 'clang -std=c11' 'g++ -x c++' 'clang++ -x c++'; do
    read -ra command <<<"$compiler"
    check "${command[0]} takes a good entry" accepts "$good" "${command[@]}"
    check "${command[0]} names a wrong type" refuses 'the operator f: i65 is no type' 50 \
        'STIL_OP(f, OUT(i64), IN((i65, a)), ATTRS(), PURE, C(1), "")' "${command[@]}"
    check "${command[0]} names a missing field" refuses 'the operator "f": expected ATTRS(...)' 50 \
        'STIL_OP(f, OUT(i64), IN(), PURE, C(1), "")' "${command[@]}"
done

while IFS='|' read -r words entry; do
    for compiler in "${compilers[@]}"; do
        read -ra command <<<"$compiler"
        check "${command[1]}: $entry" refuses "$words" "${command[0]}" "$entry" "${command[@]:1}"
    done
done <<'END'
operator f: double is no type|STIL_OP(f, OUT(i64), IN((double, a)), ATTRS(), PURE, C(a), "")
operator f: real is no type|STIL_OP(f, OUT(real), IN(), ATTRS(), PURE, C(1), "")
"f": void * is a C type|STIL_OP(f, OUT(i64), IN((void *, a)), ATTRS(), PURE, C(1), "")
"f": float is no kind of attribute|STIL_OP(f, OUT(i64), IN(), ATTRS((float, k)), PURE, C(1), "")
"f": expected OUT(...)|STIL_OP(f, IN((i64, a)), OUT(i64), ATTRS(), PURE, C(1), "")
"f": expected OUT(...) and a comma|STIL_OP(f, OUT(i64) IN(), ATTRS(), PURE, C(1), "")
"f": expected IN(...)|STIL_OP(f, OUT(i64), ATTRS(), PURE, C(1), "")
"f": expected ATTRS(...)|STIL_OP(f, OUT(i64), IN(), PURE, C(1), "")
"f": expected traits|STIL_OP(f, OUT(i64), IN(), ATTRS(), C(1), PURE, "")
"f": a result is a type alone|STIL_OP(f, OUT((i64, r)), IN(), ATTRS(), PURE, C(1), "")
"f": an operand is a type and a name|STIL_OP(f, OUT(i64), IN(i64), ATTRS(), PURE, C(1), "")
"f": an attribute is a kind and a name|STIL_OP(f, OUT(i64), IN(), ATTRS((int)), PURE, C(1), "")
"f": a list has at most 16|STIL_OP(f, OUT(v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v), IN(), ATTRS(), PURE, NONE, "")
and found a + 1|STIL_OP(f, OUT(i64), IN((i64, a)), ATTRS(), PURE, a + 1, "")
and found + 1|STIL_OP(f, OUT(i64), IN((i64, a)), ATTRS(), PURE, C(a) + 1, "")
and found TRAPIF(a, 1)|STIL_OP(f, OUT(i64), IN((i64, a)), ATTRS(), PURE, TRAPIF(a, 1) C(a), "")
"f": expected NONE or clauses with no commas|STIL_OP(f, OUT(i64), IN((i64, a)), ATTRS(), PURE, TRAP_IF(a, 1), C(a), "")
and then a doc string|STIL_OP(f, OUT(i64), IN(), ATTRS(), PURE, C(1))
"f": it has too many fields|STIL_OP(f, OUT(i64), IN(), ATTRS(), PURE, C(1), "", "")
operator f: its last field must be a doc string|STIL_OP(f, OUT(i64), IN(), ATTRS(), PURE, C(1), 7)
"f": one of its clauses belongs to another kind|STIL_OP(f, OUT(i64), IN(), ATTRS(), PURE, WHEN(1) C(1), "")
"f": C(...) needs one expression for each result|STIL_OP(f, OUT(i64, i64), IN(), ATTRS(), PURE, C(1), "")
TRAP_IF must come before C|STIL_OP(f, OUT(i64), IN((i64, a)), ATTRS(), PURE, C(1 / a) TRAP_IF(!a, 2), "")
LOADS and STORES must come before C|STIL_OP(f, OUT(i64), IN((ptr, p)), ATTRS(), READS, C(*(char *)p) LOADS(p, 1), "")
"f": LOADS and STORES take|STIL_OP(f, OUT(i64), IN((ptr, p)), ATTRS(), READS, LOADS(p) C(1), "")
"f": LOADS and STORES take|STIL_OP(f, OUT(i64), IN((ptr, p)), ATTRS(), READS, LOADS((char *)p + 1, 1) C(1), "")
a ptr operand, which p is not|STIL_OP(f, OUT(i64), IN((i64, p)), ATTRS(), READS, LOADS(p, 1) C(1), "")
strlen must be a stil_type_rule|STIL_OP(f, OUT(i64), IN(), ATTRS(), PURE, RULE(strlen) C(1), "")
strlen must be a stil_evaluator|STIL_OP(f, OUT(i64), IN(), ATTRS(), PURE, EVAL(strlen), "")
PUER|STIL_OP(f, OUT(i64), IN(), ATTRS(), PUER, C(1), "")
undeclared|STIL_OP(f, OUT(i64), IN((i64, a)), ATTRS(), PURE, C(a + z), "")
type "w": expected NONE or clauses|STIL_TYPE(w, double, "")
type w: its default|STIL_TYPE(w, double, DEFAULT(*"x"), "")
type w: a type can be aligned|STIL_PRELUDE(typedef struct { _Alignas(64) char c; } wide;) STIL_TYPE(w, wide, NONE, "")
item "i": expected ATTRS(...)|STIL_ITEM(i, "")
item "i": expected a doc string|STIL_ITEM(i, ATTRS())
rule "r": expected a pattern, a replacement|STIL_REWRITE(r, id(k), k)
rule r: int is no type|STIL_REWRITE(r, id(k), k, GIVEN(int, k))
rule r: real is no type|STIL_REWRITE(r, id(k), n, LET(real, n, 1))
rule "r": one of its clauses belongs|STIL_REWRITE(r, id(k), k, C(1))
END
finish
