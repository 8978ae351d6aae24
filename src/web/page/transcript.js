// The messages of one conversation, and the pane that shows one transcript at a time.

import { Answer } from './answer.js';
import { element, find } from './dom.js';
import { messageFrame, messageText, parseTime, storedMessage } from './message.js';

const NEAR_END_PIXELS = 40;

export class Transcript {
  element = element('div', { role: 'log' });

  /**
   * @param {import('./answer.js').Asker} asker
   * @param {import('./api.js').Message[]} messages
   */
  showStored(asker, messages) {
    const elements = messages.map((message) => {
      if (message.role !== 'assistant') return storedMessage(message);
      const answer = new Answer(asker, parseTime(message.createdAt));
      answer.replay(message);
      return answer.element;
    });
    this.element.replaceChildren(...elements);
  }

  /** @param {string} text */
  showProblem(text) {
    this.element.replaceChildren(element('p', { class: 'notice problem' }, text));
  }

  /**
   * Adds a question and its answer, which is empty until it is given events.
   * @param {import('./answer.js').Asker} asker
   * @param {string} question
   */
  addTurn(asker, question) {
    const answer = new Answer(asker, new Date());
    this.element.append(messageFrame('user', new Date(), messageText(question)), answer.element);
    return answer;
  }

  get firstQuestion() {
    return this.element.querySelector('.user .text')?.textContent ?? null;
  }
}

/** Follows the end of a growing transcript, unless the reader has scrolled up. */
export class TranscriptPane {
  #scroller = find('#scroller', HTMLElement);
  #slot = find('#transcript', HTMLElement);
  #following = true;
  #lastTop = 0;

  constructor() {
    this.#scroller.addEventListener('scroll', () => this.#noteScroll());
    const observer = new ResizeObserver(() => {
      if (this.#following) this.followEnd();
    });
    observer.observe(this.#slot);
    observer.observe(this.#scroller);
  }

  /** @param {Transcript} transcript */
  show(transcript) {
    this.#slot.replaceChildren(transcript.element);
    this.followEnd();
  }

  followEnd() {
    this.#following = true;
    // The first screen is read from its top.
    this.#scroller.scrollTop = this.#slot.offsetHeight > 0 ? this.#scroller.scrollHeight : 0;
    this.#lastTop = this.#scroller.scrollTop;
  }

  #noteScroll() {
    const { scrollTop, scrollHeight, clientHeight } = this.#scroller;
    // Text can arrive between our own scroll and its event, so only a move up means "let go".
    if (scrollHeight - scrollTop - clientHeight < NEAR_END_PIXELS) this.#following = true;
    else if (scrollTop < this.#lastTop) this.#following = false;
    this.#lastTop = scrollTop;
  }
}
