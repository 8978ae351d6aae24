// Each way in which a request or an answer can fall short: a plain sentence, and a way forward.

import { element } from './dom.js';
import { signIn } from './sign-in.js';

/** @typedef {'retry' | 'edit' | 'continue' | 'new-chat' | 'sign-in'} Remedy */
/** @typedef {{ text: string, remedy?: Remedy, tone?: 'plain' | 'caution' | 'problem' }} Advice */
/**
 * @typedef {object} Failure
 * @property {string} code the server's, or one of the page's own for what the server cannot say
 * @property {string} [message]
 * @property {boolean} [retryable]
 * @property {string | null} [requestId] finds the request's lines in the log
 */

/** @type {Record<Remedy, string>} */
const LABELS = {
  retry: 'Try again',
  edit: 'Edit the question',
  continue: 'Continue',
  'new-chat': 'Start a new chat',
  'sign-in': 'Sign in',
};

/**
 * @param {Failure} failure
 * @returns {Advice}
 */
export function adviceOn({ code, message = 'Something went wrong.', retryable, requestId }) {
  const reference = requestId ? `, quoting ${requestId}` : '';
  const tellAdmin = `tell your administrator${reference}.`;
  switch (code) {
    case 'stopped':
      return { text: 'You stopped this answer.', remedy: 'retry', tone: 'plain' };
    case 'unanswered': {
      const text = 'No answer is stored. It was stopped, it failed, or it is under way elsewhere.';
      return { text, remedy: 'retry', tone: 'plain' };
    }
    case 'truncated': {
      const text = 'This answer reached the length limit and was cut short.';
      return { text, remedy: 'continue', tone: 'caution' };
    }
    case 'cut':
      return { text: 'The connection was lost, so this answer is incomplete.', remedy: 'retry' };
    case 'unconfirmed':
      return { text: 'The connection was lost before the question was confirmed.', remedy: 'retry' };
    case 'unreachable':
      return { text: 'The server could not be reached. Check your connection.', remedy: 'retry' };

    case 'unauthenticated':
      return { text: 'You are not signed in, or your sign-in has expired.', remedy: 'sign-in' };
    case 'denied':
      return { text: `${message} If you need access, ${tellAdmin}` };
    case 'not-found':
      return { text: 'This conversation was deleted, or is not yours to see.', remedy: 'new-chat' };
    case 'unsaved-result':
      return { text: 'This result is not saved, so it cannot be downloaded.' };
    case 'invalid-request':
      return { text: message };
    case 'too-large':
      return { text: `${message} Try with less.` };
    case 'stream-in-progress': {
      const text = 'This conversation is still busy with an earlier question. Wait a few seconds.';
      return { text, remedy: 'retry' };
    }
    case 'too-many-streams':
      return { text: message, remedy: 'retry' };
    case 'quota-exceeded':
      return { text: `${message} If you need more, ${tellAdmin}` };
    case 'configuration-error':
      return { text: `This service is not set up correctly. Please ${tellAdmin}` };

    case 'refusal':
      return { text: `${message} Try asking in another way.`, remedy: 'edit', tone: 'caution' };
    case 'tool-loop-limit':
      return { text: message, remedy: 'edit', tone: 'caution' };
    case 'provider-error':
      if (retryable) return { text: message, remedy: 'retry' };
      return { text: `${message} If you need help, ${tellAdmin}` };
    default:
      return { text: `${message} If it keeps happening, ${tellAdmin}`, remedy: 'retry' };
  }
}

/**
 * @param {Advice} advice
 * @param {(remedy: Remedy) => void} [apply] absent where the remedy has no button
 */
export function notice({ text, remedy, tone = 'problem' }, apply) {
  const made = element('div', { class: `notice ${tone}` }, element('p', {}, text));
  if (!remedy || !apply) return made;
  const button = element('button', { type: 'button', class: 'remedy' }, LABELS[remedy]);
  button.addEventListener('click', () => (remedy === 'sign-in' ? signIn() : apply(remedy)));
  made.append(button);
  return made;
}
