// One line for each request and each tool call, with no secrets and nothing that was said.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';

import { startClubs } from '../support/clubs.mjs';
import { ENGINES } from '../support/databases.mjs';
import { MODES, PASSWORD, startSite } from '../support/responder.mjs';

const idOf = (reply) => reply.headers['x-request-id'];

function assertFields(line, expected) {
  const found = Object.keys(expected).map((key) => [key, line[key]]);
  assert.deepEqual(Object.fromEntries(found), expected);
  assert.match(line.ms, /^\d+$/);
}

for (const mode of MODES) {
  describe(mode, () => {
    test('an answer logs who, what, rows, time and tokens', async (t) => {
      const site = await startClubs(t, { mode });
      site.model.script(
        {
          blocks: [{ tool: 'explore_clubs' }, { tool: 'explore_clubs', input: { limit: 1 } }],
          usage: { input_tokens: 100, output_tokens: 20 },
        },
        { text: 'Three.', usage: { input_tokens: 300, output_tokens: 4 } },
      );
      const stream = await site.as('ann').ask('How many?');
      const who = { request: idOf(stream), user: 'ann', tenant: 'acme' };
      assertFields(await site.logged({ event: 'request', request: who.request }), {
        ...who,
        method: 'POST',
        path: `/conversations/${stream.conversationId}/messages`,
        status: '200',
        'input-tokens': '400',
        'output-tokens': '24',
      });
      const calls = site.log({ event: 'tool' });
      assert.equal(calls.length, 2);
      assertFields(calls[0], { ...who, tool: 'explore_clubs', rows: '3' });
      assertFields(calls[1], { ...who, tool: 'explore_clubs', rows: '1' });
    });

    test('every request has one line, refused or not', async (t) => {
      const site = await startSite(t, { mode, processes: 2 });
      const ann = site.as('ann');
      const kinds = [
        () => ann.get('/conversations'),
        () => ann.post('/conversations'),
        () => ann.get('/conversations?limit=0'),
        () => ann.send(99, 'Hello?'),
        () => site.anonymous.get('/conversations'),
        () => site.as('stranger').get('/conversations'),
      ];
      const replies = await Promise.all([...kinds, ...kinds].map((send) => send()));
      for (const reply of replies) {
        await site.logged({ event: 'request', request: idOf(reply), status: reply.status });
      }
      await site.stop();
      assert.equal(site.log({ event: 'request' }).length, replies.length);
    });
  });
}

for (const engine of ENGINES) {
  test(`on ${engine}, no secret, message or row value is logged`, async (t) => {
    const site = await startClubs(t, { engine });
    const ann = site.as('ann');
    const filters = [{ town: { _neq: 'private-filter' } }, { id: { _eq: 'private-mistake' } }];
    const calls = filters.map((each) => ({ tool: 'explore_clubs', input: { filters: each } }));
    site.model.script({ blocks: [{ thinking: 'private-thought' }, ...calls] }, 'private-answer');
    const id = await ann.create('private-title');
    await ann.ask('private-question', id);
    await ann.request('POST', `/conversations/${id}/messages`, {
      body: '{"content": private-typo',
    });
    await ann.get('/conversations?token=private-query');
    await site.db.run('DELETE FROM messages; CREATE UNIQUE INDEX once ON messages (role)');
    site.model.script('private-answer');
    await ann.ask('private-question', id);
    assert.notEqual((await ann.send(id, 'private-duplicate')).status, 200);
    await site.stop();

    const logged = site.logText() + site.stderr();
    assert.equal(site.log({ event: 'tool' }).length, 2);
    assert.doesNotMatch(logged, /private-|Otters/);
    const credentials = ann.headers.authorization.split(' ')[1];
    for (const secret of [site.model.apiKey, site.db.address?.password, PASSWORD, credentials]) {
      assert.ok(!secret || !logged.includes(secret), `${secret} is in the log`);
    }
  });
}

test('names chosen by a client or the model cannot forge a line or a field', async (t) => {
  const site = await startClubs(t);
  const user = 'eve" status=200 user="ann';
  const reply = await site.as(user).get('/conversations/1%20status=200%22/messages');
  const line = await site.logged({ event: 'request', request: idOf(reply) });
  assertFields(line, { user, status: '404' });

  await site.call(site.as('ann'), 'nothing\nevent=forged user=zoe');
  assert.equal(site.log({ event: 'tool', user: 'ann' }).length, 1);
  assert.deepEqual(site.log({ event: 'forged' }), []);
});

test('a provider failure is logged in its own words, under the request id', async (t) => {
  const site = await startSite(t);
  site.model.script({ status: 402, error: { message: 'Credit balance is too low' } });
  const stream = await (await site.as('ann').open('Hello?')).finish('error');
  await site.logged({ event: 'request', request: idOf(stream) });
  assert.match(JSON.stringify(site.log({ request: idOf(stream) })), /Credit balance is too low/);
});

test('with no log-file, lines go to standard error', async (t) => {
  const site = await startSite(t, { config: { 'log-file': undefined } });
  const reply = await site.as('ann').get('/conversations');
  await site.stop();
  assert.match(site.stderr(), new RegExp(`event=request request=${idOf(reply)} `));
});
