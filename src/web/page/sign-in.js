// The way to sign in: the server's login-url, or else whatever the web server in front does.

import { withStorage } from './drafts.js';

const AWAY = `tablechat-away-1 ${location.pathname}`;

/** @type {string | undefined} */
let loginUrl;

/** Back from the login page, and not yet seen to be signed in. Leaving again would be a loop. */
let isOnTrial = withStorage((storage) => storage.getItem(AWAY) !== null);
withStorage((storage) => storage.removeItem(AWAY));

/** False if storage is off, when neither the trip nor a draft would be remembered. */
function noteDeparture() {
  return withStorage((storage) => {
    storage.setItem(AWAY, 'true');
    return true;
  });
}

/** @param {unknown} url from the body of a 401, which may be another server's */
export function noteLoginUrl(url) {
  if (typeof url === 'string' && /^(https?:\/)?\//.test(url)) loginUrl = url;
}

export function noteSignedIn() {
  isOnTrial = false;
}

export function signIn() {
  if (loginUrl === undefined) {
    // A web server that signs people in does so when the page itself is asked for.
    location.reload();
    return;
  }
  noteDeparture();
  location.assign(loginUrl.replaceAll('{return}', encodeURIComponent(location.href)));
}

/**
 * Goes to the login page unasked, if there is one and that is safe.
 * @param {import('./failure.js').Advice} advice
 */
export function signInIfNeeded({ remedy }) {
  if (remedy === 'sign-in' && loginUrl !== undefined && !isOnTrial && noteDeparture()) signIn();
}
