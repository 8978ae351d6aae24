// What run_stitched_sql answers and refuses, on PostgreSQL, MariaDB and SQLite at once.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { answer, assertFails, createReference, startCompany, stitched } from '../support/company.mjs';
import { codes } from '../support/queries.mjs';

const OA = 'o JOIN a ON a.ref = o.customer_id';

const AS_IN_ONE_DATABASE = [
  `WITH sales AS (SELECT customer_id, SUM(total) AS total FROM o GROUP BY customer_id),
     help AS (SELECT customer, COUNT(*) AS n, SUM(cost) AS cost FROM t GROUP BY customer)
   SELECT a.tier, SUM(s.total) AS sales, SUM(h.n) AS tickets,
     SUM(s.total - COALESCE(h.cost, 0)) AS margin
   FROM a JOIN sales s ON s.customer_id = a.ref LEFT JOIN help h ON h.customer = a.ref
   GROUP BY a.tier ORDER BY a.tier`,
  `SELECT a.name, SUM(o.total * o.qty) AS v FROM o, a WHERE o.customer_id = a.ref AND o.paid
   GROUP BY a.name HAVING SUM(o.total) - MAX(a.credit) > 0 ORDER BY 1`,
  `SELECT o.id, SUM(o.total) OVER (PARTITION BY a.tier ORDER BY o.id) AS running FROM ${OA}
   WHERE o.placed_at >= '2025-02-13 10:30:00' ORDER BY 1`,
  `SELECT SUM(DISTINCT a.credit) AS d, SUM(o.total) FILTER (WHERE a.tier = 'gold') AS g,
     SUM(ROUND(o.total * 0.5, 2)) AS halves FROM ${OA}`,
  'SELECT o.id, p.weight FROM o JOIN p ON p.number = o.id AND o.region = p.zone ORDER BY 1',
  'SELECT COUNT(*) AS n FROM o JOIN p ON (p.zone, p.number) = (o.region, o.id)',
  'SELECT id FROM o WHERE (id, region) IN (SELECT number, zone FROM p) ORDER BY 1',
  "SELECT id FROM o WHERE customer_id IN (SELECT ref FROM a WHERE tier = 'gold') OR id = 60 ORDER BY 1",
  'SELECT name FROM a WHERE ref NOT IN (SELECT customer FROM t) ORDER BY 1',
  'SELECT name FROM a WHERE NOT EXISTS (SELECT 1 FROM o WHERE o.customer_id = a.ref) ORDER BY 1',
  'SELECT name, (SELECT SUM(total) FROM o WHERE o.customer_id = a.ref) AS total FROM a ORDER BY 1',
  'SELECT customer_id FROM o INTERSECT SELECT ref FROM a ORDER BY 1',
  'SELECT ref FROM a EXCEPT SELECT customer FROM t ORDER BY 1',
  'SELECT ref FROM a UNION SELECT customer FROM t ORDER BY 1',
  `SELECT k, SUM(v) AS v FROM (SELECT customer_id AS k, total AS v FROM o WHERE id < 60
     UNION ALL SELECT customer, -cost FROM t) s JOIN a ON a.ref = s.k GROUP BY k ORDER BY 1`,
  `SELECT k, COUNT(*) AS n FROM (SELECT ref AS k FROM a) x
     FULL JOIN (SELECT DISTINCT customer_id AS k FROM o WHERE id < 60) y USING (k)
     LEFT JOIN (SELECT customer AS k FROM t) z USING (k) GROUP BY k ORDER BY 1`,
  'SELECT COUNT(*) AS n FROM (SELECT ref AS k FROM a) x NATURAL JOIN (SELECT customer AS k FROM t) y',
  'SELECT COUNT(*) AS n FROM o RIGHT JOIN a ON a.ref = o.customer_id',
  `SELECT COUNT(*) AS n FROM ${OA} JOIN a b ON b.tier = a.tier WHERE o.qty = 1 OR a.tier = 'gold'`,
  'SELECT COUNT(*) AS n FROM o WHERE total > (SELECT MIN(credit) FROM a)',
  'SELECT o.id, o.total - s.cost AS rest FROM o CROSS JOIN (SELECT SUM(cost) AS cost FROM t) s ORDER BY 1',
  "SELECT 'sales' AS kind, SUM(total) AS v FROM o UNION ALL SELECT 'help', SUM(cost) FROM t ORDER BY 1",
  `WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3)
   SELECT i, COUNT(*) AS c FROM ${OA} JOIN n ON n.i = o.qty GROUP BY i ORDER BY 1`,
  ...[
    'AND o.total > a.credit',
    'WHERE o.total BETWEEN a.id AND a.credit OR a.id = o.id',
    'AND a.id = o.qty + 3',
    'AND a.id - o.qty <> 0',
    'JOIN t ON t.customer = a.ref WHERE o.qty > t.cost',
  ].map((filter) => `SELECT o.id FROM ${OA} ${filter} ORDER BY 1`),
  `SELECT a.name, COUNT(CASE WHEN o.total > a.credit THEN 1 END) AS n FROM ${OA}
   GROUP BY 1 HAVING SUM(o.total) > MAX(a.credit) ORDER BY 1`,
  `SELECT o.id FROM ${OA}
   WHERE placed_at >= '2025-02-11T00:00:00' AND '2025-02-13T10:30:00' >= placed_at ORDER BY 1`,
  `SELECT id FROM (SELECT o.id, placed_at AS at FROM ${OA}) j WHERE at IN ('2025-02-11T10:30:00') ORDER BY 1`,
  `SELECT CAST(CAST(SUM(qty) AS DECIMAL(10,2)) / 4 * 100 AS INTEGER) AS a,
     CAST(CAST(SUM(qty) AS NUMERIC) / 8 * 100 AS INTEGER) AS b FROM ${OA}`,
  `SELECT x FROM (SELECT o.qty AS x, a.id AS y FROM ${OA}) j WHERE x = y OR x > y ORDER BY 1`,
  'SELECT o.id FROM o LEFT JOIN a ON a.ref = o.customer_id WHERE a.id = o.qty + 3 ORDER BY 1',
  'SELECT name FROM a WHERE credit < (SELECT SUM(total) FROM o WHERE customer_id = ref) ORDER BY 1',
  'SELECT name FROM a WHERE EXISTS (SELECT 1 FROM o WHERE customer_id = ref AND total > credit) ORDER BY 1',
];

const COMPARES = /^In the final query: Line \d+, column \d+: this compares the parts \w and \w on/;
const UNJOINED = /no saved key joins this/;
const GROUPS = /groups together rows of the parts/;

const REFUSED = [
  ['FROM o JOIN a ON a.id = o.customer_id', COMPARES],
  ['FROM o, a WHERE a.id = o.id', COMPARES],
  [`FROM ${OA}`, COMPARES, { o: 'SELECT id AS customer_id FROM orders' }],
  [`FROM ${OA}`, COMPARES, { o: 'SELECT customer_id + 1 AS customer_id FROM orders' }],
  [`FROM ${OA}`, COMPARES, { o: 'SELECT MAX(customer_id) AS customer_id FROM orders GROUP BY qty' }],
  [`FROM ${OA}`, COMPARES, { o: 'SELECT customer_id FROM orders UNION SELECT id FROM orders' }],
  ['FROM (SELECT id AS customer_id FROM o) x JOIN a ON a.ref = x.customer_id', COMPARES],
  ['FROM o JOIN a ON a.ref = o.customer_id + 0', COMPARES],
  ['FROM o JOIN a ON a.ref = CAST(o.customer_id AS TEXT)', COMPARES],
  ['FROM o JOIN a ON a.ref = COALESCE(o.customer_id, 1)', COMPARES],
  ['FROM o JOIN a ON a.ref = COALESCE(o.customer_id, o.id)', COMPARES],
  ['FROM o JOIN a ON a.ref IS o.customer_id', COMPARES],
  ['FROM o JOIN a ON a.ref <> o.customer_id', COMPARES],
  ['FROM o JOIN a ON a.ref BETWEEN o.customer_id AND o.customer_id', COMPARES],
  ['FROM o JOIN a ON a.name LIKE o.region', COMPARES],
  ['FROM o JOIN a ON a.ref IN (o.customer_id, o.id)', COMPARES],
  ['FROM o JOIN a ON a.id - o.id = 0', COMPARES],
  ['FROM o JOIN a ON NOT (a.id - o.id)', COMPARES],
  ['FROM o JOIN a ON INSTR(a.name, o.region) > 0', COMPARES],
  ['FROM o JOIN a ON CASE a.id WHEN o.id THEN 1 END', COMPARES],
  ['FROM o JOIN a USING (id)', COMPARES],
  ['FROM o NATURAL JOIN a', COMPARES],
  [`FROM ${OA} OR a.id = 1`, COMPARES],
  ['FROM o JOIN a ON o.total > a.credit', COMPARES],
  [`FROM ${OA} JOIN t ON t.id = a.id`, COMPARES],
  [`FROM ${OA} JOIN t ON t.cost < a.credit`, COMPARES],
  [`FROM ${OA} JOIN t ON t.customer = a.ref AND t.id = o.id`, COMPARES],
  [`FROM ${OA} JOIN o x ON x.id = a.id`, COMPARES],
  [`FROM ${OA} JOIN o x ON x.qty = o.qty AND x.id > a.id`, COMPARES],
  [`FROM (SELECT x.id AS i, a.id AS j FROM ${OA}, o x) WHERE i = j`, COMPARES],
  [`FROM ${OA} WHERE a.id IN (SELECT id FROM o)`, COMPARES],
  [`FROM ${OA} WHERE a.id IN (SELECT x.id FROM o x WHERE x.qty = o.qty)`, COMPARES],
  [`FROM ${OA} WHERE a.id = (SELECT MAX(id) FROM o)`, COMPARES],
  ['FROM (SELECT id AS x FROM o) j, (SELECT id AS y FROM a) k WHERE x > y', COMPARES],
  ['FROM o JOIN p ON p.number = o.id', COMPARES],
  ['FROM o JOIN p ON p.number = o.region AND p.zone = o.id', COMPARES],
  ['FROM o JOIN o x ON x.qty = o.qty JOIN p ON p.number = o.id AND p.zone = x.region', COMPARES],
  [
    'FROM o JOIN p ON p.number = o.id AND p.zone = o.region',
    COMPARES,
    { o: 'SELECT x.id, y.region FROM orders x JOIN orders y ON x.qty = y.qty' },
  ],
  ['FROM t JOIN p ON p.number = t.id', COMPARES],
  ['FROM o WHERE id IN (SELECT ref FROM a)', COMPARES],
  ['FROM o WHERE customer_id NOT IN (SELECT id FROM a)', COMPARES],
  ['FROM o WHERE id IN (SELECT number FROM p)', COMPARES],
  ['FROM o WHERE id IN (SELECT ROW_NUMBER() OVER (ORDER BY id) FROM a)', COMPARES],
  ['FROM o WHERE id = (SELECT id FROM a LIMIT 1)', COMPARES],
  ['FROM o WHERE id = (SELECT MAX(id) FROM a)', COMPARES],
  ['FROM o WHERE id IN (SELECT value FROM JSON_EACH((SELECT JSON_GROUP_ARRAY(id) FROM a)))', COMPARES],
  ['FROM o WHERE EXISTS (SELECT 1 FROM a WHERE a.id = o.customer_id)', COMPARES],
  ['FROM (WITH x (ref) AS (SELECT id FROM a) SELECT 1 FROM o JOIN x ON ref = customer_id)', COMPARES],
  [
    `FROM (WITH RECURSIVE x (k, j) AS (SELECT ref, id FROM a UNION SELECT j, k FROM x)
       SELECT 1 FROM o JOIN x ON k = customer_id)`,
    COMPARES,
  ],
  ['FROM (SELECT id FROM o INTERSECT SELECT id FROM a)', COMPARES],
  ['FROM (SELECT customer_id, id FROM o EXCEPT SELECT ref, id FROM a)', COMPARES],
  ['FROM (SELECT id FROM o UNION SELECT id FROM a)', GROUPS],
  ['FROM (SELECT id FROM o UNION ALL SELECT id FROM a) GROUP BY id HAVING COUNT(*) = 2', GROUPS],
  ['FROM o, a', UNJOINED],
  ['FROM o CROSS JOIN a', UNJOINED],
  ['FROM o JOIN a ON a.id = 1 AND o.id = 1', UNJOINED],
  ['FROM o JOIN a ON ABS(a.id - o.id) < 1', UNJOINED],
  [`FROM ${OA}, t`, UNJOINED],
  ['FROM o, (SELECT id FROM a LIMIT 1)', UNJOINED],
  ['FROM o JOIN (VALUES (1, 2)) m ON m.column1 = o.id JOIN a ON a.id = m.column2', UNJOINED],
  ['FROM o, t LEFT JOIN a ON a.ref = o.customer_id AND a.ref = t.customer', UNJOINED],
  ['FROM o WHERE EXISTS (SELECT 1 FROM a WHERE a.id = 1 AND o.id = 1)', UNJOINED],
  [`FROM ${OA}, sqlite_master`, /^In the final query: .*sqlite_master/],
  [`FROM ${OA}, orders`, /^In the final query: .*orders/],
  [`FROM ${OA}; DELETE FROM o`, /^In the final query: /],
  [`FROM ${OA} WHERE tablechat_exact(1, 1)`, /^In the final query: .*tablechat_exact/i],
  [`FROM ${OA}`, /^In the part a: .*SELECT/, { a: 'DELETE FROM accounts' }],
  [`FROM ${OA}`, /^In the part a: .*orders/, { a: 'SELECT id AS ref FROM orders' }],
  [`FROM ${OA}`, /^In the part a: Two columns are named/, { a: 'SELECT ref, id AS REF FROM accounts' }],
];

const warning = (result, code) => result.warnings.find((each) => each.code === code)?.message;

test('stitched queries', async (t) => {
  const site = await startCompany(t);
  const run = (sql, texts) => answer(site, stitched(sql, texts));

  await t.test('give each tenant what a single database gives', async () => {
    const reference = await createReference();
    for (const [user, tenant] of Object.entries({ ann: 'acme', zoe: 'zenith' })) {
      for (const sql of AS_IN_ONE_DATABASE) {
        const result = await answer(site, stitched(sql), user);
        const rows = result.rows.map((row) => row.map((value) => value?.toString() ?? null));
        assert.notDeepEqual(rows, [], sql);
        assert.deepEqual(rows, await reference(tenant, sql), sql);
        assert.equal(warning(result, 'inexact-decimal'), undefined, sql);
        assert.doesNotMatch(JSON.stringify(result.warnings), /could not be counted/, sql);
      }
    }
  });

  await t.test('are refused, before anything runs, unless they join on saved keys', async () => {
    for (const [rest, message, texts] of REFUSED) {
      const stream = await assertFails(site, stitched(`SELECT COUNT(*) ${rest}`, texts), message);
      assert.deepEqual(stream.all('sql'), [], rest);
    }
  });

  await t.test('are refused for a malformed input', async () => {
    const { tool, input } = stitched(`SELECT 1 FROM ${OA}`);
    const [o, a] = input.parts;
    for (const [parts, message] of [
      [undefined, /from 1 to 8 parts/],
      [Array(9).fill(o), /from 1 to 8 parts/],
      [[o, 'a'], /In part 2: It must be an object/],
      [[o, { ...a, sql: 7 }], /In part 2: .*sql/],
      [[o, { ...a, limit: 7 }], /In part 2: .*limit/],
      [[o, { ...a, name: 'O' }], /Two parts are named/],
      [[o, { ...a, name: 'a"; --' }], /name of part 2/],
      [[o, { ...a, name: 'sqlite_master' }], /name of part 2/],
      [[o, { ...a, connection: 'main' }], /In the part a: There is no such connection/],
      [[o, a, { ...a, name: 'spare' }], /Nothing reads the part spare/],
    ]) {
      await assertFails(site, { tool, input: { ...input, parts } }, message);
    }
  });

  await t.test('keep the types of their columns, under any name', async () => {
    const result = await run(`SELECT o.*, a.* FROM ${OA} WHERE o.id = 1`, {
      a: 'SELECT ref, name AS `it"s ?` FROM accounts',
    });
    assert.deepEqual(result.rows, [
      [1, 2, 'north', '79.19', 2, '2025-02-11T10:30:00', true, '2', 'Ace 02'],
    ]);
    assert.equal(result.columns.at(-1).name, 'it"s ?');
    assert.equal(
      result.columns.map(({ type }) => type).join(),
      'integer,integer,text,decimal,integer,timestamp,boolean,text,text',
    );
    const binary = { a: 'SELECT ref, CAST(name AS BINARY) AS b FROM accounts' };
    await assertFails(site, stitched(`SELECT b FROM ${OA}`, binary), /"b" of the part a is binary/);
  });

  await t.test('count the rows that a join drops', async () => {
    const dropped = async (sql) => warning(await run(sql), 'unmatched-rows');
    const orders = '11 of the 60 rows of o, with no match in a';
    const accounts = '2 of the 12 rows of a, with no match in o';
    const left = 'SELECT COUNT(*) FROM o LEFT JOIN a ON a.ref = o.customer_id';
    const both = `The join left out ${orders}, and ${accounts}.`;
    assert.equal(await dropped(`SELECT COUNT(*) FROM ${OA}`), both);
    assert.equal(await dropped(left), `The join left out ${accounts}.`);
    assert.equal(await dropped(`${left} WHERE a.id > 0`), both);
    for (const filter of ['total > credit', 'total - credit > 0', 'ABS(credit) > 1 OR a.id = 2']) {
      assert.equal(await dropped(`${left} WHERE ${filter}`), both, filter);
    }
    for (const filter of ['total > COALESCE(credit, 0)', 'credit > 1 OR total > 1']) {
      assert.equal(await dropped(`${left} WHERE ${filter}`), `The join left out ${accounts}.`, filter);
    }
    assert.equal(await dropped(`SELECT COUNT(*) FROM ${OA} AND o.total > a.credit`), both);
    assert.equal(await dropped(left.replace('LEFT', 'FULL')), undefined);
    assert.equal(await dropped(`SELECT 1 FROM ${OA} WHERE o.id < 10 AND a.id < 5`), undefined);
    for (const filter of [
      'customer_id IN (SELECT ref FROM a)',
      'EXISTS (SELECT 1 FROM a WHERE ref = customer_id)',
    ]) {
      assert.equal(await dropped(`SELECT 1 FROM o WHERE ${filter}`), `The join left out ${orders}.`);
    }
    assert.deepEqual((await run(`SELECT COUNT(*) FROM ${OA}`)).rows, [[60 - 11]]);
  });

  await t.test('count a further equality as part of the join', async () => {
    const texts = {
      o: 'SELECT customer_id, id / 12 AS month, total FROM orders WHERE id < 60',
      t: "SELECT customer, '0' || (id / 6) AS month, cost FROM tickets",
    };
    const sql = 'SELECT COUNT(*), SUM(total) FROM o JOIN t ON o.month = t.month AND customer = customer_id';
    const result = await run(sql, texts);
    assert.equal(result.rows[0][0], 15);
    assert.deepEqual(result.warnings, [
      { code: 'unmatched-rows', message: 'The join left out 44 of the 59 rows of o, with no match in t.' },
    ]);
  });

  await t.test('may join parts 32 times, and no more', async () => {
    const joins = (count) => stitched(Array(count).fill(`SELECT COUNT(*) FROM ${OA}`).join(' UNION ALL '));
    assert.deepEqual((await answer(site, joins(32))).rows, Array(32).fill([49]));
    await assertFails(site, joins(33), /joined at most 32 times/);
  });

  await t.test('count the rows that a join multiplies, where that can mislead', async () => {
    const multiplied = async (sql, texts) => warning(await run(sql, texts), 'fan-out');
    const credit = /^10 rows of a match several rows of o, and the join makes 49 rows of them\. SUM\(/;
    assert.match(await multiplied(`SELECT SUM(a.credit) FROM ${OA}`), credit);
    assert.match(await multiplied(`SELECT SUM(credit) FROM ${OA} AND total > credit`), /makes up to 49 rows/);
    assert.match(await multiplied(`SELECT SUM(c) FROM (SELECT credit AS c FROM ${OA})`), credit);
    assert.match(
      await multiplied(`SELECT SUM(o.total) FROM ${OA} JOIN t ON t.customer = a.ref`),
      /^6 rows of a match several rows of t, and the join makes 15 rows of them\. SUM\(o\.total\)/,
    );
    assert.match(
      await multiplied('SELECT COUNT(*) FROM o JOIN t ON t.customer = o.customer_id'),
      /^29 rows of o match several rows of t, and the join makes 73 rows/,
    );
    assert.match(
      await multiplied(`SELECT 1 FROM ${OA} WHERE o.id = 1`, {
        a: 'SELECT ref FROM accounts UNION ALL SELECT ref FROM accounts',
      }),
      /^1 row of o matches several rows of a, where the saved key expects one, .* 2 rows of it/,
    );
    const star = `FROM ${OA} JOIN t ON t.customer = a.ref`;
    const lookUp = (column) => `(SELECT ${column} FROM a WHERE ref = customer_id)`;
    for (const [sql, message] of [
      [`SELECT COUNT(*) ${star}`, /^6 rows of a match several rows of t/],
      [`SELECT SUM(total * cost) ${star}`, /^6 rows of a match several rows of t/],
      [`SELECT SUM(credit - total) FROM ${OA}`, credit],
      [`SELECT SUM(${lookUp('credit')}) FROM o`, credit],
      ['SELECT (SELECT total FROM o WHERE customer_id = ref) FROM a', /^For 10 rows of a, .* just one/],
    ]) {
      assert.match(String(await multiplied(sql)), message, sql);
    }
    for (const sound of [
      `SELECT ${lookUp('name')}, SUM(total) FROM o GROUP BY 1`,
      'SELECT (SELECT total FROM o WHERE customer_id = ref ORDER BY id LIMIT 1) FROM a',
      'SELECT 1 FROM a WHERE 1 IN (SELECT qty FROM o WHERE customer_id = ref)',
      `SELECT COUNT(*) FROM ${OA} JOIN (SELECT DISTINCT customer FROM t) ON customer = ref`,
      `SELECT a.tier, SUM(o.total), COUNT(DISTINCT a.id), MAX(a.credit) FROM ${OA} GROUP BY 1`,
      `SELECT SUM(o.qty * a.credit), SUM(CASE WHEN a.id > 1 THEN 1 END) FROM ${OA}`,
      `SELECT SUM(a.credit) FROM ${OA} WHERE o.id < 10`,
      'SELECT SUM(credit) FROM a JOIN (SELECT DISTINCT customer_id FROM o) ON ref = customer_id',
      AS_IN_ONE_DATABASE[0],
    ]) {
      assert.equal(await multiplied(sound), undefined, sound);
    }
  });

  await t.test('get the second pass, in each part and at the end', async () => {
    const empty = await run(`SELECT o.id FROM ${OA}`, { a: 'SELECT ref FROM accounts WHERE id < 0' });
    assert.match(warning(empty, 'zero-rows'), /^In the part a: No rows matched\./);
    const cut = await run(`SELECT o.id FROM ${OA}`, { a: 'SELECT ref FROM accounts LIMIT 3' });
    assert.match(warning(cut, 'limit-reached'), /^In the part a: /);
    const final = await run(`SELECT ROW_NUMBER() OVER (), o.id / (a.id - 2) FROM ${OA} LIMIT 30`);
    assert.deepEqual(codes(final), ['unmatched-rows', 'unordered-window', 'not-finite', 'limit-reached']);
  });

  await t.test('keep cents, or say that they could not', async () => {
    const on = 'FROM t JOIN a ON a.ref = t.customer';
    const figure = async (select, texts) => {
      const result = await run(`SELECT ${select}`, texts);
      return [result.rows[0][0], warning(result, 'inexact-decimal')];
    };
    const credit = (value) => ({ a: `SELECT ref, ${value} AS credit FROM accounts` });
    const inSqlite = (value) => ({ t: `SELECT customer, ${value} AS cost FROM tickets GROUP BY 1` });
    for (const [select, texts, expected] of [
      [`SUM(cost) ${on}`, inSqlite('SUM(cost)'), '12.00'],
      [`SUM(credit) ${on}`, credit('99999999999.99'), '1499999999999.85'],
      [`COUNT(*) ${on} WHERE t.cost + 0.2 = 0.3`, {}, 1],
      [`MAX(credit - 100) ${on}`, credit('100.10'), '0.10'],
      [`ROUND(MAX(credit), 2) ${on}`, credit('1.005'), '1.01'],
      [`MAX(credit) / 4 ${on}`, credit('10.00'), 2.5],
    ]) {
      assert.deepEqual(await figure(select, texts), [expected, undefined], select);
    }
    for (const [select, texts, message] of [
      [`SUM(credit) ${on}`, credit('9999999999999.99'), /more than the 15 digits/],
      [`MAX(credit) ${on}`, credit('12345678901234567.89'), /column credit of a/],
      [`MAX(credit) ${on}`, credit('18446744073709551615'), /column credit of a/],
      [`SUM(cost / 3) ${on}`, {}, /divided/],
      [`SUM(cost) ${on}`, inSqlite('SUM(cost / 3)'), /column cost of t/],
    ]) {
      assert.match(String((await figure(select, texts))[1]), message, select);
    }
  });

  await t.test('match an integer with its own text alone', async () => {
    await site.dbs.crm.insert(
      'accounts',
      ['011', '11.0', 'x', '12'].map((ref, i) => ({ tenant_id: 'acme', id: 20 + i, ref })),
    );
    const matched = await run(`SELECT DISTINCT o.customer_id, a.ref FROM ${OA}
      WHERE o.customer_id > 8 ORDER BY 1`);
    assert.deepEqual(matched.rows, [[9, '9'], [10, '10'], [12, '12']]);
    const rest = await run('SELECT ref FROM a WHERE ref NOT IN (SELECT customer_id FROM o WHERE id < 60) ORDER BY id');
    assert.deepEqual(rest.rows.flat(), ['21', '22', '011', '11.0', 'x']);
    const shared = await run('SELECT customer_id FROM o INTERSECT SELECT ref FROM a ORDER BY 1');
    assert.deepEqual(shared.rows.join(), '1,2,3,4,5,6,7,8,9,10,12');
  });
});
