// Bad input gets a clear error, stores nothing and never reaches the model.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';

import { SERVER_ENGINES, createDatabase } from '../support/databases.mjs';
import { MODES, assertRefused, startSite } from '../support/responder.mjs';

const MIB = 1024 * 1024;
const bytes = (text) => Buffer.from(text, 'latin1');

/** Bodies that no route may take, for one whose text is under `key`. */
const malformed = (key) => ({
  'cut-off JSON': `{"${key}": "Hello`,
  'text after the JSON': `{"${key}": "Hello"} more`,
  'a form': `${key}=Hello`,
  'single quotes': `{'${key}': 'Hello'}`,
  'an array': '["Hello"]',
  'a bare string': '"Hello"',
  'a number for text': `{"${key}": 7}`,
  'an object for text': `{"${key}": {"text": "Hello"}}`,
  'a stray byte': bytes(`{"${key}": "caf\xe9"}`),
  'an overlong character': bytes(`{"${key}": "a\xc0\xafb"}`),
  'an encoded surrogate': bytes(`{"${key}": "a\xed\xa0\x80b"}`),
  'a NUL byte': `{"${key}": "a\0b"}`,
  'a NUL byte after the JSON': `{"${key}": "Hello"}\0more`,
  'an escaped NUL': `{"${key}": "a\\u0000b"}`,
  'deep nesting': `{"${key}": "Hello", "x": ${'['.repeat(100_000)}${']'.repeat(100_000)}}`,
});

const NO_QUESTION = {
  'no body': '',
  'no content': '{}',
  'null content': '{"content": null}',
  'empty content': '{"content": ""}',
  'blank content': '{"content": " \\t\\r\\n"}',
  'content of wide blanks': '{"content": "\u00a0\u2003\u3000"}',
};

async function assertAllInvalid(client, method, path, bodies) {
  const outcomes = {};
  const expected = {};
  for (const [name, body] of Object.entries(bodies)) {
    const { status, json } = await client.request(method, path, { body });
    outcomes[name] = `${status} ${json?.code}`;
    expected[name] = '400 invalid-request';
  }
  assert.deepEqual(outcomes, expected);
}

async function assertUntouched(site, titles) {
  assert.deepEqual(await site.db.column('SELECT title FROM conversations'), titles);
  assert.deepEqual(await site.stored(), []);
  assert.equal(site.model.requests.length, 0);
}

for (const mode of MODES) {
  describe(mode, () => {
    test('a bad question gets 400', async (t) => {
      const site = await startSite(t, { mode });
      const ann = site.as('ann');
      const id = await ann.create();
      const bodies = { ...malformed('content'), ...NO_QUESTION };
      await assertAllInvalid(ann, 'POST', `/conversations/${id}/messages`, bodies);
      await assertUntouched(site, [null]);
      site.model.script('Fine.');
      await ann.ask('And a good one?', id);
    });

    test('a body may have 1 MiB and no more', async (t) => {
      const site = await startSite(t, { mode });
      const ann = site.as('ann');
      const id = await ann.create('Kept');
      const path = `/conversations/${id}/messages`;
      const padded = (size) => '{"content": "Hello", "title": "Hello"}'.padEnd(size);
      const chunked = { 'content-length': undefined, 'transfer-encoding': 'chunked' };
      for (const [method, target, headers] of [
        ['POST', path],
        ['POST', path, chunked],
        ['POST', '/conversations'],
        ['PATCH', `/conversations/${id}`],
      ]) {
        const reply = await ann.request(method, target, { body: padded(MIB + 1), headers });
        assertRefused(reply, 413, 'too-large');
        assert.match(reply.json.message, /1 MiB|1048576/);
      }
      await assertUntouched(site, ['Kept']);

      site.model.script('Fine.');
      const body = '{"content": "Hello"}'.padEnd(MIB);
      await (await ann.request('POST', path, { body, headers: chunked })).finish();
    });
  });
}

test('a bad title gets 400', async (t) => {
  const site = await startSite(t);
  const ann = site.as('ann');
  const id = await ann.create('Kept');
  await assertAllInvalid(ann, 'POST', '/conversations', malformed('title'));
  const bodies = { ...malformed('title'), 'no body': '', 'no title': '{}' };
  await assertAllInvalid(ann, 'PATCH', `/conversations/${id}`, bodies);
  await assertUntouched(site, ['Kept']);
});

test('a body may have 64 levels and 100,000 values, and no more', async (t) => {
  const site = await startSite(t);
  const ann = site.as('ann');
  const nested = (levels) => `{"x": ${'['.repeat(levels - 1)}${']'.repeat(levels - 1)}}`;
  const values = (count) => JSON.stringify({ x: Array(count - 2).fill(0) });
  for (const [body, message] of [
    [nested(65), /64 levels/],
    [values(100_001), /100000 values/],
  ]) {
    const reply = await ann.request('POST', '/conversations', { body });
    assertRefused(reply, 400, 'invalid-request');
    assert.match(reply.json.message, message);
    assert.match((await ann.request('POST', '/mcp', { body })).json.error.message, message);
  }
  await assertUntouched(site, []);
  for (const body of [nested(64), values(100_000)])
    assert.equal((await ann.request('POST', '/conversations', { body })).status, 200);
});

test('a title may have 500 characters and no more, whatever its column holds', async (t) => {
  const site = await startSite(t);
  const ann = site.as('ann');
  const longest = '🦦'.repeat(500);
  const id = await ann.create(longest);
  const title = 'x'.repeat(501);
  assertRefused(await ann.post('/conversations', { title }), 413, 'too-large');
  assertRefused(await ann.patch(`/conversations/${id}`, { title }), 413, 'too-large');
  await assertUntouched(site, [longest]);
});

test('half a surrogate pair becomes U+FFFD, as it does in a browser', async (t) => {
  const site = await startSite(t);
  site.model.script('Fine.');
  await site.as('ann').ask('a\ud83eb');
  assert.deepEqual((await site.stored())[0], ['user', 'a\ufffdb']);
});

test('a question too long for context-tokens gets 413', async (t) => {
  const config = { model: { 'context-tokens': 8000, 'max-tokens': 1000 } };
  const site = await startSite(t, { config });
  const ann = site.as('ann');
  assertRefused(await ann.send(await ann.create(), 'word '.repeat(20_000)), 413, 'too-large');
  await assertUntouched(site, [null]);
});

async function startNarrowSite(t, engine, contentType) {
  const db = await createDatabase(engine);
  await db.createOwnChatTables({ title: 'VARCHAR(10)', content: contentType });
  return startSite(t, { db, chatTables: false });
}

// SQLite stores text of any length, whatever its column says.
for (const engine of SERVER_ENGINES) {
  test(`on ${engine}, text too long for its column gets 413, counted in characters`, async (t) => {
    const site = await startNarrowSite(t, engine, 'VARCHAR(30)');
    const ann = site.as('ann');
    const id = await ann.create();
    const title = 'x'.repeat(11);
    assertRefused(await ann.send(id, 'x'.repeat(31)), 413, 'too-large');
    assertRefused(await ann.post('/conversations', { title }), 413, 'too-large');
    assertRefused(await ann.patch(`/conversations/${id}`, { title }), 413, 'too-large');
    await assertUntouched(site, [null]);

    site.model.script('Fine.');
    await ann.ask('🦦'.repeat(30), id);
    assert.deepEqual((await site.stored())[0], ['user', '🦦'.repeat(30)]);
    assert.match((await ann.read('/conversations')).conversations[0].title, /^🦦{5}/u);
  });

  test(`on ${engine}, an answer too long for its column is not passed off as whole`, async (t) => {
    const site = await startNarrowSite(t, engine, 'VARCHAR(30)');
    site.model.script('y'.repeat(31));
    const { last } = await (await site.as('ann').open('Go on.')).closed();
    assert.ok(last.event === 'error' || last.data.stopReason === 'truncated', JSON.stringify(last));
  });
}

test("MariaDB's TEXT counts bytes, and a question past them gets 413", async (t) => {
  const site = await startNarrowSite(t, 'mariadb', 'TEXT');
  const ann = site.as('ann');
  assertRefused(await ann.send(await ann.create(), 'é'.repeat(32_768)), 413, 'too-large');
  await assertUntouched(site, [null]);
});
