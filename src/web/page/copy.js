// A button that puts text on the clipboard, and says whether it could.

import { element, icon, TICK } from './dom.js';

const SHEETS = 'M7 7h9v9H7zM13 4H4v9';
const FEEDBACK_MILLISECONDS = 2000;

/**
 * A page served over plain HTTP has no `navigator.clipboard`, but may still answer a copy command.
 * @param {string} text
 */
async function writeClipboard(text) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  /** @param {ClipboardEvent} event */
  const supply = (event) => {
    event.clipboardData?.setData('text/plain', text);
    event.preventDefault();
  };
  document.addEventListener('copy', supply);
  const isCopied = document.execCommand('copy');
  document.removeEventListener('copy', supply);
  if (!isCopied) throw new Error('The browser refused to copy.');
}

/**
 * @param {string} label such as "Copy answer"
 * @param {() => string} text
 */
export function copyButton(label, text) {
  const attributes = { type: 'button', class: 'quiet copy', 'aria-live': 'polite' };
  const button = element('button', attributes, icon(SHEETS), label);
  let timer = 0;
  button.addEventListener('click', async () => {
    try {
      await writeClipboard(text());
      button.replaceChildren(icon(TICK), 'Copied');
    } catch {
      button.replaceChildren(icon(SHEETS), 'Could not copy');
    }
    clearTimeout(timer);
    timer = setTimeout(() => button.replaceChildren(icon(SHEETS), label), FEEDBACK_MILLISECONDS);
  });
  return button;
}
