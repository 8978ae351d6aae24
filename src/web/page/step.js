// One tool call in an answer: what it does in plain words, how it went, and its input on demand.

import { element, icon, TICK } from './dom.js';

const CROSS = 'M6 6l8 8M14 6l-8 8';
const DASH = 'M6 10h8';
const ARC = 'M10 4a6 6 0 1 1-6 6';

/** @type {[RegExp, string][]} */
const ACTIVITIES = [
  [/^explore_(.+)/, 'Looking up $1'],
  [/^media_(.+)/, 'Finding images in $1'],
  [/^plan_insert_(.+)/, 'Proposing to add to $1'],
  [/^plan_update_(.+)/, 'Proposing to change $1'],
  [/^plan_delete_(.+)/, 'Proposing to delete from $1'],
  [/^run_sql$/, 'Running a query'],
  [/^run_stitched_sql$/, 'Running a query across databases'],
  [/^describe_schema$/, 'Reading the schema'],
  [/^make_chart$/, 'Drawing a chart'],
  [/^ask_user$/, 'Asking you'],
];

/** A query's card tells how it went. A chart or a question is its own proof of success. */
const HAS_CARD = /^run_(stitched_)?sql$/;
const SHOWS_SUCCESS = /^(make_chart|ask_user)$/;

/** How the server's summary of a failed call starts. A plug-in's own may be "Failed jobs: 3". */
export const FAILED = /^Failed(?:: |$)/;

/** @param {string} name */
function activityOf(name) {
  const known = ACTIVITIES.find(([pattern]) => pattern.test(name));
  return known ? name.replace(...known) : `Using ${name}`;
}

export class Step {
  #mark = icon(ARC);
  #label = element('span');

  /** @param {{ name: string, summary: string }} call */
  constructor({ name, summary }) {
    this.name = name;
    this.activity = activityOf(name);
    this.#label.append(element('span', { class: 'name' }, this.activity));
    const line = element('summary', {}, this.#mark, this.#label);
    const input = element('code', {}, `${name} ${summary}`);
    this.element = element('li', { class: 'tool running' }, element('details', {}, line, input));
  }

  /** @param {string} [outcome] absent if the answer ended first */
  end(outcome) {
    const failed = FAILED.test(outcome ?? '');
    const succeeded = outcome !== undefined && !failed;
    if (HAS_CARD.test(this.name) || (succeeded && SHOWS_SUCCESS.test(this.name))) {
      this.element.remove();
    }
    this.element.className = failed ? 'tool failed' : 'tool';
    this.#mark.replaceWith(icon(outcome === undefined ? DASH : failed ? CROSS : TICK));
    this.#label.append(' ', element('span', { class: 'outcome' }, outcome ?? 'Not finished'));
  }
}
