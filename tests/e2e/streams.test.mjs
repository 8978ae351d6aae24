// The life of a stream: its guard and caps, heartbeats, and the ways it is cut short.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';

import { names, startClubs, untilEndlessQueries } from '../support/clubs.mjs';
import { ENGINES } from '../support/databases.mjs';
import { MODES, assertRefused, gate, startSite, waitFor, within } from '../support/responder.mjs';

/** Opens a stream that the model holds after its first word, until `stream.release()`. */
async function hold(site, client, id) {
  const rest = gate();
  site.model.script({ text: ['Wait', rest] });
  const stream = await client.open('Slowly, please.', id);
  await stream.until('delta');
  const release = () => {
    rest.open('ed.');
    return stream.finish();
  };
  return Object.assign(stream, { release, upstream: site.model.requests.at(-1) });
}

/** Asks again until the conversation is free. A refused attempt stores nothing. */
async function askWhenFree(site, client, id) {
  site.model.script('Free again.');
  const stream = await waitFor('the conversation to be free', async () => {
    const reply = await client.send(id, 'And now?');
    return reply.status !== 409 && reply;
  });
  assert.equal(stream.status, 200, stream.text);
  assert.equal((await stream.finish()).text, 'Free again.');
}

async function twoHeartbeats(stream) {
  const before = stream.comments;
  await stream.until(() => stream.comments >= before + 2);
}

const QUESTION_THEN_RETRY = [
  ['user', 'Slowly, please.'],
  ['user', 'And now?'],
  ['assistant', 'Free again.'],
];
const QUICK_BEATS = { chat: { heartbeat: 1 }, sql: { timeout: 600 } };

for (const mode of MODES) {
  describe(mode, () => {
    test('a streaming conversation gives 409 until its process is killed', async (t) => {
      const site = await startSite(t, { mode });
      const other = await site.addServer({ mode });
      const stream = await hold(site, site.as('ann'));
      const id = stream.conversationId;
      const holder = site.pids().at(-1);

      for (const server of [site, other]) {
        assertRefused(await server.as('ann').send(id, 'Me too.'), 409, 'stream-in-progress');
        assertRefused(await server.as('bob').send(id, 'Me too.'), 404, 'not-found');
      }

      process.kill(holder, 'SIGKILL');
      await stream.closed();
      assert.equal(stream.last.event, 'delta');
      await askWhenFree(site, other.as('ann'), id);
      assert.deepEqual(await site.stored(), QUESTION_THEN_RETRY);
    });

    test('of many questions at once, one is accepted', async (t) => {
      const site = await startSite(t, { mode, processes: 2 });
      const answer = gate();
      site.model.script(answer);
      const ann = site.as('ann');
      const id = await ann.create();
      const replies = await Promise.all(Array.from({ length: 6 }, () => ann.send(id, 'Me!')));
      assert.deepEqual(replies.map(({ status }) => status).sort(), [200, 409, 409, 409, 409, 409]);
      answer.open('You.');
      await replies.find(({ status }) => status === 200).finish();
      assert.equal(await site.db.count('messages'), 2);
    });

    test('a conversation is free as soon as done arrives', async (t) => {
      const site = await startSite(t, { mode, config: { chat: { 'max-streams-per-user': 1 } } });
      site.model.respond('Yes.');
      const ann = site.as('ann');
      const id = await ann.create();
      for (let turn = 0; turn < 8; turn++) await (await ann.open('Again?', id)).until('done');
      assert.equal(await site.db.count('messages'), 16);
    });

    test('the stream caps count every process, and leave other routes open', async (t) => {
      const config = { chat: { 'max-streams': 3, 'max-streams-per-user': 2 } };
      const site = await startSite(t, { mode, config });
      const other = await site.addServer({ mode });
      const attempt = async (client) => client.send(await client.create(), 'Room for me?');

      const held = [await hold(site, site.as('ann')), await hold(site, other.as('ann'))];
      assertRefused(await attempt(site.as('ann')), 503, 'too-many-streams');
      held.push(await hold(site, other.as('bob')));
      assertRefused(await attempt(site.as('zoe')), 503, 'too-many-streams');
      assert.equal((await site.anonymous.get('/health')).status, 200);
      assert.equal(await site.db.count('messages'), 3);

      await held.pop().release();
      held.push(await hold(site, site.as('zoe')));
      await Promise.all(held.map((stream) => stream.release()));
    });

    test('heartbeats go out while the model is silent, and leaving cancels it', async (t) => {
      const site = await startSite(t, { mode, config: QUICK_BEATS });
      const stream = await hold(site, site.as('ann'));
      await twoHeartbeats(stream);
      stream.leave();
      await within('the provider request to end', stream.upstream.hungUp);
      await askWhenFree(site, site.as('ann'), stream.conversationId);
      assert.deepEqual(await site.stored(), QUESTION_THEN_RETRY);
    });

    test('SIGTERM ends a stream with an error, and then the process', async (t) => {
      // To plain CGI it means that the client has left, so there it waits for nothing.
      const chat = { 'drain-timeout': mode === 'cgi' ? 3600 : 0 };
      const site = await startSite(t, { mode, config: { chat } });
      const other = await site.addServer({ mode });
      const stream = await hold(site, site.as('ann'));
      const holder = site.pids().at(-1);
      process.kill(holder, 'SIGTERM');
      await stream.finish('error');
      await within('the provider request to end', stream.upstream.hungUp);
      await site.logged({ event: 'request', request: stream.headers['x-request-id'] });
      await waitFor('the process to end', () => !isRunning(holder));
      await askWhenFree(site, other.as('ann'), stream.conversationId);
      assert.deepEqual(await site.stored(), QUESTION_THEN_RETRY);
    });
  });
}

function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

describe('a query that blocks', { concurrency: true }, () => {
  for (const engine of ENGINES) {
    for (const mode of MODES) {
      test(`on ${engine} as ${mode}, heartbeats go out and leaving cancels it`, async (t) => {
        const connection = { 'pool-size': 1 };
        const site = await startClubs(t, { engine, mode, connection, config: QUICK_BEATS });
        site.model.script({ tool: 'explore_endless' });
        const ann = site.as('ann');
        const stream = await ann.open('Slowly, please.');
        await stream.until('tool');
        await untilEndlessQueries(site.db, 1);
        await twoHeartbeats(stream);
        stream.leave();
        await untilEndlessQueries(site.db, 0);
        await askWhenFree(site, ann, stream.conversationId);
        assert.deepEqual(await site.stored(), QUESTION_THEN_RETRY);
      });
    }

    test(`on ${engine}, the timeout ends it and the model is told`, async (t) => {
      const site = await startClubs(t, { engine, config: { sql: { timeout: 2 } } });
      const result = await site.call(site.as('ann'), 'explore_endless');
      assert.ok(result.isError, result.text);
      assert.match(result.text, /time|too long/i);
      await untilEndlessQueries(site.db, 0);
      assert.equal(names(await site.call(site.as('ann'), 'explore_clubs')).length, 3);
    });
  }
});

test('waiting streams hold no database connection and do not hold up each other', async (t) => {
  const site = await startClubs(t, { engine: 'postgresql', connection: { 'pool-size': 1 } });
  const held = [];
  for (const name of ['ann', 'bob', 'zoe']) {
    for (let i = 0; i < 4; i++) held.push(await hold(site, site.as(name)));
  }
  assert.deepEqual(names(await site.call(site.as('zoe'), 'explore_clubs')), ['Foxes']);
  await Promise.all(held.map((stream) => stream.release()));
  assert.equal(await site.db.count('messages'), 26);
});

test('one worker keeps simultaneous answers apart', async (t) => {
  const site = await startClubs(t, { connection: { 'pool-size': 2 } });
  site.model.respond(({ toolResults: [result] }) =>
    result ? names(result).join() : { tool: 'explore_clubs' },
  );
  const expected = { ann: 'Otters,Herons,Voles', zoe: 'Foxes' };
  const askers = Array.from({ length: 12 }, (_, i) => (i % 2 ? 'ann' : 'zoe'));
  const answers = await Promise.all(askers.map((name) => site.as(name).ask('My clubs?')));
  assert.deepEqual(
    answers.map(({ text }) => text),
    askers.map((name) => expected[name]),
  );
});
