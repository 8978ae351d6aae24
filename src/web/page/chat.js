// One conversation: its transcript, its draft, and the question being answered. It works on
// while another one is on screen, because leaving a stream would cancel its answer.

import { adviceFor, ApiError, createConversation, listMessages, postQuestion } from './api.js';
import { readDraft, writeDraft } from './drafts.js';
import { notice } from './failure.js';
import { signInIfNeeded } from './sign-in.js';
import { readEvents } from './stream.js';
import { Transcript } from './transcript.js';

/** @typedef {'loading' | 'unreadable' | 'ready' | 'sending' | 'answering'} ChatState */
/**
 * @typedef {object} ChatListeners
 * @property {(chat: Chat) => void} onChange the state or the draft has changed
 * @property {(draft: string) => void} onNewChat the user wants to go on in a new conversation
 */

/** The server may notice a stream's end only at a heartbeat or two, and is busy until then. */
const RELEASE_MILLISECONDS = 30_000;
const RELEASE_POLL_MILLISECONDS = 1000;

export class Chat {
  /** Taken to be so until the session says otherwise. */
  static keepsResults = true;

  transcript = new Transcript();
  /** @type {ChatState} */
  state = 'ready';
  /**
   * Why the last question was not accepted.
   * @type {HTMLElement | null}
   */
  problem = null;

  #draft;
  #stopper = new AbortController();
  #releasedBy = 0;
  /** @type {import('./answer.js').Asker['queries']} */
  #queries = new Map();
  #listeners;

  /**
   * @param {string | null} id null until the first question creates the conversation
   * @param {ChatListeners} listeners
   */
  constructor(id, listeners) {
    this.id = id;
    this.#draft = readDraft(id);
    this.#listeners = listeners;
  }

  get draft() {
    return this.#draft;
  }

  set draft(text) {
    this.#draft = text;
    writeDraft(this.id, text);
  }

  get isAsking() {
    return this.state === 'sending' || this.state === 'answering';
  }

  /** Reads what is stored, unless a request is under way. */
  async load() {
    const { id } = this;
    if (id === null || this.isAsking || this.state === 'loading') return;
    this.#enter('loading');
    try {
      this.transcript.showStored(await listMessages(id), (question) => this.#asker(id, question));
      this.#enter('ready');
    } catch (error) {
      const problem = notice(adviceFor(error), (remedy) => {
        if (remedy === 'retry') void this.load();
        else this.#apply(remedy, this.draft);
      });
      this.transcript.showProblem(problem);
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
    this.problem = null;
    this.#enter('sending');
    try {
      const id = this.id ?? (await this.#create(signal));
      await this.#readAnswer(id, question, await this.#post(id, question, signal));
    } catch (error) {
      this.problem = signal.aborted ? null : this.#refusal(error, question);
    } finally {
      this.#enter('ready');
    }
  }

  stop() {
    this.#releasedBy = Date.now() + RELEASE_MILLISECONDS;
    this.#stopper.abort();
  }

  /** @param {AbortSignal} signal */
  async #create(signal) {
    const id = await createConversation(signal);
    this.id = id;
    writeDraft(null, '');
    writeDraft(id, this.draft);
    return id;
  }

  /** @param {Parameters<typeof postQuestion>} call */
  async #post(...call) {
    for (;;) {
      try {
        return await postQuestion(...call);
      } catch (error) {
        const isBusy = error instanceof ApiError && error.code === 'stream-in-progress';
        if (!isBusy || Date.now() > this.#releasedBy) throw error;
      }
      const text = 'Waiting for the stopped answer to end…';
      this.problem ??= notice({ text, tone: 'plain' });
      this.#listeners.onChange(this);
      await new Promise((resolve) => setTimeout(resolve, RELEASE_POLL_MILLISECONDS));
    }
  }

  /**
   * @param {string} id
   * @param {string} question
   * @param {Awaited<ReturnType<typeof postQuestion>>} reply
   */
  async #readAnswer(id, question, { stream, requestId }) {
    let answer;
    for await (const event of readEvents(stream)) {
      if (!answer) {
        // The first event is always message-accepted.
        answer = this.transcript.addTurn(this.#asker(id, question), question, requestId);
        if (this.draft.trim() === question) this.draft = '';
        this.problem = null;
        this.#enter('answering');
      }
      answer.handle(event);
    }
    if (!answer) throw new ApiError({ code: 'unconfirmed' });
    answer.close(this.#stopper.signal.aborted);
  }

  /**
   * @param {unknown} error
   * @param {string} question
   */
  #refusal(error, question) {
    const advice = adviceFor(error);
    const wasDraft = this.draft.trim() === question;
    if (advice.remedy === 'sign-in' && wasDraft) advice.text += ' Your question will be kept.';
    signInIfNeeded(advice);
    // The draft may be edited before the remedy is taken.
    return notice(advice, (remedy) => {
      this.#apply(remedy, (wasDraft && this.draft.trim()) || question);
    });
  }

  /**
   * @param {string} conversationId
   * @param {string} question
   * @returns {import('./answer.js').Asker}
   */
  #asker(conversationId, question) {
    return {
      conversationId,
      keepsResults: Chat.keepsResults,
      queries: this.#queries,
      ask: (text) => void this.ask(text),
      apply: (remedy) => this.#apply(remedy, question),
    };
  }

  /**
   * @param {import('./failure.js').Remedy} remedy
   * @param {string} question
   */
  #apply(remedy, question) {
    if (remedy === 'retry') void this.ask(question);
    if (remedy === 'continue') void this.ask('Continue from where you stopped.');
    if (remedy === 'new-chat') this.#listeners.onNewChat(question);
    if (remedy === 'edit') {
      if (!this.draft.includes(question)) this.draft = `${question}\n${this.draft}`.trim();
      this.#listeners.onChange(this);
    }
  }

  /** @param {ChatState} state */
  #enter(state) {
    this.state = state;
    this.#listeners.onChange(this);
  }
}
