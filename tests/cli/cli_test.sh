#!/usr/bin/env bash
# The `stil` command.
. tests/support/tap.sh

gcd=examples/gcd.stil
printf 'stil 1 base\nfunc @f() {\n  oops\n}\n' >"$work/bad.stil"
cat >"$work/several.stil" <<'END'
stil 1 base
import func @puts(ptr) -> i32
const data @hello = "hello\0"
func @main() { %p = address_of<@hello>; call @puts(%p) }
func @divide(%a: i32, %b: i32) -> (i32, bool) { %q = div_i32 %a, %b; return %q, true }
method @step(%x: f32) -> f32 { stabilize %x }
func @spin() { loop { } }
END

check '--version' prints "stil $(sed -n 's/.*define STIL_VERSION "\(.*\)"/\1/p' include/stil/core.h)" "$stil" --version
check '--help' grep -q -- '--entry NAME' <("$stil" run --help)
check 'check is silent' prints '' "$stil" check "$gcd"
check 'opt prints what it read' cmp "$gcd" <("$stil" opt --emit text "$gcd")
by_ending() {
    "$stil" opt "$gcd" -o "$work/out.$1" && cmp "$work/out.$1" <("$stil" opt "$gcd" --emit "$2")
}
for pair in stil:text txt:text c:c h:c-header ll:llvm wasm:wasm WASM:wasm dot:dot html:html; do
    check "a file called .${pair%:*} gets ${pair#*:}" by_ending "${pair%:*}" "${pair#*:}"
done
check 'and one called .bril nothing' fails 2 'does not write Bril' "$stil" opt "$gcd" -o "$work/out.bril"
check '--print-after optimize' fails 0 '^# after optimize$' "$stil" opt -O "$gcd" --print-after optimize
check 'standard input' prints 21 "$stil" run - -- 1071 462 <"$gcd"
check 'options before the file' prints $'-3\ntrue' "$stil" run --entry=divide "$work/several.stil" -- -7 2
check 'main is the entry, and may call puts' prints hello "$stil" run "$work/several.stil"
check 'a method tells its status' prints $'stabilized\n0.1' "$stil" run "$work/several.stil" --entry step -- 0.1
check '--count' fails 0 '^executed: 11$' "$stil" run "$gcd" --count -- 1071 462
check '--max-steps' fails 3 'several.stil:7:16: error: .*step limit' "$stil" run "$work/several.stil" --entry spin --max-steps 99
check 'a trap' fails 3 'several.stil:5:49: error: trapped: division by zero' \
    "$stil" run "$work/several.stil" --entry divide -- 1 0
check '--positions keeps them' fails 3 'several.stil:5:49: error' \
    "$stil" run - --entry divide -- 1 0 < <("$stil" opt --positions "$work/several.stil")
check 'ops is base by default' cmp doc/ops/base.md <("$stil" ops)
for il in tensor image closure; do
    check "ops $il is the manual page" cmp "doc/ops/$il.md" <("$stil" ops "$il")
done
for il in base tensor image; do
    check "the rules of $il hold" grep -Eq "^$il: no counterexample to [1-9][0-9]* rules" <("$stil" rules "$il")
done

check 'bad input' fails 1 'bad.stil:3:3: error: ' "$stil" check "$work/bad.stil"
check 'a missing file' fails 1 'cannot read nope.stil: No such file' "$stil" check nope.stil
check 'a folder' fails 1 'cannot read .*directory' "$stil" check "$work"
check 'a binary file' fails 1 'not text' "$stil" check "$stil"
check 'a missing entry' fails 1 'no function @nope' "$stil" run "$gcd" --entry nope
check 'no command' fails 2 'expected a command' "$stil"
check 'an unknown command' fails 2 "no command 'frob'" "$stil" frob
check 'an unknown option' fails 2 "no option '--frob'" "$stil" opt "$gcd" --frob
check "another command's option" fails 2 "'check' does not take -o" "$stil" check "$gcd" -o x
check 'an abbreviation' fails 2 "no option '--posit'" "$stil" opt "$gcd" --posit
check 'a value for a flag' fails 2 '[-]-positions takes no value' "$stil" opt "$gcd" --positions=yes
check 'an option twice' fails 2 '[-]-emit is given twice' "$stil" opt "$gcd" --emit c --emit=c
check 'a negative argument without --' fails 2 "no option '-7'; a program's" "$stil" run "$gcd" -7
for jobs in -j2 -j=2; do
    check "$jobs" cmp "$gcd" <("$stil" opt "$jobs" "$gcd")
done
check 'a missing value of a long option' fails 2 'needs a value: --emit FORM' "$stil" opt "$gcd" --emit
check 'a missing value' fails 2 'needs a value' "$stil" opt "$gcd" -o
check 'an unknown form' fails 2 "cannot emit 'pdf'" "$stil" opt "$gcd" --emit pdf
check 'arguments without --' fails 2 "go after '--'" "$stil" run "$gcd" 1 2
check 'too few arguments' fails 2 'expects 2 arguments' "$stil" run "$gcd" -- 1
check 'an argument of the wrong type' fails 2 "expected a value of type i64, found 'x'" "$stil" run "$gcd" -- 1 x

in_place() {
    { cat "$gcd" && echo '# gone'; } >"$work/real.stil"
    chmod 640 "$work/real.stil"
    ln -s real.stil "$work/link.stil"
    "$stil" opt "$work/link.stil" -o "$work/link.stil" && cmp "$gcd" "$work/real.stil" &&
        [ -L "$work/link.stil" ] && [ "$(stat -c %a "$work/real.stil")" = 640 ]
}
check '-o may name the input, through a link' in_place
finish
