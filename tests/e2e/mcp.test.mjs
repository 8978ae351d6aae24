// POST /mcp, through the official clients of both eras and by hand.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import http from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';

import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';

import { createDatabase } from '../support/databases.mjs';
import { png } from '../support/images.mjs';
import { codes, counting, reconfigure, startLeague } from '../support/queries.mjs';
import { assertRefused, gate, waitFor } from '../support/responder.mjs';
import { TENANT_QUERY, startStitch } from '../support/stitch.mjs';
import { output, sourceFolder } from '../support/system.mjs';

const CURRENT = '2026-07-28';
const VERSION_KEY = 'io.modelcontextprotocol/protocolVersion';
const META = { [VERSION_KEY]: CURRENT, 'io.modelcontextprotocol/clientCapabilities': {} };
const CLUBS = { sql: 'SELECT name FROM clubs ORDER BY id' };
const CREST = png(2, 2);

const LEAGUE = {
  script: `CREATE TABLE crests (id INTEGER PRIMARY KEY, tenant INTEGER, image BLOB);
    INSERT INTO crests VALUES (1, 1, X'${CREST.toString('hex')}');`,
  users: { drifter: {}, fay: { tenant: '1', roles: ['finance'] } },
  tables: {
    clubs: { 'chat-connector': ['explore', 'query', 'plan'], 'chat-plan-operations': ['update'] },
    invoices: { 'policy-read-deny': 'memo', 'policy-read-deny-exempt-roles': 'finance' },
    crests: {
      'chat-connector': 'media',
      'chat-media-column': 'image',
      'chat-media-vision': 'enabled',
      'tenant-filter': 'tenant',
    },
  },
};

async function connect(t, user, sdk = { Client, StreamableHTTPClientTransport }, options = {}) {
  const client = new sdk.Client({ name: 'test', version: '1' }, options);
  const requestInit = { headers: user.headers };
  await client.connect(new sdk.StreamableHTTPClientTransport(new URL(`${user.url}/mcp`), { requestInit }));
  t.after(() => client.close());
  return client;
}

const toolNames = async (client) => (await client.listTools()).tools.map(({ name }) => name);

/** Gives `{text, isError}`, with the result's JSON if it is no error. */
async function call(client, name, input) {
  const { content, isError } = await client.callTool({ name, arguments: input });
  const [{ text }] = content;
  return { text, isError, ...(isError ? {} : JSON.parse(text)) };
}

const message = (method, params, id = 1) => ({ jsonrpc: '2.0', id, method, params });
const previous = (user, method, params, headers) => user.post('/mcp', message(method, params), headers);

function current(user, method, params = {}, headers = {}) {
  const mirrored = { 'mcp-protocol-version': CURRENT, 'mcp-method': method, 'mcp-name': params.name };
  return user.post('/mcp', message(method, { _meta: META, ...params }), { ...mirrored, ...headers });
}

function assertError(reply, status, code) {
  assert.deepEqual([reply.status, reply.json?.error?.code], [status, code], reply.text);
  assert.match(reply.json.error.message, /\S/);
}

async function assertTenantsApart(t, server, sdk, options) {
  const ann = await connect(t, server.as('ann'), sdk, options);
  const zoe = await connect(t, server.as('zoe'), sdk, options);
  assert.deepEqual(await toolNames(ann), ['explore_clubs', 'media_crests', 'run_sql', 'describe_schema']);
  assert.deepEqual((await call(ann, 'run_sql', CLUBS)).rows, [['Otters'], ['Herons'], ['Voles']]);
  assert.deepEqual((await call(zoe, 'run_sql', CLUBS)).rows, [['Foxes']]);
  assert.deepEqual((await call(zoe, 'explore_clubs', { columns: ['name'] })).rows, [{ name: 'Foxes' }]);
  return ann;
}

test('MCP', async (t) => {
  const site = await startLeague(t, 'sqlite', LEAGUE);
  const ann = site.as('ann');
  const client = await connect(t, ann);

  await t.test('the official client lists and calls, and tenants get their own rows', async (t) => {
    await assertTenantsApart(t, site);
    await assertTenantsApart(t, await site.addServer({ mode: 'cgi' }));
    assert.deepEqual(await site.db.rows('SELECT id FROM conversations'), []);
    assert.equal(site.model.requests.length, 0);
    await site.logged({ event: 'tool', user: 'zoe', tenant: 2, tool: 'run_sql', rows: 1 });
  });

  const skip = parseInt(process.versions.node) < 20 && 'this client needs Node.js 20';
  await t.test('so does the official client of the current era', { skip }, async (t) => {
    const sdk = await import('@modelcontextprotocol/client');
    const pinned = await assertTenantsApart(t, site, sdk, { versionNegotiation: { mode: { pin: CURRENT } } });
    assert.equal(pinned.getNegotiatedProtocolVersion(), CURRENT);
    assert.match(pinned.getInstructions(), /Table clubs/);
  });

  await t.test('the gate, roles and warnings are those of the chat', async (t) => {
    for (const sql of ['SELECT v FROM secrets', 'DELETE FROM clubs', 'SELECT memo FROM invoices']) {
      const refused = await call(client, 'run_sql', { sql });
      assert.equal(refused.isError, true, sql);
      assert.equal(refused.text, (await site.call(ann, 'run_sql', { sql })).text);
    }
    const fay = await connect(t, site.as('fay'));
    assert.equal((await call(fay, 'run_sql', { sql: 'SELECT memo FROM invoices' })).rowCount, 3);
    const sql = 'SELECT SUM(total) FROM invoices JOIN items ON items.invoice_id = invoices.id';
    const { warnings } = await call(client, 'run_sql', { sql });
    assert.deepEqual(codes({ warnings }), ['fan-out']);
    assert.deepEqual(warnings, (await site.call(ann, 'run_sql', { sql })).warnings);
    assert.equal((await call(client, 'run_sql', { query: 'SELECT 1' })).isError, true);
    assert.equal((await call(client, 'explore_clubs')).rows.length, 3);
  });

  await t.test('a cut result says so, and claims no user who sees the rest', async () => {
    const cut = await call(client, 'run_sql', { sql: counting(4, `, '${'x'.repeat(40)}' AS pad`) });
    assert.equal(cut.truncated, true);
    assert.match(cut.note, /row cap stopped it.*only the first \d+ of the 1000 rows, because/);
  });

  await t.test('a client learns the schema and dialect, with or without instructions', async () => {
    const instructions = client.getInstructions();
    assert.match(instructions, /dialect is SQLite[^]*Table invoices[^]*Joins:/);
    assert.doesNotMatch(instructions, /make_chart|ask_user|user sees|memo|secrets/);
    const { tools } = await client.listTools();
    const { description } = tools.find(({ name }) => name === 'run_sql');
    assert.match(description, /describe_schema[^]*"main" is SQLite[^]*strftime/);
    assert.doesNotMatch(JSON.stringify(tools), /shows the user|is shown/);
    assert.ok(tools.every(({ annotations }) => annotations.readOnlyHint));
    assert.match((await call(client, 'describe_schema')).text, /invoices/);
    assert.match((await call(client, 'describe_schema', { tables: ['clubs'] })).text, /town/);
  });

  await t.test('an image arrives as one, within the tenant', async (t) => {
    const view = { name: 'media_crests', arguments: { view_image_id: 1 } };
    const { content } = await client.callTool(view);
    assert.deepEqual(content[1], { type: 'image', mimeType: 'image/png', data: CREST.toString('base64') });
    const other = await (await connect(t, site.as('zoe'))).callTool(view);
    assert.deepEqual([other.isError, other.content.length], [true, 1]);
  });

  await t.test('a tool that needs a person cannot be called by name either', async () => {
    const { tools } = JSON.parse((await site.admin('tools', '--user', 'ann')).stdout);
    for (const name of ['plan_update_clubs', 'make_chart', 'ask_user']) {
      assert.ok(tools.some((tool) => tool.name === name), `the chat has ${name}`);
      await assert.rejects(client.callTool({ name, arguments: {} }), { code: -32602 });
    }
  });

  await t.test('identity, origin and size are checked as on other routes', async () => {
    assertRefused(await previous(site.anonymous, 'tools/list'), 401, 'unauthenticated');
    assertRefused(await previous(site.as('drifter'), 'tools/list'), 403, 'denied');
    assertRefused(await previous(ann, 'ping', {}, { origin: 'https://other.example' }), 403, 'denied');
    assert.equal((await previous(ann, 'ping', {}, { origin: site.origin })).status, 200);
    assertRefused(await previous(ann, 'ping', { pad: 'x'.repeat(2 ** 20) }), 413, 'too-large');
    for (const reply of [await ann.get('/mcp'), await ann.delete('/mcp')]) {
      assertRefused(reply, 405, 'method-not-allowed');
      assert.equal(reply.headers.allow, 'POST');
    }
  });

  await t.test('a malformed envelope gets its own error', async () => {
    assertError(await previous(ann, 'ping', {}, { accept: 'text/html' }), 406, -32600);
    assertError(await previous(ann, 'ping', {}, { 'content-type': 'text/plain' }), 415, -32600);
    const charset = { 'content-type': 'Application/JSON; charset=utf-8', accept: '*/*;q=0.8' };
    assert.equal((await previous(ann, 'ping', {}, charset)).status, 200);
    for (const body of ['', '{"jsonrpc":', '{} x']) {
      assertError(await ann.request('POST', '/mcp', { body }), 400, -32700);
    }
    for (const json of [{}, message('ping', {}, null), message('ping', {}, 1.5), message(7, {}, {})]) {
      const reply = await ann.post('/mcp', json);
      assertError(reply, 400, -32600);
      assert.equal('id' in reply.json, false);
    }
    for (const id of [0, '0', '']) {
      assert.deepEqual((await ann.post('/mcp', message('ping', {}, id))).json, { jsonrpc: '2.0', id, result: {} });
    }
  });

  await t.test('the previous era', async () => {
    const agreed = async (protocolVersion) => {
      const { json, headers } = await previous(ann, 'initialize', { protocolVersion });
      assert.equal(headers['mcp-session-id'], undefined);
      return json.result.protocolVersion;
    };
    for (const version of ['2025-03-26', '2025-06-18']) assert.equal(await agreed(version), version);
    for (const version of ['2024-11-05', CURRENT]) assert.equal(await agreed(version), '2025-11-25');
    const noted = await ann.post('/mcp', { jsonrpc: '2.0', method: 'notifications/anything' });
    assert.deepEqual([noted.status, noted.text], [202, '']);
    assert.deepEqual(Object.keys((await previous(ann, 'tools/list')).json.result), ['tools']);
    assertError(await previous(ann, 'resources/list'), 200, -32601);
    assertError(await previous(ann, 'server/discover'), 200, -32601);
    assertError(await previous(ann, 'tools/list', { cursor: 'x' }), 200, -32602);
    assertError(await previous(ann, 'tools/list', []), 200, -32602);
    assertError(await previous(ann, 'tools/call', { name: 'run_sql', arguments: [] }), 200, -32602);
    assertError(await previous(ann, 'ping', {}, { 'mcp-protocol-version': '1999-01-01' }), 400, -32600);
  });

  await t.test('only 2025-03-26 has batches', async () => {
    const note = { jsonrpc: '2.0', method: 'notifications/initialized' };
    const batch = [message('tools/call', { name: 'run_sql', arguments: CLUBS }), note, message('x', {}, 2), 7];
    const { json } = await ann.post('/mcp', batch);
    assert.deepEqual(json.map(({ id, error }) => [id, error?.code]), [[1, undefined], [2, -32601], [undefined, -32600]]);
    assert.match(json[0].result.content[0].text, /Otters/);
    assert.equal((await ann.post('/mcp', [note])).status, 202);
    assertError(await ann.post('/mcp', batch, { 'mcp-protocol-version': '2025-06-18' }), 400, -32600);
    for (const count of [0, 17]) assertError(await ann.post('/mcp', Array(count).fill(note)), 400, -32600);
  });

  await t.test('the current era', async () => {
    for (const method of ['server/discover', 'tools/list']) {
      const { result } = (await current(ann, method)).json;
      assert.deepEqual([result.resultType, result.cacheScope, result.ttlMs], ['complete', 'private', 60000]);
      assert.equal(result._meta['io.modelcontextprotocol/serverInfo'].name, 'tablechat');
    }
    const bad = { name: 'run_sql', arguments: { sql: 'DROP TABLE clubs' } };
    const { result } = (await current(ann, 'tools/call', bad, { 'mcp-name': `=?base64?${btoa('run_sql')}?=` })).json;
    assert.deepEqual([result.resultType, result.isError], ['complete', true]);
    for (const header of ['mcp-protocol-version', 'mcp-method', 'mcp-name']) {
      for (const value of [undefined, 'other', '=?base64?!?=']) {
        assertError(await current(ann, 'tools/call', bad, { [header]: value }), 400, -32020);
      }
    }
    for (const _meta of [undefined, { [VERSION_KEY]: CURRENT }]) {
      assertError(await current(ann, 'tools/list', { _meta }), 400, -32602);
    }
    const _meta = { ...META, [VERSION_KEY]: '2099-01-01' };
    const future = await current(ann, 'tools/list', { _meta }, { 'mcp-protocol-version': '2099-01-01' });
    assertError(future, 400, -32022);
    assert.deepEqual(future.json.error.data, {
      supported: [CURRENT, '2025-11-25', '2025-06-18', '2025-03-26'],
      requested: '2099-01-01',
    });
    for (const method of ['initialize', 'ping']) assertError(await current(ann, method), 404, -32601);
    assertError(await current(ann, 'tools/call', { name: 'nothing' }), 400, -32602);
  });

  await t.test('a plug-in reads, but is offered no write and can propose none', async (t) => {
    const path = join(site.folder, 'probe.so');
    const source = join(sourceFolder, 'tests/support/probe-plugin.c');
    await output('cc', ['-shared', '-fPIC', `-I${join(sourceFolder, 'src')}`, '-o', path, source]);
    const server = await reconfigure(site, { config: { 'plugin "probe"': { path } } });
    const probing = await connect(t, server.as('ann'));
    const offered = (tools) => tools.find(({ name }) => /^p\d+_clubs$/.test(name));
    const inChat = offered(JSON.parse((await site.admin('tools', '--user', 'ann')).stdout).tools);
    const here = offered((await probing.listTools()).tools);
    assert.match(inChat.description, /read=1,0 update=1/);
    assert.match(here.description, /read=1,0 update=0/);
    assert.equal(here.annotations, undefined);
    assert.deepEqual((await call(probing, here.name, { table: 'clubs', explain: true, read: { columns: ['id'] } })).rows, [{ id: 1 }, { id: 2 }, { id: 3 }]);
    const refused = await call(probing, here.name, { table: 'clubs', explain: true, op: 'update', propose: { rows: [{ id: 1, name: 'Moles' }] } });
    assert.equal(refused.isError, true);
    assert.match(refused.text, /needs a person's approval/);
    assert.deepEqual(await site.db.column('SELECT name FROM clubs WHERE id = 1'), ['Otters']);
    site.configure({ config: { 'plugin "probe"': undefined } });
  });

  await t.test('a call and an answer share the caps on streams', async () => {
    site.configure({ config: { chat: { 'max-streams-per-user': 1 }, sql: { timeout: 600 } } });
    // Before a response has begun, lighttpd does not always pass on that a client has left.
    const server = await site.addServer({ setup: 'nginx' });
    const [busy, zoe] = [server.as('ann'), server.as('zoe')];
    const look = (user) => previous(user, 'tools/call', { name: 'run_sql', arguments: CLUBS });
    const held = gate();
    site.model.script({ text: [held, 'Done.'] });
    const stream = await busy.open('Take your time.');
    assertRefused(await look(busy), 503, 'too-many-streams');
    assert.equal((await look(zoe)).status, 200);
    held.open();
    await stream.finish();

    const sql = `SELECT SUM(n) FROM (${counting(10).replace('ORDER BY 1', '')}) AS numbers`;
    const body = JSON.stringify(message('tools/call', { name: 'run_sql', arguments: { sql } }));
    const headers = { ...busy.headers, 'content-type': 'application/json' };
    const slow = http.request(`${busy.url}/mcp`, { method: 'POST', headers, agent: false });
    slow.on('error', () => {}).end(body);
    await waitFor('the call to hold its place', () => readdirSync(join(site.folder, 'state')).some((name) => name.startsWith('user-')));
    assertRefused(await busy.send(await busy.create(), 'Hello?'), 503, 'too-many-streams');
    slow.destroy();
    await waitFor('the place to be free', async () => (await look(busy)).status === 200);
  });

  await t.test('a client in a page of a listed origin may send every header that it needs', async () => {
    const origin = 'https://app.example';
    const server = await reconfigure(site, { config: { auth: { 'allowed-origins': [origin] } } });
    const user = server.as('ann');
    const needed = ['content-type', 'mcp-protocol-version', 'mcp-method', 'mcp-name'];
    const asking = { origin, 'access-control-request-method': 'POST', 'access-control-request-headers': String(needed) };
    const { headers } = await user.request('OPTIONS', '/mcp', { headers: asking });
    const allowed = headers['access-control-allow-headers'].toLowerCase().split(', ');
    assert.deepEqual(needed.filter((name) => !allowed.includes(name)), []);
    const reply = await current(user, 'tools/call', { name: 'run_sql', arguments: CLUBS }, { origin });
    assert.deepEqual([reply.json.result.isError, reply.headers['access-control-allow-origin']], [false, origin]);
  });

  await t.test('with approval = required there is no SQL', async (t) => {
    const server = await reconfigure(site, { config: { sql: { approval: 'required' } } });
    const held = await connect(t, server.as('ann'));
    assert.deepEqual(await toolNames(held), ['explore_clubs', 'media_crests', 'describe_schema']);
    assert.doesNotMatch(held.getInstructions(), /run_sql/);
    await assert.rejects(held.callTool({ name: 'run_sql', arguments: CLUBS }), { code: -32602 });
  });
});

test('MCP on a stitch', async (t) => {
  const [shop, crm] = [await createDatabase('sqlite'), await createDatabase('sqlite')];
  await shop.run(`CREATE TABLE orders (id INTEGER PRIMARY KEY, tenant_id TEXT, account_id INTEGER);
    INSERT INTO orders VALUES (1, 'acme', 7), (2, 'zenith', 8);`);
  await crm.run(`CREATE TABLE accounts (id INTEGER PRIMARY KEY, tenant_id TEXT, name TEXT);
    INSERT INTO accounts VALUES (7, 'acme', 'Otters'), (8, 'zenith', 'Foxes');`);
  const site = await startStitch(t, {
    mode: 'cgi',
    children: {
      shop: { db: shop, tables: { orders: TENANT_QUERY } },
      crm: { db: crm, tables: { accounts: TENANT_QUERY } },
    },
    keys: [['shop.orders.account_id', 'crm.accounts.id']],
  });
  const ann = site.as('ann');
  const client = await connect(t, ann);
  const joined = {
    parts: [
      { name: 'o', connection: 'shop', sql: 'SELECT id, account_id FROM orders' },
      { name: 'a', connection: 'crm', sql: 'SELECT id, name FROM accounts' },
    ],
    sql: 'SELECT o.id, a.name FROM o JOIN a ON a.id = o.account_id',
  };
  assert.deepEqual((await call(client, 'run_stitched_sql', joined)).rows, [[1, 'Otters']]);
  assert.match(client.getInstructions(), /The record of crm/);
  assert.match((await client.listTools()).tools[0].description, /"shop" is SQLite\. .*"crm" is SQLite/);

  site.configure({ config: { sql: { approval: 'required' } } });
  assert.deepEqual(await toolNames(client), ['describe_schema']);
  await assert.rejects(client.callTool({ name: 'run_stitched_sql', arguments: joined }), { code: -32602 });

  site.configure({ config: { sql: undefined, stitch: { description: undefined } } });
  for (const reply of [
    await previous(ann, 'initialize', { protocolVersion: '2025-11-25' }),
    await previous(ann, 'tools/list'),
    await previous(ann, 'tools/call', { name: 'run_stitched_sql', arguments: joined }),
    await current(ann, 'server/discover'),
  ]) {
    assertRefused(reply, 503, 'stitch-incomplete');
  }
});
