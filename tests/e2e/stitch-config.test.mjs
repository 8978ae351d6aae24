// The stitch section: what loads, what may chat, what the model is told, and a child that is down.
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';

import { createDatabase, startServer } from '../support/databases.mjs';
import { PAIR, check, connection, database, shop } from '../support/metadata.mjs';
import { SHARED } from '../support/queries.mjs';
import { MODES, assertRefused, waitFor } from '../support/responder.mjs';
import { createStitch, startStitch } from '../support/stitch.mjs';
import { buildFolder, output, run, temporaryFolder } from '../support/system.mjs';

const script = (name) => `CREATE TABLE ${name}_rows (${name}_ref INTEGER, ${name}_fact INTEGER);
  INSERT INTO ${name}_rows VALUES (1, 7);`;

async function childrenOn(engines) {
  const children = {};
  for (const [name, engine] of Object.entries(engines)) {
    const db = typeof engine === 'string' ? await createDatabase(engine) : engine;
    await db.run(script(name));
    children[name] = { db, tables: { [`${name}_rows`]: SHARED } };
  }
  return children;
}

const keyBetween = (a, b) => [a, b].map((name) => `${name}.${name}_rows.${name}_ref`);

async function health(front) {
  const { status, json } = await front.anonymous.get('/health');
  return [status, json.status];
}

describe('check', () => {
  const QUERIED = ['dbo.orders { chat-connector: query }'];
  const stitch = (names) =>
    `stitch { name = n description = d ${names.map((name) => `child "${name}" { role = r use-when = u }`).join(' ')} }`;

  async function checkStitch(connections, children, ...expected) {
    const db = await shop('sqlite');
    const text = connections.map((name) => connection(name, db, QUERIED)).join('');
    await check(connection('chat', db, PAIR) + text + stitch(children), ...expected);
  }

  test('takes two to five children', async () => {
    const six = [...'abcdef'];
    await checkStitch(['a'], ['a'], [/two to five connections, and has 1 child section;/]);
    await checkStitch(six, six, [/two to five connections, and has 6 child sections/]);
    await checkStitch(['a', 'b'], ['A', 'b'], [], [/there is no join key.*add-key/]);
  });

  test('wants a child for each connection with query tables, and no other', async () => {
    await checkStitch(['shop', 'b'], ['shoop', 'b'], [/"shoop": .*no such connection.*"shop"/]);
    await checkStitch(['a', 'b', 'c'], ['a', 'b'], [/"c" has query tables but is no child/]);
    await checkStitch(['a', 'b'], ['a', 'b', 'chat'], [/"chat": the connection has no query table/]);
  });
});

test('a skeleton takes keys, but no question until check finds nothing missing', async (t) => {
  const children = await childrenOn({ shop: 'sqlite', crm: 'sqlite' });
  const bare = { name: undefined, description: undefined, 'child "crm"': {} };
  const site = await startStitch(t, { children, keys: [keyBetween('shop', 'crm')], stitch: bare });
  const cgi = await site.addServer({ mode: 'cgi' });
  const id = await site.as('ann').create();
  assertRefused(await site.as('ann').send(id, 'Hello?'), 503, 'stitch-incomplete');
  assert.match((await site.admin('ask', '--user', 'ann', 'Hello?')).stderr, /is not finished/);

  const mends = [
    ['stitch: name', { name: 'company' }],
    ['stitch: description', { description: 'Everything.' }],
    ['stitch, child "crm": role', { 'child "crm"': { role: 'People.' } }],
    ['stitch, child "crm": use-when', { 'child "crm"': { 'use-when': 'Who?' } }],
  ];
  for (const [i, [, mend]] of mends.entries()) {
    const { status, stderr } = await site.admin('check');
    const missing = mends.slice(i).map(([what]) => what);
    assert.deepEqual([status, stderr.match(/(?<=^error: ).*(?= is missing)/gm)], [1, missing]);
    assertRefused(await cgi.as('ann').send(id, 'Hello?'), 503, 'stitch-incomplete');
    site.configure({ config: { stitch: mend } });
  }
  assert.deepEqual([await site.stored(), site.model.requests], [[], []]);
  site.model.script('Hello.');
  await cgi.as('ann').ask('Hello?', id);
});

test('the first request of five children holds pointers and keys, and no column', async (t) => {
  const children = await childrenOn({
    shop: 'postgresql',
    crm: 'mariadb',
    desk: 'sqlite',
    ads: 'sqlite',
    pay: 'sqlite',
  });
  children.shop.connection = {
    'metric "facts"': { table: 'shop_rows', sql: 'SUM(shop_fact)' },
    'golden "All facts"': { sql: 'SELECT shop_fact FROM shop_rows' },
  };
  children.pay.tables.pay_rows = {
    ...SHARED,
    'policy-read-deny': 'pay_ref',
    'policy-read-deny-exempt-roles': 'finance',
  };
  const site = await startStitch(t, {
    children,
    keys: [keyBetween('shop', 'crm'), keyBetween('shop', 'pay')],
    users: { bob: { roles: ['finance'] } },
  });
  const described = await site.call(site.as('ann'), 'describe_schema', { connection: 'shop' });
  const [first, second] = site.model.requests;
  assert.doesNotMatch(first.raw, /_ref|_fact/);
  const system = first.body.system.map(({ text }) => text).join('');
  for (const name of Object.keys(children)) {
    const pointer = `Database "${name}" \\(\\w+\\): The record of ${name}.\nUse it for: Questions on`;
    assert.equal(system.match(RegExp(pointer, 'g'))?.length, 1, system);
  }
  assert.match(system, /"company": All that the company knows/);
  assert.match(system, /- shop_rows in "shop" to crm_rows in "crm" \(many-to-one\)/);

  const toCrm = 'shop.shop_rows.shop_ref = crm.crm_rows.crm_ref (many-to-one)';
  assert.deepEqual(described.joinKeys, [toCrm]);
  assert.match(described.text, /shop_fact/);
  assert.doesNotMatch(second.raw, /(crm|desk|ads|pay)_fact|pay_rows/);

  const forFinance = await site.call(site.as('bob'), 'describe_schema', { connection: 'shop' });
  assert.deepEqual(forFinance.joinKeys, [toCrm, toCrm.replaceAll('crm', 'pay')]);
  assert.match(site.model.requests[2].raw, /to pay_rows in/);
  const unnamed = await site.call(site.as('ann'), 'describe_schema', {});
  assert.deepEqual([unnamed.isError, /Name the connection/.test(unnamed.text)], [true, true]);
});

test('a child that is down at start-up serves from its cached catalog', async (t) => {
  const server = await startServer('postgresql');
  t.after(() => server.stop());
  const crm = await createDatabase('postgresql', server);
  const children = await childrenOn({ shop: 'sqlite', crm });
  const site = await createStitch(t, { children, keys: [keyBetween('shop', 'crm')] });
  const state = join(site.folder, 'state');
  const read = (front, name) =>
    site.call(front.as('ann'), 'run_sql', {
      connection: name,
      sql: `SELECT ${name}_fact FROM ${name}_rows`,
    });
  await (await site.addServer({ mode: 'cgi' })).as('ann').create();
  await server.stop();

  const fronts = [];
  for (const mode of MODES) {
    for (const name of fs.readdirSync(state)) fs.utimesSync(join(state, name), 1e9, 1e9);
    const logged = site.logText().length;
    const front = await site.addServer({ mode });
    fronts.push(front);
    assert.deepEqual((await read(front, 'shop')).rows, [[7]], mode);
    const described = await site.call(front.as('ann'), 'describe_schema', { connection: 'crm' });
    assert.match(described.text, /crm_fact/);
    const refused = await read(front, 'crm');
    assert.deepEqual([refused.isError, /"crm"/.test(refused.text)], [true, true], refused.text);
    assert.deepEqual(await health(front), [200, 'degraded'], mode);
    assert.match(site.logText().slice(logged), /crm.*its cached catalog serves/, mode);
  }
  await waitFor('the log to name the child', () => /crm/.test(JSON.stringify(site.log({ event: 'health' }))));
  assert.ok(!site.logText().includes(server.address.password));
  for (const command of [['check'], ['stitch', 'verify']]) {
    const { status, stderr } = await site.admin(...command);
    assert.deepEqual([status, /^error: connection "crm": odbc/m.test(stderr)], [1, true], stderr);
  }

  // A catalog that was cached under another configuration may be of another database.
  site.configure({ config: { 'log-level': 'info' } });
  assertRefused(await fronts.at(-1).as('ann').get('/conversations'), 503, 'unavailable');

  await server.start();
  for (const front of fronts) {
    await waitFor('a worker to try loading again', async () => (await health(front))[1] === 'ok');
    assert.deepEqual((await read(front, 'crm')).rows, [[7]]);
  }
});

test('health fails once no child answers', async (t) => {
  const children = await childrenOn({ shop: 'sqlite', crm: 'sqlite' });
  const site = await startStitch(t, { children, mode: 'cgi' });
  assert.deepEqual(await health(site), [200, 'ok']);
  fs.rmSync(children.shop.db.name);
  assert.deepEqual(await health(site), [200, 'degraded']);
  fs.rmSync(children.crm.db.name);
  assert.equal((await health(site))[0], 503);
});

test('only a child is done without', async (t) => {
  const other = await database('sqlite', () => script('other'));
  const table = { ...SHARED, 'chat-connector': 'explore' };
  const site = await createStitch(t, {
    children: await childrenOn({ shop: 'sqlite', crm: 'sqlite' }),
    config: { 'connection "other"': { odbc: other.odbc, 'table "other_rows"': table } },
  });
  fs.mkdirSync(join(site.folder, 'state'));
  assert.equal((await site.admin('tools')).status, 0);
  fs.rmSync(other.name);
  assert.match((await site.admin('tools')).stderr, /^error: connection "other": odbc/m);
});

describe('init --demo --stitched', () => {
  const tablechat = join(buildFolder, 'tablechat');
  const init = (folder, env) => run(tablechat, ['init', folder, '--demo', '--stitched'], { env });

  test('checks its keys, which hold wherever the folder is moved', async () => {
    const folder = join(temporaryFolder('demo'), "a 'b; c");
    const { status, stdout, stderr } = await init(folder);
    assert.deepEqual([status, stderr], [0, '']);
    assert.match(stdout, /found on the other side: 90 of 96/);
    fs.renameSync(folder, `${folder}2`);
    const config = ['-c', `${folder}2/tablechat.conf`];
    const env = { ...process.env, ANTHROPIC_API_KEY: 'unused' };
    const checked = await run(tablechat, [...config, 'check'], { env });
    assert.deepEqual([checked.status, checked.stderr], [0, '']);
    assert.match(await output(tablechat, [...config, 'stitch', 'verify']), /^2 keys verified/m);
    const keyless = { env: { ...env, ANTHROPIC_API_KEY: undefined } };
    const answer = await output(tablechat, [...config, 'ask', 'Tickets by topic'], keyless);
    assert.match(answer, /delivery/);
  });

  test('makes nothing if a key cannot be checked, or a file is in the way', async () => {
    const folder = temporaryFolder('demo');
    const noDrivers = await init(folder, { ...process.env, ODBCSYSINI: temporaryFolder('odbc') });
    assert.match(noDrivers.stderr, /could not check the demo's join keys/);
    assert.deepEqual([noDrivers.status, fs.readdirSync(folder)], [1, []]);
    fs.writeFileSync(join(folder, 'keys.json'), 'mine');
    assert.match((await init(folder)).stderr, /keys.json already exists/);
    assert.deepEqual(fs.readdirSync(folder), ['keys.json']);
  });
});
