// Nothing outside a caller's view can change what a query gives them, not even through an error.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { ENGINES, createDatabase } from '../support/databases.mjs';
import { bag, drive } from '../support/gate.mjs';
import { QUERY, TENANT_USERS } from '../support/league.mjs';
import { createSite } from '../support/site.mjs';
import { Generator } from '../support/sql-generator.mjs';

const SEED = Number(process.env.TABLECHAT_TEST_SEED ?? 20240229);
const QUERIES = Number(process.env.TABLECHAT_TEST_QUERIES ?? 400);

// A tenant kept as text or decimal costs more to compare, so optimisers tend to test it last.
const TABLES = `
  CREATE TABLE teams (id INTEGER PRIMARY KEY, size BIGINT, code VARCHAR(20), gone DATE,
    tenant VARCHAR(20), secret INTEGER);
  CREATE TABLE games (id INTEGER PRIMARY KEY, team_id INTEGER REFERENCES teams (id), score BIGINT,
    code VARCHAR(20), secret INTEGER);
  CREATE TABLE goals (id INTEGER PRIMARY KEY, game_id INTEGER REFERENCES games (id), weight BIGINT,
    code VARCHAR(20), secret INTEGER);
  CREATE INDEX by_size ON teams (size, code);
  CREATE INDEX by_score ON games (score, code);`;

const secret = { 'column "secret"': { visibility: 'hidden' } };
const METADATA = {
  teams: { ...QUERY, ...secret, 'tenant-filter': 'tenant', 'soft-delete': 'gone' },
  games: { ...QUERY, ...secret, 'tenant-via': 'team_id' },
  goals: { ...QUERY, ...secret, 'tenant-via': 'game_id' },
};

const range = (count, make) => Array.from({ length: count }, (_, i) => make(i));

/** Own rows have odd ids and the others' even ones, so that the same conditions find both. */
async function addRows(db, first, values, owners) {
  const row = (i, name) => ({ id: first + 2 * i, [name]: values.number(i), code: values.text(i) });
  const parent = (i) => first + 2 * (i % 4);
  await db.insert(
    'teams',
    range(5, (i) => ({ ...row(i, 'size'), ...owners(i) })),
  );
  await db.insert(
    'games',
    range(7, (i) => ({ ...row(i, 'score'), team_id: parent(i) })),
  );
  await db.insert(
    'goals',
    range(9, (i) => ({ ...row(i, 'weight'), game_id: parent(i + 1) })),
  );
}

const HARMLESS = {
  number: (i) => (i === 3 ? null : 1 + (i % 4) * 2),
  text: (i) => `${1 + (i % 5)}`,
};
const POISON = {
  number: (i) => [0, -9223372036854775808n, 9000000000000000000n, 3][i % 4],
  text: (i) => ['x1', '{', '3 4'][i % 3],
};
const OUTSIDERS = [
  { tenant: '2', gone: null },
  { tenant: '1', gone: '2024-01-01' },
  { tenant: '1 ', gone: null },
];

const outcome = ({ rows, error }) => (rows ? bag(rows).join() : `error: ${error}`);

for (const engine of ENGINES) {
  test(`random queries tell nothing of other rows or hidden columns on ${engine}`, async (t) => {
    const db = await createDatabase(engine);
    await db.run(TABLES);
    await addRows(db, 1, HARMLESS, () => ({ tenant: '1' }));
    const site = await createSite(t, { db, users: TENANT_USERS, tables: METADATA });
    const generator = new Generator(engine, SEED);
    const queries = range(QUERIES, () => generator.query());
    const [raw, alone, prints] = await Promise.all(
      ['raw', 'run', 'print'].map((mode) => drive(site, mode, queries)),
    );

    await addRows(db, 2, POISON, (i) => OUTSIDERS[i % OUTSIDERS.length]);
    await db.run(
      Object.keys(METADATA)
        .map((name) => `UPDATE ${name} SET secret = id;`)
        .join(''),
    );
    const [crowded, exposed] = await Promise.all(
      ['run', 'raw'].map((mode) => drive(site, mode, queries)),
    );

    const faults = queries.flatMap((sql, i) => {
      const pairs = [
        [prints[i].reprinted, prints[i].printed ?? prints[i].error],
        [outcome(crowded[i]), outcome(alone[i])],
        ...(raw[i].rows && !sql.includes('.*') ? [[outcome(alone[i]), outcome(raw[i])]] : []),
      ];
      const at = pairs.findIndex(([a, b]) => a !== b);
      return at < 0
        ? []
        : `check ${at}: ${sql}\n  ${pairs[at].join('\n  ')}\n  ${crowded[i].cause}`;
    });
    assert.equal(faults.slice(0, 5).join('\n'), '', `with seed ${SEED}`);
    const share = (answers, holds) => answers.filter(holds).length / QUERIES;
    assert.ok(share(alone, ({ rows }) => rows?.length > 0) > 0.5, 'most queries find rows');
    assert.ok(share(exposed, ({ error }) => error) > 0.1, 'the other rows would break many');
  });
}
