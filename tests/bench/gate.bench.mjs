// What the gate and the checks take for each query of the corpus, with every table scoped.
import { corpusQueries, loadCorpus, tablesOf } from '../support/corpus.mjs';
import { ENGINES, dataFolder } from '../support/databases.mjs';
import { createSite } from '../support/site.mjs';
import { TENANT_QUERY } from '../support/stitch.mjs';
import { inMicroseconds, measureQueries } from './drivers.mjs';

/** The tables keep their keys, since the checks work from those. */
async function createScopedSite(bench, engine, name) {
  const db = await loadCorpus(engine, name);
  const tables = await tablesOf(db);
  const addTenant = ([{ home, tab }]) =>
    `ALTER TABLE "${home}"."${tab}" ADD COLUMN tenant_id VARCHAR(8) DEFAULT 'acme';`;
  await db.run([...tables.values()].map(addTenant).join('\n'));
  const scoped = [...tables.keys()].map((title) => [title, TENANT_QUERY]);
  return createSite(bench, { db, tables: Object.fromEntries(scoped) });
}

export default async function (bench) {
  if (!dataFolder) return console.log('  not measured: TABLECHAT_TEST_DATA names no corpus');
  for (const engine of ENGINES) {
    const queries = corpusQueries(engine);
    const samples = [];
    for (const name of new Set(queries.map(({ db }) => db))) {
      const site = await createScopedSite(bench, engine, name);
      const own = queries.filter(({ db }) => db === name);
      samples.push(...(await measureQueries(site, 'gate', own)).flat());
    }
    const times = samples.map(({ gate }) => inMicroseconds(gate));
    bench.report(`${engine}: gate and checks, ${queries.length} queries`, times, 'under 100');
  }
}
