// SQL, set out to be read. Colour and line breaks are styling only: the text is the model's own.

import { copyButton } from './copy.js';
import { element } from './dom.js';
import { revealed } from './value.js';

/**
 * @typedef {object} Statement
 * @property {string} sql
 * @property {string} [connection]
 * @property {{ name: string, connection: string, sql: string }[]} [parts] of a stitched query
 */

const JOIN = /(?:(?:left|right|full|inner|cross) +)?(?:outer +)?join/.source;
const CLAUSES = `select|from|where|(?:group|order) +by|having|limit|union|intersect|except|${JOIN}`;
const KEYWORDS = `with recursive as on using and or not in is null like ilike between exists case
  when then else end distinct all asc desc over partition by filter within group offset fetch top
  cast interval true false`.replace(/\s+/g, '|');

const TOKEN = new RegExp(
  [
    /(?<comment>--.*|\/\*[^]*?(?:\*\/|$))/.source,
    /(?<literal>'[^']*'?|\d+(?:\.\d+)?)/.source,
    `(?:(?<clause>${CLAUSES})|(?<keyword>${KEYWORDS}))(?![\\p{L}\\d_])`,
    /"[^"]*"?|`[^`]*`?|\.?[\p{L}_][\p{L}\d_]*|[^]/u.source,
  ].join('|'),
  'giu',
);

/** A statement that is longer than this, and on one line, is shown with a clause to a line. */
const LONG_LINE = 60;

/** @param {string} sql */
function highlighted(sql) {
  const code = element('code');
  const breaks = sql.length > LONG_LINE && !sql.trim().includes('\n');
  // Whether each open bracket holds a query. The FROM of EXTRACT(... FROM ...) starts no line.
  const brackets = [true];
  let done = 0;
  for (const { 0: token, index, groups = {} } of sql.matchAll(TOKEN)) {
    if (token === '(') brackets.push(false);
    if (token === ')' && brackets.length > 1) brackets.pop();
    if (token.toLowerCase() === 'select') brackets[brackets.length - 1] = true;
    const kind = Object.keys(groups).find((name) => groups[name]);
    if (!kind) continue;
    const span = element('span', { class: `sql-${kind}` }, revealed(token));
    code.append(revealed(sql.slice(done, index)));
    if (breaks && kind === 'clause' && brackets.at(-1) && index > 0) {
      code.append(element('span', { class: 'sql-break' }));
      span.style.marginLeft = `${2 * Math.min(brackets.length - 1, 6)}ch`;
    }
    code.append(span);
    done = index + token.length;
  }
  code.append(revealed(sql.slice(done)));
  return code;
}

/**
 * @param {string} sql
 * @param {string} [label]
 */
function listing(sql, label) {
  const made = element('div', { class: 'sql' });
  if (label) made.append(element('p', {}, revealed(label)));
  made.append(element('pre', { dir: 'ltr' }, highlighted(sql)), copyButton('Copy SQL', () => sql));
  return made;
}

/** @param {Statement} statement */
export function sqlText({ sql, parts = [] }) {
  return element(
    'div',
    { class: 'sql-text' },
    ...parts.map((part) => listing(part.sql, `${part.name}, from ${part.connection}`)),
    listing(sql, parts.length > 0 ? 'Combined' : undefined),
  );
}
