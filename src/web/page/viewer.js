// The enlarged view of a gallery's images.

import { element, icon } from './dom.js';

/** @typedef {{ address: string, caption: string }} Picture */

/**
 * @param {string} label
 * @param {string} outline
 * @param {() => void} act
 */
function iconButton(label, outline, act) {
  const attributes = { type: 'button', class: 'icon', 'aria-label': label, title: label };
  const button = element('button', attributes, icon(outline));
  button.addEventListener('click', act);
  return button;
}

/**
 * @param {Picture[]} pictures
 * @param {Picture} first
 */
export function openViewer(pictures, first) {
  let index = pictures.indexOf(first);
  const stage = element('div', { class: 'stage' });
  const caption = element('p', { dir: 'auto', 'aria-live': 'polite' });
  const place = element('span');

  /** @param {number} steps */
  function move(steps) {
    index = (index + steps + pictures.length) % pictures.length;
    const { address, caption: alt } = pictures[index];
    // A new element, or the last image would stay under this caption until the next had loaded.
    stage.replaceChildren(element('img', { alt, referrerpolicy: 'no-referrer', src: address }));
    caption.textContent = alt;
    place.textContent = `${index + 1} of ${pictures.length}`;
  }

  const previous = iconButton('Previous image', 'M12 4l-6 6 6 6', () => move(-1));
  const next = iconButton('Next image', 'M8 4l6 6-6 6', () => move(1));
  const close = iconButton('Close', 'M5 5l10 10M15 5L5 15', () => dialog.close());
  close.autofocus = true;
  const paging = pictures.length > 1 ? [previous, place, next] : [];
  const controls = element('div', { class: 'controls' }, caption, ...paging, close);
  const attributes = { class: 'viewer', 'aria-label': 'Enlarged image' };
  const dialog = element('dialog', attributes, controls, stage);

  dialog.addEventListener('keydown', ({ key }) => {
    if (key === 'ArrowLeft') move(-1);
    if (key === 'ArrowRight') move(1);
  });
  dialog.addEventListener('click', ({ target }) => {
    // Its children fill it, so this is the backdrop.
    if (target === dialog) dialog.close();
  });
  dialog.addEventListener('close', () => dialog.remove());
  move(0);
  document.body.append(dialog);
  dialog.showModal();
}
