// What scoping costs on one table of a million rows, beside the query that a person would write.
import assert from 'node:assert/strict';

import { ENGINES, createDatabase } from '../support/databases.mjs';
import { DIGITS, counting } from '../support/queries.mjs';
import { createSite } from '../support/site.mjs';
import { TENANT_QUERY } from '../support/stitch.mjs';
import { inMicroseconds, measureQueries } from './drivers.mjs';

const ROWS = 1_000_000;
const TENANTS = 10;
const GOAL = '1.2 or less';

const ANALYSE = { sqlite: 'ANALYZE', postgresql: 'VACUUM ANALYZE', mariadb: 'ANALYZE TABLE orders' };

/** Ann's tenant has every tenth row. */
async function createOrders(bench, engine) {
  const db = await createDatabase(engine);
  const others = Array.from({ length: TENANTS - 1 }, (_, i) => `WHEN ${i + 1} THEN 'other${i}'`);
  await db.run(`${DIGITS}
    CREATE TABLE orders (id INTEGER PRIMARY KEY, tenant_id VARCHAR(8) NOT NULL, region INTEGER,
      quantity INTEGER, total DECIMAL(10,2));
    INSERT INTO orders SELECT n, CASE n % ${TENANTS} ${others.join(' ')} ELSE 'acme' END,
      n % 23, n % 7 + 1, n % 9973 / 100.0 FROM (${counting(Math.log10(ROWS))}) numbers;
    CREATE INDEX orders_by_tenant ON orders (tenant_id);
    ${ANALYSE[engine]}`);
  return createSite(bench, { db, tables: { orders: TENANT_QUERY } });
}

function lookUp(round, more = '') {
  const id = (round * 7919 * TENANTS) % ROWS;
  const sql = `SELECT id, region, total FROM orders WHERE id = ${id}${more}`;
  return { question: `What is order ${id}?`, sql, byHand: `${sql} AND tenant_id = ?` };
}

function aggregate() {
  const [head, tail] = ['SELECT region, SUM(total) FROM orders', 'GROUP BY region ORDER BY region'];
  const byHand = `${head} WHERE tenant_id = ? ${tail}`;
  return { question: 'What are the sales by region?', sql: `${head} ${tail}`, byHand };
}

const WORKLOADS = [
  { name: 'look-up', rounds: 1500, rows: 1, query: lookUp },
  // A filter that can fail puts the scope behind an optimiser barrier.
  {
    name: 'look-up behind the barrier',
    rounds: 1500,
    rows: 1,
    query: (round) => lookUp(round, ' AND ABS(total / quantity) >= 0'),
  },
  { name: 'aggregate', rounds: 60, rows: 23, query: aggregate },
];

export default async function (bench) {
  for (const engine of ENGINES) {
    const site = await createOrders(bench, engine);
    for (const { name, rounds, rows, query } of WORKLOADS) {
      const queries = Array.from({ length: rounds + 1 }, (_, round) => query(round));
      // The first round opens the connections.
      const samples = (await measureQueries(site, 'scope', queries)).slice(1);
      for (const [byHand, ...ours] of samples.map((sample) => sample.rows)) {
        assert.equal(byHand.length, rows);
        assert.deepEqual(ours, [byHand, byHand]);
      }
      const [byHand, printed, whole] = ['byHand', 'printed', 'whole'].map((road) =>
        samples.map((sample) => inMicroseconds(sample[road])),
      );
      bench.compare(`${engine}, ${name}: printed SQL / by hand`, printed, byHand, GOAL);
      bench.compare(`${engine}, ${name}: with gate and fence / by hand`, whole, byHand, GOAL);
    }
  }
}
