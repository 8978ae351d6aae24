// A provider or a client that is slow, senseless or never done costs only its own request.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { describe, test } from 'node:test';
import { setTimeout as delay } from 'node:timers/promises';

import { event } from '../standin/anthropic-events.mjs';
import { delta } from '../standin/openai.mjs';
import { MODES, PROVIDERS, assertRefused, gate, startSite, within } from '../support/responder.mjs';
import { randomFrom } from '../support/sql-generator.mjs';
import { STREAMS_BODIES, startUpload } from '../support/uploads.mjs';

const DRIP_MS = 20;

const WIRE = {
  anthropic: {
    opening: event('content_block_start', { index: 0, content_block: { type: 'text' } }),
    say: (text) => event('content_block_delta', { index: 0, delta: { type: 'text_delta', text } }),
  },
  openai: { opening: delta({ role: 'assistant' }), say: (content) => delta({ content }) },
};

async function* endless(opening, piece, pause) {
  for (yield opening; ; yield piece) if (pause) await delay(pause);
}

function noise(seed, size) {
  const random = randomFrom(seed);
  return Buffer.from(Array.from({ length: size }, () => random() * 256));
}

// With one stream allowed, the next question shows that the last has let go.
const ONE_STREAM = { 'max-streams': 1 };

describe('a provider', { concurrency: 4 }, () => {
  for (const provider of PROVIDERS) {
    const { opening, say } = WIRE[provider];

    /** Each turn must end a question with that error, and be hung up on if it has no end. */
    async function assertSurvives(t, model, pattern, turns) {
      const site = await startSite(t, { provider, config: { model, chat: ONE_STREAM } });
      const ann = site.as('ann');
      const id = await ann.create();
      for (const turn of turns) {
        site.model.respond(turn);
        const { data } = (await (await ann.open('Well?', id)).finish('error')).last;
        assert.equal(data.code, 'provider-error');
        assert.match(data.message, pattern);
      }
      const requests = [...site.model.requests];
      site.configure({ config: { model: { timeout: undefined, 'time-limit': undefined } } });
      site.model.respond('Fine.');
      await ann.ask('Better?', id);
      const questions = turns.map(() => ['user', 'Well?']);
      assert.deepEqual(await site.stored(), [...questions, ['user', 'Better?'], ['assistant', 'Fine.']]);
      assert.equal(site.pids().length, 1);
      return requests;
    }
    const hangUps = (requests) => within('the hang-ups', Promise.all(requests.map((r) => r.hungUp)));

    test(`${provider}: that stalls is given up after timeout`, async (t) => {
      const turns = [() => gate(), { raw: [opening, say('Half')], fault: 'stall' }];
      await hangUps(await assertSurvives(t, { timeout: 1 }, /timed out/, turns));
    });

    test(`${provider}: that trickles is given up after time-limit, and not tried again`, async (t) => {
      const pieces = [': still here\n\n', 'x', say('and ')];
      const turns = pieces.map((piece) => () => ({ raw: endless(opening, piece, DRIP_MS) }));
      const requests = await assertSurvives(t, { 'time-limit': 1 }, /too long.*time-limit/, turns);
      assert.ok(requests.length <= turns.length);
      await hangUps(requests);
    });

    test(`${provider}: that never ends is cut off by size`, async (t) => {
      const pieces = ['x'.repeat(1e5), `:${'x'.repeat(5e5)}\n`, say('x'.repeat(1e5))];
      const turns = pieces.map((piece) => () => ({ raw: endless(opening, piece) }));
      await hangUps(await assertSurvives(t, {}, /too large/, turns));
    });

    test(`${provider}: that sends rubbish is not believed`, async (t) => {
      const afterText = (rubbish) => ({ raw: [opening, say('Hm, so far so good.'), rubbish] });
      await assertSurvives(t, {}, /not be understood|broke off|not as a model/, [
        { raw: '<html>Sign in to the network</html>', headers: { 'content-type': 'text/html' } },
        { raw: noise(1, 5000), headers: { 'content-type': 'application/gzip' } },
        afterText(noise(2, 5000)),
        afterText(Buffer.concat([Buffer.from('data: '), noise(3, 50), Buffer.from('\n\n')])),
        ...['null', '[]', '{"type":', '['.repeat(1e4)].map((json) => afterText(`data: ${json}\n\n`)),
      ]);
    });
  }
});

// Each character takes six bytes in JSON, which makes more than the sockets on the way can hold.
const FLOOD = { text: Array(200).fill('\x01'.repeat(10_000)) };

/** Gives the response, unread. */
async function begin(t, client, method, path, json) {
  const headers = { ...client.headers, 'content-type': 'application/json' };
  const request = http.request(client.url + path, { method, headers, agent: false });
  request.on('error', () => {}).end(JSON.stringify(json));
  const [response] = await within(`${method} ${path}`, once(request, 'response'));
  t.after(() => request.destroy());
  return response.on('error', () => {});
}

describe('a client', { concurrency: 4 }, () => {
  for (const mode of MODES) {
    test(`${mode}: that never reads is given up after client-timeout`, async (t) => {
      const site = await startSite(t, { mode, config: { chat: { ...ONE_STREAM, 'client-timeout': 3 } } });
      const ann = site.as('ann');
      const id = await ann.create();
      const path = `/conversations/${id}/messages`;
      site.model.script(FLOOD);
      const response = await begin(t, ann, 'POST', path, { content: 'Tell me all.' });
      await site.logged({ event: 'request', request: response.headers['x-request-id'], code: 'cancelled' });

      site.model.script('In short, no.');
      await ann.ask('In short?', id);
      assert.deepEqual((await site.stored()).map(([role]) => role), ['user', 'user', 'assistant']);

      await site.db.run(`UPDATE messages SET content = hex(zeroblob(3500000)) WHERE role = 'user'`);
      const listing = await begin(t, ann, 'GET', path);
      await site.logged({ event: 'request', request: listing.headers['x-request-id'], status: 200 });
      await assert.rejects(readText(listing), { code: 'ECONNRESET' });
    });

    test(`${mode}: that reads slowly holds up nobody, and gets everything`, async (t) => {
      const site = await startSite(t, { mode });
      const ann = site.as('ann');
      const id = await ann.create();
      site.model.script(FLOOD, 'Meanwhile.');
      const response = await begin(t, ann, 'POST', `/conversations/${id}/messages`, { content: 'All.' });
      let text = '';
      let other;
      for await (const piece of response) {
        text += piece;
        if (text.length > 1e5) await (other ??= site.as('bob').ask('And me?'));
        await delay(1);
      }
      assert.equal((await other).text, 'Meanwhile.');
      assert.equal(text.split('\\u0001').length - 1, FLOOD.text.join('').length);
      assert.match(text.slice(-1000), /\nevent: done\n/);
    });

    test(`${mode}: that stalls or trickles its body gets 400 after client-timeout`, async (t) => {
      const config = { chat: { 'client-timeout': 1 } };
      const site = await startSite(t, { mode, config, lighttpd: STREAMS_BODIES });
      const ann = site.as('ann');
      const [stalled, trickled] = [0, 1].map(() => startUpload(ann, '/conversations'));
      const dripping = setInterval(trickled.drip, DRIP_MS);
      const replies = await Promise.all([stalled.reply, trickled.reply]).finally(() => clearInterval(dripping));
      for (const reply of replies) {
        assertRefused(reply, 400, 'invalid-request');
        assert.match(reply.json.message, /did not arrive within 1 s/);
      }
      assert.deepEqual((await ann.read('/conversations')).conversations, []);
    });
  }
});
