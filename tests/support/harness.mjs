// Calls the functions of module.wasm as compiled.c's harness does those in C, and compares each
// line with that of the file `expected`.
import { readFileSync } from 'node:fs';

const read = name => readFileSync(name, 'utf8').trim().split('\n');
const args = read('args.h').map(line => line.match(/0x[0-9a-f]+|0/g).map(BigInt));
const hex = value => BigInt.asUintN(64, value).toString(16);

// The codes that an engine's messages may stand for.  An explicit trap leaves its own in a global.
const CODES = [[/by zero/, [2]], [/result unrepresentable/, [3]], [/float unrepresentable/, [3, 4]],
               [/null function/, [6]]];

let trace;
const env = {
    emit: value => { trace = BigInt.asUintN(64, (trace + value + 1n) * 0x9e3779b97f4a7c15n); },
    toupper: code => code >= 97 && code <= 122 ? code - 32 : code,
};
const module = new WebAssembly.Module(readFileSync('module.wasm'));
for (const { name } of WebAssembly.Module.imports(module))
    env[name] ??= Math[name];
const { exports } = new WebAssembly.Instance(module, { env });

for (const line of read('expected')) {
    const [, name, index] = line.match(/^(\S+) (\d+):/);
    const stack = exports.__stack_pointer?.value;
    let result = 0n, codes = [0];
    trace = 0n;
    try {
        result = exports[name](...args[index]);
    } catch (error) {
        if (!(error instanceof WebAssembly.RuntimeError))
            throw error;
        codes = error.message === 'unreachable' ? [exports.stil_trap.value]
            : CODES.find(([pattern]) => pattern.test(error.message))?.[1] ?? [error.message];
    }
    const found = codes.map(code => `${name} ${index}: ${hex(result)} ${code} ${hex(trace)}`);
    if (!found.includes(line) || exports.__stack_pointer?.value !== stack) {
        console.log(`expected ${line}\nfound    ${found[0]}, with the stack at ${exports.__stack_pointer?.value}`);
        process.exitCode = 1;
    }
}
