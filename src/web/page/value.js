// A value from the database, shown so that no two different values look alike.

import { element } from './dom.js';

/** @typedef {string | number | boolean | null | { bytes: number }} Value */

/** Characters that take no room, or that reorder their neighbours: U+202E turns 19 into 91. */
const UNSEEN = /((?![\t\n])[\p{Cc}\p{Bidi_Control}\u00ad\u200b\u2060\ufeff])/u;

/** @param {string} text */
function standIn(text) {
  return element('span', { class: 'stand-in' }, text);
}

/** @param {string} character */
function codePoint(character) {
  return `U+${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}`;
}

/**
 * Text in which each unseen character is named.
 * @param {string} text
 */
export function revealed(text) {
  const pieces = document.createDocumentFragment();
  for (const [index, piece] of text.split(UNSEEN).entries()) {
    pieces.append(index % 2 ? standIn(codePoint(piece)) : piece);
  }
  return pieces;
}

/**
 * Long integers and decimals arrive as strings, and so keep every digit.
 * @param {Value} value
 */
export function valueElement(value) {
  if (value === null) return standIn('NULL');
  if (value === '') return standIn('empty');
  if (typeof value === 'object') return standIn(`${value.bytes} bytes`);
  return element('bdi', { class: 'value' }, revealed(String(value)));
}
