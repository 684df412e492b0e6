// find.js - Find, in all columns at once.  The browser's own sees only the rows that are drawn.

/** @typedef {{start: number, end: number, isCurrent: boolean}} Match */

/**
 * `rows` has the rows of each pane that match, and `counts` how many matches come before each of
 * those, and then how many there are.  The current match is number `nth` of a row.
 * @type {{pattern: ?RegExp, rows: Map<Pane, number[]>, counts: Map<Pane, number[]>, current: ?{pane: Pane, row: number, nth: number}}}
 */
const search = { pattern: null, rows: new Map(), counts: new Map(), current: null };

/** @param {Pane} pane @param {number} row @returns {Match[]} */
function matchesIn(pane, row) {
  const { pattern, current } = search, isHere = current?.pane === pane && current.row === row;
  return !pattern ? [] : [...pane.column.rows[row].line.text.matchAll(pattern)].slice(0, MOST_TOKENS)
    .map((match, nth) => ({ start: match.index, end: match.index + match[0].length, isCurrent: isHere && nth === current.nth }));
}

/** @param {Pane} pane @returns {number} */
const totalIn = (pane) => search.counts.get(pane).at(-1);

/** Finds the text of the box, or nothing. @param {string} text */
function findAll(text) {
  search.pattern = text ? new RegExp(text.replace(/[$()*+./?[\\\]^{|}]/g, '\\$&'), 'giu') : null;
  search.current = null;
  for (const pane of panes) {
    const rows = [], counts = [0], withRemoved = showsRemoved(pane.column);
    (text ? pane.column.rows : []).forEach(({ line, state }, i) => {
      const count = withRemoved || state !== 'removed' ? line.text.match(search.pattern)?.length : 0;
      if (!count) return;
      rows.push(i);
      counts.push(counts.at(-1) + Math.min(count, MOST_TOKENS));
    });
    search.rows.set(pane, rows);
    search.counts.set(pane, counts);
    pane.count.textContent = text ? `${totalIn(pane)} found` : '';
    pane.count.classList.toggle('some', totalIn(pane) > 0);
  }
}

/** Which match of the active pane comes next, counted from 0; it may lie beyond either end. @param {number} step @returns {number} */
function nextMatchNumber(step) {
  const pane = place.active, { current } = search, row = currentRow(), rows = search.rows.get(pane), counts = search.counts.get(pane);
  const onward = rows.findIndex((other) => other >= row), before = counts[onward < 0 ? rows.length : onward];
  return current?.pane === pane && current.row === row ? before + current.nth + step : before + Math.min(step, 0);
}

/** Goes on to the next match or back, and from the end of a column to the next that has any. @param {number} step */
function goToMatch(step) {
  const having = panes.filter(totalIn), open = having.filter(isOpen), all = open.length ? open : having;
  if (!all.length) {
    panes.forEach(draw);
    return tell(search.pattern ? 'No column has that.' : '');
  }
  let pane = place.active, number = nextMatchNumber(step);
  if (number < 0 || number >= totalIn(pane)) {
    const from = panes.indexOf(pane), inOrder = step > 0 ? all : [...all].reverse();
    // What is still being typed is looked for in the whole of this column first.
    if (search.current || !totalIn(pane)) pane = inOrder.find((other) => (panes.indexOf(other) - from) * step > 0) ?? inOrder[0];
    number = step > 0 ? 0 : totalIn(pane) - 1;
  }
  const counts = search.counts.get(pane), index = lastWhere(counts.length - 1, (i) => counts[i] <= number);
  search.current = { pane, row: search.rows.get(pane)[index], nth: number - counts[index] };
  moveTo(pane, search.current.row);
  pane.rows.querySelector('mark.current')?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  tell(`Match ${number + 1} of ${totalIn(pane)} in ${pane.column.title}; ${having.reduce((sum, own) => sum + totalIn(own), 0)} in all columns.`);
}

function startFinding() {
  byId('search').focus();
  byId('search').select();
  if (search.pattern) return;
  findAll(byId('search').value);
  panes.forEach(draw);
}

/** The text stays in the box for the next time. */
function stopFinding() {
  findAll('');
  panes.forEach(draw);
  place.active.code.focus();
  tell('');
}
