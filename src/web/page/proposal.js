// The card for a proposed write or a held query: it asks for a decision, then says what happened.

import { ApiError, explain, postDecision } from './api.js';
import { proposedChanges } from './changes.js';
import { element } from './dom.js';

/** @typedef {Record<string, import('./value.js').Value>} Row */
/**
 * @typedef {object} Confirmation
 * @property {string} confirmationId
 * @property {string} operation
 * @property {string} summary
 * @property {number} expiresIn
 * @property {Row[]} rows
 * @property {Row[]} [before]
 * @property {string[]} [key]
 * @property {string} [sql]
 */
/** @typedef {{ approved: boolean, reason?: string | null }} Resolution */
/** @typedef {{ outcome: string, affected: number, message?: string }} WriteResult */
/** @typedef {{ tone: 'caution' | 'good' | 'problem' | 'plain', label: string, text: string }} Status */

const MOST_REASON_CHARACTERS = 500;

/** @type {Status} */
const UNKNOWN = {
  tone: 'caution',
  label: 'Outcome unknown',
  text: 'The answer ended before the outcome arrived. Reload the page to see what was recorded.',
};

/**
 * @param {WriteResult} result
 * @returns {Status}
 */
function resultStatus({ outcome, affected, message = '' }) {
  if (outcome === 'failed') return { tone: 'problem', label: 'Failed', text: message };
  if (outcome !== 'applied') return { ...UNKNOWN, text: message };
  const text = `Applied to ${affected} ${affected === 1 ? 'row' : 'rows'}.`;
  return { tone: 'good', label: 'Applied', text };
}

/** @param {number} deadline */
function timeLeft(deadline) {
  const seconds = Math.max(0, Math.ceil((deadline - Date.now()) / 1000));
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')} left`;
}

/** The stream and the reply to a decision come in either order, so the card keeps what each has
 * said and works its status out afresh. */
export class ProposalCard {
  #badge = element('span', { class: 'badge' });
  #timer = element('span', { role: 'timer' });
  #outcome = element('p', { class: 'verdict', role: 'status' });
  #problem = element('p', { class: 'notice problem', role: 'alert' });
  #reason = element('input', {
    'aria-label': 'Reason for denying (optional)',
    placeholder: 'Reason for denying (optional)',
    maxlength: String(MOST_REASON_CHARACTERS),
    dir: 'auto',
  });
  #form = element('form');

  /** @type {Resolution | undefined} */
  #resolution;
  /** @type {WriteResult | undefined} */
  #result;
  /** An approval was sent, and the server has not refused it. */
  #mayBeApproved = false;
  #isSending = false;
  #isGone = false;
  #isClosed = false;

  #conversationId;
  #confirmationId;
  #isQuery;
  #ticker;

  /**
   * @param {string} conversationId
   * @param {Confirmation} confirmation
   */
  constructor(conversationId, confirmation) {
    const { confirmationId, operation, summary, expiresIn } = confirmation;
    this.#conversationId = conversationId;
    this.#confirmationId = confirmationId;
    this.#isQuery = operation === 'query';
    this.#buildForm(operation === 'delete' ? 'danger' : 'primary');
    this.element = element(
      'div',
      { class: 'proposal', role: 'group', 'aria-label': `Proposal: ${summary}`, tabindex: '-1' },
      element('div', { class: 'heading' }, element('h3', {}, summary), this.#badge, this.#timer),
      proposedChanges(confirmation),
      element('div', { class: 'decision' }, this.#problem, this.#form, this.#outcome),
    );
    const deadline = Date.now() + expiresIn * 1000;
    const tick = () => (this.#timer.textContent = timeLeft(deadline));
    this.#ticker = setInterval(tick, 1000);
    tick();
    this.#draw();
  }

  /** @param {Resolution} resolution */
  resolve(resolution) {
    this.#resolution = resolution;
    this.#draw();
  }

  /** @param {WriteResult} result */
  report(result) {
    this.#result = result;
    this.#draw();
  }

  /** Call when no more events will come. */
  close() {
    this.#isClosed = true;
    this.#draw();
  }

  /**
   * Nothing takes the focus, and Enter in the reason denies: no stray key can approve.
   * @param {'primary' | 'danger'} tone
   */
  #buildForm(tone) {
    const deny = element('button', { type: 'submit' }, 'Deny');
    const approve = element('button', { type: 'button', class: tone }, 'Approve');
    this.#form.append(this.#reason, deny, approve);
    this.#form.addEventListener('submit', (event) => {
      event.preventDefault();
      void this.#decide({ approve: false, reason: this.#reason.value.trim() || undefined });
    });
    approve.addEventListener('click', (event) => {
      // The second half of a double click may land on the next proposal's button.
      if (event.detail <= 1) void this.#decide({ approve: true });
    });
  }

  /** @param {import('./api.js').Decision} decision */
  async #decide(decision) {
    if (this.#isSending) return;
    const wasInDoubt = this.#mayBeApproved;
    this.#isSending = true;
    this.#mayBeApproved ||= decision.approve;
    this.#problem.textContent = '';
    this.#draw();
    try {
      await postDecision(this.#conversationId, this.#confirmationId, decision);
      this.#resolution ??= { approved: decision.approve, reason: decision.reason };
    } catch (error) {
      const status = (error instanceof ApiError && error.status) || 0;
      // After any other failure, the decision may have arrived and only its reply been lost.
      if (status >= 400 && status < 500) this.#mayBeApproved = wasInDoubt;
      this.#isGone = status === 404;
      this.#problem.textContent = explain(error);
    }
    this.#isSending = false;
    this.#draw();
  }

  /** @returns {Status | null} null while a decision is wanted */
  #status() {
    if (this.#result) return resultStatus(this.#result);
    const nothing = this.#isQuery ? 'The query was not run.' : 'Nothing was written.';
    if (this.#resolution?.approved === false) {
      const { reason } = this.#resolution;
      const text = reason ? `${nothing} Reason: ${reason}` : nothing;
      return { tone: 'plain', label: 'Denied', text };
    }
    if (this.#resolution) {
      if (this.#isQuery) return { tone: 'good', label: 'Approved', text: 'The query may run.' };
      return this.#isClosed ? UNKNOWN : { tone: 'plain', label: 'Approved', text: 'Writing…' };
    }
    if (this.#isClosed && this.#mayBeApproved) return UNKNOWN;
    if (this.#isGone) {
      const text = 'This proposal was no longer waiting, so that decision did not count.';
      return { tone: 'plain', label: 'Too late', text };
    }
    if (!this.#isClosed) return null;
    const text = `The answer ended before a decision. ${nothing} Ask again for a new proposal.`;
    return { tone: 'plain', label: 'Withdrawn', text };
  }

  #draw() {
    const status = this.#status();
    this.element.dataset.tone = status?.tone ?? 'caution';
    this.#badge.textContent = status?.label ?? 'Needs your approval';
    // Not `disabled`, which would drop the keyboard's place.
    for (const button of this.#form.querySelectorAll('button')) {
      button.setAttribute('aria-disabled', String(this.#isSending));
    }
    if (!status) return;
    if (this.#outcome.textContent !== status.text) this.#outcome.textContent = status.text;
    if (this.#form.contains(document.activeElement)) this.element.focus({ preventScroll: true });
    clearInterval(this.#ticker);
    for (const part of [this.#timer, this.#problem, this.#form]) part.remove();
  }
}
