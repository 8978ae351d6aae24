// Hands the user a file.

import { element, icon } from './dom.js';

const ARROW_DOWN = 'M10 3.5v9M6.5 9l3.5 3.5L13.5 9M4 16h12';
/** Safari reads the file only after the user has agreed to the download. */
const KEEP_MILLISECONDS = 60000;

/**
 * @param {Blob} blob
 * @param {string} title any text, of which only letters and digits reach the file's name
 * @param {string} extension
 */
export function save(blob, title, extension) {
  const words = title.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? ['tablechat'];
  const name = [...words.join('-')].slice(0, 60).join('');
  const href = URL.createObjectURL(blob);
  element('a', { href, download: `${name}.${extension}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_MILLISECONDS);
}

/**
 * It does nothing while it is `aria-disabled`, as it is during a download.
 * @param {string} format
 * @param {() => Promise<void>} download
 */
export function downloadButton(format, download) {
  const attributes = { type: 'button', class: 'quiet', 'aria-label': `Download ${format}` };
  const button = element('button', attributes, icon(ARROW_DOWN), format);
  button.addEventListener('click', async () => {
    if (button.getAttribute('aria-disabled') === 'true') return;
    button.setAttribute('aria-disabled', 'true');
    await download().finally(() => button.removeAttribute('aria-disabled'));
  });
  return button;
}
