// Drives the HTML view in headless Chromium, over its debugging pipe.  With a folder as its argument,
// it also leaves screenshots there.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { after, test } from 'node:test';

const work = mkdtempSync(`${tmpdir()}/stil-html-`), stil = `${process.env.BUILD ?? 'build'}/stil`;
const browser = spawn(process.env.CHROMIUM ?? 'chromium', [
  '--headless', '--disable-gpu', '--disable-quic', '--no-first-run', '--disable-background-networking',
  '--disable-component-update', '--disable-sync', '--remote-debugging-pipe', `--user-data-dir=${work}/profile`,
  ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
], { stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'] });

const waiting = new Map(), faults = [], requests = [];
let received = '', lastId = 0, sessionId, onLoad;
browser.stdio[4].setEncoding('utf8').on('data', (chunk) => {
  const messages = (received + chunk).split('\0');
  received = messages.pop();
  for (const { id, method, params, result, error } of messages.map((text) => JSON.parse(text))) {
    waiting.get(id)?.(result, error);
    if (method === 'Page.loadEventFired') onLoad();
    if (method === 'Runtime.exceptionThrown') faults.push(params.exceptionDetails.exception?.description);
    if (method === 'Network.requestWillBeSent') requests.push(params.request.url);
  }
});

const send = (method, params = {}) => new Promise((resolve, reject) => {
  waiting.set(++lastId, (result, error) => (error ? reject(new Error(error.message)) : resolve(result)));
  browser.stdio[3].write(`${JSON.stringify({ id: lastId, sessionId, method, params })}\0`);
});

async function inPage(code, ...args) {
  const { result, exceptionDetails } = await send('Runtime.evaluate', {
    expression: `new Promise((done) => requestAnimationFrame(() => setTimeout(done))).then(() => (${code})(...${JSON.stringify(args)}))`,
    awaitPromise: true, returnByValue: true,
  });
  assert.equal(exceptionDetails?.exception.description, undefined);
  return result.value;
}

async function open(file, ...options) {
  execFileSync(stil, ['opt', file, '--emit', 'html', '-o', `${work}/page.html`, ...options]);
  const loaded = new Promise((resolve) => { onLoad = resolve; });
  await send('Page.navigate', { url: `file://${work}/page.html` });
  await loaded;
}

function scratch(name, text) {
  writeFileSync(`${work}/${name}`, text);
  return `${work}/${name}`;
}

// The texts of what a selector finds, for each open column.
const texts = (selector) => inPage((wanted) => [...document.querySelectorAll('.column:not(.closed)')]
  .map((column) => [...column.querySelectorAll(wanted)].map((element) => element.textContent.trim())), selector);

// Clicks, with the mouse, on what a selector finds in the first row of an open column that has some text.
async function click(column, rowText, selector, modifiers = 0) {
  const { x, y } = await inPage((index, text, wanted) => {
    const rows = [...document.querySelectorAll('.column:not(.closed)')[index].querySelectorAll('.row')];
    const element = rows.find((row) => row.textContent.includes(text)).querySelector(wanted);
    element.scrollIntoView({ block: 'nearest', inline: 'nearest' });
    const box = element.getBoundingClientRect();
    return { x: box.x + 4, y: box.y + 6 };
  }, column, rowText, selector);
  for (const type of ['mousePressed', 'mouseReleased'])
    await send('Input.dispatchMouseEvent', { type, x, y, button: 'left', clickCount: 1, modifiers });
}

async function press(...keys) {
  for (const key of keys) await send('Input.dispatchKeyEvent', { type: 'keyDown', key });
}

async function screenshot(name) {
  if (!process.argv[2]) return;
  await inPage(() => 0);
  writeFileSync(`${process.argv[2]}/${name}.png`, Buffer.from((await send('Page.captureScreenshot')).data, 'base64'));
}

({ sessionId } = await send('Target.attachToTarget', { ...await send('Target.createTarget', { url: 'about:blank' }), flatten: true }));
for (const domain of ['Page', 'Runtime', 'Network']) await send(`${domain}.enable`);
await send('Emulation.setDeviceMetricsOverride', { width: 1900, height: 640, deviceScaleFactor: 1, mobile: false });

const sample = ['examples/orbit.stil', '-p', 'enter-ssa,sccp,gvn,licm,lower,dce'];
const stems = (lists) => lists.map((list) => list.map((text) => text.replace(/\.v?\d+$/, '')));

test('passes stand side by side, and those that did nothing are closed', async () => {
  await open(...sample);
  assert.deepEqual((await texts('.head b')).flat(), ['examples/orbit.stil', 'input', 'enter-ssa', 'gvn', 'licm', 'lower', 'select', 'allocate']);
  assert.match(await inPage(() => document.querySelector('.closed').textContent), /^sccpno change[\d.]+ ms$/);
  assert.match((await texts('.head'))[3][0], /^gvn\+\d+−\d+\d+ assignments[\d.]+ ms$/);
  assert.deepEqual((await texts('.added .text'))[4].map((text) => text.replace(/(%\w+)\.\d+/g, '$1')), ['%pull: f64 = mul_f64 %dt, -4.0']);
  assert.deepEqual((await texts('.removed .text'))[4], (await texts('.added .text'))[4]);
});

test('a click lights a definition, its uses and its source line, across a lowering', async () => {
  await click(2, '%pull', '.name');
  assert.deepEqual(stems(await texts('.lit.defined')), [[], ['%pull'], ['%pull'], ['%pull'], ['%pull', '%pull'], ['%pull'], ['%pull'], ['%pull']]);
  assert.deepEqual((await texts('.lit:not(.defined)')).map((uses) => uses.length), [0, 1, 2, 1, 1, 2, 2, 2]);
  assert.deepEqual((await texts('.here .text'))[0], ['%pull = mul_f64 %dt, -4.0']);
  await click(1, '%kick', '.name', 8);
  assert.deepEqual(stems(await texts('.lit.defined'))[5], ['%pull', '%kick_0', '%kick_1']);
  await inPage(() => { document.querySelector('main').scrollLeft = 0; });
  await screenshot('light');
  await press('Escape');
  assert.deepEqual((await texts('.lit, .here')).flat(), []);
});

test('a click on the source lights what came from it', async () => {
  await click(0, '%kick =', '.text');
  assert.deepEqual((await texts('.here .defined')).slice(4).map((names) => names.length), [1, 2, 2, 2]);
  await press('Escape');
});

test('statements fold', async () => {
  const before = (await texts('.row'))[2];
  await click(2, 'while {', '.fold');
  const folded = (await texts('.row'))[2];
  assert.ok(folded.length < before.length && !folded.some((row) => row.includes('= phi')));
  assert.ok(folded.some((row) => row.includes('return')));
  await click(2, 'while {', '.fold');
  assert.deepEqual((await texts('.row'))[2], before);
});

test('the keyboard does the same', async () => {
  await press('[', 'Home', 'ArrowDown', 'ArrowDown', 'ArrowRight', 'Enter');
  assert.deepEqual(stems(await texts('.lit.defined'))[1], ['%steps']);
  await press('n');
  assert.match((await texts('.row.cursor'))[1][0], /lt_i64 .*%steps/);
  await press('Home', 'ArrowDown', 'ArrowDown', ' ');
  assert.equal((await texts('.row'))[1].length, 3);
  await press(' ', ']', 'Home', 'c');
  assert.equal((await texts('.row.cursor.removed, .row.cursor.added'))[2].length, 1);
});

test('it follows the system into the dark', async () => {
  const paper = () => inPage(() => getComputedStyle(document.body).backgroundColor);
  assert.equal(await paper(), 'rgb(255, 255, 255)');
  await send('Emulation.setEmulatedMedia', { features: [{ name: 'prefers-color-scheme', value: 'dark' }] });
  await inPage(() => 0); // the change is announced in the next frame
  assert.equal(await paper(), 'rgb(15, 19, 25)');
  await screenshot('dark');
});

test('names stay text', async () => {
  const name = '</script><img src=x onerror=hacked=1><!--';
  await open(scratch('<b>&.stil', `stil 1 base\nfunc @"${name}"(%"${name}": i64) -> i64 {\n  # ${name}\n  return %"${name}"\n}\n`), '-O');
  assert.deepEqual(await inPage(() => [document.title.endsWith('/<b>&.stil'), document.images.length, 'hacked' in window]), [true, 0, false]);
  await click(1, 'return', '.name');
  assert.deepEqual(stems(await texts('.lit'))[1], [`%"${name}"`, `%"${name}"`]);
});

test('50,000 lines', async () => {
  const lines = Array.from({ length: 12500 }, (_, i) =>
    `  %a${i} = add_i64 %v${i}, ${i % 3}\n  %c${i} = lt_i64 %a${i}, %v0\n  if %c${i} { return %a${i} }\n  %v${i + 1} = xor_i64 %a${i}, ${i}\n`);
  await open(scratch('big.stil', `stil 1 base\nfunc @f(%v0: i64) -> i64 {\n${lines.join('')}  return %v12500\n}\n`), '-O');
  assert.ok(await inPage(() => document.querySelectorAll('*').length) < 10000);
  await click(1, 'stil 1', '.gutter');
  await press('End', 'ArrowUp', 'Enter');
  assert.deepEqual((await texts('.here .text'))[0], ['%v12500 = xor_i64 %a12499, 12499']);
  assert.ok(stems(await texts('.lit.defined')).slice(1).every((names) => names.includes('%v12500')));
});

test('it needs no other file, and raises no error', () => {
  assert.deepEqual(requests.filter((url) => !url.endsWith('/page.html')), []);
  assert.deepEqual(faults, []);
});

after(async () => {
  sessionId = undefined;
  await Promise.all([new Promise((resolve) => browser.on('exit', resolve)), send('Browser.close')]);
  rmSync(work, { recursive: true, force: true, maxRetries: 5 });
});
