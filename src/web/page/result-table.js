// A result's rows as a sortable table. It starts short, and makes rows only as they are reached.

import { element, icon } from './dom.js';
import { isNumber, sortedRows } from './order.js';
import { revealed, valueElement } from './value.js';

/** @typedef {import('./value.js').Value} Value */
/** @typedef {import('./order.js').Column} Column */
/** @typedef {{ isNumeric: boolean, fraction: number }} Alignment */

const FIRST_ROWS = 8;
/** Hiding fewer rows than this would save no more room than the button takes. */
const FEWEST_HIDDEN_ROWS = 5;
const ROWS_AT_A_TIME = 50;
const LONG_TEXT = 40;
const ARROW = 'M10 15V5M6 9l4-4 4 4';

/** @param {number} count */
export function rowsText(count) {
  return `${count.toLocaleString('en')} ${count === 1 ? 'row' : 'rows'}`;
}

/**
 * How many characters a number has from its decimal point on.
 * @param {Value} value
 */
function fractionWidth(value) {
  return /\.\d+$/.exec(String(value))?.[0].length ?? 0;
}

/**
 * @param {Column} column
 * @param {Value[]} values
 * @returns {Alignment}
 */
function alignmentOf(column, values) {
  const numbers = values.filter((value) => isNumber(value, column));
  const fraction = numbers.map(fractionWidth).reduce((a, b) => Math.max(a, b), 0);
  return { isNumeric: numbers.length > 0, fraction };
}

/**
 * @param {Value} value
 * @param {Alignment} alignment
 */
function cell(value, { isNumeric, fraction }) {
  const made = element('td', {}, valueElement(value));
  if (typeof value === 'string' && value.length > LONG_TEXT) made.classList.add('long');
  if (!isNumeric) return made;
  made.classList.add('number');
  // Lines the decimal points up, with no digit added. A point is about half as wide as a digit.
  const own = fractionWidth(value);
  if (value !== null && own < fraction) {
    made.style.setProperty('--pad', `${fraction - own - (own === 0 ? 0.5 : 0)}ch`);
  }
  return made;
}

class ResultTable {
  #head = element('tr', { 'aria-rowindex': '1' });
  #body = element('tbody');
  #scroller = element('div', { class: 'rows', role: 'group', tabindex: '0' });
  #toggle = element('button', { type: 'button', class: 'more-rows' });
  #isExpanded = false;
  #columns;
  #rows;
  #ordered;
  #alignments;

  element = element('div', { class: 'result-table' }, this.#scroller);

  /**
   * @param {Column[]} columns
   * @param {Value[][]} rows
   */
  constructor(columns, rows) {
    this.#columns = columns;
    this.#rows = this.#ordered = rows;
    this.#alignments = columns.map((column, index) => {
      const values = rows.map((row) => row[index]);
      return alignmentOf(column, values);
    });
    this.#head.append(...columns.map((_, index) => this.#heading(index)));
    const size = { 'aria-rowcount': String(rows.length + 1) };
    this.#scroller.append(element('table', size, element('thead', {}, this.#head), this.#body));
    this.#scroller.setAttribute('aria-label', `Result, ${rowsText(rows.length)}`);
    this.#scroller.classList.toggle('one-column', columns.length === 1);
    this.#scroller.addEventListener('scroll', () => {
      const { scrollTop, scrollHeight, clientHeight } = this.#scroller;
      const isNearEnd = scrollHeight - scrollTop < 2 * clientHeight;
      if (this.#isExpanded && isNearEnd) this.#addRows(ROWS_AT_A_TIME);
    });
    this.#toggle.addEventListener('click', () => {
      this.#isExpanded = !this.#isExpanded;
      this.#draw();
    });
    if (this.#isLong) this.element.append(this.#toggle);
    this.#draw();
  }

  get #isLong() {
    return this.#rows.length >= FIRST_ROWS + FEWEST_HIDDEN_ROWS;
  }

  /** @param {number} index */
  #heading(index) {
    const name = element('bdi', {}, revealed(this.#columns[index].name || '(no name)'));
    const button = element('button', { type: 'button', title: 'Sort' }, name, icon(ARROW));
    const heading = element('th', { scope: 'col' }, this.#rows.length > 1 ? button : name);
    heading.classList.toggle('number', this.#alignments[index].isNumeric);
    button.addEventListener('click', () => this.#sort(index, heading));
    return heading;
  }

  /**
   * Ascending, then descending, then back to the query's own order.
   * @param {number} index
   * @param {HTMLElement} heading
   */
  #sort(index, heading) {
    const before = heading.getAttribute('aria-sort');
    for (const other of this.#head.children) other.removeAttribute('aria-sort');
    this.#ordered = this.#rows;
    if (before !== 'descending') {
      const descending = before === 'ascending';
      heading.setAttribute('aria-sort', descending ? 'descending' : 'ascending');
      this.#ordered = sortedRows(this.#rows, index, this.#columns[index], descending);
    }
    this.#draw();
  }

  #draw() {
    const all = `Show all ${rowsText(this.#rows.length)}`;
    this.#toggle.textContent = this.#isExpanded ? 'Show fewer rows' : all;
    this.#scroller.classList.toggle('expanded', this.#isExpanded);
    this.#body.replaceChildren();
    this.#addRows(this.#isLong && !this.#isExpanded ? FIRST_ROWS : ROWS_AT_A_TIME);
    if (this.#scroller.isConnected) this.#scroller.scrollTop = 0;
  }

  /** @param {number} count */
  #addRows(count) {
    const start = this.#body.childElementCount;
    const lines = this.#ordered.slice(start, start + count).map((row, offset) => {
      const cells = row.map((value, index) => cell(value, this.#alignments[index]));
      return element('tr', { 'aria-rowindex': String(start + offset + 2) }, ...cells);
    });
    this.#body.append(...lines);
  }
}

/** @param {{ columns: Column[], rows: Value[][] }} result */
export function resultTable({ columns, rows }) {
  return new ResultTable(columns, rows).element;
}
