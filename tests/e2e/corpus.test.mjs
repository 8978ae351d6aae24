// Other people's queries pass the gate, and in scope they mean what they meant on the engine alone.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { isDeepStrictEqual } from 'node:util';

import { corpusQueries, loadCorpus, shareWithSecondTenant, tablesOf } from '../support/corpus.mjs';
import { ENGINES, needsData } from '../support/databases.mjs';
import { bag, drive, lines } from '../support/gate.mjs';
import { createSite } from '../support/site.mjs';

const COUNTS = { sqlite: 314, postgresql: 314, mariadb: 282 };
const FINAL_LIMIT = /\s+LIMIT\s+\d+\s*$/i;

/** The rows differ only in which of several tied ones the LIMIT let through. */
function differInTies(rows, original, unlimited) {
  const left = lines(unlimited);
  const isLeft = (line) => left.includes(line) && left.splice(left.indexOf(line), 1);
  return rows.length === original.length && lines(rows).every(isLeft);
}

async function checkDatabase(t, engine, name, queries, tally) {
  const db = await loadCorpus(engine, name);
  const tables = await tablesOf(db);
  const site = await createSite(t, { db, config: { 'time-zone': 'UTC' } });
  const texts = queries.map(({ sql }) => sql);
  const originals = await drive(site, 'raw', texts);
  const unlimited = await drive(
    site,
    'raw',
    texts.map((sql) => sql.replace(FINAL_LIMIT, '')),
  );
  site.configure({ tables: await shareWithSecondTenant(db, tables) });
  const [gated, unscoped, prints] = await Promise.all(
    ['run', 'raw', 'print'].map((mode) => drive(site, mode, texts)),
  );

  queries.forEach(({ id, sql, ordered }, i) => {
    const [original, { rows, error, cause }] = [originals[i].rows, gated[i]];
    assert.ok(original, `${id} fails on the engine itself: ${originals[i].cause}`);
    if (error) return tally.faults.push(`${id}: ${error} ${cause}\n${sql}`);
    if (prints[i].printed !== prints[i].reprinted)
      tally.faults.push(`${id}: ${prints[i].reprinted}`);
    if (!isDeepStrictEqual(bag(unscoped[i].rows ?? []), bag(original))) tally.exposed++;
    if (isDeepStrictEqual(bag(rows), bag(original))) {
      tally.same++;
      if (ordered && !isDeepStrictEqual(lines(rows), lines(original))) tally.reordered.push(id);
    } else if (FINAL_LIMIT.test(sql) && differInTies(rows, original, unlimited[i].rows)) {
      tally.tied.push(id);
    } else {
      tally.faults.push(`${id}: ${lines(rows)} in place of ${lines(original)}\n${sql}`);
    }
  });
}

for (const engine of ENGINES) {
  test(`the corpus gives one tenant's rows on ${engine}`, needsData, async (t) => {
    const queries = corpusQueries(engine);
    const tally = { same: 0, exposed: 0, tied: [], reordered: [], faults: [] };
    for (const name of new Set(queries.map(({ db }) => db))) {
      const own = queries.filter(({ db }) => db === name);
      await checkDatabase(t, engine, name, own, tally);
    }
    t.diagnostic(JSON.stringify({ ...tally, faults: undefined }));
    assert.equal(tally.faults.join('\n\n'), '');
    assert.equal(tally.same + tally.tied.length, COUNTS[engine]);
    assert.ok(tally.exposed > queries.length / 2, 'without the scope, most results would change');
  });
}
