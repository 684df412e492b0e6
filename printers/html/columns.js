// columns.js - reads the columns, and finds how each differs from the one before.

/**
 * A line in a column.  `func` is the number that its function has in the history.  `end` is the last
 * row of the statement that it opens, and `was` and `becomes` are its rows in the columns on either side.
 * @typedef {{line: Line, depth: number, func: number, state: string, end: number, was: number, becomes: number}} Row
 */
/**
 * The rows of one symbol, from `start` up to `end`.  A blank one may come before its `head`.
 * @typedef {{name: string, isFunc: boolean, isRemoved: boolean, func: number, start: number, head: number, end: number}} Part
 */
/**
 * `before` is the column that it was compared with, and an idle one has the very rows of that.  `time`
 * counts the links of the history up to it.  A source and a listing have no `il`.
 * @typedef {{title: string, il: string, micros: number, size: number, time: number, module: number,
 *            rows: Row[], parts: Part[], partsByName: Map<string, Part>, before: ?Column,
 *            added: number, removed: number, isSource: boolean, isIdle: boolean}} Column
 */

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

/** For each new text, the old one that it is, or -1. @param {string[]} old @param {string[]} now @returns {Int32Array} */
function matchTexts(old, now) {
  const matches = new Int32Array(now.length).fill(-1);
  const work = [[0, old.length, 0, now.length, 0]];
  while (work.length) {
    let [a, aEnd, b, bEnd, round] = work.pop();
    while (a < aEnd && b < bEnd && old[a] === now[b]) matches[b++] = a++;
    while (a < aEnd && b < bEnd && old[aEnd - 1] === now[bEnd - 1]) matches[--bEnd] = --aEnd;
    if (a === aEnd || b === bEnd || round === 8) continue;
    const seen = new Map();
    for (let i = a; i < aEnd; i++) seen.set(old[i], seen.has(old[i]) ? null : [i, -1]);
    const pairs = [];
    for (let i = b; i < bEnd; i++) {
      const pair = seen.get(now[i]);
      if (pair?.[1] === -1) pairs.push(pair);
      if (pair) pair[1] = pair[1] === -1 ? i : -2;
    }
    const anchors = longestRising(pairs.filter((pair) => pair[1] >= 0));
    for (const [i, k] of anchors) {
      matches[k] = i;
      if (a < i && b < k) work.push([a, i, b, k, round + 1]);
      [a, b] = [i + 1, k + 1];
    }
    if (anchors.length) work.push([a, aEnd, b, bEnd, round + 1]);
  }
  return matches;
}

/**
 * Adds a part to a column, with what is new in it marked and what has gone put in.
 * @param {Column} column @param {Part|undefined} old in the column before @param {Part|undefined} part in `fresh`
 * @param {Row[]} fresh @returns {boolean} whether the part was numbered afresh
 */
function addCompared(column, old, part, fresh) {
  const { rows, before } = column, places = [], start = rows.length;
  for (let i = old?.start; i < old?.end; i++) if (before.rows[i].state !== 'removed') places.push(i);
  const now = part ? fresh.slice(part.start, part.end) : [];
  const isRenumbered = Boolean(old?.isFunc && part && old.func !== part.func);
  const textOf = isRenumbered ? (row) => shapeOf(row.line) : (row) => row.line.text;
  const matches = matchTexts(places.map((i) => textOf(before.rows[i])), now.map(textOf));
  let next = 0;
  /** @param {Row} row @param {string} state */
  const add = (row, state) => {
    row.state = state;
    row.was = places[Math.min(next, places.length - 1)] ?? -1;
    if (state !== 'added') before.rows[places[next++]].becomes = rows.length;
    if (state) column[state]++;
    rows.push(row);
  };
  for (let i = 0; i <= now.length; i++) {
    let kept = i;
    while (kept < now.length && matches[kept] < 0) kept++;
    for (const end = kept < now.length ? matches[kept] : places.length; next < end;) {
      const { line, depth, func } = before.rows[places[next]];
      add(newRow(line, depth, func), 'removed');
    }
    while (i < kept) add(now[i++], 'added');
    if (i < now.length) add(now[i], '');
  }
  let head = start;
  while (head + 1 < rows.length && (!rows[head].line.text || (part && rows[head].state === 'removed'))) head++;
  column.parts.push({ ...(part ?? old), isRemoved: !part, start, head, end: rows.length });
  return isRenumbered;
}

/** Compares symbol by symbol. @param {Column} column @returns {boolean} whether anything differs */
function compare(column) {
  const { rows: fresh, parts, partsByName, before } = column;
  const gone = before.parts.filter((old) => !old.isRemoved && !partsByName.has(old.name)).reverse();
  let isRenumbered = false;
  Object.assign(column, { rows: [], parts: [] });
  for (const part of parts) {
    const old = livePart(before, part.name);
    while (gone.length && gone.at(-1).start < old?.start) addCompared(column, gone.pop(), undefined, fresh);
    isRenumbered = addCompared(column, old, part, fresh) || isRenumbered;
  }
  while (gone.length) addCompared(column, gone.pop(), undefined, fresh);
  column.partsByName = new Map(column.parts.map((part) => [part.name, part]));
  return isRenumbered || column.added + column.removed > 0;
}

// ---- Reading the data ----

/** @param {Line} line @param {number} depth @param {number} func @returns {Row} */
function newRow(line, depth, func) {
  return { line, depth, func, state: '', end: 0, was: -1, becomes: -1 };
}

/** Indentation stops growing at some depth, so statements are found by their braces. @param {Row[]} rows */
function findStatements(rows) {
  const open = [];
  rows.forEach((row, i) => {
    if (row.state === 'removed') return;
    const { text } = row.line, opens = text.endsWith('{') || (text.endsWith(']') && /\{ \[(?:"(?:[^"\\]|\\.)*"|[^\]"])*\]$/.test(text));
    if (text[0] === '}' && open.length) open.pop().end = text === '}' ? i : i - 1;
    if (opens) open.push(row);
  });
}

/** @param {Column} column @param {number[]} packed as view.c has it @param {Line[]} lines */
function unpack(column, packed, lines) {
  const { rows, parts } = column;
  for (let i = 0, number = 0, part; i < packed.length; i += 2) {
    const depth = packed[i], line = lines[(number += packed[i + 1])];
    if (!part || (depth === 0 && line.text !== '}' && rows.at(-1).line.text))
      parts.push((part = { name: '', isFunc: false, isRemoved: false, func: 0, start: rows.length, head: rows.length, end: 0 }));
    if (depth === 0 && line.text === '}') {
      part.isFunc = true;
    } else if (depth === 0 && line.text) {
      // A function that no history knows still needs a number of its own.
      Object.assign(part, { name: symbolOf(line), func: line.mark || -parts.length, head: rows.length });
    }
    part.end = rows.push(newRow(line, depth, part.func));
  }
  column.partsByName = new Map(parts.map((part) => [part.name, part]));
}

/** @param {Object} given @returns {Column} */
function newColumn(given) {
  return {
    title: '', il: '', micros: -1, size: -1, time: Infinity, module: 0, rows: [], parts: [], partsByName: new Map(),
    before: null, added: 0, removed: 0, isSource: false, isIdle: false, ...given,
  };
}

/** @param {{sources: string[][], lines: Array<Array<*>>, columns: Object[]}} data @returns {Column[]} */
function readColumns(data) {
  const lines = data.lines.map((own) => ({ text: own[0], source: own[1] ?? -1, line: own[2] ?? 0, column: own[3] ?? 0, mark: own[4] ?? 0 }));
  const columns = data.sources.flatMap(([title, text], source) => !text ? [] : [newColumn({
    title, isSource: true,
    rows: text.replace(/\r?\n$/, '').split(/\r?\n/).map((own, i) => newRow({ text: own, source, line: i + 1, column: 0, mark: 0 }, 0, 0)),
  })]);
  let before = null;
  for (const { lines: packed, ...given } of data.columns) {
    const column = newColumn({ ...given, before: given.il ? before : null });
    if (packed) unpack(column, packed, lines);
    column.isIdle = !packed || (column.before !== null && !compare(column));
    if (column.isIdle) Object.assign(column, { rows: before.rows, parts: before.parts, partsByName: before.partsByName });
    else findStatements(column.rows);
    if (column.il) before = column;
    columns.push(column);
  }
  return columns;
}

// ---- Asking about a column ----

/** @param {Column} column @param {string} name @returns {Part|undefined} */
function livePart(column, name) {
  const part = column.partsByName.get(name);
  return part?.isRemoved ? undefined : part;
}

/** The index of the last item for which a test holds, which it does up to some point; or 0. @param {number} count @param {function(number): boolean} test @returns {number} */
function lastWhere(count, test) {
  let low = 0, high = count;
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (test(middle)) low = middle; else high = middle;
  }
  return low;
}

/** @param {Column} column @param {number} number of a row @returns {Part|undefined} */
function partAt({ parts }, number) {
  return parts[lastWhere(parts.length, (i) => parts[i].start <= number)];
}

/** What the column's own pass did to a row. @param {Column} column @param {Row} row @returns {string} */
function stateIn(column, row) {
  return column.isIdle ? '' : row.state;
}
