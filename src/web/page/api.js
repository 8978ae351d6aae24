// The responder's HTTP API. Every failure is an ApiError, with a message fit to show.

import { adviceOn } from './failure.js';
import { noteLoginUrl } from './sign-in.js';

/** @typedef {{ id: string, title: string | null }} Conversation */
/**
 * @typedef {object} Message
 * @property {string} role
 * @property {string | null} content
 * @property {string | null} createdAt
 * @property {{ event: string, data: any }[]} [artifacts]
 * @property {boolean} [artifactsIncomplete]
 * @property {string} [stopReason]
 * @property {{ code: string, message: string }[]} [warnings]
 */
/**
 * @typedef {object} Session
 * @property {string} user
 * @property {string | null} tenant
 * @property {string[]} roles
 * @property {{ provider: string, name: string | null, inUse: boolean }} model
 * @property {{ name: string, description: string | null }[]} connections
 * @property {string[]} goldenQuestions
 * @property {boolean} keepsResults
 * @property {{ name: string, description: string | null }[]} tables
 */
/** @typedef {{ approve: boolean, reason?: string }} Decision */

const CONVERSATIONS_PER_PAGE = 30;
const MESSAGES_PER_PAGE = 100;

export class ApiError extends Error {
  /**
   * @param {import('./failure.js').Failure} failure
   * @param {number} [status] absent when no reply came
   */
  constructor(failure, status) {
    const advice = adviceOn(failure);
    super(advice.text);
    this.advice = advice;
    this.code = failure.code;
    this.status = status;
  }
}

/**
 * What to tell the user about a failed call. Anything else is a bug, and is thrown again.
 * @param {unknown} error
 */
export function adviceFor(error) {
  if (error instanceof ApiError) return error.advice;
  throw error;
}

/** @param {unknown} error */
export function explain(error) {
  return adviceFor(error).text;
}

/**
 * The web server in front refuses some requests itself, in HTML, or redirects them to sign in.
 * @param {Response} response
 * @returns {Promise<import('./failure.js').Failure>}
 */
async function failureOf(response) {
  const { status, type, headers } = response;
  const body = await response.json().catch(() => null);
  if (status === 401) noteLoginUrl(body?.loginUrl);
  if (status === 401 || type === 'opaqueredirect') return { code: 'unauthenticated' };
  if (typeof body?.code === 'string') return { ...body, requestId: headers.get('X-Request-Id') };
  if (status === 413) return { code: 'too-large', message: 'That is too long for the server.' };
  return { code: 'unavailable', message: `The server could not answer (HTTP ${status}).` };
}

/**
 * The address of a route, under whatever mount the page has.
 * @param {string} path
 */
export function routeUrl(path) {
  // A browser rejects a relative URL if the page's own address holds a user name.
  return new URL(path, location.origin + location.pathname);
}

/**
 * @param {string} method
 * @param {string} path
 * @param {object} [body]
 * @param {AbortSignal} [signal]
 */
async function request(method, path, body, signal) {
  const content = body && {
    headers: { 'Content-Type': 'application/json' },
    body: JSON.stringify(body),
  };
  const sent = fetch(routeUrl(path), { method, signal, redirect: 'manual', ...content });
  const response = await sent.catch(() => {
    throw new ApiError({ code: 'unreachable' });
  });
  if (!response.ok) throw new ApiError(await failureOf(response), response.status);
  // No route answers in HTML, so this is the sign-in form of something in front.
  if (response.status === 200 && response.headers.get('Content-Type')?.startsWith('text/html')) {
    throw new ApiError({ code: 'unauthenticated' }, 401);
  }
  return response;
}

/** @param {Response} response */
function unexpectedReply({ status }) {
  return new ApiError({ code: 'unavailable', message: 'The reply could not be read.' }, status);
}

/** @param {Parameters<typeof request>} call */
async function requestJson(...call) {
  const response = await request(...call);
  return response.json().catch(() => {
    throw unexpectedReply(response);
  });
}

/** @param {string} id */
function pathOf(id) {
  return `conversations/${encodeURIComponent(id)}`;
}

/** @returns {Promise<Session>} */
export function getSession() {
  return requestJson('GET', 'session');
}

/**
 * @param {number} offset
 * @returns {Promise<{ conversations: Conversation[], hasMore: boolean }>}
 */
export async function listConversations(offset) {
  const path = `conversations?limit=${CONVERSATIONS_PER_PAGE}&offset=${offset}`;
  const page = await requestJson('GET', path);
  for (const conversation of page.conversations) conversation.id = String(conversation.id);
  return page;
}

/** @param {AbortSignal} signal */
export async function createConversation(signal) {
  return String((await requestJson('POST', 'conversations', {}, signal)).id);
}

/**
 * @param {string} id
 * @param {string} title
 */
export async function renameConversation(id, title) {
  await request('PATCH', pathOf(id), { title });
}

/**
 * One that is already gone counts as deleted.
 * @param {string} id
 */
export async function deleteConversation(id) {
  await request('DELETE', pathOf(id)).catch((error) => {
    if (error.status !== 404) throw error;
  });
}

/**
 * All of a conversation, oldest first.
 * @param {string} id
 */
export async function listMessages(id) {
  /** @type {Message[]} */
  const messages = [];
  for (;;) {
    const path = `${pathOf(id)}/messages?limit=${MESSAGES_PER_PAGE}&offset=${messages.length}`;
    const page = await requestJson('GET', path);
    messages.push(...page.messages);
    if (!page.hasMore) return messages;
  }
}

/**
 * Asks a question, and returns the answer's event stream.
 * @param {string} id
 * @param {string} content
 * @param {AbortSignal} signal
 */
export async function postQuestion(id, content, signal) {
  const response = await request('POST', `${pathOf(id)}/messages`, { content }, signal);
  const isStream = response.headers.get('Content-Type')?.startsWith('text/event-stream');
  if (!isStream || !response.body) throw unexpectedReply(response);
  return { stream: response.body, requestId: response.headers.get('X-Request-Id') };
}

/**
 * @param {string} id
 * @param {string} confirmationId
 * @param {Decision} decision
 */
export async function postDecision(id, confirmationId, decision) {
  const path = `${pathOf(id)}/confirmations/${encodeURIComponent(confirmationId)}`;
  await requestJson('POST', path, decision);
}

/**
 * A stored query, run again for all of its rows.
 * @param {string} id
 * @param {string} resultId
 */
export async function getResultCsv(id, resultId) {
  const path = `${pathOf(id)}/results/${encodeURIComponent(resultId)}.csv`;
  const response = await request('GET', path).catch((error) => {
    if (error.status !== 404) throw error;
    throw new ApiError({ code: 'unsaved-result' }, error.status);
  });
  const isCsv = response.headers.get('Content-Type')?.startsWith('text/csv');
  const file = isCsv && (await response.blob().catch(() => null));
  if (!file) throw unexpectedReply(response);
  return file;
}
