#!/usr/bin/env bash
# WebAssembly in and out, from the command.  `make test-wasm` runs the specification's suite.
. tests/support/tap.sh

# assemble NAME [FLAG...]: from the text on standard input.
assemble() {
    wat2wasm - "${@:2}" -o "$work/$1.wasm"
}

# evaluates FILE EXPRESSION: prints it, with the module as `module` and its exports as `e`.
evaluates() {
    node -e 'const module = new WebAssembly.Module(fs.readFileSync(process.argv[1]));
        const e = new WebAssembly.Instance(module, { host: { base: 8 }, env: { pow: Math.pow } }).exports;
        console.log(String(eval(process.argv[2])))' "$@"
}

# after FILE EXPRESSION OPTION...: the same, on what stil writes for the file.
after() {
    "$stil" opt "$1" "${@:3}" --emit wasm -o "$work/out.wasm" && evaluates "$work/out.wasm" "$2"
}

# with_section NAME: the sample, with a custom section of that name that holds "abc".
with_section() {
    cat "$work/sample.wasm"
    printf '\0%b%b%sabc' "\\x$(printf %x $((${#1} + 4)))" "\\x$(printf %x ${#1})" "$1"
}

assemble sample --debug-names <<'END'
(module
  (import "host" "base" (global $base i32))
  (memory (export "memory") 1)
  (table 3 funcref)
  (elem (i32.const 0) funcref (ref.func $swap) (ref.null func) (ref.func $swap))
  (data (global.get $base) "\01\02")
  (data $later "\07")
  (func $swap (param i32 i32) (result i32 i32) local.get 1 local.get 0)
  (func (export "f") (param $n i32) (result i32) (local $total i32)
    (memory.init $later (i32.const 10) (i32.const 0) (i32.const 1))
    (loop $again
      (local.set $total (i32.add (local.get $total) (i32.load8_u offset=7 (local.get $n))))
      (br_if $again (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
    (i32.sub (call_indirect (param i32 i32) (result i32 i32) (i32.const 1) (local.get $total) (i32.const 2)))))
END
sample=$work/sample.wasm

check 'a round trip' prints 9 after "$sample" 'e.f(3)'
check 'with -O' prints 9 after "$sample" 'e.f(3)' -O --verify-each
check 'in locals form' prints 9 after "$sample" 'e.f(3)' --locals -p ssaify --verify-each
check 'through the text form' prints 9 after - 'e.f(3)' < <("$stil" opt "$sample")
check 'names of functions survive' prints 'func @swap' grep -o 'func @swap' < <("$stil" opt "$work/out.wasm")
check 'and unknown sections' prints 97,98,99 after - \
    'new Uint8Array(WebAssembly.Module.customSections(module, "own")[0])' -O < <(with_section own)
check 'DWARF is dropped with a warning' fails 0 'warning: .*\.debug_info' after - 0 < <(with_section .debug_info)
check 'an object is refused' fails 1 'at byte 0x.*relocatable' "$stil" check - < <(with_section linking)
check 'text gets a hint' fails 1 wat2wasm "$stil" check - <<<'(module)'

assemble calls <<'END'
(module
  (func (param i32) (result i32) (i32.mul (i32.clz (i32.ctz (local.get 0))) (local.get 0)))
  (func (export "f") (param i32) (result i32) (call 0 (call 0 (local.get 0)))))
END
check '-O inlines nothing that would grow' prints 2 grep -c 'call @0' < <("$stil" opt -O "$work/calls.wasm")

# refuses PROPOSAL TEXT
refuses() {
    assemble new --enable-all <<<"(module $2)" && fails 1 "at byte 0x.*'$1'" "$stil" check "$work/new.wasm"
}
check SIMD refuses SIMD '(func (drop (v128.const i64x2 0 0)))'
check threads refuses threads '(memory 1 1 shared)'
check GC refuses GC '(type (struct))'
check exceptions refuses exceptions '(tag)'
check 'tail calls' refuses 'tail calls' '(func (return_call 0))'
check memory64 refuses memory64 '(memory i64 1)'

# A binary with ifs in blocks, 30,000 deep.
deep() {
    node -e 'const n = 30000, size = s => [s & 127 | 128, s >> 7 & 127 | 128, s >> 14];
        const times = bytes => Array(n).fill(bytes).flat();
        const body = [0, ...times([2, 64, 32, 0, 13, 0, 32, 0, 69, 4, 64]), 65, 5, 33, 0, ...times([11, 11]), 32, 0, 11];
        process.stdout.write(Buffer.from([0, 97, 115, 109, 1, 0, 0, 0, 1, 6, 1, 96, 1, 127, 1, 127, 3, 2, 1, 0,
            7, 5, 1, 1, 102, 0, 0, 10, ...size(body.length + 4), 1, ...size(body.length)].concat(body)))'
}
check 'deep nesting' prints 5 "$stil" run - -- 0 < <(deep | "$stil" opt - -O --emit wasm)

# many LINE...: a function with $lines or else 60,000 of each line, in which & is its number.
many() {
    printf '%s\n' 'stil 1 base' 'global @g: i64 = 1' 'func @f() -> i64 {'
    for line; do
        seq "${lines:-60000}" | sed "s/.*/$line/"
    done
    echo '%r = get @g; return %r }'
}
check 'locals are shared' prints 1 after - 'e.f()' < <(many '%a& = get @g; set @g, 0; %b& = mul_i64 %a&, %a&; set @g, %b&')
check 'even when lives are too long to trace' prints 1 after - 'e.f()' < <(lines=3000 many '%a& = get @g' \
    '%c& = lt_i64 %a&, 0; if %c& { set @g, 0 }' '%b& = mul_i64 %a&, %a&; set @g, %b&')
check 'too many are an error' fails 1 'engines allow 50000' "$stil" opt - --emit wasm \
    < <(many '%a& = get @g' '%b& = add_i64 %a&, %a&; set @g, %b&')

cat >"$work/host.stil" <<'END'
stil 1 base
export data @text = "hi"
export func @root(%x: f64) -> f64 { %r = pow_f64 %x, 0.5; return %r }
export func @aligned() -> ptr { %p = stack_slot<4, 4>; %q = stack_slot<4, 4096>; return %q }
export func @endless() { %p = stack_slot<4000, 4>; call @endless(); store_i32 %p, 1 }
END
check 'math is imported' prints 3 after "$work/host.stil" 'e.root(9)'
check 'data is exported' prints 104,105 evaluates "$work/out.wasm" 'new Uint8Array(e.memory.buffer, e.text.value, 2)'
check 'slots are aligned' prints 0 evaluates "$work/out.wasm" 'e.aligned() % 4096'
check 'the stack has an end' fails 1 'RuntimeError.*unreachable' evaluates "$work/out.wasm" 'e.endless()'
check 'a load needs a memory' fails 1 ':2:.*needs a memory' "$stil" opt - --emit wasm \
    <<<$'stil 1 wasm\nfunc @f() { %x = load_i32<0> 0 }'

runs_the_manual() {
    "$stil" opt examples/gcd.stil -O --emit wasm -o "$work/gcd.wasm" &&
        awk '/^```/ { inside = $0 == "```js"; next } inside' doc/wasm.md | (cd "$work" && node --input-type=module)
}
check "the manual's JavaScript" prints 21 runs_the_manual
finish
