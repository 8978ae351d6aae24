// Custom connectors, built as their authors would: against the installed header alone.
import assert from 'node:assert/strict';
import { randomBytes, randomUUID } from 'node:crypto';
import { readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';

import { ENGINES } from '../support/databases.mjs';
import { startOrders, toolsOf } from '../support/orders.mjs';
import { MODES, assertRefused } from '../support/responder.mjs';
import { buildFolder, output, sourceFolder, temporaryFolder } from '../support/system.mjs';

const GENERIC = "The tool failed. The server's log says why.";
const STRICT = ['-std=c99', '-pedantic', '-Wall', '-Wextra', '-Werror', '-fvisibility=hidden'];

// install-data builds no program, so it cannot disturb the tests that run beside this one.
const stage = temporaryFolder('stage');
const env = { PATH: process.env.PATH, TMPDIR: stage };
await output('make', ['-s', '-C', buildFolder, 'install-data', `DESTDIR=${stage}`], { env });
const files = readdirSync(stage, { recursive: true }).map((name) => join(stage, name));
const installed = (ending) => files.find((path) => path.endsWith(ending));
const cflags = await output('pkg-config', ['--cflags', '--libs', 'tablechat'], {
  env: {
    ...env,
    PKG_CONFIG_LIBDIR: dirname(installed('/pkgconfig/tablechat.pc')),
    PKG_CONFIG_SYSROOT_DIR: stage,
    PKG_CONFIG_ALLOW_SYSTEM_CFLAGS: '1',
  },
});

async function compile(source, flags = []) {
  const path = join(stage, `${randomUUID()}.so`);
  const args = ['-shared', '-fPIC', ...STRICT, ...cflags.trim().split(/\s+/), ...flags];
  await output('cc', [...args, '-o', path, source], { env });
  return path;
}

/** Builds the probe with its PROBE_ macros set to the given strings and numbers. */
function buildProbe(macros = {}) {
  const flags = Object.entries(macros).map(([key, value]) => `-DPROBE_${key}=${JSON.stringify(value)}`);
  return compile(join(sourceFolder, 'tests/support/probe-plugin.c'), flags);
}

const example = await compile(installed('/tablechat/plugin/cancel.c'));
const probe = await buildProbe();
const plugin = (name, path) => ({ [`plugin "${name}"`]: { path } });

/** Fay is in finance. The responder starts after `changes` are made. */
async function start(t, path, { engine, mode, ...changes } = {}) {
  const site = await startOrders(t, { engine, mode: 'cgi' });
  site.configure({
    users: { fay: { tenant: 'acme', roles: ['finance'] } },
    config: plugin('mine', path),
  });
  site.configure(changes);
  return mode === 'cgi' ? site : Object.assign(site, await site.addServer());
}

/** Has the model make a call that parks. Gives the stream, and a way to decide and get the result. */
async function propose(site, tool, input) {
  const ann = site.as('ann');
  site.model.script({ tool, input }, 'Noted.');
  const stream = await ann.open('Please do.');
  const { confirmationId } = await stream.until('confirmation');
  const path = `/conversations/${stream.conversationId}/confirmations/${confirmationId}`;
  const settle = async (decision) => {
    assert.equal((await ann.post(path, decision)).status, 200);
    await stream.finish();
    return site.model.requests.at(-1).toolResults[0];
  };
  return { stream, settle };
}

async function errorOf(site, user, tool, input) {
  const { isError, text } = await site.call(site.as(user), tool, input);
  assert.equal(isError, true, text);
  return text;
}

async function checkFails(site, ...patterns) {
  const { status, stderr } = await site.admin('check');
  assert.equal(status, 1, stderr);
  for (const pattern of patterns) assert.match(stderr, pattern);
}

const statuses = (site) => site.db.column('SELECT status FROM orders ORDER BY id');
const TOTAL_FOR_FINANCE = { 'policy-read-deny': 'total', 'policy-read-deny-exempt-roles': 'finance' };

for (const [engine, mode] of [...ENGINES.map((each) => [each, 'fastcgi']), ['sqlite', 'cgi']]) {
  test(`the example cancels an order once approved, on ${engine} under ${mode}`, async (t) => {
    const site = await start(t, example, { engine, mode });
    await site.db.run("UPDATE orders SET status = 'processing' WHERE id > 1");
    const refusals = [
      [{ id: 1 }, 'That order is no longer being processed.'],
      [{ id: 3 }, 'There is no such order.'],
      [{ id: 99 }, 'There is no such order.'],
      [{ id: '2' }, '"id" must be the number of an order.'],
      [{}, '"id" must be the number of an order.'],
    ];
    for (const [input, message] of refusals) {
      assert.equal(await errorOf(site, 'ann', 'cancel_order', input), message);
    }

    const denied = await propose(site, 'cancel_order', { id: 2 });
    const { text } = await denied.settle({ approve: false, reason: 'Keep it.' });
    assert.deepEqual(JSON.parse(text), { approved: false, reason: 'Keep it.' });

    const { stream, settle } = await propose(site, 'cancel_order', { id: 2 });
    const [{ toolName, table, rows, before }] = stream.all('confirmation');
    assert.deepEqual(
      [toolName, table, rows, before[0].status],
      ['cancel_order', 'orders', [{ id: 2, status: 'cancelled' }], 'processing'],
    );
    assert.deepEqual(await statuses(site), ['paid', 'processing', 'processing']);
    assert.deepEqual(JSON.parse((await settle({ approve: true })).text), { approved: true, affected: 1 });
    assert.deepEqual(await statuses(site), ['paid', 'cancelled', 'processing']);
    assert.deepEqual(await site.db.column('SELECT actor FROM history_log'), ['ann']);

    site.model.script({ tool: 'cancel_terms', input: {} }, 'Yes.');
    const answer = await site.as('ann').ask('May I?');
    assert.match(site.model.requests.at(-1).toolResults[0].text, /^An order can be cancelled/);
    assert.equal(answer.all('tool')[1].summary, 'Terms of cancellation');
  });
}

test('the tables keep the layout of version 1, and such a plug-in loads', async (t) => {
  // Spelled out, so that a change to the order of either table in the header fails here.
  const members = `offered_table allows add_tool tool table input claim has_role cancelled json_at
    read_rows propose last_error answer reject fail`.split(/\s+/);
  const layout = (name, ints, pointers) => {
    const fields = [...ints.map((each) => `int ${each};`), ...pointers.map((each) => `void (*${each})(void);`)];
    const same = (each) => `offsetof(struct old_${name}, ${each}) == offsetof(struct tablechat_${name}, ${each})`;
    return `struct old_${name} { ${fields.join(' ')} };
      typedef char same_${name}[${[...ints, ...pointers].map(same).join(' && ')} ? 1 : -1];`;
  };
  const source = join(stage, 'layout.c');
  const lines = [
    '#include <stddef.h>\n#include <tablechat/connector.h>',
    layout('host', ['version'], members),
    layout('connector', ['version', 'priority'], ['define', 'define_for_table', 'run']),
  ];
  writeFileSync(source, `${lines.join('\n')}\n`);
  await compile(source);
  const site = await start(t, await buildProbe({ VERSION: 1 }), { mode: 'cgi' });
  assert.ok('probe' in (await toolsOf(site, 'ann')));
});

test('tools come in order of priority, and follow the caller', async (t) => {
  const site = await start(t, await buildProbe({ PRIORITY: 300, TOOL: 'late' }), {
    mode: 'cgi',
    config: { ...plugin('cancel', example), ...plugin('early', probe) },
    tables: {
      orders: { ...TOTAL_FOR_FINANCE, 'chat-tool-description': 'Mind the rush.' },
      order_lines: { 'chat-plan-operations': 'insert' },
    },
  });
  const [ann, fay] = [await toolsOf(site, 'ann'), await toolsOf(site, 'fay')];
  const owners = Object.keys(ann).map((name) => name.split('_')[0]);
  assert.deepEqual([...new Set(owners)], ['explore', 'plan', 'probe', 'p100', 'cancel', 'late', 'p300']);
  assert.equal(owners.filter((owner) => owner === 'p100').length, 2, 'one for each connector table');
  assert.equal(ann.probe.description, 'Call this to probe.');
  assert.equal(ann.p100_orders.description, 'read=1,0 update=1,0 other=0 Mind the rush.');
  assert.equal(fay.p100_orders.description, 'read=1,1 update=1,1 other=0 Mind the rush.');
  assert.equal(fay.p100_order_lines.description, 'read=1,0 update=0,0 other=0');

  const who = async (user, tool) => JSON.parse((await site.call(site.as(user), tool, { who: 1 })).text);
  assert.deepEqual(await who('zoe', 'probe'), ['probe', '', 'zoe', 'zenith', 0, 0]);
  assert.deepEqual(await who('fay', 'p300_orders'), ['p300_orders', 'orders', 'fay', 'acme', 1, 0]);
});

test('a read has the scope, columns, masks and caps of the caller', async (t) => {
  const site = await start(t, probe, {
    config: { 'key "k"': { secret: randomBytes(32).toString('base64') }, chat: { 'explore-row-cap': 2 } },
    tables: { orders: TOTAL_FOR_FINANCE, order_lines: { 'policy-actions': 'create' } },
    mode: 'cgi',
  });
  const read = async (user, table, query = {}, again = undefined) => {
    site.model.script({ tool: 'probe', input: { table, read: query, again, explain: 1 } }, 'Done.');
    const { summary } = (await site.as(user).ask('Read.')).all('tool')[1];
    const [result] = site.model.requests.at(-1).toolResults;
    const [json, ...added] = result.text.split('\n\n');
    return result.isError ? result : { ...JSON.parse(json), added, summary };
  };
  assert.deepEqual((await read('zoe', 'orders')).rows, [{ id: 3, tenant: 'zenith', customer_id: 2, status: 'paid' }]);
  assert.deepEqual((await read('fay', 'orders', { columns: ['total'] })).rows, [{ total: '10.25' }, { total: '20.25' }]);
  const refused = [
    ['orders', { columns: ['total'] }, /no column "total"/],
    ['orders', { filters: { secret: { _eq: 's1' } } }, /no column "secret"/],
    ['orders', [], /not a complete JSON object/],
    ['order_lines', {}, /not allowed/],
    ...['customers', 'messages', 'history_log', undefined].map((table) => [table, {}, /^There is no such table/]),
  ];
  for (const [table, query, pattern] of refused) {
    const { isError, text } = await read('ann', table, query);
    assert.deepEqual([isError, pattern.test(text)], [true, true], text);
  }

  await site.db.run('ALTER TABLE customers ADD card TEXT');
  const card = { encrypt: 'aes-256-gcm', 'key-ref': 'k', mask: 'last4', 'unmask-role': 'finance' };
  site.configure({
    tables: { customers: { 'chat-connector': 'plan', 'chat-plan-operations': 'insert', 'column "card"': card } },
  });
  const rows = [{ card: '4111111111111234' }, { name: 'Third' }];
  await (await propose(site, 'probe', { table: 'customers', op: 'insert', propose: { rows } })).settle({ approve: true });
  const masked = await read('ann', 'customers');
  assert.match(masked.rows[1].card, /^\D+1234$/);
  assert.match(masked.note, /card is masked.*Truncated at the cap of 2 rows/);
  assert.equal((await read('fay', 'customers')).rows[1].card, rows[0].card);

  // Whatever the plug-in answers, the host says what its reads lacked.
  assert.match(masked.added.join('|'), /^Note: a cap .* partial.*\|Note: .* masked/);
  assert.equal(masked.summary, 'Probed; not every matching row was read; some values masked');
  const lacks = async (query, again) => {
    const { added, summary } = await read('fay', 'customers', query, again);
    return [added.length, summary];
  };
  assert.deepEqual(await lacks({}, { limit: 1 }), [1, 'Probed; not every matching row was read']);
  assert.deepEqual(await lacks({}, { offset: 2 }), [0, 'Probed']);
  assert.deepEqual(await lacks({ limit: 1 }), [0, 'Probed']);
});

test('a proposal is held to the rules of plan', async (t) => {
  const site = await start(t, probe, { tables: { orders: { 'chat-plan-operations': 'update' } } });
  const refused = [
    ['update', [{ id: 3, status: 'x' }], /row/],
    ['update', [{ id: 1, tenant: 'zenith' }], /tenant cannot be written/],
    ['update', [{ id: 1, secret: 'x' }], /no column "secret"/],
    ['update', Array(21).fill({ id: 1, status: 'x' }), /cap is 20/],
    ['delete', [{ id: 1 }], /not allowed/],
    ['drop', [{ id: 1 }], /must be insert, update or delete/],
  ];
  for (const [op, rows, pattern] of refused) {
    const input = { table: 'orders', op, propose: { rows }, explain: 1 };
    assert.match(await errorOf(site, 'ann', 'probe', input), pattern);
  }

  // Nothing is parked unless the call ends well, with the proposal as its one outcome.
  const input = { table: 'orders', op: 'update', propose: { rows: [{ id: 1, status: 'x' }] } };
  for (const ending of [{ answer: 1 }, { fail: 'late' }, { false: 1 }]) {
    assert.equal(await errorOf(site, 'ann', 'probe', { ...input, ...ending }), GENERIC);
  }
  assert.deepEqual(site.log({ event: 'proposal' }), []);

  const { stream, settle } = await propose(site, 'probe', { ...input, read: {} });
  await site.db.run("UPDATE orders SET status = 'sent' WHERE id = 1");
  assert.match((await settle({ approve: true })).text, /^Approved, but nothing was written/);
  const [{ outcome, affected }] = stream.all('write-result');
  assert.deepEqual([outcome, affected], ['failed', 0]);
  assert.deepEqual(await statuses(site), ['sent', 'paid', 'paid']);
});

test('only a rejection reaches the model verbatim; other failures go to the log', async (t) => {
  const site = await start(t, probe, { config: { chat: { 'explore-payload-char-cap': 1000, heartbeat: 1 } } });
  assert.equal(await errorOf(site, 'ann', 'probe', { reject: 'Say 100%s, café.' }), 'Say 100%s, café.');
  const failures = [
    [{ fail: 'host db7 is down' }, /^plugin mine: host db7 is down$/],
    [{ fail: 'host db7 is down', answer: 'db7' }, /host db7 is down/],
    [{ false: 1 }, /no cause/],
    [{}, /neither answered nor proposed/],
    [{ garble: 1 }, /not UTF-8/],
    [{ reject: ' ' }, /blank/],
    [{ table: 'nowhere', read: {} }, /gave up; There is no such table/],
    [{ table: 'orders', read: { columns: ['secret'] } }, /gave up; its request was invalid/],
  ];
  for (const [input, cause] of failures) {
    site.model.script({ tool: 'probe', input }, 'Sorry.');
    const answer = await site.as('ann').ask('Try.');
    const [{ isError, text }] = site.model.requests.at(-1).toolResults;
    assert.deepEqual([isError, text, answer.all('tool')[1].summary], [true, GENERIC, `Failed: ${GENERIC}`]);
    assert.match(site.log({ event: 'tool' }).at(-1).detail, cause);
  }
  assert.doesNotMatch(site.logText(), /secret/);

  const quoted = (chars) => ({ answer: 'é'.repeat(chars - 2) });
  assert.equal((await site.call(site.as('ann'), 'probe', quoted(1000))).text.length, 1000);
  assert.match(await errorOf(site, 'ann', 'probe', quoted(1001)), /over the cap of 1000 characters/);

  site.model.script({ tool: 'probe', input: { wait: 1 } });
  const stream = await site.as('ann').open('Take your time.');
  await stream.until('tool');
  stream.leave();
  await site.logged({ event: 'tool', detail: 'plugin mine: cancelled' });
});

test('an answer must fit in what is left of the context', async (t) => {
  const site = await start(t, probe, { config: { model: { 'context-tokens': 8000, 'max-tokens': 1000 } } });
  assert.equal((await site.call(site.as('ann'), 'probe', { answer: 'x'.repeat(2000) })).isError, false);
  assert.match(await errorOf(site, 'ann', 'probe', { answer: 'x'.repeat(15000) }), /context is full/);
});

for (const mode of MODES) {
  test(`a name collision fails at load under ${mode}`, async (t) => {
    const site = await start(t, await buildProbe({ TOOL: 'explore_orders' }), { mode });
    const message = /plugin "mine" and the built-in connector "explore" both define the tool "explore_orders"; rename/;
    await checkFails(site, message);
    assertRefused(await site.as('ann').get('/conversations'), 500, 'configuration-error');
    assert.match((await site.logged({ event: 'config', level: 'error' })).problem, message);
  });
}

test('a collision is found between plug-ins, within one, and behind a role', async (t) => {
  const site = await start(t, probe, { mode: 'cgi', config: plugin('twin', probe) });
  await checkFails(site, /plugin "twin" and plugin "mine" both define the tool "probe"/);
  site.configure({ config: { 'plugin "twin"': undefined, ...plugin('mine', await buildProbe({ TOOL: 'p100_orders' })) } });
  await checkFails(site, /plugin "mine": it defines the tool "p100_orders" twice/);

  site.configure({
    config: plugin('mine', await buildProbe({ TOOL: 'plan_update_order_lines' })),
    tables: { order_lines: { 'policy-read-deny': 'qty', 'policy-read-deny-exempt-roles': 'finance' } },
  });
  await checkFails(site, /"plan" both define the tool "plan_update_order_lines"/);
});

test('check lists every plug-in that cannot be loaded, with its mend', async (t) => {
  const write = (name, text) => {
    writeFileSync(join(stage, name), text);
    return join(stage, name);
  };
  const faults = {
    absent: ['absent.so', /could not load it: .*site-\w+\/absent\.so.*; name a shared object/],
    text: [write('text.so', 'Not a library.\n'), /could not load it: .*text\.so/],
    stranger: [await compile(write('stranger.c', 'int other;\n')), /.* is not a tablechat plug-in/],
    unlinked: [
      await compile(write('unlinked.c', 'void arena_new(void);\nvoid f(void) { arena_new(); }\n')),
      /could not load it: .*arena_new/,
    ],
    newer: [await buildProbe({ VERSION: 1000 }), /.* is for version 1000 .*; rebuild it/],
    unversioned: [await buildProbe({ VERSION: 0 }), /.* is for version 0 /],
    pushy: [await buildProbe({ PRIORITY: 99 }), /.* has priority 99.*; give it 100 or more/],
    idle: [await buildProbe({ RUNS: 0 }), /.* lacks a function/],
    unwilling: [await buildProbe({ STARTS: 0 }), /.* could not start/],
  };
  const entries = Object.entries(faults);
  const config = Object.assign({}, ...entries.map(([name, [path]]) => plugin(name, path)));
  const site = await start(t, probe, { mode: 'cgi', config });
  const patterns = entries.map(([name, [, { source }]]) => RegExp(`error: plugin "${name}": path: ${source}`));
  await checkFails(site, ...patterns);
});

test('a tool that a provider would refuse fails at load', async (t) => {
  const site = await start(t, probe, { mode: 'cgi' });
  const schema = (keywords) => ({ SCHEMA: JSON.stringify({ type: 'object', ...keywords }) });
  const faults = [
    [{ TOOL: 'two words' }, /tool "two words": Its name must be/],
    [{ TOOL: 'x'.repeat(65) }, /Its name must be/],
    [{ DESCRIPTION: ' ' }, /tool "probe": It needs a description/],
    [{ SCHEMA: '{type}' }, /Its input schema is not valid JSON/],
    [schema({ type: 'array' }), /needs "type": "object"/],
    [schema({ anyOf: [{}] }), /cannot have anyOf/],
    [schema({ required: 'id' }), /wrong at "required"/],
    [schema({ properties: { id: 'integer' } }), /wrong at "id"/],
    [schema({ properties: { ids: { items: { type: 'int' } } } }), /wrong at "type"/],
    [schema({ properties: { a: { anyOf: [{ properties: { 'b c': {} } }] } } }), /wrong at "b c"/],
    [{ DEFINES: 0 }, /could not define its tools/],
  ];
  for (const [macros, pattern] of faults) {
    site.configure({ config: plugin('mine', await buildProbe(macros)) });
    await checkFails(site, /^error: plugin "mine": /m, pattern);
  }

  const TOOL = 'x'.repeat(64);
  const properties = { 'a.b': { type: ['string', 'null'], format: 'date' }, type: { enum: [1] }, any: true };
  const sound = schema({ properties, required: ['type'], additionalProperties: false });
  site.configure({ config: plugin('mine', await buildProbe({ TOOL, ...sound })) });
  assert.deepEqual((await toolsOf(site, 'ann'))[TOOL].input_schema, JSON.parse(sound.SCHEMA));
});
