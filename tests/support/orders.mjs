// A small database for tests that write, and the steps of a proposal.
import assert from 'node:assert/strict';

import { createDatabase } from './databases.mjs';
import { startSite } from './responder.mjs';
import { lastSeen } from './site.mjs';

const ALL_OPERATIONS = ['insert', 'update', 'delete'];

export const WRITABLE = {
  'chat-connector': ['explore', 'plan'],
  'chat-plan-operations': ALL_OPERATIONS,
};
export const RECORDED = { history: 'enabled', 'emit-events': ALL_OPERATIONS };
export const TRAIL_TABLES = { 'history-table': 'history_log', 'outbox-table': 'outbox' };

async function fill(db) {
  await db.run(`
    CREATE TABLE customers (id ${db.types.key}, tenant VARCHAR(20), name VARCHAR(40));
    CREATE TABLE orders (id ${db.types.key}, tenant VARCHAR(20), customer_id INTEGER,
      status VARCHAR(20) NOT NULL DEFAULT 'new', total DECIMAL(19,2) CHECK (total >= 0),
      secret VARCHAR(20), FOREIGN KEY (customer_id) REFERENCES customers (id));
    CREATE TABLE order_lines (order_id INTEGER NOT NULL, place INTEGER NOT NULL, qty INTEGER,
      PRIMARY KEY (place, order_id),
      FOREIGN KEY (order_id) REFERENCES orders (id) ON DELETE CASCADE);
    INSERT INTO customers (tenant, name) VALUES ('acme', 'Otters'), ('zenith', 'Foxes');
    INSERT INTO orders (tenant, customer_id, status, total, secret) VALUES
      ('acme', 1, 'paid', 10.25, 's1'), ('acme', 1, 'paid', 20.25, 's2'),
      ('zenith', 2, 'paid', 30.25, 's3');
    INSERT INTO order_lines VALUES (1, 1, 5), (1, 2, 6), (2, 1, 7), (3, 1, 8)`);
  await db.createTrailTables();
}

/** Acme has customer 1 and orders 1 and 2; Zenith has customer 2 and order 3. */
export async function startOrders(t, { engine = 'sqlite', ...options } = {}) {
  const db = await createDatabase(engine);
  await fill(db);
  const tables = {
    customers: { 'tenant-filter': 'tenant' },
    orders: {
      ...WRITABLE,
      ...RECORDED,
      'tenant-filter': 'tenant',
      'column "secret"': { visibility: 'hidden' },
    },
    order_lines: { ...WRITABLE, 'tenant-via': 'order_id' },
  };
  return startSite(t, { db, tables, connection: TRAIL_TABLES, ...options });
}

/** Other turns may be resuming meanwhile, so the call goes only to a request that asks for it. */
function requestCall(site, client, tool, rows, conversationId) {
  const question = `Please call ${tool}.`;
  site.model.respond((request) => {
    const asked = request.question === question && request.toolResults.length === 0;
    return asked ? { tool, input: { rows } } : 'Noted.';
  });
  return client.open(question, conversationId);
}

/**
 * Has the model propose `rows`, and waits until that is parked. Gives the Stream, with:
 *   confirmation     the event's data
 *   path             where to post a decision
 *   decide(body, as) posts one, by default as the asker
 *   settle(body)     decides, waits for the answer, and gives the tool's result as `site.call()` does
 */
export async function park(site, client, tool, rows, conversationId) {
  const stream = await requestCall(site, client, tool, rows, conversationId);
  const confirmation = await stream.until('confirmation');
  const path = `/conversations/${stream.conversationId}/confirmations/${confirmation.confirmationId}`;
  const decide = (body, as = client) => as.post(path, body);
  const settle = async (body) => {
    const reply = await decide(body);
    assert.equal(reply.status, 200, reply.text);
    await stream.finish();
    return lastSeen(site);
  };
  return Object.assign(stream, { confirmation, path, decide, settle });
}

/** Proposes and approves a write that must succeed. */
export async function write(site, client, tool, rows) {
  const result = await (await park(site, client, tool, rows)).settle({ approve: true });
  assert.equal(result.isError, false, result.text);
  return result;
}

/** Gives the error for a proposal that must be refused before anyone is asked. */
export async function refusal(site, client, tool, rows) {
  const stream = await requestCall(site, client, tool, rows);
  await stream.until(() => stream.all('confirmation')[0] ?? stream.all('done')[0]);
  assert.deepEqual(stream.all('confirmation'), [], 'it was proposed');
  const result = lastSeen(site);
  assert.equal(result.isError, true, result.text);
  return result.text;
}

/** The tools that `user` gets, by name. */
export async function toolsOf(site, user) {
  const { status, stdout, stderr } = await site.admin('tools', '--user', user);
  assert.equal(status, 0, stderr);
  return Object.fromEntries(JSON.parse(stdout).tools.map((tool) => [tool.name, tool]));
}

/** The `system` rows of every conversation, oldest first. */
export async function records(site) {
  return (await site.stored()).filter(([role]) => role === 'system').map(([, text]) => text);
}
