// page.js - showing the columns.  Only the rows in sight have elements, so size costs nothing.

const ROW_HEIGHT = 18, SPARE_ROWS = 10, COLORS = 4;

/**
 * `shown` is the numbers of the rows that no fold hides, and `cursor` is one of those numbers.
 * @typedef {{column: Column, box: HTMLElement, head: HTMLElement, code: HTMLElement, rows: HTMLElement,
 *            folded: Set<number>, shown: number[], cursor: number, name: number, expected: number}} Pane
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

// ---- Drawing ----

/** @param {Pane} pane @returns {boolean} */
const isOpen = (pane) => !pane.box.classList.contains('closed');

/** @param {Pane} pane */
function listShown(pane) {
  const { rows } = pane.column, withRemoved = byId('removed').checked && !pane.column.isIdle;
  pane.shown = [];
  for (let i = 0; i < rows.length; i++) {
    if (withRemoved || rows[i].state !== 'removed') pane.shown.push(i);
    if (pane.folded.has(i)) i = rows[i].end;
  }
  pane.rows.style.height = `${pane.shown.length * ROW_HEIGHT}px`;
}

/** Where a row is shown, or else the last before it that is. @param {Pane} pane @param {number} number @returns {number} */
function placeOf(pane, number) {
  let low = 0, high = pane.shown.length;
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (pane.shown[middle] <= number) low = middle; else high = middle;
  }
  return low;
}

/** @param {HTMLElement} parent @param {Pane} pane @param {number} number */
function drawTokens(parent, pane, number) {
  const row = pane.column.rows[number];
  let names = 0;
  for (const token of tokensOf(row.line).slice(0, 2000)) {
    if (!token.kind) {
      parent.append(token.text);
      continue;
    }
    const id = token.isName && token.text[0] !== '@' ? /(?<=..)\.\d+$/.exec(token.text)?.[0] ?? '' : '';
    const element = add(parent, 'span', token.kind, token.text.slice(0, token.text.length - id.length));
    if (id) add(element, 'span', 'id', id);
    if (!token.isName) continue;
    const light = lightOnName(lights, row, token);
    element.classList.add('name');
    element.classList.toggle('defined', token.isDefined);
    element.classList.toggle('lit', Boolean(light));
    element.classList.toggle('cursor', number === pane.cursor && names === pane.name);
    element.dataset.name = String(names++);
    if (light) element.style.setProperty('--lit', `var(--lit${light.color})`);
  }
}

/** @param {Pane} pane @param {number} place @returns {HTMLElement} */
function drawRow(pane, place) {
  const number = pane.shown[place], row = pane.column.rows[number], light = lightOnRow(lights, row);
  const state = pane.column.isIdle ? '' : row.state, isFolded = pane.folded.has(number);
  const element = add(null, 'div', `row ${state}${light ? ' here' : ''}${number === pane.cursor ? ' cursor' : ''}`);
  element.style.top = `${place * ROW_HEIGHT}px`;
  element.dataset.row = String(number);
  if (light) element.style.setProperty('--lit', `var(--lit${light.color})`);
  add(element, 'span', 'gutter', row.line.line ? String(row.line.line) : '');
  add(element, 'span', 'mark', { added: '+', removed: '−' }[state] ?? '');
  if (pane.column.isSource) {
    add(element, 'span', 'text', row.line.text);
    return element;
  }
  add(element, 'span', 'fold', row.end > number ? (isFolded ? '▸' : '▾') : '');
  element.append('  '.repeat(row.depth));
  drawTokens(add(element, 'span', 'text'), pane, number);
  if (isFolded) add(element, 'span', 'hidden', ` ${row.end - number} lines`);
  return element;
}

/** @param {Pane} pane */
function draw(pane) {
  if (!isOpen(pane)) return;
  const first = Math.max(0, Math.floor(pane.code.scrollTop / ROW_HEIGHT) - SPARE_ROWS);
  const end = Math.min(pane.shown.length, first + Math.ceil(pane.code.clientHeight / ROW_HEIGHT) + 2 * SPARE_ROWS);
  pane.rows.replaceChildren(...Array.from({ length: Math.max(0, end - first) }, (_, i) => drawRow(pane, first + i)));
}

// ---- Scrolling ----

/** @param {Pane} pane @param {number} top */
function scrollTo(pane, top) {
  pane.code.scrollTop = top;
  pane.expected = pane.code.scrollTop;
  draw(pane);
}

/** The row of `to` that stands for one of `from`, the column next to it. @param {Column} from @param {number} number @param {Column} to @param {number} step @returns {number} */
function counterpart(from, number, to, step) {
  if (from.rows === to.rows) return number;
  for (const row of from.rows.slice(number, number + 200)) {
    const linked = step > 0 ? row.becomes : row.was;
    const found = from.era === to.era && !from.isSource ? linked
      : row.line.line ? to.rows.findIndex((other) => isSameLine(other.line, row.line) && (!other.func || !row.func || other.func === row.func)) : -1;
    if (found >= 0) return found;
  }
  return -1;
}

/** Puts what stands for a row at the same height in the other columns. @param {Pane} pane @param {number} number */
function alignOthers(pane, number) {
  const height = placeOf(pane, number) * ROW_HEIGHT - pane.code.scrollTop;
  for (const step of [-1, 1]) {
    for (let i = panes.indexOf(pane), at = number; panes[i + step] && at >= 0; i += step) {
      at = counterpart(columns[i], at, columns[i + step], step);
      if (at >= 0 && isOpen(panes[i + step])) scrollTo(panes[i + step], placeOf(panes[i + step], at) * ROW_HEIGHT - height);
    }
  }
}

/** Unfolds what hides a row, and scrolls to it if it is out of sight. @param {Pane} pane @param {number} number */
function reveal(pane, number) {
  const hiding = [...pane.folded].filter((start) => start < number && number <= pane.column.rows[start].end);
  hiding.forEach((start) => pane.folded.delete(start));
  if (hiding.length) listShown(pane);
  const top = placeOf(pane, number) * ROW_HEIGHT, { scrollTop, clientHeight } = pane.code;
  const beyond = top < scrollTop ? top - scrollTop : Math.max(0, top + ROW_HEIGHT - scrollTop - clientHeight);
  scrollTo(pane, Math.abs(beyond) > ROW_HEIGHT ? top - clientHeight / 3 : scrollTop + beyond);
}

/** @param {Pane} pane @param {number} number */
function moveTo(pane, number) {
  const before = pane.code.scrollTop, row = pane.column.rows[number];
  [pane.cursor, pane.name] = [number, 0];
  reveal(pane, number);
  if (byId('together').checked && pane.code.scrollTop !== before) alignOthers(pane, number);
  byId('status').value = `${row.state} ${row.line.text.slice(0, 200)}`;
}

/** Goes to the next row, round the end, that passes a test. @param {Pane} pane @param {number} step @param {function(Row, number): boolean} test */
function seek(pane, step, test) {
  const { rows } = pane.column, withRemoved = byId('removed').checked;
  for (let n = 1; n <= rows.length; n++) {
    const i = (pane.cursor + step * n + rows.length) % rows.length;
    if ((withRemoved || rows[i].state !== 'removed') && test(rows[i], i)) return moveTo(pane, i);
  }
  byId('status').value = 'Nothing found in this column.';
}

// ---- What the user does ----

/** Lights name number `name` of the cursor's row, or its line if it has none. @param {Pane} pane @param {boolean} keep */
function light(pane, keep) {
  const row = pane.column.rows[pane.cursor], color = keep && lights.length ? (lights.at(-1).color + 1) % COLORS : 0;
  const token = pane.column.isSource ? null : tokensOf(row.line).filter(({ isName }) => isName)[pane.name];
  const lit = token ? lightOnName(lights, row, token) : lights.find((other) => !other.name && isSameLine(row.line, other.at));
  const more = lit ? [] : token ? lightsFor(columns, row, token.text, color) : [{ name: '', func: '', era: 0, at: row.line, color }];
  lights = [...(keep ? lights.filter((other) => other.color !== lit?.color) : []), ...more];
  for (const other of panes) {
    const top = other.code.scrollTop / ROW_HEIGHT, { rows } = other.column;
    const inSight = other.shown.slice(Math.ceil(top), Math.floor(top + other.code.clientHeight / ROW_HEIGHT));
    const first = isOpen(other) && !inSight.some((i) => isLit(more, rows[i])) ? rows.findIndex((own) => isLit(more, own)) : -1;
    if (first >= 0) reveal(other, (other.cursor = first));
    draw(other);
  }
  const place = more[0]?.at?.line ? `${data.sources[more[0].at.source][0]}:${more[0].at.line}` : '';
  byId('status').value = !more.length ? '' : token ? `${token.text}${place && `, defined at ${place}`}` : place;
}

/** Folds or unfolds the statement that the cursor's row opens, or else the one around it. @param {Pane} pane */
function fold(pane) {
  const { rows } = pane.column;
  let start = pane.cursor;
  while (start >= 0 && (rows[start].end < pane.cursor || rows[start].end <= start)) start--;
  if (start < 0) return;
  if (!pane.folded.delete(start)) pane.folded.add(start);
  pane.cursor = start;
  listShown(pane);
  draw(pane);
}

/** @param {Pane} pane @param {KeyboardEvent} event */
function onKey(pane, event) {
  const { rows } = pane.column, place = placeOf(pane, pane.cursor), page = Math.floor(pane.code.clientHeight / ROW_HEIGHT);
  const go = (to) => moveTo(pane, pane.shown[Math.max(0, Math.min(pane.shown.length - 1, to))]);
  const pick = (step) => {
    const count = pane.column.isSource ? 0 : tokensOf(rows[pane.cursor].line).filter(({ isName }) => isName).length;
    pane.name = Math.max(0, Math.min(count - 1, pane.name + step));
    draw(pane);
    pane.rows.querySelector('.name.cursor')?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  };
  const beside = (step) => {
    const open = panes.filter(isOpen);
    open[open.indexOf(pane) + step]?.code.focus();
  };
  const isChange = (row, i) => Boolean(row.state) && !rows[i - 1]?.state;
  const actions = {
    ArrowDown: () => go(place + 1), ArrowUp: () => go(place - 1), PageDown: () => go(place + page), PageUp: () => go(place - page),
    Home: () => go(0), End: () => go(Infinity), ArrowRight: () => pick(1), ArrowLeft: () => pick(-1),
    Enter: () => light(pane, event.shiftKey), ' ': () => fold(pane), ']': () => beside(1), '[': () => beside(-1),
    n: () => seek(pane, 1, (row) => isLit(lights, row)), N: () => seek(pane, -1, (row) => isLit(lights, row)),
    c: () => seek(pane, 1, isChange), C: () => seek(pane, -1, isChange), '/': () => byId('search').focus(),
  };
  if (event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(actions, event.key)) return;
  event.preventDefault();
  actions[event.key]();
}

/** @param {Pane} pane @param {MouseEvent} event */
function onClick(pane, event) {
  const target = /** @type {HTMLElement} */ (event.target), row = target.closest('.row'), name = target.closest('.name');
  if (!row || (!event.shiftKey && !getSelection().isCollapsed)) return;
  getSelection().removeAllRanges();
  [pane.cursor, pane.name] = [Number(row.dataset.row), name ? Number(name.dataset.name) : -1];
  if (target.className === 'fold' || target.className === 'hidden') fold(pane);
  else light(pane, event.shiftKey);
}

// ---- Setting up ----

/** @param {HTMLElement} head @param {Column} column @param {Column|undefined} before */
function describe(head, column, before) {
  add(head, 'b', '', column.title);
  if (column.isIdle) add(head, 'span', '', 'no change');
  if (column.il && column.era !== before?.era) add(head, 'span', '', `IL ${column.il}`);
  if (column.added) add(head, 'span', 'plus', `+${column.added}`);
  if (column.removed) add(head, 'span', 'minus', `−${column.removed}`);
  if (column.il && !column.isIdle) add(head, 'span', '', `${column.size} assignments`);
  if (column.micros >= 0) add(head, 'span', '', `${(column.micros / 1000).toFixed(2)} ms`);
}

/** @param {Column} column @param {number} index @returns {Pane} */
function newPane(column, index) {
  const box = add(byId('columns'), 'section', column.isIdle ? 'column closed idle' : 'column');
  const head = add(box, 'button', 'head'), code = add(box, 'div', 'code');
  const pane = { column, box, head, code, rows: add(code, 'div', 'rows'), folded: new Set(), shown: [], cursor: 0, name: 0, expected: 0 };
  const widths = column.rows.map((row) => row.depth * 2 + row.line.text.length).sort((a, b) => a - b);
  const digits = String(column.rows.reduce((most, row) => Math.max(most, row.line.line), 0)).length + 1;
  code.style.width = `${Math.max(46, Math.min(80, widths[Math.floor((widths.length - 1) * 0.98)] + digits + 7))}ch`;
  code.style.setProperty('--gutter', `${digits}ch`);
  Object.assign(code, { tabIndex: 0, role: 'group', ariaLabel: column.title });
  describe(head, column, columns[index - 1]);
  head.ariaExpanded = String(!column.isIdle);
  head.onclick = () => {
    head.ariaExpanded = String(!box.classList.toggle('closed'));
    draw(pane);
  };
  code.onscroll = () => {
    draw(pane);
    if (byId('together').checked && code.scrollTop !== pane.expected) alignOthers(pane, pane.shown[Math.floor(code.scrollTop / ROW_HEIGHT)]);
    pane.expected = code.scrollTop;
  };
  code.onfocus = () => { current = pane; };
  code.onkeydown = (event) => onKey(pane, event);
  code.onclick = (event) => onClick(pane, event);
  listShown(pane);
  return pane;
}

const panes = columns.map(newPane);
/** @type {Pane|undefined} */
let current = panes.find((pane) => !pane.column.isSource);

/** @param {boolean} isDark */
function setTheme(isDark) {
  document.documentElement.className = isDark ? 'dark' : 'light';
}

function listFunctions() {
  const names = new Set();
  for (const column of columns)
    for (const row of column.isIdle ? [] : column.rows) if (row.depth === 0 && row.end && row.func) names.add(row.func);
  for (const name of names) add(byId('function'), 'option', '', name).value = name;
  byId('function').onchange = () => panes.forEach((pane) => {
    const name = byId('function').value, home = current.column.rows.find((row) => row.func === name);
    const number = pane.column.rows.findIndex((row) => (pane.column.isSource ? home && isSameLine(row.line, home.line) : row.func === name));
    if (number >= 0) scrollTo(pane, placeOf(pane, (pane.cursor = number)) * ROW_HEIGHT);
  });
}

const darkness = matchMedia('(prefers-color-scheme: dark)');
setTheme(darkness.matches);
darkness.onchange = () => setTheme(darkness.matches);
byId('theme').onclick = () => setTheme(document.documentElement.className !== 'dark');
document.title = byId('title').textContent = data.title;
byId('removed').onchange = () => panes.forEach((pane) => { listShown(pane); draw(pane); });
byId('search').onkeydown = (event) => {
  if (event.key !== 'Enter' || !current) return;
  seek(current, event.shiftKey ? -1 : 1, (row) => row.line.text.includes(byId('search').value));
  current.code.focus();
  event.preventDefault();
};
onkeydown = (event) => {
  if (event.key !== 'Escape') return;
  lights = [];
  panes.forEach(draw);
};
onresize = () => panes.forEach(draw);
listFunctions();
panes.forEach(draw);
