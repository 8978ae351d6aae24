// The explore tool's inputs and results, on each engine's own dialect and as `generic`.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { ENGINES, createDatabase, STORED_UUID, onMysql } from '../support/databases.mjs';
import { startSite } from '../support/responder.mjs';

const ROW_CAP = 5;
const CHAR_CAP = 900;

const club = (id, name, town, fee, founded, tenant = 'acme') => {
  return { id, tenant, name, town, fee, founded, secret: `secret-${id}` };
};

async function fill(db) {
  const { timestamp, uuid, binary, longText } = db.types;
  await db.run(`
    CREATE TABLE clubs (id INTEGER PRIMARY KEY, tenant VARCHAR(20), name VARCHAR(40),
      town VARCHAR(40), fee DECIMAL(8,2), founded ${timestamp}, secret VARCHAR(20));
    CREATE TABLE teams (id INTEGER PRIMARY KEY, club_id INTEGER,
      FOREIGN KEY (club_id) REFERENCES clubs (id));
    CREATE TABLE players (id INTEGER PRIMARY KEY, team_id INTEGER,
      FOREIGN KEY (team_id) REFERENCES teams (id));
    CREATE VIEW towns AS SELECT tenant, town, name FROM clubs;
    CREATE TABLE samples (id BIGINT PRIMARY KEY, amount DECIMAL(19,2), seen ${timestamp},
      token ${uuid}, bytes ${binary});
    CREATE TABLE essays (id INTEGER PRIMARY KEY, body ${longText});
    CREATE TABLE "Stock Level" ("SKU" INTEGER PRIMARY KEY, "2nd.price" INTEGER, "größe" INTEGER,
      "数量" INTEGER, "order" INTEGER)`);
  await db.insert('clubs', [
    club(1, 'Otters', 'Łódź', 10.5, '2020-01-31 00:00:00'),
    club(2, 'Foxes', 'Leeds', 99, '2020-01-31 00:00:00', 'ACME'),
    club(3, 'Herons', 'Leeds', 20.25, '2020-01-31 18:30:00'),
    club(4, 'Voles', 'York', 20.25, '2021-06-01 00:00:00'),
    club(5, 'Stoats', 'Leeds', 99, '2021-06-01 00:00:00', 'zenith'),
    club(6, '100% Moles', null, null, null),
    club(7, "O'Hare_s \\ !", 'Bath', 30.75, '2022-03-04 05:06:07'),
    club(8, 'Newts', 'Bath', 40.5, '2023-01-01 00:00:00'),
    club(9, 'Wrens', 'Bath', 40.5, '2023-01-01 00:00:00'),
  ]);
  await db.insert('teams', [1, 2, 5, null].map((club_id, i) => ({ id: i + 1, club_id })));
  await db.insert('players', [2, 1, 3, 4, 1].map((team_id, i) => ({ id: i + 1, team_id })));
  await db.insert('samples', [
    {
      id: 9007199254740993n,
      amount: db.engine === 'sqlite' ? '1234567.89' : '12345678901234567.89',
      seen: '2025-03-30 02:30:00.123456',
      token: STORED_UUID,
      bytes: Buffer.from([0, 255, 65]),
    },
    { id: 9007199254740992n, amount: null, seen: null, token: null, bytes: null },
  ]);
  const bodies = [300, 300, 300, 300, 50_000].map((size) => 'é'.repeat(size));
  await db.insert('essays', bodies.map((body, i) => ({ id: i + 1, body })));
  await db.run('INSERT INTO "Stock Level" VALUES (1, 2, 3, 4, 5), (11, 12, 13, 14, 15)');
}

const explore = (keys) => ({ 'chat-connector': 'explore', ...keys });
const shared = explore({ 'tenant-shared': 'enabled' });
const TABLES = {
  clubs: explore({
    'tenant-filter': 'tenant',
    description: 'Rowing clubs.',
    'chat-tool-description': 'Fees are yearly.',
    'column "secret"': { visibility: 'hidden' },
    'column "fee"': { description: 'In pounds.' },
  }),
  teams: explore({ 'tenant-via': 'club_id' }),
  players: explore({ 'tenant-via': 'team_id' }),
  towns: explore({ 'tenant-filter': 'tenant' }),
  samples: shared,
  essays: shared,
  'Stock Level': shared,
};

/** The chat store needs a dialect that writes, so the tables get a connection of their own. */
async function startClubs(t, engine, dialect) {
  const db = await createDatabase(engine);
  await fill(db);
  const sections = Object.entries(TABLES).map(([name, keys]) => [`table "${name}"`, keys]);
  const site = await startSite(t, {
    users: { upper: { tenant: 'ACME' } },
    config: {
      chat: { 'explore-row-cap': ROW_CAP, 'explore-payload-char-cap': CHAR_CAP },
      'connection "clubs"': { odbc: db.odbc, dialect, ...Object.fromEntries(sections) },
    },
  });
  const ann = site.as('ann');
  const call = async (table, input, client = ann) => {
    const result = await site.call(client, `explore_${table}`, input);
    assert.equal(result.isError, false, result.text);
    return result;
  };
  const ids = async (table, input, client) => {
    return (await call(table, { ...input, columns: ['id'] }, client)).rows.map(({ id }) => id);
  };
  return { site, ann, call, ids };
}

const FILTERS = [
  [{ name: { _eq: 'Otters' } }, [1]],
  [{ name: { _eq: "O'Hare_s \\ !" } }, [7]],
  [{ name: { _eq: "x' OR '1'='1" } }, []],
  [{ name: { _eq: 'Foxes' } }, []],
  [{ town: { _neq: 'Bath' } }, [1, 3, 4]],
  [{ town: { _in: ['York', 'Łódź', 'Hull'] } }, [1, 4]],
  [{ town: { _null: true } }, [6]],
  [{ town: { _null: false }, id: { _lt: 7 } }, [1, 3, 4]],
  [{ name: { _contains: 'OLES' } }, [4, 6]],
  [{ name: { _contains: '%' } }, [6]],
  [{ name: { _contains: '_' } }, [7]],
  [{ name: { _contains: '\\ !' } }, [7]],
  [{ fee: { _eq: 20.25 } }, [3, 4]],
  [{ fee: { _gt: '20.25', _lte: 30.75 } }, [7]],
  [{ fee: { _gte: 9, _lt: 20.25 } }, [1]],
  [{ fee: { _between: [10.5, 20.25] } }, [1, 3, 4]],
  [{ id: { _gte: '8' } }, [8, 9]],
  [{ id: { _eq: 99999999999 } }, []],
  [{ founded: { _eq: '2022-03-04T05:06:07' } }, [7]],
  [{ founded: { _gte: '2020-01-31', _lt: '2020-02-01' } }, [1, 3]],
  [{ tenant: { _in: ['zenith'] } }, []],
];

const checks = {
  async 'every operator finds its rows'({ ids }) {
    for (const [filters, expected] of FILTERS) {
      assert.deepEqual(await ids('clubs', { filters }), expected, JSON.stringify(filters));
    }
  },

  async 'sorting puts NULL last and lets the key break ties'({ ids }) {
    const sorted = (direction, offset) => ids('clubs', { sort: { column: 'fee', direction }, offset });
    assert.deepEqual([...(await sorted('asc', 0)), ...(await sorted('asc', 5))], [1, 3, 4, 7, 8, 9, 6]);
    assert.deepEqual([...(await sorted('desc', 0)), ...(await sorted('desc', 5))], [9, 8, 7, 4, 3, 1, 6]);
  },

  async 'a view with no key pages in a stable order'({ call }) {
    const page = async (offset) => {
      const { rows } = await call('towns', { filters: { town: { _eq: 'Bath' } }, limit: 2, offset });
      return rows.map(({ name }) => name);
    };
    assert.deepEqual([await page(0), await page(2)], [['Newts', "O'Hare_s \\ !"], ['Wrens']]);
  },

  async 'the row cap is noted exactly when it leaves rows out'({ call }) {
    const capped = await call('clubs', { columns: ['id'], limit: 1000 });
    assert.equal(capped.rows.length, ROW_CAP);
    assert.match(capped.note, /cap of 5 rows; more rows match.*offset 5/);
    const exact = await call('clubs', { columns: ['id'], offset: 2 });
    assert.deepEqual([exact.rows.length, exact.note], [ROW_CAP, undefined]);
    assert.match((await call('clubs', { limit: 1 })).note, /limit of 1 rows?; more rows match/);
    assert.deepEqual((await call('clubs', { offset: 50 })).rows, []);
  },

  async 'the payload cap drops whole rows from the end, and counts characters'({ call }) {
    const { rows, note, text } = await call('essays', {});
    assert.deepEqual(rows, [1, 2].map((id) => ({ id, body: 'é'.repeat(300) })));
    assert.match(note, /900 characters.*offset 2/);
    assert.ok(text.length <= CHAR_CAP && Buffer.byteLength(text) > CHAR_CAP);
    const huge = await call('essays', { offset: 4 });
    assert.deepEqual(huge.rows, []);
    assert.match(huge.note, /first alone is over the cap/);
  },

  async 'tenants get their own rows, through every level of parents'({ site, ids }) {
    const seen = async (name) => [
      await ids('clubs', { limit: 2 }, site.as(name)),
      await ids('teams', {}, site.as(name)),
      await ids('players', {}, site.as(name)),
    ];
    assert.deepEqual(await seen('ann'), [[1, 3], [1], [2, 5]]);
    assert.deepEqual(await seen('upper'), [[2], [2], [1]]);
    assert.deepEqual(await seen('zoe'), [[5], [3], [3]]);
    assert.deepEqual(await ids('clubs', { offset: 2, limit: 2 }), [4, 6]);
  },

  async 'values are exact, and find their own rows again'({ call, ids }, engine) {
    const { rows } = await call('samples', { sort: { column: 'id', direction: 'desc' } });
    assert.deepEqual(rows, [
      {
        id: '9007199254740993',
        amount: engine === 'sqlite' ? '1234567.89' : '12345678901234567.89',
        seen: '2025-03-30T02:30:00.123456',
        token: 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11',
        bytes: { bytes: 3 },
      },
      { id: '9007199254740992', amount: null, seen: null, token: null, bytes: null },
    ]);
    for (const [column, value] of Object.entries({ ...rows[0], bytes: '00ff41' })) {
      const filters = { [column]: { _eq: value } };
      assert.deepEqual(await ids('samples', { filters }), ['9007199254740993'], column);
    }
  },

  async 'every column of an awkwardly named table works'({ site, call }) {
    await call('clubs', {});
    const tool = site.model.requests.at(-1).body.tools.find(({ name }) => /Stock/.test(name));
    const names = tool.input_schema.properties.columns.items.enum;
    assert.deepEqual([tool.name, new Set(names).size], ['explore_Stock_Level', 5]);
    for (const [i, name] of names.entries()) {
      const input = { filters: { [name]: { _gt: 10 } }, sort: { column: name }, columns: [name] };
      assert.deepEqual((await call('Stock_Level', input)).rows, [{ [name]: 11 + i }]);
    }
  },
};

for (const engine of ENGINES) {
  // On MySQL, MariaDB's driver lists no primary keys, and the chat tables need theirs.
  for (const dialect of onMysql ? [undefined] : [undefined, 'generic']) {
    test(`explore on ${engine}${dialect ? ' as generic' : ''}`, async (t) => {
      const clubs = await startClubs(t, engine, dialect);
      for (const [name, check] of Object.entries(checks)) {
        await t.test(name, () => check(clubs, engine));
      }
      if (dialect) return;
      await t.test('_contains ignores case beyond ASCII', async () => {
        const filters = { town: { _contains: 'łÓdŹ' } };
        assert.deepEqual(await clubs.ids('clubs', { filters }), [1]);
      });
    });
  }
}

const MISTAKES = [
  [{ filter: {} }, /no "filter".*"filters"/],
  [{ filters: [] }, /"filters" must be a JSON object/],
  [{ filters: { nmae: { _eq: 'x' } } }, /no column "nmae".*"name"/],
  [{ filters: { name: 'Otters' } }, /needs an operator/],
  [{ filters: { name: {} } }, /needs an operator/],
  [{ filters: { name: { _gt: 'a' } } }, /no "_gt".*"_contains"/],
  [{ filters: { id: { _contains: '1' } } }, /no "_contains".*"_between"/],
  [{ filters: { name: { _eq: null } } }, /_null/],
  [{ filters: { name: { _eq: ['a'] } } }, /single text value/],
  [{ filters: { name: { _eq: 'a\0b' } } }, /NUL/],
  [{ filters: { id: { _eq: '1 OR 1=1' } } }, /\bid\b/],
  [{ filters: { founded: { _lt: '2020-02-30' } } }, /founded/],
  [{ filters: { id: { _in: [] } } }, /one value or more/],
  [{ filters: { id: { _in: Array(501).fill(1) } } }, /at most 500 values/],
  [{ filters: { id: { _between: [1] } } }, /two values/],
  [{ filters: { id: { _null: 'yes' } } }, /true or false/],
  [{ sort: 'name' }, /"sort" must be a JSON object/],
  [{ sort: { column: 'name', direction: 'up' } }, /"asc" or "desc"/],
  [{ limit: 0 }, /"limit" must be from 1/],
  [{ limit: 1.5 }, /"limit" must be a JSON integer/],
  [{ offset: -1 }, /"offset" must be from 0/],
  [{ columns: [1] }, /list of names/],
];

test('what explore tells the model', async (t) => {
  const { site, ann, call } = await startClubs(t, 'sqlite');
  const refusal = async (input) => {
    const result = await site.call(ann, 'explore_clubs', input);
    assert.equal(result.isError, true, JSON.stringify(input));
    return result.text;
  };

  await t.test('each mistake gets an error that says how to mend it', async () => {
    for (const [input, expected] of MISTAKES) assert.match(await refusal(input), expected);
  });

  await t.test('an integer too long for JSON parsers is refused, not rounded', async () => {
    const json = '{"filters":{"id":{"_lt":123456789012345678901234567890}}}';
    site.model.script({ tool: 'explore_clubs', json }, 'Done.');
    await ann.ask('How many?');
    assert.match(site.model.requests.at(-1).toolResults[0].text, /as a string/);
  });

  await t.test('a hidden column reads exactly as an absent one', async () => {
    const uses = (name) => [
      { columns: [name] },
      { sort: { column: name } },
      { filters: { [name]: { _null: true } } },
    ];
    for (const [i, input] of uses('secret').entries()) {
      const absent = await refusal(uses('cipher')[i]);
      assert.equal(await refusal(input), absent.replace('cipher', 'secret'));
    }
    assert.doesNotMatch(await refusal({ columns: ['secrt'] }), /secret/);
    await call('clubs', {});
    assert.doesNotMatch(site.model.requests.at(-1).raw, /secret/);
  });

  await t.test('the tool carries the descriptions, and ends with the steering text', async () => {
    const tool = site.model.requests.at(-1).body.tools.find(({ name }) => name === 'explore_clubs');
    assert.match(tool.description, /^Call this .*Rowing clubs\. Fees are yearly\.$/);
    assert.match(tool.input_schema.properties.filters.properties.fee.description, /In pounds\./);
  });

  await t.test('a date that leaves out the rest of its day is pointed out', async () => {
    const filters = { founded: { _between: ['2020-01-01', '2020-01-31'] } };
    const { rows, note } = await call('clubs', { filters, columns: ['id', 'id'] });
    assert.deepEqual(rows, [{ id: 1 }]);
    assert.match(note, /2020-01-31 meant the midnight/);
  });

  await t.test('the user hears of a truncation too', async () => {
    site.model.script({ tool: 'explore_clubs', input: { columns: ['id'] } }, 'Done.');
    const answer = await ann.ask('List them.');
    assert.match(answer.all('tool')[1].summary, /^5 rows, truncated/);
  });
});
