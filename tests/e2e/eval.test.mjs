// tablechat eval, with the stand-in playing good and bad answers.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { ENGINES, createDatabase } from '../support/databases.mjs';
import { createLeague } from '../support/league.mjs';
import { BY_YEAR, DIGITS, SHARED, codes, counting, runSql } from '../support/queries.mjs';
import { createStitch } from '../support/stitch.mjs';

const TOTAL = 'SELECT SUM(total) AS billed FROM invoices';
const FANNED_OUT = 'SELECT SUM(total) FROM invoices JOIN items ON items.invoice_id = invoices.id';
const REWRITTEN = `SELECT SUM(i.total) AS amount, i.yr AS period FROM (SELECT * FROM invoices) i
  GROUP BY i.yr ORDER BY 2`;

const goldens = (queries) =>
  Object.fromEntries(Object.entries(queries).map(([question, sql]) => [`golden "${question}"`, { sql }]));

function create(t, queries = {}, { engine = 'sqlite', tables, ...options } = {}) {
  return createLeague(t, engine, {
    scoped: true,
    script: DIGITS,
    tables: { digits: SHARED, ...tables },
    connection: goldens(queries),
    ...options,
  });
}

/** Has the model answer each question in turn with one query. */
const answerWith = (site, ...queries) => site.model.script(...queries.flatMap((sql) => [runSql(sql), 'Done.']));

const evaluate = (site, ...args) => site.admin('eval', '--user', 'ann', ...args);

async function report(site, ...args) {
  const { status, stdout, stderr } = await evaluate(site, '--json', ...args);
  assert.notEqual(stdout, '', stderr);
  return { status, stderr, ...JSON.parse(stdout) };
}

function save(site, contents) {
  const path = join(site.folder, 'questions.conf');
  writeFileSync(path, contents);
  return path;
}

const section = (question, sql) => `golden "${question}" {\n  sql = '${sql.replaceAll("'", "\\'")}'\n}\n`;

/** Each case is [expected SQL, the model's SQL, 'pass' or a pattern for the reason to fail]. */
async function assertVerdicts(site, cases, ...args) {
  answerWith(site, ...cases.map(([, sql]) => sql));
  const file = save(site, cases.map(([sql], i) => section(`Case ${i}`, sql)).join(''));
  const { questions } = await report(site, ...args, file);
  assert.equal(questions.length, cases.length);
  for (const [i, [, , wanted]] of cases.entries()) {
    const { verdict, reason } = questions[i];
    assert.equal(verdict, wanted === 'pass' ? 'pass' : 'fail', JSON.stringify(questions[i]));
    if (wanted !== 'pass') assert.match(reason, wanted);
  }
  return questions;
}

for (const engine of ENGINES) {
  test(`an equal query passes and a fanned-out one fails, on ${engine}`, async (t) => {
    const mean = 'SELECT ROUND(AVG(total), 2) FROM invoices';
    const site = await create(t, { 'By year': BY_YEAR, 'All billed': TOTAL, Mean: mean }, { engine });
    answerWith(site, REWRITTEN, FANNED_OUT, 'SELECT 1.0 * SUM(total) / COUNT(*) FROM invoices');
    const { status, version, passed, failed, usage, ms, questions } = await report(site);
    assert.deepEqual([status, version, passed, failed], [1, 1, 2, 1], JSON.stringify(questions));
    assert.deepEqual([usage.inputTokens, usage.outputTokens, questions[0].usage.inputTokens], [60, 30, 20]);
    assert.ok(Number.isInteger(ms) && ms >= questions[0].ms);
    const { verdict, sql, expectedSql, missing, extra } = questions[1];
    assert.deepEqual([verdict, sql, expectedSql], ['fail', FANNED_OUT, TOTAL]);
    assert.deepEqual([missing, extra].map(({ rows }) => rows.flat().map(Number)), [[145], [265]]);
    assert.deepEqual(codes(questions[1]), ['fan-out']);
  });
}

test('it shows progress, verdicts, differing rows, warnings, tokens and time', async (t) => {
  const site = await create(t, { 'By year': BY_YEAR, 'All billed': TOTAL }, { config: { chat: { 'daily-turn-cap': 1 } } });
  answerWith(site, REWRITTEN, FANNED_OUT);
  const { status, stdout, stderr } = await evaluate(site);
  assert.equal(status, 1);
  assert.equal(stderr, '[1/2] By year\n[2/2] All billed\n');
  assert.match(stdout, /^PASS By year \[20 tokens in \(0 cached\), 10 out, \d+\.\d s\]\nFAIL All billed /);
  assert.match(stdout, /expected: SELECT SUM.*\n {2}model: .*JOIN items.*\n {2}warning \(answer\): fan-out: /);
  assert.match(stdout, /1 missing row:\nbilled\n-+\n +145\b[^]*1 extra row:\n.*\n-+\n *265\b/);
  assert.match(stdout, /\n1 passed, 1 failed, 0 errors, 0 skipped; 40 tokens in .* 20 out, \d+\.\d s\n$/);
  answerWith(site, REWRITTEN, TOTAL);
  assert.equal((await evaluate(site)).status, 0);
});

test('the asked query is withheld from all that the model sees', async (t) => {
  const twin = 'select sum(i.total) as invoiced from invoices i';
  const site = await create(t, { 'All billed': TOTAL, 'The same again': twin, 'By year': BY_YEAR });
  const look = (input) => ({ tool: 'describe_schema', input });
  site.model.respond(({ toolResults }) => {
    if (toolResults.length > 0) return 'Done.';
    return { blocks: [look({ tables: ['invoices'] }), look({ search: 'billed invoices' }), runSql('SELECT SUM(total) FROM invoices')] };
  });
  const seen = (index) => {
    const { body, toolResults } = site.model.requests[2 * index + 1];
    const places = [JSON.stringify(body.system), toolResults[0].text, toolResults[1].text];
    return places.map((text) => [TOTAL, twin, BY_YEAR].filter((sql) => text.includes(sql)));
  };
  assert.equal((await report(site)).passed, 2);
  assert.deepEqual(seen(0), Array(3).fill([BY_YEAR]));
  assert.deepEqual(seen(2), Array(3).fill([TOTAL, twin]));
  assert.equal(JSON.parse(site.model.requests[1].toolResults[2].text).verified, false);

  await report(site, save(site, section('all billed?', TOTAL) + section('What came in?', TOTAL)));
  assert.deepEqual(seen(3), Array(3).fill([BY_YEAR]));
  assert.deepEqual(seen(4), Array(3).fill([TOTAL, twin, BY_YEAR]));
});

test('columns pair by their values, and rows as a multiset', async (t) => {
  const site = await create(t);
  const digits = (columns, more = '') => `SELECT ${columns} FROM digits ${more}`;
  const wide = Array(14).fill('NULL');
  const questions = await assertVerdicts(site, [
    [digits('d AS a, (d + 1) % 10 AS b'), digits('(d + 1) % 10 AS a, d AS b'), 'pass'],
    [digits('d, (d + 1) % 10'), digits('d, (d + 2) % 10'), /rows differ/],
    [digits(`${wide}, d, d`), digits(`d, 9 - d, ${wide}`), /rows differ/],
    ['SELECT yr FROM invoices', 'SELECT DISTINCT yr FROM invoices', /rows differ/],
    ['SELECT name FROM clubs', 'SELECT id, name FROM clubs', /2 columns, not 1/],
    ['SELECT id, name FROM clubs', 'SELECT name, id FROM clubs WHERE id <> 2', /rows differ/],
    [counting(2), `SELECT n + 100 FROM (${counting(2)}) t`, /rows differ/],
    ['SELECT NULL', "SELECT ''", /rows differ/],
    ['SELECT NULL', 'SELECT 0', /rows differ/],
    ["SELECT 'Leeds'", "SELECT 'LEEDS'", /rows differ/],
    [digits('d', 'WHERE d > 9'), digits('d', 'WHERE d < 0'), 'pass'],
  ]);
  assert.deepEqual([questions[5].missing.rows, questions[5].extra], [[[2, 'Herons']], undefined]);
  const { rows, rowCount, truncated } = questions[6].missing;
  assert.deepEqual([rows.length, rowCount, truncated], [20, 100, true]);
  assert.ok(questions.at(-1).warnings.some(({ about, code }) => about === 'expected' && code === 'zero-rows'));
});

test('row order counts only where the expected query orders, and not among ties', async (t) => {
  const invoices = (order) => `SELECT id, total FROM invoices ${order}`;
  const parity = (order) => `SELECT d, d % 2 FROM digits ORDER BY ${order}`;
  await assertVerdicts(await create(t), [
    [invoices(''), invoices('ORDER BY id DESC'), 'pass'],
    [`SELECT * FROM (${invoices('ORDER BY id')}) t`, invoices('ORDER BY id DESC'), 'pass'],
    [invoices('ORDER BY id'), invoices('ORDER BY id DESC'), /not in the expected order/],
    [invoices('ORDER BY total'), invoices('ORDER BY total, id'), 'pass'],
    [invoices('ORDER BY invoices.total'), invoices('ORDER BY total, id DESC'), 'pass'],
    [parity('d % 2'), parity('2, 1 DESC'), 'pass'],
    [parity('d % 2'), parity('2 DESC'), /order/],
    [invoices('ORDER BY -id'), invoices('ORDER BY id DESC'), 'pass'],
    [invoices('ORDER BY -id'), invoices('ORDER BY id'), /order/],
    ['SELECT 1 UNION SELECT 2 ORDER BY 1', 'SELECT 2 UNION ALL SELECT 1', /order/],
    ['SELECT d, 9 - d FROM digits ORDER BY 1', 'SELECT 9 - d, d FROM digits ORDER BY d', 'pass'],
  ]);
});

test('numbers are equal within a tolerance, but whole ones only exactly', async (t) => {
  const site = await create(t);
  const pairs = (...cases) => cases.map(([a, b, same]) => [`SELECT ${a}`, `SELECT ${b}`, same ? 'pass' : /rows differ/]);
  await assertVerdicts(site, pairs(
    ['0.3', '0.1 + 0.2', true],
    ['60', '60.0', true],
    ['33.33', '100.0 / 3', true],
    ['2024', "'2024'", true],
    ['0.3, 2 UNION ALL SELECT 0.1 + 0.2, 1', '0.1 + 0.2, 2 UNION ALL SELECT 0.3, 1', true],
    ['33.3', '100.0 / 3', false],
    ['1234567.89', '1234567.88', false],
    ['0.001', '0.004', false],
    ['1.0 / 250', '1 / 250', false],
    ['1.0 / 250', 'ROUND(1 / 250, 4)', false],
    ['2.0 / 100', '2.0 / 85', false],
    ['-0.09', '-0.094', false],
    ['0.02', '0.0203', true],
    ['-0.17', '-1.0 / 6', true],
    ['0.1', '0.104', true],
    ['0.0', '0.1 + 0.2 - 0.3', true],
    ['7', "'007'", false],
    ['9007199254740993', '9007199254740992', false],
  ));
  await assertVerdicts(site, pairs(['100.5', '101.2', true], ['100.5', '102.5', false], ['2023', '2024', false]), '--tolerance', '0.01');
  for (const bad of ['1', '-1', '1%', '0,01', 'nan', '']) {
    assert.equal((await evaluate(site, `--tolerance=${bad}`)).status, 2, bad);
  }
});

test('a date equals its midnight, and true equals 1', async (t) => {
  const day = "SELECT DATE '2024-03-01', TRUE";
  await assertVerdicts(await create(t, {}, { engine: 'postgresql' }), [
    [day, "SELECT TIMESTAMP '2024-03-01 00:00:00', 1", 'pass'],
    [day, "SELECT TIMESTAMP '2024-03-01 00:00:01', 1", /rows differ/],
  ]);
});

test('a result cut by a cap never passes', async (t) => {
  const first = 'SELECT d FROM digits WHERE d < 5';
  const site = await create(t, { All: 'SELECT d FROM digits', First: first }, { config: { sql: { 'row-cap': 5 } } });
  answerWith(site, 'SELECT d FROM digits');
  const { status, questions } = await report(site);
  assert.deepEqual([status, ...questions.map(({ verdict }) => verdict)], [1, 'error', 'fail']);
  assert.match(questions[0].reason, /cut at 5 rows by row-cap/);
  assert.match(questions[1].reason, /cut by a cap/);
  assert.equal(site.model.requests.length, 2, 'only the second question is worth asking');
});

test('on a stitch, a file names its connection, and the answer may be stitched', async (t) => {
  const child = async (table) => {
    const db = await createDatabase('sqlite');
    await db.run(`CREATE TABLE ${table} (id INTEGER PRIMARY KEY, logo BLOB); INSERT INTO ${table} VALUES (1, X'00');`);
    return { db, tables: { [table]: SHARED } };
  };
  const site = await createStitch(t, { children: { shop: await child('orders'), crm: await child('accounts') } });
  const file = save(site, section('Which orders?', 'SELECT id FROM orders') + section('Logos?', 'SELECT logo FROM orders'));
  assert.match((await evaluate(site, file)).stderr, /Name the connection: "shop" or "crm"[^]*--connection/);
  const parts = [{ name: 'o', connection: 'shop', sql: 'SELECT id FROM orders' }];
  site.model.script({ tool: 'run_stitched_sql', input: { parts, sql: 'SELECT id FROM o' } }, 'Done.');
  site.model.script({ tool: 'run_sql', input: { connection: 'crm', sql: 'SELECT logo FROM accounts' } }, 'Done.');
  const { status, questions } = await report(site, '--connection', 'shop', file);
  assert.deepEqual([status, questions[0].parts, codes(questions[1])], [0, parts, ['binary']]);
  site.configure({ config: { stitch: { description: undefined } } });
  const blocked = await evaluate(site, '--connection', 'shop', file);
  assert.deepEqual([blocked.status, blocked.stdout], [1, '']);
});

test('it runs held queries, approves no write and stores nothing', async (t) => {
  const site = await create(t, { 'All billed': TOTAL }, {
    tables: { clubs: { 'chat-connector': ['query', 'plan'], 'chat-plan-operations': ['update'] } },
    config: { sql: { approval: 'required' } },
  });
  const stored = async () => [...(await site.db.rows('SELECT id FROM conversations')), ...(await site.stored())];
  let meanwhile;
  site.model.script({ tool: 'plan_update_clubs', input: { rows: [{ id: 1, name: 'Moles' }] } }, runSql(TOTAL), async () => {
    meanwhile = await stored();
    return 'Done.';
  });
  const { status, stderr, questions } = await report(site);
  assert.equal(status, 0);
  assert.match(stderr, /queries run without approval/);
  assert.equal(JSON.parse(site.model.requests[1].toolResults[0].text).approved, false);
  assert.deepEqual(codes(questions[0]), ['write-denied']);
  assert.deepEqual(await site.db.column('SELECT name FROM clubs WHERE id = 1'), ['Otters']);
  assert.deepEqual([meanwhile, await stored()], [[], []]);
});

test('the last result is the answer, and a turn without one is no pass', async (t) => {
  const site = await create(t);
  const cases = [
    ['pass', /^null$/, runSql(FANNED_OUT), runSql(TOTAL), 'Done.'],
    ['fail', /rows differ/, runSql(TOTAL), runSql(FANNED_OUT), 'Done.'],
    ['fail', /no result/, 'It is 145.'],
    ['fail', /no result/, runSql('SELECT v FROM secrets'), 'Sorry.'],
    ['fail', /a question: Which year\?/, { tool: 'ask_user', input: { question: 'Which year?', options: [] } }],
    ['fail', /declined/, { text: 'No.', stop: 'refusal' }],
    ['error', /\S/, { status: 401 }],
  ];
  site.model.script(...cases.flatMap((each) => each.slice(2)));
  const { questions, errors } = await report(site, save(site, cases.map((_, i) => section(`Case ${i}`, TOTAL)).join('')));
  assert.deepEqual(questions.map(({ verdict }) => verdict), cases.map(([verdict]) => verdict));
  for (const [i, [, reason]] of cases.entries()) assert.match(String(questions[i].reason), reason);
  assert.equal(errors, 1);
});

test('it asks as the user, and a run that judges nothing is no success', async (t) => {
  const memos = 'SELECT memo FROM invoices';
  const invoices = { 'policy-read-deny': 'memo', 'policy-read-deny-exempt-roles': 'finance' };
  const site = await create(t, { Memos: memos, 'All billed': TOTAL }, { tables: { invoices } });
  answerWith(site, 'SELECT 145', 'SELECT 145');
  const { status, passed, skipped } = await report(site, '--connection', 'main');
  assert.deepEqual([status, passed, skipped], [0, 1, 1]);
  assert.deepEqual((await report(site, '--user', 'zoe')).questions[1].missing.rows.flat().map(Number), [900]);
  const inFile = await report(site, save(site, section('Notes', memos)));
  assert.deepEqual([inFile.status, inFile.errors], [1, 1]);
  const nobody = await site.admin('eval');
  assert.equal(nobody.status, 1);
  assert.match(nobody.stdout, /ERROR All billed.*\n.*--user/);

  for (const [changes, cause, ...args] of [
    [{}, /no such connection/, '--connection', 'other'],
    [{ connection: { 'golden "All billed"': undefined } }, /none of the questions/],
    [{ connection: { 'golden "Memos"': undefined } }, /no golden question/],
    [{ connection: goldens({ Billed: TOTAL }), config: { model: { provider: 'golden' } } }, /no model is in use/],
  ]) {
    site.configure(changes);
    const refused = await evaluate(site, ...args);
    assert.equal(refused.status, 1);
    assert.match(refused.stderr, cause);
  }
});

test('a file of questions loads as it was saved, or names the cause', async (t) => {
  const site = await create(t, { 'By year': BY_YEAR });
  const question = 'Who is in Łódź?';
  const sql = "SELECT name\n  FROM clubs WHERE town = 'Łódź'";
  const clean = section(question, sql);
  site.model.respond(({ toolResults }) => (toolResults.length > 0 ? 'Done.' : runSql("SELECT 'Otters'")));
  for (const text of [clean, `\uFEFF${clean.replaceAll('\n', '\r\n')}`, `# Ours\n\n${clean.trim()}`]) {
    const { questions } = await report(site, save(site, text));
    assert.deepEqual(questions.map((each) => [each.question, each.expectedSql, each.verdict]), [[question, sql, 'pass']]);
    assert.equal(site.model.requests.at(-2).question, question);
  }
  site.model.reset();
  for (const [contents, cause] of [
    [Buffer.from(`\uFEFF${clean}`, 'utf16le'), /could not read the questions: it is UTF-16/],
    [Buffer.from(section('Café', TOTAL), 'latin1'), /line 1 holds a byte that is not UTF-8/],
    ['', /holds no question/],
    [clean.slice(0, -3), /questions\.conf:1: .*cut short/],
    [clean + clean, /questions\.conf:5: .*duplicate/],
    ['golden "No SQL" { }', /questions\.conf:1: .*sql/],
    [`${clean}pool-size = 2`, /questions\.conf:5: pool-size does not belong/],
    ['question,sql\nHow many?,SELECT 1\n', /holds sections such as: golden/],
  ]) {
    const { status, stderr } = await evaluate(site, save(site, contents));
    assert.equal(status, 1);
    assert.match(stderr, cause);
  }
  assert.match((await evaluate(site, join(site.folder, 'absent'))).stderr, /absent: could not read the questions/);
});
