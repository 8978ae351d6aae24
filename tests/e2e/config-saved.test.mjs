// One configuration, saved in the ways that people save it. Each must give the model the same tools
// and the user the same rows, or be refused with the cause.
import assert from 'node:assert/strict';
import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { before, test } from 'node:test';

import { createDatabase } from '../support/databases.mjs';
import { buildFolder, run, temporaryFolder } from '../support/system.mjs';

const FILES = {
  'tablechat.conf': `# Crèmerie
state-dir = "état du chat"
log-level = warning
model { provider = anthropic  api-key-file = "ma clé" }
auth {
  mode = remote-user
  user "zoë" { tenant = "Café" }
}
chat { system-prompt = 'Réponds en français.
Sois bref.' }
connection "shop" {
  odbc-file = "my odbc"
  include("mes tables.conf")
}
`,
  'mes tables.conf': `table "pâtés" {
  chat-connector = {explore, query}
  chat-name = pates
  tenant-filter = tenant_id
  description = 'Les pâtés, \\
au kilo 🥧'
  column "coût" { visibility = hidden }
}
metadata = 'main.pâtés.note {
  visibility: hidden
}'
table "conversations" {
  chat-conversations = enabled
  tenant-filter = tenant_id
  policy-row-scope = 'owner = {user_id}'
}
table "messages" {
  chat-messages = enabled
  chat-role = role
  chat-content = content
  chat-conversation-fk = conversation_id
  chat-created-at = created_at
  tenant-via = conversation_id
}
`,
  'my odbc': 'Driver=SQLite3;Database=ma boutique.db\n',
  'ma clé': 'unused\n',
};

/** Changes only the two files that are in the configuration's syntax. */
const inSettings = (change) => (text, name) => (name.endsWith('.conf') ? change(text) : text);
const replacing = (pattern, replacement) => inSettings((text) => text.replace(pattern, replacement));
const upper = (text) => text.toUpperCase();

const ALIKE = {
  'Windows line ends and a byte-order mark': (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`,
  "old Macs' line ends": (text) => text.replaceAll('\n', '\r'),
  'no last line end': (text) => text.trimEnd(),
  'blank lines at the end': (text) => `${text}\r\n\n`,
  'tabs, and spaces after braces': inSettings((text) =>
    text.replace(/^ {2}/gm, '\t').replace(/[{}]$/gm, '$& \t'),
  ),
  'the no-break spaces of a web page': replacing(/^ {2}(?!visibility)/gm, '\u00A0\u00A0'),
  'keys and sections in capitals': replacing(
    /\b[a-z-]+(?= = [^{]| = \{e|: hidden)|^ *(model|auth|user|chat|connection|include|table|column)\b/gm,
    upper,
  ),
  "the main file's values in capitals": replacing(/\b(warning|anthropic|remote-user)\b/g, upper),
  'names of tables and columns in capitals': replacing(
    /\b(tenant_id|created_at|conversation_id|note)\b|"(conversations|messages)"/g,
    upper,
  ),
  'a connection string in another case': (text) =>
    text.replace('Driver=SQLite3;Database', 'DRIVER=sqlite3;database'),
};

const REFUSED = {
  'Latin-1': [(text) => Buffer.from(text, 'latin1'), /line 1 .*save it as UTF-8/],
  "Notepad's Unicode": [(text) => Buffer.from(`\uFEFF${text}`, 'utf16le'), /UTF-16.*as UTF-8/],
  "a word processor's quotes": [replacing('"shop"', '“shop”'), /conf:11: .*curly/],
  "a word processor's dash": [replacing('log-level', 'log–level'), /conf:3: .*log-level/],
  'rich text': [inSettings((text) => `{\\rtf1\\ansi ${text}}`), /plain text/],
  "a table's value in capitals": [replacing('= hidden', '= Hidden'), /"Hidden" .* write hidden/],
  'an accented capital in a name': [replacing('coût', 'COÛT'), /"COÛT"; did you mean "coût"/],
  'an accent typed as a second character': [
    replacing('coût', 'coût'.normalize('NFD')),
    /has no column .*combining accent/,
  ],
};

let db, clean;

/** Saves every file through `change`, and gives what the model and the user would get. */
async function load(change, folderName = 'plain') {
  const folder = join(temporaryFolder('saved'), folderName);
  mkdirSync(folder);
  copyFileSync(db.name, join(folder, 'ma boutique.db'));
  for (const [name, text] of Object.entries(FILES)) {
    writeFileSync(join(folder, name), change(text, name));
  }
  const admin = (command, ...args) =>
    run(
      join(buildFolder, 'tablechat'),
      ['-c', join(folder, 'tablechat.conf'), command, '--user', 'zoë', ...args],
      { env: { ...process.env, LC_ALL: 'C' } },
    );
  const [tools, rows] = [await admin('tools'), await admin('sql', '--csv', 'SELECT * FROM pâtés')];
  return { status: tools.status, stderr: tools.stderr, tools: tools.stdout, rows: rows.stdout };
}

before(async () => {
  db = await createDatabase('sqlite');
  await db.createChatTables();
  await db.run(`
    CREATE TABLE "pâtés" (id INTEGER PRIMARY KEY, tenant_id TEXT, nom TEXT, "coût" INT, note TEXT);
    INSERT INTO "pâtés" VALUES (1, 'Café', 'Forestière', 7, 'x'), (2, 'Cafe', 'Breton', 8, 'y')`);
  clean = await load((text) => text);
});

test('accents and spaces in names, values and paths mean what they say', () => {
  assert.deepEqual([clean.status, clean.stderr], [0, '']);
  assert.equal(clean.rows, 'id,tenant_id,nom\r\n1,Café,Forestière\r\n');
  assert.match(clean.tools, /Réponds en français\.\\nSois bref\./);
  assert.match(clean.tools, /Les pâtés, au kilo 🥧/);
});

test('the folder may have spaces, brackets and any alphabet in its name', async () => {
  assert.deepEqual(await load((text) => text, 'Mes fichiers (copie 2) 店'), clean);
});

for (const [name, change] of Object.entries(ALIKE)) {
  test(`saved with ${name}, it loads alike`, async () => {
    assert.ok(Object.entries(FILES).some(([file, text]) => change(text, file) !== text));
    assert.deepEqual(await load(change), clean);
  });
}

for (const [name, [change, cause]] of Object.entries(REFUSED)) {
  test(`saved with ${name}, it is refused with the cause`, async () => {
    const { status, stderr, rows } = await load(change);
    assert.deepEqual([status, rows], [1, '']);
    assert.match(stderr, cause);
  });
}
