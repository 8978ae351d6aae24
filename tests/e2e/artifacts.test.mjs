// What an answer showed is kept with it, and a kept query can be exported whole.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';

import { ENGINES } from '../support/databases.mjs';
import { write } from '../support/orders.mjs';
import {
  BY_YEAR,
  KEY,
  SEALED,
  SHARED,
  answered,
  codes,
  counting,
  drawIt,
  exportPath,
  readCsv,
  reconfigure,
  runSql,
  startLeague,
} from '../support/queries.mjs';
import { assertRefused, gate } from '../support/responder.mjs';

const KEPT = ['sql', 'result', 'chart', 'media', 'clarification'];
const shown = (stream) => stream.events.filter(({ event }) => KEPT.includes(event));

async function reopen(client, { conversationId }) {
  return (await client.read(`/conversations/${conversationId}/messages`)).messages.at(-1);
}

const storedArtifacts = async (site) => {
  return (await site.db.column('SELECT artifacts FROM messages ORDER BY id')).at(-1);
};

for (const engine of ENGINES) {
  describe(engine, () => {
    test('an answer reopens as it was shown, for its owner, until it is deleted', async (t) => {
      const site = await startLeague(t, engine, { config: { sql: { 'row-cap': 20 } } });
      const ann = site.as('ann');
      const chart = drawIt({ type: 'bar', x: 'yr', y: ['total'] });
      site.model.script(runSql(BY_YEAR), chart, runSql(counting(3, ", 'Łódź' AS town")), 'Done.');
      const stream = await ann.ask('What was billed?');
      const conversation = `/conversations/${stream.conversationId}`;

      assert.equal(shown(stream).map(({ event }) => event).join(), 'sql,result,chart,sql,result');
      const { messages } = await ann.read(`${conversation}/messages`);
      assert.deepEqual(messages.map(({ artifacts }) => artifacts), [undefined, shown(stream)]);
      assert.deepEqual(JSON.parse(await storedArtifacts(site)), { version: 1, events: shown(stream) });
      assert.equal(stream.last.data.warnings, undefined);

      const followUp = await answered(site, ann, BY_YEAR, stream.conversationId);
      const replayed = site.model.requests.at(-1).raw;
      assert.ok(replayed.includes(String.raw`[4,\"Łódź\"]]`) && replayed.includes('AS town'));
      const ids = [...stream.all('result'), followUp.result].map(({ resultId }) => resultId);
      assert.equal(new Set(ids).size, 3);

      const path = `${conversation}/results/${ids[1]}.csv`;
      const csv = await ann.get(path);
      assert.equal(csv.headers['content-type'], 'text/csv; charset=utf-8');
      assert.equal(csv.headers['content-disposition'], 'attachment');
      assert.match(csv.headers['cache-control'], /no-store/);
      const rows = Array.from({ length: 1000 }, (_, n) => [`${n}`, 'Łódź']);
      assert.deepEqual(readCsv(csv.text), [['n', 'town'], ...rows]);
      const bytes = await (await fetch(ann.url + path, { headers: ann.headers })).arrayBuffer();
      assert.equal(Buffer.from(bytes).toString('hex', 0, 3), 'efbbbf');

      for (const reply of [
        await site.as('bob').get(path),
        await site.as('zoe').get(path),
        await site.as('bob').get(`${conversation}/messages`),
        await ann.get(`/conversations/${await ann.create()}/results/${ids[1]}.csv`),
        await ann.get(path.replace('.csv', '.xls')),
        await ann.get(path.replace('.csv', '0.csv')),
        await ann.get(`${conversation}/results/r99999999999999999999_1.csv`),
        await ann.get(`${conversation}/results/.csv`),
      ]) {
        assertRefused(reply, 404, 'not-found');
      }
      assertRefused(await site.anonymous.get(path), 401, 'unauthenticated');

      assert.equal((await ann.delete(conversation)).status, 204);
      assertRefused(await ann.get(path), 404, 'not-found');
      assert.equal(await site.db.count('messages'), 0);
    });

    test('nothing encrypted is stored in the clear', async (t) => {
      const site = await startLeague(t, engine, {
        script: `CREATE TABLE cards (id INT PRIMARY KEY, tenant INTEGER, card VARCHAR(90),
          photo VARCHAR(90));`,
        users: { ann: { roles: ['finance'] } },
        config: KEY,
        tables: {
          cards: {
            'chat-connector': ['query', 'plan', 'media'],
            'chat-plan-operations': 'insert',
            'chat-media-column': 'photo',
            'chat-media-caption': 'card',
            'tenant-filter': 'tenant',
            'column "card"': { ...SEALED, 'unmask-role': 'finance' },
          },
        },
      });
      const photo = 'https://example.org/1.png';
      await write(site, site.as('ann'), 'plan_insert_cards', [{ id: 1, card: '4111 2222', photo }]);
      const ask = async (server) => {
        const calls = [runSql('WITH c AS (SELECT * FROM cards) SELECT card FROM c'), runSql(BY_YEAR)];
        site.model.script({ blocks: [...calls, { tool: 'media_cards', input: {} }] }, 'Done.');
        const stream = await server.as('ann').ask('Show the cards.');
        assert.deepEqual(stream.all('result')[0].rows, [['4111 2222']]);
        assert.equal(stream.all('media')[0].items[0].caption, '4111 2222');
        assert.doesNotMatch(JSON.stringify(await site.db.rows('SELECT * FROM messages')), /4111 2222/);
        return Object.assign(stream, await reopen(server.as('ann'), stream));
      };

      const plain = await ask(site);
      const [, secret, , open, media] = plain.artifacts.map(({ data }) => data);
      assert.deepEqual([secret.rows, codes(secret)], [[], ['rows-not-stored']]);
      assert.deepEqual(open, plain.all('result')[1]);
      assert.deepEqual(media.items, [{ id: 1, caption: null, mediaReference: photo }]);
      assert.deepEqual(codes(plain.last.data), ['artifacts-cut']);
      assert.match((await site.as('ann').get(exportPath(plain))).text, /4111 2222/);

      const content = { tables: { messages: { 'column "content"': SEALED } } };
      const halfSealed = await ask(await reconfigure(site, content));
      assert.equal(await storedArtifacts(site), null);
      assert.deepEqual(codes(halfSealed.last.data), ['artifacts-cut']);

      const both = { tables: { messages: { 'column "artifacts"': SEALED } } };
      const sealed = await ask(await reconfigure(site, both));
      assert.match(await storedArtifacts(site), /^tc1:pii:/);
      assert.deepEqual([sealed.artifacts, codes(sealed.last.data)], [shown(sealed), []]);
    });
  });
}

test('check warns that an encrypted chat keeps no plain artifacts', async (t) => {
  const tables = { messages: { 'column "content"': SEALED } };
  const site = await startLeague(t, 'sqlite', { config: KEY, tables });
  assert.match((await site.admin('check')).stderr, /"artifacts" is not encrypted, so no results/);
});

test('a narrow column loses rows, then events, and never the answer', async (t) => {
  const site = await startLeague(t, 'postgresql', { mode: 'cgi' });
  const ann = site.as('ann');
  const askWithin = async (size) => {
    await site.db.run(`DELETE FROM conversations; ALTER TABLE messages ALTER artifacts TYPE VARCHAR(${size})`);
    assert.equal((await site.admin('check')).status, 0);
    const stream = await answered(site, ann, counting(3, ', 1 AS one'));
    const message = await reopen(ann, stream);
    assert.deepEqual([message.content, codes(stream.last.data)], ['Done.', ['artifacts-cut']]);
    return Object.assign(stream, message);
  };

  const cut = await askWithin(2000);
  const { data } = cut.artifacts[1];
  assert.ok(data.rows.length > 100 && data.truncated && data.rowCount === 1000);
  assert.deepEqual(data.rows, cut.result.rows.slice(0, data.rows.length));
  assert.equal(codes(data).at(-1), 'rows-not-stored');
  const input = { resultId: data.resultId, type: 'line', x: 'n', y: ['one'], title: 'Ones' };
  site.model.script({ tool: 'make_chart', input }, 'Done.');
  const redrawn = await ann.ask('Draw it.', cut.conversationId);
  assert.match(redrawn.all('tool')[1].summary, /Run the query again/);

  const bare = await askWithin(350);
  assert.deepEqual([bare.artifacts, bare.artifactsIncomplete], [shown(bare).slice(0, 1), true]);
  assert.equal((await askWithin(10)).artifacts, undefined);
});

test('version 1 is read, and what cannot be read costs only itself', async (t) => {
  const site = await startLeague(t, 'sqlite');
  const ann = site.as('ann');
  const stream = await answered(site, ann, BY_YEAR);
  const asked = { event: 'clarification', data: { question: 'Which?', options: [] } };
  const ragged = { event: 'result', data: { ...stream.result, rows: [[1]] } };
  for (const [stored, artifacts, incomplete] of [
    [{ version: 1, events: [asked] }, [asked], undefined],
    [{ version: 1, events: [ragged, null, { event: 'done', data: {} }, asked] }, [asked], true],
    [{ version: 2, events: [asked] }, undefined, true],
    [[], undefined, true],
    ['{"version":1,"eve', undefined, true],
  ]) {
    const text = typeof stored === 'string' ? stored : JSON.stringify(stored);
    await site.db.run(`UPDATE messages SET artifacts = '${text}' WHERE role = 'assistant'`);
    const message = await reopen(ann, stream);
    assert.deepEqual([message.artifacts, message.artifactsIncomplete], [artifacts, incomplete]);
    assertRefused(await ann.get(exportPath(stream)), 404, 'not-found');
    site.model.script('Still here.');
    await ann.ask('And now?', stream.conversationId);
  }
});

test('how an answer fell short is kept with it, even where its events are not', async (t) => {
  const content = { 'max-length': 30 };
  const site = await startLeague(t, 'sqlite', { tables: { messages: { 'column "content"': content } } });
  const reopened = async (server, ...turns) => {
    const ann = server.as('ann');
    site.model.script(...turns);
    const { conversationId } = await ann.ask('Go.');
    const { messages } = await ann.read(`/conversations/${conversationId}/messages`);
    const { stopReason, artifacts = [], artifactsIncomplete = false } = messages[1];
    return [stopReason, codes(messages[1]), artifacts.length, artifactsIncomplete];
  };
  const short = [runSql(BY_YEAR), { text: 'It began', stop: 'max_tokens' }];
  assert.deepEqual(await reopened(site, 'Whole.'), [undefined, [], 0, false]);
  assert.deepEqual(await reopened(site, ...short), ['truncated', [], 2, false]);
  assert.deepEqual(await reopened(site, 'x'.repeat(31)), ['truncated', ['answer-cut'], 0, false]);
  assert.equal((await site.as('ann').read('/session')).keepsResults, true);

  const tables = { messages: { 'column "content"': { ...SEALED, 'max-length': undefined } } };
  const sealed = await reconfigure(site, { config: KEY, tables });
  assert.deepEqual(await reopened(sealed, ...short), ['truncated', [], 0, true]);
  assert.equal((await sealed.as('ann').read('/session')).keepsResults, false);
});

test('without chat-artifacts a result is shown and drawn, but not kept', async (t) => {
  const site = await startLeague(t, 'sqlite', { tables: { messages: { 'chat-artifacts': undefined } } });
  site.model.script(runSql(BY_YEAR), drawIt({ type: 'bar', x: 'yr', y: ['total'] }), 'Done.');
  const stream = await site.as('ann').ask('Draw it.');
  assert.equal(stream.all('chart').length, 1);
  assert.equal((await reopen(site.as('ann'), stream)).artifacts, undefined);
  assertRefused(await site.as('ann').get(exportPath(stream)), 404, 'not-found');
});

test('an export runs with the rights and the caps of today', async (t) => {
  const rule = { 'policy-read-deny': 'memo', 'policy-read-deny-exempt-roles': 'finance' };
  const site = await startLeague(t, 'sqlite', {
    users: { ann: { roles: ['finance'] } },
    tables: { invoices: rule },
    config: { sql: { 'export-row-cap': 100 }, chat: { 'max-streams-per-user': 1 } },
  });
  const ann = site.as('ann');
  const pathOf = async (sql) => exportPath(await answered(site, ann, sql));
  const [star, memo] = [await pathOf('SELECT * FROM invoices'), await pathOf('SELECT memo FROM invoices')];
  const [full, over] = [await pathOf(counting(2)), await pathOf(counting(3))];
  assert.equal(readCsv((await ann.get(full)).text).length, 101);
  assertRefused(await ann.get(over), 413, 'too-large');
  assert.equal((await ann.get(memo)).text, 'memo\r\n"drop off; update later"\r\nok\r\n""\r\n');

  const held = gate();
  site.model.script(held);
  const busy = await ann.open('Take your time.');
  assertRefused(await ann.get(full), 503, 'too-many-streams');
  held.open('Done.');
  await busy.finish();

  await site.db.run('UPDATE invoices SET tenant = 2 WHERE id > 10');
  const demoted = (await reconfigure(site, { users: { ann: { roles: undefined } } })).as('ann');
  assert.deepEqual(readCsv((await demoted.get(star)).text), [
    ['id', 'tenant', 'club_id', 'total', 'yr'],
    ['10', '1', '1', '60.00', '2023'],
  ]);
  assertRefused(await demoted.get(memo), 400, 'invalid-request');
});

test('a spreadsheet runs no cell, whichever separator it expects', async (t) => {
  const site = await startLeague(t, 'sqlite', {
    script: 'CREATE TABLE notes (id INTEGER PRIMARY KEY, note TEXT);',
    tables: { notes: SHARED },
  });
  const harmless = ['-5', '-1.5e3', 'a,b', 'say "hi"', 'a=b', 'Buy:\n- milk\n- eggs', '1;-5', '', '数'];
  const formulas = ['=1+1', '+A1', '-2+3', '@SUM(A1)', ' =1+1', '\t=1+1', '\n=1+1', '＝1+1'];
  const smuggled = ['a;=1+1;', 'a\t@SUM(A1)\t', 'a\n-SUM(A1)\n', 'a; "=1+1;', 'a;- 1&'];
  const notes = [...harmless, ...formulas, ...smuggled];
  await site.db.insert('notes', notes.map((note, id) => ({ id, note })));
  const stream = await answered(site, site.as('ann'), 'SELECT -id AS "=n", note FROM notes ORDER BY id');
  const { text } = await site.as('ann').get(exportPath(stream));

  const [names, ...rows] = readCsv(text);
  assert.deepEqual(names, ["'=n", 'note']);
  assert.deepEqual(rows.map(([id]) => id), notes.map((_, id) => `${-id}`));
  assert.deepEqual(rows.slice(0, harmless.length).map(([, note]) => note), harmless);
  assert.deepEqual(rows.map(([, note]) => note.replaceAll("'", '')), notes);
  for (const separator of [',', ';', '\t']) {
    const cells = readCsv(text, separator).flat();
    assert.deepEqual(cells.filter((cell) => /^\s*([=+@＝]|-(SUM|2\+| 1&))/.test(cell)), []);
  }
});
