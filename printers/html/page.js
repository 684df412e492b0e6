// page.js - what the mouse, the keys and the address do.

const COLORS = 5, ADDRESS_DELAY = 150;

// ---- Lights ----

/** Adds a light in a colour that no other has.  When all are taken, the oldest goes out. @param {Column} column @param {number} row @param {number} name @returns {Light} */
function addLight(column, row, name) {
  links ??= readLinks(JSON.parse(byId('links').textContent));
  lights = lights.slice(1 - COLORS);
  const color = [...Array(COLORS).keys()].find((own) => lights.every((light) => light.color !== own));
  lights.push(newLight(columns, column, row, name, color));
  return lights.at(-1);
}

/** Lights a name of a row, or its line if there is no such name; or puts that light out. @param {Pane} pane @param {number} number @param {number} name @param {boolean} keepsOthers */
function toggleLight(pane, number, name, keepsOthers) {
  const row = pane.column.rows[number], token = pane.column.isSource ? undefined : namesOf(row.line)[name];
  const same = lights.find((light) => !token ? light.line && isSameLine(light.line, row.line)
    : token.kind === 'var' ? light.key === keyOf(row.func, token.id) : lightsName(light, pane.column, row, token));
  lights = keepsOthers ? lights.filter((light) => light !== same) : [];
  const light = same ? null : addLight(pane.column, number, name);
  Object.assign(place, { pane, row: number, name, height: heightOf(pane, number), isChosen: true, light, active: pane });
  showPlace(false);
  tell(light ? tellStory(light, columns, data.sources) : '');
}

// ---- Going from row to row ----

/** Goes to the next of some rows of the active pane, round the end. @param {number[]} rows @param {number} step @param {string} lack */
function seek(rows, step, lack) {
  const from = currentRow(), row = step > 0 ? rows.find((i) => i > from) ?? rows[0] : rows.findLast((i) => i < from) ?? rows.at(-1);
  if (row === undefined) return tell(lack);
  moveTo(place.active, row);
  const { column } = place.active, { line } = column.rows[row], state = stateIn(column, column.rows[row]);
  tell(`${rows.indexOf(row) + 1} of ${rows.length}: ${state}${state === 'removed' && !showsRemoved(column) ? ' and hidden' : ''} ${line.text.slice(0, 100)}`);
}

/** @param {number} step */
function seekLight(step) {
  const { column } = place.active, rows = new Set(lights.flatMap((light) => litRows(light, column)));
  seek([...rows].filter((i) => showsRemoved(column) || column.rows[i].state !== 'removed').sort((a, b) => a - b), step, 'Nothing is lit in this column.');
}

/** A change is a run of marked rows.  It is found at the first that shows, or at a hidden one if none does. @param {number} step */
function seekChange(step) {
  const { column } = place.active, stops = [], withRemoved = showsRemoved(column);
  (column.isIdle ? [] : column.rows).forEach(({ state }, i, rows) => {
    if (state && !rows[i - 1]?.state) stops.push(i);
    if (state === 'added' && !withRemoved && rows[stops.at(-1)].state === 'removed') stops[stops.length - 1] = i;
  });
  seek(stops, step, 'This column has no changes.');
}

/** Folds or unfolds the statement that a row opens, or else the one around it. @param {Pane} pane @param {number} number */
function fold(pane, number) {
  const start = pane.column.rows.findLastIndex((row, i) => i <= number && row.end >= number && row.end > i);
  if (start < 0) return;
  if (!pane.folded.delete(start)) pane.folded.add(start);
  listShown(pane);
  moveTo(pane, start);
}

/** @param {Pane} pane */
function enter(pane) {
  activate(pane);
  showPlace(false);
}

/** @param {Pane} pane */
function toggleOpen(pane) {
  if (!isOpen(pane)) {
    activate(pane);
    pane.code.focus({ preventScroll: true });
  } else if (panes.filter(isOpen).length > 1) {
    setOpen(pane, false);
    if (pane === place.active) place.active = panes.slice(panes.indexOf(pane)).find(isOpen) ?? panes.findLast(isOpen);
  }
  showPlace(true);
}

// ---- Keys and clicks ----

/** @param {KeyboardEvent} event @returns {?function(): void} */
function actionFor({ key, shiftKey }) {
  const pane = place.active, row = pane.shown[indexOf(pane, currentRow())], page = Math.floor(pane.code.clientHeight / ROW_HEIGHT);
  /** @param {number} lines @param {number} [height] */
  const go = (lines, height) => moveTo(pane, pane.shown[Math.max(0, Math.min(pane.shown.length - 1, indexOf(pane, row) + lines))], height);
  /** @param {number} step */
  const pick = (step) => {
    const count = pane.column.isSource ? 0 : namesOf(pane.column.rows[row].line).length, name = chosenName() + step;
    moveTo(pane, row);
    place.name = Math.max(0, Math.min(count - 1, name));
    draw(pane);
    pane.rows.querySelector('.name.cursor')?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  };
  /** @param {number} step */
  const beside = (step) => {
    const open = panes.filter(isOpen);
    enter(open[open.indexOf(pane) + step] ?? pane);
  };
  const actions = {
    ArrowDown: () => go(1), ArrowUp: () => go(-1), PageDown: () => go(page, place.height), PageUp: () => go(-page, place.height),
    Home: () => go(-Infinity), End: () => go(Infinity), ArrowRight: () => pick(1), ArrowLeft: () => pick(-1),
    Enter: () => toggleLight(pane, row, chosenName(), shiftKey), ' ': () => fold(pane, row), ']': () => beside(1), '[': () => beside(-1),
    n: () => seekLight(1), N: () => seekLight(-1), c: () => seekChange(1), C: () => seekChange(-1),
    '?': () => byId('keys').toggleAttribute('open'),
  };
  return Object.hasOwn(actions, key) ? actions[key] : null;
}

/** One thing at a time, the latest first. */
function closeSomething() {
  if (byId('keys').hasAttribute('open')) return byId('keys').removeAttribute('open');
  if (search.pattern || document.activeElement === byId('search')) return stopFinding();
  [lights, place.light] = [[], null];
  showPlace(false);
  tell('');
}

/** A control keeps the keys that it uses. @param {KeyboardEvent} event @returns {boolean} */
function isForControl({ target, key }) {
  if (target === byId('search')) return true;
  if (target === byId('function')) return /^(?:Arrow|Page|Home|End|Enter| )/.test(key);
  return target.matches('button, input, summary') && (key === ' ' || key === 'Enter');
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  // Some keyboards need AltGr, which looks like Ctrl and Alt, for brackets.
  const { key } = event, isCommand = (event.ctrlKey && !event.altKey) || event.metaKey;
  const isNext = key === 'F3' || (isCommand && key.toLowerCase() === 'g') || (key === 'Enter' && event.target === byId('search'));
  if (event.isComposing) return;
  if (key === 'Escape') {
    closeSomething();
  } else if (isNext) {
    if (!search.pattern) findAll(byId('search').value);
    goToMatch(event.shiftKey ? -1 : 1);
  } else if (isCommand ? key === 'f' : key === '/' && event.target !== byId('search')) {
    startFinding();
  } else {
    const action = isCommand || (event.altKey && key.length > 1) || isForControl(event) ? null : actionFor(event);
    if (!action) return;
    getSelection().removeAllRanges();
    action();
    place.active.code.focus({ preventScroll: true });
  }
  event.preventDefault();
}

/** @param {Pane} pane @param {MouseEvent} event */
function onClick(pane, event) {
  const target = /** @type {HTMLElement} */ (event.target), row = target.closest('.row'), name = target.closest('.name');
  if (!row || (!event.shiftKey && !getSelection().isCollapsed)) return;
  getSelection().removeAllRanges();
  if (target.className === 'fold' || target.className === 'hidden') fold(pane, Number(row.dataset.row));
  else toggleLight(pane, Number(row.dataset.row), name ? Number(name.dataset.name) : -1, event.shiftKey);
}

// ---- The address: #in=@f&column=2&line=5&lit=2.14.0, whose line counts from the symbol's first ----

let addressTimer = 0;

/** @returns {string} */
function addressOfPlace() {
  const { column } = place.pane, part = partAt(column, place.row);
  const fields = new URLSearchParams({ in: part?.name ?? '', column: String(columns.indexOf(column)), line: String(place.row - (part?.head ?? 0)) });
  for (const light of lights) fields.append('lit', [columns.indexOf(light.column), light.row, light.name].join('.'));
  return `#${String(fields).replace('%40', '@')}`;
}

/** Browsers limit how often it may change. */
function updateAddressSoon() {
  clearTimeout(addressTimer);
  const isUntouched = !location.hash && !place.row && !lights.length;
  if (!isUntouched) addressTimer = setTimeout(() => history.replaceState(null, '', addressOfPlace()), ADDRESS_DELAY);
}

/** What the page does not have is passed over, since it may have been written again. */
function followAddress() {
  const fields = new URLSearchParams(location.hash.slice(1)), name = fields.get('in') ?? '';
  lights = [];
  for (const [column, row, index] of fields.getAll('lit').map((text) => text.split('.').map(Number)))
    if (columns[column]?.rows[row]) addLight(columns[column], row, index);
  const pane = panes[Number.parseInt(fields.get('column'), 10)], part = pane?.column.partsByName.get(name);
  const row = (part?.head ?? 0) + (Number.parseInt(fields.get('line'), 10) || 0), light = lights.at(-1);
  if (pane?.column.rows[row] && (pane.column.isSource || partAt(pane.column, row) === part)) moveTo(pane, row);
  else if (name) goToFunction(name);
  if (light?.column === place.pane.column && light.row === place.row) Object.assign(place, { light, name: light.name });
  showPlace(true);
  tell(light ? tellStory(light, columns, data.sources) : '');
}

// ---- Setting up ----

/** @param {Pane} pane */
function listenTo(pane) {
  const { code } = pane;
  pane.head.onclick = () => toggleOpen(pane);
  code.onscroll = () => isOpen(pane) && Math.abs(code.scrollTop - pane.expected) >= 1 && followScroll(pane);
  code.onclick = (event) => onClick(pane, event);
  // By Tab.  Drawing again while a button of the mouse is down would lose its click.
  code.onkeyup = (event) => event.key === 'Tab' && enter(pane);
}

function listen() {
  panes.forEach(listenTo);
  byId('function').onchange = () => goToFunction(byId('function').value);
  byId('together').onchange = () => showPlace(true);
  byId('removed').onchange = () => {
    getSelection().removeAllRanges();
    panes.forEach(listShown);
    if (search.pattern) findAll(byId('search').value);
    showPlace(true);
    for (const pane of panes) pane.expected = pane.code.scrollTop;
  };
  byId('search').oninput = () => {
    findAll(byId('search').value);
    goToMatch(1);
  };
  document.oncopy = (event) => {
    const text = document.activeElement === byId('search') ? null : selectedText();
    if (text === null) return;
    event.clipboardData.setData('text/plain', text);
    event.preventDefault();
  };
  document.onkeydown = onKey;
  onhashchange = followAddress;
  onresize = () => panes.forEach(draw);
}

function followTheme() {
  const darkness = matchMedia('(prefers-color-scheme: dark)'), { classList } = document.documentElement;
  darkness.onchange = () => classList.toggle('dark', darkness.matches);
  classList.toggle('dark', darkness.matches);
  byId('theme').onclick = () => classList.toggle('dark');
}

followTheme();
document.title = data.title;
setWords(byId('title'), data.title);
for (const name of new Set(columns.flatMap(({ parts, isIdle }) => (isIdle ? [] : parts.filter((part) => part.isFunc).map((part) => part.name)))))
  add(byId('function'), 'option', '', name).value = name;
if (place.pane) {
  listen();
  followAddress();
  place.active.code.focus({ preventScroll: true });
}
