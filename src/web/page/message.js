// The frame that every message has, and the messages that are plain text.

import { element } from './dom.js';

const SPEAKERS = new Map([
  ['user', 'You'],
  ['assistant', 'tablechat'],
]);

const TODAY = new Intl.DateTimeFormat(undefined, { timeStyle: 'short' });
const ANY_DAY = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

/**
 * The heading lets a screen reader step from one message to the next.
 * @param {string} role
 * @param {...Node} parts
 */
export function messageFrame(role, ...parts) {
  const speaker = SPEAKERS.get(role);
  const heading = element('h2', { class: 'unseen' }, speaker ?? 'Note');
  return element('article', { class: `message ${speaker ? role : 'note'}` }, heading, ...parts);
}

/**
 * @param {string} role
 * @param {string} text
 */
export function plainMessage(role, text) {
  return messageFrame(role, element('div', { class: 'text', dir: 'auto' }, text));
}

/** @param {Date} time */
export function timeElement(time) {
  const format = time.toDateString() === new Date().toDateString() ? TODAY : ANY_DAY;
  return element('time', { datetime: time.toISOString() }, format.format(time));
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
