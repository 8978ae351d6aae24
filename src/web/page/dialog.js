import { explain } from './api.js';
import { element } from './dom.js';

/**
 * Asks before an action. The dialog stays open, with the reason, for as long as the action fails.
 * @param {object} dialog
 * @param {string} dialog.heading
 * @param {Node} dialog.body
 * @param {string} dialog.verb the label of the button that acts
 * @param {'primary' | 'danger'} dialog.tone
 * @param {() => Promise<void>} dialog.act
 * @param {() => void} [dialog.after] runs once the action is done and the dialog has closed
 */
export function openDialog({ heading, body, verb, tone, act, after }) {
  const problem = element('p', { class: 'notice problem', role: 'alert' });
  const cancel = element('button', { type: 'button' }, 'Cancel');
  const confirm = element('button', { type: 'submit', class: tone }, verb);
  const buttons = element('div', { class: 'buttons' }, cancel, confirm);
  const form = element('form', {}, element('h2', {}, heading), body, problem, buttons);
  const dialog = element('dialog', { 'aria-label': heading }, form);

  cancel.addEventListener('click', () => dialog.close());
  dialog.addEventListener('close', () => dialog.remove());
  form.addEventListener('submit', async (event) => {
    event.preventDefault();
    if (confirm.hasAttribute('aria-disabled')) return;
    // Not `disabled`, which would drop the keyboard's place.
    confirm.setAttribute('aria-disabled', 'true');
    try {
      await act();
      dialog.close();
      after?.();
    } catch (error) {
      problem.textContent = explain(error);
      confirm.removeAttribute('aria-disabled');
    }
  });
  document.body.append(dialog);
  dialog.showModal();
}
