// The choices that come with a question from the model.

import { element } from './dom.js';
import { revealed } from './value.js';

/**
 * The stylesheet takes them away once the conversation has moved on.
 * @param {{ label: string, description?: string }[]} options
 * @param {(label: string) => void} choose
 */
export function clarificationChoices(options, choose) {
  const buttons = options.map(({ label, description }) => {
    const button = element('button', { type: 'button', dir: 'auto' });
    button.append(element('strong', {}, revealed(label)));
    if (description) button.append(' ', element('span', {}, revealed(description)));
    button.addEventListener('click', () => choose(label));
    return button;
  });
  return element('div', { class: 'choices', role: 'group', 'aria-label': 'Choices' }, ...buttons);
}
