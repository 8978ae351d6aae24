// Runs `tablechat check` on metadata for a database that has a table for each kind of fault.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';

import { createDatabase } from './databases.mjs';
import { quote } from './site.mjs';
import { buildFolder, run, temporaryFolder } from './system.mjs';

export const CONVERSATIONS = 'dbo.conversations { chat-conversations: enabled; chat-title: title }';
export const MAPPING = `chat-messages: enabled; chat-role: role; chat-content: content;
  chat-conversation-fk: conversation_id; chat-created-at: created_at`;
export const MESSAGES = `dbo.messages { ${MAPPING} }`;
export const PAIR = [CONVERSATIONS, MESSAGES];

export function shopScript({ key, uuid, timestamp }) {
  const messages = (name, more, role = 'VARCHAR(9)') => `CREATE TABLE ${name} (id ${key},
    conversation_id INTEGER NOT NULL, role ${role} NOT NULL, content TEXT NOT NULL,
    created_at ${timestamp} NOT NULL, tenant_id VARCHAR(40), owner VARCHAR(40) ${more});`;
  const linked = ', FOREIGN KEY (conversation_id) REFERENCES conversations (id)';
  const adopted = ', customer_id INTEGER, FOREIGN KEY (customer_id) REFERENCES customers (id)';
  const composite = `, CONSTRAINT both_parts FOREIGN KEY (conversation_id, tenant_id)
    REFERENCES conversations (id, tenant_id)`;
  return `
    CREATE TABLE conversations (id ${key}, title VARCHAR(80) NOT NULL, tenant_id VARCHAR(40),
      owner VARCHAR(40), customer_id INTEGER, UNIQUE (id, tenant_id));
    CREATE TABLE customers (id ${key}, tenant_id INTEGER, tenant_uuid ${uuid},
      code VARCHAR(9) UNIQUE, town VARCHAR(40), credit DECIMAL(9,2));
    CREATE TABLE orders (id ${key}, customer_id INTEGER, customer_code VARCHAR(9),
      town VARCHAR(40), owner VARCHAR(40), "2nd.price" INTEGER,
      FOREIGN KEY (customer_id) REFERENCES customers (id));
    CREATE TABLE order_lines (order_id INTEGER, FOREIGN KEY (order_id) REFERENCES orders (id));
    CREATE TABLE history_log (id ${key});
    CREATE TABLE "Stock Level" ("SKU" INTEGER);
    CREATE TABLE "Stock_Level" ("SKU" INTEGER);
    CREATE VIEW recent AS SELECT id, customer_id FROM orders;
    CREATE TABLE uuid_keyed (id ${uuid} PRIMARY KEY);
    CREATE TABLE hand_numbered (id INT NOT NULL PRIMARY KEY);
    CREATE TABLE twice_keyed (id INTEGER, part INTEGER, PRIMARY KEY (id, part));
    CREATE TABLE keyless (id INTEGER);
    ${messages('messages', linked)}
    ${messages('unlinked', '')}
    ${messages('cramped', linked, 'VARCHAR(8)')}
    ${messages('demanding', `, mood INTEGER NOT NULL, votes INTEGER NOT NULL DEFAULT 0 ${linked}`)}
    ${messages('computed', `, echo TEXT GENERATED ALWAYS AS (content) STORED ${linked}`)}
    ${messages('adopted', adopted + linked)}
    ${messages('composite', composite)}`;
}

const ENGINE_SCRIPTS = {
  sqlite: 'CREATE TABLE "sales.2024" (id INTEGER PRIMARY KEY);',
  mariadb: 'CREATE TABLE flimsy (id INTEGER AUTO_INCREMENT PRIMARY KEY) ENGINE = MyISAM;',
  postgresql: `CREATE SCHEMA sales; CREATE SCHEMA stock;
    CREATE TABLE sales.orders (region TEXT);
    CREATE TABLE sales.targets (region TEXT);
    CREATE TABLE sales.notes (region TEXT); CREATE TABLE stock.notes (shelf TEXT);
    CREATE TABLE "Twins" (upper TEXT); CREATE TABLE twins (lower TEXT, "Name" TEXT, name TEXT);`,
};

/** A new database, from a function of the engine's types that gives its script. */
export async function database(engine, script) {
  const db = await createDatabase(engine);
  await db.run(script(db.types));
  return db;
}

const shops = {};

/** The engine's one database of faults, which no test changes. */
export const shop = (engine) =>
  (shops[engine] ??= database(engine, (types) => shopScript(types) + ENGINE_SCRIPTS[engine]));

/** The text of a connection section. */
export function connection(name, db, rules, sections = '') {
  const metadata = rules.length > 0 ? `metadata = { ${rules.map(quote)} }` : '';
  return `connection "${name}" {\nodbc = ${quote(db.odbc)}\n${metadata}\n${sections}\n}\n`;
}

/** Checks the connections. `errors` and `warnings` have a pattern for each line that it prints. */
export async function check(connections, errors = [], warnings = []) {
  const path = join(temporaryFolder('check'), 'tablechat.conf');
  const head = 'state-dir = state\nmodel { api-key = unused }\nauth { mode = remote-user }\n';
  writeFileSync(path, head + connections);
  const env = { ...process.env, TZ: 'UTC' };
  const program = join(buildFolder, 'tablechat');
  const { status, stderr } = await run(program, ['-c', path, 'check'], { env });
  const lines = stderr.split('\n').filter(Boolean);
  const expected = [...errors, ...warnings];
  assert.equal(lines.length, expected.length, `expected ${expected.join(', ')}, got:\n${stderr}`);
  for (const pattern of expected) assert.match(stderr, pattern);
  assert.equal(status, errors.length > 0 ? 1 : 0, stderr);
}

/**
 * Defines a test for each case, on SQLite unless it lists `engines`. Its `rules` follow those of
 * the chat `pair`; `sections` go into the connection, and `top` outside it.
 */
export function cases(topic, table, databaseOn = shop) {
  describe(topic, () => {
    for (const [name, { engines = ['sqlite'], pair = PAIR, ...given }] of Object.entries(table)) {
      for (const engine of engines) {
        test(`${name} (${engine})`, async () => {
          const rules = [...pair, ...(given.rules ?? [])];
          const text = connection('shop', await databaseOn(engine), rules, given.sections);
          await check(text + (given.top ?? ''), given.errors, given.warnings);
        });
      }
    }
  });
}
