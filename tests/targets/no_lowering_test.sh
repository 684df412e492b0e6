#!/usr/bin/env bash
# The tables of the examples and the tutorial reach every target with no lowering written.
. tests/support/tap.sh

read -ra cflags <<<"${CFLAGS:--O2}"
listing_with doc/tutorial.md '/* curve.def */' >"$work/curve.def"

# plugin IL SETTING...
plugin() {
    printf '%s\n' "#define STIL_IL $1" "${@:2}" '#define STIL_IMPLEMENT' '#include <stil/functor.h>' \
        "STIL_PLUGIN(registry) { stil_register_il(registry, $1_il()); }" |
        "${CC:-cc}" "${cflags[@]}" -shared -fPIC -Iinclude -iquote examples -iquote "$work" -x c - -o "$work/$1.so"
}
plugin shade '#define STIL_TABLE_1 <stil/ops/float.def>' '#define STIL_TABLE_2 "fade.def"'
plugin curve '#define STIL_WITH_BASE' '#define STIL_TABLE_1 "curve.def"'
plugin cplx '#define STIL_WITH_BASE' '#define STIL_TABLE_1 "complex/complex.def"'

cd "$work" || exit
head='export func @f(%x: f64) -> f64 {'
echo "stil 1 shade; $head %y = lerp %x, 1.0, 0.25; %z = gamma<2.0> %y; return %z }" >shade.stil
echo "stil 1 curve; $head %y = smooth %x; %far = mul_f64 %x, 9.0; %one = clamp %far; %z = add_f64 %y, %one; return %z }" >curve.stil
echo "stil 1 cplx; $head %z = make %x, 2.0; %w = conj %z; %p = mul %z, %z; %s = add %p, %w; %n = norm2 %s; return %n }" >cplx.stil
cat >host.c <<'END'
#include <stdio.h>
double f(double);
int main(void) { printf("%.15g\n", f(0.25)); }
END

linked() {
    "$stil" opt --load "./$1.so" "$1.stil" -o "$2" && "$3" host.c "$2" -lm -o host && ./host
}

on_node() {
    "$stil" opt --load "./$1.so" "$1.stil" -o f.wasm &&
        node -e 'const module = new WebAssembly.Module(require("fs").readFileSync("f.wasm"));
                 console.log(String(new WebAssembly.Instance(module, { env: { pow: Math.pow } }).exports.f(0.25)))'
}

for case in shade=0.19140625 curve=1.15625 cplx=14.59765625; do
    il=${case%=*} expected=${case#*=}
    check "$il as C" prints "$expected" linked "$il" f.c gcc
    check "$il as LLVM IR" prints "$expected" linked "$il" f.ll clang
    check "$il as an object" prints "$expected" linked "$il" f.o gcc
    check "$il as WebAssembly" prints "$expected" on_node "$il"
    check "$il as native code" prints "$expected" "$stil" run --load "./$il.so" "$il.stil" --engine native -- 0.25
done
finish
