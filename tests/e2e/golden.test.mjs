// The provider with no model.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';

import MarkdownIt from 'markdown-it';

import { ENGINES } from '../support/databases.mjs';
import { goldens, offered, startBooks } from '../support/books.mjs';

const JOINED = 'FROM invoices i JOIN clubs c ON c.id = i.club_id';
const NET = 'SUM(total - tax) AS net_revenue';
const QUESTIONS = {
  'Net revenue by period': `SELECT period, ${NET} FROM invoices GROUP BY period ORDER BY period`,
  'Gross revenue by club': `SELECT c.name, SUM(total) AS gross_revenue, COUNT(*) AS invoices
    ${JOINED} GROUP BY c.name ORDER BY 2 DESC`,
  'Net revenue by town': `SELECT c.town, ${NET} ${JOINED} GROUP BY c.town ORDER BY 1`,
  'Tax by club and period': `SELECT c.name, period, SUM(tax) AS tax ${JOINED}
    GROUP BY c.name, period ORDER BY 1, 2`,
  'Periods ranked by tax': 'SELECT period, SUM(tax) AS tax FROM invoices GROUP BY period ORDER BY 2',
  'How many clubs are there?': 'SELECT COUNT(*) AS clubs FROM clubs',
  'List the clubs': 'SELECT name FROM clubs ORDER BY name',
  'Invoices > 100': 'SELECT id, total FROM invoices WHERE total > 100 ORDER BY id',
  'Clubs in Paris': `SELECT name FROM clubs WHERE town = 'Paris'`,
  'Total margin': 'SELECT SUM(total - cost) AS margin FROM invoices',
};

function startGolden(t, { questions = QUESTIONS, config, ...options } = {}) {
  return startBooks(t, {
    connection: goldens(questions),
    config: { model: { provider: 'golden' }, ...config },
    ...options,
  });
}

/** Asks, and checks what holds for every answer. */
async function ask(site, question, { user = 'ann', id } = {}) {
  const answer = await site.as(user).ask(question, id);
  const said = answer.all('clarification')[0]?.question ?? answer.text;
  assert.match(said, /^No model is in use, so only prepared questions can be answered\.$/m);
  assert.deepEqual(site.model.requests, []);
  return answer;
}

const sqlOf = (answer) => answer.all('sql')[0]?.sql;
const chartOf = (answer) => answer.all('chart').map((c) => [c.type, c.x, c.y, c.series])[0];

for (const engine of ENGINES) {
  test(`answers from the caller's rows, with a chart where one suits, on ${engine}`, async (t) => {
    const site = await startGolden(t, { engine });
    const cases = {
      'Net revenue by period': [
        /3 rows.*net revenue is highest at 1000 \(2025-03\) and lowest at 10 \(2025-02\)/,
        ['line', 'period', ['net_revenue'], undefined],
      ],
      'Gross revenue by club': [
        /highest at 1260 \(Herons\) and lowest at 132 \(Otters\)/,
        ['bar', 'name', ['gross_revenue'], undefined],
      ],
      'Tax by club and period': [/200 \(Herons, 2025-03\)/, ['line', 'period', ['tax'], 'name']],
      'Periods ranked by tax': [/3 rows/, ['bar', 'period', ['tax'], undefined]],
      'How many clubs are there?': [/clubs: 2\./],
      'List the clubs': [/has 2 rows\.\n/],
      'Invoices > 100': [/has 2 rows\.\n/],
      'Clubs in Paris': [/No rows matched\.\n\nWarning: /],
    };
    for (const [question, [text, chart]] of Object.entries(cases)) {
      const answer = await ask(site, question);
      assert.equal(sqlOf(answer), QUESTIONS[question]);
      assert.equal(answer.all('result')[0].verified, true);
      assert.match(answer.text, text);
      assert.deepEqual(chartOf(answer), chart, question);
    }
    const other = await ask(site, 'Net revenue by period', { user: 'zoe' });
    assert.match(other.text, /period: 2025-01; net revenue: 8999\./);
    assert.equal(chartOf(other), undefined);
  });
}

test('sets case, punctuation and synonyms aside, and nothing else', async (t) => {
  const site = await startGolden(t);
  const same = {
    '  NET-revenue, by period?! ': 'Net revenue by period',
    'takings by team': 'Gross revenue by club',
    'net_revenue by city': 'Net revenue by town',
    'how many teams are there': 'How many clubs are there?',
    'invoices>100.': 'Invoices > 100',
  };
  for (const [typed, question] of Object.entries(same)) {
    assert.equal(sqlOf(await ask(site, typed)), QUESTIONS[question], typed);
  }
  const nearest = {
    'Net revenue by period in 2024': 'Net revenue by period',
    'Period by net revenue': 'Net revenue by period',
    'Invoices < 100': 'Invoices > 100',
    'Invoices > -100': 'Invoices > 100',
    'Clubs not in Paris': 'Clubs in Paris',
    '???': 'Net revenue by period',
  };
  for (const [typed, question] of Object.entries(nearest)) {
    const answer = await ask(site, typed);
    assert.deepEqual([sqlOf(answer), offered(answer)[0]], [undefined, question], typed);
    for (const label of offered(answer)) {
      assert.equal(sqlOf(await ask(site, label, { id: answer.conversationId })), QUESTIONS[label]);
    }
  }
});

test('answers the question that a choice of meanings completes', async (t) => {
  const site = await startGolden(t);
  const ann = site.as('ann');
  const { conversationId: id } = await ann.ask('revenue by area');
  assert.deepEqual(offered(await ann.ask('net revenue', id)), ['clubs.town', 'clubs.county']);
  assert.equal(sqlOf(await ask(site, 'clubs.town', { id })), QUESTIONS['Net revenue by town']);
  const next = await ask(site, 'Revenue by period', { id });
  assert.equal(sqlOf(next), QUESTIONS['Net revenue by period']);
  const onlyGross = await ask(site, 'Revenue by club', { id });
  assert.equal(sqlOf(onlyGross), undefined);
  assert.ok(offered(onlyGross).includes('Gross revenue by club'));
});

test('a golden question that is itself ambiguous is answered once it is chosen', async (t) => {
  const sql = QUESTIONS['Net revenue by period'];
  const site = await startGolden(t, { questions: { 'Revenue by period': sql } });
  const { conversationId: id } = await site.as('ann').ask('Revenue by period');
  assert.deepEqual(offered(await ask(site, 'gross_revenue', { id })), ['Revenue by period']);
  assert.equal(sqlOf(await ask(site, 'Revenue by period', { id })), sql);
});

test('neither /session nor an offer names a question that the caller cannot run', async (t) => {
  const site = await startGolden(t);
  const all = Object.keys(QUESTIONS);
  assert.deepEqual((await site.as('fay').read('/session')).goldenQuestions, all);
  const { model, connections, goldenQuestions } = await site.as('ann').read('/session');
  assert.deepEqual(model, { provider: 'golden', name: null, inUse: false });
  assert.deepEqual(connections, [{ name: 'main', description: 'The books of a league.' }]);
  assert.deepEqual(goldenQuestions, all.slice(0, -1));
  assert.ok(!offered(await ask(site, 'Total margin')).includes('Total margin'));
  assert.match((await ask(site, 'Total margin', { user: 'fay' })).text, /margin: 1016\./);
});

test('/session names no table that the caller may not read', async (t) => {
  const clubs = {
    'chat-connector': 'query',
    'tenant-filter': 'tenant',
    'policy-read-deny': ['id', 'tenant', 'name', 'town', 'county'],
    'policy-read-deny-exempt-roles': 'finance',
  };
  const site = await startGolden(t, { tables: { clubs } });
  const names = async (user) => (await site.as(user).read('/session')).tables.map(({ name }) => name);
  assert.deepEqual([await names('fay'), await names('ann')], [['clubs', 'invoices'], ['invoices']]);
});

test('says so when there are no golden questions', async (t) => {
  const answer = await ask(await startGolden(t, { questions: {} }), 'Anything?');
  assert.match(answer.text, /No prepared questions/);
});

test('row values render as text', async (t) => {
  const site = await startGolden(t);
  const markdown = new MarkdownIt({ html: true, linkify: true });
  const names = [
    '![a](http://a.example/b) <b>*c*</b> _d_ `e` ~~f~~',
    'www.example.com, a@example.com, //localhost &amp; \\*',
    'One\n\n# Two\n---',
  ];
  for (const name of names) {
    await site.db.run(`UPDATE clubs SET name = '${name}' WHERE id = 1`);
    const html = markdown.render((await ask(site, 'Gross revenue by club')).text);
    assert.deepEqual([...new Set(html.match(/(?<=<)\w+/g))], ['p']);
    assert.ok(html.includes(markdown.utils.escapeHtml(name.replaceAll('\n', ' '))), html);
  }
});

test('orders numbers that a double cannot tell apart, and counts ties', async (t) => {
  const sql = `SELECT period, 9007199254740992 + id / 4 AS big FROM invoices ORDER BY id`;
  const site = await startGolden(t, { questions: { Big: sql } });
  assert.match(
    (await ask(site, 'Big')).text,
    /highest at 9007199254740993 \(2025-03\) and lowest at 9007199254740992 \(2025-01, and 2 more\)/,
  );
});

test('claims nothing of rows that were cut off, and reads all that the user got', async (t) => {
  const site = await startGolden(t, { mode: 'cgi', config: { sql: { 'row-cap': 2 } } });
  const cut = await ask(site, 'Net revenue by period');
  assert.match(cut.text, /incomplete: it was cut off after 2 rows/);
  assert.doesNotMatch(cut.text, /highest/);
  assert.equal(chartOf(cut), undefined);

  await site.db.run(`UPDATE clubs SET name = name || '${'x'.repeat(190)}'`);
  site.configure({ config: { chat: { 'explore-payload-char-cap': 600 } } });
  const wide = await ask(site, 'Gross revenue by club');
  assert.match(wide.text, /has 2 rows\. .*highest at 1260 .* lowest at 132 /);
  assert.equal(chartOf(wide)[0], 'bar');
});

test('says that a query failed, or was not approved', async (t) => {
  const questions = { ...QUESTIONS, Overflow: 'SELECT SUM(9223372036854775807) AS n FROM clubs' };
  const site = await startGolden(t, { mode: 'cgi', questions });
  assert.match((await ask(site, 'Overflow')).text, /Its query failed/);

  site.configure({ config: { sql: { approval: 'required' } } });
  const ann = site.as('ann');
  for (const [approve, text] of [
    [false, /not approved, so it did not run.*Not \\\*now/],
    [true, /clubs: 2\./],
  ]) {
    const stream = await ann.open('How many clubs are there?');
    const { confirmationId } = await stream.until('confirmation');
    const path = `/conversations/${stream.conversationId}/confirmations/${confirmationId}`;
    await ann.post(path, { approve, reason: 'Not *now' });
    assert.match((await stream.finish()).text, text);
  }
});

test('leaves the chart out rather than pass max-tool-iterations', async (t) => {
  const site = await startGolden(t, { config: { chat: { 'max-tool-iterations': 2 } } });
  const answer = await ask(site, 'Net revenue by period');
  assert.match(answer.text, /3 rows/);
  assert.equal(chartOf(answer), undefined);
});

test('stands in for a missing key only with golden questions and no model section', async (t) => {
  const site = await startGolden(t, { mode: 'cgi' });
  const rest = readFileSync(site.configPath, 'utf8').replace(/^model \{[^}]*\}/m, '');
  const attempt = (text) => {
    writeFileSync(site.configPath, text);
    return site.admin('ask', '--user', 'ann', 'How many clubs are there?');
  };
  const fallen = await attempt(rest);
  assert.match(fallen.stdout, /clubs: 2\./);
  assert.match(fallen.stderr, /warning: model: there is no API key, so no model is in use/);
  assert.doesNotMatch((await attempt(`${rest} model { provider = golden }`)).stderr, /warning/);
  for (const text of [
    `${rest} model { provider = anthropic }`,
    `${rest} model { name = "another" }`,
    rest.replace(/^ {2}golden [^}]*\}/gm, ''),
  ]) {
    const { status, stderr } = await attempt(text);
    assert.equal(status, 1);
    assert.match(stderr, /error: model: api-key: there is no API key/);
  }
  writeFileSync(site.configPath, rest);
  const keyed = await site.addServer({ mode: 'cgi', env: { ANTHROPIC_API_KEY: 'unused' } });
  const { model } = await keyed.as('ann').read('/session');
  assert.deepEqual([model.provider, model.inUse], ['anthropic', true]);
});
