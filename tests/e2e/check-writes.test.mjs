// The metadata for writes, media, policy and encryption, through `tablechat check`. Each case lists
// every line that it expects, so an error that merely follows from another fails the case.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';

import { ENGINES, createDatabase } from '../support/databases.mjs';
import { CONVERSATIONS, MAPPING } from '../support/metadata.mjs';
import { cases, check, connection, database } from '../support/metadata.mjs';
import { startSite } from '../support/responder.mjs';

const KEY = `key "pii" { secret = "${Buffer.alloc(32, 7).toString('base64')}" }`;
const SEALED = 'encrypt: aes-256-gcm; key-ref: pii';
const SEALED_CHAT = [`dbo.conversations.title { ${SEALED} }`, `dbo.messages.content { ${SEALED} }`];
const OWNED = 'dbo.conversations { policy-row-scope: owner = {user_id} }';
const TARGETS = 'history-table = history_log  outbox-table = outbox';

const plan = (table, operations = 'insert,update,delete') => {
  return `dbo.${table} { chat-connector: plan; chat-plan-operations: ${operations} }`;
};
const media = (table, column = 'image', more = '') => {
  return `dbo.${table} { chat-connector: media; chat-media-column: ${column}; ${more} }`;
};
const RECORDED = [plan('orders'), 'dbo.orders { history: enabled; emit-events: insert,delete }'];

function script({ key, timestamp, binary }) {
  const messages = (name) => `CREATE TABLE ${name} (id ${key}, conversation_id INTEGER NOT NULL,
    role VARCHAR(200) NOT NULL, content TEXT NOT NULL, created_at ${timestamp} NOT NULL,
    gone_on ${timestamp} NULL, author VARCHAR(40) ${name === 'signed' ? 'NOT NULL' : ''},
    FOREIGN KEY (conversation_id) REFERENCES conversations (id));`;
  return `
    CREATE TABLE conversations (id ${key}, title VARCHAR(400), owner VARCHAR(40),
      gone_on ${timestamp} NULL);
    ${messages('messages')} ${messages('signed')}
    CREATE TABLE regions (code VARCHAR(100) PRIMARY KEY, name VARCHAR(100));
    CREATE TABLE orders (id ${key}, tenant VARCHAR(100), owner VARCHAR(100), region VARCHAR(100),
      serial VARCHAR(100) UNIQUE, note VARCHAR(100), pin VARCHAR(55), status VARCHAR(100) NOT NULL,
      total DECIMAL(9,2), placed_on ${timestamp} NOT NULL, gone_on ${timestamp} NULL,
      echo VARCHAR(100) GENERATED ALWAYS AS (note) STORED,
      FOREIGN KEY (region) REFERENCES regions (code));
    CREATE TABLE pictures (id ${key}, image ${binary}, url VARCHAR(200), caption VARCHAR(200),
      width INTEGER);
    CREATE TABLE pairs (a INTEGER, b INTEGER, image ${binary}, PRIMARY KEY (a, b));
    CREATE TABLE links (a INTEGER, b INTEGER, PRIMARY KEY (a, b));
    CREATE TABLE keyless (id INTEGER, image ${binary});
    CREATE VIEW gallery AS SELECT id, image, caption FROM pictures;
    CREATE TABLE bare_log (id ${key}, entity VARCHAR(40));
    CREATE TABLE odd_log (id INT, entity VARCHAR(4), entity_id INTEGER, op VARCHAR(3), actor TEXT,
      changed_at INTEGER, "before" TEXT NOT NULL, "after" TEXT, changed_columns TEXT,
      reason TEXT NOT NULL);
    CREATE TABLE json_box (id ${key}, aggregate VARCHAR(40), op VARCHAR(6), payload JSON,
      tenant INTEGER, created_at ${timestamp}, sent INTEGER NOT NULL DEFAULT 0);`;
}

const FLIMSY = `CREATE TABLE flimsy (id INTEGER AUTO_INCREMENT PRIMARY KEY, aggregate TEXT, op TEXT,
  payload TEXT, tenant TEXT, created_at DATETIME) ENGINE = MyISAM;`;

async function createStore(engine) {
  const db = await database(engine, (types) => script(types) + (engine === 'mariadb' ? FLIMSY : ''));
  await db.createTrailTables();
  return db;
}

const stores = {};
const store = (engine) => (stores[engine] ??= createStore(engine));
const storeCases = (topic, table) => cases(topic, table, store);

describe('rule strings written for SQL Server load unchanged', () => {
  const pair = [
    `dbo.conversations {
  chat-conversations: enabled;
  chat-title: Title
}

dbo.messages {
  chat-messages: enabled;
  chat-role: Role;
  chat-content: Content;
  chat-conversation-fk: ConversationId;
  chat-created-at: CreatedAt
}`,
  ];
  const eachAlone = `dbo.orders   { chat-connector: explore; chat-tool-description: Customer orders }

dbo.products { chat-connector: media; chat-media-column: Image;
               chat-media-caption: Caption }

dbo.publish_schedule { chat-connector: plan; chat-plan-operations: insert,update }`;
  const combined = `dbo.orders { chat-connector: explore,plan; chat-plan-operations: insert,update }

dbo.documents {
  chat-connector: media;
  chat-media-column: Image;
  chat-media-vision: enabled;
  chat-media-caption: Caption;
  chat-tool-description: Scanned contract documents
}`;
  for (const engine of ENGINES) {
    test(engine, async () => {
      const db = await createDatabase(engine);
      const { key, timestamp, binary } = db.types;
      await db.run(`
        CREATE TABLE conversations (Id ${key}, Title VARCHAR(200));
        CREATE TABLE messages (Id ${key}, ConversationId INTEGER NOT NULL, Role VARCHAR(20),
          Content TEXT, CreatedAt ${timestamp},
          FOREIGN KEY (ConversationId) REFERENCES conversations (Id));
        CREATE TABLE orders (Id ${key}, Status VARCHAR(20));
        CREATE TABLE products (Id ${key}, Image VARCHAR(200), Caption VARCHAR(200));
        CREATE TABLE documents (Id ${key}, Image ${binary}, Caption VARCHAR(200));
        CREATE TABLE publish_schedule (Id ${key}, PublishAt ${timestamp});`);
      for (const rules of [[eachAlone], [combined], [eachAlone, combined]]) {
        await check(connection('shop', db, [...pair, ...rules]));
      }
    });
  }
});

storeCases('plan', {
  'single and composite keys': { engines: ENGINES, rules: [plan('orders'), plan('pairs')] },
  'operations are required, and known': {
    rules: ['dbo.orders { chat-connector: plan }', plan('pictures', 'create')],
    errors: [
      /"orders": chat-plan-operations: is required/,
      /dbo\.pictures.*chat-plan-operations: "create" is not a value.*insert, update and delete/,
    ],
  },
  'keys without their token': {
    rules: [
      'dbo.orders { chat-connector: explore; chat-plan-operations: insert }',
      'dbo.pictures { chat-media-column: image; chat-media-caption: url; chat-media-vision: enabled }',
    ],
    errors: [
      /"orders": chat-plan-operations.*no effect without plan in chat-connector/,
      ...['column', 'caption', 'vision'].map((key) => RegExp(`chat-media-${key}.*without media`)),
    ],
  },
  'a mistyped token does not also orphan its keys': {
    rules: ['dbo.orders { chat-connector: plann; chat-plan-operations: insert }'],
    errors: [/did you mean "plan"/],
  },
  'a view, a keyless table and a shared one': {
    engines: ENGINES,
    rules: [plan('gallery'), plan('keyless'), plan('orders'), 'dbo.orders {tenant-shared: enabled}'],
    errors: [/"gallery".*is a view/, /"keyless".*no primary key/, /"orders".*tenant-shared/],
  },
  'a table that cannot roll back': {
    engines: ['mariadb'],
    rules: [plan('flimsy')],
    errors: [/"flimsy": chat-connector.*cannot roll back.*InnoDB/],
  },
  'an operation that policy forbids': {
    rules: [plan('orders'), 'dbo.orders { policy-actions: read,update }'],
    warnings: [/forbids insert.*add create/, /"orders": chat-plan-operations.*forbids delete/],
  },
  'an insert that could never be complete': {
    engines: ENGINES,
    rules: [
      plan('orders', 'insert'),
      'dbo.orders { policy-write-deny: status; policy-read-deny: placed_on }',
      'dbo.orders.note { required: true; visibility: hidden }',
    ],
    errors: [
      /needs column "status", which policy-write-deny/,
      /needs column "placed_on", which policy-read-deny/,
      /needs column "note", which visibility = hidden/,
    ],
  },
  'what the server fills may be hidden': {
    rules: [
      plan('orders', 'insert'),
      'dbo.orders.placed_on { populate: created-on; visibility: hidden }',
      'dbo.orders.id { visibility: hidden }',
    ],
  },
  'an insert into a table scoped by a generated column': {
    rules: [OWNED, plan('orders', 'insert'), 'dbo.orders { tenant-filter: id }'],
    errors: [/scope on column "id", which is generated/],
  },
  'a hidden key, and nothing to update': {
    rules: [plan('orders', 'delete'), 'dbo.orders.id { visibility: hidden }', plan('links')],
    errors: [/"orders".*key column "id"/, /"links".*no column outside the primary key/],
  },
});

storeCases('media', {
  'bytes and URLs': {
    engines: ENGINES,
    rules: [
      media('pictures', 'image', 'chat-media-vision: enabled; chat-media-caption: caption'),
      media('regions', 'name'),
    ],
  },
  'the column is required, and must exist': {
    rules: ['dbo.orders { chat-connector: media }', media('pictures', 'imag')],
    errors: [/"orders": chat-media-column: is required/, /did you mean "image"/],
  },
  'wrong types': {
    engines: ENGINES,
    rules: [media('pictures', 'width', 'chat-media-caption: image')],
    errors: [/chat-media-column.*"width".*use a binary/, /chat-media-caption.*"image".*use a text/],
  },
  'vision on URLs': {
    rules: [media('pictures', 'url', 'chat-media-vision: enabled')],
    errors: [/"pictures": chat-media-vision.*holds URLs/],
  },
  'vision has one value': {
    rules: [media('pictures', 'image', 'chat-media-vision: disabled')],
    errors: [/chat-media-vision: "disabled" is not a value/],
  },
  'no single key': {
    engines: ENGINES,
    rules: ['gallery', 'keyless', 'pairs'].map((table) => media(table)),
    errors: [/"gallery".*a view/, /"keyless".*no primary key/, /"pairs".*composite/],
  },
  'columns that nobody may see': {
    rules: [
      media('pictures', 'image', 'chat-media-caption: caption; policy-read-deny: caption'),
      'dbo.pictures.i* { visibility: hidden }',
    ],
    errors: [/column "id" is kept/, /column "image" is kept/, /"caption".*by policy-read-deny/],
  },
});

storeCases('policy', {
  'unknown actions and columns': {
    rules: ['dbo.orders { policy-actions: insert; policy-read-deny: totl; policy-write-deny: x }'],
    errors: [
      /policy-actions: "insert" is not a value.*read, create/,
      /policy-read-deny.*did you mean "total"/,
      /policy-write-deny.*no column "x"/,
    ],
  },
  'keys that mean nothing alone': {
    rules: ['dbo.orders { policy-read-deny-exempt-roles: hr; history-columns: note }'],
    errors: [/no effect without policy-read-deny;/, /history-columns: no effect without history/],
  },
  'a table that nobody may read': {
    rules: ['dbo.orders { chat-connector: explore; policy-actions: create }'],
    warnings: [/"orders": policy-actions.*lacks read/],
  },
  'soft delete needs a timestamp that can be NULL': {
    engines: ENGINES,
    rules: [
      'dbo.orders { soft-delete: placed_on }',
      'dbo.pictures { soft-delete: width }',
      'dbo.conversations { soft-delete: gone_on }',
    ],
    errors: [/"orders": soft-delete.*NOT NULL/, /"pictures": soft-delete.*use a plain date/],
  },
});

const EXEMPT = `dbo.orders { chat-connector: explore; policy-read-deny: total;
  policy-read-deny-exempt-roles: finance }`;

storeCases('role rules call for private conversations', {
  'an exempt role': {
    rules: [EXEMPT],
    errors: [/a policy-read-deny limits table "orders".*shared-conversations/],
  },
  'an unmask role': {
    top: KEY,
    rules: [...SEALED_CHAT, plan('orders'), `dbo.orders.note { ${SEALED}; unmask-role: hr }`],
    errors: [/an unmask-role limits table "orders"/],
  },
  'which an owner scope gives': { rules: [EXEMPT, OWNED] },
  'unless they are shared on purpose': { rules: [EXEMPT], top: 'chat {shared-conversations = true}' },
  'but a denial for everyone does not': {
    rules: ['dbo.orders { chat-connector: explore; policy-read-deny: total }'],
  },
});

storeCases('populate', {
  'unknown stamps and wrong types': {
    engines: ENGINES,
    rules: [
      'dbo.orders.note { populate: created-on }',
      'dbo.orders.total { populate: updated-by }',
      'dbo.orders.placed_on { populate: now }',
    ],
    errors: [
      /table "orders": column "note": populate.*date or timestamp column/,
      /column "total": populate.*text, integer or UUID/,
      /populate: "now" is not a value/,
    ],
  },
  'columns that have another use': {
    rules: [
      'dbo.orders { tenant-filter: tenant; policy-row-scope: owner = {user_id}; soft-delete: gone_on }',
      'dbo.orders.tenant { populate: created-by } dbo.orders.owner { populate: updated-by }',
      'dbo.orders.gone_on { populate: updated-on } dbo.orders.echo { populate: created-by }',
      'dbo.regions.code { populate: updated-by }',
    ],
    errors: [/tenant-filter/, /policy-row-scope/, /soft-delete/, /is generated/, /primary key/],
  },
  'the owner may also be the creator': {
    rules: [OWNED, 'dbo.conversations.owner { populate: created-by }'],
  },
});

storeCases('validation', {
  'every rule, in a section': {
    engines: ENGINES,
    sections: `table "orders" {
      column "total" { required = true  min = -0.5  max = 99 }
      column "note" { min-length = 1  max-length = 9  pattern = '^[a-z]{1,9}\\.$' } }`,
  },
  'values that cannot be read, once for a wildcard': {
    rules: [
      'dbo.*.width { min: 1e3; max: ten; required: maybe }',
      'dbo.*.caption { min-length: -1; max-length: 010; pattern: (a }',
      'dbo.orders.note { pattern: ^\\d+$ }',
    ],
    errors: [
      /min: "1e3" is not a number/,
      /max: "ten" is not a number/,
      /required: "maybe".*true or false/,
      /min-length: "-1" is not a length/,
      /max-length: "010" is not a length/,
      /pattern: .*as for grep -E/,
      /pattern: .*no \\d; write a class/,
    ],
  },
  'rules for another type': {
    rules: ['dbo.orders.note { max: 5 }', 'dbo.orders.total { max-length: 5; pattern: a }'],
    errors: [/"note": max .*use min-length and max-length/, /"total": max-length/, /"total": pattern/],
  },
  'rules that nothing could keep': {
    engines: ENGINES,
    rules: [
      'dbo.orders.total { min: 10; max: 9.99 }',
      'dbo.orders.note { min-length: 3; max-length: 2 }',
      'dbo.orders.pin { min-length: 56 }',
    ],
    errors: [/10 is more than max, 9\.99/, /3 is more than max-length/, /cannot hold 56/],
  },
});

storeCases('encryption', {
  'a key is required, and must exist': {
    top: KEY,
    rules: ['dbo.orders.note { encrypt: aes-256-gcm }', 'dbo.*.caption|has(url) {encrypt: des; key-ref: pi}'],
    errors: [
      /column "note": key-ref: is required/,
      /encrypt: "des" is not a value.*aes-256-gcm/,
      /key-ref: no key section.*did you mean "pii"/,
    ],
  },
  'keys without encrypt': {
    top: KEY,
    rules: ['dbo.orders.note { key-ref: pii; mask: last4; unmask-role: hr }'],
    errors: ['key-ref', 'mask', 'unmask-role'].map((key) => RegExp(`: ${key} .*without encrypt`)),
  },
  'an unknown mask': {
    top: KEY,
    rules: [`dbo.orders.note { ${SEALED}; mask: stars }`],
    errors: [/mask: "stars".*redact, last4 or email/],
  },
  'columns that the database must compare, or that are no text': {
    engines: ENGINES,
    top: KEY,
    rules: [
      'dbo.orders { tenant-filter: tenant; policy-row-scope: owner = {user_id} }',
      'dbo.orders.status { populate: created-by }',
      ...['tenant', 'owner', 'region', 'serial', 'status', 'total', 'echo'].map((column) => {
        return `dbo.orders.${column} { ${SEALED} }`;
      }),
      `dbo.regions.* { ${SEALED} }`,
    ],
    sections: 'join "j" { from = orders.note  to = regions.name  cardinality = many-to-many }',
    errors: [
      /"tenant": encrypt.*used for tenant-filter/,
      /"owner": encrypt.*used for policy-row-scope/,
      /"region": encrypt.*in a foreign key/,
      /"serial": encrypt.*in a unique key/,
      /"status": encrypt.*filled by populate/,
      /"total": encrypt.*make it a text column/,
      /"echo": encrypt.*generated/,
      /"code": encrypt.*in the primary key/,
      /"name": encrypt.*in a join/,
    ],
  },
  'a media column': {
    top: KEY,
    rules: [...SEALED_CHAT, media('pictures', 'url'), `dbo.pictures.url { ${SEALED} }`],
    errors: [/"url": encrypt.*chat-media-column/],
  },
  'columns with no room for the envelope': {
    engines: ENGINES,
    top: KEY,
    rules: [`dbo.orders.pin { ${SEALED} }`, `dbo.orders.note { ${SEALED}; max-length: 42 }`],
    errors: [/"pin".*8 characters take 56/, /"note".*42 characters take 104/],
  },
  'max-length says how much room is needed': {
    top: KEY,
    rules: [`dbo.orders.pin {${SEALED}; max-length: 5}`, `dbo.orders.note {${SEALED}; max-length: 41}`],
  },
  'a view': {
    top: KEY,
    rules: [`dbo.gallery.caption { ${SEALED} }`],
    warnings: [/"gallery".*will be redacted/],
  },
  'a plain chat beside an exposed secret': {
    top: KEY,
    rules: [plan('orders'), `dbo.orders.note { ${SEALED} }`],
    warnings: [/"messages": chat-content.*"note" of table "orders"/, /"conversations": chat-title/],
  },
  'an encrypted chat beside it': {
    top: KEY,
    rules: [...SEALED_CHAT, plan('orders'), `dbo.orders.note { ${SEALED} }`],
  },
  'a plain chat beside a hidden one': {
    top: KEY,
    rules: [plan('orders'), `dbo.orders.note { ${SEALED}; visibility: hidden }`],
  },
});

storeCases('history and outbox', {
  'the shipped tables': { engines: ENGINES, rules: RECORDED, sections: TARGETS },
  'a wildcard may cover views and the targets themselves': {
    rules: [plan('orders'), 'dbo.* { history: enabled; emit-events: update }'],
    sections: TARGETS,
  },
  'a target of other types, with more columns': {
    engines: ENGINES,
    rules: RECORDED,
    sections: 'history-table = history_log  outbox-table = json_box',
  },
  'no targets': {
    rules: RECORDED,
    errors: [/"orders": history .*history-table = history_log/, /emit-events.*outbox-table = outbox/],
  },
  'a mistyped target is reported once': {
    rules: RECORDED,
    sections: 'history-table = history_log  outbox-table = outbx',
    errors: [/outbox-table: .*did you mean "outbox"/],
  },
  'unknown operations and columns': {
    rules: ['dbo.orders { history: create; emit-events: read; history-columns: note,totl }'],
    sections: TARGETS,
    errors: [/history: "create"/, /emit-events: "read"/, /history-columns.*did you mean "total"/],
  },
  'targets are neither connectors nor chat tables': {
    rules: ['dbo.history_log {chat-connector: explore}', 'dbo.outbox {chat-connector: explore}'],
    sections: TARGETS,
    errors: [/"history_log": chat-connector.*history-table/, /"outbox": chat-connector.*outbox-table/],
  },
  "a table's own target wins, and is judged once": {
    rules: [plan('pictures'), ...RECORDED, 'dbo.* { history: enabled; history-table: bare_log }'],
    sections: TARGETS,
    errors: [/"bare_log": as the history-table: it lacks entity_id, op, .*changed_columns; shape/],
  },
  'a target of the wrong shape': {
    engines: ENGINES,
    rules: RECORDED,
    sections: 'history-table = odd_log  outbox-table = gallery',
    errors: [
      /"odd_log".*column "id"; give it a default, or have the database number it/,
      /"entity" of "odd_log" is too short/,
      /"entity_id".*text or JSON/,
      /"op".*6 characters/,
      /"changed_at".*a timestamp/,
      /"before".*allow NULL/,
      /never fill column "reason"/,
      /"gallery": as the outbox-table: this is a view/,
    ],
  },
  'a target that cannot roll back': {
    engines: ['mariadb'],
    rules: RECORDED,
    sections: 'history-table = history_log  outbox-table = flimsy',
    errors: [/"flimsy": as the outbox-table: the table cannot roll back/],
  },
});

storeCases('rules that would break the chat store', {
  'no reading or no adding': {
    rules: ['dbo.conversations { policy-actions: read }', 'dbo.messages { policy-actions: create }'],
    errors: [/"conversations": policy-actions.*both read and create/, /"messages": policy-actions/],
  },
  'mapped columns that may not be written': {
    rules: ['dbo.conversations {policy-write-deny: title}', 'dbo.messages {policy-write-deny: role}'],
    errors: [/must write column "title"/, /must write column "role", its chat-role/],
  },
  'a denial that the store does not keep': {
    rules: ['dbo.messages { policy-read-deny: content }'],
    warnings: [/"content" is the chat-content, which whoever may see the conversation still reads/],
  },
  'populate on a mapped column': {
    rules: ['dbo.messages.role {populate: created-by}', 'dbo.messages.created_at {populate: updated-on}'],
    errors: [/already used for chat-role/, /already used for chat-created-at/],
  },
  'a populated column is filled': {
    engines: ENGINES,
    pair: [CONVERSATIONS, `dbo.signed { ${MAPPING} }`],
    rules: ['dbo.signed.author {populate: created-by}', 'dbo.signed.created_at {populate: created-on}'],
  },
  'validation that its own values break': {
    rules: [
      'dbo.conversations.title { required: true }',
      'dbo.messages.role { pattern: ^(user|assistant)$ }',
      'dbo.messages.author { required: true }',
    ],
    errors: [/a conversation with no title yet/, /refuse the role "system"/, /"author": required/],
  },
  'a pattern on the content': {
    rules: ['dbo.messages.content { pattern: ^[A-Z] }'],
    warnings: [/"content": pattern.*binds the model's answers too/],
  },
  'an encrypted role': {
    top: KEY,
    rules: [`dbo.messages.role { ${SEALED} }`],
    errors: [/"role": encrypt.*is the chat-role/],
  },
  'soft-deleted messages of a conversation that is really deleted': {
    engines: ENGINES,
    rules: ['dbo.messages { soft-delete: gone_on }'],
    errors: [/"messages": soft-delete.*set soft-delete on "conversations" too/],
  },
  'both soft-deleted': { rules: ['dbo.*|has(gone_on) { soft-delete: gone_on }'] },
});

for (const engine of ENGINES) {
  test(`a populated chat-created-at and a JSON payload work as well as load (${engine})`, async (t) => {
    const db = await createDatabase(engine);
    await db.createChatTables();
    await db.run(`CREATE TABLE events (id ${db.types.key}, aggregate VARCHAR(40), op VARCHAR(6),
      payload ${engine === 'postgresql' ? 'JSONB' : 'JSON'}, tenant VARCHAR(40), created_at DATE)`);
    const messages = { 'emit-events': ['insert'], 'column "created_at"': { populate: 'created-on' } };
    const options = { connection: { 'outbox-table': 'events' }, tables: { messages } };
    const site = await startSite(t, { db, chatTables: false, ...options });
    site.model.script('Hello.');
    await site.as('ann').ask('Anyone?');
    const rows = (await db.column('SELECT payload FROM events ORDER BY id')).map((text) => JSON.parse(text));
    assert.deepEqual(rows.map(({ content }) => content), ['Anyone?', 'Hello.']);
    assert.match(rows[0].created_at, /^\d{4}-\d\d-\d\dT/);
  });
}
