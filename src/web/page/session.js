// The first screen, and the corner that says who is signed in and whether a model is in use.

import { adviceFor, getSession } from './api.js';
import { element, find, icon } from './dom.js';
import { notice } from './failure.js';
import { noteSignedIn, signInIfNeeded } from './sign-in.js';

/** @typedef {import('./api.js').Session} Session */
/**
 * @typedef {object} SessionListeners
 * @property {(question: string) => void} onAsk
 * @property {(session: Session) => void} onSession
 */

const FIRST_QUESTIONS = 6;
const MOST_TABLES_LISTED = 12;
const ARROW = 'M4 10h12M11 5l5 5-5 5';

/** @param {Session} session */
function introduce({ model, tables, goldenQuestions }) {
  if (!model.inUse) {
    return goldenQuestions.length > 0
      ? 'No model is in use, so only the prepared questions below can be answered.'
      : 'No model is in use, and no prepared question is open to you. Ask your administrator.';
  }
  if (tables.length === 0) return 'No tables are open to you, so answers cannot look anything up.';
  return 'Answers come from the rows that you may see, and show their work.';
}

/**
 * @param {string} heading
 * @param {...Node} parts
 */
function section(heading, ...parts) {
  return element('section', {}, element('h3', {}, heading), ...parts);
}

/**
 * @param {Session} session
 * @param {SessionListeners['onAsk']} ask
 */
function questionSection({ model, goldenQuestions }, ask) {
  const buttons = [...new Set(goldenQuestions)].map((question, index) => {
    const label = element('span', { dir: 'auto' }, question);
    const button = element('button', { type: 'button' }, label, icon(ARROW));
    button.hidden = index >= FIRST_QUESTIONS;
    button.addEventListener('click', () => ask(question));
    return button;
  });
  const label = `Show all ${buttons.length} questions`;
  const more = element('button', { type: 'button', class: 'quiet' }, label);
  more.hidden = buttons.length <= FIRST_QUESTIONS;
  more.addEventListener('click', () => {
    for (const button of buttons) button.hidden = false;
    buttons[FIRST_QUESTIONS].focus();
    more.remove();
  });
  const heading = model.inUse ? 'Try a question' : 'Prepared questions';
  return section(heading, element('div', { id: 'suggestions' }, ...buttons), more);
}

/** @param {Session} session */
function tableSection({ connections, tables }) {
  const about = connections.flatMap(({ description }) => {
    return description ? [element('p', { dir: 'auto' }, description)] : [];
  });
  const rows = tables.slice(0, MOST_TABLES_LISTED).map(({ name, description }) => {
    const meaning = element('dd', { dir: 'auto' }, description ?? '');
    return element('div', {}, element('dt', {}, name), meaning);
  });
  const rest = tables.length - rows.length;
  const more = rest > 0 ? [element('p', {}, `And ${rest} more.`)] : [];
  const list = element('dl', { id: 'tables' }, ...rows);
  return section('What you can ask about', ...about, list, ...more);
}

/** @param {Session} session */
function showIdentity({ user, tenant, roles, model }) {
  const who = tenant ? `${user} · ${tenant}` : user;
  const title = roles.length > 0 ? `${who} (${roles.join(', ')})` : who;
  const modelText = model.inUse ? `Model: ${model.name}` : 'No model in use';
  find('#identity', HTMLElement).replaceChildren(
    element('span', { class: 'initial', 'aria-hidden': 'true' }, [...user][0].toUpperCase()),
    element('strong', { title }, who),
    element('span', { class: 'model', title: modelText }, modelText),
  );
  find('#welcome-identity', HTMLElement).textContent = `Signed in as ${who}. ${modelText}.`;
}

/** @param {SessionListeners} listeners */
export async function showSession(listeners) {
  const body = find('#welcome-body', HTMLElement);
  try {
    const session = await getSession();
    noteSignedIn();
    showIdentity(session);
    body.replaceChildren(element('p', { id: 'welcome-text' }, introduce(session)));
    if (session.goldenQuestions.length > 0) body.append(questionSection(session, listeners.onAsk));
    if (session.tables.length > 0 && session.model.inUse) body.append(tableSection(session));
    listeners.onSession(session);
  } catch (error) {
    body.replaceChildren(notice(adviceFor(error), () => location.reload()));
    signInIfNeeded(adviceFor(error));
  }
}
