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

# customs FILE: the names of its custom sections, in order.
customs() {
    wasm-objdump -h "$1" | sed -n 's/^ *Custom.*"\(.*\)"$/\1/p' | xargs
}

# keeps_order NAME...: a module with no data that ends in those sections, directly and through text.
keeps_order() {
    local name
    {
        wat2wasm - --output=- <<<'(module (func))'
        for name; do printf '\0\13\4%s\1\4\1\0\1f' "$name"; done
    } >"$work/order.wasm"
    "$stil" opt "$work/order.wasm" -p optimize -o "$work/out.wasm" && prints "$*" customs "$work/out.wasm" &&
        "$stil" opt "$work/order.wasm" | "$stil" opt - -o "$work/out.wasm" && prints "$*" customs "$work/out.wasm"
}
check 'custom sections stay after the names' keeps_order name aaaa bbbb
check 'or before them' keeps_order aaaa bbbb name
check 'or around them' keeps_order bbbb name aaaa

llvm_lists_symbols() {
    echo 'int add(int a, int b) { return a + b; }' | clang --target=wasm32 -O2 -c -x c - -o "$work/add.o" &&
        wasm-ld --no-entry --export=add "$work/add.o" -o "$work/add.wasm" &&
        "$stil" opt "$work/add.wasm" -o "$work/out.wasm" &&
        prints $'__stack_pointer\nadd' llvm-nm-19 -j "$work/out.wasm"
}
check "LLVM's tools take what came from them" llvm_lists_symbols

# The memory after instantiation and a call of any `f`, and whether those failed.  An imported
# memory starts full of ones.
memory_of() {
    node -e 'let memory = new WebAssembly.Memory({ initial: 1 });
        new Uint8Array(memory.buffer).fill(1);
        try {
            const module = new WebAssembly.Module(fs.readFileSync(process.argv[1]));
            const e = new WebAssembly.Instance(module, { host: { base: 2, memory } }).exports;
            memory = e.memory ?? memory;
            e.f?.();
        } catch (error) { console.log(error.name) }
        console.log(Buffer.from(memory.buffer).toString("hex"))' "$1"
}

# merges_to COUNT FIELDS: so many segments are left, and they do what the module's own did.
merges_to() {
    assemble data <<<"(module $2)" && "$stil" opt "$work/data.wasm" -o "$work/out.wasm" &&
        wasm-objdump -h "$work/out.wasm" | grep " Data .*count: $1\$" &&
        cmp <(memory_of "$work/data.wasm") <(memory_of "$work/out.wasm")
}
at() {
    printf '(data (i32.const %s) "%s")' "$@"
}
own='(memory (export "memory") 1)' imported='(import "host" "memory" (memory 1))'
check 'near segments are merged' merges_to 2 "$own $(at 0 ab 2 c 7 d 900 e)"
check 'a gap keeps what was put there' merges_to 3 "$own $(at 2 x 0 a 4 b)"
check 'even at an unknown address' merges_to 3 \
    "(import \"host\" \"base\" (global i32)) $own (data (global.get 0) \"x\") $(at 0 a 4 b)"
check 'or by the host' merges_to 2 "$imported $(at 0 a 1 b 4 c)"
check 'segments that overlap' merges_to 2 "$own $(at 0 abcd 2 x 3 y)"
check 'those before one that does not fit are copied' merges_to 2 "$imported $(at 65533 a 65534 b 65535 cd)"
check 'segments that code names keep their indexes' merges_to 3 "$own $(at 0 a 1 b) (data \"xyz\")
    (func (export \"f\") (memory.init 2 (i32.const 9) (i32.const 0) (i32.const 3)) (data.drop 1))"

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
check 'relaxed SIMD' refuses 'relaxed SIMD' '(func (param v128) (drop (i8x16.relaxed_swizzle (local.get 0) (local.get 0))))'
check threads refuses threads '(memory 1 1 shared)'
check GC refuses GC '(type (struct))'
check 'the older form of exceptions' refuses 'legacy exceptions' '(func (try (do) (catch_all)))'
check memory64 refuses memory64 '(memory i64 1)'

# A binary with ifs in blocks, 30,000 deep.
deep() {
    node -e 'const n = 30000, size = s => [s & 127 | 128, s >> 7 & 127 | 128, s >> 14];
        const times = bytes => Array(n).fill(bytes).flat();
        const body = [0, ...times([2, 64, 32, 0, 13, 0, 32, 0, 69, 4, 64]), 65, 5, 33, 0, ...times([11, 11]), 32, 0, 11];
        process.stdout.write(Buffer.from([0, 97, 115, 109, 1, 0, 0, 0, 1, 6, 1, 96, 1, 127, 1, 127, 3, 2, 1, 0,
            7, 5, 1, 1, 102, 0, 0, 10, ...size(body.length + 4), 1, ...size(body.length)].concat(body)))'
}
check 'deep nesting' prints 5 "$stil" run - -- 0 < <(deep | "$stil" opt - -p optimize --emit wasm)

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

many_objects() {
    echo 'stil 1 base'
    seq 100001 | sed 's/.*/data @d& = "x"/'
    echo 'export data @last = "hi"'
}
check 'more data objects than segments' prints 104,105 after - 'new Uint8Array(e.memory.buffer, e.last.value, 2)' < <(many_objects)
check 'a table that no engine makes' fails 1 '10000001 elements, and WebAssembly engines allow 10000000' \
    "$stil" opt - --emit wasm <<<$'stil 1 wasm\nitem @t = table<10000001, -1, funcref>'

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
