// One conversation: its transcript, its draft, and the question being answered. It works on
// while another one is on screen, because leaving a stream would cancel its answer.

import { ApiError, createConversation, explain, listMessages, postQuestion } from './api.js';
import { readEvents } from './stream.js';
import { Transcript } from './transcript.js';

/** @typedef {'loading' | 'unreadable' | 'ready' | 'sending' | 'answering'} ChatState */

export class Chat {
  transcript = new Transcript();
  /** @type {ChatState} */
  state = 'ready';
  draft = '';
  /** Why the draft was not accepted. */
  problem = '';

  #stopper = new AbortController();
  /** @type {import('./answer.js').Asker['queries']} */
  #queries = new Map();
  #onChange;

  /**
   * @param {string | null} id null until the first question creates the conversation
   * @param {(chat: Chat) => void} onChange called when the state has changed
   */
  constructor(id, onChange) {
    this.id = id;
    this.#onChange = onChange;
  }

  get isAsking() {
    return this.state === 'sending' || this.state === 'answering';
  }

  /** Reads what is stored, unless a request is under way. */
  async load() {
    if (this.id === null || this.isAsking || this.state === 'loading') return;
    this.#enter('loading');
    try {
      this.transcript.showStored(this.#asker(this.id), await listMessages(this.id));
      this.#enter('ready');
    } catch (error) {
      const isGone = error instanceof ApiError && error.status === 404;
      this.transcript.showProblem(
        isGone ? 'This conversation was deleted, or is not yours to see.' : explain(error),
      );
      this.#enter('unreadable');
    }
  }

  /**
   * The draft is kept until the server says that it has stored it.
   * @param {string} question
   */
  async ask(question = this.draft.trim()) {
    if (this.state !== 'ready' || question === '') return;
    this.#stopper = new AbortController();
    const { signal } = this.#stopper;
    this.problem = '';
    this.#enter('sending');
    try {
      this.id ??= await createConversation(signal);
      await this.#readAnswer(this.id, question, await postQuestion(this.id, question, signal));
    } catch (error) {
      if (!signal.aborted) this.problem = explain(error);
    } finally {
      this.#enter('ready');
    }
  }

  stop() {
    this.#stopper.abort();
  }

  /**
   * @param {string} conversationId
   * @returns {import('./answer.js').Asker}
   */
  #asker(conversationId) {
    return { conversationId, ask: (question) => void this.ask(question), queries: this.#queries };
  }

  /**
   * @param {string} id
   * @param {string} question
   * @param {ReadableStream<Uint8Array>} stream
   */
  async #readAnswer(id, question, stream) {
    let answer;
    for await (const event of readEvents(stream)) {
      if (!answer) {
        // The first event is always message-accepted.
        answer = this.transcript.addTurn(this.#asker(id), question);
        if (this.draft.trim() === question) this.draft = '';
        this.#enter('answering');
      }
      answer.handle(event);
    }
    if (!answer) throw new ApiError('The connection was lost before the question was confirmed.');
    answer.close(this.#stopper.signal.aborted);
  }

  /** @param {ChatState} state */
  #enter(state) {
    this.state = state;
    this.#onChange(this);
  }
}
