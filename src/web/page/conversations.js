// The list of conversations, newest first, with rename and delete.

import { deleteConversation, explain, listConversations, renameConversation } from './api.js';
import { openDialog } from './dialog.js';
import { element, find } from './dom.js';
import { linkTo } from './route.js';

/** @typedef {{ id: string, title: string | null, item: HTMLElement, link: HTMLElement }} Row */

const UNTITLED = 'Untitled chat';

export class ConversationList {
  #list = find('#conversations', HTMLElement);
  #status = find('#list-status', HTMLElement);
  #more = find('#more', HTMLButtonElement);
  #template = find('#conversation-row', HTMLTemplateElement);
  /** @type {Map<string, Row>} */
  #rows = new Map();
  /** @type {string | null} */
  #currentId = null;
  #nextOffset = 0;
  #loading = Promise.resolve();
  #listeners;

  /** @param {{ onTitles: () => void, onDelete: (id: string) => void }} listeners */
  constructor(listeners) {
    this.#listeners = listeners;
    this.#more.addEventListener('click', async () => {
      const shown = this.#rows.size;
      await this.#load(() => this.#nextOffset);
      [...this.#rows.values()][shown]?.link.focus();
    });
  }

  /** Starts again from the newest. */
  reload() {
    return this.#load(() => 0);
  }

  /** @param {string | null} id */
  titleOf(id) {
    return (id !== null && this.#rows.get(id)?.title) || null;
  }

  /** @param {string | null} id */
  markCurrent(id) {
    this.#currentId = id;
    for (const row of this.#rows.values()) this.#draw(row);
  }

  /**
   * One page at a time, since each one's offset depends on those before it.
   * @param {() => number} offset
   */
  #load(offset) {
    this.#loading = this.#loading.then(() => this.#loadPage(offset()));
    return this.#loading;
  }

  /** @param {number} offset */
  async #loadPage(offset) {
    try {
      const { conversations, hasMore } = await listConversations(offset);
      if (offset === 0) {
        this.#rows.clear();
        this.#list.replaceChildren();
      }
      // A conversation started in another tab pushes one that we have onto the next page.
      for (const each of conversations) if (!this.#rows.has(each.id)) this.#add(each);
      this.#nextOffset = offset + conversations.length;
      this.#more.hidden = !hasMore;
      this.#showIfEmpty();
      this.#listeners.onTitles();
    } catch (error) {
      this.#status.textContent = explain(error);
    }
  }

  #showIfEmpty() {
    const isEmpty = this.#rows.size === 0 && this.#more.hidden;
    this.#status.textContent = isEmpty ? 'No conversations yet.' : '';
  }

  /** @param {import('./api.js').Conversation} conversation */
  #add({ id, title }) {
    const item = find('li', HTMLElement, document.importNode(this.#template.content, true));
    const row = { id, title, item, link: find('a', HTMLElement, item) };
    row.link.setAttribute('href', linkTo(id));
    find('.rename', HTMLElement, item).addEventListener('click', () => this.#offerRename(row));
    find('.delete', HTMLElement, item).addEventListener('click', () => this.#offerDelete(row));
    this.#draw(row);
    this.#rows.set(id, row);
    this.#list.append(item);
  }

  /** @param {Row} row */
  #draw({ id, title, item, link }) {
    const label = title || UNTITLED;
    link.textContent = link.title = label;
    link.setAttribute('aria-current', id === this.#currentId ? 'page' : 'false');
    for (const button of item.querySelectorAll('button')) {
      button.setAttribute('aria-label', `${button.title} ${label}`);
    }
  }

  /** @param {Row} row */
  #offerRename({ id, title }) {
    const input = element('input', { value: title ?? '', required: '', dir: 'auto' });
    openDialog({
      heading: 'Rename conversation',
      body: element('label', {}, 'Title', input),
      verb: 'Rename',
      tone: 'primary',
      act: async () => {
        const newTitle = input.value.trim();
        await renameConversation(id, newTitle);
        const row = this.#rows.get(id);
        if (row) this.#draw(Object.assign(row, { title: newTitle }));
        this.#listeners.onTitles();
      },
    });
    input.select();
  }

  /** @param {Row} row */
  #offerDelete({ id, title }) {
    const name = element('bdi', {}, title || UNTITLED);
    openDialog({
      heading: 'Delete conversation',
      body: element('p', {}, '“', name, '” and its messages will be deleted.'),
      verb: 'Delete',
      tone: 'danger',
      act: async () => {
        await deleteConversation(id);
        this.#rows.get(id)?.item.remove();
        if (this.#rows.delete(id)) this.#nextOffset -= 1;
        this.#showIfEmpty();
        this.#listeners.onDelete(id);
      },
    });
  }
}
