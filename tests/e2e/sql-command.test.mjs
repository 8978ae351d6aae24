// Queries in a terminal: `tablechat sql`, and what `tablechat ask` shows of the model's.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';

import { ENGINES } from '../support/databases.mjs';
import { createLeague } from '../support/league.mjs';
import { BY_YEAR, codes, drawIt, lastSeen, runSql } from '../support/queries.mjs';
import { buildFolder, run } from '../support/system.mjs';

const CLUBS = 'SELECT id, town, name FROM clubs ORDER BY id';

const sql = (site, ...args) => site.admin('sql', '--user', 'ann', ...args);

for (const engine of ENGINES) {
  test(`sql prints a table, JSON or CSV within the user's scope on ${engine}`, async (t) => {
    const config = { model: { 'api-key': undefined }, sql: { 'row-cap': 2, approval: 'required' } };
    const site = await createLeague(t, engine, { scoped: true, config });
    const table = await sql(site, CLUBS);
    assert.deepEqual([table.status, table.stderr], [0, '']);
    assert.deepEqual(table.stdout.split('\n'), [
      'id  town   name',
      '--  -----  ------',
      ' 1  Łódź   Otters',
      ' 2  Leeds  Herons',
      '(2 rows, truncated: there are more)',
      '',
    ]);
    const json = JSON.parse((await site.admin('sql', '--json', '--user', 'zoe', CLUBS)).stdout);
    assert.deepEqual([json.rows, json.truncated], [[[4, 'Leeds', 'Foxes']], false]);
    assert.equal(
      (await sql(site, '--csv', CLUBS)).stdout,
      'id,town,name\r\n1,Łódź,Otters\r\n2,Leeds,Herons\r\n3,LEEDS,Voles\r\n',
    );
    assert.equal(await site.db.count('conversations'), 0);
  });
}

test('sql takes a file as editors save it, and names each mistake', async (t) => {
  const config = { sql: { 'export-row-cap': 2 } };
  const site = await createLeague(t, 'sqlite', { scoped: true, config });
  const piped = (input) => {
    const args = ['sql', '--user', 'ann', '--csv', '-'];
    return run(join(buildFolder, 'tablechat'), args, { input, env: site.env });
  };
  const saved = '--Clubs\r\nSELECT COUNT(*) AS n\r\nFROM clubs;\r\n\r\n';
  for (const answer of [await piped(`\uFEFF${saved}`), await sql(site, '--csv', saved)]) {
    assert.equal(answer.stdout, 'n\r\n3\r\n', answer.stderr);
  }

  for (const [answer, status, message] of [
    [await piped(Buffer.from(`\uFEFF${saved}`, 'utf16le')), 1, /UTF-8/],
    [await piped(''), 1, /SELECT|empty/],
    [await sql(site, 'SELECT nmae FROM clubs'), 1, /nmae.*name/],
    [await sql(site, 'DELETE FROM clubs'), 1, /SELECT/],
    [await sql(site, '--csv', CLUBS), 1, /more than 2 rows.*export-row-cap/],
    [await sql(site, '--connection', 'shop', CLUBS), 1, /Use "main"/],
    [await site.admin('sql', '--user', 'nobody', CLUBS), 1, /nobody/],
    [await site.admin('sql', CLUBS), 1, /--user/],
    [await sql(site), 2, /argument is missing/],
    [await sql(site, '--json', '--csv', CLUBS), 2, /one of --json and --csv/],
  ]) {
    assert.deepEqual([answer.status, answer.stdout], [status, ''], String(message));
    assert.match(answer.stderr, message);
  }
});

test('sql prints warnings, and no cell steers the terminal', async (t) => {
  const site = await createLeague(t, 'sqlite');
  const none = 'SELECT name FROM clubs WHERE id = 9';
  assert.match((await sql(site, none)).stdout, /\(0 rows\)\nwarning: zero-rows: /);
  const csv = await sql(site, '--csv', none);
  assert.equal(csv.stdout, 'name\r\n');
  assert.match(csv.stderr, /^warning: zero-rows: /);
  const top = 'SELECT club_id, total FROM invoices ORDER BY total DESC LIMIT 2';
  const asked = await sql(site, '--json', '--question', 'Top 2 invoices per club', top);
  assert.ok(codes(JSON.parse(asked.stdout)).includes('missing-partition'));

  await site.db.insert('clubs', [{ id: 9, name: 'a\x1b[2J\nwarning: b' }]);
  const { stdout } = await sql(site, none);
  assert.ok(!stdout.includes('\x1b') && stdout.includes('\\nwarning: b\n(1 row)'), stdout);
});

test('ask shows the SQL and its rows beside the answer', async (t) => {
  const site = await createLeague(t, 'sqlite', { scoped: true });
  const ask = () => site.admin('ask', '--user', 'ann', 'What was billed?');
  site.model.script(runSql(BY_YEAR), drawIt({ type: 'bar', x: 'yr', y: ['total'] }), '145 in all.');
  const answer = await ask();
  assert.equal(answer.stdout, '145 in all.\n');
  assert.ok(answer.stderr.includes(`[sql] ${BY_YEAR}\n`));
  assert.match(answer.stderr, /^2024 +85(\.0+)?\n\(2 rows\)\n[^]*^\[chart\] .*Totals/m);

  const options = [{ label: '2023', description: 'Last year' }, { label: '2024' }];
  site.model.script({ tool: 'ask_user', input: { question: 'Which year?', options } });
  assert.equal((await ask()).stdout, 'Which year?\n- 2023: Last year\n- 2024\n');

  site.configure({ config: { sql: { approval: 'required' } } });
  site.model.script(runSql(BY_YEAR), 'It was not approved.');
  assert.ok((await ask()).stderr.includes(`[query] ${BY_YEAR}\n`));
  assert.match(lastSeen(site).reason, /no terminal/);
});
