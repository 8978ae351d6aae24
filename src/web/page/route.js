// Each conversation has its own URL. It is a fragment, so the page works under any prefix.

/** @param {string} id */
export function linkTo(id) {
  return `#${new URLSearchParams({ chat: id })}`;
}

/** The conversation that the address bar names, or null for a new chat. */
export function linkedId() {
  return new URLSearchParams(location.hash.slice(1)).get('chat') || null;
}
