// Joins the parts of the page, and shows the conversation that the address bar names.

import { Chat } from './chat.js';
import { Composer } from './composer.js';
import { ConversationList } from './conversations.js';
import { find } from './dom.js';
import { claimDrafts, writeDraft } from './drafts.js';
import { startMenu } from './menu.js';
import { linkedId, linkTo } from './route.js';
import { showSession } from './session.js';
import { TranscriptPane } from './transcript.js';

const pane = new TranscriptPane();
const composer = new Composer();
const list = new ConversationList({ onTitles: showTitle, onDelete: forget });
const listeners = { onChange: noteChange, onNewChat: openNewChat };

/**
 * The chat on screen, and those that have a draft or an answer under way.
 * @type {Set<Chat>}
 */
const chats = new Set();
let current = new Chat(null, listeners);

function showTitle() {
  const title = list.titleOf(current.id) ?? current.transcript.firstQuestion;
  const fallback = current.id === null ? 'New chat' : 'Conversation';
  find('#title', HTMLElement).textContent = title ?? fallback;
  document.title = title ? `${title} · tablechat` : 'tablechat';
}

function showCurrent() {
  const isEmpty = !current.transcript.element.hasChildNodes();
  const isLoading = current.state === 'loading';
  find('#welcome', HTMLElement).hidden = !isEmpty || isLoading;
  find('#loading', HTMLElement).hidden = !isEmpty || !isLoading;
  list.markCurrent(current.id);
  composer.show(current);
  showTitle();
}

/** @param {Chat} chat */
function noteChange(chat) {
  // The server titles a conversation when it accepts the first question.
  if (chat.state === 'answering' && list.titleOf(chat.id) === null) void list.refresh();
  list.markBusy(chat.id, chat.isAsking);
  if (chat !== current) return;
  if (chat.id !== null && linkedId() === null) history.replaceState(null, '', linkTo(chat.id));
  showCurrent();
  if (chat.state === 'sending') composer.focus();
  if (chat.state === 'answering') pane.followEnd();
}

function openLinkedChat() {
  const id = linkedId();
  for (const chat of chats) if (!chat.isAsking && chat.draft === '') chats.delete(chat);
  current = [...chats].find((chat) => chat.id === id) ?? new Chat(id, listeners);
  chats.add(current);
  void current.load();
  showCurrent();
  pane.show(current.transcript);
  composer.focus();
}

/** @param {string} draft */
function openNewChat(draft) {
  history.pushState(null, '', '#');
  openLinkedChat();
  if (!current.draft.includes(draft)) current.draft = `${draft}\n${current.draft}`.trim();
  composer.show(current);
}

/** @param {string} id */
function forget(id) {
  writeDraft(id, '');
  for (const chat of chats) {
    if (chat.id !== id) continue;
    chat.stop();
    chats.delete(chat);
  }
  if (current.id !== id) return;
  history.replaceState(null, '', '#');
  openLinkedChat();
}

/** @param {import('./api.js').Session} session */
function noteSession(session) {
  Chat.keepsResults = session.keepsResults;
  if (!claimDrafts(session)) return;
  for (const chat of chats) chat.draft = '';
  composer.show(current);
}

startMenu(() => composer.focus());
window.addEventListener('hashchange', openLinkedChat);

openLinkedChat();
void list.refresh();
void showSession({ onAsk: (question) => void current.ask(question), onSession: noteSession });
