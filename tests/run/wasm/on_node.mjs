// Runs a command of WASI on Node: node on_node.mjs FILE ARGUMENT...
// With the variable SHOWS_COMPILING set, it only prints how many milliseconds compiling takes.
import { readFileSync } from 'node:fs';
import { WASI } from 'node:wasi';

const bytes = readFileSync(process.argv[2]), start = performance.now();
const module = new WebAssembly.Module(bytes);
if (process.env.SHOWS_COMPILING) {
  console.log((performance.now() - start).toFixed(1));
} else {
  const wasi = new WASI({ version: 'preview1', args: process.argv.slice(2), env: {}, returnOnExit: true });
  process.exitCode = wasi.start(new WebAssembly.Instance(module, wasi.getImportObject()));
}
