// What a JavaScript host can count on in WebAssembly that is made from `base`.  It prints TAP.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

const STACK_OVERFLOW = 7, OFTEN = 100;
const source = name => readFileSync(new URL(`wasm_host/${name}.stil`, import.meta.url), 'utf8');
const compile = (input, options) => new WebAssembly.Module(execFileSync(
    join(process.env.BUILD, 'stil'), ['opt', '-', '--emit', 'wasm', ...options], { input, stdio: 'pipe' }));

let count = 0;

// Runs `body` with and without -O.  It gets a function that instantiates text.
function test(name, body) {
    for (const level of [[], ['-O']]) {
        const load = (text, env = {}, ...options) =>
            new WebAssembly.Instance(compile(text, [...level, ...options]), { env }).exports;
        try {
            body(load);
            console.log(`ok ${++count} - ${name} ${level}`);
        } catch (error) {
            console.log(`not ok ${++count} - ${name} ${level}`);
            console.error(error);
        }
    }
}

function overflows(e, call) {
    e.stil_trap.value = 0;
    assert.throws(call, /unreachable/);
    assert.equal(e.stil_trap.value, STACK_OVERFLOW);
}

// An instance of calls.stil, whose import is whatever `hook.run` is at the time.
function withHook(load) {
    const hook = { run: () => 0 };
    return [load(source('calls'), { host: n => hook.run(n) }), hook];
}

const failures = e => [[() => e.divide(0), /by zero/], [() => e.stop(), /unreachable/],
                       [() => e.stray(), /out of bounds/], [() => e.exhaust(), RangeError],
                       [() => e.descend(1000), /unreachable/],
                       [() => e.keep_across(e.divide_value(), 0), /by zero/],
                       [() => e.keep_across(0, 1), /null function/]];

function failOften(e) {
    for (const [call, expected] of failures(e))
        for (let i = 0; i < 20; i++)
            assert.throws(call, expected);
}

const refuse = () => { throw new Error('refused'); };

/* ---- Traps ---- */

test('a call after many traps', load => {
    const e = load(source('stack'));
    for (let i = 0; i < OFTEN; i++)
        assert.throws(() => e.risky(0), /by zero/);
    assert.equal(e.risky(2), 3);
});

test('traps of every kind leave the whole stack', load => {
    const [e] = withHook(load), before = e.whole();
    failOften(e);
    assert.equal(e.whole(), before);
    assert.equal(e.keep(4), 8);
});

test('so does an import that throws, or lets a trap through', load => {
    const [e, hook] = withHook(load);
    for (let i = 0; i < OFTEN; i++) {
        hook.run = i % 3 ? refuse : () => e.divide(0);
        assert.throws(() => i % 2 ? e.keep(1) : e.keep_across(e.host_value(), 1), /refused|by zero/);
        e.descend(255);
        hook.run = n => n > 1 ? assert.equal(e.keep(n - 1), 2 * n - 2) : e.divide(1);
        assert.equal(e.keep(3), 6);
    }
});

test('a waiting call keeps its slots while others fail', load => {
    const [e, hook] = withHook(load);
    hook.run = () => {
        failOften(e);
        hook.run = refuse;
        for (let i = 0; i < OFTEN; i++)
            assert.throws(() => e.keep(1), /refused/);
    };
    assert.equal(e.keep(21), 42);
});

test('a function that the host takes from the table, or adds to it', load => {
    const [e, hook] = withHook(load), table = e.__indirect_function_table;
    const divide = table.get(e.divide_value());
    for (let i = 0; i < OFTEN; i++)
        assert.throws(() => divide(0), /by zero/);
    hook.run = () => divide(1);
    assert.equal(e.keep_across(e.host_value(), 5), 10);
    assert.equal(e.keep_across(table.grow(1, divide), 7), 14);
});

test('the host may still put the stack pointer back', load => {
    const [e, hook] = withHook(load), before = e.whole(), saved = e.__stack_pointer.value;
    hook.run = refuse;
    assert.throws(() => e.keep(1), /refused/);
    e.__stack_pointer.value = saved;
    assert.equal(e.whole(), before);
});

/* ---- The size of the stack ---- */

test('an overflow traps, and spares the data', load => {
    const [e] = withHook(load);
    e.descend(255);
    overflows(e, () => e.descend(256));
    assert.equal(Buffer.from(e.memory.buffer, e.text.value, 4).toString(), 'kept');
});

test('so does one by way of the host', load => {
    const [e, hook] = withHook(load);
    hook.run = n => n > 1 ? assert.equal(e.keep(n - 1), 2 * n - 2) : 0;
    assert.equal(e.keep(4), 8);
    overflows(e, () => e.keep(40));
    assert.equal(e.keep(4), 8);
});

test('the command chooses the size', load => {
    const e = load(source('calls'), { host: refuse }, '--stack-size', '2097152');
    e.descend(2047);
    overflows(e, () => e.descend(2048));
    const small = load(source('stack'), {}, '--stack-size', '65536');
    assert.equal(small.risky(2), 3);
    assert.equal(small.memory.buffer.byteLength, 2 * 65536);
    assert.throws(() => load(source('stack'), {}, '--stack-size', '4096'), /more than the 4096 bytes/);
    for (const size of ['0', '1M', '-1', '1073741825']) {
        assert.throws(() => load('', {}, '--stack-size', size), /--stack-size takes/);
        assert.throws(() => load(`stil 1 base [stack_size="${size}"]`), /size of the stack must be/);
    }
});

/* ---- Values ---- */

const SLOTS = 'export func @slots() -> (ptr, ptr) { %a = stack_slot<0, 1>; %b = stack_slot<0, 1>; return %a, %b }';

for (const [kind, more] of [['without', ''], ['with', SLOTS]]) {
    test(`any number but 0 is true, ${kind} a stack`, load => {
        for (const n of [0, 1, 2, 256, -1, -(2 ** 31)]) {
            const truth = n ? 1 : 0, given = new WebAssembly.Global({ value: 'i32', mutable: true }, n);
            const e = load(source('values') + more, { ask: () => [n, 5, n], given });
            e.flag.value = e.pair_1.value = n;
            assert.equal(e.__indirect_function_table.get(e.count_value())(n), truth);
            assert.equal(e.in_tuple(0n, n), truth);
            assert.deepEqual(e.in_method(n), [truth, 1]);
            assert.deepEqual(e.asked(), [truth, truth]);
            assert.equal(e.asked_by(e.ask_value()), truth);
            assert.deepEqual(e.globals(), [truth, truth, truth]);
        }
    });
}

test('a bool that is compared', load => assert.deepEqual([0, 1, 2].map(load(source('stack')).truth), [0, 1, 1]));

test('what is empty, and what lies at an offset from null', load => {
    const given = new WebAssembly.Global({ value: 'i32', mutable: true });
    const e = load(source('values') + SLOTS, { ask: refuse, given });
    assert.equal(new Set([0, e.none.value, e.nothing.value, ...e.slots()]).size, 5);
    assert.equal(e.empty(9), 9);
    assert.equal(e.from_null(BigInt(e.__heap_base.value)), 42);
    assert.equal(new Int32Array(e.memory.buffer, e.__heap_base.value)[0], 42);
    assert.notEqual(load('stil 1 base [stack_size=16]\nfunc @f() -> ptr { %s = stack_slot<16, 1>; return %s }').f(), 0);
});

/* ---- Names ---- */

test("an export with one of stil's names is an error", load => {
    const user = 'export func @f() -> func() -> ptr { %f = func @g; return %f }\n' +
                 'func @g() -> ptr { %s = stack_slot<4, 4>; return %s }';
    for (const name of ['memory', '__heap_base', '__stack_pointer', '__indirect_function_table', 'stil_trap']) {
        for (const symbol of [`func @${name}() { return }`, `global @${name}: i32 = 0`, `data @${name} = "x"`]) {
            assert.throws(() => load(`stil 1 base\nexport ${symbol}\n${user}`),
                          new RegExp(`:2:.*@${name} cannot be exported`));
            assert.equal(load(`stil 1 base\n${symbol}\n${user}`).f(), 1);
        }
    }
});

test('an operator is never taken for a symbol of its name', load => {
    const text = symbol => `stil 1 base\n${symbol}\nfunc @f(%x: f64) -> f64 { %r = log_f64 %x; return %r }`;
    const own = 'func @log(%x: f64) -> f64 { return 7.0 }', env = { log: Math.log };
    for (const module of [text(own), text(own).replaceAll('func', 'export func')]) {
        const e = load(module, env);
        assert.deepEqual([e.log(1), e.f(1)], [7, 0]);
    }
    const user = call => `\nfunc @g(%x: f64) -> f64 { ${call}; return %r }`;
    assert.equal(load(text('import func @log(f64) -> f64 pure') + user('%r = call @log(%x)'), env).g(1), 0);
    for (const [symbol, call] of [['func @log(f64) -> f64', '%r = call @log(%x)'],
                                  ['func @log(f64)', 'call @log(%x); %r = %x'], ['global @log: f64', '%r = get @log']])
        assert.throws(() => load(text(`import ${symbol}`) + user(call), env), /log_f64 needs the import env.log/);
});

test("the elements of a global have the global's name, or none", load => {
    assert.throws(() => load('stil 1 base\nglobal @g_0: i32 = 1\nexport global @g: tuple<i32, i32> = (2, 3)\n' +
                             'export func @f() -> i32 { %v = get @g_0; return %v }'), /element of @g as g_0/);
});

console.log(`1..${count}`);
