// The second pass: for each warning, queries that raise it and queries that must not.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { ENGINES } from '../support/databases.mjs';
import { drive } from '../support/gate.mjs';
import { QUERY, createLeague } from '../support/league.mjs';
import { DIGITS, SHARED } from '../support/queries.mjs';

/**
 * Each case is `[expected, sql, question]`. `expected` is a pattern for the warning's message, true
 * for any message, or false for none.
 */
async function expectWarning(site, code, cases, user) {
  const requests = cases.map(([, sql, question]) => ({ sql, question }));
  const answers = await drive(site, 'review', requests, user);
  const faults = cases.flatMap(([expected, sql, question], i) => {
    const { warnings, error, cause } = answers[i];
    if (error) return `${sql}\n  failed: ${error} ${cause}`;
    const message = warnings[code];
    const holds = expected === Boolean(message) || (message && expected.test?.(message));
    return holds ? [] : `${question ?? ''} ${sql}\n  gave ${message}\n  not ${expected}`;
  });
  assert.equal(faults.join('\n'), '');
}

const MORE_TABLES = `
  CREATE TABLE fees (id INTEGER PRIMARY KEY, club_id INTEGER, since INTEGER, till INTEGER,
    fee INTEGER);
  CREATE TABLE badges (id INTEGER PRIMARY KEY, club_id INTEGER UNIQUE, stars INTEGER);
  INSERT INTO fees VALUES (1, 1, 2020, 2023, 5), (2, 1, 2024, 2030, 0);
  INSERT INTO badges VALUES (1, 1, 3);
  ${DIGITS}`;

const toClub = (table) => ({ from: `${table}.club_id`, to: 'clubs.id' });
const GOLDEN = `SELECT c.name, SUM(i.total) AS billed FROM clubs c JOIN invoices i ON i.club_id = c.id
  WHERE i.yr = 2024 AND c.town <> 'York' GROUP BY c.name ORDER BY billed DESC`;

const createFullLeague = (t, engine) =>
  createLeague(t, engine, {
    script: MORE_TABLES,
    tables: { fees: QUERY, badges: QUERY, digits: QUERY },
    connection: {
      'join "invoice"': toClub('invoices'),
      'join "fee"': toClub('fees'),
      'join "badge"': toClub('badges'),
      'metric "net_revenue"': { table: 'invoices', sql: 'SUM(invoices.total * 0.8 + 1)' },
      'metric "gross_revenue"': { table: 'invoices', sql: 'SUM(total)' },
      'metric "invoice_count"': { table: 'invoices', sql: 'COUNT(*)' },
      'synonym "takings"': { means: ['net_revenue'] },
      'synonym "revenue"': { means: ['net_revenue', 'gross_revenue'] },
      'golden "Billed by club"': { sql: GOLDEN },
    },
  });

const WITH_ITEMS = 'FROM invoices i JOIN items l ON l.invoice_id = i.id';
const WITH_INVOICES = 'FROM clubs c JOIN invoices i ON i.club_id = c.id';
const THOUSAND = 'FROM digits a, digits b, digits c';
const RANKED = (window) => `SELECT id FROM (SELECT id, RANK() OVER (${window}) AS r FROM invoices) x
  WHERE r <= 2`;

const CASES = {
  'zero-rows': [
    [/^No rows matched\. [^.]*\.$/, 'SELECT name FROM clubs WHERE id = 99'],
    [/summarises nothing/, 'SELECT SUM(total) FROM invoices WHERE yr=1999'],
    [true, 'SELECT COUNT(*), MAX(total) FROM invoices WHERE yr = 1999'],
    [true, 'SELECT COALESCE(SUM(total), 0) FROM invoices WHERE yr = 1999'],
    [true, 'SELECT * FROM (SELECT AVG(total) AS a FROM invoices WHERE yr = 1999) x'],
    [false, 'SELECT name FROM clubs'],
    [false, 'SELECT memo FROM invoices WHERE id = 12'],
    [false, 'SELECT SUM(fee) FROM fees WHERE id = 2'],
    [false, 'SELECT COUNT(*) - COUNT(total) FROM invoices'],
    [false, 'SELECT COUNT(*), MAX(memo) FROM invoices WHERE id = 12'],
  ],
  'many-rows': [
    [/1000 rows.*missing a GROUP BY/, `SELECT a.d ${THOUSAND}`, 'How many are there per digit?'],
    [/may list too much/, `SELECT COUNT(*) ${THOUSAND} GROUP BY a.d, b.d, c.d`, 'The total?'],
    [false, `SELECT COUNT(*) ${THOUSAND} GROUP BY a.d, b.d, c.d`, 'The total for each code?'],
    [false, `SELECT a.d ${THOUSAND}`, 'List every code with its total'],
    [false, `SELECT a.d ${THOUSAND}`],
    [false, 'SELECT id FROM clubs', 'How many clubs?'],
  ],
  'limit-reached': [
    [/Do not take 3 as the total/, 'SELECT id FROM clubs LIMIT 3', 'Which clubs are there?'],
    [true, 'SELECT id FROM clubs ORDER BY id LIMIT 4'],
    [true, 'SELECT id FROM (SELECT id FROM clubs LIMIT 2) x'],
    [true, 'SELECT id FROM clubs UNION SELECT id FROM invoices LIMIT 5'],
    [false, 'SELECT id FROM clubs LIMIT 5'],
    [false, 'SELECT id FROM invoices ORDER BY total DESC LIMIT 3', 'The three dearest invoices'],
    [false, 'SELECT id FROM invoices ORDER BY total DESC LIMIT 2', 'The largest invoices'],
    [false, 'SELECT id FROM invoices ORDER BY total DESC LIMIT 1'],
    [false, 'SELECT COUNT(*) FROM clubs LIMIT 1'],
  ],
  'not-finite': [
    [false, 'SELECT total / 2 FROM invoices'],
    [false, 'SELECT 10 / NULLIF(fee, 0) FROM fees'],
    [false, 'SELECT CASE WHEN fee > 0 THEN 10 / fee END FROM fees'],
    [false, "SELECT 'NaN', 'Infinity'"],
  ],
  'unordered-window': [
    [/^ROW_NUMBER .* no ORDER BY/, 'SELECT ROW_NUMBER() OVER () FROM clubs'],
    [true, 'SELECT ROW_NUMBER() OVER (PARTITION BY town) FROM clubs ORDER BY id'],
    [/^SUM/, 'SELECT SUM(total) OVER (ROWS UNBOUNDED PRECEDING) FROM invoices'],
    [true, 'SELECT n FROM (SELECT ROW_NUMBER() OVER w AS n FROM clubs WINDOW w AS ()) x'],
    [false, 'SELECT LAG(total) OVER (ORDER BY id) FROM invoices'],
    [false, 'SELECT ROW_NUMBER() OVER w FROM clubs WINDOW w AS (ORDER BY id)'],
    [false, 'SELECT SUM(total) OVER (PARTITION BY yr) FROM invoices'],
  ],
  'missing-partition': [
    [true, 'SELECT id FROM invoices ORDER BY total DESC LIMIT 2', 'Top 2 invoices per year'],
    [true, RANKED('ORDER BY total DESC'), 'For each year, the two largest invoices'],
    [true, 'SELECT id FROM invoices ORDER BY total LIMIT 1', 'The cheapest invoice in each year'],
    [false, RANKED('PARTITION BY yr ORDER BY total DESC'), 'Top 2 invoices per year'],
    [false, 'SELECT yr, MAX(total) FROM invoices GROUP BY yr', 'The highest total in each year'],
    [
      false,
      `SELECT id FROM invoices a
       WHERE (SELECT COUNT(*) FROM invoices b WHERE b.yr = a.yr AND b.total > a.total) < 2`,
      'Top 2 invoices per year',
    ],
    [false, RANKED('ORDER BY total DESC'), 'Top 2 invoices'],
    [false, RANKED('ORDER BY total DESC'), 'Top 2 clubs by average total per invoice'],
    [false, RANKED('ORDER BY total DESC'), 'Top 2 clubs, and the total for each club'],
  ],
  'metric-mismatch': [
    [
      /^net_revenue is defined as SUM\(invoices.total \* 0.8 \+ 1\) on invoices/,
      'SELECT SUM(total) FROM invoices',
      'What was net revenue?',
    ],
    [/^net_revenue/, 'SELECT SUM(total) FROM invoices', 'Our takings?'],
    [/the column net_revenue/, 'SELECT SUM(total) AS net_revenue FROM invoices'],
    [true, 'SELECT SUM(total * (0.8 + 1)) AS net_revenue FROM invoices'],
    [true, 'SELECT SUM(total * 0.8 + 1) AS a, SUM(total) AS net_revenue FROM invoices'],
    [true, 'SELECT SUM(total) /* SUM(invoices.total * 0.8 + 1) */ FROM invoices', 'Net revenue?'],
    [true, 'SELECT COUNT(*) FROM clubs', 'What is the invoice count?'],
    [true, 'SELECT COUNT(*) AS invoice_count FROM clubs'],
    [false, 'select sum( 1 + (0.8*I.total) ) as net_revenue from invoices I', 'Net revenue?'],
    [false, 'SELECT ROUND(COALESCE(SUM(total * 0.8 + 1), 0), 2) AS net_revenue FROM invoices'],
    [
      false,
      `WITH x AS (SELECT total * 0.8 + 1 AS v FROM invoices) SELECT SUM(v) AS net_revenue FROM x`,
    ],
    [
      false,
      'SELECT SUM(CASE WHEN yr = 2024 THEN total * 0.8 + 1 ELSE 0 END) FROM invoices',
      'Net revenue in 2024',
    ],
    [false, `SELECT c.id, COUNT(i.id) AS invoice_count ${WITH_INVOICES} GROUP BY c.id`],
    [false, 'SELECT SUM(total) FROM invoices', 'What was revenue?'],
    [false, 'SELECT DISTINCT yr FROM invoices', 'Net revenue by year'],
  ],
  'undeclared-join': [
    [
      /matches invoices.id with clubs.id.* The known join is invoices.club_id = clubs.id\.$/,
      'SELECT 1 FROM clubs c JOIN invoices i ON i.id = c.id',
    ],
    [true, 'SELECT 1 FROM clubs JOIN invoices USING (id)'],
    [true, 'SELECT 1 FROM clubs c, items l WHERE l.invoice_id = c.id'],
    [true, 'WITH x AS (SELECT id AS k FROM invoices) SELECT 1 FROM clubs c JOIN x ON k = c.id'],
    [/^No condition joins clubs to invoices/, 'SELECT SUM(total) FROM clubs, invoices'],
    [false, `SELECT 1 ${WITH_INVOICES}`],
    [false, `SELECT 1 ${WITH_INVOICES} AND i.tenant = c.tenant`],
    [false, 'SELECT 1 FROM invoices i, clubs c WHERE c.id = i.club_id'],
    [false, 'SELECT 1 FROM items l JOIN payments p ON p.invoice_id = l.invoice_id'],
    [false, 'SELECT 1 FROM clubs a JOIN clubs b ON a.town = b.town'],
    [false, 'SELECT total / s FROM invoices, (SELECT SUM(total) AS s FROM invoices) x'],
    [false, 'SELECT 1 FROM invoices i, clubs c WHERE c.id = 1'],
    [false, 'SELECT COUNT(DISTINCT i.id), COUNT(DISTINCT c.id) FROM invoices i, clubs c'],
  ],
  'fan-out': [
    [
      /^One row of invoices can match several rows of items, so SUM\(i.total\) .* too high/,
      `SELECT SUM(i.total) ${WITH_ITEMS}`,
    ],
    [/no cure/, `SELECT SUM(DISTINCT i.total) ${WITH_ITEMS}`],
    [/skewed/, `SELECT AVG(i.total) ${WITH_ITEMS}`],
    [/COUNT\(DISTINCT/, `SELECT c.town, COUNT(c.id) ${WITH_INVOICES} GROUP BY c.town`],
    [true, `SELECT i.id, SUM(i.total) ${WITH_ITEMS} GROUP BY i.id`],
    [true, `SELECT SUM(CASE WHEN l.qty > 1 THEN i.total END) ${WITH_ITEMS}`],
    [true, `SELECT SUM(i.total) OVER () ${WITH_ITEMS}`],
    [true, `SELECT i.yr ${WITH_ITEMS} GROUP BY i.yr HAVING SUM(i.total) > 1`],
    [true, `WITH x AS (SELECT i.yr, i.total ${WITH_ITEMS}) SELECT SUM(total) FROM x GROUP BY yr`],
    [true, 'SELECT SUM(total) FROM invoices, items WHERE invoice_id = id AND qty > 1'],
    [true, 'SELECT SUM(total) FROM invoices JOIN (SELECT * FROM items) x ON invoice_id = id'],
    [
      /of items can match several rows of payments/,
      `SELECT SUM(l.qty) ${WITH_ITEMS} LEFT JOIN payments p ON p.invoice_id = i.id`,
    ],
    [/every pairing/, `SELECT COUNT(*) ${WITH_ITEMS} JOIN payments p ON p.invoice_id = i.id`],
    [
      true,
      `SELECT SUM(total) FROM invoices JOIN
       (SELECT invoice_id, qty FROM items GROUP BY invoice_id, qty) x ON invoice_id = id`,
    ],
    [true, 'SELECT SUM(total) FROM invoices i JOIN fees f ON f.club_id = i.club_id'],
    [false, `SELECT SUM(l.qty), MAX(i.total) ${WITH_ITEMS}`],
    [false, `SELECT SUM(l.qty * i.total), COUNT(*), COUNT(DISTINCT i.id) ${WITH_ITEMS}`],
    [false, `SELECT c.town, SUM(i.total) ${WITH_INVOICES} GROUP BY c.town`],
    [false, `SELECT i.id, AVG(i.total), COUNT(i.id) ${WITH_ITEMS} GROUP BY i.id`],
    [false, `SELECT SUM(i.total) ${WITH_INVOICES} JOIN badges b ON b.club_id = c.id`],
    [false, `SELECT f.id, SUM(i.total) ${WITH_INVOICES} JOIN fees f ON f.club_id = c.id GROUP BY 1`],
    [false, `SELECT SUM(i.total) ${WITH_INVOICES} JOIN fees f ON f.club_id = c.id AND f.id = 1`],
    [
      false,
      `SELECT SUM(i.total) FROM invoices i
       JOIN fees f ON f.club_id = i.club_id AND i.yr BETWEEN f.since AND f.till`,
    ],
    [
      false,
      `SELECT SUM(total), SUM(n) FROM invoices JOIN
       (SELECT invoice_id, SUM(qty) AS n FROM items GROUP BY 1) x ON invoice_id = id`,
    ],
    [
      false,
      'SELECT SUM(total) FROM invoices JOIN (SELECT DISTINCT invoice_id FROM items) x ON invoice_id = id',
    ],
    [false, `SELECT SUM(total) FROM (SELECT DISTINCT i.id, i.total ${WITH_ITEMS}) x`],
    [false, 'SELECT SUM(total) FROM invoices WHERE id IN (SELECT invoice_id FROM items)'],
    [
      false,
      'SELECT SUM(total) FROM invoices LEFT JOIN payments ON invoice_id = id WHERE invoice_id IS NULL',
    ],
  ],
};

const NULL_FOR_ZERO = [
  [/column share comes from a division/, 'SELECT 10 / fee AS share FROM fees'],
  [true, 'SELECT ROUND(r, 1) FROM (SELECT 10.0 / fee AS r FROM fees) x'],
];
const NOT_FINITE = {
  sqlite: [...NULL_FOR_ZERO, [/column big holds Infinity/, 'SELECT 1e308 * 10 AS big']],
  mariadb: NULL_FOR_ZERO,
  postgresql: [
    [/column n holds NaN/, "SELECT CAST('NaN' AS NUMERIC) AS n"],
    [/holds -Infinity/, "SELECT CAST('-Infinity' AS DOUBLE PRECISION)"],
  ],
};

for (const engine of ENGINES) {
  test(`the warnings on ${engine}`, async (t) => {
    const site = await createFullLeague(t, engine);
    for (const [code, cases] of Object.entries(CASES)) {
      const own = code === 'not-finite' ? NOT_FINITE[engine] : [];
      await t.test(code, () => expectWarning(site, code, [...cases, ...own]));
    }
    await t.test('a flagged total is still the one that the engine gave', async () => {
      const totals = ['i.total', 'DISTINCT i.total'].map((x) => `SELECT SUM(${x}) ${WITH_ITEMS}`);
      const answers = await drive(site, 'review', totals);
      assert.deepEqual(
        answers.map(({ rows }) => Number(rows[0][0])),
        [1165, 985],
      );
    });
  });
}

test('a query is verified when its tree is that of a golden one', async (t) => {
  const cases = [
    [true, GOLDEN],
    [
      true,
      `select k.name, sum(total) as "Sum" from clubs as k inner join invoices on k.id = club_id
       where (town != 'York') and yr = 2024 group by 1 order by 2 desc; -- the same`,
    ],
    [false, GOLDEN.replace('2024', '2023')],
    [false, GOLDEN.replace('York', 'york')],
    [false, GOLDEN.replace('JOIN', 'LEFT JOIN')],
    [false, GOLDEN.replace('SUM(', 'SUM(DISTINCT ')],
    [false, GOLDEN.replace(' AND ', ' OR ')],
    [false, GOLDEN.replace(' DESC', '')],
    [false, `${GOLDEN} LIMIT 1`],
  ];
  const texts = cases.map(([, sql]) => sql);
  const answers = await drive(await createFullLeague(t, 'sqlite'), 'review', texts);
  assert.deepEqual(
    answers.map(({ verified }, i) => [verified, texts[i]]),
    cases,
  );
});

test('a child with no key and no declared join still fans out', async (t) => {
  const connection = { 'join "item"': undefined, 'join "payment"': undefined };
  const site = await createLeague(t, 'sqlite', { connection });
  await expectWarning(site, 'fan-out', [
    [true, `SELECT SUM(i.total) ${WITH_ITEMS}`],
    [false, `SELECT SUM(l.qty) ${WITH_ITEMS}`],
  ]);
  await expectWarning(site, 'undeclared-join', [[false, `SELECT 1 ${WITH_ITEMS}`]]);
});

test('a declared cardinality stands in for a key', async (t) => {
  const connection = { 'join "item"': { cardinality: 'one-to-one' } };
  const site = await createLeague(t, 'sqlite', { connection });
  await expectWarning(site, 'fan-out', [[false, `SELECT SUM(i.total) ${WITH_ITEMS}`]]);
});

test('no warning names a metric or a join that the caller cannot see', async (t) => {
  const site = await createLeague(t, 'sqlite', {
    users: { bob: { roles: ['boss'] } },
    tables: {
      invoices: { 'policy-read-deny': ['total', 'club_id'], 'policy-read-deny-exempt-roles': 'boss' },
    },
    connection: {
      'join "invoice"': toClub('invoices'),
      'metric "turnover"': { table: 'invoices', sql: 'SUM(total)' },
    },
  });
  const metric = 'SELECT SUM(yr) AS turnover FROM invoices';
  const join = 'SELECT 1 FROM clubs c JOIN invoices i ON i.id = c.id';
  await expectWarning(site, 'metric-mismatch', [[/SUM\(total\)/, metric]], 'bob');
  await expectWarning(site, 'metric-mismatch', [[false, metric]]);
  await expectWarning(site, 'undeclared-join', [[/club_id/, join]], 'bob');
  await expectWarning(site, 'undeclared-join', [[/each other\.$/, join]]);
});

test('CTEs that double at each step are reviewed, and not expanded', async (t) => {
  const steps = Array.from(
    { length: 12 },
    (_, i) => `c${i + 1} AS (SELECT a.id, a.v + b.v AS v FROM c${i} a JOIN c${i} b ON a.id = b.id)`,
  );
  const sql = `WITH c0 AS (SELECT id, total AS v FROM invoices), ${steps}
    SELECT SUM(v) AS net_revenue FROM c12`;
  await expectWarning(await createFullLeague(t, 'postgresql'), 'fan-out', [[false, sql]]);
});

const PEOPLE = `
  CREATE TABLE people (id INTEGER PRIMARY KEY, tenant INTEGER, owner VARCHAR(9), name VARCHAR(40),
    gone DATE);
  INSERT INTO people VALUES (1, 1, 'ann', 'O''Hara', NULL), (2, 1, 'bob', 'O''Hare', NULL),
    (3, 1, 'ann', 'O''Haro', '2024-01-01'), (4, 2, 'ann', 'O''Haru', NULL);
  CREATE TABLE parts (name VARCHAR(40));
  INSERT INTO parts VALUES ${Array.from({ length: 1500 }, (_, i) => `('Bolt ${i}')`)},
    ('Zinc washer');`;

const nearest = (ending) => new RegExp(`wrong\\. Nothing in ${ending}\\.$`);
const NO_ADVICE = /may be wrong\.$/;

const NEAREST = [
  [
    nearest("clubs.name matches 'Oters'. The nearest stored value is 'Otters'"),
    "SELECT id FROM clubs WHERE name = 'Oters' AND town = 'Leeds'",
  ],
  [/is 'Herons'\.$/, "SELECT COUNT(*) FROM clubs WHERE name IN ('Heron')"],
  [/is 'Herons'\.$/, "SELECT id FROM clubs WHERE ('Heron') = name"],
  [/is 'Voles'\.$/, "SELECT id FROM clubs WHERE LOWER(name) LIKE LOWER('%Vols%')"],
  [/is 'Łódź'\.$/, "SELECT n FROM (SELECT town AS n FROM clubs) x WHERE n = 'łódź city'"],
  [/is 'Zinc washer'\.$/, "SELECT name FROM parts WHERE name = 'zinc wascher'"],
  [nearest("parts.name matches 'Gasket'"), "SELECT name FROM parts WHERE name = 'Gasket'"],
  [NO_ADVICE, "SELECT id FROM clubs WHERE name = 'Otters' AND id = 2"],
  [NO_ADVICE, "SELECT id FROM clubs WHERE NOT name = 'Oters' AND id = 99"],
  // Foxes is another tenant's, and reads as any other name that is not there.
  [
    nearest("clubs.name matches 'Foxs'. The only stored values are 'Herons', 'Otters' and 'Voles'"),
    "SELECT id FROM clubs WHERE name = 'Foxs'",
  ],
  [/Nothing in clubs.name matches 'Foxes'/, "SELECT id FROM clubs WHERE name = 'Foxes'"],
  [
    nearest("people.name matches 'O''Hari'. The nearest stored value is 'O''Hara'"),
    "SELECT id FROM people WHERE name = 'O''Hari'",
  ],
];

const MINDING_CASE = [
  [/values are 'LEEDS' and 'Leeds'\.$/, "SELECT name FROM clubs WHERE town='leeds'"],
  [/in LOWER\(clubs.name\) matches 'Voles'/, "SELECT id FROM clubs WHERE LOWER(name) = 'Voles'"],
];
const IGNORING_CASE = [[NO_ADVICE, "SELECT name FROM clubs WHERE town = 'leeds' AND id = 99"]];

for (const engine of ENGINES) {
  test(`zero-rows offers the nearest values in the caller's scope on ${engine}`, async (t) => {
    const people = {
      ...QUERY,
      'tenant-filter': 'tenant',
      'policy-row-scope': 'owner = {user_id}',
      'soft-delete': 'gone',
    };
    const tables = { people, parts: SHARED };
    const site = await createLeague(t, engine, { scoped: true, script: PEOPLE, tables });
    const byCase = engine === 'mariadb' ? IGNORING_CASE : MINDING_CASE;
    await expectWarning(site, 'zero-rows', [...NEAREST, ...byCase]);
    await expectWarning(
      site,
      'zero-rows',
      [[/value is 'Leeds'\.$/, "SELECT id FROM clubs WHERE town = 'Leds'"]],
      'zoe',
    );
    site.configure({ config: { sql: { approval: 'required' } } });
    await expectWarning(site, 'zero-rows', [[NO_ADVICE, NEAREST[0][1]]]);
  });
}
