// A site with any number of tables, each scoped by tenant and open to SQL.
import { createDatabase } from '../support/databases.mjs';
import { createSite } from '../support/site.mjs';

/** Ten columns, with a foreign key to an earlier table, so that the keys form a tree. */
const definition = (n) => `CREATE TABLE ledger_${n} (id INTEGER PRIMARY KEY, tenant_id VARCHAR(40),
  parent_id INTEGER, name VARCHAR(80), status VARCHAR(16), amount DECIMAL(10,2), quantity INTEGER,
  booked_on DATE, note TEXT, secret VARCHAR(40)
  ${n > 0 ? `, FOREIGN KEY (parent_id) REFERENCES ledger_${n >> 1} (id)` : ''});`;

const metadata = (n) => ({
  'chat-connector': 'query',
  'tenant-filter': 'tenant_id',
  description: `The entries of ledger number ${n}, one row for each booking.`,
  'column "secret"': { visibility: 'hidden' },
});

export async function createSiteOfTables(bench, count, engine = 'sqlite') {
  const numbers = Array.from({ length: count }, (_, n) => n);
  const db = await createDatabase(engine);
  await db.run(`BEGIN; ${numbers.map(definition).join('\n')} COMMIT;`);
  const tables = Object.fromEntries(numbers.map((n) => [`ledger_${n}`, metadata(n)]));
  return createSite(bench, { db, tables });
}
