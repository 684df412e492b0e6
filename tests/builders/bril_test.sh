#!/usr/bin/env bash
# The Bril reader, on programs of our own.
. tests/support/tap.sh

# main CODE [ARG...]: runs the code as the body of @main.
main() {
    printf '@main {\n%s\n}\n' "$1" >"$work/t.bril"
    "$stil" run "$work/t.bril"
}

whole() {
    printf '%b' "$1" | "$stil" run - -- "${@:2}"
}

check 'division wraps' prints '-9223372036854775808 -3' main \
    'a: int = const -9223372036854775808; m: int = const -1; q: int = div a m;
     s: int = const -7; t: int = const 2; r: int = div s t; print q r;'
check 'floats print as JavaScript rounds them' prints \
    '0.00000381469726563 -0.00001144409179688 1.00000000000000000e+10 9999999999.00000000000000000 NaN -Infinity' main \
    'a: float = const 3.814697265625e-6; b: float = const -1.1444091796875e-5; c: float = const 1e10;
     d: float = const 9999999999; z: float = const 0; n: float = fdiv z z; i: float = fdiv b z; print a b c d n i;'
check 'odd characters' prints "# ' ; \\" main \
    "a: char = const '#'; b: char = const '''; c: char = const ';'; d: char = const '\\'; print a b c d;"
check 'types may be left out' prints '3 true' main 'a = const 1; b = const 2; c = add a b; d = lt a c; print c d;'
check 'variables may be named as operations are' prints 2 main 'add: int = const 1; print: int = add add add; print print;'
check 'a BOM, CRLF and accents' prints 'é 5' whole '\xef\xbb\xbf@main(ç: char, n: int) {\r\n\tprint ç n; # é\r\n}' é 5
check 'a variable written on one path only' prints 1 whole \
    '@main(p: bool) { br p .a .b; .a: x: int = const 1; .b: br p .c .d; .c: print x; .d: }' true
check 'a pointer to freed memory stays bad' fails 3 '3:.*freed already' main \
    'n: int = const 1; p: ptr<int> = alloc n; free p; q: ptr<int> = alloc n;
     store p n;'
check 'a huge allocation' fails 3 'out of memory' main 'n: int = const 4611686018427387904; p: ptr<int> = alloc n;'
check 'an empty allocation' fails 3 'must be positive' main 'n: int = const 0; p: ptr<int> = alloc n;'
check 'runaway recursion' fails 3 '2:1: .*stack overflow' main 'call @main;'
check 'running off the end' fails 3 ':2:1: .*unreachable' whole '@f: int {\n}\n@main { x: int = call @f; }'

while IFS='|' read -r words code; do
    check "$words" fails 1 "t.bril:2:[0-9]+: error: .*$words" main "$code"
done <<'END'
'phi' belongs to Bril's SSA extension|x: int = phi a b .a .b;
'get' belongs to Bril's SSA extension|x: int = get;
speculation extension|speculate;
dynamic extension|x: any = const 1;
no operation 'frob'|frob;
the variable 'y' is not defined|x: int = id y;
'x' is read, but no write reaches|print x; x: int = const 1;
the label '.nowhere' is not defined|jmp .nowhere;
the label '.a' is defined twice|.a: .a:
has the type int, and is given a value of type ptr<bool>|x: int = const 1; x: ptr<bool> = alloc x;
add expects 2 arguments, found 1|x: int = const 1; x: int = add x;
br expects 2 labels, found 1|.a: x: bool = const true; br x .a;
expected an integer, found '1.5'|x: int = const 1.5;
expected one character|x: char = const 'ab';
expected ';', found 'y'|x: int = const 1 y: int = const 2;
END
printf 'from "a.bril" import @f;\n' >"$work/import.bril"
check 'imports are refused' fails 1 'import extension' "$stil" check "$work/import.bril"
printf '{"functions": []}' >"$work/json.bril"
check 'JSON is refused' fails 1 'JSON form' "$stil" check "$work/json.bril"
printf '\n{\n  "functions": []\n}' >"$work/program.json"
check 'under any name' fails 1 'JSON form.*bril2txt' "$stil" check "$work/program.json"
check 'or none' fails 1 'JSON form.*bril2txt' "$stil" run - <"$work/program.json"
finish
