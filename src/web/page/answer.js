// One answer, streamed or stored: the model's steps, what it shows, its text, and how it ended.

import { clarificationChoices } from './clarification.js';
import { copyButton } from './copy.js';
import { element, find, icon } from './dom.js';
import { Evidence } from './evidence.js';
import { adviceOn, notice } from './failure.js';
import { gallery } from './gallery.js';
import { markdown, MarkdownText } from './markdown.js';
import { messageFrame, timeElement } from './message.js';
import { ProposalCard } from './proposal.js';
import { Step } from './step.js';

/**
 * What an answer may do with the conversation that it is in.
 * @typedef {object} Asker
 * @property {string} conversationId
 * @property {boolean} keepsResults whether the server stores results, and so can export them
 * @property {(question: string) => void} ask sends a question, leaving the draft as it is
 * @property {Map<string, import('./query.js').QueryCard>} queries its results, by id
 * @property {(remedy: import('./failure.js').Remedy) => void} apply to this answer's question
 */

const CIRCLING_ARROW = 'M4.5 8a5.8 5.8 0 1 1 .3 4.6M4 4v4.2h4.2';

function stepList() {
  return element('ol', { class: 'steps', 'aria-label': 'Steps' });
}

export class Answer {
  #steps = stepList();
  #text = new MarkdownText();
  #working = element('p', { class: 'working', role: 'img', 'aria-label': 'Working' });
  /** @type {Step[]} */
  #running = [];
  /** @type {Map<string, ProposalCard>} */
  #cards = new Map();
  #ended = false;
  #asker;
  #evidence;
  #time;
  #requestId;

  /**
   * @param {Asker} asker
   * @param {Date | null} time
   * @param {string | null} [requestId] of the stream
   */
  constructor(asker, time, requestId) {
    this.#asker = asker;
    this.#evidence = new Evidence(asker, (card) => this.#addBlock(card));
    this.#time = time;
    this.#requestId = requestId;
    this.element = messageFrame('assistant', this.#steps, this.#text.element, this.#working);
    this.#setWorking(true);
  }

  /**
   * A stored answer takes the same road as a streamed one, and so looks the same.
   * @param {import('./api.js').Message} message
   */
  replay({ content, artifacts, artifactsIncomplete, stopReason = 'complete', warnings = [] }) {
    for (const { event, data } of artifacts ?? []) this.handle({ name: event, data });
    // A clarification's question is the answer's text too, and is there already.
    if (this.#text.source === '') this.handle({ name: 'delta', data: { text: content ?? '' } });
    const message = 'Not all of this answer’s results were stored. Ask again to see them.';
    const lost = artifactsIncomplete ? [{ code: 'artifacts-cut', message }] : [];
    this.handle({ name: 'done', data: { stopReason, warnings: [...warnings, ...lost] } });
  }

  /**
   * Each event that the page shows has its case here. Others are ignored.
   * @param {import('./stream.js').StreamEvent} event
   */
  handle({ name, data }) {
    this.#evidence.handle({ name, data });
    switch (name) {
      case 'delta':
        this.#text.append(data.text);
        break;
      case 'tool':
        if (data.phase === 'call') this.#showCall(data);
        else this.#showResult(data);
        break;
      case 'media':
        this.#addBlock(gallery(data.items));
        break;
      case 'clarification':
        this.#text.append(data.question);
        this.#text.element.after(clarificationChoices(data.options, this.#asker.ask));
        break;
      case 'confirmation':
        this.#showProposal(data);
        break;
      case 'confirmation-resolved':
        this.#cards.get(data.confirmationId)?.resolve(data);
        this.#setWorking(true);
        break;
      case 'write-result':
        this.#cards.get(data.confirmationId)?.report(data);
        break;
      case 'done':
        this.#showDone(data);
        break;
      case 'error':
        this.#showError(data);
        break;
    }
  }

  /**
   * Call when no more events will come.
   * @param {boolean} stopped whether the user ended the stream
   */
  close(stopped) {
    if (!this.#ended) this.#end({ code: stopped ? 'stopped' : 'cut' });
  }

  /** @param {boolean} working */
  #setWorking(working) {
    this.#working.hidden = !working;
    this.element.setAttribute('aria-busy', String(working));
  }

  /**
   * Screen readers are told of each stage, and not of each delta.
   * @param {string} text
   */
  #announce(text) {
    if (this.element.isConnected) find('#announcer', HTMLElement).textContent = text;
  }

  /**
   * Puts something under the steps so far. Later steps follow it.
   * @param {HTMLElement} block
   */
  #addBlock(block) {
    this.#steps = stepList();
    this.#text.element.before(block, this.#steps);
  }

  /** @param {import('./proposal.js').Confirmation} confirmation */
  #showProposal(confirmation) {
    const card = new ProposalCard(this.#asker.conversationId, confirmation);
    this.#cards.set(confirmation.confirmationId, card);
    // The card says in full what the step says in part.
    this.#running.pop()?.element.remove();
    this.#addBlock(card.element);
    this.#setWorking(false);
    this.#announce(`Your approval is needed. ${confirmation.summary}`);
  }

  /** @param {{ name: string, summary: string }} call */
  #showCall(call) {
    // Only the model's last turn is its answer. What it wrote before a call is a step.
    const remark = this.#text.source;
    if (remark.trim()) this.#steps.append(element('li', { class: 'remark' }, markdown(remark)));
    this.#text.clear();

    const step = new Step(call);
    this.#steps.append(step.element);
    this.#running.push(step);
    this.#announce(step.activity);
  }

  /** @param {{ name: string, summary: string }} result */
  #showResult({ name, summary }) {
    const index = this.#running.findIndex((step) => step.name === name);
    if (index >= 0) this.#running.splice(index, 1)[0].end(summary);
  }

  /** @param {{ stopReason: string, warnings?: { code: string, message: string }[] }} done */
  #showDone({ stopReason, warnings = [] }) {
    // An answer that was cut only in the store is whole on the screen.
    const isShort =
      stopReason === 'truncated' && !warnings.some(({ code }) => code === 'answer-cut');
    this.#end(isShort ? { code: 'truncated' } : null, warnings);
  }

  /** @param {import('./failure.js').Failure} error */
  #showError(error) {
    if (error.code === 'refusal') {
      this.#text.clear();
      for (const remark of this.element.querySelectorAll('.remark')) remark.remove();
    }
    this.#end({ ...error, requestId: this.#requestId });
  }

  /**
   * @param {import('./failure.js').Failure | null} failure
   * @param {{ message: string }[]} warnings
   */
  #end(failure, warnings = []) {
    this.#ended = true;
    this.#text.draw();
    for (const step of this.#running) step.end();
    for (const card of this.#cards.values()) card.close();
    this.#evidence.close();
    const advice = failure && adviceOn(failure);
    const remarks = warnings.map(({ message }) => message);
    this.element.append(
      ...remarks.map((text) => notice({ text, tone: 'plain' })),
      ...(advice ? [notice(advice, this.#asker.apply)] : []),
      this.#footer(advice?.remedy !== 'retry'),
    );
    this.#setWorking(false);
    this.#announce([advice?.text ?? '', ...remarks, this.#text.element.innerText].join(' ').trim());
  }

  /** @param {boolean} offersRetry */
  #footer(offersRetry) {
    const footer = element('footer');
    const { source } = this.#text;
    if (source.trim()) footer.append(copyButton('Copy answer', () => source));
    if (offersRetry) {
      const attributes = { type: 'button', class: 'quiet remedy' };
      const again = element('button', attributes, icon(CIRCLING_ARROW), 'Ask again');
      again.addEventListener('click', () => this.#asker.apply('retry'));
      footer.append(again);
    }
    if (this.#time) footer.append(timeElement(this.#time));
    return footer;
  }
}
