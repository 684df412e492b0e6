// The page, in a real browser.  browser.mjs says which.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { after, test } from 'node:test';

import {
  build, chosenFunction, click, clickHead, close, column, faults, find, inPage, isFirefox, open, page, pageOf, partOf, press,
  requests, scratch, screenshot, scroll, status, stems, texts, work,
} from './browser.mjs';

after(close);

const orbit = pageOf('examples/orbit.stil', '-p', 'enter-ssa,sccp,gvn,licm,lower,dce');
const openTitles = () => inPage(() => [...document.querySelectorAll('.column:not(.closed) .head b')].map((title) => title.textContent));
const isWhollyOnScreen = (element) => inPage((own) => {
  const { left, right, top, bottom } = own.getBoundingClientRect();
  return left > -1 && right < innerWidth + 1 && top > -1 && bottom < innerHeight + 1;
}, element);

// Forty functions of different lengths.  gvn and dce remove lines from each, and @helper goes.
const functions = Array.from({ length: 40 }, (_, f) => `export func @f${f}(%x: i64) -> i64 {\n${
  Array.from({ length: 4 + (f % 7) }, (__, i) => `  %a${i} = mul_i64 %x, ${100 * f + i + 3}\n  %Dead${i} = xor_i64 %a${i}, 77\n` +
    `  %s${i + 1} = xor_i64 ${i ? `%s${i}` : '%x'}, %a${i}\n`).join('')}  %r = call @helper(%s${4 + (f % 7)})\n  return %r\n}\n\n`);
functions.splice(20, 0, 'func @helper(%y: i64) -> i64 {\n  %z = not_i64 %y\n  return %z\n}\n\n');
const long = pageOf(scratch('long.stil', `stil 1 base\n\n${functions.join('')}`), '-p', 'gvn,inline,dce,sccp,simplify');
const longTitles = ['long.stil', 'input', 'inline', 'dce', 'select', 'allocate'];
const topFunctions = async () => Promise.all(longTitles.map(async (title) => /@\w+/.exec((await texts(title, '.text')).find((text) => text.includes('func @')))[0]));

// ---- Columns ----

test('passes stand side by side, and those that did nothing are closed', async () => {
  await open(orbit);
  assert.deepEqual(await openTitles(), ['examples/orbit.stil', 'input', 'enter-ssa', 'gvn', 'licm', 'lower', 'select', 'allocate']);
  assert.match((await texts('sccp', '.head'))[0], /^sccpno change[\d.]+ ms$/);
  assert.match((await texts('gvn', '.head'))[0], /^gvn\+\d+−\d+\d+ assignments[\d.]+ ms$/);
  assert.deepEqual(await stems('licm', '.added .text'), ['%pull: f64 = mul_f64 %dt, -4.0']);
  assert.deepEqual(await texts('licm', '.removed .text'), await texts('licm', '.added .text'));
});

test('a lowering has marks and counts, and what it only renumbers has none', async () => {
  await open(orbit, 1900, 1200);
  assert.match((await texts('lower', '.head'))[0], /^lowerIL base\+\d+−\d+/);
  assert.ok((await stems('lower', '.removed .text')).some((text) => text.includes('= scale %pull')));
  assert.ok((await stems('lower', '.added .text')).some((text) => text.startsWith('%kick_0: f64 = mul_f64')));
  assert.ok((await stems('lower', '.row:not(.added, .removed) .text')).includes('%pull: f64 = mul_f64 %dt, -4.0'));
});

test('statements fold', async () => {
  await open(orbit);
  const before = await texts('enter-ssa', '.row');
  await click('enter-ssa', 'while {', '.fold');
  const folded = await texts('enter-ssa', '.row');
  assert.ok(!folded.some((row) => row.includes('= phi')) && folded.some((row) => row.includes('lines')));
  await click('enter-ssa', 'while {', '.fold');
  assert.deepEqual(await texts('enter-ssa', '.row'), before);
});

// ---- Lights ----

test('a click lights a value in every column, down to its register', async () => {
  await open(orbit);
  await click('enter-ssa', '%pull', '.name');
  for (const title of ['input', 'enter-ssa', 'gvn', 'lower', 'select']) assert.deepEqual(await stems(title, '.lit.defined'), ['%pull']);
  assert.match((await stems('allocate', '.lit.defined')).join(), /^%pull\/xmm\d+$/);
  assert.deepEqual(await texts('orbit.stil', '.here .text'), ['%pull = mul_f64 %dt, -4.0']);
  assert.match(await status(), /^%pull is defined at examples\/orbit.stil:13\. lower put %pull in its place\. Machine code has it in xmm\d+\.$/);
  await click('input', '%kick', '.name', true);
  assert.deepEqual((await stems('lower', '.row:not(.removed) .lit.defined')).slice(-2), ['%kick_0', '%kick_1']);
  await inPage(() => { document.querySelector('main').scrollLeft = 0; });
  await screenshot('light');
  await press('Escape');
  assert.equal(await inPage(() => document.querySelectorAll('.lit, .here').length), 0);
});

test('a local and its phi light their line, and what they were lowered to', async () => {
  await open(orbit, 1900, 1200);
  for (const [title, row] of [['input', 'local \\$place'], ['gvn', '%place.*= phi']]) {
    await click(title, row, '.name');
    assert.ok((await texts('orbit.stil', '.here .text')).includes('local $place: tensor<f64, 2>'));
    const lowered = await stems('lower', '.row:not(.removed) .lit.defined');
    assert.ok(lowered.includes('%place_0') && lowered.includes('%place_1') && !lowered.some((name) => /speed|kick|%i/.test(name)));
  }
  assert.match(await status(), /enter-ssa made it from \$place.* lower put %place_0 and %place_1 in its place/);
});

test('a value that ends says which pass ended it, and what took its place', async () => {
  await open(orbit, 1900, 1200);
  await click('input', '%again', '.name');
  assert.match(await status(), /gvn put %distance in its place/);
  assert.deepEqual(await stems('input', '.lit.defined'), ['%again']);
  assert.deepEqual(await stems('licm', '.lit.defined'), ['%distance']);
  await open(long);
  await click('input', '%Dead1', '.name');
  assert.match(await status(), /dce removed it\.$/);
});

test("in the renderer, a value is lit where it was inlined, and a load's twin lights only the first", async () => {
  execFileSync(`${build}/diderot/diderotc`, ['examples/diderot/programs/render.diderot', '--html', `${work}/render.html`]);
  await open(`file://${work}/render.html`);
  await find('%shine');
  await press('Escape');
  await click('high', '%shine.*=', '.name');
  assert.match(await status(), /it lives on as %shine in @update_strand\. Machine code has it in xmm/);
  assert.deepEqual(await stems('low', '.row:not(.removed) .lit.defined'), ['%shine']);
  await screenshot('render');

  await page.select('#function', '@update_strand');
  await click('inline', '%at', '.gutter');
  await press('Home');
  await find('= voxels');
  await press('Enter', 'Escape', 'Enter');
  const [second] = await texts('inline', '.row.cursor .defined');
  const [, first] = /gvn put (%\d+) in its place/.exec(await inPage(() => document.getElementById('status').textContent));
  assert.notEqual(first, second);
  assert.deepEqual(await texts('inline', '.row:not(.removed) .lit.defined'), [second]);
  assert.deepEqual(await texts('gvn#1', '.row:not(.removed) .lit.defined'), [first]);
  assert.match((await texts('gvn#1', '.row.cursor .text'))[0], new RegExp(`^${first}: .* = voxels`));
});

test('a click on the source lights what came from it', async () => {
  await open(orbit, 1900, 1200);
  await click('orbit.stil', '%kick =', '.text');
  assert.deepEqual(await stems('lower', '.added.here .defined'), ['%kick_0', '%kick_1']);
  assert.equal((await texts('allocate', '.here .defined')).length, 2);
});

test('no two lights have one colour', async () => {
  await open(orbit, 1900, 1200);
  const colors = () => inPage(() => [...document.querySelectorAll('.column')[4].querySelectorAll('.row:not(.removed) .lit.defined')].map((name) => getComputedStyle(name).backgroundColor));
  for (const name of ['start', 'more', 'pull', 'kick', 'more', 'drift', 'distance', 'twice']) await click('input', `%${name}.*=`, '.name', true);
  assert.equal(new Set(await colors()).size, 5);
  assert.equal((await colors()).length, 5);
});

// ---- The place ----

test('the columns keep to one function when removed lines come and go', async () => {
  await open(long);
  await page.select('#function', '@f25');
  for (let i = 0; i < 3; i++) {
    assert.deepEqual(await topFunctions(), longTitles.map(() => '@f25'));
    await page.click('#removed');
  }
  await screenshot('long');
});

test('the list and the other columns follow scrolling, and the first function can be chosen again', async () => {
  await open(long);
  await scroll('dce', 9000);
  const name = await chosenFunction();
  assert.notEqual(name, '@f0');
  const literals = await Promise.all(longTitles.map(async (title) => /mul\S* .*, (\d+)/.exec((await texts(title, '.text')).join('\n'))[1]));
  for (const literal of literals) assert.ok([0, 1].includes(Math.floor(literal / 100) - Number(name.slice(2))));
  await page.select('#function', '@f0');
  assert.deepEqual(await topFunctions(), longTitles.map(() => '@f0'));
});

test('another column begins where the reader is', async () => {
  await open(long, 1280);
  await page.select('#function', '@f30');
  await press(']', 'c');
  assert.equal(await chosenFunction(), '@f30');
  assert.match((await texts('inline', '.row.cursor.removed .text'))[0], /call @helper/);
  await clickHead('simplify');
  assert.match((await texts('simplify', '.row.cursor .text'))[0], /not_i64|%s\d/);
  assert.ok((await texts('simplify', '.text')).some((text) => text.includes('@f30')));
  assert.ok(await isWhollyOnScreen(await column('simplify')));
});

test('a column that lacks the function says so', async () => {
  await open(long);
  await page.select('#function', '@helper');
  assert.deepEqual(await texts('select', '.note'), ['@helper is not here: dce removed it.']);
  assert.deepEqual([await texts('input', '.note'), await texts('dce', '.note')], [[], []]);
  await page.click('#removed');
  assert.deepEqual(await texts('dce', '.note'), ['@helper is not here: dce removed it.']);
  await screenshot('lacking');
  await page.select('#function', '@f3');
  assert.deepEqual(await texts('select', '.note'), []);
});

test('c stops at each change, hidden or not, and at none in a column that has none', async () => {
  await open(long);
  await page.click('#removed');
  await press(']', ']', 'c');
  for (const i of [0, 1, 2]) {
    assert.match(await status(), new RegExp(`removed and hidden %Dead${i}`));
    assert.match((await texts('dce', '.row.cursor.cut .text'))[0], new RegExp(`^%a${i}`));
    await press('c');
  }
  await clickHead('sccp');
  await press('c');
  assert.equal(await status(), 'This column has no changes.');
  await page.click('#removed');
  await find('%dead');
  assert.deepEqual([await texts('sccp', '.count'), await texts('dce', '.count')], [['0 found'], ['275 found']]);
});

test('the address has the place and the lights', async () => {
  await open(long);
  await page.select('#function', '@f17');
  await click('input', '%a2.*1705', '.name');
  const seen = async () => [await chosenFunction(), await status(), await texts('select', '.lit'), await texts('input', '.row.cursor')];
  const before = await seen();
  await page.waitForFunction(() => /in=@f17.*lit=/.test(location.hash));
  await open(await inPage(() => location.href));
  assert.deepEqual(await seen(), before);
  await inPage(() => { location.hash = '#in=@f5'; });
  await page.waitForFunction(() => document.getElementById('function').value === '@f5');
  await open(`${long}#in=%22&column=99&line=x&lit=1.99999999.0&lit=length.a&lit=1.3.99`);
  assert.equal(await chosenFunction(), '@f0');
});

// ---- Find ----

test('Find takes any case, marks and counts in every column, and goes on to those that have the word', async () => {
  await open(orbit, 1280);
  await find('KICK');
  const counts = await Promise.all(['orbit.stil', 'input', 'sccp', 'select'].map((title) => texts(title, '.count')));
  assert.deepEqual(counts.flat(), ['2 found', '2 found', '2 found', '4 found']);
  assert.deepEqual(await texts('gvn', 'mark'), ['kick', 'kick']);
  assert.match(await status(), /^Match 1 of 2 in input/);
  await screenshot('find');
  for (const [key, expected] of [['Enter', /^Match 2 of 2 in input/], ['Enter', /^Match 1 of \d in enter-ssa/], ['Shift+Enter', /^Match 2 of 2 in input/]]) {
    await press(key);
    assert.match(await status(), expected);
  }
  await press('Escape', 'Control+f');
  await page.keyboard.type('/xmm');
  assert.equal(await inPage(() => document.getElementById('search').value), '/xmm');
  assert.match(await status(), /^Match 1 of \d+ in allocate/);
  assert.ok(await isWhollyOnScreen(await page.$('mark.current')));
  await page.keyboard.type('(*');
  assert.equal(await status(), 'No column has that.');
});

test('a match far along its line is brought into sight', async () => {
  await open(pageOf(scratch('wide.stil', `stil 1 base\nconst data @d align 1 = "${'-'.repeat(900)}needle"\n`)), 1280);
  await find('needle');
  assert.ok(await isWhollyOnScreen(await page.$('mark.current')));
});

// ---- Habits ----

test('keys work from the start, and Esc closes one thing at a time', async () => {
  await open(orbit);
  await press('ArrowDown', 'ArrowDown', 'ArrowRight', 'Enter');
  assert.deepEqual(await stems('input', '.lit.defined'), ['%steps']);
  await press('n');
  assert.match((await texts('input', '.row.cursor'))[0], /lt_i64 .*%steps/);
  await find('dt');
  await page.click('#keys summary');
  const shown = () => inPage(() => ['#keys[open]', 'mark', '.lit'].map((selector) => Number(Boolean(document.querySelector(selector)))).join(''));
  for (const expected of ['111', '011', '001', '000']) {
    assert.equal(await shown(), expected);
    await press('Escape');
  }
  await press('Home', 'ArrowDown', 'ArrowDown', ' ');
  assert.equal((await texts('input', '.row')).length, 3);
});

test('copied lines keep their breaks, and leave the margin behind', async () => {
  await open(orbit);
  const from = await (await partOf('orbit.stil', 'stil 1', '.text')).boundingBox(), to = await (await partOf('orbit.stil', 'local \\$place', '.text')).boundingBox();
  await page.mouse.move(from.x + 1, from.y + 6);
  await page.mouse.down();
  await page.mouse.move(to.x + to.width + 20, to.y + 6, { steps: 4 });
  await page.mouse.up();
  await press('Control+c');
  await inPage(() => document.body.appendChild(document.createElement('textarea')).focus());
  await press('Control+v');
  assert.equal(await inPage(() => document.querySelector('textarea').value), readFileSync('examples/orbit.stil', 'utf8').split('\n').slice(0, 5).join('\n'));
});

test('the status is whole at 1280 pixels', async () => {
  await open(orbit, 1280);
  await click('enter-ssa', '%place.*= phi', '.name');
  assert.ok((await status()).length > 150 && await isWhollyOnScreen(await page.$('#status')));
  assert.ok(await inPage(() => document.querySelector('footer').scrollHeight <= document.querySelector('footer').clientHeight));
});

test('names in any script are names, and stay in their order', async () => {
  await open(pageOf(scratch('scripts.stil', 'stil 1 base\nfunc @f(%אב: i64, %جد: i64) -> i64 {\n  %𝑥😀 = sub_i64 %אב, %جد\n  return %𝑥😀\n}\n')));
  await click('input', 'return', '.name');
  assert.deepEqual(await stems('input', '.lit'), ['%𝑥😀', '%𝑥😀']);
  for (const title of ['scripts.stil', 'input']) {
    const lefts = await inPage((text) => {
      const walker = document.createTreeWalker(text, NodeFilter.SHOW_TEXT), found = [];
      while (walker.nextNode()) {
        const range = new Range();
        range.selectNode(walker.currentNode);
        if (walker.currentNode.data) found.push(range.getBoundingClientRect().left);
      }
      return found;
    }, await partOf(title, 'sub_i64', '.text'));
    assert.ok(lefts.length > 5);
    assert.deepEqual(lefts, [...lefts].sort((a, b) => a - b));
  }
  await screenshot('scripts');
});

test('names stay text', async () => {
  const name = '</script><img src=x onerror=hacked=1><!--';
  await open(pageOf(scratch('<b>&.stil', `stil 1 base\nfunc @"${name}"(%"${name}": i64) -> i64 {\n  # ${name}\n  return %"${name}"\n}\n`), '-O'));
  await click('input', 'return', '.name');
  assert.deepEqual(await inPage(() => [document.title.endsWith('/<b>&.stil'), document.images.length, 'hacked' in window]), [true, 0, false]);
  assert.deepEqual(await texts('input', '.lit'), [`%"${name}".1`, `%"${name}".1`]);
});

// The least contrast of any text, as WCAG 2 defines it, and that text.
function leastContrast() {
  const pen = document.createElement('canvas').getContext('2d', { willReadFrequently: true });
  const luminance = (layers) => {
    for (const layer of layers) Object.assign(pen, { fillStyle: layer }).fillRect(0, 0, 1, 1);
    const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map((c) => (c <= 10 ? c / 3294.6 : ((c / 255 + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const ratios = new Map();
  for (const element of document.querySelectorAll('header *, main *, footer *')) {
    if (![...element.childNodes].some((child) => child.data?.trim())) continue;
    const layers = [];
    for (let own = element; own; own = own.parentElement) layers.unshift(getComputedStyle(own).backgroundColor);
    const all = [...layers, getComputedStyle(element).color];
    if (!ratios.has(all.join())) ratios.set(all.join(), [Math.exp(Math.abs(Math.log(luminance(layers) / luminance(all)))), element.outerHTML]);
  }
  return [...ratios.values()].sort((a, b) => a[0] - b[0])[0];
}

test('all text has enough contrast, in the light and in the dark', async () => {
  await open(orbit, 1900, 1200);
  for (const rounds of [['%pull =', '%kick =', '%more =', '%start', 'while'], ['func', '%drift =', 'local', '%twice =', '%again =']]) {
    for (const text of rounds) await click('orbit.stil', text, '.text', true);
    await click('input', '%kick', '.name', true);
    await find('f64,');
    for (const theme of ['light', 'dark']) {
      const [ratio, text] = await inPage(leastContrast);
      assert.ok(ratio >= 4.5, `${ratio} in the ${theme}: ${text}`);
      await screenshot(`contrast-${theme}`);
      await page.click('#theme');
    }
  }
});

test('it follows the system into the dark', { skip: isFirefox && 'its driver cannot change the scheme' }, async () => {
  await open(orbit);
  await page.emulateMediaFeatures([{ name: 'prefers-color-scheme', value: 'dark' }]);
  assert.equal(await inPage(() => getComputedStyle(document.body).backgroundColor), 'rgb(15, 19, 25)');
  await page.emulateMediaFeatures([]);
});

test('50,000 lines', async () => {
  const text = execFileSync('sh', ['tests/bench/long_function.sh'], { maxBuffer: 1 << 24 });
  await open(pageOf(scratch('big.stil', text), '-O'));
  assert.ok(await inPage(() => document.querySelectorAll('*').length) < 10000);
  await press('End', 'ArrowUp', 'Enter');
  assert.deepEqual(await texts('big.stil', '.here .text'), ['%v12500 = xor_i64 %a12499, 12499']);
  for (const title of ['input', 'rewrite', 'select']) assert.deepEqual(await stems(title, '.row:not(.removed) .lit.defined'), ['%v12500']);
});

test('it needs no other file, and raises no error', () => {
  assert.deepEqual(requests.filter((url) => !/^(?:about|data):|\.html(?:#|$)/.test(url)), []);
  assert.deepEqual(faults, []);
});
