#!/usr/bin/env bash
# What the functor makes a compiler accept, and refuse.
. tests/support/tap.sh

read -ra cflags <<<"${CFLAGS:--O2}"
read -ra libs <<<"${LIBS:--lgc -lm -pthread}"
strict=(-Wall -Wextra -pedantic -Werror -Iinclude -I. "-I$work")

compile() {
    "${CC:-cc}" -std=c11 -Iinclude "-I$work" -fsyntax-only "$@"
}

cxx_client() {
    "${CXX:-c++}" -std=c++17 "${cflags[@]}" -O0 "${strict[@]}" tests/ops/client.cpp "$BUILD/libstil.a" \
        "${libs[@]}" -o "$work/client" && "$work/client" "$work/powers.c"
}
check 'a C++17 client' prints '278 0.5 base' cxx_client
powers_run() {
    echo 'int main(void) { return powers(2) != -1 || powers(1) != 64; }' >>"$work/powers.c" &&
        [ "$(grep -o ' \* ' "$work/powers.c" | wc -l)" -lt 100 ] &&
        "${CC:-cc}" "$work/powers.c" -lm -o "$work/powers" && "$work/powers"
}
check 'which optimises, and writes C that runs' powers_run

each_header_alone() {
    for header in include/stil/*.h; do
        [ "$header" = include/stil/functor.h ] ||
            echo "#include <${header#include/}>" | compile "${strict[@]}" -x c - || return
    done
}
check 'each header compiles alone' each_header_alone

good='STIL_OP(twice, OUT(i64), IN((i64, a)), ATTRS(), PURE, C(2 * a), "Doubles.")'
cat >"$work/two.h" <<'END'
#define STIL_IL one
#define STIL_TABLE_1 "my.def"
#define STIL_IMPLEMENT
#include <stil/functor.h>
#define STIL_IL two
#define STIL_TABLE_1 "my.def"
#include <stil/functor.h>
END

# using CODE: compiles the code in a function that has handles of two ILs.
using() {
    echo "$good" >"$work/my.def"
    printf '#include "two.h"\nvoid f(one_builder b, one_var x, two_var y)\n{\n%s;\n}\n' "$1" >"$work/use.c"
    compile "$work/use.c"
}
check 'the right call compiles' using 'one_return(b, one_op_twice(b, x))'
check 'a var of the wrong IL does not' fails 1 'use.c:4:.*error.*incompatible type' using 'one_op_twice(b, y)'
check 'nor in the core functions' fails 1 'use.c:4:.*error.*incompatible type' using 'one_return(b, y)'
check 'nor a generic handle' fails 1 'use.c:4:.*error.*incompatible type' using 'one_op_twice(b, x.raw)'
check 'too few operands do not' fails 1 'use.c:4:.*error.*too few' using 'one_op_twice(b)'
check 'too many operands do not' fails 1 'use.c:4:.*error.*too many' using 'one_op_twice(b, x, x)'

# with_entry ENTRY: compiles a table whose third line is the entry.
with_entry() {
    printf '%s\n\n%s\n' "$good" "$1" >"$work/my.def"
    head -n 4 "$work/two.h" | compile -x c -
}
check 'a compound literal is one expression' with_entry \
    'STIL_PRELUDE(typedef struct { float x, y; } v2;) STIL_TYPE(v, v2, NONE, "")
     STIL_OP(f, OUT(v), IN((f32, x)), ATTRS(), PURE, C((v2){x, x}), "")'
check 'a name used twice points at its line' fails 1 'my\.def:3:' with_entry \
    'STIL_OP(twice, OUT(i64), IN(), ATTRS(), PURE, C(1), "")'

# With x = 1 + 2^-30, x * x - (1 + 2^-29) is 0 when rounded twice, and 2^-60 when fused.
unfused() {
    echo 'STIL_OP(f, OUT(f64), IN((f64, a), (f64, b)), ATTRS(), PURE, C(a * a - b), "")' >"$work/my.def"
    cat >"$work/fused.c" <<'END'
#include "two.h"
int main(void)
{
    double frame[] = {1 + 0x1p-30, 1 + 0x1p-29, 1};
    const stil_site site = {.offsets = (const uint32_t[]){0, 8, 16}, .num_operands = 2};
    volatile stil_evaluator evaluate = one_il()->ops[one_OP_f]->evaluate;
    evaluate(&(stil_eval){.site = &site, .frame = (unsigned char *)frame});
    return frame[2] != 0;
}
END
    "${CC:-cc}" -std=gnu11 -O2 -march=native -Iinclude "-I$work" "$work/fused.c" -o "$work/fused" && "$work/fused"
}
check 'a meaning is not contracted' unfused

# The evaluator is given an operand whose padding is all ones, and hands it on.
unpadded() {
    echo 'STIL_PRELUDE(typedef struct { char tag; double x; } boxed;) STIL_TYPE(box, boxed, NONE, "")
          STIL_OP(f, OUT(box), IN((box, a)), ATTRS(), PURE, C(a), "")' >"$work/my.def"
    head -n 4 "$work/two.h" >"$work/padded.c"
    cat >>"$work/padded.c" <<'END'
int main(void)
{
    _Alignas(16) unsigned char frame[32];
    memset(frame, 0xff, sizeof frame);
    const stil_site site = {.offsets = (const uint32_t[]){0, 16}, .num_operands = 1};
    one_il()->ops[one_OP_f]->evaluate(&(stil_eval){.site = &site, .frame = frame});
    return memcmp(frame + 16, "\xff\0\0\0\0\0\0\0\xff", 9) != 0;
}
END
    gcc -std=c11 -O2 -Iinclude "-I$work" "$work/padded.c" -o "$work/padded" && "$work/padded"
}
check 'gcc clears the padding of a result' unpadded
finish
