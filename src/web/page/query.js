// The card for one query: what came of it, its warnings, charts and rows, and its SQL a click away.

import { explain, getResultCsv } from './api.js';
import { chartFigure } from './chart-figure.js';
import { element, icon, TICK } from './dom.js';
import { downloadButton, save } from './download.js';
import { resultTable, rowsText } from './result-table.js';
import { sqlText } from './sql-text.js';
import { revealed } from './value.js';

/** @typedef {import('./sql-text.js').Statement} Statement */
/**
 * @typedef {object} Result
 * @property {string} resultId
 * @property {import('./order.js').Column[]} columns
 * @property {import('./value.js').Value[][]} rows
 * @property {number} rowCount
 * @property {boolean} truncated
 * @property {boolean} verified
 * @property {{ code: string, message: string }[]} warnings
 */

const CODE = 'M7 6l-4 4 4 4M13 6l4 4-4 4';
const TRIANGLE = 'M10 3.5l7.5 13h-15zM10 8.5v3.5M10 14.2v.1';

/** @param {Result} result */
function extentOf({ rows, truncated }) {
  if (rows.length === 0) return truncated ? 'Rows not saved' : 'No rows';
  if (!truncated) return rowsText(rows.length);
  return rows.length === 1 ? 'First row' : `First ${rowsText(rows.length)}`;
}

/**
 * What a reader must know before trusting the figures.
 * @param {Result} result
 */
function cautionsOf({ rows, rowCount, truncated, warnings }) {
  const messages = warnings.map(({ message }) => message);
  if (!truncated) return messages;
  const extent = rows.length === 1 ? 'row is' : `${rowsText(rows.length)} are`;
  const cut = rows.length > 0 ? `Only the first ${extent} here` : 'The rows are not here';
  const whole = rows.length < rowCount ? `at least ${rowsText(rowCount)}` : 'more';
  return [`${cut}, and the query has ${whole}.`, ...messages];
}

/** @param {string[]} cautions */
function cautionList(cautions) {
  const items = cautions.map((text) => {
    return element('li', {}, icon(TRIANGLE), element('span', {}, revealed(text)));
  });
  return element('ul', { class: 'cautions', 'aria-label': 'Warnings' }, ...items);
}

/** @param {Statement} statement */
function sourceOf({ connection, parts = [] }) {
  const names = parts.length > 0 ? parts.map((part) => part.connection) : [connection ?? ''];
  return [...new Set(names)].join(', ');
}

function goldenMark() {
  const title = 'This is one of the queries that your administrator wrote and approved.';
  return element('span', { class: 'golden', title }, icon(TICK), 'Verified query');
}

export class QueryCard {
  #status = element('strong', {}, 'Running the query…');
  #facts = element('p', { class: 'query-facts' }, this.#status);
  #tools = element('div', { class: 'query-tools' });
  #head = element('div', { class: 'query-head' }, this.#facts, this.#tools);
  #problem = element('p', { class: 'query-note problem', role: 'alert' });
  #charts = element('div');
  /** @type {HTMLElement | undefined} */
  #csv;
  #csvHint = new Text(' Download the CSV for the rest.');
  #title = 'result';
  #asker;

  /** @type {Result | undefined} */
  result;
  element = element('div', { class: 'query', role: 'group', 'aria-label': 'Query' }, this.#head);

  /**
   * @param {import('./answer.js').Asker} asker
   * @param {Statement} [statement] absent if its text is not known
   */
  constructor(asker, statement) {
    this.#asker = asker;
    this.statement = statement;
    this.element.dataset.state = 'running';
    if (statement) this.#offerSql(statement);
  }

  get isRunning() {
    return this.element.dataset.state === 'running';
  }

  /** @param {Result} result */
  showResult(result) {
    const { rows, truncated, verified } = result;
    const cautions = cautionsOf(result);
    this.result = result;
    this.element.dataset.state = 'done';
    this.#status.textContent = extentOf(result);
    if (verified) this.#facts.append(goldenMark());
    this.element.append(this.#problem);
    if (cautions.length > 0) this.element.append(cautionList(cautions));
    this.element.append(this.#charts);
    if (rows.length > 0) this.element.append(resultTable(result));
    if (this.#asker.keepsResults && (rows.length > 0 || truncated)) this.#offerCsv(result);
  }

  /**
   * @param {string} status
   * @param {string} [reason]
   */
  showFailure(status, reason) {
    this.element.dataset.state = 'failed';
    this.#status.textContent = status;
    if (reason) this.#head.after(element('p', { class: 'query-note reason' }, revealed(reason)));
  }

  /** @param {import('./plot.js').Spec} spec */
  addChart(spec) {
    if (!this.result) return;
    this.#title = spec.title || this.#title;
    this.#charts.append(chartFigure(spec, this.result, cautionsOf(this.result)));
  }

  /**
   * The server exports only the results of a stored answer.
   * @param {boolean} isStored
   */
  close(isStored) {
    const status = isStored ? 'This query gave no result' : 'This query did not finish';
    if (this.isRunning) this.showFailure(status);
    for (const name of ['aria-disabled', 'title']) this.#csv?.removeAttribute(name);
    if (isStored) return;
    this.#csv?.remove();
    this.#csvHint.remove();
  }

  /** @param {Statement} statement */
  #offerSql(statement) {
    const source = sourceOf(statement);
    if (source) this.#facts.append(element('span', { class: 'source' }, source));
    const attributes = { type: 'button', class: 'quiet', 'aria-expanded': 'false' };
    const toggle = element('button', attributes, icon(CODE), 'SQL');
    /** @type {HTMLElement | undefined} */
    let listing;
    toggle.addEventListener('click', () => {
      listing ??= sqlText(statement);
      if (listing.parentNode) listing.remove();
      else (this.element.querySelector('.reason') ?? this.#head).after(listing);
      toggle.setAttribute('aria-expanded', String(listing.parentNode !== null));
    });
    this.#tools.append(toggle);
  }

  /** @param {Result} result */
  #offerCsv({ resultId, truncated }) {
    this.#csv = downloadButton('CSV', async () => {
      this.#problem.textContent = '';
      try {
        save(await getResultCsv(this.#asker.conversationId, resultId), this.#title, 'csv');
      } catch (error) {
        this.#problem.textContent = explain(error);
      }
    });
    this.#csv.setAttribute('aria-disabled', 'true');
    this.#csv.title = 'Ready when the answer has finished';
    this.#tools.append(this.#csv);
    if (truncated) this.element.querySelector('.cautions span')?.append(this.#csvHint);
  }
}
