// On a narrow screen the list of conversations is a drawer over the page.

import { find } from './dom.js';

const NARROW = matchMedia('(max-width: 45rem)');

/** @param {() => void} onPick called when a link in the list is followed */
export function startMenu(onPick) {
  const button = find('#menu', HTMLButtonElement);
  const sidebar = find('#sidebar', HTMLElement);
  const covered = [find('main', HTMLElement), find('.bar', HTMLElement), find('#skip', HTMLElement)];

  /** @param {boolean} open */
  function show(open) {
    button.setAttribute('aria-expanded', String(open));
    document.body.classList.toggle('menu-open', open);
    for (const part of covered) part.inert = open;
  }

  function dismiss() {
    show(false);
    button.focus();
  }

  const close = find('#close-menu', HTMLButtonElement);
  button.addEventListener('click', () => {
    show(true);
    close.focus();
  });
  close.addEventListener('click', dismiss);
  find('#scrim', HTMLElement).addEventListener('click', dismiss);
  sidebar.addEventListener('keydown', ({ key }) => {
    if (key === 'Escape' && NARROW.matches) dismiss();
  });
  sidebar.addEventListener('click', ({ target }) => {
    if (!(target instanceof Element && target.closest('a'))) return;
    show(false);
    onPick();
  });
  NARROW.addEventListener('change', () => show(false));
}
