// Unsent questions. They last as long as the tab, and so outlive a reload or a visit to sign in.

const PREFIX = `tablechat-1 ${location.pathname} `;
const OWNER = `${PREFIX}owner`;

/** @param {string | null} id */
const keyOf = (id) => (id === null ? `${PREFIX}new` : `${PREFIX}chat ${id}`);

/**
 * Storage may be switched off or full. A draft then lasts only as long as the page.
 * @template Result
 * @param {(storage: Storage) => Result} use
 */
export function withStorage(use) {
  try {
    return use(sessionStorage);
  } catch {
    return undefined;
  }
}

/** @param {string | null} id */
export function readDraft(id) {
  return withStorage((storage) => storage.getItem(keyOf(id))) ?? '';
}

/**
 * @param {string | null} id
 * @param {string} text
 */
export function writeDraft(id, text) {
  withStorage((storage) => {
    storage.removeItem(keyOf(id));
    if (text !== '') storage.setItem(keyOf(id), text);
  });
}

/**
 * Says who is signed in. True if someone else was, whose drafts are now gone.
 * @param {import('./api.js').Session} session
 */
export function claimDrafts({ user, tenant }) {
  const owner = JSON.stringify([user, tenant]);
  return withStorage((storage) => {
    const isOther = (storage.getItem(OWNER) ?? owner) !== owner;
    for (const key of isOther ? Object.keys(storage) : []) {
      if (key.startsWith(PREFIX)) storage.removeItem(key);
    }
    storage.setItem(OWNER, owner);
    return isOther;
  });
}
