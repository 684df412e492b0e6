// lines.js - the words of a line of IL or of machine code.
'use strict';

/**
 * `mark` is what view.c says of the line: the number of the function that it begins, or else its id.
 * @typedef {{text: string, source: number, line: number, column: number, mark: number, tokens?: Token[]}} Line
 */
/**
 * A name ends in its `id`, which is 0 for a symbol, and in machine code then in its `home`.
 * @typedef {{text: string, kind: string, isName: boolean, isDefined: boolean, id: number, home: string}} Token
 */

const KEYWORDS = new Set(('stil func method global data item import export const local if not else while do loop ' +
  'switch case default scope break continue return stabilize die trap phi cons element call get set').split(' '));
const STRING = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"`;
const WORD = String.raw`[\w.\u0080-\u{10ffff}]`;
const NAME = String.raw`[%$^'@](?:${STRING}${WORD}*|${WORD}+)`;
const TOKEN = new RegExp(String.raw`${NAME}(?:/\w+)?|${STRING}|-?\d(?:[eE][-+]|[\w.])*|${WORD}+|.`, 'gsu');
const SYMBOL = new RegExp(`@(?:${STRING}|${WORD}+)`, 'u');
const SIGILS = { '%': 'var', $: 'var', '^': 'label', "'": 'label', '@': 'symbol' };

/** @param {Line} line @returns {Token[]} */
function tokensOf(line) {
  if (line.tokens) return line.tokens;
  const texts = line.text.match(TOKEN) || [];
  const declares = /^(?:(?:export|import|const) )*(?:func|method|global|data|item) @/.test(line.text);
  let inType = false, nesting = 0, symbols = 0;
  return (line.tokens = texts.map((text, i) => {
    const isName = text.length > 1 && text[0] in SIGILS;
    const isDefined = isName && (text[0] === '@' ? declares && !symbols++ : texts[i + 1] === ':' || texts[i + 2] === '=');
    if (inType) nesting += text === '<' || text === '(' ? 1 : (text === '>' && texts[i - 1] !== '-') || text === ')' ? -1 : 0;
    if (isName || nesting < 0 || (nesting === 0 && '={['.includes(text))) [inType, nesting] = [false, 0];
    const kind = isName ? SIGILS[text[0]]
      : inType && /^\w/.test(text) ? 'type'
      : KEYWORDS.has(text) ? 'keyword'
      : /^(?:-?\d|"|(?:true|false|null|inf|nan)$)/.test(text) ? 'literal' : '';
    inType ||= (text === ':' && !/^['^]/.test(texts[i - 1] || '')) || (text === '>' && texts[i - 1] === '-');
    const [, id = 0, home = ''] = (isName && kind !== 'symbol' && /(\d+)(?:\/(\w+))?$/.exec(text)) || [];
    return { text, kind, isName, isDefined, id: Number(id), home };
  }));
}

/** @param {Line} line @returns {Token[]} */
function namesOf(line) {
  return tokensOf(line).filter((token) => token.isName);
}

/** The symbol that a line declares. @param {Line} line @returns {string} */
function symbolOf(line) {
  return SYMBOL.exec(line.text)?.[0] ?? '';
}

/** What stays of a line when its function is numbered afresh. @param {Line} line @returns {string} */
function shapeOf(line) {
  return `${line.text.replace(/([%$^'][^\s,:()]*?)\d+(?=[\s,:()]|$)/g, '$1')} ${line.line}:${line.column}`;
}

/** @param {Line} a @param {Line} b @returns {boolean} */
function isSameLine(a, b) {
  return a.line > 0 && a.line === b.line && a.source === b.source;
}
