#!/usr/bin/env bash
# Lowered Bril prints and traps as the interpreter does, beyond what the public programs try.
. tests/support/tap.sh

# same_lowered STATUS: the program on standard input ends so, and prints the same, both ways.
same_lowered() {
    cat >"$work/p.bril"
    "$stil" run "$work/p.bril" >"$work/before"
    [ $? = "$1" ] && [ -s "$work/before" ] || return
    "$stil" run -p lower --verify-each "$work/p.bril" >"$work/after"
    [ $? = "$1" ] && cmp "$work/before" "$work/after"
}

# Floats of any bits, of any size near 1, and with few bits, which is where halves are.
check 'floats' same_lowered 0 <<'END'
@main {
  n: int = const 600; one: int = const 1; zero: int = const 0; x: int = const 1;
  a: int = const 6364136223846793005; near: int = const 4607182418800017408; some: int = const 48;
  step: float = const 0.000003814697265625; few: float = const 0;
.loop:
  x: int = mul x a; x: int = add x one;
  any: float = bits2float x;
  y: int = div x some; y: int = add y near;
  mild: float = bits2float y;
  few: float = fadd few step;
  print any mild few x;
  n: int = sub n one; more: bool = gt n zero; br more .loop .done;
.done:
}
END
edges() {
    echo '@main { z: float = const 0;'
    for x in 0 -0.0 1 0.5 1e10 9999999999.999998 1e-10 1.0000000000000002e-10 5e-324 1.7976931348623157e308 9.99999999999999999e22; do
        echo "x: float = const $x; y: float = fdiv x z; print x y;"
    done
    for x in 0 9 10 -1 9223372036854775807 -9223372036854775808; do
        echo "i: int = const $x; m: int = const -1; m: int = add m i; m: int = sub m i; q: int = div i m; print i q;"
    done
    for x in 65 127 128 2047 2048 65535 65536 1114111; do
        echo "i: int = const $x; c: char = int2char i; print c;"
    done
    echo '}'
}
check 'edges of floats, integers and characters' same_lowered 0 < <(edges)

check 'pointers to pointers, and functions with the names of imports' same_lowered 0 <<'END'
@free(p: ptr<ptr<bool>>) { q: ptr<bool> = load p; free q; free p; }
@putchar(b: bool) { print b; }
@main {
  two: int = const 2; t: bool = const true;
  p: ptr<ptr<bool>> = alloc two; q: ptr<bool> = alloc two; store q t; store p q;
  r: ptr<bool> = load p; b: bool = load r; call @putchar b; call @free p;
  s: ptr<int> = alloc two; e: ptr<int> = ptradd s two; print e; free s;
}
END
check 'a pointer outlives its allocation, whose number is used again' same_lowered 3 <<'END'
@main { one: int = const 1; p: ptr<int> = alloc one; free p; q: ptr<int> = alloc one; store q one; print one; store p one; }
END
check 'an allocation that is too large' same_lowered 3 <<'END'
@main { n: int = const 4611686018427387904; print n; p: ptr<int> = alloc n; }
END
finish
