// The box in which questions are typed. It edits the draft of whichever chat it shows.

import { find } from './dom.js';

export class Composer {
  #form = find('#composer', HTMLFormElement);
  #input = find('#question', HTMLTextAreaElement);
  #send = find('#send', HTMLButtonElement);
  #stop = find('#stop', HTMLButtonElement);
  #problem = find('#composer-problem', HTMLElement);
  /** @type {import('./chat.js').Chat | undefined} */
  #chat;

  constructor() {
    this.#input.addEventListener('input', () => {
      if (this.#chat) this.#chat.draft = this.#input.value;
      this.#fitText();
    });
    this.#input.addEventListener('keydown', (event) => {
      // An input method uses Enter to pick a word.
      if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      this.#form.requestSubmit();
    });
    this.#form.addEventListener('submit', (event) => {
      event.preventDefault();
      this.focus();
      void this.#chat?.ask();
    });
    find('#skip', HTMLButtonElement).addEventListener('click', () => this.#input.focus());
    this.#stop.addEventListener('click', (event) => {
      // Stop takes the place of Send, so the second half of a double click lands on it.
      if (event.detail <= 1) this.#chat?.stop();
      this.focus();
    });
  }

  /** @param {import('./chat.js').Chat} chat */
  show(chat) {
    this.#chat = chat;
    if (this.#input.value !== chat.draft) {
      this.#input.value = chat.draft;
      if (chat.draft !== '') this.focus();
    }
    this.#input.readOnly = chat.state === 'sending';
    this.#send.disabled = chat.state !== 'ready';
    this.#send.hidden = chat.isAsking;
    this.#stop.hidden = !chat.isAsking;
    if (!chat.problem) this.#problem.replaceChildren();
    else if (!chat.problem.isConnected) this.#problem.replaceChildren(chat.problem);
    this.#fitText();
  }

  /** Not on a touch screen, where it would cover the conversation with a keyboard. */
  focus() {
    if (!matchMedia('(pointer: coarse)').matches) this.#input.focus();
  }

  #fitText() {
    this.#input.style.height = '';
    if (this.#input.value !== '') this.#input.style.height = `${this.#input.scrollHeight}px`;
  }
}
