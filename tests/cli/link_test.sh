#!/usr/bin/env bash
# The command links the files that it is given.
. tests/support/tap.sh

cd "$work" || exit
cat >main.stil <<'END'
stil 1 base
import func @square(f64) -> f64
import global @offset: f64
func @helper(%x: f64) -> f64 { %o = get @offset; %r = add_f64 %x, %o; return %r }
export func @main(%x: f64) -> f64 { %s = call @square(%x); %r = call @helper(%s); return %r }
END
cat >square.stil <<'END'
stil 1 tensor
func @helper(%x: f64) -> tensor<f64, 2> { %t: tensor<f64, 2> = cons %x, 0.0; return %t }
export func @square(%x: f64) -> f64 { %t = call @helper(%x); %r = dot %t, %t; return %r }
END
cat >offset.stil <<'END'
stil 1 base
export global @offset: f64 = 0.5
END
cat >traps.stil <<'END'
stil 1 base
export func @square(%x: f64) -> f64 {
  %q = div_i32 1, 0
  return %x
}
END
cat >sum.stil <<'END'
stil 1 array
export func @total(%a: array<f64, 1>) -> f64 { %r = sum %a; return %r }
END
sed 's/f64/f32/g' square.stil >single.stil

for order in 'main square offset' 'main offset square' 'square main offset' 'square offset main' \
    'offset main square' 'offset square main'; do
    read -ra files <<<"${order// /.stil }.stil"
    check "$order" prints 9.5 "$stil" run "${files[@]}" -- 3
    check "$order, compiled" prints 9.5 "$stil" run "${files[@]}" -O --engine native -- 3
done
check 'one may be standard input' prints 9.5 "$stil" run main.stil - offset.stil -- 3 <square.stil
check 'opt writes one module' "$stil" opt main.stil square.stil offset.stil -o whole.stil
check 'which runs' prints 9.5 "$stil" run whole.stil -- 3
check 'a gradient goes across files' prints $'9.5\n6.0' "$stil" run main.stil square.stil offset.stil --gradient main -- 3
check 'a trap names its own file' fails 3 'traps.stil:3:' "$stil" run main.stil traps.stil offset.stil -- 3

check 'two definitions' fails 1 '^traps.stil:2:1: error: @square is defined in both modules$' \
    "$stil" check square.stil traps.stil
check 'and where the other is' fails 1 '^square.stil:3:1: note: the other @square$' "$stil" check square.stil traps.stil
check 'two signatures' fails 1 '^main.stil:2:1: error: @square is a func\(f64\) -> f64 here, and a func\(f32\) -> f32 in' \
    "$stil" check main.stil single.stil
check 'two ILs of which neither has the other' fails 1 '^square.stil:2:1: error: @helper uses the type tensor<f64, 2>, which' \
    "$stil" check square.stil sum.stil
check 'an import that is left over' fails 3 '^main.stil:5:.* the imported function @square$' "$stil" run main.stil offset.stil -- 3
check 'a file that is not there' fails 1 'cannot read absent.stil' "$stil" check main.stil absent.stil
finish
