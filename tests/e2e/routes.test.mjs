// Each route's replies, statuses and headers.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';

import { ENGINES, createDatabase } from '../support/databases.mjs';
import { MODES, assertRefused, startSite } from '../support/responder.mjs';

const ids = (items) => items.map(({ id }) => id);

for (const engine of ENGINES) {
  describe(engine, () => {
    test('a conversation is created, listed, renamed and deleted', async (t) => {
      const site = await startSite(t, { engine });
      site.model.respond('Hello.');
      const ann = site.as('ann');
      const first = await ann.create('Größe "数量" 🦦');
      const second = (await ann.post('/conversations')).json.id;
      assert.deepEqual(await ann.read('/conversations'), {
        conversations: [
          { id: second, title: null },
          { id: first, title: 'Größe "数量" 🦦' },
        ],
        hasMore: false,
      });
      await ann.ask('Stays?', first);
      await ann.ask('Goes?', second);

      // The second rename changes nothing, which MariaDB would count as no match.
      for (let i = 0; i < 2; i++) {
        const title = "'; DROP TABLE messages; --";
        assert.equal((await ann.patch(`/conversations/${first}`, { title })).status, 200);
        assert.deepEqual(await site.db.column('SELECT title FROM conversations ORDER BY id'), [
          title,
          'Goes?',
        ]);
      }

      const deleted = await ann.delete(`/conversations/${second}`);
      assert.deepEqual([deleted.status, deleted.text], [204, '']);
      assertRefused(await ann.delete(`/conversations/${second}`), 404, 'not-found');
      assertRefused(await ann.get(`/conversations/${second}/messages`), 404, 'not-found');
      assert.deepEqual(ids((await ann.read('/conversations')).conversations), [first]);
      assert.deepEqual(await site.stored(), [
        ['user', 'Stays?'],
        ['assistant', 'Hello.'],
      ]);
    });

    test('messages come by time and then key, in pages', async (t) => {
      const site = await startSite(t, { engine });
      const ann = site.as('ann');
      const id = await ann.create();
      const days = { 11: 3, 12: 2, 13: 2, 14: 1, 15: 2 };
      const rows = Object.entries(days).map(([key, day]) => ({
        id: Number(key),
        conversation_id: id,
        role: 'user',
        content: `Message ${key}`,
        created_at: `2024-03-0${day} 12:00:00`,
      }));
      await site.db.insert('messages', rows);
      const page = async (query) => {
        const { messages, hasMore } = await ann.read(`/conversations/${id}/messages?${query}`);
        return [ids(messages), hasMore];
      };
      assert.deepEqual(await page(''), [[14, 12, 13, 15, 11], false]);
      assert.deepEqual(await page('limit=2'), [[14, 12], true]);
      assert.deepEqual(await page('offset=2&limit=2'), [[13, 15], true]);
      assert.deepEqual(await page('limit=2&offset=3'), [[15, 11], false]);
      assert.deepEqual(await page('offset=5'), [[], false]);
    });

    test('a message has an id, a role, its content and the time', async (t) => {
      const site = await startSite(t, { engine, env: { TZ: 'America/Denver' } });
      site.model.script('Noon.');
      const ann = site.as('ann');
      const began = Date.now();
      const stream = await ann.ask('What time is it?');
      const { messages } = await ann.read(`/conversations/${stream.conversationId}/messages`);
      assert.deepEqual(
        messages.map(({ id, role, content }) => [id, role, content]),
        [
          [stream.events[0].data.userMessageId, 'user', 'What time is it?'],
          [stream.last.data.assistantMessageId, 'assistant', 'Noon.'],
        ],
      );
      for (const { createdAt } of messages) {
        const [, zone] = /^\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)?$/.exec(createdAt);
        const time = Date.parse(zone ? createdAt : `${createdAt}Z`);
        assert.ok(time >= began - 1000 && time <= Date.now(), createdAt);
      }
    });

    test('a delete takes the messages along where the foreign key does not', async (t) => {
      const db = await createDatabase(engine);
      await db.createOwnChatTables();
      const site = await startSite(t, { db, chatTables: false });
      site.model.script('Soon.');
      const { conversationId } = await site.as('ann').ask('Gone?');
      assert.equal((await site.as('ann').delete(`/conversations/${conversationId}`)).status, 204);
      assert.deepEqual(await site.stored(), []);
    });

    test('an id that is no key is not found', async (t) => {
      const site = await startSite(t, { engine });
      const ann = site.as('ann');
      assert.equal(await ann.create(), 1);
      for (const id of [
        '0',
        '-1',
        '1x',
        '1.0',
        '1%20OR%201',
        '4294967297',
        '18446744073709551617',
      ]) {
        assertRefused(await ann.get(`/conversations/${id}/messages`), 404, 'not-found');
      }
    });
  });
}

test('lists hold 100 conversations and 1000 messages unless asked otherwise', async (t) => {
  const site = await startSite(t);
  const many = (row) => Array.from({ length: 1001 }, (_, i) => ({ id: i + 1, ...row }));
  await site.db.insert('conversations', many({ tenant_id: 'acme', owner: 'ann' }));
  await site.db.insert(
    'messages',
    many({ conversation_id: 1, role: 'user', content: 'Hi', created_at: '2024-01-01 00:00:00' }),
  );
  const page = async (path) => {
    const { conversations, messages, hasMore } = await site.as('ann').read(path);
    const found = ids(conversations ?? messages);
    return [found[0], found.length, hasMore];
  };
  assert.deepEqual(await page('/conversations'), [1001, 100, true]);
  assert.deepEqual(await page('/conversations?limit=&offset='), [1001, 100, true]);
  assert.deepEqual(await page('/conversations?limit=1000'), [1001, 1000, true]);
  assert.deepEqual(await page('/conversations?limit=1000&offset=1'), [1000, 1000, false]);
  assert.deepEqual(await page('/conversations?limit=1&offset=1000'), [1, 1, false]);
  assert.deepEqual(await page('/conversations/1/messages'), [1, 1000, true]);

  const limits = ['0', '1001', '-1', 'ten', '1.5', '5x'].map((value) => `limit=${value}`);
  const offsets = ['-1', 'x', '99999999999999999999'].map((value) => `offset=${value}`);
  for (const path of ['/conversations', '/conversations/1/messages']) {
    for (const query of [...limits, ...offsets]) {
      assertRefused(await site.as('ann').get(`${path}?${query}`), 400, 'invalid-request');
    }
  }
});

test('a page of messages ends once it passes 8 MiB', async (t) => {
  const site = await startSite(t);
  const ann = site.as('ann');
  const id = await ann.create();
  const content = 'x'.repeat(3 * 2 ** 20);
  const row = { conversation_id: id, role: 'user', content, created_at: '2024-01-01 00:00:00' };
  await site.db.insert('messages', Array(4).fill(row));
  const { messages, hasMore } = await ann.read(`/conversations/${id}/messages`);
  assert.deepEqual([messages.length, hasMore], [3, true]);
});

test('an untitled conversation takes its title from the first question', async (t) => {
  const site = await startSite(t);
  site.model.respond('Yes.');
  const ann = site.as('ann');
  const { conversationId } = await ann.ask('Is this the title?');
  await ann.ask('Or this?', conversationId);
  await ann.ask('Or this?', await ann.create('Chosen'));
  await ann.ask(`Long\n${'🦦'.repeat(2000)}`);
  const [long, ...rest] = (await ann.read('/conversations')).conversations.map((c) => c.title);
  assert.deepEqual(rest, ['Chosen', 'Is this the title?']);
  assert.match(long, /^Long[^\n\uFFFD]{0,200}$/u);
});

test('a store with no title column works without titles', async (t) => {
  const site = await startSite(t, { tables: { conversations: { 'chat-title': undefined } } });
  site.model.script('Yes.');
  const ann = site.as('ann');
  const { conversationId: id } = await ann.ask('Untitled?');
  assertRefused(await ann.patch(`/conversations/${id}`, { title: 'Lost' }), 400, 'invalid-request');
  assert.deepEqual((await ann.read('/conversations')).conversations, [{ id, title: null }]);
  assert.deepEqual(await site.db.column('SELECT title FROM conversations'), [null]);
});

for (const mode of MODES) {
  describe(mode, () => {
    test('unknown paths get 404, and wrong methods 405 with Allow', async (t) => {
      const site = await startSite(t, { mode });
      const ann = site.as('ann');
      const one = `/conversations/${await ann.create()}`;
      for (const path of ['/nothing', '/conversationsx', `${one}/other`, `${one}/messages/1`]) {
        assertRefused(await ann.get(path), 404, 'not-found');
      }
      for (const [method, path, allowed] of [
        ['DELETE', '/conversations', ['GET', 'POST']],
        ['POST', one, ['DELETE', 'PATCH']],
        ['PUT', `${one}/messages`, ['GET', 'POST']],
        ['POST', '/health', ['GET']],
        ['POST', '/session', ['GET']],
      ]) {
        const reply = await ann.request(method, path);
        assertRefused(reply, 405, 'method-not-allowed');
        const listed = reply.headers.allow.split(/, */).filter((m) => !/HEAD|OPTIONS/.test(m));
        assert.deepEqual(listed.sort(), allowed);
      }
    });

    test('replies are typed, uncached and numbered, and streams ask not to be buffered', async (t) => {
      const site = await startSite(t, { mode });
      site.model.script('Hello.');
      const ann = site.as('ann');
      const stream = await ann.ask('Hello?');
      assert.equal(stream.headers['x-accel-buffering'], 'no');
      assert.ok(stream.comments > 0, 'a stream opens with a comment');

      const replies = [
        await ann.get('/conversations'),
        await ann.get('/session'),
        await ann.get('/conversations/99/messages'),
        await site.anonymous.get('/conversations'),
        await site.anonymous.get('/health'),
      ];
      assert.deepEqual(
        replies.map(({ status }) => status),
        [200, 200, 404, 401, 200],
      );
      for (const { headers } of replies)
        assert.match(headers['content-type'], /^application\/json/);
      const all = [stream, ...replies].map(({ headers }) => headers);
      for (const headers of all) {
        assert.match(headers['cache-control'], /no-store/);
        assert.equal(headers['x-content-type-options'], 'nosniff');
        assert.match(headers['x-request-id'], /^[\w-]{8,}$/);
      }
      assert.equal(new Set(all.map((headers) => headers['x-request-id'])).size, all.length);
    });

    test('the page needs no identity', async (t) => {
      const site = await startSite(t, { mode });
      const page = await site.anonymous.get('/');
      assert.equal(page.status, 200);
      assert.match(page.headers['content-type'], /^text\/html/);
      const [, script] = /<script[^>]* src="([^"]+)"/.exec(page.text);
      const reply = await site.anonymous.get(`/${script}`);
      assert.equal(reply.status, 200);
      assert.match(reply.headers['content-type'], /javascript/);
    });
  });
}
