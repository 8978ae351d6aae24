// run_sql behind the responder: what the user is sent, what the model reads, and approval.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';

import { PROCESS_LIST, ENGINES, SERVER_ENGINES, STORED_UUID, onMysql } from '../support/databases.mjs';
import { toolsOf, write } from '../support/orders.mjs';
import {
  BY_YEAR,
  KEY,
  SEALED,
  SHARED,
  answered,
  codes,
  counting,
  drawIt,
  eventNames,
  exportPath,
  lastSeen,
  query,
  readCsv,
  reconfigure,
  runSql,
  startLeague,
} from '../support/queries.mjs';
import { assertRefused, waitFor } from '../support/responder.mjs';

const ENDLESS = `SELECT SUM(a.n + b.n) FROM (${counting(6)}) a CROSS JOIN (${counting(6)}) b`;

const ACTIVE = {
  postgresql: `SELECT pid FROM pg_stat_activity WHERE datname = current_database()
    AND state = 'active' AND query LIKE '%digits%' AND pid <> pg_backend_pid()`,
  mariadb: `SELECT id FROM ${PROCESS_LIST} WHERE db = DATABASE()
    AND info LIKE '%digits%' AND id <> CONNECTION_ID()`,
};

const ODD_VALUES = {
  sqlite: ['UUID', 'TIMESTAMP', 'BLOB', "X'00ff41'", "CAST(X'41ff42' AS TEXT)"],
  postgresql: ['UUID', 'TIMESTAMP', 'BYTEA', "'\\x00ff41'", "'AB'"],
  mariadb: [onMysql ? 'CHAR(36)' : 'UUID', 'DATETIME(6)', 'BLOB', "X'00ff41'", "'AB'"],
};

/** Has the model run `sql`, and waits until it is held. */
async function hold(site, client, sql) {
  site.model.script(runSql(sql), 'Done.');
  const stream = await client.open('Please look it up.');
  const confirmation = await stream.until('confirmation');
  const path = `/conversations/${stream.conversationId}/confirmations/${confirmation.confirmationId}`;
  return Object.assign(stream, { confirmation, path });
}

for (const engine of ENGINES) {
  describe(engine, () => {
    test('a query is shown, run in scope and reviewed', async (t) => {
      const site = await startLeague(t, engine, {
        connection: { 'golden "Totals by year"': { sql: BY_YEAR } },
        config: { sql: { 'row-cap': 4 } },
      });
      const ann = site.as('ann');

      await t.test('the model reads what the user is sent', async () => {
        const sql = 'select name,  town from clubs order by id -- all';
        const stream = await answered(site, ann, sql);
        const { resultId } = stream.result;
        assert.equal(eventNames(stream).join(), 'message-accepted,tool,sql,tool,result,done');
        assert.deepEqual(stream.all('sql'), [{ resultId, connection: 'main', sql }]);
        assert.deepEqual(stream.result, {
          resultId,
          columns: [
            { name: 'name', type: 'text' },
            { name: 'town', type: 'text' },
          ],
          rows: [
            ['Otters', 'Łódź'],
            ['Herons', 'Leeds'],
            ['Voles', 'LEEDS'],
          ],
          rowCount: 3,
          truncated: false,
          verified: false,
          warnings: [],
        });
        assert.deepEqual(JSON.parse(stream.seen.text), stream.result);
        assert.equal(stream.all('tool')[1].summary, '3 rows');
        await site.logged({ event: 'tool', tool: 'run_sql', rows: 3 });
        assert.doesNotMatch(site.logText(), /Otters|order by/);
        assert.deepEqual((await answered(site, site.as('zoe'), sql)).result.rows, [['Foxes', 'Leeds']]);
      });

      await t.test('a golden query is verified', async () => {
        assert.equal((await answered(site, ann, BY_YEAR.toLowerCase())).result.verified, true);
      });

      await t.test('only a result that lost rows is truncated', async () => {
        const both = '/* r */ SELECT id FROM clubs UNION ALL SELECT id FROM invoices -- end';
        const cut = await answered(site, ann, both);
        assert.deepEqual([cut.result.rows.length, cut.result.truncated], [4, true]);
        assert.match(cut.seen.note, /more rows than these 4.*not a total/);
        assert.match(cut.all('tool')[1].summary, /^4 rows, truncated at the row cap/);
        const whole = await answered(site, ann, 'SELECT d FROM digits WHERE d < 4');
        assert.deepEqual([whole.result.rows.length, whole.result.truncated], [4, false]);
        assert.equal(whole.seen.note, undefined);
      });

      await t.test('warnings reach both', async () => {
        const warned = async (sql, code) => {
          const stream = await answered(site, ann, sql);
          assert.deepEqual(codes(stream.result), [code]);
          assert.deepEqual(stream.seen.warnings, stream.result.warnings);
          assert.ok(stream.all('tool')[1].summary.endsWith(code));
          return stream.result;
        };
        const joined = 'SELECT SUM(i.total) FROM invoices i JOIN items l ON l.invoice_id=i.id';
        assert.equal(Number((await warned(joined, 'fan-out')).rows[0][0]), 265);
        const none = await warned('SELECT SUM(total) FROM invoices WHERE yr=1999', 'zero-rows');
        assert.deepEqual(none.rows, [[null]]);
        if (engine === 'mariadb') return;
        const near = await warned("SELECT name FROM clubs WHERE town='leeds'", 'zero-rows');
        assert.match(near.warnings[0].message, /Leeds.*LEEDS|LEEDS.*Leeds/);
      });

      await t.test("the checks know the user's question", async () => {
        site.model.script(runSql('SELECT club_id, total FROM invoices ORDER BY total DESC LIMIT 2'), 'Done.');
        await ann.ask('Show the top 2 invoices per club');
        assert.ok(codes(lastSeen(site)).includes('missing-partition'));
      });

      await t.test('a refusal tells the model what to mend, and shows no SQL as run', async () => {
        for (const [input, message] of [
          [{ sql: 'SELECT nmae FROM clubs' }, /nmae.*name/],
          [{ sql: 'SELECT 1; COMMIT; DELETE FROM payments' }, /one|single/i],
          [{ sql: 'SELECT v FROM secrets' }, /secrets/],
          [{ sql: ' ' }, /"sql"/],
          [{ sql: 7 }, /"sql"/],
          [{ query: 'SELECT 1' }, /query.*sql/],
          [{ sql: 'SELECT 1', connection: 'other' }, /no such connection. Use "main"\./],
        ]) {
          site.model.script({ tool: 'run_sql', input }, 'Done.');
          const stream = await ann.ask('Please look it up.');
          assert.equal(eventNames(stream).join(), 'message-accepted,tool,tool,done');
          assert.equal(lastSeen(site).isError, true);
          assert.match(lastSeen(site).text, message);
        }
        assert.equal(await site.db.count('payments'), 3);
      });

      await t.test('a query that the database fails has no result', async () => {
        const stream = await query(site, ann, 'SELECT ABS(id, id) FROM clubs');
        assert.equal(eventNames(stream).join(), 'message-accepted,tool,sql,tool,done');
        assert.match(stream.all('tool')[1].summary, /^Failed: /);
        assert.match(stream.seen.text, /argument/);
        assertRefused(await ann.get(exportPath(stream)), 404, 'not-found');
      });
    });

    test('values and names arrive exact in the event, for the model and in CSV', async (t) => {
      const [uuid, timestamp, binary, bytes, broken] = ODD_VALUES[engine];
      const site = await startLeague(t, engine, {
        script: `CREATE TABLE odd (big BIGINT, exact DECIMAL(19,2), seen ${timestamp}, u ${uuid},
            b ${binary}, t VARCHAR(9));
          INSERT INTO odd VALUES (9007199254740993, ${engine === 'sqlite' ? 0.25 : '12345678901234567.89'},
            '2025-03-30 02:30:00.123456', '${STORED_UUID}', ${bytes}, ${broken});
          CREATE TABLE "Stock Level" ("SKU" VARCHAR(9), "2nd.price" INTEGER, "größe" INTEGER,
            "数量" INTEGER, "order" INTEGER);
          INSERT INTO "Stock Level" VALUES ('a', 1, 2, 3, 4);`,
        tables: { odd: SHARED, 'Stock Level': SHARED },
        server: { env: { TZ: 'Europe/Berlin' } },
      });
      const ann = site.as('ann');
      const stream = await answered(site, ann, 'SELECT * FROM odd');
      const row = [
        '9007199254740993',
        engine === 'sqlite' ? '0.25' : '12345678901234567.89',
        '2025-03-30T02:30:00.123456',
        STORED_UUID.toLowerCase(),
        { bytes: 3 },
        engine === 'sqlite' ? 'A\uFFFDB' : 'AB',
      ];
      assert.deepEqual([stream.result.rows, stream.seen.rows], [[row], [row]]);
      assert.equal(
        stream.result.columns.map(({ type }) => type).join(),
        `integer,decimal,timestamp,${onMysql ? 'text' : 'uuid'},binary,text`,
      );
      const csv = await ann.get(exportPath(stream));
      assert.deepEqual(readCsv(csv.text)[1], row.map((value) => (value.bytes ? '3 bytes' : value)));

      const y = ['2nd.price', 'größe', '数量', 'order'];
      const table = engine === 'mariadb' ? '`Stock Level`' : '"Stock Level"';
      site.model.script(runSql(`SELECT * FROM ${table}`), drawIt({ type: 'bar', x: 'SKU', y }), 'Done.');
      const drawn = await ann.ask('Draw the stock.');
      assert.deepEqual(drawn.all('chart')[0].y, y);
      assert.deepEqual(readCsv((await ann.get(exportPath(drawn))).text), [
        ['SKU', ...y],
        ['a', '1', '2', '3', '4'],
      ]);
    });

    test('an encrypted column arrives decrypted or masked', async (t) => {
      const site = await startLeague(t, engine, {
        script: 'CREATE TABLE cards (id INT PRIMARY KEY, tenant INTEGER, card VARCHAR(90));',
        users: { bob: { roles: ['finance'] } },
        config: KEY,
        tables: {
          cards: {
            'chat-connector': ['query', 'plan'],
            'chat-plan-operations': 'insert',
            'tenant-filter': 'tenant',
            'column "card"': { ...SEALED, mask: 'last4', 'unmask-role': 'finance' },
          },
        },
      });
      await write(site, site.as('ann'), 'plan_insert_cards', [{ id: 1, card: '4111 2222' }]);
      const sql = 'SELECT card AS number FROM cards';
      const masked = await answered(site, site.as('ann'), sql);
      assert.deepEqual([masked.result.rows, masked.seen.rows], [[['****2222']], [['****2222']]]);
      assert.deepEqual(codes(masked.seen), ['masked']);
      assert.equal((await site.as('ann').get(exportPath(masked))).text, 'number\r\n****2222\r\n');
      const plain = await answered(site, site.as('bob'), sql);
      assert.deepEqual([plain.seen.rows, plain.seen.warnings], [[['4111 2222']], []]);

      await site.db.run("INSERT INTO cards VALUES (2, 1, 'never sealed')");
      const damaged = await answered(site, site.as('bob'), `${sql} WHERE id = 2`);
      assert.deepEqual([damaged.seen.rows, codes(damaged.seen)], [[['[redacted]']], ['unreadable']]);
    });

    test('a query ends at the timeout, and the next one answers', async (t) => {
      const site = await startLeague(t, engine, { config: { sql: { timeout: 1 } } });
      const { seen } = await query(site, site.as('ann'), ENDLESS);
      assert.match(seen.text, /time limit of 1 second\./);
      if (engine !== 'sqlite') assert.deepEqual(await site.db.rows(ACTIVE[engine]), []);
      assert.equal((await answered(site, site.as('ann'), BY_YEAR)).result.rowCount, 2);
    });

    test('with approval required, nothing runs until the asker agrees', async (t) => {
      const site = await startLeague(t, engine, { config: { sql: { approval: 'required' } } });
      const ann = site.as('ann');
      const elsewhere = await site.addServer({ mode: 'cgi' });

      await t.test('another process approves', async () => {
        const stream = await hold(site, ann, 'SELECT COUNT(*) FROM clubs');
        const { confirmationId } = stream.confirmation;
        assert.deepEqual(stream.confirmation, {
          confirmationId,
          toolName: 'run_sql',
          table: null,
          operation: 'query',
          rows: [],
          connection: 'main',
          sql: 'SELECT COUNT(*) FROM clubs',
          summary: 'Run a read-only query on main',
          expiresIn: 300,
        });
        await site.db.run("INSERT INTO clubs VALUES (5, 1, 'Newts', 'York')");
        assertRefused(await site.as('bob').post(stream.path, { approve: true }), 404, 'not-found');
        assert.equal((await elsewhere.as('ann').post(stream.path, { approve: true })).status, 200);
        await stream.finish();
        assert.equal(
          eventNames(stream).join(),
          'message-accepted,tool,confirmation,confirmation-resolved,sql,tool,result,done',
        );
        assert.deepEqual(lastSeen(site).rows, [[4]]);
        assertRefused(await ann.post(stream.path, { approve: true }), 404, 'not-found');
      });

      await t.test('a denial and its reason go to the model', async () => {
        const stream = await hold(site, ann, BY_YEAR);
        await ann.post(stream.path, { approve: false, reason: 'Only 2024' });
        await stream.finish();
        assert.deepEqual(JSON.parse(lastSeen(site).text), { approved: false, reason: 'Only 2024' });
        assert.deepEqual([stream.all('sql'), stream.all('result')], [[], []]);
      });

      await t.test('nobody is asked about a query that the gate refuses', async () => {
        const stream = await query(site, ann, 'DELETE FROM clubs');
        assert.deepEqual([stream.seen.isError, stream.all('confirmation')], [true, []]);
      });
    });
  });
}

for (const engine of SERVER_ENGINES) {
  test(`a query ends when its client leaves on ${engine}`, async (t) => {
    const site = await startLeague(t, engine, {
      config: { sql: { timeout: 3600 } },
      server: { noticesHangUp: true },
    });
    const running = async () => (await site.db.rows(ACTIVE[engine])).length > 0;
    site.model.script(runSql(ENDLESS));
    const stream = await site.as('ann').open('Count everything.');
    await waitFor('the query to start', running);
    stream.leave();
    await waitFor('the query to end', async () => !(await running()));
    assert.equal((await answered(site, site.as('ann'), BY_YEAR)).result.rowCount, 2);
  });
}

test('a held query that nobody decides is denied', async (t) => {
  const config = { sql: { approval: 'required' }, chat: { 'plan-confirmation-timeout': 1 } };
  const site = await startLeague(t, 'sqlite', { config });
  const stream = await (await hold(site, site.as('ann'), BY_YEAR)).finish();
  assert.equal(stream.confirmation.expiresIn, 1);
  assert.equal(stream.all('confirmation-resolved')[0].approved, false);
  assert.deepEqual([lastSeen(site).approved, stream.all('sql')], [false, []]);
  assertRefused(await site.as('ann').post(stream.path, { approve: true }), 404, 'not-found');
});

test('the model gets as many rows as fit, and is told of the rest', async (t) => {
  const site = await startLeague(t, 'sqlite', {
    config: { chat: { 'explore-payload-char-cap': 2000 } },
  });
  const wide = counting(3, `, '${'数'.repeat(30)}' AS filler`);
  const assertPartial = (stream, note) => {
    const shown = stream.seen.rows.length;
    assert.deepEqual([stream.result.rows.length, stream.result.truncated], [1000, false]);
    assert.deepEqual(stream.seen.rows, stream.result.rows.slice(0, shown));
    assert.deepEqual([stream.seen.rowCount, stream.seen.truncated], [1000, true]);
    assert.match(stream.seen.note, new RegExp(`only the first ${shown} of the 1000 rows`));
    assert.match(stream.seen.note, note);
    assert.match(stream.all('tool')[1].summary, new RegExp(`the model saw ${shown}`));
  };

  const capped = await answered(site, site.as('ann'), wide);
  assertPartial(capped, /cap of 2000 characters/);
  assert.ok(capped.seen.text.length > 1900 && capped.seen.text.length <= 2000);

  const small = await reconfigure(site, {
    config: {
      chat: { 'explore-payload-char-cap': 1_000_000 },
      model: { 'context-tokens': 8000, 'max-tokens': 1000 },
    },
  });
  const crowded = await answered(site, small.as('ann'), wide);
  assertPartial(crowded, /context has room/);
  assert.ok(crowded.seen.rows.length > 0 && Buffer.byteLength(crowded.seen.text) < 7000 * 2);

  const tiny = await reconfigure(site, { config: { chat: { 'explore-payload-char-cap': 100 } } });
  const { seen } = await answered(site, tiny.as('ann'), wide);
  assert.deepEqual([seen.rows, seen.rowCount], [undefined, 1000]);
  assert.match(seen.note, /no room/);
});

test('a result stops at the byte cap, and says so', async (t) => {
  const site = await startLeague(t, 'sqlite');
  const { result, seen } = await answered(site, site.as('ann'), counting(3, `, '${'x'.repeat(4000)}' AS x`));
  assert.ok(result.truncated && result.rowCount > 500 && result.rowCount < 530);
  assert.ok(codes(result).includes('byte-cap'));
  assert.match(seen.note, /byte cap/);
});

test('only a caller with a table to query has the tools', async (t) => {
  const site = await startLeague(t, 'sqlite');
  const offered = async () => Object.keys(await toolsOf(site, 'ann')).sort();
  assert.deepEqual(await offered(), ['ask_user', 'describe_schema', 'make_chart', 'run_sql']);
  const names = ['clubs', 'digits', 'invoices', 'items', 'payments'];
  const explored = names.map((name) => [name, { 'chat-connector': 'explore' }]);
  site.configure({ tables: Object.fromEntries(explored) });
  assert.deepEqual(await offered(), names.map((name) => `explore_${name}`));
});
