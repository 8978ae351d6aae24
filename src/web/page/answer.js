// One answer, streamed or stored: the model's steps, what it shows, its text, and how it ended.

import { clarificationChoices } from './clarification.js';
import { element } from './dom.js';
import { Evidence } from './evidence.js';
import { gallery } from './gallery.js';
import { messageFrame, messageText } from './message.js';
import { ProposalCard } from './proposal.js';

/**
 * What an answer may do with the conversation that it is in.
 * @typedef {object} Asker
 * @property {string} conversationId
 * @property {(question: string) => void} ask sends a question, leaving the draft as it is
 * @property {Map<string, import('./query.js').QueryCard>} queries its results, by id
 */

function stepList() {
  return element('ol', { class: 'steps', 'aria-label': 'Steps' });
}

export class Answer {
  #steps = stepList();
  #text = messageText('');
  #working = element('p', { class: 'working', role: 'img', 'aria-label': 'Working' });
  /** @type {{ name: string, step: HTMLElement }[]} */
  #unansweredCalls = [];
  /** @type {Map<string, ProposalCard>} */
  #cards = new Map();
  #ended = false;
  #asker;
  #evidence;

  /**
   * @param {Asker} asker
   * @param {Date | null} time
   */
  constructor(asker, time) {
    this.#asker = asker;
    this.#evidence = new Evidence(asker, (card) => this.#addBlock(card));
    this.element = messageFrame('assistant', time, this.#steps, this.#text, this.#working);
    this.#setWorking(true);
  }

  /**
   * A stored answer takes the same road as a streamed one, and so looks the same.
   * @param {import('./api.js').Message} message
   */
  replay({ content, artifacts = [] }) {
    for (const { event, data } of artifacts) this.handle({ name: event, data });
    // A clarification's question is the answer's text too.
    if (!artifacts.some(({ event }) => event === 'clarification')) {
      this.handle({ name: 'delta', data: { text: content ?? '' } });
    }
    this.handle({ name: 'done', data: { stopReason: 'complete' } });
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
        this.handle({ name: 'delta', data: { text: data.question } });
        this.#text.after(clarificationChoices(data.options, this.#asker.ask));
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
    if (this.#ended) return;
    if (stopped) this.#end('You stopped this answer before it was finished.');
    else this.#end('The connection was lost, so this answer is incomplete.', 'problem');
  }

  /** @param {boolean} working */
  #setWorking(working) {
    this.#working.hidden = !working;
    // Screen readers wait while this is set, and so do not read the answer at every delta.
    this.element.setAttribute('aria-busy', String(working));
  }

  /**
   * Puts something under the steps so far. Later steps follow it.
   * @param {HTMLElement} block
   */
  #addBlock(block) {
    this.#steps = stepList();
    this.#text.before(block, this.#steps);
  }

  /** @param {import('./proposal.js').Confirmation} confirmation */
  #showProposal(confirmation) {
    const card = new ProposalCard(this.#asker.conversationId, confirmation);
    this.#cards.set(confirmation.confirmationId, card);
    // The card says in full what the call's input says in part.
    this.#unansweredCalls.at(-1)?.step.querySelector('code')?.remove();
    this.#addBlock(card.element);
    this.#setWorking(false);
  }

  /** @param {{ name: string, summary: string }} call */
  #showCall({ name, summary }) {
    // Only the model's last turn is its answer. What it wrote before a call is a step.
    const remark = this.#text.textContent?.trim();
    if (remark) this.#steps.append(element('li', { class: 'remark', dir: 'auto' }, remark));
    this.#text.replaceChildren();

    const step = element('li', { class: 'tool running' }, element('span', { class: 'name' }, name));
    if (summary !== '{}') step.append(' ', element('code', {}, summary));
    this.#steps.append(step);
    this.#unansweredCalls.push({ name, step });
  }

  /** @param {{ name: string, summary: string }} result */
  #showResult({ name, summary }) {
    const index = this.#unansweredCalls.findIndex((call) => call.name === name);
    if (index < 0) return;
    const [{ step }] = this.#unansweredCalls.splice(index, 1);
    step.classList.remove('running');
    step.firstElementChild?.after(' ', element('span', { class: 'outcome' }, summary));
  }

  /** @param {{ stopReason: string }} done */
  #showDone({ stopReason }) {
    const cutShort = 'This answer reached the length limit and was cut short.';
    this.#end(stopReason === 'truncated' ? cutShort : undefined);
  }

  /** @param {{ code: string, message: string }} error */
  #showError({ code, message }) {
    if (code === 'refusal') {
      this.#text.replaceChildren();
      for (const remark of this.element.querySelectorAll('.remark')) remark.remove();
    }
    this.#end(message, 'problem');
  }

  /**
   * @param {string} [notice]
   * @param {'caution' | 'problem'} [tone]
   */
  #end(notice, tone = 'caution') {
    this.#ended = true;
    this.#text.normalize();
    for (const { step } of this.#unansweredCalls) step.classList.remove('running');
    for (const card of this.#cards.values()) card.close();
    this.#evidence.close();
    if (notice) this.element.append(element('p', { class: `notice ${tone}` }, notice));
    this.#setWorking(false);
  }
}
