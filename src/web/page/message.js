// The frame that stored and streamed messages share.

import { element } from './dom.js';
import { noteText } from './note.js';

const SPEAKERS = new Map([
  ['user', 'You'],
  ['assistant', 'tablechat'],
]);

const TIME_FORMAT = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

/**
 * @param {string} role
 * @param {Date | null} time
 * @param {...Node} parts
 */
export function messageFrame(role, time, ...parts) {
  const speaker = SPEAKERS.get(role);
  const heading = element('header', {}, element('h2', {}, speaker ?? 'Note'));
  if (time) {
    heading.append(element('time', { datetime: time.toISOString() }, TIME_FORMAT.format(time)));
  }
  return element('article', { class: `message ${speaker ? role : 'note'}` }, heading, ...parts);
}

/** @param {string} text */
export function messageText(text) {
  return element('div', { class: 'text', dir: 'auto' }, text);
}

/**
 * A stored time with no zone is UTC, where Date would take it as local.
 * @param {string | null} text
 */
export function parseTime(text) {
  if (!text) return null;
  const time = new Date(/(Z|[+-]\d\d:\d\d)$/.test(text) ? text : `${text}Z`);
  return Number.isNaN(time.getTime()) ? null : time;
}

/** @param {import('./api.js').Message} message */
export function storedMessage({ role, content, createdAt }) {
  const text = role === 'system' ? noteText(content ?? '') : (content ?? '');
  return messageFrame(role, parseTime(createdAt), messageText(text));
}
