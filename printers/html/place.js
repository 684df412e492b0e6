// place.js - where the reader is.  Every column's cursor and scrolling, the list of functions and the
// address all follow from that one place.

/**
 * The place is a `row` of a `pane`, at a `height` below its top, with one of the row's names.  It
 * `isChosen` unless it is merely the row that scrolling has brought to the top.  If it has a `light`,
 * the other columns show what that lights.  The keys act on the `active` pane.
 * @type {{pane: Pane, row: number, name: number, height: number, isChosen: boolean, light: ?Light, active: Pane}}
 */
const place = { pane: panes.find(({ column }) => !column.isSource), row: 0, name: 0, height: 0, isChosen: false, light: null, active: null };
place.active = place.pane;

/** @returns {number} */
const chosenName = () => (place.active === place.pane ? place.name : 0);

// ---- The row that stands for another ----

/** The nearest row of a part that passes a test, or -1. @param {Column} column @param {Part} part @param {number} number @param {function(Row): boolean} test @returns {number} */
function nearestRow({ rows }, { head, end }, number, test) {
  for (let away = 0; number + away < end || number - away >= head; away++) {
    if (number + away < end && test(rows[number + away])) return number + away;
    if (number - away >= head && test(rows[number - away])) return number - away;
  }
  return -1;
}

/** The first row that came from a line of the source, or else from the nearest after it. @param {Line} wanted @param {Column} column @returns {number} */
function rowFromSource(wanted, { rows }) {
  let best = -1, least = Infinity;
  rows.forEach(({ line }, i) => {
    const distance = line.line >= wanted.line ? line.line - wanted.line : 2 ** 32 - line.line;
    if (line.source === wanted.source && distance < least) [best, least] = [i, distance];
  });
  return best;
}

/** @param {Column} from @param {number} number @param {Column} source @returns {number} */
function rowInSource(from, number, { rows }) {
  const near = nearestRow(from, partAt(from, number), number, ({ line }) => line.source === rows[0].line.source);
  return near < 0 ? (number ? -1 : 0) : Math.min(from.rows[near].line.line, rows.length) - 1;
}

/** The function of a row; for one outside any, the next. @param {Column} column @param {number} number @returns {string} */
function functionAt({ parts }, number) {
  return (parts.find((part) => part.isFunc && part.end > number) ?? parts.findLast((part) => part.isFunc))?.name ?? '';
}

/** It is -1 if the other column lacks the function.  Neither is a source. @param {Column} from @param {number} number @param {Column} to @returns {number} */
function counterpart(from, number, to) {
  if (from.rows === to.rows) return number;
  const own = partAt(from, number), part = to.partsByName.get(own.name), row = from.rows[number];
  if (!part) return own.isFunc ? -1 : to.partsByName.get(functionAt(from, number))?.head ?? -1;
  if (number <= own.head) return part.head;
  const link = to.before?.rows === from.rows ? 'becomes' : from.before?.rows === to.rows ? 'was' : '';
  const linked = link ? nearestRow(from, own, number, (other) => other[link] >= 0) : -1;
  if (linked >= 0) return from.rows[linked][link];
  const guess = part.head + Math.floor((number - own.head) / (own.end - own.head) * (part.end - part.head));
  const positioned = from.rows[nearestRow(from, own, number, ({ line }) => line.line > 0)]?.line ?? row.line;
  const found = nearestRow(to, part, guess, ({ line }) => isSameLine(line, positioned));
  return found < 0 ? guess : found;
}

/** Of the rows that a light is on, a definition near another row. @param {Light} light @param {Column} column @param {number} near @returns {number} */
function litRowNear(light, column, near) {
  const defining = litDefinitions(light, column).map(({ number }) => number);
  const all = defining.length ? defining : litRows(light, column).filter((i) => showsRemoved(column) || column.rows[i].state !== 'removed');
  return all.reduce((best, i) => (Math.abs(i - near) < Math.abs(best - near) ? i : best), all[0] ?? near);
}

/** For each column, the row that stands for the place; and the function that it is in. @returns {{rows: number[], func: string}} */
function findCursors() {
  const rows = columns.map(() => -1), anchor = panes.indexOf(place.pane), { column } = place.pane;
  const start = column.isSource ? columns.findIndex(({ isSource }) => !isSource) : anchor;
  rows[start] = column.isSource ? Math.max(0, rowFromSource(column.rows[place.row].line, columns[start])) : place.row;
  for (const step of [-1, 1]) {
    for (let i = start + step, last = start; columns[i]; i += step) {
      rows[i] = columns[i].isSource ? rowInSource(columns[start], rows[start], columns[i]) : counterpart(columns[last], rows[last], columns[i]);
      if (place.light) rows[i] = litRowNear(place.light, columns[i], rows[i]);
      if (rows[i] >= 0 && !columns[i].isSource) last = i;
    }
  }
  rows[anchor] = place.row;
  return { rows, func: functionAt(columns[start], rows[start]) };
}

// ---- Showing the place ----

/** @param {Pane} pane @param {string} func @returns {string} */
function noteFor({ column, cursor }, func) {
  const part = cursor < 0 ? null : partAt(column, cursor);
  if (column.isSource || !func || (part && (!part.isRemoved || !part.isFunc || showsRemoved(column)))) return '';
  const name = part?.name ?? func, index = columns.indexOf(column);
  const remover = columns.slice(0, index + 1).findLast((other) => !other.isIdle && other.partsByName.get(name)?.isRemoved);
  const maker = columns.slice(index).find((other) => livePart(other, name));
  return `${name} is not here${remover ? `: ${remover.title} removed it` : maker ? `: it first appears in ${maker.title}` : ''}.`;
}

/** @param {Pane} pane @param {number} top */
function scrollPane(pane, top) {
  pane.code.scrollTop = top;
  pane.expected = pane.code.scrollTop;
}

/** Unless it `aligns` them, a column whose cursor is in sight stays as it is. @param {boolean} aligns */
function showPlace(aligns) {
  const { rows, func } = findCursors();
  panes.forEach((pane, i) => {
    pane.cursor = rows[i];
    const note = noteFor(pane, func), follows = byId('together').checked || pane === place.pane || pane === place.active;
    setWords(pane.note, note);
    pane.box.classList.toggle('active', pane === place.active);
    pane.box.classList.toggle('lacking', Boolean(note) && follows);
    if (isOpen(pane) && follows && pane.cursor >= 0 && (aligns || !isInSight(pane, pane.cursor))) {
      const top = indexOf(pane, pane.cursor) * ROW_HEIGHT - place.height;
      // Setting it needlessly would stop a smooth scroll that is under way.
      if (Math.abs(top - pane.code.scrollTop) >= 1) scrollPane(pane, top);
    }
  });
  panes.forEach(draw);
  byId('function').value = func;
  updateAddressSoon();
}

// ---- Moving it ----

/** @param {Pane} pane @param {boolean} opens */
function setOpen(pane, opens) {
  pane.box.classList.toggle('closed', !opens);
  pane.head.ariaExpanded = String(opens);
  listShown(pane);
}

/** @param {Pane} pane */
function activate(pane) {
  if (!isOpen(pane)) setOpen(pane, true);
  place.active = pane;
  pane.box.scrollIntoView({ block: 'nearest', inline: 'nearest' });
}

/** Makes a row the place, and unfolds what hides it.  With no `height`, it scrolls as little as is easy to follow. @param {Pane} pane @param {number} row @param {number} [height] */
function moveTo(pane, row, height) {
  activate(pane);
  const hiding = [...pane.folded].filter((start) => start < row && row <= pane.column.rows[start].end);
  hiding.forEach((start) => pane.folded.delete(start));
  if (hiding.length) listShown(pane);
  const now = heightOf(pane, row), room = pane.code.clientHeight - ROW_HEIGHT, nearest = Math.max(0, Math.min(room, now));
  height ??= Math.abs(nearest - now) > ROW_HEIGHT ? Math.round(room / 3) : nearest;
  scrollPane(pane, indexOf(pane, row) * ROW_HEIGHT - height);
  Object.assign(place, { pane, row, name: 0, height: heightOf(pane, row), isChosen: true, light: null });
  showPlace(height !== now);
}

/** The reader has scrolled a pane.  A row that was chosen stays the place while it is in sight. @param {Pane} pane */
function followScroll(pane) {
  pane.expected = pane.code.scrollTop;
  const keeps = place.isChosen && (byId('together').checked || pane === place.pane) && pane.cursor >= 0 && isInSight(pane, pane.cursor);
  if (!keeps) Object.assign(place, { pane, row: topRow(pane), name: 0, isChosen: false, light: null });
  place.height = heightOf(pane, keeps ? pane.cursor : place.row);
  place.active = pane;
  showPlace(true);
}

/** The row that a key starts from in the active pane. @returns {number} */
const currentRow = () => (place.active.cursor < 0 ? topRow(place.active) : place.active.cursor);

/** In the active column if that has it, or else in the nearest that does. @param {string} name */
function goToFunction(name) {
  const from = panes.indexOf(place.active), rank = (pane) => Math.abs(panes.indexOf(pane) - from) + (isOpen(pane) ? 0 : panes.length);
  const [pane] = panes.filter(({ column }) => livePart(column, name)).sort((a, b) => rank(a) - rank(b));
  if (!pane) return;
  moveTo(pane, livePart(pane.column, name).head, 0);
  // Near its end, one column cannot bring the function to the top, though the others may.
  place.height = 0;
  showPlace(true);
}
