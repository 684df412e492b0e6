// Opens pages in a headless browser, and does to them what a reader would.  The first argument is
// `chromium` or `firefox`; the variables CHROMIUM and FIREFOX name other programs for those.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { resolve } from 'node:path';

export const build = resolve(process.env.BUILD ?? 'build'), work = mkdtempSync(`${tmpdir()}/stil-html-`);
export const isFirefox = process.argv[2] === 'firefox';

const which = (name) => execFileSync('sh', ['-c', 'command -v "$0"', name], { encoding: 'utf8' }).trim();
const browser = await createRequire(`${build}/driver/`)('puppeteer-core').launch(isFirefox
  ? { browser: 'firefox', executablePath: which(process.env.FIREFOX ?? 'firefox-esr') }
  : {
    executablePath: which(process.env.CHROMIUM ?? 'chromium'),
    args: ['--disable-gpu', '--disable-quic', '--disable-component-update', ...(process.getuid?.() === 0 ? ['--no-sandbox'] : [])],
  });

export const page = await browser.newPage(), faults = [], requests = [];
page.on('pageerror', (error) => faults.push(error.message));
page.on('request', (request) => requests.push(request.url()));

export async function close() {
  await browser.close();
  rmSync(work, { recursive: true, force: true, maxRetries: 5 });
}

export function scratch(name, text) {
  writeFileSync(`${work}/${name}`, text);
  return `${work}/${name}`;
}

let numPages = 0;

// Writes the page of `stil opt FILE OPTIONS`, and returns its address.
export function pageOf(file, ...options) {
  const path = `${work}/page${++numPages}.html`;
  execFileSync(`${build}/stil`, ['opt', file, '--emit', 'html', '-o', path, ...options]);
  return `file://${path}`;
}

export async function open(address, width = 1900, height = 640) {
  await page.goto('about:blank');
  await page.setViewport({ width, height });
  await page.goto(address);
}

// Scrolling is announced in the next frame.
export async function inPage(code, ...args) {
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  return page.evaluate(code, ...args);
}

// The column with a title; `gvn#1` is the second of those.
export async function column(title) {
  const found = await page.evaluateHandle((name, nth) => [...document.querySelectorAll('.column')]
    .filter((own) => own.querySelector('.head b').textContent.endsWith(name)).at(Number(nth ?? 0)), ...title.split('#'));
  assert.ok(found.asElement(), `there is no column ${title}`);
  return found;
}

// The texts of what a selector finds in a column, leaving out what is above or below the screen.
export const texts = async (title, selector) => inPage((box, wanted) => {
  const { top, bottom } = box.getBoundingClientRect(), codeTop = box.querySelector('.code').getBoundingClientRect().top;
  return [...box.querySelectorAll(wanted)].filter((element) => {
    const own = element.getBoundingClientRect();
    return own.height && own.top + 2 >= (element.closest('.code') ? codeTop : top) && own.top < bottom;
  }).map((element) => element.textContent.trim());
}, await column(title), selector);

export const withoutIds = (text) => text.replace(/(?<=[%$^'][^\s/]*?)\.?v?\d+(?![\w.])/g, '');
export const stems = async (title, selector) => (await texts(title, selector)).map(withoutIds);
export const status = async () => withoutIds(await inPage(() => document.getElementById('status').textContent));
export const chosenFunction = () => inPage(() => document.getElementById('function').value);

// What a selector finds in the first row that is drawn and has some text.
export async function partOf(title, rowText, selector) {
  await inPage(() => 0);
  const found = await page.evaluateHandle((box, text, wanted) => {
    box.scrollIntoView({ block: 'nearest', inline: 'nearest' });
    return [...box.querySelectorAll('.row:not(.removed)')].find((row) => new RegExp(text).test(row.textContent))?.querySelector(wanted);
  }, await column(title), rowText, selector);
  assert.ok(found.asElement(), `${title} shows no ${rowText}`);
  return found;
}

export async function click(title, rowText, selector, withShift = false) {
  const { x, y } = await (await partOf(title, rowText, selector)).boundingBox();
  if (withShift) await page.keyboard.down('Shift');
  await page.mouse.click(x + 4, y + 6);
  if (withShift) await page.keyboard.up('Shift');
}

export async function clickHead(title) {
  await (await (await column(title)).$('.head b')).click();
}

// A key may have a modifier, as in Shift+Enter.
export async function press(...keys) {
  for (const [key, modifier] of keys.map((own) => own.split(/(?<=\w)\+/).reverse())) {
    if (modifier) await page.keyboard.down(modifier);
    await page.keyboard.press(key);
    if (modifier) await page.keyboard.up(modifier);
  }
}

export async function find(text) {
  await press('/');
  await page.keyboard.type(text);
}

export const scroll = async (title, top) => inPage((box, to) => { box.querySelector('.code').scrollTop = to; }, await column(title), top);

// With a folder as the second argument, the tests leave pictures there.
export async function screenshot(name) {
  await inPage(() => 0);
  if (process.argv[3]) await page.screenshot({ path: `${process.argv[3]}/${name}.png` });
}
