// The list of conversations, newest first, with rename and delete.

import { deleteConversation, explain, listConversations, renameConversation } from './api.js';
import { openDialog } from './dialog.js';
import { element, find } from './dom.js';
import { linkTo } from './route.js';

/** @typedef {import('./api.js').Conversation} Conversation */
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
  /** @type {Set<string>} */
  #busyIds = new Set();
  #nextOffset = 0;
  #loading = Promise.resolve();
  #listeners;

  /** @param {{ onTitles: () => void, onDelete: (id: string) => void }} listeners */
  constructor(listeners) {
    this.#listeners = listeners;
    this.#more.addEventListener('click', async () => {
      const shown = this.#rows.size;
      await this.#load(() => this.#nextOffset);
      this.#list.children[shown]?.querySelector('a')?.focus();
    });
  }

  /** Brings the newest up to date, and keeps the pages already shown. */
  refresh() {
    return this.#load(() => 0);
  }

  /** @param {string | null} id */
  titleOf(id) {
    return (id !== null && this.#rows.get(id)?.title) || null;
  }

  /** @param {string | null} id */
  markCurrent(id) {
    const previous = this.#currentId;
    this.#currentId = id;
    for (const each of [previous, id]) this.#redraw(each);
  }

  /**
   * @param {string | null} id
   * @param {boolean} isBusy whether an answer is under way there
   */
  markBusy(id, isBusy) {
    if (id === null) return;
    if (isBusy) this.#busyIds.add(id);
    else this.#busyIds.delete(id);
    this.#redraw(id);
  }

  /** @param {string | null} id */
  #redraw(id) {
    const row = id !== null && this.#rows.get(id);
    if (row) this.#draw(row);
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
      if (offset === 0) this.#showNewest(conversations, hasMore);
      else this.#showOlder(conversations, hasMore);
      this.#showIfEmpty();
      this.#listeners.onTitles();
    } catch (error) {
      this.#status.textContent = explain(error);
    }
  }

  /**
   * @param {Conversation[]} page
   * @param {boolean} hasMore
   */
  #showNewest(page, hasMore) {
    // The older rows stay only if this page reaches them.
    const lastShown = hasMore ? this.#rows.get(page[page.length - 1].id)?.item : undefined;
    const items = [...this.#list.children];
    const older = new Set(lastShown ? items.slice(items.indexOf(lastShown) + 1) : []);
    const ids = new Set(page.map(({ id }) => id));
    for (const { id, item } of this.#rows.values()) {
      if (!ids.has(id) && !older.has(item)) this.#remove(id);
    }
    for (const [index, { id, title }] of page.entries()) {
      const row = this.#rows.get(id) ?? this.#add({ id, title }, this.#list.children[index]);
      this.#draw(Object.assign(row, { title }));
    }
    this.#nextOffset = this.#rows.size;
    if (older.size === 0) this.#more.hidden = !hasMore;
  }

  /**
   * @param {Conversation[]} page
   * @param {boolean} hasMore
   */
  #showOlder(page, hasMore) {
    // A conversation started in another tab pushes one that we have onto the next page.
    for (const each of page) if (!this.#rows.has(each.id)) this.#draw(this.#add(each));
    this.#nextOffset += page.length;
    this.#more.hidden = !hasMore;
  }

  /** @param {string} id */
  #remove(id) {
    this.#rows.get(id)?.item.remove();
    if (this.#rows.delete(id)) this.#nextOffset -= 1;
  }

  #showIfEmpty() {
    const isEmpty = this.#rows.size === 0 && this.#more.hidden;
    this.#status.textContent = isEmpty ? 'No conversations yet.' : '';
  }

  /**
   * @param {Conversation} conversation
   * @param {Element} [before] by default it goes last
   */
  #add({ id, title }, before) {
    const item = find('li', HTMLElement, document.importNode(this.#template.content, true));
    const row = { id, title, item, link: find('a', HTMLElement, item) };
    row.link.setAttribute('href', linkTo(id));
    find('.rename', HTMLElement, item).addEventListener('click', () => this.#offerRename(row));
    find('.delete', HTMLElement, item).addEventListener('click', () => this.#offerDelete(row));
    this.#rows.set(id, row);
    this.#list.insertBefore(item, before ?? null);
    return row;
  }

  /** @param {Row} row */
  #draw({ id, title, item, link }) {
    const label = title || UNTITLED;
    link.textContent = link.title = label;
    item.classList.toggle('busy', this.#busyIds.has(id));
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
        this.#remove(id);
        this.#showIfEmpty();
        this.#listeners.onDelete(id);
      },
      // The button that had the focus is gone.
      after: () => find('#new-chat', HTMLElement).focus(),
    });
  }
}
