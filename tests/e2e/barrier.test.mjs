// The optimiser barrier is there when an error could tell of other rows, and costs no look-up its
// index.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { ENGINES, createDatabase, onMysql } from '../support/databases.mjs';
import { drive } from '../support/gate.mjs';
import { QUERY, TENANT_USERS, createLeague } from '../support/league.mjs';
import { createSite } from '../support/site.mjs';

const BARRIER = /OFFSET 0|LIMIT 9223372036854775807/g;

/** With how many of its tables must be behind a barrier. */
const BARRIERS = [
  ["SELECT * FROM invoices WHERE id = 10 OR (memo = 'ok' AND yr IN (1, 2)) ORDER BY yr", 0],
  ['SELECT total / yr FROM invoices ORDER BY total / yr', 0],
  [
    'SELECT yr, SUM(qty / total) FROM invoices JOIN items ON invoice_id = id GROUP BY yr HAVING SUM(qty) > 1',
    0,
  ],
  ['SELECT id FROM invoices i WHERE EXISTS (SELECT * FROM items WHERE invoice_id = i.id)', 0],
  ['SELECT id FROM invoices WHERE id IN (SELECT invoice_id FROM items WHERE qty > 1)', 0],
  ['SELECT qty FROM invoices JOIN items ON invoice_id = id ORDER BY 1 / qty', 1],
  ['SELECT id FROM invoices WHERE 1 / total > 0', 1],
  ['SELECT id FROM invoices JOIN items ON invoice_id = id WHERE ABS(yr) > 0', 2],
  ['SELECT v FROM (SELECT 1 / total AS v FROM invoices) x WHERE v IS NULL', 1],
  ['SELECT id FROM invoices WHERE id = (SELECT id FROM clubs)', 2],
];

/** Each fails on the row with 13, which is another tenant's, and on no other. */
const TRAPS = {
  postgresql: '1 / (@ - 13)',
  sqlite: 'ABS(-9223372036854775795 - @)',
  mariadb: '9223372036854775795 + @',
};

const NUMBERS = {
  sqlite:
    '(WITH RECURSIVE s (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s LIMIT 1000000) SELECT n FROM s) s',
  postgresql: 'generate_series(1, 1000000) n',
  mariadb: `(WITH RECURSIVE k (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM k WHERE n < 999)
    SELECT 1 + 1000 * a.n + b.n AS n FROM k a, k b ORDER BY 1 LIMIT 1000000) s`,
};

/** Whether a line of a plan reads a stored table from end to end. */
const SCANS = {
  sqlite: (row) => /^SCAN t\d/.test(row.at(-1)),
  postgresql: (row) => /Seq Scan/.test(row[0]),
  mariadb: (row) => /^t\d/.test(row[2]) && ['ALL', 'index'].includes(row[onMysql ? 4 : 3]),
};

for (const engine of ENGINES) {
  test(`a barrier stands only where something can fail on ${engine}`, async (t) => {
    const site = await createLeague(t, engine, { scoped: true });
    const prints = await drive(
      site,
      'print',
      BARRIERS.map(([sql]) => sql),
    );
    const counts = prints.map(({ scoped }, i) => [
      BARRIERS[i][0],
      scoped.match(BARRIER)?.length ?? 0,
    ]);
    assert.deepEqual(counts, BARRIERS);
  });

  test(`another tenant's row raises no error on ${engine}`, async (t) => {
    const trap = (column) => TRAPS[engine].replace('@', column);
    const site = await createLeague(t, engine, {
      scoped: true,
      script: `CREATE VIEW trapped AS SELECT invoice_id, ${trap('invoice_id')} AS v FROM items;`,
      tables: { trapped: { ...QUERY, 'tenant-via': 'invoice_id' } },
      connection: { 'join "trapped"': { from: 'trapped.invoice_id', to: 'invoices.id' } },
    });
    const queries = [
      `SELECT id FROM invoices WHERE ${trap('id')} > 0`,
      `SELECT qty FROM items WHERE ${trap('invoice_id')} > 0`,
      `SELECT qty FROM items ORDER BY ${trap('invoice_id')} LIMIT 1`,
      `SELECT qty FROM items JOIN invoices ON id = invoice_id WHERE ${trap('id')} > 0`,
      `SELECT invoice_id FROM items GROUP BY invoice_id HAVING ${trap('invoice_id')} > 0`,
      `SELECT * FROM (SELECT ${trap('invoice_id')} AS v FROM items) x WHERE v > 0`,
      'SELECT invoice_id FROM trapped WHERE v > 0',
    ];
    const failures = async (mode) => (await drive(site, mode, queries)).map(({ error }) => !!error);
    assert.deepEqual(
      await failures('raw'),
      queries.map(() => true),
    );
    assert.deepEqual(
      await failures('run'),
      queries.map(() => false),
    );

    // An engine may work this one out from its constants, but then it fails with no row as well.
    const aimed = [`SELECT id FROM invoices WHERE id = 13 AND ${trap('id')} > 0`];
    const withRow = await drive(site, 'run', aimed);
    await site.db.run('DELETE FROM invoices WHERE id = 13');
    assert.deepEqual(await drive(site, 'run', aimed), withRow);
  });

  test(`a look-up in a million rows keeps its index behind a barrier on ${engine}`, async (t) => {
    const db = await createDatabase(engine);
    await db.run(`
      CREATE TABLE big (id INTEGER PRIMARY KEY, tenant INTEGER, v INTEGER);
      INSERT INTO big SELECT n, 1 + n % 2, n % 97 FROM ${NUMBERS[engine]};
      CREATE TABLE parts (id INTEGER PRIMARY KEY, big_id INTEGER);
      INSERT INTO parts SELECT id, id FROM big WHERE id <= 20000;
      CREATE INDEX by_big ON parts (big_id);
      ${engine === 'postgresql' ? 'ANALYZE big, parts' : ''}`);
    const site = await createSite(t, {
      db,
      users: TENANT_USERS,
      tables: {
        big: { ...QUERY, 'tenant-filter': 'tenant' },
        parts: { ...QUERY, 'tenant-via': 'big_id' },
      },
      connection: { 'join "part"': { from: 'parts.big_id', to: 'big.id' } },
    });
    const lookups = [
      'SELECT v FROM big WHERE id = 5000',
      'SELECT v FROM big WHERE id = 5000 AND ABS(v) > 1',
      'SELECT v FROM big WHERE ABS(v) > 1 AND id IN (5000, 5001)',
      'SELECT v FROM big b JOIN parts p ON p.big_id = b.id WHERE b.id = 5000 AND ABS(v) > 1',
    ];
    const plans = await drive(site, 'explain', [
      ...lookups,
      'SELECT v FROM big WHERE ABS(id) = 5000',
    ]);
    const scans = plans.map(({ rows }) => rows.some(SCANS[engine]));
    assert.deepEqual(scans, [...lookups.map(() => false), true]);
    for (const { rows } of await drive(site, 'run', lookups)) assert.deepEqual(rows, [['53']]);
  });
}
