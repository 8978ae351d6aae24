// The messages of one conversation, and the pane that shows one transcript at a time.

import { Answer } from './answer.js';
import { element, find } from './dom.js';
import { adviceOn, notice } from './failure.js';
import { messageFrame, parseTime, plainMessage } from './message.js';
import { noteText } from './note.js';

/** @typedef {import('./answer.js').Asker} Asker */

const NEAR_END_PIXELS = 40;

export class Transcript {
  // An answer announces its own stages. A live log would be read out at every delta.
  element = element('div', { role: 'log', 'aria-live': 'off' });

  /**
   * @param {import('./api.js').Message[]} messages
   * @param {(question: string) => Asker} askerOf
   */
  showStored(messages, askerOf) {
    const stored = document.createDocumentFragment();
    let question = '';
    let isAnswered = true;
    for (const message of messages) {
      const { role, content, createdAt } = message;
      if (role === 'assistant') {
        const answer = new Answer(askerOf(question), parseTime(createdAt));
        answer.replay(message);
        stored.append(answer.element);
        isAnswered = true;
      } else if (role === 'user') {
        question = content ?? '';
        stored.append(plainMessage(role, question));
        isAnswered = false;
      } else {
        stored.append(plainMessage(role, noteText(content ?? '')));
      }
    }
    if (!isAnswered) {
      const missing = notice(adviceOn({ code: 'unanswered' }), askerOf(question).apply);
      stored.append(messageFrame('assistant', missing));
    }
    this.element.replaceChildren(stored);
  }

  /** @param {HTMLElement} problem */
  showProblem(problem) {
    problem.setAttribute('role', 'alert');
    this.element.replaceChildren(problem);
  }

  /**
   * Adds a question and its answer, which is empty until it is given events.
   * @param {Asker} asker
   * @param {string} question
   * @param {string | null} requestId
   */
  addTurn(asker, question, requestId) {
    const answer = new Answer(asker, new Date(), requestId);
    this.element.append(plainMessage('user', question), answer.element);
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
  #latest = find('#latest', HTMLButtonElement);
  #following = true;
  #lastTop = 0;

  constructor() {
    this.#scroller.addEventListener('scroll', () => this.#noteScroll());
    this.#latest.addEventListener('click', () => {
      this.#scroller.focus();
      this.followEnd();
    });
    // What the reader opens should stay where it is, though it makes the transcript longer.
    this.#slot.addEventListener('click', ({ target }) => {
      const opens = target instanceof Element && target.closest('summary, [aria-expanded]');
      if (opens) this.#following = false;
    });
    const observer = new ResizeObserver(() => {
      if (this.#following) this.followEnd();
      else this.#noteScroll();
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
    this.#latest.hidden = true;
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
    this.#latest.hidden = this.#following || this.#slot.offsetHeight === 0;
  }
}
