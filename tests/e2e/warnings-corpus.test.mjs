// Which warnings other people's queries raise. doc/warnings.md goes through each of them.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { corpusQueries, loadCorpus, tablesOf } from '../support/corpus.mjs';
import { needsData } from '../support/databases.mjs';
import { drive } from '../support/gate.mjs';
import { QUERY } from '../support/league.mjs';
import { createSite } from '../support/site.mjs';

/** The ewallet database has foreign keys for only two of its joins. These are the others. */
const WALLET_JOINS = [
  ['wallet_transactions_daily.sender_id', 'users.uid'],
  ['wallet_transactions_daily.receiver_id', 'merchants.mid'],
  ['wallet_transactions_daily.coupon_id', 'coupons.cid'],
  ['wallet_merchant_balance_daily.merchant_id', 'merchants.mid'],
  ['user_sessions.user_id', 'users.uid'],
  ['user_setting_snapshot.user_id', 'users.uid'],
];

function declareWalletJoins(site) {
  const home = site.db.engine === 'postgresql' ? 'consumer_div.' : '';
  const sections = WALLET_JOINS.map(([from, to]) => [
    `join "${from}"`,
    { from: home + from, to: home + to },
  ]);
  site.configure({ connection: Object.fromEntries(sections) });
}

const isNothing = (cell) => cell === null || Number(cell) === 0;

async function tally(site, queries, raised) {
  const answers = await drive(site, 'review', queries);
  answers.forEach(({ rows, warnings, error }, i) => {
    const { id } = queries[i];
    assert.ok(warnings, `${id}: ${error}`);
    if (warnings['zero-rows']) assert.ok(rows.flat().every(isNothing), id);
    for (const code of Object.keys(warnings)) (raised[code] ??= []).push(id);
  });
}

// A MariaDB server can hold the corpus only once, and corpus.test.mjs loads it there.
for (const engine of ['sqlite', 'postgresql']) {
  test(`the corpus raises few warnings on ${engine}`, needsData, async (t) => {
    const queries = corpusQueries(engine);
    const [raised, onceDeclared] = [{}, {}];
    for (const name of new Set(queries.map(({ db }) => db))) {
      const db = await loadCorpus(engine, name);
      const tables = Object.fromEntries([...(await tablesOf(db)).keys()].map((k) => [k, QUERY]));
      const site = await createSite(t, { db, tables });
      const own = queries.filter((query) => query.db === name);
      await tally(site, own, raised);
      if (name !== 'ewallet') continue;
      declareWalletJoins(site);
      await tally(site, own, onceDeclared);
    }
    const { 'zero-rows': empty, 'undeclared-join': undeclared, ...others } = raised;
    t.diagnostic(JSON.stringify(raised));
    assert.ok(empty.includes('adv-043')); // the others depend on the engine
    assert.deepEqual(others, {
      'limit-reached': ['gen-164'],
      'fan-out': ['adv-007', 'adv-034', 'adv-032'],
    });
    assert.equal(undeclared.length, 13);
    assert.ok(undeclared.every((id) => queries.find((query) => query.id === id).db === 'ewallet'));
    assert.equal(onceDeclared['undeclared-join'], undefined);
  });
}
