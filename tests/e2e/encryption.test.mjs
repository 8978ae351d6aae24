// Encrypted columns: what is stored, who reads what, and where plaintext never goes.
import assert from 'node:assert/strict';
import { lstatSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';

import { ENGINES, createDatabase } from '../support/databases.mjs';
import { KEY, seal, unseal } from '../support/envelope.mjs';
import { RECORDED, TRAIL_TABLES, WRITABLE, park, refusal, toolsOf, write } from '../support/orders.mjs';
import { assertRefused, startSite } from '../support/responder.mjs';

const sealed = (keys) => ({ encrypt: 'aes-256-gcm', 'key-ref': 'pii', ...keys });

async function startPeople(t, engine = 'sqlite') {
  const db = await createDatabase(engine);
  await db.run(`CREATE TABLE people (id ${db.types.key}, town VARCHAR(20), card VARCHAR(80),
    email VARCHAR(200), memo VARCHAR(200))`);
  await db.createTrailTables();
  return startSite(t, {
    db,
    users: { bob: { roles: ['finance'] } },
    connection: TRAIL_TABLES,
    config: { 'log-level': 'debug', 'key "pii"': { secret: KEY.toString('base64') } },
    tables: {
      conversations: { ...RECORDED, 'column "title"': sealed() },
      messages: { ...RECORDED, 'chat-connector': 'explore', 'column "content"': sealed() },
      people: {
        ...WRITABLE,
        ...RECORDED,
        'tenant-filter': 'town',
        'column "card"': sealed({ mask: 'last4', 'unmask-role': 'finance' }),
        'column "email"': sealed({ mask: 'email', 'unmask-role': 'finance' }),
        'column "memo"': sealed({ description: 'Free notes.', 'max-length': 20 }),
      },
    },
  });
}

const read = (site, client, ...columns) => site.call(client, 'explore_people', { columns });

/** Every table's rows, the database's own file if it has one, the state folder and the log. */
async function everythingStored(site) {
  const tables = ['conversations', 'messages', 'people', 'history_log', 'outbox'];
  const rows = await Promise.all(tables.map((table) => site.db.rows(`SELECT * FROM ${table}`)));
  const walk = (path) => {
    const status = lstatSync(path);
    if (status.isDirectory()) return readdirSync(path).flatMap((name) => walk(join(path, name)));
    return [path, status.isFile() ? readFileSync(path, 'latin1') : ''];
  };
  const files = [join(site.folder, 'state'), site.logPath];
  if (site.db.engine === 'sqlite') files.push(site.db.name);
  return JSON.stringify([rows, files.map(walk)]);
}

for (const engine of ENGINES) {
  describe(engine, () => {
    test('an encrypted chat leaves no plaintext anywhere, and reads back whole', async (t) => {
      const site = await startPeople(t, engine);
      const ann = site.as('ann');
      site.model.script({ tool: 'explore_people' }, 'The quokka answer, 😀.');
      const id = (await ann.ask('The quokka question?')).conversationId;
      assert.equal((await ann.read('/conversations')).conversations[0].title, 'The quokka question?');
      await ann.patch(`/conversations/${id}`, { title: 'A quokka title' });
      await write(site, ann, 'plan_insert_people', [{ memo: 'A quokka memo' }]);
      const parked = await park(site, ann, 'plan_update_people', [{ id: 1, memo: 'More quokka' }], id);
      assert.doesNotMatch(await everythingStored(site), /quokka/);
      await parked.settle({ approve: false, reason: 'A quokka reason' });

      const { messages } = await ann.read(`/conversations/${id}/messages`);
      assert.deepEqual(messages.slice(0, 2).map(({ content }) => content), ['The quokka question?', 'The quokka answer, 😀.']);
      assert.match(messages[3].content, /denied "A quokka reason"/);
      assert.match(site.model.requests.at(-1).raw, /The quokka answer/);
      const { rows } = await site.call(ann, 'explore_messages', { columns: ['content'], limit: 1 });
      assert.deepEqual(rows, [{ content: 'The quokka question?' }]);

      assert.equal((await ann.delete(`/conversations/${id}`)).status, 204);
      const everything = await everythingStored(site);
      assert.match(everything, /"entity":"messages","entity_id":"[^}]*}","op":"delete"/);
      assert.doesNotMatch(everything, /quokka/);
    });

    test('values are sealed afresh, and arrive masked unless a role unmasks them', async (t) => {
      const site = await startPeople(t, engine);
      const [ann, bob] = [site.as('ann'), site.as('bob')];
      const person = { card: '4111-1111-2222-333é', email: 'łucja@example.org', memo: 'Hm.' };
      const odd = { card: '1234', email: 'a@b', memo: '' };
      const empty = { card: null, email: 'none', memo: null };
      await write(site, ann, 'plan_insert_people', [person, person, odd, empty]);
      const cards = await site.db.column('SELECT card FROM people ORDER BY id');
      assert.notEqual(cards[0], cards[1]);
      assert.deepEqual(cards.slice(0, 2).map((card) => unseal(card, 'people', 'card')), [person.card, person.card]);

      const masked = await read(site, ann, 'card', 'email', 'memo');
      assert.deepEqual(masked.rows.slice(1), [
        { card: '****333é', email: 'ł****@example.org', memo: '[redacted]' },
        { card: '[redacted]', email: '****@b', memo: '[redacted]' },
        { card: null, email: '[redacted]', memo: null },
      ]);
      assert.match(masked.note, /card is masked.*email is masked.*memo is masked/);
      const plain = await read(site, bob, 'card', 'email');
      assert.deepEqual([plain.rows[0], plain.note], [{ card: person.card, email: person.email }, undefined]);
    });

    test('a value that does not open is redacted, logged, and kept out of history', async (t) => {
      const site = await startPeople(t, engine);
      const bob = site.as('bob');
      const good = seal('4111 1111', 'people', 'card');
      const cards = [
        'legacy-plaintext',
        seal('4111 1111', 'people', 'email'),
        seal('4111 1111', 'others', 'card'),
        good.replace(/(.{20})(.)/, (_, head, letter) => head + (letter === 'A' ? 'B' : 'A')),
        good.slice(0, -4),
        good.replace('pii', 'gone'),
        good.replace('tc1', 'tc2'),
        'tc1:pii:',
        'tc1:pii:!!!!',
        seal(Buffer.from([0xff]), 'people', 'card'),
      ];
      await site.db.insert('people', cards.map((card) => ({ town: 'acme', card })));
      const { rows, note } = await read(site, bob, 'card');
      assert.deepEqual(rows, cards.map(() => ({ card: '[redacted]' })));
      assert.match(note, /could not be decrypted/);
      await site.logged({ event: 'decrypt', table: 'people', column: 'card', values: cards.length });

      assert.match(await refusal(site, bob, 'plan_update_people', [{ id: 1, card: '[redacted]' }]), /mask/);
      await write(site, bob, 'plan_update_people', [{ id: 1, card: '5500' }]);
      const trail = [await site.db.rows('SELECT * FROM history_log'), await site.db.rows('SELECT * FROM outbox')];
      assert.match(JSON.stringify(trail), /redacted/);
      assert.doesNotMatch(JSON.stringify(trail) + site.logText(), /legacy-plaintext/);
    });

    test('an old key keeps reading after key-ref moves to a new one', async (t) => {
      const site = await startPeople(t, engine);
      await write(site, site.as('bob'), 'plan_insert_people', [{ card: 'older' }]);
      const keys = [await site.admin('keygen'), await site.admin('keygen')].map(({ stdout }) => stdout);
      assert.match(keys[0], /^[A-Za-z0-9+/]{43}=\n$/);
      assert.notEqual(keys[0], keys[1]);
      writeFileSync(join(site.folder, 'new.key'), keys[0]);
      site.configure({
        config: { 'key "pii:2"': { 'secret-file': 'new.key' } },
        tables: { people: { 'column "card"': { 'key-ref': 'pii:2' } } },
      });
      const bob = (await site.addServer()).as('bob');
      await write(site, bob, 'plan_insert_people', [{ card: 'newer' }]);
      assert.deepEqual((await read(site, bob, 'card')).rows, [{ card: 'older' }, { card: 'newer' }]);
      const stored = await site.db.column('SELECT card FROM people ORDER BY id');
      assert.deepEqual(stored.map((card) => card.replace(/[^:]*$/, '')), ['tc1:pii:', 'tc1:pii:2:']);
    });

    test('an encrypted column is never a predicate, even for those who read it', async (t) => {
      const site = await startPeople(t, engine);
      const { filters, sort, columns } = (await toolsOf(site, 'bob')).explore_people.input_schema.properties;
      assert.deepEqual([Object.keys(filters.properties), sort.properties.column.enum], [['id', 'town'], ['id', 'town']]);
      assert.ok(columns.items.enum.includes('card'));
      assert.match(columns.description, /memo: Free notes\./);
      for (const input of [{ filters: { card: { _null: true } } }, { sort: { column: 'card' } }]) {
        const { isError, text } = await site.call(site.as('bob'), 'explore_people', input);
        assert.deepEqual([isError, text], [true, 'Rows cannot be filtered or sorted by card.']);
      }
    });

    test('a proposal shows masks, and will not store one or overflow its column', async (t) => {
      const site = await startPeople(t, engine);
      const ann = site.as('ann');
      await write(site, ann, 'plan_insert_people', [{ card: '4111 1111', memo: 'Same.' }]);
      assert.match(await refusal(site, ann, 'plan_update_people', [{ id: 1, card: '****1111' }]), /mask/);
      assert.match(await refusal(site, ann, 'plan_insert_people', [{ card: 'x'.repeat(27) }]), /once encrypted/);
      assert.match(await refusal(site, ann, 'plan_insert_people', [{ memo: 'x'.repeat(21) }]), /at most 20/);

      const stream = await park(site, ann, 'plan_update_people', [{ id: 1, card: 'x'.repeat(26), memo: 'Same.' }]);
      assert.equal(stream.confirmation.before[0].card, '****1111');
      await stream.settle({ approve: true });
      const changed = await site.db.column("SELECT changed_columns FROM history_log WHERE entity = 'people' ORDER BY id");
      assert.deepEqual(JSON.parse(changed[1]), ['card']);
    });
  });
}

test('an encrypted question is not made into a title that would be in the clear', async (t) => {
  const site = await startPeople(t);
  site.configure({ tables: { conversations: { 'column "title"': undefined }, people: { 'chat-connector': undefined,
    'chat-plan-operations': undefined }, messages: { 'chat-connector': undefined } } });
  assert.match((await site.admin('check')).stderr, /^warning: .*chat-title: .*no title will be made/m);
  const ann = (await site.addServer()).as('ann');
  site.model.script('Yes.');
  await ann.ask('The quokka question?');
  assert.doesNotMatch(await everythingStored(site), /quokka/);
});

test('an envelope of version 1 opens', async (t) => {
  const site = await startPeople(t);
  const card = seal('4111 1111', 'people', 'card', Buffer.alloc(12, 7));
  assert.equal(card, 'tc1:pii:BwcHBwcHBwcHBwcHO1uXbU8+5sX3hxhpVSxJ2INT2LgkTyIggw==');
  await site.db.insert('people', [{ town: 'acme', card }]);
  assert.deepEqual((await read(site, site.as('bob'), 'card')).rows, [{ card: '4111 1111' }]);
});

test('a title that fits only as plaintext is refused, or shortened if it is our own', async (t) => {
  const db = await createDatabase('sqlite');
  await db.run(`CREATE TABLE conversations (id INTEGER PRIMARY KEY, tenant_id TEXT, owner TEXT, title VARCHAR(60));
    CREATE TABLE messages (id INTEGER PRIMARY KEY, conversation_id INTEGER REFERENCES conversations,
      role TEXT, content TEXT, created_at TIMESTAMP)`);
  const site = await startSite(t, {
    db,
    chatTables: false,
    config: { 'key "pii"': { secret: KEY.toString('base64') } },
    tables: { conversations: { 'column "title"': sealed() } },
  });
  const ann = site.as('ann');
  assertRefused(await ann.post('/conversations', { title: 'Twelve chars' }), 413, 'too-large');
  site.model.script('Yes.');
  await ann.ask('Is this a long question?');
  assert.equal((await ann.read('/conversations')).conversations[0].title, 'Is this a l');
});
