// Nobody sees another person's conversation, or another tenant's rows.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';

import { names } from '../support/clubs.mjs';
import { ENGINES, createDatabase, onMysql } from '../support/databases.mjs';
import { assertRefused, startSite } from '../support/responder.mjs';

const explore = (keys) => ({ 'chat-connector': 'explore', ...keys });

const UUID = '6f1c2a9e-0b7d-4c58-9a3e-5d2f8b7c41a0';
const TENANT_KINDS = {
  text: { type: () => 'VARCHAR(40)', ids: ['acme', 'zenith', "acme' OR '1'='1", '%'] },
  'look-alike': {
    type: (db) => (db.engine === 'sqlite' ? 'VARCHAR(40) COLLATE NOCASE' : 'VARCHAR(40)'),
    ids: ['acme', 'ACME', 'acme ', 'acmé'],
  },
  integer: {
    type: () => 'BIGINT',
    ids: ['0', '1', '9007199254740992', '9007199254740993'],
    unconvertible: ['acme', '1x', '1.0', '1e0', ' 1', '18446744073709551617'],
  },
  UUID: {
    type: (db) => db.types.uuid,
    ids: [UUID, UUID.replace(/0$/, '1')],
    unconvertible: onMysql ? undefined : ['acme', '6', `${UUID}0`],
  },
};

/** Gives the tenant at index n a club, an invoice and an item, each named after n. */
async function createLedger(engine, kind) {
  const db = await createDatabase(engine);
  const name = 'id INTEGER PRIMARY KEY, name VARCHAR(40)';
  const rows = kind.ids.map(
    (id, n) => `
      INSERT INTO clubs VALUES (${n}, 'clubs ${n}', ${db.literal(id)});
      INSERT INTO invoices VALUES (${10 + n}, 'invoices ${n}', ${n});
      INSERT INTO items VALUES (${20 + n}, 'items ${n}', ${10 + n});`,
  );
  await db.run(`
    CREATE TABLE clubs (${name}, tenant ${kind.type(db)});
    CREATE TABLE invoices (${name}, club INTEGER, FOREIGN KEY (club) REFERENCES clubs (id));
    CREATE TABLE items (${name}, invoice INTEGER, FOREIGN KEY (invoice) REFERENCES invoices (id));
    CREATE TABLE towns (${name});
    ${rows.join('')}
    INSERT INTO clubs VALUES (9, 'nobody''s', NULL);
    INSERT INTO invoices VALUES (18, 'of nobody''s club', 9), (19, 'of no club', NULL);
    INSERT INTO items VALUES (28, 'of no club', 19), (29, 'of no invoice', NULL);
    INSERT INTO towns VALUES (1, 'Leeds');`);
  return db;
}

const LEDGER_TABLES = {
  clubs: explore({ 'tenant-filter': 'tenant' }),
  invoices: explore({ 'tenant-via': 'club' }),
  items: explore({ 'tenant-via': 'invoice' }),
  towns: explore({ 'tenant-shared': 'enabled' }),
};

/** Each route of a conversation must answer `client` exactly as it does for one that is absent. */
async function assertAbsent(client, id) {
  const attempts = (target) => [
    () => client.get(`/conversations/${target}/messages`),
    () => client.send(target, 'Let me in.'),
    () => client.patch(`/conversations/${target}`, { title: 'Mine' }),
    () => client.delete(`/conversations/${target}`),
  ];
  for (const [index, attempt] of attempts(id).entries()) {
    const reply = await attempt();
    assertRefused(reply, 404, 'not-found');
    assert.equal(reply.text, (await attempts(987654)[index]()).text);
  }
  assert.deepEqual((await client.read('/conversations')).conversations, []);
}

for (const engine of ENGINES) {
  describe(engine, () => {
    test('a conversation is absent for all but its owner', async (t) => {
      const users = { ANN: { tenant: 'acme' }, 'ann ': { tenant: 'acme' } };
      // The shipped tables mind case by themselves, which would hide a fault.
      const db = await createDatabase(engine);
      await db.createOwnChatTables();
      const site = await startSite(t, { db, chatTables: false, users });
      site.model.script('In confidence.');
      const id = await site.as('ann').create('Private');
      await site.as('ann').ask('A secret?', id);

      for (const name of ['bob', 'zoe', ...Object.keys(users)]) {
        await assertAbsent(site.as(name), id);
      }
      for (const tenant of ['zenith', 'ACME', 'acme ']) {
        site.configure({ users: { ann: { tenant } } });
        await assertAbsent((await site.addServer()).as('ann'), id);
      }
      assert.deepEqual(await site.db.rows('SELECT tenant_id, owner, title FROM conversations'), [
        { tenant_id: 'acme', owner: 'ann', title: 'Private' },
      ]);
      assert.equal(await site.db.count('messages'), 2);
    });

    for (const [label, kind] of Object.entries(TENANT_KINDS)) {
      test(`${label} tenants see only their own rows, down a chain of children`, async (t) => {
        const users = Object.fromEntries(kind.ids.map((tenant, n) => [`user${n}`, { tenant }]));
        const db = await createLedger(engine, kind);
        const site = await startSite(t, { db, users, tables: LEDGER_TABLES });
        for (const n of kind.ids.keys()) {
          const others = { filters: { id: { _neq: 20 + n } } };
          const calls = Object.keys(LEDGER_TABLES).map((table) => ({ tool: `explore_${table}` }));
          site.model.script({ blocks: [...calls, { tool: 'explore_items', input: others }] }, 'OK');
          await site.as(`user${n}`).ask('Show me everything.');
          assert.deepEqual(site.model.requests.at(-1).toolResults.map(names), [
            [`clubs ${n}`],
            [`invoices ${n}`],
            [`items ${n}`],
            ['Leeds'],
            [],
          ]);
        }
      });

      if (!kind.unconvertible) continue;
      test(`a missing claim, or one that is no ${label}, gets 403`, async (t) => {
        const db = await createLedger(engine, kind);
        await db.createOwnChatTables({ tenant: kind.type(db) });
        const strangers = [undefined, ...kind.unconvertible].map((tenant, n) => [n, { tenant }]);
        const users = { ...Object.fromEntries(strangers), ann: { tenant: kind.ids[1] } };
        const site = await startSite(t, { db, chatTables: false, users, tables: LEDGER_TABLES });
        const id = await site.as('ann').create();
        for (const [name] of strangers) {
          const client = site.as(name);
          assertRefused(await client.get('/conversations'), 403, 'denied');
          assertRefused(await client.post('/conversations'), 403, 'denied');
          assertRefused(await client.send(id, 'Hello?'), 403, 'denied');
        }
        assert.deepEqual(await db.column('SELECT tenant_id FROM conversations'), [kind.ids[1]]);
        assert.deepEqual(await site.stored(), []);
      });
    }

    test('a question gets 403 when only a looked-up table cannot take the claim', async (t) => {
      const db = await createLedger(engine, TENANT_KINDS.integer);
      const site = await startSite(t, { db, tables: LEDGER_TABLES });
      const ann = site.as('ann');
      assertRefused(await ann.send(await ann.create(), 'Is "acme" the number 0?'), 403, 'denied');
      assert.deepEqual(await site.stored(), []);
    });

    test('row scope binds everyone but the exempt roles, and never crosses tenants', async (t) => {
      const db = await createDatabase(engine);
      await db.run(`
        CREATE TABLE notes (id INTEGER PRIMARY KEY, tenant VARCHAR(9), author VARCHAR(9),
          name VARCHAR(9));
        CREATE TABLE replies (id INTEGER PRIMARY KEY, note INTEGER, name VARCHAR(9),
          FOREIGN KEY (note) REFERENCES notes (id));
        INSERT INTO notes VALUES (1, 'acme', 'ann', 'a'), (2, 'acme', 'bob', 'b'),
          (3, 'acme', 'ANN', 'c'), (4, 'acme', NULL, 'd'), (5, 'zenith', 'ann', 'e');
        INSERT INTO replies SELECT id, id, name FROM notes;`);
      const site = await startSite(t, {
        db,
        users: {
          bob: { roles: ['admin', 'Auditor'] },
          eve: { tenant: 'acme', roles: ['staff', 'auditor'] },
          zoe: { roles: ['auditor'] },
        },
        tables: {
          notes: explore({
            'tenant-filter': 'tenant',
            'policy-row-scope': 'author = {user_id}',
            'policy-row-scope-exempt-roles': ['manager', 'auditor'],
          }),
          replies: explore({ 'tenant-via': 'note' }),
        },
      });
      for (const [user, visible] of Object.entries({ ann: 'a', bob: 'b', eve: 'abcd', zoe: 'e' })) {
        for (const tool of ['explore_notes', 'explore_replies']) {
          const result = await site.call(site.as(user), tool);
          assert.deepEqual(names(result), [...visible], `${tool} as ${user}`);
        }
      }
    });
  });
}

test('a tool on the messages table sees only what its caller may open', async (t) => {
  const site = await startSite(t, { tables: { messages: explore() } });
  site.model.script('For Ann.');
  await site.as('ann').ask('From Ann.');
  const { rows } = await site.call(site.as('bob'), 'explore_messages');
  assert.deepEqual(
    rows.map(({ content }) => content),
    ['Please call explore_messages.'],
  );
});

test('shared conversations are open to colleagues, but not to another tenant', async (t) => {
  const db = await createDatabase('sqlite');
  await db.createOwnChatTables();
  const site = await startSite(t, {
    db,
    chatTables: false,
    tables: { conversations: { 'policy-row-scope': undefined } },
    config: { chat: { 'shared-conversations': true } },
  });
  const id = await site.as('ann').create('Ours');
  const { conversations } = await site.as('bob').read('/conversations');
  assert.deepEqual(conversations, [{ id, title: 'Ours' }]);
  await assertAbsent(site.as('zoe'), id);
});

test('a request cannot choose its own tenant or owner', async (t) => {
  const site = await startSite(t);
  const forged = { title: 'Planted', tenant_id: 'zenith', owner: 'zoe' };
  await site.as('ann').post('/conversations?tenant_id=zenith', forged);
  const id = await site.as('ann').create();
  await site.as('ann').patch(`/conversations/${id}`, forged);
  assert.deepEqual(await site.db.rows('SELECT DISTINCT tenant_id, owner FROM conversations'), [
    { tenant_id: 'acme', owner: 'ann' },
  ]);
});
