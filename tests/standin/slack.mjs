// A strict stand-in for one Slack workspace, on loopback. It serves the Web API, and sends signed
// events and clicks to the app that etc/slack-manifest.json describes.
//
// startSlack() gives:
//   url, botToken, signingSecret
//   app                 set it to the responder's URL before sending anything
//   write(fields)       a person posts { user, channel, text, thread_ts? }; gives the message
//   eventFor(message)   the body of the event that Slack would send for it
//   clickOn(message, label, user)  the form that Slack would send for that button
//   sign(body, time?)   the two headers
//   send(body, headers?)  posts an event (an object) or a form (a string) to the app
//   messages            every message, with its present blocks. The bot's have `bot_id`
//   whispers            the arguments of each ephemeral message
//   script(...replies)  queues what the next calls get in place of success: { status?, error,
//                       retryAfter? }, or a promise that holds the call until it resolves
//   calls, rejections   the methods called, and the message of each rule that a call broke
//   close()
import { isUtf8 } from 'node:buffer';
import { createHmac, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http from 'node:http';
import { buffer } from 'node:stream/consumers';

import { Client } from '../support/client.mjs';
import { Refusal, checkCall, ensure } from './slack-rules.mjs';

export const BOT = 'U0BOT';

const manifest = JSON.parse(readFileSync(new URL('../../etc/slack-manifest.json', import.meta.url)));
const { event_subscriptions: subscriptions, interactivity } = manifest.settings;
const SCOPES = { app_mention: 'app_mentions:read', 'message.im': 'im:history' };

const needScope = (scope) => {
  ensure(manifest.oauth_config.scopes.bot.includes(scope), 'missing_scope', scope);
};
const pathUnderMount = ({ request_url: url }) => new URL(url).pathname.replace(/^\/chat/, '');
const randomId = () => randomBytes(6).toString('hex').toUpperCase();

/** A message as a person reads it, with a line for each block. Buttons are left out. */
export function readable({ blocks }) {
  const parts = blocks.filter(({ type }) => type === 'rich_text').flatMap((block) => block.elements);
  const spell = (element) => element.text ?? `@${element.user_id}`;
  return parts.map((part) => part.elements.map(spell).join('')).join('\n');
}

const actionsOf = ({ blocks = [] }) => blocks.find(({ type }) => type === 'actions');

export const buttonsOf = (message) => actionsOf(message)?.elements.map(({ text }) => text.text) ?? [];

class Slack {
  botToken = `xoxb-${randomId()}`;
  signingSecret = randomBytes(16).toString('hex');
  messages = [];
  whispers = [];
  calls = [];
  rejections = [];
  #scripted = [];
  #limitedUntil = 0;
  #server = http.createServer((request, response) => this.#serve(request, response));

  async start() {
    await once(this.#server.listen(0, '127.0.0.1').unref(), 'listening');
    this.url = `http://127.0.0.1:${this.#server.address().port}/api`;
    return this;
  }

  async close() {
    this.#server.closeAllConnections();
    await once(this.#server.close(), 'close');
  }

  script(...replies) {
    this.#scripted.push(...replies);
  }

  /** Each ts ends in a zero, which is lost if it passes through a number. */
  write(fields) {
    const message = { ...fields, ts: `1700000000.${String(this.messages.length).padStart(5, '0')}0` };
    this.messages.push(message);
    return message;
  }

  eventFor(message) {
    const isDirect = message.channel.startsWith('D');
    const subscription = isDirect ? 'message.im' : 'app_mention';
    ensure(subscriptions.bot_events.includes(subscription), 'not_subscribed', subscription);
    needScope(SCOPES[subscription]);
    const kind = isDirect ? { type: 'message', channel_type: 'im' } : { type: 'app_mention' };
    return {
      type: 'event_callback',
      team_id: 'T01',
      event_id: `Ev${randomId()}`,
      event: { ...kind, ...message, event_ts: message.ts },
      authorizations: [{ team_id: 'T01', user_id: BOT, is_bot: true }],
    };
  }

  clickOn(message, label, user) {
    ensure(interactivity.is_enabled, 'not_interactive', 'the manifest');
    const { block_id, elements } = actionsOf(message);
    const { action_id, value, text } = elements.find((button) => button.text.text === label);
    const payload = {
      type: 'block_actions',
      user: { id: user, team_id: 'T01' },
      team: { id: 'T01' },
      channel: { id: message.channel },
      container: { type: 'message', message_ts: message.ts, channel_id: message.channel },
      message,
      actions: [{ type: 'button', block_id, action_id, value, text }],
    };
    return String(new URLSearchParams({ payload: JSON.stringify(payload) }));
  }

  sign(body, time = Math.floor(Date.now() / 1000)) {
    const digest = createHmac('sha256', this.signingSecret).update(`v0:${time}:${body}`).digest('hex');
    return { 'x-slack-request-timestamp': String(time), 'x-slack-signature': `v0=${digest}` };
  }

  send(content, headers = {}) {
    const isForm = typeof content === 'string';
    const body = isForm ? content : JSON.stringify(content);
    const type = isForm ? 'application/x-www-form-urlencoded' : 'application/json';
    const path = pathUnderMount(isForm ? interactivity : subscriptions);
    const all = { 'content-type': type, ...this.sign(body), ...headers };
    return new Client(this.app).request('POST', path, { body, headers: all });
  }

  #find(channel, ts) {
    return this.messages.find((message) => message.channel === channel && message.ts === ts);
  }

  #update({ channel, ts, text, blocks }) {
    const message = this.#find(channel, ts);
    ensure(message, 'message_not_found', ts);
    ensure(message.bot_id, 'cant_update_message', ts);
    const isOld = ({ block_id }) => message.blocks.some((old) => old.block_id === block_id);
    ensure(!blocks.some(isOld), 'invalid_blocks', 'an edit repeats a block_id');
    Object.assign(message, { text, blocks: blocks.map((block) => ({ block_id: randomId(), ...block })) });
    return { channel, ts };
  }

  #post(method, body) {
    const { channel, thread_ts, text } = body;
    const parent = this.#find(channel, thread_ts);
    ensure(!thread_ts || (parent && !parent.thread_ts), 'thread_not_found', 'not a parent');
    if (method === 'chat.postEphemeral') {
      const isActive = this.messages.some((message) => message.thread_ts === thread_ts);
      ensure(!thread_ts || isActive, 'thread_not_found', 'it would not show in an empty thread');
      this.whispers.push(body);
      return { message_ts: '1700000001.000100' };
    }
    ensure(thread_ts, 'invalid_arguments', 'a post outside the thread');
    const blocks = body.blocks.map((block) => ({ block_id: randomId(), ...block }));
    const { ts } = this.write({ channel, thread_ts, text, blocks, user: BOT, bot_id: 'B0BOT' });
    return { channel, ts };
  }

  async #answer(request) {
    const bytes = await buffer(request);
    const method = request.url.replace('/api/', '');
    this.calls.push(method);
    ensure(request.method === 'POST', 'invalid_post_type', request.method);
    ensure(request.headers.authorization === `Bearer ${this.botToken}`, 'invalid_auth', 'the token');
    const type = request.headers['content-type'];
    ensure(/^application\/json; ?charset=utf-8$/.test(type), 'invalid_post_type', type);
    ensure(isUtf8(bytes), 'invalid_json', 'not UTF-8');
    needScope('chat:write');
    const body = JSON.parse(bytes);
    checkCall(method, body);
    const isKnown = this.messages.some(({ channel }) => channel === body.channel);
    ensure(isKnown, 'channel_not_found', body.channel);
    ensure(performance.now() >= this.#limitedUntil, 'ratelimited', 'Retry-After was not waited out');

    const scripted = await this.#scripted.shift();
    if (scripted?.retryAfter) this.#limitedUntil = performance.now() + scripted.retryAfter * 1000;
    if (scripted) return scripted;
    return { ok: true, ...(method === 'chat.update' ? this.#update(body) : this.#post(method, body)) };
  }

  async #serve(request, response) {
    const answer = await this.#answer(request).catch((error) => {
      this.rejections.push(error.message);
      return { error: error instanceof Refusal ? error.code : 'invalid_json' };
    });
    const { status = 200, retryAfter, ...body } = answer;
    const limit = retryAfter && { 'retry-after': retryAfter };
    response.writeHead(status, { 'content-type': 'application/json; charset=utf-8', ...limit });
    response.end(JSON.stringify({ ok: false, ...body }));
  }
}

export const startSlack = () => new Slack().start();
