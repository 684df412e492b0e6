// model.js - the columns of the page, their differences, and what is lit.  It touches no element.
'use strict';

/** @typedef {{text: string, source: number, line: number, column: number, tokens?: Token[]}} Line */
/** @typedef {{text: string, kind: string, isName: boolean, isDefined: boolean}} Token */
/**
 * A line in a column.  `end` is the last row of the statement that it opens, and `was` and
 * `becomes` are its rows in the columns on either side, or the nearest that are there.
 * @typedef {{line: Line, id: number, depth: number, func: string, state: string, era: number,
 *            end: number, was: number, becomes: number}} Row
 */
/**
 * A lowering numbers all nodes afresh, so the columns between two are of one `era`.  A listing has
 * no IL, and an era of its own.
 * @typedef {{title: string, il: string, micros: number, size: number, era: number, rows: Row[],
 *            added: number, removed: number, isSource: boolean, isIdle: boolean}} Column
 */
/** @typedef {{name: string, func: string, era: number, at: ?Line, color: number}} Light */

const KEYWORDS = new Set(('stil func method global data item import export const local if not else while do loop ' +
  'switch case default scope break continue return stabilize die trap phi cons element call get set').split(' '));
const STRING = String.raw`"(?:[^"\\]|\\.)*"`;
const WORD = String.raw`[\w.\u0080-\uffff]`;
const TOKEN = new RegExp(`[%$^'@](?:${STRING}${WORD}*|${WORD}+)|${STRING}|-?\\d(?:[eE][-+]|[\\w.])*|${WORD}+|.`, 'gsu');
const SIGILS = { '%': 'var', $: 'var', '^': 'label', "'": 'label', '@': 'symbol' };

/** @param {Line} line @returns {Token[]} */
function tokensOf(line) {
  if (line.tokens) return line.tokens;
  const texts = line.text.match(TOKEN) || [];
  const declares = /^(?:(?:export|import|const) )*(?:func|method|global|data|item) @/.test(line.text);
  let inType = false, nesting = 0, symbols = 0;
  return (line.tokens = texts.map((text, i) => {
    const isName = text.length > 1 && text[0] in SIGILS;
    const isDefined = isName && (text[0] === '@' ? declares && !symbols++ : texts[i + 1] === ':' || (i === 0 && /^\S+ = /.test(line.text)));
    if (inType) nesting += text === '<' || text === '(' ? 1 : (text === '>' && texts[i - 1] !== '-') || text === ')' ? -1 : 0;
    if (isName || nesting < 0 || (nesting === 0 && '={['.includes(text))) [inType, nesting] = [false, 0];
    const kind = isName ? SIGILS[text[0]]
      : inType && /^\w/.test(text) ? 'type'
      : KEYWORDS.has(text) ? 'keyword'
      : /^(?:-?\d|"|(?:true|false|null|inf|nan)$)/.test(text) ? 'literal' : '';
    inType ||= (text === ':' && !/^['^]/.test(texts[i - 1] || '')) || (text === '>' && texts[i - 1] === '-');
    return { text, kind, isName, isDefined };
  }));
}

/** A node's number is its own, whatever it is called. @param {string} name @returns {string} */
function identityOf(name) {
  const number = name[0] === '@' ? null : /\d+$/.exec(name);
  return number ? name[0] + number[0] : name;
}

// ---- Differences, by the patience method: lines that each side has once are the anchors ----

/** The longest rising row of pairs. @param {number[][]} pairs @returns {number[][]} */
function longestRising(pairs) {
  const tails = [], before = [];
  pairs.forEach((pair, i) => {
    let low = 0, high = tails.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (pairs[tails[middle]][0] < pair[0]) low = middle + 1; else high = middle;
    }
    before[i] = tails[low - 1];
    tails[low] = i;
  });
  const chain = [];
  for (let i = tails.at(-1); i !== undefined; i = before[i]) chain.push(pairs[i]);
  return chain.reverse();
}

/** For each new row, the old one that it is, or -1. @param {Row[]} old @param {Row[]} now @returns {Int32Array} */
function matchRows(old, now) {
  const matches = new Int32Array(now.length).fill(-1);
  const work = [[0, old.length, 0, now.length, 0]];
  while (work.length) {
    let [a, aEnd, b, bEnd, round] = work.pop();
    while (a < aEnd && b < bEnd && old[a].id === now[b].id) matches[b++] = a++;
    while (a < aEnd && b < bEnd && old[aEnd - 1].id === now[bEnd - 1].id) matches[--bEnd] = --aEnd;
    if (a === aEnd || b === bEnd || round === 8) continue;
    const seen = new Map();
    for (let i = a; i < aEnd; i++) seen.set(old[i].id, seen.has(old[i].id) ? null : [i, -1]);
    for (let i = b; i < bEnd; i++) {
      const pair = seen.get(now[i].id);
      if (pair && pair[1] >= 0) seen.set(now[i].id, null); else if (pair) pair[1] = i;
    }
    const anchors = longestRising([...seen.values()].filter((pair) => pair && pair[1] >= 0).sort((x, y) => x[1] - y[1]));
    for (const [i, k] of anchors) {
      matches[k] = i;
      work.push([a, i, b, k, round + 1]);
      [a, b] = [i + 1, k + 1];
    }
    if (anchors.length) work.push([a, aEnd, b, bEnd, round + 1]);
  }
  return matches;
}

/** Marks what is new, and puts in what has gone. @param {Column} before @param {Column} column */
function compare(before, column) {
  const places = before.rows.map((_, i) => i).filter((i) => before.rows[i].state !== 'removed');
  const old = places.map((i) => before.rows[i]), now = column.rows, rows = [];
  if (before.era !== column.era) return;
  const matches = matchRows(old, now);
  let next = 0;
  /** @param {Row} row */
  const add = (row) => {
    row.was = places[Math.min(next, old.length - 1)];
    if (row.state !== 'added') old[next++].becomes = rows.length;
    rows.push(row);
  };
  for (let i = 0; i <= now.length;) {
    let kept = i;
    while (kept < now.length && matches[kept] < 0) kept++;
    for (const end = kept < now.length ? matches[kept] : old.length; next < end; column.removed++)
      add({ ...old[next], state: 'removed', end: 0 });
    for (; i < kept; column.added++) add(Object.assign(now[i++], { state: 'added' }));
    if (i < now.length) add(now[i]);
    i++;
  }
  column.rows = rows;
}

// ---- Reading the data ----

/** Indentation stops growing at some depth, so statements are found by their braces. @param {Row[]} rows */
function findStatements(rows) {
  const open = [];
  rows.forEach((row, i) => {
    if (row.state === 'removed') return;
    const closes = row.line.text[0] === '}', opens = /\{(?: \[(?:"(?:[^"\\]|\\.)*"|[^\]"])*\])?$/.test(row.line.text);
    if (closes && open.length) open.pop().end = opens || row.line.text !== '}' ? i - 1 : i;
    if (opens) open.push(row);
  });
}

/** @param {Line} line @param {number} id @param {number} depth @param {string} func @param {number} era @returns {Row} */
function newRow(line, id, depth, func, era) {
  return { line, id, depth, func, era, state: '', end: 0, was: -1, becomes: -1 };
}

/** @param {{sources: string[][], lines: Array<Array<*>>, columns: Object[]}} data @returns {Column[]} */
function readColumns(data) {
  const blank = { il: '', micros: -1, size: -1, era: -1, added: 0, removed: 0, isSource: false, isIdle: false };
  const lines = data.lines.map(([text, source = -1, line = 0, column = 0]) => ({ text, source, line, column }));
  const columns = data.sources.flatMap(([title, text], source) => !text ? [] : [{
    ...blank, title, isSource: true,
    rows: text.replace(/\n$/, '').split(/\r?\n/).map((own, i) => newRow({ text: own, source, line: i + 1, column: 0 }, -1, 0, '', -1)),
  }]);
  const textIds = new Map(), ids = lines.map(({ text }) => textIds.get(text) ?? textIds.set(text, textIds.size).get(text));
  let before = null, era = 0;
  for (const { title, il, micros, size, lines: packed = [] } of data.columns) {
    era += Number(before !== null && (before.il !== il || !il));
    const column = { ...blank, title, il, micros, size, era, rows: [] };
    for (let i = 0, number = 0, func = ''; i < packed.length; i += 2) {
      const line = lines[(number += packed[i + 1])];
      if (packed[i] === 0 && line.text !== '}') func = tokensOf(line).find((token) => token.isDefined)?.text ?? '';
      column.rows.push(newRow(line, ids[number], packed[i], func, era));
    }
    if (before && packed.length) compare(before, column);
    column.isIdle = (!packed.length && il !== '') || (before?.era === era && !column.added && !column.removed);
    if (column.isIdle) column.rows = before.rows;
    else findStatements((before = column).rows);
    columns.push(column);
  }
  return columns;
}

// ---- Lights ----

/** @param {Line} a @param {?Line} b @returns {boolean} */
function isSameLine(a, b) {
  return b !== null && a.line > 0 && a.source === b.source && a.line === b.line;
}

/** @param {Row} row @param {string} name @returns {boolean} */
function defines(row, name) {
  return row.line.text.includes(name.slice(1)) && tokensOf(row.line).some((token) => token.isDefined && identityOf(token.text) === name);
}

/**
 * The lights for a name in a row.  Beyond its own era, they are on what is defined at the same place
 * in the source: what it was lowered from, or to.
 * @param {Column[]} columns @param {Row} row @param {string} text @param {number} color @returns {Light[]}
 */
function lightsFor(columns, row, text, color) {
  const name = identityOf(text), func = name[0] === '@' ? '' : row.func;
  let home = null;
  for (const column of columns)
    if (!home && column.era === row.era) home = column.rows.find((other) => (!func || other.func === func) && defines(other, name));
  const at = home?.line.line ? home.line : null, lights = new Map([[`${row.era} ${name}`, { name, func, era: row.era, at, color }]]);
  const stem = text.replace(/(?:\.v?)?\d+$/, '');
  for (const column of at && func ? columns : []) {
    if (column.isSource || column.isIdle || column.era === row.era) continue;
    for (const other of column.rows) {
      if (other.func !== func || !isSameLine(other.line, at) || other.line.column !== at.column) continue;
      for (const token of tokensOf(other.line)) {
        const otherStem = token.text.replace(/(?:\.v?)?\d+$/, ''), own = identityOf(token.text);
        const isKin = other.depth > 0 || `${otherStem}_`.startsWith(`${stem}_`) || stem.startsWith(`${otherStem}_`);
        if (token.isDefined && own[0] === name[0] && isKin)
          lights.set(`${column.era} ${own}`, { name: own, func, era: column.era, at: null, color });
      }
    }
  }
  return [...lights.values()];
}

/** @param {Light[]} lights @param {Row} row @param {Token} token @returns {Light|undefined} */
function lightOnName(lights, row, token) {
  const name = token.isName && lights.length ? identityOf(token.text) : null;
  return lights.find((light) => light.name === name && (!light.func || (light.func === row.func && light.era === row.era)));
}

/** A name lights its line of the source, and a line lights all that came from it. @param {Light[]} lights @param {Row} row @returns {Light|undefined} */
function lightOnRow(lights, row) {
  return lights.find((light) => (row.era < 0 || !light.name) && isSameLine(row.line, light.at));
}

/** @param {Light[]} lights @param {Row} row @returns {boolean} */
function isLit(lights, row) {
  return Boolean(lightOnRow(lights, row)) || (row.era >= 0 &&
    lights.some((light) => light.name && row.line.text.includes(light.name.slice(1))) &&
    tokensOf(row.line).some((token) => lightOnName(lights, row, token)));
}
