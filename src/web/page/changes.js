// What a proposal would do: its rows, before and after, or its SQL.

import { element } from './dom.js';
import { sqlText } from './sql-text.js';
import { valueElement } from './value.js';

/** @typedef {import('./value.js').Value} Value */
/** @typedef {import('./proposal.js').Confirmation} Confirmation */

/**
 * @param {string} column
 * @param {...(Node | string)} cells
 */
function line(column, ...cells) {
  const name = element('th', { scope: 'row' }, column);
  return element('tr', {}, name, ...cells.map((cell) => element('td', {}, cell)));
}

/**
 * Columns go down the page, so that no value is off to the side of a narrow screen.
 * @param {string[]} headings
 * @param {HTMLElement[]} lines
 * @param {(Node | string)[]} caption
 */
function table(headings, lines, caption) {
  const heads = ['Column', ...headings].map((text) => element('th', { scope: 'col' }, text));
  return element(
    'table',
    {},
    element('caption', {}, ...caption),
    element('thead', {}, element('tr', {}, ...heads)),
    element('tbody', {}, ...lines),
  );
}

/** @param {[string, Value]} entry */
function fact([column, value]) {
  return element('span', { class: 'fact' }, element('span', {}, column), ' ', valueElement(value));
}

/**
 * A value that looks unchanged is listed too: it may be a mask, written over what it hid.
 * @param {Map<string, Value>} before
 * @param {Map<string, Value>} after
 * @param {string[]} key
 * @param {string[]} label
 */
function updatedRow(before, after, key, label) {
  const written = new Map([...after].filter(([column]) => !key.includes(column)));
  const lines = [...written].map(([column, value]) => {
    const old = before.get(column);
    if (old === undefined) return line(column, '', element('ins', {}, valueElement(value)));
    if (old === value) return line(column, valueElement(old), valueElement(value));
    return line(
      column,
      element('del', {}, valueElement(old)),
      element('ins', {}, valueElement(value)),
    );
  });
  const kept = [...before].filter(([column, value]) => !written.has(column) && value !== null);
  const facts = kept.flatMap((entry) => [fact(entry), ' ']);
  return table(['Before', 'After'], lines, [...label, element('div', {}, ...facts)]);
}

/**
 * @param {Confirmation} confirmation
 * @param {number} index
 */
function proposedRow({ operation, rows, before = [], key = [] }, index) {
  const old = new Map(Object.entries(before[index] ?? {}));
  const proposed = new Map(Object.entries(rows[index]));
  const label = rows.length > 1 ? [`Row ${index + 1} of ${rows.length}`] : [];
  if (operation === 'update') return updatedRow(old, proposed, key, label);
  const shown = [...new Map([...proposed, ...old])];
  const lines = shown.map(([column, value]) => line(column, valueElement(value)));
  return table([operation === 'insert' ? 'New value' : 'Value to delete'], lines, label);
}

/** @param {Confirmation} confirmation */
export function proposedChanges(confirmation) {
  const { sql, rows } = confirmation;
  const parts =
    sql === undefined
      ? rows.map((_, index) => proposedRow(confirmation, index))
      : [sqlText({ ...confirmation, sql })];
  return element('div', { class: 'changes' }, ...parts);
}
