// lights.js - what a click lights, and what there is to say of it.  It touches no element.

/**
 * A light on a value has its relatives.  `since` gives, for each, the link by which it became a
 * descendant, or -1 for the value and its ancestors.  Any other light is on a `token`, which is a
 * symbol or a label, or else on all that came from a `line` of the source.
 * @typedef {{column: Column, row: number, name: number, color: number, token: ?Token, line: ?Line, key: number,
 *            since: Map<number, number>, sourceLines: Set<string>, rows: Map<Column, number[]>}} Light
 */
/** @typedef {{from: Float64Array, to: Float64Array, kinds: Array<number|string>}} Links */

/** @type {?Links} */
let links = null;

/** @param {number} func @param {number} id @returns {number} */
const keyOf = (func, id) => func * 2 ** 32 + id;
/** @param {Line} line @returns {string} */
const sourceLineOf = (line) => `${line.source}:${line.line}`;

/** @param {Array<number|string>} packed as view.c has them @returns {Links} */
function readLinks(packed) {
  const count = packed.length / 5, read = { from: new Float64Array(count), to: new Float64Array(count), kinds: [] };
  for (let i = 0, from = 0, to = 0; i < count; i++) {
    read.from[i] = from += keyOf(packed[5 * i], packed[5 * i + 1]);
    read.to[i] = to += keyOf(packed[5 * i + 2], packed[5 * i + 3]);
    read.kinds.push(packed[5 * i + 4]);
  }
  return read;
}

/** The value, and what has led to it by some time. @param {number} key @param {number} time @returns {Set<number>} */
function findAncestors(key, time) {
  const { from, to } = links, ancestors = new Set([key]);
  for (let i = Math.min(time, from.length); i-- > 0;) if (ancestors.has(to[i])) ancestors.add(from[i]);
  return ancestors;
}

/** As il/history/trace.c does. @param {number} key @returns {Map<number, number>} */
function findRelatives(key) {
  const { from, to } = links, since = new Map([[key, -1]]);
  for (let i = 0; i < from.length; i++) if (to[i] && since.has(from[i]) && !since.has(to[i])) since.set(to[i], i);
  for (const ancestor of findAncestors(key, Infinity)) since.set(ancestor, -1);
  return since;
}

/** What has taken a value's place by some time. @param {number} key @param {number} time @returns {{keys: Set<number>, constants: Set<string>}} */
function findSuccessors(key, time) {
  const { from, to, kinds } = links, keys = new Set([key]), constants = new Set();
  for (let i = 0; i < time; i++) {
    if (!kinds[i] || !keys.has(from[i])) continue;
    if (to[i]) keys.add(to[i]); else constants.add(kinds[i]);
  }
  return { keys, constants };
}

// ---- What is lit ----

/** @param {Light} light @param {Column} column @param {Row} row @param {Token} token @returns {boolean} */
function lightsName(light, column, row, token) {
  if (token.kind === 'var') return light.since.get(keyOf(row.func, token.id)) < column.time;
  return token.text === light.token?.text && (token.kind === 'symbol' || row.func === light.column.rows[light.row].func);
}

/** A row is lit as a whole if it has no name to light. @param {Light} light @param {Column} column @param {Row} row @returns {boolean} */
function lightsRow(light, column, row) {
  if (column.isSource) return light.sourceLines.has(sourceLineOf(row.line));
  if (light.line) return isSameLine(light.line, row.line);
  return row.depth > 0 && row.line.mark > 0 && light.since.get(keyOf(row.func, row.line.mark)) < column.time;
}

/** The numbers of the rows that have anything lit. @param {Light} light @param {Column} column @returns {number[]} */
function litRows(light, column) {
  while (column.isIdle) column = column.before;
  if (light.rows.has(column)) return light.rows.get(column);
  // Splitting every line into tokens would take seconds in a long module.
  const ids = new Set([...light.since.keys()].map((key) => key >>> 0));
  const mayBeLit = light.since.size ? ({ text }) => text.match(/\d+/g)?.some((id) => ids.has(Number(id)))
    : ({ text }) => light.token && text.includes(light.token.text);
  const found = [];
  column.rows.forEach((row, i) => {
    if (lightsRow(light, column, row) ||
        (!column.isSource && mayBeLit(row.line) && namesOf(row.line).some((token) => lightsName(light, column, row, token)))) found.push(i);
  });
  light.rows.set(column, found);
  return found;
}

/** The lit names that the column defines. @param {Light} light @param {Column} column @returns {Array<{token: Token, key: number, number: number}>} */
function litDefinitions(light, column) {
  return litRows(light, column).flatMap((number) => {
    const row = column.rows[number];
    return row.state === 'removed' || column.isSource ? [] : namesOf(row.line)
      .filter((token) => token.isDefined && lightsName(light, column, row, token))
      .map((token) => ({ token, key: keyOf(row.func, token.id), number }));
  });
}

/**
 * The light for name number `name` of a row, or for its line of the source if there is no such name.
 * @param {Column[]} columns @param {Column} column @param {number} number @param {number} name @param {number} color @returns {Light}
 */
function newLight(columns, column, number, name, color) {
  const row = column.rows[number], token = (!column.isSource && namesOf(row.line)[name]) || null;
  const key = token?.kind === 'var' ? keyOf(row.func, token.id) : 0;
  const light = {
    column, row: number, name, color, token, line: token ? null : row.line, key,
    since: key ? findRelatives(key) : new Map(), sourceLines: new Set(token ? [] : [sourceLineOf(row.line)]), rows: new Map(),
  };
  for (const other of token ? columns.filter(({ il, isIdle }) => il && !isIdle) : []) {
    const sources = litDefinitions(light, other).filter((own) => !key || light.since.get(own.key) < 0).map((own) => own.number);
    const nameless = litRows(light, other).filter((i) => light.since.get(keyOf(other.rows[i].func, other.rows[i].line.mark)) < 0 && other.rows[i].depth);
    for (const i of [...sources, ...nameless]) light.sourceLines.add(sourceLineOf(other.rows[i].line));
  }
  return light;
}

// ---- The story of a value ----

/** @param {string[]} all @returns {string} */
function listOf(all) {
  const MOST = 4, texts = [...new Set(all)];
  if (texts.length > MOST + 1) texts.splice(MOST, Infinity, `${texts.length - MOST} more`);
  return new Intl.ListFormat('en-GB').format(texts);
}

/** @param {Light} light @param {Column} column @param {function(number): boolean} test of a key @returns {string[]} */
function namesIn(light, column, test) {
  const own = partAt(light.column, light.row).name;
  return litDefinitions(light, column).filter(({ key }) => test(key)).map(({ token, number }) => {
    const func = partAt(column, number).name;
    return func === own ? token.text : `${token.text} in ${func}`;
  });
}

/** A column that is no pass has only a title. @param {Column} column @returns {string} */
const makerOf = (column) => (column.micros >= 0 || !column.il ? column.title : `The step to ${column.title}`);

/** @param {Light} light @param {Column[]} columns @param {Column} first that has the value @returns {string} */
function tellBeginning(light, columns, first) {
  const before = columns.slice(0, columns.indexOf(first)).findLast(({ il }) => il);
  if (!before) return '';
  const ancestors = findAncestors(light.key, first.time), origins = namesIn(light, before, (key) => ancestors.has(key));
  return `${makerOf(first)} made it${origins.length ? ` from ${listOf(origins)}` : ''}.`;
}

/** @param {Light} light @param {Column[]} columns @param {Column} last that has the value @returns {string} */
function tellEnd(light, columns, last) {
  const after = last.il && columns.slice(columns.indexOf(last) + 1).find(({ module }) => module === last.module);
  if (!after) return '';
  const { keys, constants } = findSuccessors(light.key, after.time);
  const successors = [...namesIn(light, after, (key) => keys.has(key)), ...constants];
  if (successors.length) return `${makerOf(after)} put ${listOf(successors)} in its place.`;
  const heirs = namesIn(light, after, (key) => light.since.get(key) >= 0);
  return `${makerOf(after)} removed it${heirs.length ? `, and it lives on as ${listOf(heirs)}` : ''}.`;
}

/** @param {Light} light @param {Column} column the last @returns {string} */
function tellHomes(light, column) {
  const rows = column.il || column.isSource ? [] : litRows(light, column).map((i) => column.rows[i]);
  const homes = rows.flatMap((row) => namesOf(row.line).filter((token) => token.home && lightsName(light, column, row, token)));
  if (homes.length) return `Machine code has it in ${listOf(homes.map(({ home }) => home))}.`;
  return rows.length ? 'Machine code has it as a part of other instructions.' : '';
}

/** @param {Light} light @param {Column[]} columns @param {string[][]} sources @returns {string} */
function tellStory(light, columns, sources) {
  /** @param {?Line} line @returns {string} */
  const positionOf = (line) => (line?.line ? `${sources[line.source][0]}:${line.line}` : '');
  if (!light.token) return positionOf(light.line) || 'This line has no position in the source.';
  /** @param {Column} column */
  const definition = (column) => litDefinitions(light, column).find(({ key }) => !light.key || key === light.key);
  const having = columns.filter(definition), position = having.length && positionOf(having[0].rows[definition(having[0]).number].line);
  const story = light.key && having.length
    ? [tellBeginning(light, columns, having[0]), tellEnd(light, columns, having.at(-1)), tellHomes(light, columns.at(-1))] : [];
  return [`${light.token.text}${position ? ` is defined at ${position}` : ''}.`, ...story].filter(Boolean).join(' ');
}
