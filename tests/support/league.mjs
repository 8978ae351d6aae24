// Clubs and their invoices, with every kind of scope, for tests of the gate. Ann's tenant is 1.
import { createDatabase } from './databases.mjs';
import { createSite } from './site.mjs';

const TABLES = `
  CREATE TABLE clubs (id INTEGER PRIMARY KEY, tenant INTEGER, name VARCHAR(40), town VARCHAR(40));
  CREATE TABLE invoices (id INTEGER PRIMARY KEY, tenant INTEGER, club_id INTEGER,
    total DECIMAL(12,2), yr INTEGER, memo VARCHAR(200));
  CREATE TABLE items (invoice_id INTEGER, qty INTEGER);
  CREATE TABLE payments (invoice_id INTEGER, paid DECIMAL(12,2));
  CREATE TABLE secrets (v VARCHAR(20));
  INSERT INTO clubs VALUES (1, 1, 'Otters', 'Łódź'), (2, 1, 'Herons', 'Leeds'),
    (3, 1, 'Voles', 'LEEDS'), (4, 2, 'Foxes', 'Leeds');
  INSERT INTO invoices VALUES (10, 1, 1, 60, 2023, 'drop off; update later'),
    (11, 1, 1, 60, 2024, 'ok'), (12, 1, 2, 25, 2024, NULL), (13, 2, 4, 900, 2024, 'other');
  INSERT INTO items VALUES (10, 1), (10, 2), (10, 3), (11, 4), (12, 5), (13, 6);
  INSERT INTO payments VALUES (10, 20), (10, 40), (12, 25);`;

export const QUERY = { 'chat-connector': 'query' };

export const TENANT_USERS = { ann: { tenant: '1' }, bob: { tenant: '1' }, zoe: { tenant: '2' } };

const byInvoice = (table) => ({ from: `${table}.invoice_id`, to: 'invoices.id' });

/** With `scoped`, the tables are filtered by tenant. `script` runs before the site is made. */
export async function createLeague(t, engine, settings = {}) {
  const { scoped, script = '', tables, create = createSite, ...options } = settings;
  const db = await createDatabase(engine);
  await db.run(TABLES + script);
  const own = scoped ? { ...QUERY, 'tenant-filter': 'tenant' } : QUERY;
  const child = scoped ? { ...QUERY, 'tenant-via': 'invoice_id' } : QUERY;
  const site = await create(t, {
    db,
    users: TENANT_USERS,
    tables: { clubs: own, invoices: own, items: child, payments: child },
    connection: { 'join "item"': byInvoice('items'), 'join "payment"': byInvoice('payments') },
  });
  site.configure({ tables: tables ?? {}, ...options });
  return site;
}
