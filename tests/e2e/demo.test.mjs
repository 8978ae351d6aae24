// `tablechat init --demo` and `tablechat serve`, as a newcomer runs them.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { describe, test } from 'node:test';
import { inflateSync } from 'node:zlib';

import { startModel } from '../standin/anthropic.mjs';
import { Client, assertRefused } from '../support/client.mjs';
import { pngChunks } from '../support/images.mjs';
import { park } from '../support/orders.mjs';
import { buildFolder, output, run, temporaryFolder, waitFor, within } from '../support/system.mjs';

const tablechat = join(buildFolder, 'tablechat');
const AWKWARD = `a 'b" $c\\;é?%41#`;

/** Makes a demo in a folder whose name needs every kind of quoting. */
async function makeDemo(env = process.env) {
  const folder = join(fs.realpathSync(temporaryFolder('demo')), AWKWARD, 'shop');
  const said = await output(tablechat, ['init', folder, '--demo'], { env });
  const query = async (sql, file = 'shop.db') =>
    JSON.parse((await output('sqlite3', ['-json', join(folder, file), sql])) || '[]');
  const column = async (sql, file) => (await query(sql, file)).map((row) => Object.values(row)[0]);
  return { folder, said, config: join(folder, 'tablechat.conf'), query, column };
}

const contents = (folder) =>
  Object.fromEntries(fs.readdirSync(folder).map((n) => [n, fs.readFileSync(join(folder, n))]));

/** A time zone in which it is about noon, so that no test runs across midnight. */
const noon = { ...process.env, TZ: `NOON${new Date().getUTCHours() - 12}` };

const keyless = { ...process.env, ANTHROPIC_API_KEY: undefined };

describe('init --demo', () => {
  let made;
  const shared = () => (made ??= makeDemo(noon));

  test('makes private files that pass check, wherever the folder is moved', async () => {
    const { folder, column } = await makeDemo();
    const modes = fs.readdirSync(folder).map((n) => [n, fs.statSync(join(folder, n)).mode & 0o777]);
    assert.deepEqual(Object.fromEntries(modes), {
      'chat.db': 0o600,
      'shop.db': 0o600,
      'tablechat.conf': 0o600,
    });
    assert.deepEqual(await column('PRAGMA journal_mode', 'chat.db'), ['wal']);
    fs.renameSync(folder, `${folder}2`);
    const env = { ...process.env, ANTHROPIC_API_KEY: 'unused' };
    const checked = await run(tablechat, ['-c', `${folder}2/tablechat.conf`, 'check'], { env });
    assert.deepEqual([checked.status, checked.stderr], [0, '']);
  });

  test('prints the next command so that a shell reads it back', async () => {
    const { said, config } = await shared();
    const line = said.split('\n').find((text) => text.endsWith(' serve'));
    const words = await output('sh', ['-c', `printf '%s\\n' ${line}`]);
    assert.deepEqual(words.split('\n'), [tablechat, '-c', config, 'serve', '']);
  });

  test('makes the same shop twice on one day', async () => {
    const dump = ({ folder }) => output('sqlite3', [join(folder, 'shop.db'), '.dump']);
    const first = await dump(await shared());
    assert.match(first, /INSERT INTO refunds/);
    assert.ok(first === (await dump(await makeDemo(noon))), 'the dumps differ');
  });

  test('gives two tenants thousands of orders in the two years up to today', async () => {
    const { query } = await shared();
    const tenants = await query(`SELECT tenant_id, count(*) AS orders, date(min(placed_at)) AS first,
      date(max(placed_at)) AS last FROM orders GROUP BY 1 ORDER BY 1`);
    assert.deepEqual(
      tenants.map((row) => row.tenant_id),
      ['coffee', 'garden'],
    );
    const age = (day) => Math.floor((Date.now() - Date.parse(day)) / 86_400_000);
    for (const { orders, first, last } of tenants) {
      assert.ok(orders > 1500 && orders < 3000, `${orders} orders`);
      assert.ok(age(first) <= 731 && age(first) > 715, `the first is on ${first}`);
      assert.ok(age(last) >= 1 && age(last) < 15, `the last is on ${last}`);
    }
  });

  test('has seasons, growth, refunds and several tax rates', async () => {
    const { column } = await shared();
    const ratio = async (tenant, above, below) => {
      const sql = `SELECT 1.0 * sum(${above}) / sum(${below}) FROM orders`;
      return (await column(`${sql} WHERE tenant_id = '${tenant}'`))[0];
    };
    const month = (number) => `strftime('%m', placed_at) = '${number}'`;
    const lastYear = `placed_at > date('now', '-365 days')`;
    assert.ok((await ratio('coffee', month('12'), month('07'))) > 1.5);
    assert.ok((await ratio('garden', month('05'), month('11'))) > 1.5);
    assert.ok((await ratio('coffee', lastYear, `NOT ${lastYear}`)) > 1.1);
    const refunded = await ratio('coffee', `status LIKE '%refunded'`, '1');
    assert.ok(refunded > 0.02 && refunded < 0.15, `${refunded} of the orders have a refund`);
    const rates = 'SELECT DISTINCT round(100.0 * tax / subtotal) FROM orders WHERE subtotal > 100';
    assert.deepEqual(await column(`${rates} ORDER BY 1`), [0, 5, 8, 12, 20]);
  });

  test('has totals that add up to the cent, and no row that crosses tenants', async () => {
    const { query } = await shared();
    const cents = (amount) => `CAST(round(100 * ${amount}) AS INTEGER)`;
    const sum = (amount, rows) => `(SELECT coalesce(sum(${cents(amount)}), 0) FROM ${rows})`;
    const itsLines = 'order_lines l WHERE l.order_id = o.id';
    const inMonth = `o.tenant_id = m.tenant_id AND o.status <> 'cancelled'
      AND o.placed_at >= m.month_start AND o.placed_at < date(m.month_start, '+1 month')`;
    const refunds = `refunds r JOIN order_lines l ON l.id = r.order_line_id
      JOIN orders o ON o.id = l.order_id`;
    const faults = [
      `orders WHERE ${cents('total')} <> ${cents('subtotal')} + ${cents('tax')}`,
      `orders WHERE total <> ${cents('total')} / 100.0 OR subtotal <= 0`,
      `orders o WHERE ${cents('subtotal')} <> ${sum('l.amount', itsLines)}
        OR ${cents('tax')} <> ${sum('l.tax', itsLines)}`,
      `order_lines WHERE ${cents('amount')} <> quantity * ${cents('unit_price')}`,
      `monthly_sales m WHERE order_count <> (SELECT count(*) FROM orders o WHERE ${inMonth})
        OR ${cents('sales')} <> ${sum('o.subtotal', `orders o WHERE ${inMonth}`)}
        OR ${cents('tax')} <> ${sum('o.tax', `orders o WHERE ${inMonth}`)}
        OR ${cents('refunded')} <> ${sum('r.amount', `${refunds} WHERE ${inMonth}`)}`,
      `${refunds} WHERE r.amount <> l.amount OR r.tax <> l.tax OR o.status NOT LIKE '%refunded'
        OR r.refunded_on NOT BETWEEN o.placed_at AND date('now')`,
      `orders o JOIN customers c ON c.id = o.customer_id
        WHERE c.tenant_id <> o.tenant_id OR c.joined_on > o.placed_at`,
      `order_lines l JOIN orders o ON o.id = l.order_id JOIN products p ON p.id = l.product_id
        WHERE p.tenant_id <> o.tenant_id`,
      'pragma_foreign_key_check',
    ];
    for (const rows of faults) assert.deepEqual(await query(`SELECT * FROM ${rows} LIMIT 1`), []);
  });

  test('paints each product a sound PNG of its own', async () => {
    const pictures = await (await shared()).column('SELECT hex(picture) FROM products');
    assert.deepEqual([pictures.length, new Set(pictures).size], [32, 32]);
    for (const hex of pictures) {
      const { IHDR, IDAT } = pngChunks(Buffer.from(hex, 'hex'));
      assert.deepEqual([IHDR.readUInt32BE(0), IHDR.readUInt32BE(4)], [500, 500]);
      const rows = inflateSync(IDAT);
      assert.equal(rows.length, 500 * (1 + 500 * 3));
      const colours = new Set();
      for (let y = 0; y < 500; y++) colours.add(rows.readUIntBE(y * 1501 + 1 + 250 * 3, 3));
      assert.ok(colours.size > 3, 'nothing stands on the background');
    }
  });

  for (const name of ['tablechat.conf', 'shop.db', 'chat.db', 'chat.db-wal']) {
    test(`leaves a folder that has ${name} as it was`, async () => {
      const folder = temporaryFolder('demo');
      fs.writeFileSync(join(folder, name), 'mine');
      const { status, stderr } = await run(tablechat, ['init', folder, '--demo']);
      assert.equal(status, 1);
      assert.ok(stderr.includes(`/${name} already exists`), stderr);
      assert.deepEqual(contents(folder), { [name]: Buffer.from('mine') });
    });
  }

  test('leaves nothing behind when a file cannot be written in full', async () => {
    const folder = temporaryFolder('demo');
    const script = `trap '' XFSZ; ulimit -f 64; exec "$0" init "$1" --demo`;
    const { status, stderr } = await run('sh', ['-c', script, tablechat, folder]);
    assert.equal(status, 1);
    assert.match(stderr, /could not write .*shop\.db/);
    assert.deepEqual(contents(folder), {});
  });

  test('is wrong usage without --demo or without a folder', async () => {
    const cwd = temporaryFolder('demo');
    for (const args of [['shop'], ['--demo'], ['', '--demo']]) {
      assert.equal((await run(tablechat, ['init', ...args], { cwd })).status, 2, args.join(' '));
    }
    assert.deepEqual(contents(cwd), {});
  });
});

/** A demo whose model is the stand-in, with the key in the environment alone. */
async function makeSite(t, settings = '') {
  const demo = await makeDemo();
  const model = await startModel();
  t.after(async () => {
    await model.close();
    assert.deepEqual(model.rejections, []);
  });
  fs.appendFileSync(demo.config, `model { base-url = "${model.url}" ${settings} }\n`);
  const scratch = temporaryFolder(`'" $`);
  const env = { ...process.env, ANTHROPIC_API_KEY: model.apiKey, TMPDIR: scratch };
  const command = (...args) => ['-c', 'shop/tablechat.conf', 'serve', ...args];
  return { ...demo, model, scratch, command, options: { env, cwd: dirname(demo.folder) } };
}

/** Gives the living processes of a group, as `[pid, name]`. */
async function processesOf(group) {
  const rows = (await output('ps', ['-A', '-o', 'pgid=,stat=,pid=,comm='])).split('\n');
  const cells = rows.map((row) => row.trim().split(/\s+/));
  const alive = cells.filter(([pgid, state]) => Number(pgid) === group && !state.startsWith('Z'));
  return alive.map(([, , pid, name]) => [Number(pid), name]);
}

/** Starts `serve` in a process group of its own, as a shell would, and waits for its URL. */
async function serve(t, site, ...args) {
  const options = { ...site.options, detached: true };
  const child = spawn(tablechat, site.command('--port', '0', ...args), options);
  const closed = once(child, 'close');
  const server = { pid: child.pid, stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) child[name].on('data', (text) => (server[name] += text));
  server.ended = async () => (await within('serve to end', closed))[0];
  t.after(() => child.kill() && server.ended());
  const url = await waitFor('the URL', () => {
    assert.equal(child.exitCode, null, server.stderr);
    return /http:\/\/127\.0\.0\.1:\d+(?=\/ )/.exec(server.stdout)?.[0];
  });
  server.client = new Client(url);
  return server;
}

describe('serve', () => {
  test('answers each user from their own tenant, in private', async (t) => {
    const site = await makeSite(t);
    const conversations = [];
    const sort = { column: 'id', direction: 'asc' };
    const blocks = [
      { tool: 'explore_products', input: { sort } },
      { tool: 'explore_refunds', input: { filters: { amount: { _gt: 99.5 } }, sort, limit: 20 } },
    ];
    for (const [tenant, ...args] of [['coffee'], ['garden', '--user', 'gardener']]) {
      const server = await serve(t, site, ...args);
      site.model.script({ blocks }, 'Here they are.');
      const answer = await server.client.ask('What do we sell, and what came back?');
      assert.equal(answer.text, 'Here they are.');

      const { toolResults } = site.model.requests.at(-1);
      const [products, refunds] = toolResults.map(({ text }) => JSON.parse(text).rows);
      assert.deepEqual(
        products.map(({ name }) => name),
        await site.column(`SELECT name FROM products WHERE tenant_id = '${tenant}' ORDER BY id`),
      );
      assert.ok(!('cost' in products[0]));
      assert.equal(refunds.length, 20);
      assert.deepEqual(
        refunds.map(({ id }) => id),
        await site.column(`SELECT r.id FROM refunds r JOIN order_lines l ON l.id = r.order_line_id
          JOIN orders o ON o.id = l.order_id WHERE o.tenant_id = '${tenant}' AND r.amount > 99.5
          ORDER BY r.id LIMIT 20`),
      );
      for (const id of conversations) {
        assertRefused(await server.client.get(`/conversations/${id}/messages`), 404, 'not-found');
      }
      conversations.push(answer.conversationId);
      await waitFor('the log on the terminal', () => server.stderr.includes('explore_refunds'));
    }
    const owners = `SELECT tenant_id || ' ' || owner FROM conversations ORDER BY id`;
    assert.deepEqual(await site.column(owners, 'chat.db'), ['coffee local', 'garden gardener']);
  });

  test('answers in 8,192 tokens, with SQL in place of the explore tools, and says so', async (t) => {
    const site = await makeSite(t, 'context-tokens = 8192');
    const { client } = await serve(t, site);
    site.model.script({ tool: 'run_sql', input: { sql: 'SELECT name FROM regions' } }, 'These.');
    const { last } = await client.ask('Where do we deliver?');
    const { body, toolResults, raw } = site.model.requests.at(-1);
    assert.equal(JSON.parse(toolResults[0].text).rows.length, (await site.column('SELECT id FROM regions')).length);
    const kinds = new Set(body.tools.map(({ name }) => name.split('_')[0]));
    assert.deepEqual(['explore', 'media', 'plan'].filter((kind) => kinds.has(kind)), ['media', 'plan']);
    assert.ok(raw.length / 4 + body.max_tokens < 8192);
    assert.deepEqual(last.data.warnings.map(({ code }) => code), ['schema-trimmed', 'tools-trimmed']);
  });

  test('keeps a tool that SQL cannot replace, and names a context that is large enough', async (t) => {
    const site = await makeSite(t, 'context-tokens = 4096');
    const edit = (from, to) => fs.writeFileSync(site.config, fs.readFileSync(site.config, 'utf8').replace(from, to));
    const tools = () => run(tablechat, ['-c', site.config, 'tools'], site.options);
    assert.match((await tools()).stderr, /leave too little of 4096/);
    edit('{explore, query}', 'explore');
    const [, enough] = /too little of 4096; raise it .* to (\d+),/.exec((await tools()).stderr);
    edit('context-tokens = 4096', `context-tokens = ${enough}`);
    const names = JSON.parse((await tools()).stdout).tools.map(({ name }) => name);
    assert.deepEqual(names.filter((name) => name.startsWith('explore_')), ['explore_monthly_sales']);
  });

  test("shows the tenant's own pictures, to the user and to the model", async (t) => {
    const site = await makeSite(t);
    const { client } = await serve(t, site);
    site.model.script(
      { tool: 'media_products', input: { filters: { category: { _eq: 'Equipment' } } } },
      { tool: 'media_products', input: { view_image_id: 15 } },
      'It is red.',
    );
    const [{ items }] = (await client.ask('What colour is the grinder?')).all('media');
    assert.deepEqual(
      items.map(({ caption }) => caption),
      ['Glass carafe', 'Milk frother', 'Burr grinder'],
    );
    const [hex] = await site.column('SELECT hex(picture) FROM products WHERE id = 15');
    const sent = JSON.stringify(site.model.requests.at(-1).body);
    assert.ok(sent.includes(Buffer.from(hex, 'hex').toString('base64')), 'the model saw nothing');
    assert.equal((await client.get('/media/products/15')).headers['content-type'], 'image/png');
    assertRefused(await client.get('/media/products/17'), 404, 'not-found');
  });

  test('adds, changes and deletes a restock request, and keeps its history', async (t) => {
    const site = await makeSite(t);
    const { client } = await serve(t, site);
    const steps = {
      insert: { product_id: 4, quantity: 40 },
      update: { id: 8, status: 'ordered' },
      delete: { id: 8 },
    };
    for (const [operation, row] of Object.entries(steps)) {
      const parked = await park(site, client, `plan_${operation}_restock_requests`, [row]);
      const result = await parked.settle({ approve: true });
      assert.equal(result.affected, 1, result.text);
    }
    const rows = await site.query(`SELECT tenant_id, status, created_by, updated_by,
      deleted_at IS NOT NULL AS deleted FROM restock_requests WHERE id = 8`);
    assert.deepEqual(rows, [
      { tenant_id: 'coffee', status: 'ordered', created_by: 'local', updated_by: 'local', deleted: 1 },
    ]);
    assert.deepEqual(await site.column('SELECT op FROM history_log ORDER BY id'), Object.keys(steps));
  });

  test('streams, and drops the question of a client that leaves', async (t) => {
    const site = await makeSite(t);
    const { client } = await serve(t, site);
    site.model.script({ text: ['First', new Promise(() => {})] });
    const stream = await client.open('Anything?');
    assert.deepEqual(await stream.until('delta'), { text: 'First' });
    stream.leave();
    await within('the provider request to end', site.model.requests[0].hungUp);
  });

  test('serves the page to loopback names only, and no file of its own', async (t) => {
    const { client } = await serve(t, await makeSite(t));
    assert.match((await client.get('/', { host: 'localhost' })).text, /<html/);
    for (const host of ['shop.example', 'localhost.example', '127.0.0.1.example']) {
      assertRefused(await client.get('/conversations', { host }), 403, 'denied');
    }
    assertRefused(await client.get('/lighttpd.conf'), 404, 'not-found');
  });

  const stops = {
    'Ctrl-C': (pid) => process.kill(-pid, 'SIGINT'),
    SIGTERM: (pid) => process.kill(pid, 'SIGTERM'),
    SIGHUP: (pid) => process.kill(pid, 'SIGHUP'),
  };
  for (const [name, stop] of Object.entries(stops)) {
    test(`${name} during an answer leaves no process or file`, async (t) => {
      const site = await makeSite(t);
      const server = await serve(t, site);
      site.model.script({ text: ['First', new Promise(() => {})] });
      await (await server.client.open('Anything?')).until('delta');
      assert.equal((await processesOf(server.pid)).length, 3);
      const written = await run('grep', ['-rF', site.model.apiKey, site.scratch, site.folder]);
      assert.deepEqual([written.status, written.stdout], [1, '']);
      const [folder] = fs.readdirSync(site.scratch);
      assert.equal(fs.statSync(join(site.scratch, folder)).mode & 0o777, 0o700);

      stop(server.pid);
      assert.equal(await server.ended(), 0, server.stderr);
      assert.deepEqual(await processesOf(server.pid), []);
      assert.deepEqual(fs.readdirSync(site.scratch), []);
    });
  }

  test('says so and cleans up when the responder dies', async (t) => {
    const site = await makeSite(t);
    const server = await serve(t, site);
    const [pid] = (await processesOf(server.pid)).find(([, name]) => name.endsWith('.fcgi'));
    process.kill(pid, 'SIGKILL');
    assert.equal(await server.ended(), 1);
    assert.match(server.stderr, /tablechat\.fcgi ended with signal 9/);
    assert.deepEqual(await processesOf(server.pid), []);
    assert.deepEqual(fs.readdirSync(site.scratch), []);
  });

  test('says what to mend when it cannot start', async (t) => {
    const site = await makeSite(t);
    const refused = async (args, changes, expected, message) => {
      const options = { ...site.options, env: { ...site.options.env, ...changes } };
      const { status, stdout, stderr } = await run(tablechat, site.command(...args), options);
      assert.deepEqual([status, stdout], [expected, ''], stderr);
      assert.match(stderr, message);
      assert.deepEqual(fs.readdirSync(site.scratch), []);
    };
    const taken = createServer().listen(0, '127.0.0.1');
    t.after(() => taken.close());
    await once(taken, 'listening');
    await refused(['--port', `${taken.address().port}`], {}, 1, /in use.*--port/);
    for (const port of ['65536', '80x', '']) await refused(['--port', port], {}, 2, /--port/);
    await refused(['--port', '0', '--user', 'nobody'], {}, 1, /nobody/);
    await refused(['--port', '0'], { TMPDIR: join(site.scratch, 'absent') }, 1, /TMPDIR/);

    const broken = temporaryFolder('bin');
    fs.writeFileSync(join(broken, 'lighttpd'), '#!/bin/sh\nexit 3\n', { mode: 0o755 });
    await refused(['--port', '0'], { PATH: broken }, 1, /lighttpd ended with status 3/);
  });

  test('says how to set a key when a model is named and there is none', async () => {
    const { config } = await makeDemo();
    fs.appendFileSync(config, 'model { provider = anthropic }\n');
    const args = ['-c', config, 'serve', '--port', '0'];
    const { status, stderr } = await run(tablechat, args, { env: keyless });
    assert.equal(status, 1);
    assert.match(stderr, /set ANTHROPIC_API_KEY in the environment/);
  });
});

/** For each golden question its chart, and its first columns by another route through the data. */
function expectations(tenant) {
  const sold = `order_lines l JOIN orders o ON o.id = l.order_id
    JOIN products p ON p.id = l.product_id JOIN customers c ON c.id = o.customer_id
    JOIN regions g ON g.id = c.region_id
    WHERE p.tenant_id = '${tenant}' AND o.status <> 'cancelled'`;
  const monthly = (amount) => `SELECT substr(month_start, 1, 7), ${amount} FROM monthly_sales
    WHERE tenant_id = '${tenant}' ORDER BY 1`;
  const ranked = (label, amount = 'sum(l.amount)') =>
    `SELECT ${label}, ${amount} FROM ${sold} GROUP BY 1 ORDER BY 2 DESC, 1`;
  return {
    'Net revenue by month': ['line', monthly('sales')],
    'Gross revenue by month': ['line', monthly('sales + tax')],
    'Net revenue by region': ['bar', ranked('g.name')],
    'Gross revenue by region': ['bar', ranked('g.name', 'sum(l.amount + l.tax)')],
    'Who are our top 10 customers by net revenue?': ['bar', `${ranked('c.name')} LIMIT 10`],
    'Sales by category': ['bar', ranked('p.category')],
    'Sales by month and category': [
      'line by category',
      `SELECT substr(placed_at, 1, 7), category, sum(amount) FROM ${sold} GROUP BY 1, 2`,
    ],
    'Which products are refunded most often?': [
      'bar',
      ranked('p.name', 'round(100 * avg(l.id IN (SELECT order_line_id FROM refunds)), 1)'),
    ],
    'Refunds by reason': [
      'bar',
      `SELECT reason, sum(amount), count(*) FROM refunds
        WHERE order_line_id IN (SELECT l.id FROM ${sold}) GROUP BY 1 ORDER BY 2 DESC`,
    ],
    'What was net revenue in the last 30 days?': [
      undefined,
      `SELECT sum(amount) FROM ${sold}
        AND julianday(date('now', 'localtime')) - julianday(placed_at) <= 30`,
    ],
    'What is the average order value?': [
      undefined,
      `SELECT sum(sales) / sum(order_count) FROM monthly_sales WHERE tenant_id = '${tenant}'`,
    ],
    'Which restock requests are open?': [
      undefined,
      `SELECT id FROM restock_requests WHERE tenant_id = '${tenant}' AND status = 'open'
        ORDER BY needed_by`,
    ],
  };
}

const toTheCent = (value) => (Number.isNaN(Number(value)) ? value : Number(value).toFixed(2));

describe('the demo with no key', () => {
  for (const [tenant, user] of [
    ['coffee', 'local'],
    ['garden', 'gardener'],
  ]) {
    test(`answers every golden question for ${tenant}`, async (t) => {
      const demo = await makeDemo();
      const command = (...args) => ['-c', demo.config, 'serve', ...args];
      const server = await serve(t, { command, options: { env: keyless } }, '--user', user);
      assert.match(server.stdout, /No model is in use/);
      const expected = expectations(tenant);
      const { goldenQuestions } = await server.client.read('/session');
      assert.deepEqual(goldenQuestions.toSorted(), Object.keys(expected).sort());

      for (const [question, [chart, sql]] of Object.entries(expected)) {
        const answer = await server.client.ask(question);
        assert.equal(answer.all('result').length, 1, answer.text);
        const [{ rows, verified, truncated, warnings }] = answer.all('result');
        assert.deepEqual([verified, truncated, warnings], [true, false, []], question);
        const truth = (await demo.query(sql)).map((row) => Object.values(row).map(toTheCent));
        const given = rows.map((row) => row.slice(0, truth[0].length).map(toTheCent));
        assert.deepEqual(given, truth, question);
        const drawn = answer.all('chart').map((c) => c.type + (c.series ? ` by ${c.series}` : ''));
        assert.equal(drawn[0], chart, question);
      }

      const asked = await server.client.ask('revenue by month');
      const { label } = asked.all('clarification')[0].options[1];
      const answer = await server.client.ask(label, asked.conversationId);
      assert.equal(answer.all('chart')[0].title, 'Gross revenue by month');
      const { messages } = await server.client.read(
        `/conversations/${asked.conversationId}/messages`,
      );
      assert.match(JSON.stringify(messages.at(-1).artifacts), /"line"/);
    });
  }
});
