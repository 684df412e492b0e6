// WebAssembly's test suite on Node, with each module passed through stil.
//
//     node wasm_spec.mjs SCRIPT.json         stil refuses the invalid and the malformed binaries
//     node wasm_spec.mjs SCRIPT.json ARG...  the assertions hold after `stil opt ARG...`
//
// The script comes from wast2json.  It prints the number of assertions.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const [script, ...options] = process.argv.slice(2);
const stil = (...args) => spawnSync(join(process.env.BUILD, 'stil'), args, { maxBuffer: 1 << 28 });
const pathOf = command => join(dirname(script), command.filename);

function compile(command) {
    const { status, stdout, stderr } = stil('opt', pathOf(command), ...options, '--emit', 'wasm');
    assert.equal(status, 0, String(stderr));
    return new WebAssembly.Module(stdout);
}

// JavaScript may change the bits of a NaN, so floats cross as integers, through a small module.  A
// v128 crosses as two.
const FORMS = { i32: 0x7f, i64: 0x7e, f32: 0x7d, f64: 0x7c, v128: 0x7b, funcref: 0x70, externref: 0x6f };
const CARRIERS = { f32: ['i32'], f64: ['i64'], v128: ['i64', 'i64'] };
const carriersOf = types => types.flatMap(type => CARRIERS[type] ?? [type]);
const FROM_BITS = { f32: [0xbe], f64: [0xbf] }, TO_BITS = { f32: [0xbc], f64: [0xbd] };
const number = n => n < 128 ? [n] : [n & 127 | 128, ...number(n >> 7)];
const vector = items => [...number(items.length), ...items.flat()];
const section = (id, ...items) => [id, ...vector(vector(items))];
const adapters = new Map();

function adapterFor(params, results) {
    const signature = (...lists) => [0x60, ...lists.flatMap(types => vector(types.map(type => FORMS[type])))];
    const local = i => number(carriersOf(params).length + i);
    const argument = (type, at) => type === 'v128'
        ? [0x20, ...number(at), 0xfd, 18, 0x20, ...number(at + 1), 0xfd, 30, 1]
        : [0x20, ...number(at), ...FROM_BITS[type] ?? []];
    const result = (type, i) => type === 'v128'
        ? [0, 1].flatMap(lane => [0x20, ...local(i), 0xfd, 29, lane])
        : [0x20, ...local(i), ...TO_BITS[type] ?? []];
    const body = [
        ...vector(results.map(type => [1, FORMS[type]])),
        ...params.flatMap((type, i) => argument(type, carriersOf(params.slice(0, i)).length)),
        0x10, 0,
        ...results.flatMap((_, i) => [0x21, ...local(results.length - 1 - i)]),
        ...results.flatMap(result),
        0x0b];
    return new WebAssembly.Module(Uint8Array.from([
        0, 0x61, 0x73, 0x6d, 1, 0, 0, 0,
        ...section(1, signature(params, results), signature(carriersOf(params), carriersOf(results))),
        ...section(2, [0, 0, 0, 0]), ...section(3, [1]), ...section(7, [0, 0, 1]),
        ...section(10, vector(body))]));
}

const hosts = new Map();

function toJs({ type, value }) {
    if (type.endsWith('ref'))
        return value === 'null' ? null : hosts.get(value) ?? hosts.set(value, { value }).get(value);
    return type.endsWith('32') ? Number(value) | 0 : BigInt.asIntN(64, BigInt(value));
}

function toCarriers(argument) {
    if (argument.type !== 'v128')
        return [toJs(argument)];
    const width = BigInt(128 / argument.value.length);
    const bits = argument.value.reduceRight((high, lane) => high << width | BigInt(lane), 0n);
    return [bits, bits >> 64n].map(half => BigInt.asIntN(64, half));
}

function expectLanes([low, high], { lane_type, value }) {
    const width = 128 / value.length, bits = high << 64n | BigInt.asUintN(64, low);
    value.forEach((expected, i) => {
        const lane = BigInt.asUintN(width, bits >> BigInt(i * width));
        if (expected.startsWith('nan'))
            expectValue(lane, { type: lane_type, value: expected });
        else
            assert.equal(lane, BigInt(expected));
    });
}

function expectValue(found, expected) {
    if (expected.type === 'v128')
        return expectLanes(found, expected);
    if (!expected.value.startsWith('nan'))
        return assert.equal(found, toJs(expected));
    const [width, quiet] = expected.type === 'f32' ? [31, 0x7fc00000n] : [63, 0x7ff8n << 48n];
    const magnitude = BigInt.asUintN(width, BigInt(found));
    assert.equal(expected.value === 'nan:canonical' ? magnitude : magnitude & quiet, quiet);
}

const spectest = {
    global_i32: 666, global_i64: 666n, global_f32: 666.6, global_f64: 666.6,
    table: new WebAssembly.Table({ initial: 10, maximum: 20, element: 'anyfunc' }),
    memory: new WebAssembly.Memory({ initial: 1, maximum: 2 }),
};
for (const suffix of ['', '_i32', '_i64', '_f32', '_f64', '_i32_f32', '_f64_f64'])
    spectest[`print${suffix}`] = () => {};
const registered = new Proxy({ spectest }, { get: (all, name) => all[name] ?? {} });
const named = new Map();
let latest;

const instantiate = module => new WebAssembly.Instance(module, registered).exports;

function perform({ action, expected }) {
    const target = (action.module ? named.get(action.module) : latest)[action.field];
    if (action.type === 'get')
        return [target.value];
    const types = [action.args, expected].map(values => values.map(value => value.type));
    const key = JSON.stringify(types);
    if (!adapters.has(key))
        adapters.set(key, adapterFor(...types));
    const call = new WebAssembly.Instance(adapters.get(key), { '': { '': target } }).exports[''];
    const results = [call(...action.args.flatMap(toCarriers))].flat();
    return expected.map(({ type }) => type === 'v128' ? results.splice(0, 2) : results.shift());
}

function expectFailure(command, error) {
    const module = compile(command);
    assert.throws(() => instantiate(module), error);
}

function expectRefusal(command) {
    const { status, stderr } = stil('check', pathOf(command));
    assert.equal(status, 1);
    assert.match(String(stderr), /error: at byte 0x[0-9a-f]+: /);
}

const handlers = !options.length ? { assert_invalid: expectRefusal, assert_malformed: expectRefusal } : {
    module: command => named.set(command.name, latest = instantiate(compile(command))),
    register: command => registered[command.as] = command.name ? named.get(command.name) : latest,
    action: perform,
    assert_return: command => perform(command).forEach((found, i) => expectValue(found, command.expected[i])),
    assert_trap: command => assert.throws(() => perform(command), WebAssembly.RuntimeError),
    assert_exception: command => assert.throws(() => perform(command), WebAssembly.Exception),
    assert_exhaustion: command => assert.throws(() => perform(command), RangeError),
    assert_unlinkable: command => expectFailure(command, WebAssembly.LinkError),
    assert_uninstantiable: command => expectFailure(command, WebAssembly.RuntimeError),
};

let count = 0;
for (const command of JSON.parse(readFileSync(script, 'utf8')).commands) {
    if (command.module_type === 'text' || !handlers[command.type])
        continue;
    try {
        handlers[command.type](command);
        count++;
    } catch (error) {
        console.log(`line ${command.line}: ${command.type} ${command.text ?? ''}: ${error.message}`);
        process.exitCode = 1;
    }
}
console.log(count);
