// The engines themselves judge the parser's precedence and its allow-list.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { ENGINES } from '../support/databases.mjs';
import { drive, lines } from '../support/gate.mjs';
import { createLeague } from '../support/league.mjs';
import { randomFrom } from '../support/sql-generator.mjs';

const CHAINS = 400;

/** An operand goes in the place of each _. */
const COMMON = '_ + _, _ - _, _ * _, _ % _, _ & _, _ | _, _ << _, - _, ~ _';
const LOGIC = `_ = _, _ <> _, _ < _, _ >= _, _ AND _, _ OR _, NOT _, _ IS NULL, _ IS NOT TRUE,
  _ IN (_), _ NOT IN (_), _ BETWEEN _ AND _, _ NOT BETWEEN _ AND _`;
const FORMS = {
  sqlite: `${COMMON}, ${LOGIC}, _ || _, _ IS _, _ IS NOT _, _ NOT NULL, _ LIKE _, _ NOT GLOB _,
    _ COLLATE NOCASE`,
  mariadb: `${COMMON}, ${LOGIC}, _ ^ _, _ DIV _, _ XOR _, _ <=> _, ! _, _ LIKE _, _ NOT LIKE _,
    _ REGEXP _, _ NOT REGEXP _`,
};

/** PostgreSQL has strict types, so each operand is a number (N), a truth (B) or a text (T). */
const TYPED_FORMS = {
  N: 'N + N, N - N, N * N, N % N, N & N, N | N, N # N, N << N, - N, ~ N, N ^ 2, N ::int',
  B: `N = N, N < N, B = B, B <> B, B AND B, B OR B, NOT B, N IS NULL, B IS NULL, B IS NOT TRUE,
    B IS DISTINCT FROM B, N IN (N), B NOT IN (B), N BETWEEN N AND N, B BETWEEN B AND B, T LIKE T,
    T ~ T, T < T`,
  T: 'T || T, T || N, T COLLATE "C"',
};
const LEAVES = {
  _: ['0', '1', '2', '3', 'id', 'NULL'],
  N: ['1', '2', '3', 'id'],
  B: ['TRUE', 'FALSE'],
  T: ["'1'", "'2'"],
};

/** Operators with no parentheses between them, so that precedence alone groups them. */
function chains(engine) {
  const random = randomFrom(20240301);
  const pick = (items) => items[Math.floor(random() * items.length)];
  const grow = (type, depth) =>
    depth === 0 || (depth === 1 && random() < 0.3)
      ? pick(LEAVES[type])
      : pick((TYPED_FORMS[type] ?? FORMS[engine]).split(/,\s+/)).replace(/\b[_NBT]\b/g, (inner) =>
          grow(inner, depth - 1),
        );
  const types = engine === 'postgresql' ? ['N', 'B', 'B'] : ['_'];
  return Array.from({ length: CHAINS }, () => grow(pick(types), 2));
}

for (const engine of ENGINES) {
  test(`operators group as they do on ${engine}`, async (t) => {
    const site = await createLeague(t, engine);
    const texts = chains(engine).map((chain) => `SELECT ${chain} AS v FROM clubs ORDER BY id`);
    const [raw, gated] = await Promise.all(['raw', 'run'].map((mode) => drive(site, mode, texts)));
    const spell = ({ rows, error }) => (rows ? lines(rows).join() : error);
    const faults = texts.flatMap((sql, i) =>
      !raw[i].rows || spell(gated[i]) === spell(raw[i]) || /Add parentheses/.test(gated[i].error)
        ? []
        : `${sql}\n  gave ${spell(gated[i])}\n  not ${spell(raw[i])}`,
    );
    assert.equal(faults.join('\n'), '');
    assert.ok(raw.filter(({ rows }, i) => rows && gated[i].rows).length > CHAINS / 2, 'most run');
  });
}

/** Each function's name, and whether every form of it works on many rows, and some form may vary. */
const CATALOGS = {
  sqlite: `SELECT name, MIN(type <> 's') AS many, MAX(type = 's' AND flags & 2048 = 0) AS varies
    FROM pragma_function_list WHERE builtin AND name NOT IN ('min', 'max') GROUP BY name`,
  postgresql: `SELECT proname AS name, MIN((prokind <> 'f')::int) AS many,
      MAX((provolatile = 'v')::int) AS varies
    FROM pg_proc WHERE pronamespace = 'pg_catalog'::regnamespace GROUP BY proname`,
};
const MAY_VARY = { sqlite: ['random'], postgresql: ['clock_timestamp', 'random'] };

for (const [engine, catalog] of Object.entries(CATALOGS)) {
  test(`the allow-list agrees with what ${engine} says of its functions`, async (t) => {
    const site = await createLeague(t, engine);
    const functions = await site.db.rows(catalog);
    const texts = functions.map(({ name }) => `SELECT ${name}(DISTINCT 1) OVER ()`);
    const answers = await drive(site, 'print', texts);
    const allowed = functions.flatMap((row, i) => {
      const scalar = /is not an aggregate/.test(answers[i].error);
      return scalar || !answers[i].error ? { ...row, scalar } : [];
    });
    const names = (rows) => rows.map(({ name }) => name).sort();
    assert.ok(allowed.length > 80, `only ${allowed.length} are allowed`);
    assert.deepEqual(names(allowed.filter(({ many, scalar }) => scalar === (many === '1'))), []);
    assert.deepEqual(names(allowed.filter(({ varies }) => varies === '1')), MAY_VARY[engine]);
  });
}
