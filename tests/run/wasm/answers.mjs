// Calls each export of a module from random.mjs, and prints what happens as an assertion: node answers.mjs FILE.wasm
import { readFileSync } from 'node:fs';

function assertion(call, run) {
  try {
    return `(assert_return ${call} (i32.const ${run()}))`;
  } catch (error) {
    if (error instanceof WebAssembly.Exception) return `(assert_exception ${call})`;
    if (/out of bounds/.test(error.message)) return `(assert_trap ${call} "out of bounds")`;
    throw error;
  }
}

const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]));
for (const [name, run] of Object.entries(instance.exports)) console.log(assertion(`(invoke "${name}")`, run));
