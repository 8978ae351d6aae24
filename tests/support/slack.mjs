// The league behind the responder, in a stand-in Slack workspace.
import assert from 'node:assert/strict';
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';

import { BOT, buttonsOf, readable, startSlack } from '../standin/slack.mjs';
import { createLeague } from './league.mjs';
import { createServedSite } from './responder.mjs';
import { buildFolder, waitFor } from './system.mjs';

/** The Slack ids of the league's users, and of someone who has no `user` section. */
export const [ANN, BOB, ZOE, STRANGER] = ['U0ANN', 'U0BOB', 'U0ZOE', 'U0EVE'];
export const LISTED = 'C0DATA';

class Workspace {
  constructor(site, slack) {
    Object.assign(this, { site, slack });
  }

  async serve(options) {
    this.server = await this.site.addServer(options);
    this.slack.app = this.server.url;
  }

  async send(content, headers) {
    const reply = await this.slack.send(content, headers);
    assert.deepEqual([reply.status, reply.text], [200, '']);
    return reply;
  }

  /** Posts a message, and waits only for its event to be acknowledged. */
  async say(user, text, { channel = LISTED, thread } = {}) {
    const mention = channel.startsWith('D') ? '' : `<@${BOT}> `;
    const message = this.slack.write({ user, channel, text: mention + text, thread_ts: thread });
    await this.send(this.slack.eventFor(message));
    return message;
  }

  /** The log lines of the processes that have finished with a message or its buttons. */
  handled({ ts }, count = 1) {
    return waitFor(`${count} to finish with ${ts}`, () => {
      const lines = this.site.log({ event: 'slack', ts });
      return lines.length >= count && lines;
    });
  }

  /** The bot's messages in the thread after `message`. */
  replies(message) {
    const thread = message.thread_ts ?? message.ts;
    const isReply = (each) => each.bot_id && each.thread_ts === thread && each.ts > message.ts;
    return this.slack.messages.filter(isReply);
  }

  /** Waits for the turn that `message` began, and gives the text of the bot's last reply. */
  async answerTo(message) {
    await this.handled(message);
    const last = this.replies(message).at(-1);
    return last && readable(last);
  }

  async ask(...args) {
    return this.answerTo(await this.say(...args));
  }

  cardFor(message) {
    return waitFor('a card', () => {
      const replies = this.replies(message);
      const card = replies.find((each) => buttonsOf(each).length > 0);
      assert.ok(card || replies.length === 0, `no card, but: ${replies.map(readable)}`);
      return card;
    });
  }

  /** Clicks, and gives the log line of the process that dealt with it. */
  async click(card, label, user) {
    const count = this.site.log({ event: 'slack', ts: card.ts }).length + 1;
    await this.send(this.slack.clickOn(card, label, user));
    return (await this.handled(card, count)).at(-1);
  }

  /** Takes the private messages so far, each as `USER: text`. */
  whispers() {
    return this.slack.whispers.splice(0).map((each) => `${each.user}: ${readable(each)}`);
  }
}

/** `server` has the options of `addServer()`, and the rest are laid over the site's. */
export async function startWorkspace(t, { server, script, ...options } = {}) {
  const slack = await startSlack();
  const site = await createLeague(t, 'sqlite', { scoped: true, create: createServedSite, script });
  t.after(async () => {
    await slack.close();
    assert.deepEqual(slack.rejections, [], 'Slack rejected a call');
  });
  // The web server's user may not be able to reach the build folder.
  copyFileSync(join(buildFolder, 'tablechat'), join(site.folder, 'tablechat'));
  site.configure({
    users: { ann: { 'slack-id': ANN }, bob: { 'slack-id': BOB }, zoe: { 'slack-id': ZOE } },
    tables: {
      invoices: {
        'chat-connector': ['query', 'plan'],
        'chat-plan-operations': ['insert', 'update', 'delete'],
      },
    },
    config: {
      slack: {
        'signing-secret': slack.signingSecret,
        'bot-token': slack.botToken,
        'base-url': slack.url,
        channels: [LISTED],
        program: 'tablechat',
      },
    },
  });
  site.configure(options);
  const workspace = new Workspace(site, slack);
  await workspace.serve(server);
  return workspace;
}
