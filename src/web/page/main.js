// Joins the parts of the page, and shows the conversation that the address bar names.

import { Chat } from './chat.js';
import { Composer } from './composer.js';
import { ConversationList } from './conversations.js';
import { find } from './dom.js';
import './libraries.js';
import { linkedId, linkTo } from './route.js';
import { showSession } from './session.js';
import { TranscriptPane } from './transcript.js';

const menu = find('#menu', HTMLButtonElement);
const pane = new TranscriptPane();
const composer = new Composer();
const list = new ConversationList({ onTitles: showTitle, onDelete: forget });

/**
 * The chat on screen, and those that have a draft or an answer under way.
 * @type {Set<Chat>}
 */
const chats = new Set();
let current = new Chat(null, noteChange);

function showTitle() {
  const title = list.titleOf(current.id) ?? current.transcript.firstQuestion;
  const fallback = current.id === null ? 'New chat' : 'Conversation';
  find('#title', HTMLElement).textContent = title ?? fallback;
  document.title = title ? `${title} · tablechat` : 'tablechat';
}

function showCurrent() {
  const isBlank = current.state !== 'loading' && !current.transcript.element.hasChildNodes();
  find('#welcome', HTMLElement).hidden = !isBlank;
  list.markCurrent(current.id);
  composer.show(current);
  showTitle();
}

/** @param {Chat} chat */
function noteChange(chat) {
  // The server titles a conversation when it accepts the first question.
  if (chat.state === 'answering' && list.titleOf(chat.id) === null) void list.reload();
  if (chat !== current) return;
  if (chat.id !== null && linkedId() === null) history.replaceState(null, '', linkTo(chat.id));
  showCurrent();
  if (chat.state === 'answering') pane.followEnd();
}

function openLinkedChat() {
  const id = linkedId();
  for (const chat of chats) if (!chat.isAsking && chat.draft === '') chats.delete(chat);
  current = [...chats].find((chat) => chat.id === id) ?? new Chat(id, noteChange);
  chats.add(current);
  void current.load();
  showCurrent();
  pane.show(current.transcript);
  composer.focus();
}

/** @param {string} id */
function forget(id) {
  for (const chat of chats) {
    if (chat.id !== id) continue;
    chat.stop();
    chats.delete(chat);
  }
  if (current.id !== id) return;
  history.replaceState(null, '', '#');
  openLinkedChat();
}

/**
 * On a narrow screen the list takes the place of the conversation.
 * @param {boolean} open
 */
function showMenu(open) {
  menu.setAttribute('aria-expanded', String(open));
  document.body.classList.toggle('menu-open', open);
}

menu.addEventListener('click', () => showMenu(menu.getAttribute('aria-expanded') !== 'true'));
find('#sidebar', HTMLElement).addEventListener('click', ({ target }) => {
  if (!(target instanceof Element && target.closest('a'))) return;
  showMenu(false);
  composer.focus();
});
window.addEventListener('hashchange', openLinkedChat);

openLinkedChat();
void list.reload();
void showSession();
