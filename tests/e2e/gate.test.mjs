// What the gate lets through, what it refuses, and that a name means what the engine would mean.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { ENGINES, createDatabase, onMysql } from '../support/databases.mjs';
import { bag, drive, lines, plain } from '../support/gate.mjs';
import { QUERY, createLeague } from '../support/league.mjs';
import { createSite } from '../support/site.mjs';

const spell = (rows) => rows.map((row) => row.map(plain).map(String).join(',')).join(' ');

/** Each case is `[sql, expected]`: the rows in order, or a pattern for the refusal. */
async function expectAll(site, cases, user) {
  const texts = cases.map(([sql]) => sql);
  const answers = await drive(site, 'run', texts, user);
  const faults = cases.flatMap(([sql, expected], i) => {
    const { rows, error, cause } = answers[i];
    const holds =
      expected instanceof RegExp ? expected.test(error ?? '') : rows && spell(rows) === expected;
    return holds
      ? []
      : `${sql}\n  gave ${rows ? spell(rows) : `${error} ${cause}`}\n  not ${expected}`;
  });
  assert.equal(faults.join('\n'), '');
}

/** A refusal that starts with a position came from the gate, before the driver saw anything. */
const REFUSED = /^Line \d+, column \d+: /;
const refused = (words) => new RegExp(`${REFUSED.source}.*${words}`);

const UNSCOPED = [
  ['SELECT 1; COMMIT; DELETE FROM payments', REFUSED],
  ['WITH gone AS (DELETE FROM payments RETURNING 1) SELECT COUNT(*) FROM gone', REFUSED],
  ["SELECT query_to_xml('select v from secrets',false,true,'')", refused('query_to_xml')],
  ["SELECT set_config('a.b','2',true)", refused('set_config')],
  ['SELECT * INTO copy FROM clubs', REFUSED],
  ['SELECT * FROM clubs FOR UPDATE', REFUSED],
  ['SELECT {fn user()}', REFUSED],
  ['SELECT id FROM clubs WHERE id = ?', REFUSED],
  [
    `SELECT REPLACE(memo,'drop','pick') AS "delete" FROM invoices WHERE memo LIKE '%; update%';`,
    'pick off; update later',
  ],
  ['SELECT nmae FROM clubs', /^Line 1, column 8: .*Did you mean "name"/],
  ['SELECT id\nFROM club', /^Line 2, column 6: .*Did you mean clubs/],
  ['SELECT id FROM clubs, invoices', refused('more than one table')],
  ['SELECT clubs.id FROM clubs c', refused('Write c instead')],
  ['SELECT id FROM clubs ORDER BY 2', refused('no column number 2')],
  ['SELECT id FROM clubs UNION SELECT id, yr FROM invoices', refused('has 2 columns')],
  ['SELECT COUNT(*) FROM payments', '3'],
];

const SCOPED = [
  [
    `SELECT c.name, COUNT(i.id) FROM clubs c LEFT JOIN invoices i ON i.club_id=c.id
     GROUP BY c.name ORDER BY 1`,
    'Herons,1 Otters,2 Voles,0',
  ],
  ['SELECT SUM(qty) FROM items', '15'],
  ['SELECT MAX(total) FROM invoices WHERE id IN (SELECT invoice_id FROM items)', '60'],
  ['SELECT (SELECT COUNT(*) FROM clubs), EXISTS (SELECT 1 FROM items WHERE qty = 6)', '3,0'],
  ['SELECT COUNT(*) FROM clubs WHERE tenant = 2 OR 1 = 1', '3'],
  ['SELECT COUNT(*) FROM invoices i RIGHT JOIN clubs c ON 1 = 0', '3'],
  ['SELECT COUNT(*) FROM clubs t0 JOIN items t1 ON t1.qty = t0.id', '3'],
];

const BY_ENGINE = {
  postgresql: [
    [
      `SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY total),
         EXTRACT(YEAR FROM DATE '2024-03-01'), TIMESTAMP '2024-07-01 12:00' AT TIME ZONE 'UTC'
       FROM invoices`,
      '60,2024,2024-07-01 12:00:00',
    ],
    ['WITH invoices AS (SELECT * FROM invoices WHERE total>30) SELECT COUNT(*) FROM invoices', '2'],
    ["SELECT 'secrets'::regclass", REFUSED],
    ['SELECT c FROM clubs c', refused('no column "c"')],
    ['SELECT COUNT(i.*) FROM clubs LEFT JOIN items i ON FALSE', refused('count its key')],
    ['SELECT yr + 1 AS next FROM invoices WHERE next > 1', refused('alias of this select list')],
  ],
  sqlite: [['SELECT "nmae" FROM clubs', refused('Did you mean "name"')]],
  mariadb: [
    ['SELECT @@version', REFUSED],
    [
      'SELECT RANK() OVER (ORDER BY yr) AS yr FROM invoices ORDER BY 1',
      onMysql ? '1 2 2' : refused('names a window function'),
    ],
    ['SELECT id FROM clubs WHERE RANK() OVER (ORDER BY id) = 1', /misuses .* a window function/],
  ],
};

/** The same text on PostgreSQL, SQLite and MariaDB. The table `u` holds 7, and the CTEs 1. */
const READ_DIFFERENTLY = [
  ['SELECT 1 /* /* */ + 1 -- */', '1', '2', '2'],
  ['SELECT 1 /*! + 1 */', '1', '1', REFUSED],
  ['SELECT 1 /*M! + 1 */', '1', '1', REFUSED],
  ['SELECT 5--1', '5', '5', '6'],
  ['SELECT 5 # 1', '4', REFUSED, '5'],
  ['SELECT 1 -- c\r+ 1', '2', '1', '1'],
  ["SELECT 'a\\\\b'", 'a\\\\b', 'a\\\\b', 'a\\b'],
  ["SELECT 'a\\', v FROM u -- '", 'a\\,7', 'a\\,7', "a', v FROM u --"],
  ["SELECT E'a' FROM (SELECT 2 AS e) x", 'a', '2', '2'],
  ['SELECT $$a$$', 'a', REFUSED, REFUSED],
  ["SELECT 'a'\n'b'", 'ab', 'a', 'ab'],
  ['SELECT "v" FROM u', '7', '7', 'v'],
  ['SELECT "x" FROM u', REFUSED, REFUSED, 'x'],
  ['SELECT v [b] FROM u', refused('no column "b"'), '7', REFUSED],
  ['SELECT @v FROM u', REFUSED, REFUSED, REFUSED],
  ["SELECT v FROM 'secrets'", REFUSED, REFUSED, REFUSED],
  ['SELECT 7 IN secrets', REFUSED, REFUSED, REFUSED],
  ["SELECT 7 IN 'secrets'", REFUSED, REFUSED, REFUSED],
  ["SELECT 'a' || 'b'", 'ab', 'ab', REFUSED],
  ["SELECT 1 + 2 || '3'", '33', '24', REFUSED],
  ['SELECT 2 ^ 3', '8', REFUSED, '1'],
  ['SELECT 1 | 2 & 0', '0', '0', '1'],
  ['SELECT 7 / 2', '3', '3', '3.5'],
  ['SELECT V FROM U', '7', '7', '7'],
  ['SELECT x."V" FROM u x', refused('Did you mean "v"'), '7', REFUSED],
  ['WITH W AS (SELECT 1 AS v) SELECT v FROM w', '1', '1', '1'],
  ['WITH u AS (SELECT v + 1 AS v FROM u) SELECT v FROM u', '8', refused('CTE itself'), '8'],
  [
    'WITH a AS (SELECT v FROM u), u AS (SELECT 1 AS v) SELECT v FROM a',
    '7',
    refused('later CTE'),
    '7',
  ],
  [
    `WITH secrets AS (SELECT 1 AS v)
     SELECT (WITH w AS (SELECT v FROM secrets) SELECT MAX(v) FROM w)`,
    '1',
    '1',
    onMysql ? '1' : /./,
  ],
  ['SELECT 1 UNION SELECT 2 INTERSECT SELECT 2 ORDER BY 1', '1 2', '2', '1 2'],
  ['SELECT COUNT(*) FROM clubs, u RIGHT JOIN payments ON 1 = 0', '12', '3', '12'],
  ['SELECT user', REFUSED, REFUSED, REFUSED],
  ['SELECT u.row_to_json FROM u', REFUSED, REFUSED, REFUSED],
  ['SELECT rowid FROM u', REFUSED, REFUSED, REFUSED],
  ['SELECT v = 7 FROM u', '1', '1', '1'],
  ['SELECT 1 COMMIT', '1', REFUSED, '1'],
];

/** MariaDB's windows see aliases, and MySQL's do not. */
const ALIASES_IN_WINDOWS = [
  'SELECT yr, SUM(total) AS total, RANK() OVER (ORDER BY total) FROM invoices GROUP BY yr',
  'SELECT RANK() OVER w, i.*, -id AS club_id FROM (SELECT id FROM invoices) i WINDOW w AS (ORDER BY club_id)',
  'SELECT id AS yr, -yr AS y, COUNT(*) OVER (PARTITION BY yr), COUNT(*) OVER (PARTITION BY y) FROM invoices',
];

/** Each must give through the gate what the engine gives for the text itself. */
const AS_THE_ENGINE = {
  all: [
    'SELECT * FROM items JOIN payments USING (invoice_id)',
    'SELECT * FROM items NATURAL LEFT JOIN payments',
    'SELECT * FROM clubs, items NATURAL RIGHT JOIN payments',
    'SELECT * FROM invoices JOIN (SELECT 5 AS z, yr, id FROM invoices) b USING (yr, id)',
    'SELECT * FROM invoices RIGHT JOIN (SELECT 5 AS z, yr, id FROM invoices) b USING (id, yr)',
    'SELECT invoice_id, items.*, payments.* FROM payments RIGHT JOIN items USING (invoice_id)',
    'SELECT * FROM clubs c JOIN (invoices i JOIN items l ON l.invoice_id = i.id) ON c.id = i.club_id',
    'SELECT -id AS id FROM clubs ORDER BY id',
    'SELECT -id AS id FROM clubs ORDER BY id + 0',
    'SELECT -id AS id FROM clubs ORDER BY +id',
    'SELECT -id AS id FROM clubs ORDER BY clubs.id',
    'SELECT 2 AS k, COUNT(*) FROM clubs GROUP BY k',
    'SELECT id FROM invoices WHERE EXISTS (SELECT COUNT(*) AS yr FROM items HAVING yr > 2023)',
    'SELECT id FROM invoices WHERE 5 IN (SELECT qty AS yr FROM items GROUP BY yr)',
    'SELECT id % 2 AS id, COUNT(*) FROM clubs GROUP BY id',
    'SELECT c.id, c.name, SUM(total) FROM clubs c JOIN invoices i ON club_id = c.id GROUP BY c.id',
    'SELECT id FROM clubs c WHERE EXISTS (SELECT * FROM invoices WHERE club_id = c.id AND yr / 2 > 1011)',
    'SELECT id, (SELECT COUNT(*) FROM items WHERE invoice_id = id) FROM invoices',
    'WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5) SELECT i FROM n',
    'WITH a AS (SELECT 1 AS v), b AS (SELECT v + 1 AS v FROM a) SELECT * FROM a, b, a AS c',
    'SELECT id AS k FROM clubs UNION ALL SELECT yr FROM invoices ORDER BY k DESC LIMIT 3 OFFSET 2',
    'SELECT id FROM clubs EXCEPT SELECT club_id FROM invoices',
    `SELECT id, SUM(total) OVER w, RANK() OVER (ORDER BY total DESC) FROM invoices
     WINDOW w AS (PARTITION BY yr ORDER BY id ROWS BETWEEN 1 PRECEDING AND CURRENT ROW)`,
    `SELECT CASE yr WHEN 2023 THEN 'it''s' ELSE '?{}' END, NOT id = 10, - -id, 2 - (id - 1),
       memo IS NULL, id NOT BETWEEN 11 AND 12, memo LIKE '%!;%' ESCAPE '!' FROM invoices`,
  ],
  sqlite: [
    'SELECT * FROM items FULL JOIN payments USING (invoice_id)',
    'SELECT yr + 1 AS next FROM invoices WHERE next > 2024',
    'SELECT yr, SUM(total) AS total FROM invoices GROUP BY yr HAVING total > 100',
    'SELECT town AS t, id FROM clubs ORDER BY t COLLATE NOCASE, 2',
    'SELECT id, -id AS id FROM clubs ORDER BY id',
    'SELECT 2 AS k, name FROM clubs ORDER BY k COLLATE NOCASE, id',
    "SELECT c.id, j.key, j.value FROM clubs c, json_each('[5, 6]') j",
    "SELECT COUNT(*) FILTER (WHERE memo GLOB 'o*'), '{\"a\": 1}' ->> '$.a' FROM invoices",
    `SELECT ${Array(120).fill('id').join(' + ')} FROM clubs`,
  ],
  postgresql: [
    `SELECT * FROM items FULL JOIN payments USING (invoice_id)
       FULL JOIN (SELECT 99 AS invoice_id) x USING (invoice_id)`,
    'SELECT DISTINCT ON (yr) yr, id FROM invoices ORDER BY yr, id DESC',
    'SELECT yr, club_id, SUM(total), GROUPING(yr) FROM invoices GROUP BY ROLLUP (yr, 2)',
    'SELECT yr, COUNT(*) FROM invoices GROUP BY GROUPING SETS ((yr), ())',
    'SELECT count FROM (SELECT COUNT(*) FROM clubs) x',
    `SELECT c.id, l.id FROM clubs c
     LEFT JOIN LATERAL (SELECT id FROM invoices WHERE club_id = c.id ORDER BY id LIMIT 1) l ON TRUE`,
    'SELECT g, n FROM generate_series(5, 7) WITH ORDINALITY AS s (g, n)',
    "SELECT e FROM jsonb_array_elements_text('[1, 2]') e",
    "SELECT * FROM (VALUES (1, 'a'), (2, 'b')) AS v (n, t)",
    "SELECT string_agg(name, E'\\\\' ORDER BY id), (ARRAY[4, 5])[2], -2 ^ 2 FROM clubs",
    "SELECT id FROM clubs WHERE id = ANY (ARRAY[1, 2]) AND name ~* '^\\w+S$'",
    '(SELECT id FROM clubs ORDER BY id LIMIT 1) UNION (SELECT 9) ORDER BY 1',
    'SELECT total FROM invoices ORDER BY total FETCH FIRST 2 ROWS WITH TIES',
    "SELECT CASE WHEN id = 1 THEN 'A' ELSE name END FROM clubs ORDER BY name",
    'SELECT name FROM (SELECT name COLLATE "C" FROM clubs) x',
    `SELECT COUNT(*), CASE WHEN id IN (SELECT club_id FROM invoices) THEN 'a' END FROM clubs
     GROUP BY ROLLUP (case when ID in ( select club_id from invoices ) then 'a' end)`,
    `SELECT DISTINCT (SELECT name FROM clubs c WHERE c.id = club_id) FROM invoices
     ORDER BY (SELECT name FROM clubs c WHERE c.id = club_id) DESC`,
    "SELECT id, name = (SELECT 'Voles') FROM clubs ORDER BY name = (SELECT 'voles') DESC, 1",
    'SELECT id, id * (SELECT 1) FROM clubs ORDER BY id * (SELECT 1) * -1',
    'SELECT id, yr, memo, COUNT(*) FROM invoices GROUP BY id, ROLLUP (yr), CUBE (3)',
    'SELECT name, yr FROM clubs c JOIN invoices ON club_id = c.id GROUP BY (c.id, yr)',
    `SELECT name, yr FROM clubs c JOIN invoices ON club_id = c.id
     GROUP BY GROUPING SETS ((c.id, yr), (c.id))`,
    'SELECT (SELECT SUM(qty * total) FROM items WHERE invoice_id = id) FROM invoices GROUP BY id',
    "SELECT c.*, facts -> 'a', COUNT(*) FROM clubs c JOIN invoices ON club_id = c.id GROUP BY c.id",
    "SELECT facts ->> 'a', COUNT(*) FROM clubs GROUP BY id, ROLLUP (1)",
    "SELECT 2 AS k, yr, 'all', COUNT(*) FROM invoices GROUP BY ROLLUP (k, 3), yr",
  ],
  mariadb: [
    'SELECT yr, SUM(total) AS total FROM invoices GROUP BY yr HAVING total > 100',
    'SELECT yr + 1 AS y FROM invoices GROUP BY y HAVING y > 2024',
    'SELECT yr, SUM(total) FROM invoices GROUP BY yr WITH ROLLUP',
    "SELECT GROUP_CONCAT(DISTINCT name ORDER BY name DESC SEPARATOR '\\\\') FROM clubs",
    "SELECT id DIV 2, DATE '2024-01-31' + INTERVAL id MONTH FROM clubs WHERE name REGEXP '\\\\w+s$'",
    'SELECT c.id FROM clubs c JOIN invoices i ON i.club_id = c.id GROUP BY id',
    'SELECT id FROM clubs ORDER BY id LIMIT 1, 2',
    'SELECT -id AS yr, RANK() OVER (ORDER BY yr), RANK() OVER (ORDER BY yr + 0) FROM invoices',
    'SELECT -id AS yr FROM invoices ORDER BY RANK() OVER (ORDER BY yr), 1',
    'SELECT yr % 2 AS odd, SUM(total) FROM invoices GROUP BY odd ORDER BY odd IS NULL, -odd',
    'SELECT DISTINCT yr % 2 AS odd FROM invoices ORDER BY -odd',
    'SELECT c.*, COUNT(*) FROM clubs c JOIN invoices ON club_id = c.id WHERE ABS(yr) > 0 GROUP BY c.id',
    ...(onMysql
      ? ['SELECT yr % 2 AS odd, SUM(total) AS n FROM invoices GROUP BY odd ORDER BY n * odd']
      : ALIASES_IN_WINDOWS),
  ],
};

const STAFF = `
  CREATE TABLE staff (id INTEGER PRIMARY KEY, tenant INTEGER, owner VARCHAR(20), name VARCHAR(20),
    pay INTEGER, pin INTEGER, card VARCHAR(200), gone DATE);
  INSERT INTO staff VALUES (1, 1, 'ann', 'Ida', 10, 1, NULL, NULL),
    (2, 1, 'bob', 'Jo', 20, 2, NULL, NULL), (3, 1, 'ann', 'Kim', 30, 3, NULL, '2024-01-01'),
    (4, 1, 'ANN', 'Lu', 40, 4, NULL, NULL), (5, 2, 'ann', 'Max', 50, 5, NULL, NULL);`;

const staffLeague = (t, engine) =>
  createLeague(t, engine, {
    scoped: true,
    script: STAFF,
    users: { bob: { roles: ['boss'] } },
    config: { 'key "k"': { secret: Buffer.alloc(32, 1).toString('base64') } },
    tables: {
      staff: {
        ...QUERY,
        'tenant-filter': 'tenant',
        'policy-row-scope': 'owner = {user_id}',
        'policy-row-scope-exempt-roles': 'boss',
        'policy-read-deny': 'pay',
        'policy-read-deny-exempt-roles': 'boss',
        'soft-delete': 'gone',
        'column "pin"': { visibility: 'hidden' },
        'column "card"': { encrypt: 'aes-256-gcm', 'key-ref': 'k' },
      },
    },
  });

for (const engine of ENGINES) {
  test(`only a SELECT of known names passes on ${engine}`, async (t) => {
    await expectAll(await createLeague(t, engine), UNSCOPED);
  });

  test(`every mention of a table is scoped on ${engine}`, async (t) => {
    const site = await createLeague(t, engine, { scoped: true, config: { 'time-zone': 'UTC' } });
    await expectAll(site, [...SCOPED, ...BY_ENGINE[engine]]);
    await expectAll(site, [['SELECT SUM(qty) FROM items', '6']], 'zoe');
    await expectAll(site, [['SELECT SUM(qty) FROM items', /no tenant_id/]], 'stranger');
  });

  test(`text that engines read differently is read as ${engine} reads it, or refused`, async (t) => {
    const script =
      "CREATE TABLE u (v INTEGER); INSERT INTO u VALUES (7); INSERT INTO secrets VALUES ('7');";
    const site = await createLeague(t, engine, { script, tables: { u: QUERY } });
    const column = 1 + ['postgresql', 'sqlite', 'mariadb'].indexOf(engine);
    await expectAll(
      site,
      READ_DIFFERENTLY.map((row) => [row[0], row[column]]),
    );
  });

  test(`names and clauses mean what they mean to ${engine}`, async (t) => {
    const site = await createLeague(t, engine, { scoped: true });
    await site.db.run(`DELETE FROM clubs WHERE tenant = 2; DELETE FROM invoices WHERE tenant = 2;
      DELETE FROM items WHERE invoice_id = 13; INSERT INTO payments VALUES (11, 1);
      DELETE FROM items WHERE invoice_id = 11; ALTER TABLE clubs ADD facts JSON;
      UPDATE clubs SET facts = '{"a": [1]}' WHERE id < 3`);
    const queries = [...AS_THE_ENGINE.all, ...AS_THE_ENGINE[engine]];
    const [raw, gated, prints] = await Promise.all(
      ['raw', 'run', 'print'].map((mode) => drive(site, mode, queries)),
    );
    const faults = queries.flatMap((sql, i) => {
      const arrange = /ORDER BY [^)]*$/.test(sql) ? lines : bag;
      const [expected, actual] = [raw[i], gated[i]].map(({ rows, error, cause }) =>
        rows ? arrange(rows).join() : `${error} ${cause}`,
      );
      if (!raw[i].rows || actual !== expected) return `${sql}\n  gave ${actual}\n  not ${expected}`;
      return prints[i].printed === prints[i].reprinted ? [] : Object.values(prints[i]).join('\n');
    });
    assert.equal(faults.join('\n'), '');
  });

  test(`row scope, soft delete and column rules hold under a star on ${engine}`, async (t) => {
    const site = await staffLeague(t, engine);
    await expectAll(site, [['SELECT * FROM staff', '1,1,ann,Ida,null,null']]);
    await expectAll(site, [['SELECT id, pay FROM staff ORDER BY id', '1,10 2,20 4,40']], 'bob');
  });

  test(`what is hidden reads exactly as what is absent on ${engine}`, async (t) => {
    const texts = [
      'SELECT v FROM secrets',
      'SELECT v FROM secret',
      'SELECT * FROM messages',
      'SELECT pin FROM staff',
      'SELECT pim FROM staff',
      'SELECT s.pay FROM staff s',
      'SELECT nothing_like_it FROM staff',
      'SELECT id FROM staff ORDER BY pay',
      'SELECT 1 FROM staff a JOIN staff b USING (pin)',
      'SELECT COUNT(*) FROM staff NATURAL JOIN (SELECT 1 AS id, 9 AS pin) x',
      'SELECT (SELECT pin FROM staff) FROM (SELECT 9 AS pin) x',
    ];
    const hidden = await drive(await staffLeague(t, engine), 'run', texts);
    const bare = await staffLeague(t, engine);
    await bare.db.run(`DROP TABLE secrets; ALTER TABLE staff DROP COLUMN pin;
      ALTER TABLE staff DROP COLUMN pay`);
    const none = { 'policy-read-deny': undefined, 'policy-read-deny-exempt-roles': undefined };
    bare.configure({ tables: { staff: { ...none, 'column "pin"': undefined } } });
    assert.deepEqual(hidden, await drive(bare, 'run', texts));
    assert.equal(hidden.filter(({ error }) => REFUSED.test(error)).length, texts.length - 2);
  });

  test(`an encrypted column can only be selected on ${engine}`, async (t) => {
    const misuses = [
      "SELECT id FROM staff WHERE card = 'x'",
      'SELECT id FROM staff WHERE card IS NULL',
      'SELECT LENGTH(card) FROM staff',
      'SELECT COUNT(card) FROM staff',
      'SELECT card FROM staff ORDER BY 1',
      'SELECT card AS c FROM staff GROUP BY c',
      'SELECT DISTINCT * FROM staff',
      'SELECT card FROM staff UNION ALL SELECT name FROM staff',
      'SELECT (SELECT card FROM staff)',
      'SELECT 1 FROM staff a JOIN staff b USING (card)',
      'SELECT 1 FROM staff a NATURAL JOIN staff b',
      'WITH x (c) AS (SELECT card FROM staff) SELECT UPPER(c) FROM (SELECT * FROM x) y',
      'SELECT RANK() OVER (ORDER BY card) FROM staff',
    ];
    await expectAll(await staffLeague(t, engine), [
      ...misuses.map((sql) => [sql, refused('"card" is encrypted')]),
      ['SELECT c FROM (SELECT card AS c FROM staff) x WHERE EXISTS (SELECT * FROM staff)', 'null'],
    ]);
  });

  test(`awkward names can be queried on ${engine}`, async (t) => {
    const db = await createDatabase(engine);
    const names = ['SKU', '2nd.price', 'größe', '数量', 'order', "why? it's `{odd}`"];
    await db.run(`CREATE TABLE "Stock Level" (${names.map((name) => `"${name}" INTEGER`)});
      INSERT INTO "Stock Level" VALUES (1, 2, 3, 4, 5, 6)`);
    const site = await createSite(t, { db, tables: { 'Stock Level': QUERY } });
    const quote = (name) =>
      engine === 'mariadb' ? `\`${name.replaceAll('`', '``')}\`` : `"${name}"`;
    const from = `FROM ${quote('Stock Level')}`;
    const answers = await drive(site, 'run', [
      `SELECT * ${from}`,
      `SELECT ${names.map(quote)} ${from}`,
    ]);
    const expected = { rows: [['1', '2', '3', '4', '5', '6']], columns: names };
    assert.deepEqual(answers, [expected, expected]);
  });
}

test("MariaDB's complaint about a query is not taken for a printf format", async (t) => {
  const site = await createLeague(t, 'mariadb');
  for (const mode of ['run', 'raw']) {
    const [{ cause }] = await drive(site, mode, ["SELECT LEFT(1, 2, '%s%s%s%s%s%s%n')"]);
    assert.match(cause, /syntax.*%s%s%s%s%s%s%n/);
  }
});

test('SQL past a limit is refused on the stack of a worker', async (t) => {
  const nest = (open, core, close, times) => open.repeat(times) + core + close.repeat(times);
  const doubling = (i) => `c${i + 1} AS (SELECT *, * FROM c${i})`;
  const chain = (i) => `c${i + 1} AS (SELECT v FROM c${i})`;
  const ctes = (count, make) =>
    `WITH c0 AS (SELECT 1 AS v), ${Array.from({ length: count }, (_, i) => make(i))} SELECT 1`;
  await expectAll(await createLeague(t, 'sqlite'), [
    [`SELECT '${'x'.repeat(33000)}'`, /32768|32 KiB/],
    [`SELECT ${nest('(', '1', ')', 10000)}`, /deep/],
    [`SELECT 1${'+1'.repeat(10000)}`, /deep/],
    [`SELECT ${'-+'.repeat(10000)}1`, /deep/],
    [nest('SELECT * FROM (', 'SELECT 1', ')', 1500), /deep/],
    [`SELECT 1 FROM clubs${',clubs'.repeat(4000)}`, /deep/],
    [ctes(40, doubling), refused('at most 1000 columns')],
    [ctes(500, chain), refused('at most 100 CTEs')],
    [nest('SELECT (', 'SELECT 1', ') AS a WHERE a + a + a + a > 0', 25), /too long/],
  ]);
});
