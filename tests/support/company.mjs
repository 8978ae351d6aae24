// One company's data, spread over PostgreSQL, MariaDB and SQLite, or all in one PostgreSQL database.
// Its two tenants use the same ids. A customer is an integer in `orders` and `tickets`, and text in
// `accounts`, where some have no account and some accounts have no customer.
import assert from 'node:assert/strict';

import { createDatabase } from './databases.mjs';
import { lastSeen } from './site.mjs';
import { TENANT_QUERY, startStitch } from './stitch.mjs';

const range = (count, make) => Array.from({ length: count }, (_, i) => make(i + 1));
const ofBoth = (make) =>
  ['acme', 'zenith'].flatMap((tenant, z) => make(z).map((row) => ({ tenant_id: tenant, ...row })));

const TABLES = {
  orders: {
    columns: `id INTEGER, customer_id INTEGER, region VARCHAR(8), total DECIMAL(12,2), qty INTEGER,
      placed_at TIMESTAMP, paid BOOLEAN`,
    rows: ofBoth((z) =>
      range(60, (id) => ({
        id,
        customer_id: id === 60 ? null : (id % 12) + 1,
        region: id % 5 < 2 ? 'north' : 'south',
        total: (((id * 7919 + z * 1237) % 100000) / 100).toFixed(2),
        qty: (id % 3) + 1,
        placed_at: `2025-0${(id % 3) + 1}-1${id % 10} 10:30:00`,
        paid: id % 4 > 0,
      })),
    ),
  },
  accounts: {
    columns: 'id INTEGER, ref VARCHAR(12), name VARCHAR(40), tier VARCHAR(8), credit DECIMAL(10,2)',
    rows: ofBoth((z) =>
      range(12, (id) => ({
        id,
        ref: String(id <= 10 ? id : id + 10),
        name: `${z ? 'Zed' : 'Ace'} ${String(id).padStart(2, '0')}`,
        tier: ['gold', 'plain', 'silver'][(id + z) % 3],
        credit: (id * 400.1).toFixed(2),
      })),
    ),
  },
  tickets: {
    columns: 'id INTEGER, customer INTEGER, cost DECIMAL(8,2), card TEXT',
    rows: ofBoth((z) =>
      range(15, (id) => ({ id, customer: (id % 6) + 1, cost: (id * 0.1 + z).toFixed(2) })),
    ),
  },
  parcels: {
    columns: 'id INTEGER, zone VARCHAR(8), number INTEGER, weight INTEGER',
    rows: ofBoth((z) =>
      range(20, (id) => ({ id, zone: id % 2 ? 'north' : 'south', number: id, weight: id + z })),
    ),
  },
};

const CHILDREN = {
  shop: { engine: 'postgresql', names: ['orders'] },
  crm: { engine: 'mariadb', names: ['accounts'] },
  desk: { engine: 'sqlite', names: ['tickets', 'parcels'] },
};

const KEYS = [
  ['shop.orders.customer_id', 'crm.accounts.ref'],
  ['desk.tickets.customer', 'crm.accounts.ref'],
  ['shop.orders.customer_id', 'desk.tickets.customer', 'many-to-many'],
  ['desk.parcels.zone,number', 'shop.orders.region,id', 'one-to-one'],
];

async function fill(db, names) {
  for (const name of names) {
    await db.run(`CREATE TABLE ${name} (tenant_id VARCHAR(8), ${TABLES[name].columns},
      PRIMARY KEY (tenant_id, id))`);
    await db.insert(name, TABLES[name].rows);
  }
  return db;
}

/** The single database, with an integer `ref`, and a view for each part of `stitched()`. */
export async function createReference() {
  const db = await fill(await createDatabase('postgresql'), Object.keys(TABLES));
  await db.run('ALTER TABLE accounts ALTER ref TYPE INTEGER USING ref::INTEGER');
  return async (tenant, sql) => {
    const views = Object.entries(PARTS).map(([name, [, text]]) => {
      return `CREATE OR REPLACE VIEW ${name} AS ${text} WHERE tenant_id = '${tenant}';`;
    });
    await db.run(views.join(''));
    return (await db.rows(sql)).map(Object.values);
  };
}

/**
 * Serves the three databases, which are in `site.dbs`. Besides the options of `startStitch()`:
 *   tables   more keys for these tables
 *   servers  { engine: server }, for a child on a server of its own
 */
export async function startCompany(t, { tables = {}, servers = {}, ...options } = {}) {
  const children = {};
  for (const [child, { engine, names }] of Object.entries(CHILDREN)) {
    children[child] = {
      db: await fill(await createDatabase(engine, servers[engine]), names),
      tables: Object.fromEntries(names.map((name) => [name, { ...TENANT_QUERY, ...tables[name] }])),
    };
  }
  const site = await startStitch(t, {
    children,
    keys: KEYS,
    tables: { messages: { 'chat-artifacts': 'artifacts' } },
    ...options,
  });
  site.dbs = Object.fromEntries(Object.entries(children).map(([name, { db }]) => [name, db]));
  return site;
}

const PARTS = {
  o: ['shop', 'SELECT id, customer_id, region, total, qty, placed_at, paid FROM orders'],
  a: ['crm', 'SELECT id, ref, name, tier, credit FROM accounts'],
  t: ['desk', 'SELECT id, customer, cost FROM tickets'],
  p: ['desk', 'SELECT zone, number, weight FROM parcels'],
};

/** A call with those of the parts o, a, t and p that `sql` reads. `texts` replaces their SQL. */
export function stitched(sql, texts = {}) {
  const parts = Object.entries(PARTS)
    .filter(([name]) => new RegExp(`(FROM|JOIN|,) ${name}\\b(?!\\.)`).test(sql))
    .map(([name, [connection, text]]) => ({ name, connection, sql: texts[name] ?? text }));
  return { tool: 'run_stitched_sql', input: { parts, sql } };
}

/** Has the model make that call. Gives the Stream, with its `result` and what the model has `seen`. */
export async function ask(site, call, user = 'ann') {
  site.model.script(call, 'Done.');
  const stream = await site.as(user).ask('Please look it up.');
  return Object.assign(stream, { result: stream.all('result')[0], seen: lastSeen(site) });
}

/** The result of one that must succeed. */
export async function answer(site, call, user) {
  const { result, seen } = await ask(site, call, user);
  assert.equal(seen.isError, false, `${call.input.sql}\n${seen.text}`);
  return result;
}

export async function assertFails(site, call, message) {
  const stream = await ask(site, call);
  assert.deepEqual([stream.seen.isError, stream.result], [true, undefined], call.input.sql);
  assert.match(stream.seen.text, message, `${call.input.sql}\n${stream.seen.text}`);
  return stream;
}
