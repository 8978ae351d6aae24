// The turn that is measured: create a conversation, ask, one run_sql that sums invoices by country,
// an answer of 200 deltas, and both rows stored. Eight clients take such turns at once.
//
// The model and the clients here check little and keep nothing, unlike those of the tests, so that
// they leave the processor to what is being measured.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { copyFileSync } from 'node:fs';
import http from 'node:http';
import { join } from 'node:path';
import { json, text } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';

import { turnEvents } from '../standin/anthropic-events.mjs';
import { Signer } from '../standin/anthropic-thinking.mjs';
import { createDatabase, dataFolder } from '../support/databases.mjs';
import { SHARED, runSql } from '../support/queries.mjs';
import { startSite } from '../support/responder.mjs';
import { buildFolder, output, temporaryFolder } from '../support/system.mjs';

const CLIENTS = 8;
const WORDS = 'The largest total comes from the first country listed here.'.split(' ');
const DELTAS = Array.from({ length: 200 }, (_, i) => `${WORDS[i % WORDS.length]} `);

const CHINOOK = {
  name: 'Chinook',
  load: (db) => db.loadChinook(),
  tables: `Album Artist Customer Employee Genre Invoice InvoiceLine MediaType Playlist
    PlaylistTrack Track`.split(/\s+/),
  sql: `SELECT BillingCountry, SUM(Total) AS total FROM Invoice
    GROUP BY BillingCountry ORDER BY total DESC`,
};

const SHOP = {
  name: 'the demo shop',
  async load(db) {
    const folder = join(temporaryFolder('demo'), 'demo');
    await output(join(buildFolder, 'tablechat'), ['init', folder, '--demo']);
    copyFileSync(join(folder, 'shop.db'), db.name);
  },
  tables: ['customers', 'monthly_sales', 'order_lines', 'orders', 'products', 'refunds', 'regions'],
  sql: `SELECT r.name, SUM(o.total) AS total FROM orders o JOIN customers c ON c.id = o.customer_id
    JOIN regions r ON r.id = c.region_id GROUP BY r.name ORDER BY total DESC`,
};

export const DATA = dataFolder ? CHINOOK : SHOP;

/** A SQLite file with the data and the chat tables, whose script turns WAL on. */
export async function createData() {
  const db = await createDatabase('sqlite');
  await DATA.load(db);
  await db.createChatTables();
  return db;
}

async function eventsOf(turn) {
  const events = [];
  const body = { model: 'standin', messages: [] };
  for await (const event of turnEvents(turn, body, new Signer())) events.push(Buffer.from(event));
  return events;
}

/**
 * A model that answers a question with `call`, and a tool's result with the deltas. Each event is
 * an HTTP chunk. Gives `{url, pause}`; set `pause` to have that many milliseconds between events.
 */
export async function startModel(bench, call = runSql(DATA.sql)) {
  const [calling, answering] = [await eventsOf(call), await eventsOf({ text: DELTAS })];
  const model = { pause: 0 };
  const server = http.createServer(async (request, response) => {
    const [last] = (await json(request)).messages.at(-1).content;
    assert.ok(!last.is_error, last.content);
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const event of last.type === 'tool_result' ? answering : calling) {
      if (model.pause > 0) await delay(model.pause);
      response.write(event);
    }
    response.end();
  });
  server.keepAliveTimeout = 0;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  bench.after(() => server.close().closeAllConnections());
  return Object.assign(model, { url: `http://127.0.0.1:${server.address().port}` });
}

/** One FastCGI worker behind lighttpd. Gives `{url, headers, db, worker, pids}`. */
export async function startTablechat(bench, model) {
  const tables = Object.fromEntries(DATA.tables.map((name) => [name, SHARED]));
  const site = await startSite(bench, {
    db: await createData(),
    chatTables: false,
    tables: { ...tables, messages: { 'chat-artifacts': 'artifacts' } },
    config: { model: { 'base-url': model.url } },
  });
  const client = site.as('ann');
  await client.read('/conversations');
  const [worker] = site.pids();
  return { url: site.url, headers: client.headers, db: site.db, worker, pids: [site.pid, worker] };
}

async function post({ url, headers }, agent, path, body) {
  const options = { method: 'POST', agent, headers: { ...headers, 'content-type': 'application/json' } };
  const request = http.request(url + path, options).end(JSON.stringify(body));
  const [response] = await once(request, 'response');
  const reply = await text(response);
  assert.equal(response.statusCode, 200, reply);
  return reply;
}

async function takeTurn(server, agent) {
  const { id } = JSON.parse(await post(server, agent, '/conversations', {}));
  const question = { content: 'What are the sales in each country?' };
  const stream = await post(server, agent, `/conversations/${id}/messages`, question);
  assert.match(stream, /^event: result$.*^event: done$/ms);
  assert.equal(stream.split('event: delta\n').length - 1, DELTAS.length);
}

/** Calls `step` `count` times, eight at once. */
export function inParallel(count, step) {
  const client = async () => {
    while (count-- > 0) await step();
  };
  return Promise.all(Array.from({ length: CLIENTS }, client));
}

/** Takes `count` turns on a server. Each client keeps its connection, as a browser does. */
export async function takeTurns(server, count) {
  const agent = new http.Agent({ keepAlive: true });
  await inParallel(count, () => takeTurn(server, agent));
  agent.destroy();
}

/** Checks that every conversation has its question and its whole answer. */
export async function assertStored(db) {
  const answers = `SELECT COUNT(*) FROM messages WHERE content = ${db.literal(DELTAS.join(''))}`;
  const turns = await db.count('conversations');
  assert.equal(Number(await db.column(answers)), turns);
  assert.equal(await db.count('messages'), 2 * turns);
}
