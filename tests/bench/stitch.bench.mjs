// What joining two parts adds to fetching them, and how that grows with their rows.
import assert from 'node:assert/strict';
import { join } from 'node:path';

import { createDatabase } from '../support/databases.mjs';
import { DIGITS, counting } from '../support/queries.mjs';
import { TENANT_QUERY, createStitch } from '../support/stitch.mjs';
import { buildFolder, output } from '../support/system.mjs';

const ROUNDS = 11;
const PAIRS = [
  ['postgresql', 'mariadb'],
  ['sqlite', 'sqlite'],
];

const INPUT = {
  parts: [
    { name: 'o', connection: 'shop', sql: 'SELECT id, customer, total FROM orders' },
    { name: 'a', connection: 'crm', sql: 'SELECT ref, name, tier FROM accounts' },
  ],
  sql: `SELECT a.tier, COUNT(*) AS orders, SUM(o.total) AS total
    FROM o JOIN a ON a.ref = o.customer GROUP BY a.tier`,
};

/** Each order has an account of its own, in scattered order, by an integer against text. */
async function measure(bench, engines, power) {
  const count = 10 ** power;
  const [shop, crm] = await Promise.all(engines.map((engine) => createDatabase(engine)));
  const name = crm.engine === 'mariadb' ? "CONCAT('Account ', n)" : "'Account ' || n";
  await shop.run(`${DIGITS}
    CREATE TABLE orders (id INTEGER PRIMARY KEY, tenant_id VARCHAR(8), customer INTEGER,
      total DECIMAL(10,2));
    INSERT INTO orders SELECT n, 'acme', n * 7919 % ${count}, n % 9973 / 100.0
      FROM (${counting(power)}) numbers`);
  await crm.run(`${DIGITS}
    CREATE TABLE accounts (id INTEGER PRIMARY KEY, tenant_id VARCHAR(8), ref VARCHAR(12),
      name VARCHAR(40), tier INTEGER);
    INSERT INTO accounts SELECT n, 'acme', n, ${name}, n % 5 FROM (${counting(power)}) numbers`);
  const site = await createStitch(bench, {
    children: {
      shop: { db: shop, tables: { orders: TENANT_QUERY } },
      crm: { db: crm, tables: { accounts: TENANT_QUERY } },
    },
    keys: [['shop.orders.customer', 'crm.accounts.ref']],
  });
  const driver = join(buildFolder, 'tests/bench/stitch-driver');
  const args = ['ann', String(ROUNDS + 1), JSON.stringify(INPUT)];
  const lines = (await output(driver, args, { env: site.env, timeout: 0 })).trim().split('\n');
  // The first round opens the connections.
  const rounds = lines.slice(1).map((line) => JSON.parse(line));
  for (const { result } of rounds) {
    assert.deepEqual(
      result.rows.map(([, orders]) => orders),
      Array(5).fill(count / 5),
    );
  }
  return {
    fetch: rounds.map(({ fetch }) => fetch),
    whole: rounds.map(({ whole }) => whole),
    join: rounds.map(({ fetch, whole }) => ({
      wall: whole.wall - fetch.wall,
      cpu: whole.cpu - fetch.cpu,
    })),
  };
}

export default async function (bench) {
  for (const engines of PAIRS) {
    const small = await measure(bench, engines, 4);
    const large = await measure(bench, engines, 5);
    const on = engines.join(' and ');
    bench.compare(`${on}: joining / fetching, 100,000 rows each`, large.join, large.fetch, '2 or less');
    bench.compare(`${on}: the whole query, 100,000 / 10,000 rows`, large.whole, small.whole, 'about 10');
    bench.compare(`${on}: fetching alone, 100,000 / 10,000 rows`, large.fetch, small.fetch);
  }
}
