// Turns the query events of one answer into cards.

import { QueryCard } from './query.js';
import { FAILED } from './step.js';

const QUERY_TOOLS = ['run_sql', 'run_stitched_sql'];
const SQL_MEMBER = /"sql":"((?:[^"\\]|\\[^u.]|\\u\w{4})*)("?)/g;

/**
 * A refused query has no `sql` event. Its call's summary is its input as JSON, perhaps cut short.
 * That of a stitched one has several statements.
 * @param {string} summary
 * @returns {import('./sql-text.js').Statement | undefined}
 */
function statementIn(summary) {
  const texts = [...summary.matchAll(SQL_MEMBER)].map(([, escaped, closed]) => {
    const sql = JSON.parse(`"${escaped}"`);
    return closed ? sql : sql.replace(/(\.{3})?$/, '…');
  });
  return texts.length > 0 ? { sql: texts.join(';\n\n') } : undefined;
}

export class Evidence {
  /** @type {Map<string, QueryCard>} */
  #cards = new Map();
  #lastInput = '';
  #isStored = false;
  #asker;
  #place;

  /**
   * @param {import('./answer.js').Asker} asker
   * @param {(card: HTMLElement) => void} place puts a new card in the answer
   */
  constructor(asker, place) {
    this.#asker = asker;
    this.#place = place;
  }

  /**
   * Takes every event of the answer, and ignores those that are not about queries.
   * @param {import('./stream.js').StreamEvent} event
   */
  handle({ name, data }) {
    if (name === 'sql') this.#cards.set(data.resultId, this.#newCard(data));
    else if (name === 'result') this.#showResult(data);
    else if (name === 'chart') this.#cardFor(data.resultId)?.addChart(data);
    else if (name === 'done') this.#isStored = true;
    else if (name === 'tool' && QUERY_TOOLS.includes(data.name)) this.#noteCall(data);
  }

  /** Call when no more events will come. */
  close() {
    for (const card of this.#cards.values()) card.close(this.#isStored);
  }

  /** @param {import('./sql-text.js').Statement} [statement] */
  #newCard(statement) {
    const card = new QueryCard(this.#asker, statement);
    this.#place(card.element);
    return card;
  }

  /**
   * @param {import('./query.js').Result} result
   * @param {import('./sql-text.js').Statement} [statement] for a result with no card yet
   */
  #showResult(result, statement) {
    const card = this.#cards.get(result.resultId) ?? this.#newCard(statement);
    card.showResult(result);
    this.#cards.set(result.resultId, card);
    this.#asker.queries.set(result.resultId, card);
  }

  /**
   * A chart of an earlier answer's result brings that query along, with its warnings and rows.
   * @param {string} resultId
   */
  #cardFor(resultId) {
    const earlier = this.#asker.queries.get(resultId);
    if (!this.#cards.has(resultId) && earlier?.result) {
      this.#showResult(earlier.result, earlier.statement);
    } else if (!earlier) {
      this.#newCard().showFailure('No chart', 'Its rows are not on this page. Ask for it again.');
    }
    return this.#cards.get(resultId);
  }

  /** @param {{ phase: string, summary: string }} tool */
  #noteCall({ phase, summary }) {
    if (phase === 'call') this.#lastInput = summary;
    if (phase === 'call' || !FAILED.test(summary)) return;
    const reason = summary.replace(FAILED, '');
    const running = [...this.#cards.values()].find((card) => card.isRunning);
    if (running) running.showFailure('This query failed', reason);
    else this.#newCard(statementIn(this.#lastInput)).showFailure('This query was not run', reason);
  }
}
