// panes.js - draws the columns.  Only the rows in sight have elements, so size costs nothing.

const ROW_HEIGHT = 18, SPARE_ROWS = 10, MOST_TOKENS = 2000, MOST_SELECTED_ROWS = 5000;

/**
 * `shown` is the numbers of the rows that are not hidden, and those from index `first` up to `end` are
 * drawn.  `cursor` is the row that stands for the reader's place, or -1.  `expected` is where the page
 * itself last scrolled to.
 * @typedef {{column: Column, box: HTMLElement, head: HTMLElement, count: HTMLElement, note: HTMLElement,
 *            code: HTMLElement, rows: HTMLElement, folded: Set<number>, shown: number[], first: number, end: number,
 *            cursor: number, expected: number}} Pane
 */

/** @param {string} id @returns {HTMLInputElement} */
const byId = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));
const data = JSON.parse(byId('data').textContent);
const columns = readColumns(data);
/** @type {Light[]} */
let lights = [];

/** Text only ever goes in as text. @param {?Element} parent @param {string} tag @param {string} className @param {string} text @returns {HTMLElement} */
function add(parent, tag, className = '', text = '') {
  const element = Object.assign(document.createElement(tag), { className, textContent: text });
  parent?.append(element);
  return element;
}

/** Each word in another script stands apart, so that right-to-left ones do not change places. @param {Element} parent @param {string} text */
function addWords(parent, text) {
  text.split(/([^\0-\x7f]+)/).forEach((piece, i) => (i % 2 ? add(parent, 'bdi', '', piece) : parent.append(piece)));
}

/** @param {HTMLElement} element @param {string} text */
function setWords(element, text) {
  element.replaceChildren();
  addWords(element, text);
}

/** @param {string} text */
const tell = (text) => setWords(byId('status'), text);

// ---- Which rows are shown, and where ----

/** @param {Pane} pane @returns {boolean} */
const isOpen = (pane) => !pane.box.classList.contains('closed');

/** @param {Column} column @returns {boolean} */
const showsRemoved = (column) => byId('removed').checked && !column.isIdle;

/** @param {Pane} pane */
function listShown(pane) {
  const { rows } = pane.column, withRemoved = showsRemoved(pane.column);
  pane.shown = [];
  for (let i = 0; i < rows.length && isOpen(pane); i++) {
    if (withRemoved || rows[i].state !== 'removed') pane.shown.push(i);
    if (pane.folded.size && pane.folded.has(i)) i = rows[i].end;
  }
  pane.rows.style.height = `${pane.shown.length * ROW_HEIGHT}px`;
}

/** Where in `shown` a row is, or else the last before it that is there. @param {Pane} pane @param {number} number @returns {number} */
const indexOf = ({ shown }, number) => lastWhere(shown.length, (i) => shown[i] <= number);

/** How far below the top of its pane a row is. @param {Pane} pane @param {number} number @returns {number} */
const heightOf = (pane, number) => indexOf(pane, number) * ROW_HEIGHT - pane.code.scrollTop;

/** @param {Pane} pane @param {number} number @returns {boolean} */
const isInSight = (pane, number) => heightOf(pane, number) > -1 && heightOf(pane, number) + ROW_HEIGHT <= pane.code.clientHeight + 1;

/** @param {Pane} pane @returns {number} */
const topRow = (pane) => pane.shown[Math.min(pane.shown.length - 1, Math.ceil((pane.code.scrollTop - 1) / ROW_HEIGHT))];

// ---- Rows ----

/** Adds the piece of a row's text that begins at `start`, with what Find has found marked. @param {Element} parent @param {string} text @param {number} start @param {Match[]} matches */
function addMarked(parent, text, start, matches) {
  let done = 0;
  for (const match of matches) {
    const from = Math.max(done, match.start - start), to = Math.min(text.length, match.end - start);
    if (from >= to) continue;
    addWords(parent, text.slice(done, from));
    addWords(add(parent, 'mark', match.isCurrent ? 'current' : ''), text.slice(from, (done = to)));
  }
  addWords(parent, text.slice(done));
}

/** @param {HTMLElement} element @param {string} className @param {Light|undefined} light */
function shine(element, className, light) {
  if (!light) return;
  element.classList.add(className);
  element.style.setProperty('--lit', `var(--lit${light.color})`);
}

/** @param {HTMLElement} parent @param {Pane} pane @param {number} number @param {Match[]} matches */
function drawTokens(parent, pane, number, matches) {
  const { column } = pane, row = column.rows[number];
  let names = 0, at = 0;
  for (const token of tokensOf(row.line).slice(0, MOST_TOKENS)) {
    const element = token.kind ? add(parent, 'span', token.kind) : parent;
    const stem = token.text.slice(0, token.id ? /(?<=..)\.v?\d+(?:\/\w+)?$|$/.exec(token.text).index : Infinity);
    addMarked(element, stem, at, matches);
    if (stem !== token.text) addMarked(add(element, 'span', 'id'), token.text.slice(stem.length), at + stem.length, matches);
    at += token.text.length;
    if (!token.isName) continue;
    element.classList.add('name');
    element.classList.toggle('defined', token.isDefined);
    element.classList.toggle('cursor', pane === place.active && number === pane.cursor && names === chosenName());
    element.dataset.name = String(names++);
    shine(element, 'lit', lights.findLast((light) => lightsName(light, column, row, token)));
  }
  addMarked(parent, row.line.text.slice(at), at, matches);
}

/** @param {Pane} pane @param {number} index in `shown` @returns {HTMLElement} */
function drawRow(pane, index) {
  const { column } = pane, number = pane.shown[index], row = column.rows[number];
  const state = stateIn(column, row), isFolded = pane.folded.has(number), matches = matchesIn(pane, number);
  const element = add(null, 'div', `row ${state}`);
  element.dataset.row = String(number);
  element.classList.toggle('cursor', pane.cursor >= number && !(pane.cursor >= pane.shown[index + 1]));
  element.classList.toggle('cut', !column.isIdle && !showsRemoved(column) && column.rows[number + 1]?.state === 'removed');
  shine(element, 'here', lights.findLast((light) => lightsRow(light, column, row)));
  add(element, 'span', 'gutter', row.line.line ? String(row.line.line) : '');
  add(element, 'span', 'sign', { added: '+', removed: '−' }[state] ?? '');
  if (!column.isSource) add(element, 'span', 'fold', row.end > number ? (isFolded ? '▸' : '▾') : '');
  const text = add(element, 'span', 'text', '  '.repeat(row.depth));
  if (column.isSource) addMarked(text, row.line.text, 0, matches); else drawTokens(text, pane, number, matches);
  if (isFolded) add(element, 'span', 'hidden', ` ${row.end - number} lines`);
  return element;
}

/** @param {Pane} pane @param {number} first @param {number} end @returns {HTMLElement[]} */
const drawRows = (pane, first, end) => Array.from({ length: Math.max(0, end - first) }, (_, i) => drawRow(pane, first + i));

/** While text is selected, rows are only added, so that the selection can outgrow the screen. @param {Pane} pane */
function draw(pane) {
  if (!isOpen(pane)) return;
  const first = Math.max(0, Math.floor(pane.code.scrollTop / ROW_HEIGHT) - SPARE_ROWS), selection = getSelection();
  const end = Math.min(pane.shown.length, first + Math.ceil(pane.code.clientHeight / ROW_HEIGHT) + 2 * SPARE_ROWS);
  const whole = { first: Math.min(first, pane.first), end: Math.max(end, pane.end) };
  if (!selection.isCollapsed && pane.rows.contains(selection.anchorNode) && whole.end - whole.first < MOST_SELECTED_ROWS) {
    pane.rows.prepend(...drawRows(pane, first, pane.first));
    pane.rows.append(...drawRows(pane, pane.end, end));
    Object.assign(pane, whole);
  } else {
    pane.rows.replaceChildren(...drawRows(pane, first, end));
    Object.assign(pane, { first, end });
  }
  pane.rows.style.paddingTop = `${pane.first * ROW_HEIGHT}px`;
}

/** The selected part of each row, as lines without their gutters; null if no row has any. @returns {?string} */
function selectedText() {
  const selection = getSelection();
  if (selection.isCollapsed) return null;
  // Firefox has a range for each stretch between the gutters.
  const all = selection.getRangeAt(0).cloneRange(), last = selection.getRangeAt(selection.rangeCount - 1);
  all.setEnd(last.endContainer, last.endOffset);
  const lines = [...document.querySelectorAll('.text')].filter((text) => all.intersectsNode(text)).map((text) => {
    const own = new Range();
    own.selectNodeContents(text);
    if (text.contains(all.startContainer)) own.setStart(all.startContainer, all.startOffset);
    if (text.contains(all.endContainer)) own.setEnd(all.endContainer, all.endOffset);
    return own.toString();
  });
  return lines.length ? lines.join('\n') : null;
}

// ---- Making a pane ----

/** @param {HTMLElement} head @param {Column} column */
function describe(head, column) {
  addWords(add(head, 'b'), column.title);
  if (column.isIdle) add(head, 'span', '', 'no change');
  if (column.il && column.il !== column.before?.il) add(head, 'span', '', `IL ${column.il}`);
  if (column.added) add(head, 'span', 'plus', `+${column.added}`);
  if (column.removed) add(head, 'span', 'minus', `−${column.removed}`);
  if (column.il && !column.isIdle) add(head, 'span', '', `${column.size} assignment${column.size === 1 ? '' : 's'}`);
  if (column.micros >= 0) add(head, 'span', '', `${(column.micros / 1000).toFixed(2)} ms`);
}

/** Wide enough for nearly all of a sample of its lines. @param {HTMLElement} code @param {Row[]} rows */
function setWidths(code, rows) {
  const step = Math.ceil(rows.length / 500), sample = rows.filter((_, i) => i % step === 0);
  const widths = sample.map((row) => row.depth * 2 + row.line.text.length).sort((a, b) => a - b);
  const digits = String(rows.reduce((most, row) => Math.max(most, row.line.line), 0)).length + 1;
  code.style.width = `${Math.max(46, Math.min(80, widths[Math.floor((widths.length - 1) * 0.98)] + digits + 7))}ch`;
  code.style.setProperty('--gutter', `${digits}ch`);
}

/** @param {Column} column @returns {Pane} */
function newPane(column) {
  const box = add(byId('columns'), 'section', column.isIdle ? 'column closed idle' : 'column');
  const head = add(box, 'button', 'head'), note = add(box, 'p', 'note'), code = add(box, 'div', 'code');
  describe(head, column);
  head.ariaExpanded = String(!column.isIdle);
  Object.assign(code, { tabIndex: 0, role: 'group', ariaLabel: column.title });
  setWidths(code, column.rows);
  const count = add(null, 'span', 'count');
  head.firstChild.after(count);
  const pane = { column, box, head, count, note, code, rows: add(code, 'div', 'rows'), folded: new Set(), shown: [], first: 0, end: 0, cursor: -1, expected: 0 };
  listShown(pane);
  return pane;
}

const panes = columns.map(newPane);
