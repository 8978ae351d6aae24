// Query tables, metrics, synonyms and golden queries: at load, in the prompt, and on demand.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { ENGINES, createDatabase, onMysql } from '../support/databases.mjs';
import { PAIR, cases, check, connection, database, shop } from '../support/metadata.mjs';
import { createSite, startSite } from '../support/responder.mjs';

const QUERIED = ['orders', 'customers'].map((name) => `dbo.${name} { chat-connector: query }`);
const metric = (name, sql, table = 'orders') =>
  `metric "${name}" { table = ${table}  sql = "${sql}" }\n`;
const golden = (question, sql) => `golden "${question}" { sql = "${sql}" }\n`;

const NOT_ONE_EXPRESSION = [
  'COUNT(*), MAX(id)',
  'COUNT(*) AS n',
  'DISTINCT town',
  'ALL town',
  '*',
  'id FROM customers UNION SELECT id',
  '(SELECT 1) UNION SELECT id',
];
const NOT_SQL = ['COUNT(*) FROM orders', '1; DELETE', 'COUNT(*) FROM customers --', '1) + (2'];

cases('semantics at load', {
  'all that is right': {
    engines: ENGINES,
    rules: [...QUERIED, 'dbo.recent {chat-connector: query}', 'dbo.messages {chat-connector: query}'],
    sections: `functions = {soundex, reports.fiscal_year}
      ${metric('sales', 'COUNT(orders.id) -- every order')}
      ${metric('credit', '(SUM(credit))', 'customers')}
      synonym "place" { means = {orders.town, dbo.customers.town, Sales, recent} }
      ${golden('Orders by town?', 'SELECT town, COUNT(*)\\nFROM orders GROUP BY town;')}`,
  },
  'missing keys': {
    rules: QUERIED,
    sections: 'metric "m" { description = d } synonym "s" { } golden "g" { }',
    errors: [/"m": table is required/, /"m": sql is req/, /"s": means is req/, /"g": sql is req/],
  },
  'functions that are not plain names': {
    sections: `functions = {'f()', 'a.b.c', '1f', 'a.', '"f"', 'é'}`,
    errors: Array(6).fill(/functions must list plain names/),
  },
  "a metric's table": {
    rules: QUERIED,
    sections: `${metric('a', '1', 'ordres')} ${metric('b', '1', 'keyless')}
      synonym "s" { means = {a, b} }`,
    errors: [
      /metric "a": table: there is no table "ordres"; did you mean "orders"\?/,
      /metric "b": table: table "keyless" is not open to SQL; add query to its chat-connector/,
    ],
  },
  'more than an expression in a metric': {
    engines: ENGINES,
    rules: QUERIED,
    sections: [...NOT_ONE_EXPRESSION, ...NOT_SQL].map((sql, i) => metric(`m${i}`, sql)).join(''),
    errors: [...NOT_ONE_EXPRESSION, ...NOT_SQL].map((sql, i) => {
      const why = NOT_SQL.includes(sql) ? 'refused as SELECT' : 'this is not exactly one expression';
      return new RegExp(`metric "m${i}": sql: ${why}`);
    }),
  },
  'SQL that the gate refuses': {
    engines: ENGINES,
    rules: [...QUERIED, 'dbo.customers.credit { visibility: hidden }'],
    sections:
      metric('typo', 'MAX(twon)') +
      golden('Hidden', 'SELECT credit FROM customers') +
      golden('Unlisted', 'SELECT id FROM keyless') +
      golden('Write', 'DELETE FROM orders') +
      golden('Function', 'SELECT load_extension(town) FROM orders'),
    errors: [
      /metric "typo": sql: .*twon.*town/,
      /golden "Hidden": sql: Line 1, column 8: .*"credit"/,
      /golden "Unlisted": sql: .*no table "keyless".*query in chat-connector/,
      /golden "Write": sql: Line 1/,
      /golden "Function": sql: .*load_extension/i,
    ],
  },
  meanings: {
    rules: [...QUERIED, 'dbo.customers.credit { visibility: hidden }'],
    sections: `${metric('orders', 'COUNT(*)')} ${metric('takings', 'COUNT(*)')}
      synonym "a" { means = {takngs, orders.twon, keyless, keyless.id, customers.credit} }
      synonym "b" { means = {orders, customers, dbo.customers} }`,
    errors: [
      /"a": means: there is no metric or table "takngs"; did you mean "takings"\?/,
      /"a": means: "orders" has no column "twon"; did you mean "town"\?/,
      ...Array(2).fill(/"a": means: table "keyless" is not open to SQL/),
      /"a": means: visibility = hidden keeps customers.credit from everyone/,
      /"b": means: "orders" is both a metric and a table; rename the metric/,
      /"b": means: customers is listed twice/,
    ],
  },
  'titles that a question cannot tell apart': {
    rules: QUERIED,
    sections: `${metric('net_sales', '1')} ${metric('Net sales', '2')}
      synonym "client" { means = customers } synonym "clients" { means = orders }
      ${golden('How many?', 'SELECT 1')} ${golden('how many', 'SELECT 2')} ${golden('?', 'SELECT 3')}
      ${golden('Orders > 5', 'SELECT 4')} ${golden('Orders < 5', 'SELECT 5')}`,
    errors: [
      /metric "Net sales": this is a duplicate of metric "net_sales"/,
      /synonym "clients": this is a duplicate of synonym "client"/,
      /golden "how many": this is a duplicate of golden "How many\?"/,
      /golden "\?": no question could match/,
    ],
  },
  'one name in two schemas': {
    engines: ['postgresql'],
    rules: ['*.orders { chat-connector: query }'],
    sections: metric('regions', 'COUNT(orders.region)', 'sales.orders'),
  },
  'a forgotten tenant key': {
    rules: [...QUERIED, 'dbo.customers { tenant-filter: tenant_id }'],
    errors: [/"orders": chat-connector.*must say whose its rows are/, /another's stored answers/],
  },
  'artifacts that cannot be stored': {
    rules: ['dbo.messages { chat-artifacts: content }', 'dbo.orders { chat-artifacts: town }'],
    errors: [
      /chat-artifacts.*"content" is already used for chat-content/,
      /chat-artifacts.*"content" is NOT NULL/,
      /"orders": chat-artifacts: no effect without chat-messages/,
    ],
  },
  'artifacts in the clear': {
    rules: [
      ...QUERIED,
      'dbo.messages { chat-artifacts: owner }',
      'dbo.adopted { chat-connector: query }',
      'dbo.adopted.content { encrypt: aes-256-gcm; key-ref: k }',
    ],
    top: `key "k" { secret = "${Buffer.alloc(32).toString('base64')}" }`,
    warnings: ['content', 'title', 'artifacts'].map((key) => RegExp(`chat-${key}.*not encrypted`)),
  },
});

test('query tables are in one connection', async () => {
  const db = await shop('sqlite');
  await check(connection('a', db, [...PAIR, QUERIED[0]]) + connection('b', db, QUERIED), [
    /connection "b": table "customers": chat-connector.*"orders" of connection "a" has query too/,
  ]);
});

test('the generic dialect needs a read-only account, and takes no scope', async () => {
  const db = await database('postgresql', () => 'CREATE TABLE t (id INTEGER, gone TIMESTAMP)');
  const chat = connection('chat', await shop('sqlite'), PAIR);
  const data = (keys, more) =>
    chat + connection('g', db, [`*.t { chat-connector: query; ${keys} }`], `dialect = generic ${more}`);
  await check(data('', ''), [/generic dialect lacks; .* set read-only-account = true/]);
  await check(data('', 'read-only-account = true'));
  await check(data('soft-delete: gone', 'read-only-account = true'), [
    /generic dialect cannot keep a query within the table's soft-delete; use explore/,
  ]);
});

const query = (keys) => ({ 'chat-connector': 'query', ...keys });
const shared = (keys) => query({ 'tenant-shared': 'enabled', ...keys });

async function clubs(engine) {
  const db = await database(
    engine,
    () => `
    CREATE TABLE clubs (id INTEGER PRIMARY KEY, tenant VARCHAR(20), name VARCHAR(40) NOT NULL,
      secret VARCHAR(20), phone TEXT, UNIQUE (tenant, id));
    CREATE TABLE invoices (id INTEGER PRIMARY KEY, tenant VARCHAR(20), club_id INTEGER,
      total DECIMAL(12,2), margin DECIMAL(12,2),
      FOREIGN KEY (tenant, club_id) REFERENCES clubs (tenant, id));
    CREATE TABLE crests (club_id INTEGER PRIMARY KEY, FOREIGN KEY (club_id) REFERENCES clubs (id));
    CREATE TABLE unlisted (club_id INTEGER, FOREIGN KEY (club_id) REFERENCES clubs (id));
    CREATE TABLE "Stock Level" ("SKU" INTEGER, "2nd.price" INTEGER, "order" INTEGER)`,
  );
  const hidden = { visibility: 'hidden' };
  return {
    db,
    users: { fay: { tenant: 'acme', roles: ['finance'] } },
    config: { 'key "k"': { secret: Buffer.alloc(32).toString('base64') } },
    tables: {
      clubs: query({
        'tenant-filter': 'tenant',
        description: 'Rowing clubs.',
        'column "tenant"': hidden,
        'column "secret"': hidden,
        'column "name"': { description: 'As registered.' },
        'column "phone"': { encrypt: 'aes-256-gcm', 'key-ref': 'k' },
      }),
      invoices: query({
        'tenant-filter': 'tenant',
        'policy-read-deny': 'margin',
        'policy-read-deny-exempt-roles': 'finance',
        'column "tenant"': hidden,
      }),
      crests: query({ 'tenant-via': 'club_id' }),
      'Stock Level': shared(),
    },
    connection: {
      'join "stock"': { from: 'Stock Level.SKU', to: 'invoices.id', cardinality: 'many-to-many' },
      'join "again"': { from: 'clubs.id', to: 'crests.club_id', cardinality: 'one-to-one' },
      'metric "billed"': { table: 'invoices', sql: 'SUM(total)', description: 'Before tax.' },
      'metric "profit"': { table: 'invoices', sql: 'SUM(margin)' },
      'metric "stocked"': { table: 'Stock Level', sql: 'COUNT(*)' },
      'synonym "earnings"': { means: ['billed', 'profit'] },
      'synonym "markup"': { means: 'invoices.margin' },
      'synonym "team"': { means: 'clubs' },
      'golden "How many clubs?"': { sql: 'SELECT COUNT(*) FROM clubs' },
      'golden "Best deal"': { sql: 'SELECT MAX(margin) FROM invoices' },
    },
  };
}

async function prompt(site, user) {
  const { status, stdout, stderr } = await site.admin('tools', '--user', user);
  assert.equal(status, 0, stderr);
  return { ...JSON.parse(stdout), text: stdout };
}

function assertLines(text, lines) {
  for (const line of lines) assert.ok(text.split('\n').includes(line), `no ${line} in:\n${text}`);
}

const SPELLINGS = {
  sqlite: ['SQLite', '"Stock Level".SKU', '"2nd.price"', '"order"'],
  postgresql: ['PostgreSQL', '"Stock Level"."SKU"', '"2nd.price"', '"order"'],
  mariadb: [onMysql ? 'MySQL' : 'MariaDB', '`Stock Level`.SKU', '`2nd.price`', '`order`'],
};
const FOR_FINANCE = /margin|profit|markup|Best deal/;

for (const engine of ENGINES) {
  test(`the prompt is the caller's view (${engine})`, async (t) => {
    const site = await createSite(t, await clubs(engine));
    const [dialect, path, ...columns] = SPELLINGS[engine];
    const ann = await prompt(site, 'ann');
    assert.ok(ann.system.includes(`Its dialect is ${dialect}.`));
    for (const column of columns) assert.ok(ann.system.includes(`\n- ${column} `), column);
    assert.match(ann.system, /^Table clubs \(primary key id.*\): Rowing clubs\.$/m);
    assert.match(ann.system, /^- name .*char.*, not null: As registered\.$/im);
    assert.match(ann.system, /^- phone text, encrypted and masked$/im);
    assert.match(ann.system, /encrypted column can only be selected bare/);
    assertLines(ann.system, [
      '- invoices.club_id = clubs.id (many-to-one)',
      '- clubs.id = crests.club_id (one-to-one)',
      `- ${path} = invoices.id (many-to-many)`,
      '- billed over invoices (Before tax.): SUM(total)',
      '- "earnings" means the metric billed',
      '- "team" means the table clubs',
      '- How many clubs?',
      '  SELECT COUNT(*) FROM clubs',
    ]);
    assert.equal(ann.system.match(/crests\.club_id/g).length, 1);
    assert.doesNotMatch(ann.text, FOR_FINANCE);
    assert.doesNotMatch(ann.system, /secret|tenant|unlisted|acme/);
    assert.equal((await prompt(site, 'zoe')).text, ann.text);

    assertLines((await prompt(site, 'fay')).system, [
      '- profit over invoices: SUM(margin)',
      '- "earnings" is ambiguous: the metric billed or the metric profit',
      '- "markup" means the column invoices.margin',
      '- Best deal',
    ]);
  });
}

test('without query tables there is no word of SQL', async (t) => {
  const site = await createSite(t, { tables: { messages: { 'chat-connector': 'explore' } } });
  assert.doesNotMatch((await prompt(site, 'ann')).text, /SQL|describe_schema/);
});

test('no tool exposes the artifacts', async (t) => {
  const db = await createDatabase('sqlite');
  await db.createOwnChatTables();
  await db.run('ALTER TABLE messages ADD COLUMN keepsakes TEXT');
  const messages = {
    'chat-connector': ['explore', 'query'],
    'chat-artifacts': 'keepsakes',
    'column "keepsakes"': { visibility: 'visible' },
  };
  const site = await createSite(t, { db, chatTables: false, tables: { messages } });
  const { text } = await prompt(site, 'ann');
  assert.match(text, /Table messages/);
  assert.doesNotMatch(text, /keepsakes/);
});

test('plain CGI does not serve a bad golden query, even from a saved catalog', async (t) => {
  const options = await clubs('sqlite');
  options.connection['golden "Bad"'] = { sql: 'SELECT secret FROM clubs' };
  const site = await startSite(t, { ...options, mode: 'cgi' });
  for (let i = 0; i < 2; i++)
    assert.equal((await site.as('ann').request('GET', '/conversations')).status, 500);
});

test('describe_schema', async (t) => {
  const site = await startSite(t, await clubs('sqlite'));
  const describe = (input, user = 'ann') => site.call(site.as(user), 'describe_schema', input);
  const names = async (...args) => (await describe(...args)).tables.map(({ name }) => name);

  await t.test('gives a table with what concerns it', async () => {
    const result = await describe({ connection: 'main', tables: ['INVOICES'] });
    assert.deepEqual(JSON.parse(result.text.replace(', not null', '')), {
      tables: [
        {
          name: 'invoices',
          keys: 'primary key id',
          columns: ['id INTEGER', 'club_id INTEGER', 'total DECIMAL(12,2)'],
        },
      ],
      joins: [
        '"Stock Level".SKU = invoices.id (many-to-many)',
        'invoices.club_id = clubs.id (many-to-one)',
      ],
      metrics: ['billed over invoices (Before tax.): SUM(total)'],
      synonyms: ['"earnings" means the metric billed'],
    });
    assert.deepEqual((await describe({ tables: ['invoices'] }, 'fay')).goldenQueries, [
      'Best deal\n  SELECT MAX(margin) FROM invoices',
    ]);
    assert.deepEqual(await names({ tables: ['"Stock Level"'] }), ['"Stock Level"']);
  });

  await t.test('searches only what the caller sees', async () => {
    assert.deepEqual(await names({ search: 'club' }), ['clubs', 'crests', 'invoices']);
    assert.deepEqual(await names({ search: 'Teams?' }), ['clubs']);
    assert.deepEqual(await names({ search: 'margin' }, 'fay'), ['invoices']);
    const absent = await describe({ search: 'zebra' });
    assert.match(absent.note, /^No table matches/);
    assert.equal((await describe({ search: 'margin secret profit unlisted' })).text, absent.text);
  });

  await t.test('says what is wrong with an input', async () => {
    for (const [input, pattern] of [
      [{ tables: ['invoces'] }, /Did you mean "invoices"\?/],
      [{ tables: ['unlisted'] }, /There is no table "unlisted"/],
      [{ tables: [1] }, /list of names/],
      [{ tables: Array(101).fill('clubs') }, /at most 100/],
      [{ search: 'a '.repeat(33) }, /at most 32/],
      [{ connection: 'other' }, /Use "main"/],
      [{ table: 'clubs' }, /has no "table"/],
    ]) {
      const result = await describe(input);
      assert.ok(result.isError);
      assert.match(result.text, pattern);
    }
  });
});

test('one table among 900', async (t) => {
  const CAP = 4000;
  const numbered = (count, make) => Array.from({ length: count }, (_, i) => make(i));
  const table = (name, width) =>
    `CREATE TABLE ${name} (${numbered(width, (i) => `measure_${i} INTEGER`)});`;
  const db = await database(
    'sqlite',
    () => `BEGIN; ${numbered(900, (i) => table(`filler_with_a_rather_long_name_${i}`, 25)).join('')}
      ${table('filler_wide', 600)}
      CREATE TABLE zz_kayak_rentals (id INTEGER PRIMARY KEY, hours INTEGER); COMMIT;`,
  );
  const site = await startSite(t, {
    db,
    config: { chat: { 'explore-payload-char-cap': CAP } },
    tables: { zz_kayak_rentals: shared() },
    connection: {
      metadata: ['dbo.filler_* { chat-connector: query; tenant-shared: enabled }'],
      'metric "paddled"': { table: 'zz_kayak_rentals', sql: 'SUM(hours)' },
    },
  });
  async function describe(input) {
    const result = await site.call(site.as('ann'), 'describe_schema', input);
    assert.ok(result.text.length <= CAP, `${result.text.length} characters`);
    return result;
  }

  const found = await describe({ search: 'kayaks rented' });
  assert.deepEqual(found.tables.map(({ name }) => name), ['zz_kayak_rentals']);
  assert.ok(found.tables[0].columns.includes('hours INTEGER'));
  const { raw } = site.model.requests[0];
  assert.ok(Buffer.byteLength(raw) < 40_000, `${Buffer.byteLength(raw)} bytes`);
  assert.match(raw, /this is an index.*paddled over zz_kayak_rentals/);
  const unlisted = Number(/\((\d+) more not listed/.exec(raw)[1]);
  assert.equal(raw.match(/filler_/g).length + unlisted, 902);

  const all = await describe({});
  const unnamed = Number(/(\d+) table names/.exec(all.note)[1]);
  assert.equal(all.tables.length + all.otherTables.length + unnamed, 902);

  const wide = await describe({ tables: ['filler_wide'] });
  assert.equal(wide.tables[0].columns.length + Number(/(\d+) columns/.exec(wide.note)[1]), 600);
  const picked = await describe({ tables: ['filler_wide'], search: '599' });
  assert.deepEqual(picked.tables[0].columns, ['measure_599 INTEGER']);

  site.configure({ config: { model: { 'context-tokens': 8000, 'max-tokens': 1000 } } });
  assert.ok((await prompt(site, 'ann')).system.length < 8000);
});
