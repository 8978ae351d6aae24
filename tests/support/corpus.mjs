// The SQL corpus: its queries, its databases, and a copy of each that two tenants share.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

import { createDatabase, dataFolder } from './databases.mjs';

const FOLDERS = { sqlite: 'sqlite', postgresql: 'postgres', mariadb: 'mysql' };

// Rows and queries count back from the present, so the results would change with the calendar.
const [DAY, MOMENT] = ['2025-06-18', '2025-06-18 12:00:00'];

function stopClock(engine, text) {
  const moment = engine === 'sqlite' ? `'${MOMENT}'` : `(TIMESTAMP '${MOMENT}')`;
  return text
    .replaceAll(/'now'|CURRENT_TIMESTAMP|NOW\(\)/gi, moment)
    .replaceAll(/CURRENT_DATE|CURDATE\(\)/gi, `(DATE '${DAY}')`);
}

const read = (engine, name) =>
  stopClock(engine, readFileSync(join(dataFolder, 'sql-corpus', FOLDERS[engine], name), 'utf8'));

export function corpusQueries(engine) {
  return read(engine, 'queries.jsonl').trim().split('\n').map(JSON.parse);
}

/** Some of MariaDB's queries name their database, so there it can be loaded once per server. */
export async function loadCorpus(engine, name) {
  const db = await createDatabase(engine, undefined, engine === 'mariadb' ? name : undefined);
  await db.run(read(engine, `${name}.sql`));
  return db;
}

const standardColumns = (where) => `
  SELECT c.table_schema AS home, c.table_name AS tab, c.column_name AS name, c.data_type AS type,
    (SELECT COUNT(*) FROM information_schema.key_column_usage k
     WHERE k.table_schema = c.table_schema AND k.table_name = c.table_name
       AND k.column_name = c.column_name AND ${where.key}) AS pk
  FROM information_schema.columns c WHERE ${where.own} ORDER BY 1, 2, c.ordinal_position`;

const COLUMNS = {
  sqlite: `SELECT 'main' AS home, t.name AS tab, c.name, c.type, c.pk
    FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table'`,
  postgresql: standardColumns({
    key: "k.constraint_name LIKE '%pkey'",
    own: "c.table_schema NOT IN ('pg_catalog', 'information_schema')",
  }),
  mariadb: standardColumns({
    key: "k.table_schema = DATABASE() AND k.constraint_name = 'PRIMARY'",
    own: 'c.table_schema = DATABASE()',
  }),
};

/** A map from each table's `schema.table` to its columns. */
export async function tablesOf(db) {
  const tables = new Map();
  for (const column of await db.rows(COLUMNS[db.engine])) {
    const title = `${column.home}.${column.tab}`;
    tables.set(title, [...(tables.get(title) ?? []), column]);
  }
  return tables;
}

/** Three steps, since MariaDB lets no table take a name that a foreign key still points at. */
function sharingSteps(engine, columns) {
  const [{ home, tab }] = columns;
  const [table, copy] = [tab, `${tab}_shared`].map((name) => `"${home}"."${name}"`);
  const key = columns.filter(({ pk }) => pk !== '0').map(({ name }) => `"${name}"`);
  const changed = columns.map(({ name, type, pk }) =>
    pk === '0' && /^(\w*int\b|integer|dec|num|real|doub|float)/i.test(type)
      ? `"${name}" - 1`
      : `"${name}"`,
  );
  const shape =
    engine === 'sqlite'
      ? `(${columns.map(({ name, type }) => `"${name}" ${type}`)})`
      : `AS SELECT * FROM ${table} WHERE 1 = 0`;
  const keyed = engine !== 'sqlite' && key.length > 0;
  const fill = `CREATE TABLE ${copy} ${shape};
    ALTER TABLE ${copy} ADD COLUMN sharer VARCHAR(10);
    ${keyed ? `ALTER TABLE ${copy} ADD PRIMARY KEY (sharer, ${key});` : ''}
    INSERT INTO ${copy} SELECT ${changed}, 'zenith' FROM ${table};
    INSERT INTO ${copy} SELECT ${columns.map(({ name }) => `"${name}"`)}, 'acme' FROM ${table};`;
  const drop = `DROP TABLE ${table} ${engine === 'postgresql' ? 'CASCADE' : ''};`;
  return [fill, drop, `ALTER TABLE ${copy} RENAME TO "${tab}";`];
}

/**
 * Gives the rows to the tenant acme, and adds for zenith a twin of each, with the same key and other
 * numbers. Returns the `tables` of a site that keeps them apart.
 */
export async function shareWithSecondTenant(db, tables) {
  const steps = [...tables.values()].map((columns) => sharingSteps(db.engine, columns));
  const scripts = [0, 1, 2].flatMap((step) => steps.map((ofTable) => ofTable[step]));
  await db.run((db.engine === 'mariadb' ? 'SET foreign_key_checks = 0;' : '') + scripts.join('\n'));
  const keys = {
    'chat-connector': 'query',
    'tenant-filter': 'sharer',
    'column "sharer"': { visibility: 'hidden' },
  };
  return Object.fromEntries([...tables.keys()].map((title) => [title, keys]));
}
