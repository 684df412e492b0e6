// How long a browser takes to show the page of a function of 50,000 lines, beside that function alone as
// plain text, and then to light a value.  The variable PAGES names more files to open, such as older pages.
import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';

import { close, inPage, open, pageOf, press, scratch } from '../printers/browser.mjs';

const ROUNDS = 9;
const text = execFileSync('sh', ['tests/bench/long_function.sh'], { maxBuffer: 1 << 24 });
const address = pageOf(scratch('long.stil', text), '-O');
const others = [scratch('long.txt', text), ...(process.env.PAGES?.split(' ') ?? [])].map((path) => `file://${path}`);
const times = new Map([address, ...others].map((own) => [own, []])), lighting = [];
const median = (all) => all.sort((a, b) => a - b)[all.length >> 1];

for (let round = 0; round < ROUNDS; round++) {
  for (const [own, all] of times) {
    await open(own);
    all.push(await inPage(() => performance.now()));
    if (own !== address) continue;
    await press('End', 'ArrowUp');
    const start = performance.now();
    await press('Enter');
    await inPage(() => 0);
    lighting.push(performance.now() - start);
  }
}
for (const [own, all] of times)
  console.log(`${own.split('/').at(-1).padEnd(14)} ${(statSync(new URL(own)).size / 1e6).toFixed(1).padStart(5)} MB ` +
    `opens in ${median(all).toFixed(0).padStart(5)} ms, ${(median(all) / median(times.get(others[0]))).toFixed(2)} of the plain text's time`);
console.log(`the first light takes ${median(lighting).toFixed(0)} ms`);
await close();
