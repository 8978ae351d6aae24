// Policy, soft delete, populate, validation, history and outbox, for tools and the chat store alike.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';

import { ENGINES, SERVER_ENGINES, createDatabase } from '../support/databases.mjs';
import { RECORDED, TRAIL_TABLES, WRITABLE, park, refusal, startOrders, toolsOf, write } from '../support/orders.mjs';
import { assertRefused, startSite } from '../support/responder.mjs';

const parse = (text) => (text === null ? null : JSON.parse(text));

async function history(site) {
  const rows = await site.db.rows('SELECT * FROM history_log ORDER BY id');
  return rows.map(({ entity, entity_id, op, actor, before, after, changed_columns }) => {
    const [key, changed] = [parse(entity_id), parse(changed_columns)];
    return { entity, key, op, actor, before: parse(before), after: parse(after), changed };
  });
}

async function outbox(site) {
  const rows = await site.db.rows('SELECT * FROM outbox ORDER BY id');
  return rows.map(({ aggregate, op, payload, tenant }) => [aggregate, op, tenant, parse(payload)]);
}

async function startTasks(t, engine, keys = {}) {
  const db = await createDatabase(engine);
  const { key, timestamp } = db.types;
  await db.run(`
    CREATE TABLE tasks (id ${key}, tenant VARCHAR(20), owner VARCHAR(20), title VARCHAR(40),
      hours INTEGER, rate INTEGER, stage VARCHAR(10), parent_id INTEGER,
      made_on ${timestamp} NULL, made_by VARCHAR(20), edited_on ${timestamp} NULL,
      edited_by VARCHAR(20), gone_on ${timestamp} NULL,
      FOREIGN KEY (parent_id) REFERENCES tasks (id));
    CREATE TABLE notes (id ${key}, task_id INTEGER, FOREIGN KEY (task_id) REFERENCES tasks (id));
    INSERT INTO tasks (tenant, owner, title, hours, rate, stage) VALUES
      ('acme', 'ann', 'Paint', 2, 70, 'open'), ('acme', 'bob', 'Sand', 3, 80, 'open');
    INSERT INTO notes (task_id) VALUES (1), (2)`);
  await db.createTrailTables();
  return startSite(t, {
    db,
    users: { bob: { roles: ['finance'] } },
    connection: TRAIL_TABLES,
    tables: {
      tasks: { ...WRITABLE, 'tenant-filter': 'tenant', ...keys },
      notes: { ...WRITABLE, 'chat-plan-operations': ['insert'], 'tenant-via': 'task_id' },
    },
  });
}

const ids = async (site, user, table) => {
  return (await site.call(site.as(user), `explore_${table}`)).rows.map(({ id }) => id);
};

for (const engine of ENGINES) {
  describe(engine, () => {
    test('history and outbox hold each change as the database stored it', async (t) => {
      const site = await startOrders(t, { engine });
      const ann = site.as('ann');
      await write(site, ann, 'plan_insert_orders', [{ total: '1.25' }]);
      await write(site, site.as('bob'), 'plan_update_orders', [{ id: 4, status: 'sent', total: 1.25 }]);
      await write(site, ann, 'plan_update_orders', [{ id: 4, status: 'sent' }]);
      await write(site, ann, 'plan_delete_orders', [{ id: 4 }]);

      const made = { id: 4, tenant: 'acme', customer_id: null, status: 'new', total: '1.25', secret: null };
      const sent = { ...made, status: 'sent' };
      const entry = (op, actor, before, after, changed = Object.keys(made)) => {
        return { entity: 'orders', key: { id: 4 }, op, actor, before, after, changed };
      };
      assert.deepEqual(await history(site), [
        entry('insert', 'ann', null, made),
        entry('update', 'bob', made, sent, ['status']),
        entry('delete', 'ann', sent, null),
      ]);
      const events = [['insert', made], ['update', sent], ['update', sent], ['delete', sent]];
      assert.deepEqual(await outbox(site), events.map(([op, row]) => ['orders', op, 'acme', row]));
    });

    test('a change that cannot be recorded is not made', async (t) => {
      const site = await startOrders(t, { engine });
      const stream = await park(site, site.as('ann'), 'plan_delete_orders', [{ id: 1 }]);
      await site.db.run('DROP TABLE outbox');
      const { isError, text } = await stream.settle({ approve: true });
      assert.equal(isError, true);
      assert.doesNotMatch(text, /outbox/);
      assert.deepEqual([await site.db.count('orders'), await history(site)], [3, []]);
    });

    test('soft delete marks a row, and then it and its children are gone to everyone', async (t) => {
      const site = await startTasks(t, engine, { 'soft-delete': 'gone_on', ...RECORDED });
      const ann = site.as('ann');
      const stream = await park(site, ann, 'plan_delete_tasks', [{ id: 1 }]);
      await stream.settle({ approve: true });
      const marked = await site.db.column('SELECT id FROM tasks WHERE gone_on IS NOT NULL');
      assert.deepEqual([marked, await site.db.count('tasks')], [['1'], 2]);
      assert.deepEqual([await ids(site, 'bob', 'tasks'), await ids(site, 'bob', 'notes')], [[2], [2]]);
      assert.deepEqual((await history(site)).map(({ op }) => op), ['delete']);
      assert.match(await refusal(site, ann, 'plan_update_tasks', [{ id: 1, hours: 1 }]), /no row/);
      assert.match(await refusal(site, ann, 'plan_insert_notes', [{ task_id: 1 }]), /does not exist/);
      assert.match(await refusal(site, ann, 'plan_update_tasks', [{ id: 2, gone_on: null }]), /cannot be written/);
    });

    test('the server alone fills populated and row-scope columns', async (t) => {
      const site = await startTasks(t, engine, {
        'policy-row-scope': 'owner = {user_id}',
        'policy-row-scope-exempt-roles': ['finance'],
        'column "made_on"': { populate: 'created-on' },
        'column "made_by"': { populate: 'created-by' },
        'column "edited_on"': { populate: 'updated-on' },
        'column "edited_by"': { populate: 'updated-by' },
      });
      const ann = site.as('ann');
      const read = async () => (await site.call(ann, 'explore_tasks', { filters: { id: { _eq: 3 } } })).rows[0];
      const started = Date.now();
      await write(site, ann, 'plan_insert_tasks', [{ title: 'Mow' }]);
      const made = await read();
      assert.deepEqual([made.owner, made.made_by, made.edited_by], ['ann', 'ann', 'ann']);
      assert.ok(Date.parse(`${made.made_on}Z`) >= started && Date.parse(`${made.made_on}Z`) <= Date.now());

      await write(site, site.as('bob'), 'plan_update_tasks', [{ id: 3, hours: 1 }]);
      const edited = await read();
      assert.deepEqual(edited, { ...made, hours: 1, edited_by: 'bob', edited_on: edited.edited_on });
      assert.ok(edited.edited_on > made.edited_on);
      for (const column of ['owner', 'made_by', 'edited_on']) {
        const text = await refusal(site, ann, 'plan_insert_tasks', [{ [column]: null }]);
        assert.match(text, /cannot be written/);
      }
      assert.match(await refusal(site, ann, 'plan_delete_tasks', [{ id: 2 }]), /no row/);
    });

    test('references are checked when composite, self-made or defaulted', async (t) => {
      const db = await createDatabase(engine);
      await db.run(`
        CREATE TABLE sites (id INTEGER PRIMARY KEY, tenant VARCHAR(20));
        CREATE TABLE rooms (tenant VARCHAR(20) NOT NULL, code VARCHAR(9) NOT NULL, inside VARCHAR(9),
          site_id INTEGER DEFAULT 2, PRIMARY KEY (tenant, code),
          FOREIGN KEY (tenant, inside) REFERENCES rooms (tenant, code),
          FOREIGN KEY (site_id) REFERENCES sites (id));
        INSERT INTO sites VALUES (1, 'acme'), (2, 'zenith');
        INSERT INTO rooms VALUES ('zenith', 'a', NULL, 2), ('zenith', 'z', NULL, 2)`);
      const scoped = { 'tenant-filter': 'tenant', 'column "tenant"': { visibility: 'hidden' } };
      const site = await startSite(t, { db, tables: { sites: scoped, rooms: { ...WRITABLE, ...scoped } } });
      const ann = site.as('ann');
      const outcome = async (tool, rows) => (await (await park(site, ann, tool, rows)).settle({ approve: true })).text;

      await write(site, ann, 'plan_insert_rooms', [{ code: 'a', site_id: 1 }, { code: 'b', inside: 'a', site_id: null }]);
      await write(site, ann, 'plan_update_rooms', [{ code: 'a', inside: 'b' }]);
      assert.match(await outcome('plan_update_rooms', [{ code: 'b', inside: 'z' }]), /inside points at/);
      assert.match(await outcome('plan_insert_rooms', [{ code: 'c' }]), /default points at/);
      const insides = await db.column('SELECT inside FROM rooms ORDER BY tenant, code');
      assert.deepEqual(insides, ['b', 'a', null, null]);
    });

    test('the chat store is soft-deleted, populated and recorded like any table', async (t) => {
      const db = await createDatabase(engine);
      await db.createChatTables();
      await db.createTrailTables();
      await db.run(`ALTER TABLE conversations ADD gone_on ${db.types.timestamp} NULL;
        ALTER TABLE messages ADD author VARCHAR(20)`);
      const site = await startSite(t, {
        db,
        chatTables: false,
        connection: TRAIL_TABLES,
        tables: {
          conversations: { 'soft-delete': 'gone_on', history: ['update', 'delete'], 'history-columns': ['title'] },
          messages: {
            'emit-events': ['insert'],
            'column "author"': { populate: 'created-by' },
            'column "created_at"': { populate: 'created-on' },
          },
        },
      });
      const ann = site.as('ann');
      site.model.script('Hello.');
      const id = (await ann.ask('Anyone?')).conversationId;
      assert.equal((await ann.delete(`/conversations/${id}`)).status, 204);
      assertRefused(await ann.get(`/conversations/${id}/messages`), 404, 'not-found');
      assert.deepEqual((await ann.read('/conversations')).conversations, []);
      assert.deepEqual([await db.count('conversations'), await db.count('messages')], [1, 2]);
      assert.deepEqual((await history(site)).map(({ op, before, after }) => [op, before, after]), [
        ['update', { title: null }, { title: 'Anyone?' }],
        ['delete', { title: 'Anyone?' }, null],
      ]);
      const events = (await outbox(site)).map(([, , , { content, author }]) => [content, author]);
      assert.deepEqual(events, [['Anyone?', 'ann'], ['Hello.', 'ann']]);
    });

    test('a denied column does not exist for anyone but the exempt roles', async (t) => {
      const site = await startTasks(t, engine, {
        'policy-read-deny': ['rate'],
        'policy-read-deny-exempt-roles': ['finance'],
        'policy-write-deny': ['stage'],
      });
      const [ann, bob] = [site.as('ann'), site.as('bob')];
      assert.doesNotMatch(JSON.stringify(await toolsOf(site, 'ann')), /"rate"/);
      assert.equal((await site.call(ann, 'explore_tasks')).rows[0].rate, undefined);
      assert.match((await site.call(ann, 'explore_tasks', { sort: { column: 'rate' } })).text, /no column/);
      assert.match(await refusal(site, ann, 'plan_update_tasks', [{ id: 1, rate: 1 }]), /no column "rate"/);

      // A change to what Ann cannot see must not show through a failure either.
      const stream = await park(site, ann, 'plan_update_tasks', [{ id: 1, hours: 9 }]);
      assert.ok(!('rate' in stream.confirmation.before[0]));
      await write(site, bob, 'plan_update_tasks', [{ id: 1, rate: 75 }]);
      assert.equal((await stream.settle({ approve: true })).affected, 1);
      assert.equal((await site.call(bob, 'explore_tasks')).rows[0].rate, 75);

      const { properties } = (await toolsOf(site, 'bob')).plan_update_tasks.input_schema.properties.rows.items;
      assert.deepEqual(['rate' in properties, 'stage' in properties], [true, false]);
      assert.match(await refusal(site, bob, 'plan_update_tasks', [{ id: 1, stage: 'x' }]), /cannot be written/);
    });

    test('policy-actions binds the tools and the chat store', async (t) => {
      const site = await startTasks(t, engine, {
        'chat-connector': ['plan'],
        'chat-plan-operations': ['update'],
        'policy-actions': ['update'],
      });
      site.configure({ tables: { conversations: { 'policy-actions': ['read', 'create'] } } });
      const ann = (await site.addServer()).as('ann');
      const stream = await park(site, ann, 'plan_update_tasks', [{ id: 1, hours: 4 }]);
      assert.deepEqual(stream.confirmation.before, [{ id: 1 }]);
      await site.db.run('UPDATE tasks SET rate = 1');
      assert.equal((await stream.settle({ approve: true })).affected, 1);
      const path = `/conversations/${stream.conversationId}`;
      assertRefused(await ann.patch(path, { title: 'New' }), 403, 'denied');
      assertRefused(await ann.delete(path), 403, 'denied');
      assert.equal(await site.db.count('messages'), 4);
    });

    test('validation refuses a proposal, and the tool states its rules', async (t) => {
      const site = await startTasks(t, engine, {
        'column "title"': { required: 'true', 'min-length': 2, 'max-length': 4 },
        'column "hours"': { min: 1, max: 40 },
        'column "stage"': { pattern: '^(open|done)$' },
      });
      const ann = site.as('ann');
      const broken = [
        [{}, /title/],
        [{ title: null }, /title/],
        [{ title: 'é' }, /title.* 2/],
        [{ title: 'ééééé' }, /title.* 4/],
        [{ title: 'Mow', hours: 0 }, /hours.* 1/],
        [{ title: 'Mow', hours: 41 }, /hours.* 40/],
        [{ title: 'Mow', stage: 'opened' }, /stage/],
        [{ title: 'Mow', stage: 'open\nx' }, /stage/],
      ];
      for (const [row, expected] of broken) {
        assert.match(await refusal(site, ann, 'plan_insert_tasks', [row]), expected);
      }
      assert.match(await refusal(site, ann, 'plan_update_tasks', [{ id: 1, title: null }]), /title/);
      await write(site, ann, 'plan_insert_tasks', [{ title: 'éééé', hours: 40, stage: 'done' }]);
      await write(site, ann, 'plan_update_tasks', [{ id: 1, hours: 1, stage: null }]);
      const { properties, required } = (await toolsOf(site, 'ann')).plan_insert_tasks.input_schema.properties.rows.items;
      assert.deepEqual(required, ['title']);
      assert.match(properties.hours.description, /1.*40/);
    });

    test('validation guards the chat store too', async (t) => {
      const tables = {
        conversations: { 'column "title"': { pattern: '^[A-Z]' } },
        messages: { 'column "content"': { 'max-length': 10 } },
      };
      const site = await startSite(t, { engine, tables });
      const ann = site.as('ann');
      assertRefused(await ann.post('/conversations', { title: 'lower' }), 400, 'invalid-request');
      assertRefused(await ann.send(await ann.create(), 'Far too long?'), 413, 'too-large');
      site.model.script('A longer answer.');
      assert.equal((await ann.ask('short?')).last.data.warnings[0].code, 'answer-cut');
      assert.deepEqual(await site.stored(), [['user', 'short?'], ['assistant', 'A longer a']]);
    });

    test('an action that policy denies has no tool', async (t) => {
      const site = await startTasks(t, engine, { 'policy-actions': ['read', 'update'] });
      const names = Object.keys(await toolsOf(site, 'ann')).filter((name) => name.endsWith('_tasks'));
      assert.deepEqual(names, ['explore_tasks', 'plan_update_tasks']);
      assert.match(await refusal(site, site.as('ann'), 'plan_delete_tasks', [{ id: 1 }]), /no such tool/);
    });
  });
}

/** Person 1 is Zenith's and person 2 is Acme's. A profile takes its scope from its key. */
async function startProfiles(t, engine) {
  const db = await createDatabase(engine);
  await db.run(`CREATE TABLE people (id INTEGER PRIMARY KEY, tenant VARCHAR(20));
    CREATE TABLE profiles (person_id ${db.types.key}, bio VARCHAR(20),
      FOREIGN KEY (person_id) REFERENCES people (id));
    INSERT INTO people VALUES (1, 'zenith'), (2, 'acme')`);
  const profiles = { ...WRITABLE, 'tenant-via': 'person_id' };
  return startSite(t, { db, tables: { people: { 'tenant-filter': 'tenant' }, profiles } });
}

for (const engine of SERVER_ENGINES) {
  test(`${engine}: a key that the database numbers cannot point into another tenant`, async (t) => {
    const site = await startProfiles(t, engine);
    const stream = await park(site, site.as('ann'), 'plan_insert_profiles', [{ bio: 'Hi.' }]);
    assert.match((await stream.settle({ approve: true })).text, /nothing was written.*one that you can see/);
    assert.equal(await site.db.count('profiles'), 0);
  });
}

test('sqlite: an INTEGER PRIMARY KEY that is a foreign key is given, not numbered', async (t) => {
  const site = await startProfiles(t, 'sqlite');
  const ann = site.as('ann');
  assert.match(await refusal(site, ann, 'plan_insert_profiles', [{ bio: 'Hi.' }]), /person_id is required/);
  assert.match(await refusal(site, ann, 'plan_insert_profiles', [{ person_id: 1 }]), /does not exist/);
  await write(site, ann, 'plan_insert_profiles', [{ person_id: 2 }]);
  assert.deepEqual(await site.db.column('SELECT person_id FROM profiles'), ['2']);
});

test('sqlite: ON CONFLICT REPLACE deletes no row, and other tables keep their triggers', async (t) => {
  const db = await createDatabase('sqlite');
  await db.run(`CREATE TABLE tags (id INTEGER PRIMARY KEY, tenant TEXT, code TEXT unique on conflict replace);
    INSERT INTO tags VALUES (1, 'zenith', 'theirs'), (2, 'acme', 'ours');
    CREATE TABLE visits (id INTEGER PRIMARY KEY, tenant TEXT);
    CREATE TABLE latest (tenant TEXT PRIMARY KEY, visit INTEGER);
    CREATE TRIGGER keep_latest AFTER INSERT ON visits
      BEGIN INSERT OR REPLACE INTO latest VALUES (NEW.tenant, NEW.id); END`);
  const scoped = { ...WRITABLE, 'tenant-filter': 'tenant' };
  const tables = { tags: scoped, visits: { ...scoped, 'chat-plan-operations': ['insert'] } };
  // Under CGI the catalog comes from its cache.
  const site = await startSite(t, { db, tables, mode: 'cgi' });
  const ann = site.as('ann');
  for (const [op, row] of [['insert', { code: 'theirs' }], ['update', { id: 2, code: 'theirs' }]]) {
    const stream = await park(site, ann, `plan_${op}_tags`, [row]);
    assert.match((await stream.settle({ approve: true })).text, /nothing was written.*duplicate/);
  }
  await write(site, ann, 'plan_insert_tags', [{ code: 'new' }]);
  await write(site, ann, 'plan_update_tags', [{ id: 2, code: 'changed' }]);
  assert.deepEqual(await db.column('SELECT code FROM tags ORDER BY id'), ['theirs', 'changed', 'new']);
  await write(site, ann, 'plan_insert_visits', [{}, {}]);
  assert.deepEqual(await db.column('SELECT visit FROM latest'), ['2']);
});

test('a row whose untyped SQLite column holds bytes can be changed and recorded', async (t) => {
  const db = await createDatabase('sqlite');
  await db.run(`
    CREATE TABLE parcels (id INTEGER PRIMARY KEY, label TEXT, extra);
    INSERT INTO parcels VALUES (1, 'old', X'010203')`);
  await db.createTrailTables();
  const site = await startSite(t, { db, connection: TRAIL_TABLES, tables: { parcels: { ...WRITABLE, ...RECORDED } } });

  await write(site, site.as('ann'), 'plan_update_parcels', [{ id: 1, label: 'new' }]);
  const [{ after, changed }] = await history(site);
  assert.deepEqual(after, { id: 1, label: 'new', extra: { bytes: 3 } });
  assert.deepEqual(changed, ['label']);
  assert.deepEqual(await db.column('SELECT hex(extra) FROM parcels'), ['010203']);
});
