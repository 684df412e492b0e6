#!/usr/bin/env bash
# --gradient and --tangent: values that were worked out by calculus, and what is refused.
. tests/support/tap.sh

cd "$work" || exit
cat >good.stil <<'END'
stil 1 tensor
func @poly(%x: f64, %n: i32, %y: f64) -> f64 {
  %k = i32_to_f64 %n; %p = mul_f64 %x, %x; %q = mul_f64 %p, %y; %r = fma_f64 %k, %y, %q
  return %r
}
func @single(%x: f32, %y: f64) -> f32 { %z = f64_to_f32 %y; %r = div_f32 %x, %z; return %r }
func @fields(%p: tuple<f64, i32, f32>) -> f64 {
  %a = element %p, 0; %b = element %p, 2; %c = f32_to_f64 %b; %r = mul_f64 %a, %c
  return %r
}
func @inner(%a: tensor<f64, 3>, %b: tensor<f64, 3>) -> f64 { %r = dot %a, %b; return %r }
func @large(%a: tensor<f64, 70>) -> f64 { %r = dot %a, %a; return %r }
func @scaled(%k: f32, %a: tensor<f32, 2>) -> (tensor<f32, 2>, i32) { %r = scale %k, %a; return %r, 7 }
func @large_scaled(%k: f64, %a: tensor<f64, 70>) -> tensor<f64, 70> { %r = scale %k, %a; return %r }
func @no_floats(%n: i64) -> f64 { return 1.5 }
func @ignores(%x: f64) -> f64 { return 1.5 }
func @same(%x: f64) -> f64 { return %x }
END

# gives RESULTS ARG...: `stil run` prints those, here with spaces between them.
gives() {
    local found
    found=$("$stil" run "${@:2}") && diff <(echo "$1") <(echo "${found//$'\n'/ }")
}

# tensor FIRST STEP: 70 numbers.
tensor() {
    echo "($(awk -v first="$1" -v step="$2" 'BEGIN { for (i = 0; i < 70; i++) printf "%s%d.0", i ? ", " : "", first + i * step }'))"
}

for way in '' '-O --engine native'; do
    read -ra how <<<"good.stil $way"
    check "scalars $way" gives '65.0 30.0 13.0' "${how[@]}" --gradient poly -- 3 4 5
    check "their tangent $way" gives '65.0 160.0' "${how[@]}" --tangent @poly -- 3 4 5 1 10
    check "f32 $way" gives '1.5 0.5 -0.75' "${how[@]}" --gradient single -- 3 2
    check "its tangent $way" gives '1.5 -1.0' "${how[@]}" --tangent single -- 3 2 1 2
    check "a tuple $way" gives '1.5 (0.5, 0, 3.0)' "${how[@]}" --gradient fields -- '(3.0, 1, 0.5)'
    check "its tangent $way" gives '1.5 30.5' "${how[@]}" --tangent fields -- '(3.0, 1, 0.5)' '(1.0, 0, 10.0)'
    check "tensors $way" gives '32.0 (4.0, 5.0, 6.0) (1.0, 2.0, 3.0)' \
        "${how[@]}" --gradient inner -- '(1, 2, 3)' '(4, 5, 6)'
    check "a tensor in memory $way" gives "111895.0 $(tensor 0 2)" "${how[@]}" --gradient large -- "$(tensor 0 1)"
    check "several results $way" gives '(2.0, 4.0) 7 (21.0, 42.0) 0' \
        "${how[@]}" --tangent scaled -- 2 '(1, 2)' 1 '(10, 20)'
    check "a result in memory $way" gives "$(tensor 0 2) $(tensor 10 3)" \
        "${how[@]}" --tangent large_scaled -- 2 "$(tensor 0 1)" 3 "$(tensor 5 0)"
    check "no float parameter $way" gives 1.5 "${how[@]}" --gradient no_floats -- 2
    check "an unused parameter $way" gives '1.5 0.0' "${how[@]}" --gradient ignores -- 2
    check "a returned parameter $way" gives '2.0 1.0' "${how[@]}" --gradient same -- 2
done
check '--entry still chooses' gives 65.0 good.stil --gradient poly --entry poly -- 3 4 5
check 'opt writes both out' "$stil" opt good.stil --gradient poly --tangent single -o both.stil
check 'and the gradient runs' gives '65.0 30.0 13.0' both.stil --entry poly.gradient -- 3 4 5
check 'and the tangent runs' gives '1.5 -1.0' both.stil --entry single.tangent -- 3 2 1 2
check 'which can be differentiated again' gives '65.0 30.0 13.0 30.0 10.0 6.0' \
    both.stil --tangent poly.gradient -- 3 4 5 1 0

cat >asks.stil <<'END'
stil 1 base
import func @square.gradient(f64) -> (f64, f64)
import func @cube.gradient(f64) -> (f64, f64)
func @square(%x: f64) -> f64 { %r = mul_f64 %x, %x; return %r }
func @cube(%x: f64) -> f64 { %s = call @square(%x); %r = mul_f64 %s, %x; return %r }
export func @main(%x: f64) -> f64 {
  %s, %ds = call @square.gradient(%x); %c, %dc = call @cube.gradient(%x); %r = add_f64 %ds, %dc
  return %r
}
END
check 'a file imports its derivatives' gives 33.0 asks.stil -- 3
check 'the one that is named runs' gives '9.0 6.0' asks.stil --gradient square -- 3
sed 's/@cube.gradient(f64) -> (f64, f64)/&\nimport func @cube.tangent(f64) -> f64/' asks.stil >mistyped.stil
check 'an import of the wrong type' fails 1 'mistyped.stil:4:1: error: @cube.tangent must be a func\(f64, f64\)' \
    "$stil" run mistyped.stil -- 3

cat >bad.stil <<'END'
stil 1 base
import func @far(f64) -> f64
global @g: f64 = 0.0
func @stores(%x: f64, %p: ptr) -> f64 {
  store_f64 %p, %x
  return %x
}
func @imports(%x: f64) -> f64 {
  %r = call @far(%x)
  return %r
}
func @indirect(%x: f64, %f: func(f64) -> f64) -> f64 {
  %r = call %f(%x)
  return %r
}
func @sets(%x: f64) -> f64 {
  set @g, %x
  return %x
}
func @calls(%x: f64) -> f64 { %r = call @sets(%x); return %r }
func @constants(%x: f64, %p: ptr) -> f64 {
  %k = call @far(2.0); store_f64 %p, %k; %l = load_f64 %p; %r = mul_f64 %x, %l
  return %r
}
END
for option in --gradient --tangent; do
    while read -r name pattern; do
        check "$option $name" fails 1 "$pattern" "$stil" opt bad.stil $option "$name"
    done <<'END'
stores ^bad.stil:5:3: error: .* it is stored to memory$
imports ^bad.stil:9:3: error: .* the import @far has no derivative$
indirect ^bad.stil:13:3: error: .* it is passed to a function that is not known$
sets ^bad.stil:17:3: error: .* it is stored to a global$
calls ^bad.stil:17:3: error: .* it is stored to a global$
far there is no function @far to differentiate
absent there is no function @absent to differentiate
END
    check "$option allows all that for what does not vary" "$stil" opt bad.stil $option constants
done
check 'a gradient needs one float result' fails 1 '^good.stil:13:1: error: a gradient needs a function whose one' \
    "$stil" opt good.stil --gradient scaled
printf '@f(x: float): float {\n  print x;\n  ret x;\n}\n' >prints.bril
check 'trouble in the helper of a lowering is shown at its call' fails 1 '^prints.bril:2:3: error: this cannot' \
    "$stil" opt prints.bril --gradient f
cat >array.stil <<'END'
stil 1 array
func @f(%x: f64) -> array<f64, 1> {
  %a = generate 2 do (%i: i64) -> f64 { return %x }
  return %a
}
END
check 'an array has no tangent, which is said once' prints \
    'array.stil:4:3: error: a result that lies behind a pointer has no tangent' \
    grep error <("$stil" opt array.stil --tangent f 2>&1)
for type in 'simd<f64, 2>' 'tuple<f64, ptr>' 'tuple<i64, array<f64, 1>>'; do
    printf 'stil 1 array\nfunc @f(%%x: f64, %%p: %s) -> f64 { return %%x }\n' "$type" >hidden.stil
    check "the floats of a $type do not pass for constants" fails 1 'hidden.stil:2:1: error: @f has no derivative by a' \
        "$stil" opt hidden.stil --tangent f
done
check 'a tangent needs its direction' fails 2 '@poly.tangent expects 5 arguments' \
    "$stil" run good.stil --tangent poly -- 3 4 5
finish
