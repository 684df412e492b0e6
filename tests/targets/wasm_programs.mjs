// SQLite and esbuild still work after stil, and -O leaves their code no larger.  It prints TAP.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';

const require = createRequire(join(process.env.BUILD, 'npm/'));
const SQLITE = join(process.env.BUILD, 'npm/node_modules/sql.js/dist/sql-wasm.wasm');
const ESBUILD = join(process.env.BUILD, 'npm/node_modules/esbuild-wasm/esbuild.wasm');

function codeSize(bytes) {
    for (let at = 8; ;) {
        const id = bytes[at++];
        let size = 0, shift = 0;
        do size |= (bytes[at] & 127) << 7 * shift++; while (bytes[at++] & 128);
        if (id === 10)
            return size;
        at += size;
    }
}

async function query(wasmBinary) {
    // It keeps its first instance, so it is loaded anew each time.
    delete require.cache[require.resolve('sql.js')];
    const { Database } = await require('sql.js')({ wasmBinary });
    const rows = new Database().exec(`
        CREATE TABLE t (n INTEGER PRIMARY KEY, word TEXT, x REAL);
        WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < 5000)
            INSERT INTO t SELECT n, printf('w%x', n * n % 97), n / 7.0 FROM c;
        CREATE INDEX by_word ON t (word);
        SELECT sum(n) FROM t;
        UPDATE t SET x = -x WHERE word LIKE 'w1%';
        DELETE FROM t WHERE n % 11 = 0;
        SELECT word, count(*), avg(x), rank() OVER (ORDER BY sum(n)) FROM t GROUP BY word ORDER BY 2, 1;
        SELECT json_group_array(upper(a.word)), date('2000-02-28', '+2 days') FROM t a JOIN t b ON a.n = b.n * 99;`);
    assert.deepEqual(rows[0].values, [[5000 * 5001 / 2]]);
    return rows;
}

async function transform(bytes) {
    const library = 'esbuild-wasm/lib/browser.js';
    globalThis.self = globalThis;
    delete require.cache[require.resolve(library)];
    const esbuild = require(library);
    await esbuild.initialize({ wasmModule: new WebAssembly.Module(bytes), worker: false });
    const source = readFileSync(new URL('wasm_spec.mjs', import.meta.url), 'utf8');
    const results = [await esbuild.transform('let x: number = 1 + 2', { loader: 'ts', minify: true }),
                     await esbuild.transform(source, { minify: true, sourcemap: true })];
    await esbuild.stop();
    assert.equal(results[0].code, 'let x=3;\n');
    return results;
}

let count = 0;
for (const [name, path, use] of [['sql.js', SQLITE, query], ['esbuild', ESBUILD, transform]]) {
    const original = readFileSync(path), expected = await use(original);
    for (const options of ['-p optimize', '-p ssaify', '--locals -p ssaify']) {
        const bytes = execFileSync(join(process.env.BUILD, 'stil'),
                                   ['opt', path, ...options.split(' '), '--emit', 'wasm'], { maxBuffer: 1 << 28 });
        const growth = codeSize(bytes) / codeSize(original);
        assert.deepEqual(await use(bytes), expected);
        assert.ok(options !== '-p optimize' || growth <= 1, `the code has grown ${growth} times`);
        console.log(`ok ${++count} - ${name} ${options}: the code is ${growth.toFixed(3)} times its size`);
    }
}
console.log(`1..${count}`);
process.exit();
