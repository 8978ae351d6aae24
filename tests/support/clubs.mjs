// A small database for tests that need something to look up, and a view that never answers.
import { PROCESS_LIST, createDatabase } from './databases.mjs';
import { startSite } from './responder.mjs';
import { waitFor } from './system.mjs';

const CLUBS = `
  CREATE TABLE clubs (id INTEGER PRIMARY KEY, tenant VARCHAR(40), name VARCHAR(40), town VARCHAR(40));
  INSERT INTO clubs VALUES (1, 'acme', 'Otters', 'Łódź'), (2, 'acme', 'Herons', 'Leeds'),
    (3, 'acme', 'Voles', 'York'), (4, 'zenith', 'Foxes', 'Leeds');`;

const ENDLESS = {
  sqlite: `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)
    SELECT clubs.id FROM n CROSS JOIN clubs WHERE i < 0`,
  postgresql: 'SELECT 1 AS id FROM pg_sleep(3600)',
  mariadb: 'SELECT id FROM clubs WHERE SLEEP(3600) = id',
};

const SLEEPERS = {
  postgresql: `SELECT pid FROM pg_stat_activity
    WHERE datname = current_database() AND wait_event = 'PgSleep'`,
  mariadb: `SELECT id FROM ${PROCESS_LIST}
    WHERE db = DATABASE() AND state = 'User sleep'`,
};

export const CLUB_TABLES = {
  clubs: { 'chat-connector': 'explore', 'tenant-filter': 'tenant' },
  endless: { 'chat-connector': 'explore', 'tenant-shared': 'enabled' },
};

export async function createClubs(engine = 'sqlite', server) {
  const db = await createDatabase(engine, server);
  await db.run(`${CLUBS} CREATE VIEW endless AS ${ENDLESS[engine]};`);
  return db;
}

/** As `startSite()`, with the tools explore_clubs and explore_endless. */
export async function startClubs(t, { engine, server, tables, ...options } = {}) {
  const db = await createClubs(engine, server);
  return startSite(t, { db, tables: { ...CLUB_TABLES, ...tables }, ...options });
}

/** Waits until the server lists that many queries of `endless`. SQLite has no such list. */
export async function untilEndlessQueries(db, count) {
  if (db.engine === 'sqlite') return;
  const listed = async () => (await db.rows(SLEEPERS[db.engine])).length === count;
  await waitFor(`${count} endless queries`, listed);
}

/** The names in the rows of a tool's result, which must not be an error. */
export function names(result) {
  if (result.isError) throw new Error(`the call failed: ${result.text}`);
  return JSON.parse(result.text).rows.map((row) => row.name);
}
