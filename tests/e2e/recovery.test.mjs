// One worker outlives its database server.
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';

import { startClubs } from '../support/clubs.mjs';
import { SERVER_ENGINES, startServer } from '../support/databases.mjs';
import { assertRefused, gate, waitFor } from '../support/responder.mjs';

for (const engine of SERVER_ENGINES) {
  describe(engine, () => {
    let server;
    before(async () => (server = await startServer(engine)));
    after(() => server.stop());
    const tables = { clubs: { 'chat-connector': 'explore' }, endless: undefined };
    const startOwnSite = (t) => startClubs(t, { engine, server, tables });

    test('counts are 4, 5 and 5 around an insert and a restart', async (t) => {
      const site = await startOwnSite(t);
      const ann = site.as('ann');
      const count = async () => (await site.call(ann, 'explore_clubs')).rows.length;
      assert.equal(await count(), 4);
      await site.db.insert('clubs', [{ id: 5, name: 'Moles' }]);
      assert.equal(await count(), 5);
      // The pool then holds several connections, and the restart kills them all.
      await Promise.all(Array.from({ length: 8 }, () => ann.read('/conversations')));
      await server.restart();
      assert.equal(await count(), 5);

      assert.equal(site.pids().length, 1);
      assert.equal(await site.db.count('conversations'), 3);
      assert.equal(await site.db.count('messages'), 6);
    });

    test('a restart before the look-up, and one before the answer, lose nothing', async (t) => {
      const site = await startOwnSite(t);
      const afterRestart = (turn) => () => server.restart().then(() => turn);
      site.model.script(afterRestart({ tool: 'explore_clubs' }), afterRestart('Four.'));
      await site.as('ann').ask('How many?');
      assert.equal(JSON.parse(site.model.requests[1].toolResults[0].text).rows.length, 4);
      assert.deepEqual(await site.stored(), [
        ['user', 'How many?'],
        ['assistant', 'Four.'],
      ]);
    });

    test('an outage gives 503 and no detail, and ends by itself', async (t) => {
      const site = await startOwnSite(t);
      const ann = site.as('ann');
      const rest = gate();
      site.model.script({ text: ['Never', rest] });
      const stream = await ann.open('Will this be stored?');
      await stream.until('delta');

      await server.stop();
      let late;
      try {
        rest.open(' stored.');
        await stream.finish('error');
        late = await site.addServer();
        const cgi = await site.addServer({ mode: 'cgi' });
        for (const front of [site, late, cgi]) {
          const health = await front.anonymous.get('/health');
          const list = await front.as('ann').get('/conversations');
          assert.equal(health.status, 503);
          assertRefused(list, 503, 'unavailable');
          assert.doesNotMatch(health.text + list.text, /127\.0\.0\.1|test_|odbc|socket/i);
        }
        assertRefused(await ann.send(stream.conversationId, 'Hello?'), 503, 'unavailable');
      } finally {
        await server.start();
      }

      assert.equal((await site.anonymous.get('/health')).status, 200);
      await waitFor(
        'the worker that started during the outage',
        async () => (await late.anonymous.get('/health')).status === 200,
      );
      assert.deepEqual(await site.stored(), [['user', 'Will this be stored?']]);
      assert.ok(!site.logText().includes(server.address.password));
    });
  });
}
