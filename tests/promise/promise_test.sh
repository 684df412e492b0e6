#!/usr/bin/env bash
# The declarations, operators and options that released programs use are still there, and the files
# that a release wrote open whole.  clients_test.sh runs whole programs.
. tests/support/tap.sh

here=tests/promise

api_compiles() {
    {
        cat <<'END'
#include <stil/array.h>
#include <stil/base.h>
#include <stil/bril.h>
#include <stil/closure.h>
#include <stil/image.h>
#include <stil/tensor.h>
#include <stil/wasm.h>
#define SAME(name, a, b) _Static_assert(__builtin_types_compatible_p(a, b), #name " has another type");
#define FUNCTION(name, type) SAME(name, __typeof__(name), type)
#define TYPE(name, type) SAME(name, name, type)
#define NAME(name) _Static_assert(sizeof(name *), "");
#define SIZE(name, size) _Static_assert(sizeof(name) == size, #name " has another size");
#define FIELD(name, field, offset, type) SAME(field, __typeof__(((name *)0)->field), type) \
    _Static_assert(offsetof(name, field) == offset, #field " has moved in " #name);
#define CONSTANT(name, value) _Static_assert(name == value, #name " has another value");
END
        sed 's/^MACRO(\(.*\))$/#ifndef \1\n#error \1 is gone\n#endif/' "$here/api.txt"
    } | "${CC:-cc}" -std=c11 -Iinclude -fsyntax-only -x c -
}

listed_functions() {
    sed -n 's/^FUNCTION(\(stil_\w*\|\w*_il\),.*/\1/p' "$here/api.txt" | sort
}

# Those that only the stock tables and the functor call are free to change.
exported_functions() {
    nm -D --defined-only "$BUILD/libstil.so" | awk '$3 !~ /^(_|stil_stock_|stil_pp_)/ { print $3 }' | sort
}

# A test may call a function by its typed name, which has another prefix.
untested_functions() {
    cat tests/*/*.[ch] tests/support/*/*.[ch] tests/*/*.cpp | grep -oE '\b(stil|base|closure|higher|paint|tensor)_\w+|\b\w+_il\b' |
        sed -E '/^[a-z]+_il$/! s/^[a-z]+_/stil_/' | sort -u >"$work/named"
    listed_functions | comm -23 - "$work/named"
}

operators() {
    for il in base tensor image closure bril wasm array; do
        # shellcheck disable=SC2016
        "$stil" ops "$il" | sed -n 's/^| `\([a-z_0-9]*[(<][^`]*\)` |.*/'"$il"' \1/p'
    done
}

command_line() {
    "$stil" --help | sed -nE 's/^(usage:)? +(stil [a-z]+).*/\2/p; s/^  (-?-?[a-zA-Z][a-z-]*) .*/\1/p'
}

clauses_load() {
    "${CC:-cc}" -std=c11 -shared -fPIC -Iinclude -iquote "$here" -x c - -o "$work/clauses.so" <<'END' &&
#include <stil/stil.h>
static bool as_i32(stil_expansion *x) { return !x; }
#define STIL_IL clauses
#define STIL_TABLE_1 "clauses.def"
#define STIL_IMPLEMENT
#include <stil/functor.h>
STIL_PLUGIN(registry) { stil_register_il(registry, clauses_il()); }
END
        "$stil" ops --load "$work/clauses.so" | grep -q 'poke(p: ptr).* may_trap writes pinned'
}

none() {
    ! "$@" | grep .
}

missing_from() {
    "$2" | grep -Fxvf - "$here/$1"
}

check 'the headers declare what api.txt lists' api_compiles
check 'the library exports what it lists, and no more' diff <(listed_functions) <(exported_functions)
check 'a test calls each function' none untested_functions
check 'no operator has gone or changed' none missing_from operators.txt operators
check 'no command, option or pass has gone' none missing_from command.txt command_line
check 'a table with the rarer clauses loads' clauses_load
check 'the samples, and the tables that stand for those of users, are unchanged' \
    sha256sum --quiet -c "$here/frozen.sha256"

# every.stil is in an IL of the tests; tests/printers/text_test.c reads it.
for name in bril closure image tensor vectors wasm; do
    check "$name.stil opens whole" cmp "$here/text/$name.stil" <("$stil" opt "$here/text/$name.stil")
done
check 'positions.stil opens whole' cmp "$here/text/positions.stil" <("$stil" opt --positions "$here/text/positions.stil")
check 'typed.stil opens whole' cmp "$here/text/typed.printed" <("$stil" opt "$here/text/typed.stil")
check 'typed.stil means the same' prints $'9\n0.5\n0' "$stil" run "$here/text/typed.stil" -- 5
check 'bril.stil means the same' prints '7 0.50000000000000000 é true' "$stil" run "$here/text/bril.stil" -- 7
check 'closure.stil means the same' prints 3 "$stil" run "$here/text/closure.stil" --entry f -- 1
finish
