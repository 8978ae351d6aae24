// Who is signed in, and what they can ask about.

import { explain, getSession } from './api.js';
import { element, find } from './dom.js';

const MOST_TABLES_LISTED = 12;

/** @param {import('./api.js').Session['tables']} tables */
function introduce({ length }) {
  if (length === 0) return 'No tables are open to you, so answers cannot look anything up.';
  if (length === 1) return 'Answers can look up the rows that you may see in this table.';
  const lead = 'Answers can look up the rows that you may see in';
  return length > MOST_TABLES_LISTED
    ? `${lead} ${length} tables, including these.`
    : `${lead} these tables.`;
}

/** @param {import('./api.js').Session['tables'][number]} table */
function describe({ name, description }) {
  return element('div', {}, element('dt', {}, name), element('dd', {}, description ?? ''));
}

export async function showSession() {
  const text = find('#welcome-text', HTMLElement);
  try {
    const { user, tenant, model, tables } = await getSession();
    find('#identity', HTMLElement).replaceChildren(
      element('strong', {}, tenant ? `${user} · ${tenant}` : user),
      element('span', {}, model.name ?? 'No model in use'),
    );
    text.textContent = introduce(tables);
    const listed = tables.slice(0, MOST_TABLES_LISTED);
    find('#tables', HTMLElement).replaceChildren(...listed.map(describe));
  } catch (error) {
    text.className = 'notice problem';
    text.textContent = explain(error);
  }
}
