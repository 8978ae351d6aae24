// Stitched queries within a turn: their events, approval, caps, failures, export and the page.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';

import { closeBrowser, openTab } from '../support/browser.mjs';
import { answer, ask, assertFails, startCompany, stitched } from '../support/company.mjs';
import { startServer } from '../support/databases.mjs';
import { KEY, seal } from '../support/envelope.mjs';
import { SEALED, codes, drawIt, eventNames, exportPath, lastSeen, readCsv } from '../support/queries.mjs';
import { waitFor } from '../support/responder.mjs';

after(closeBrowser);

const OA = 'o JOIN a ON a.ref = o.customer_id';
const BY_TIER = stitched(`SELECT a.tier, SUM(o.total) AS total FROM ${OA} GROUP BY 1 ORDER BY 1`);
const STATEMENT = { connection: 'company', ...BY_TIER.input };
const forever = (select) =>
  stitched(`WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) ${select}`);
const ENDLESS = forever('SELECT MAX(i) + (SELECT COUNT(*) FROM o) FROM n');

test('a stitched query', async (t) => {
  const site = await startCompany(t, {
    config: { 'key "pii"': { secret: KEY.toString('base64') } },
    tables: { tickets: { 'column "card"': { ...SEALED, mask: 'last4', 'unmask-role': 'finance' } } },
    users: { fay: { tenant: 'acme', roles: ['finance'] } },
    challenge: true,
  });
  /** The site as served with these settings, which hold for this server alone. */
  async function servedWith(config, options) {
    const usual = { sql: { approval: 'none', 'row-cap': 1000, timeout: 30 } };
    site.configure({ config: { ...usual, stitch: { 'part-row-cap': 1000, 'part-byte-cap': 99999 } } });
    site.configure({ config });
    return { model: site.model, leavers: site.leavers, ...(await site.addServer(options)) };
  }
  const { rows } = await answer(site, BY_TIER);

  await t.test('is shown with its parts, drawn, kept and exported', async () => {
    const ann = site.as('ann');
    site.model.script(BY_TIER, drawIt({ type: 'bar', x: 'tier', y: ['total'] }), 'Done.');
    const stream = await ann.ask('Sales by tier?');
    const [{ resultId }] = stream.all('result');
    assert.equal(eventNames(stream).join(), 'message-accepted,tool,sql,tool,result,tool,tool,chart,done');
    assert.deepEqual(stream.all('sql'), [{ resultId, ...STATEMENT }]);
    const { json } = await ann.get(`/conversations/${stream.conversationId}/messages`);
    assert.deepEqual(json.messages[1].artifacts[0], { event: 'sql', data: { resultId, ...STATEMENT } });
    assert.deepEqual(readCsv((await ann.get(exportPath(stream))).text), [['tier', 'total'], ...rows]);
    assert.equal((await site.as('zoe').get(exportPath(stream))).status, 404);
  });

  await t.test('is printed with its parts by ask', async () => {
    site.model.script(BY_TIER, 'Done.');
    const { status, stderr } = await site.admin('ask', '--user', 'ann', 'Sales by tier?');
    const parts = STATEMENT.parts.map(({ name, connection, sql }) => `[part] ${name}\n[${connection}] ${sql}\n`);
    assert.equal(status, 0, stderr);
    assert.ok(stderr.includes(`${parts.join('')}[sql] ${STATEMENT.sql}\n`), stderr);
  });

  await t.test('keeps the rules of an encrypted column', async () => {
    await site.dbs.desk.run(`UPDATE tickets SET card = '${seal('4111222233334444', 'tickets', 'card')}'`);
    const parts = { t: 'SELECT customer, card AS c FROM tickets WHERE id = 1' };
    const on = 'FROM t JOIN a ON a.ref = t.customer';
    const masked = await answer(site, stitched(`SELECT c ${on}`, parts));
    assert.match(masked.rows[0][0], /^\D+4444$/);
    assert.ok(codes(masked).includes('masked'));
    const clear = await answer(site, stitched(`SELECT c ${on}`, parts), 'fay');
    assert.deepEqual([clear.rows, codes(clear).includes('masked')], [[['4111222233334444']], false]);
    assert.doesNotMatch((await site.db.column('SELECT artifacts FROM messages')).join(), /41112222/);
    for (const sql of [`SELECT LENGTH(c) ${on}`, `SELECT 1 ${on} WHERE c LIKE '4%'`]) {
      await assertFails(site, stitched(sql, parts), /"c" is encrypted/);
    }
  });

  await t.test('is bound in memory', async () => {
    const hoard = forever("SELECT PRINTF('%.1000000c', 'x') || i, (SELECT COUNT(*) FROM o) FROM n ORDER BY 1");
    await assertFails(site, hoard, /more than 256 MiB of memory/);
    assert.deepEqual((await answer(site, BY_TIER)).rows, rows);
  });

  await t.test('fails when a part passes a cap, and is cut only at the end', async () => {
    const capped = await servedWith({
      sql: { 'row-cap': 2 },
      stitch: { 'part-row-cap': 59, 'part-byte-cap': 1000 },
    });
    const call = (o) => stitched(`SELECT a.tier FROM ${OA}`, { o });
    const all = 'SELECT customer_id FROM orders';
    await assertFails(capped, call(all), /^The part o has more than 59 rows \(part-row-cap\)/);
    await assertFails(capped, BY_TIER, /^The part o has more than 1000 bytes \(part-byte-cap\)/);
    const stream = await ask(capped, call(`${all} WHERE id < 60`));
    assert.deepEqual([stream.result.rowCount, stream.result.truncated], [2, true]);
    assert.equal(readCsv((await capped.as('ann').get(exportPath(stream))).text).length, 1 + 49);
  });

  await t.test('fails when its parts together pass 4,000,000 values', async () => {
    const roomy = await servedWith({ stitch: { 'part-row-cap': 100000, 'part-byte-cap': 1 << 24 } });
    const nulls = Array.from({ length: 199 }, (_, i) => `NULL AS c${i}`);
    const wide = (rows) => `WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${rows})
      SELECT i, ${nulls.join()} FROM n`;
    const call = (rows) =>
      stitched('SELECT (SELECT COUNT(*) FROM t), (SELECT COUNT(*) FROM p)', { t: wide(10000), p: wide(rows) });
    assert.deepEqual((await answer(roomy, call(10000))).rows, [[10000, 10000]]);
    await assertFails(roomy, call(10001), /^The part p has too many values: all parts may hold 4000000/);
  });

  await t.test('stops at the time limit, or when its client leaves', async () => {
    const hasty = await servedWith({ sql: { timeout: 1 } });
    const onSqlite = forever('SELECT MAX(i) + (SELECT COUNT(*) FROM t) FROM n');
    await assertFails(hasty, onSqlite, /^In the final query: .*time limit of 1 second/);

    const patient = await servedWith({ sql: { timeout: 3600 }, chat: { heartbeat: 1 } });
    const ended = () => site.log({ event: 'tool', tool: 'run_stitched_sql' }).length;
    const before = ended();
    site.model.script(ENDLESS);
    const stream = await patient.as('ann').open('Count for ever.');
    await stream.until('sql');
    stream.leave();
    await waitFor('the query to end', () => ended() > before);
  });

  await t.test('is held with all its parts, once it has passed every check', async () => {
    const strict = await servedWith({ sql: { approval: 'required' } });
    const ann = strict.as('ann');
    const refused = await assertFails(strict, stitched('SELECT 1 FROM o, a'), /no saved key/);
    assert.deepEqual(refused.all('confirmation'), []);
    for (const approve of [false, true]) {
      site.model.script(BY_TIER, 'Done.');
      const stream = await ann.open('Sales by tier?');
      const { confirmationId, operation, connection, sql, parts } = await stream.until('confirmation');
      assert.deepEqual([operation, { connection, sql, parts }], ['query', STATEMENT]);
      await ann.post(`/conversations/${stream.conversationId}/confirmations/${confirmationId}`, { approve });
      await stream.finish();
      assert.deepEqual(lastSeen(site).rows, approve ? rows : undefined);
      assert.equal(stream.all('sql').length, Number(approve));
    }
  });

  await t.test('shows every part in the page, held, run and refused', async (t) => {
    const strict = await servedWith({ sql: { approval: 'required' } }, { challenge: true });
    const tab = await openTab(t, strict);
    const textsOf = ({ input }) => [...input.parts.map(({ sql }) => sql), input.sql];
    site.model.script(BY_TIER, drawIt({ type: 'bar', x: 'tier', y: ['total'] }), 'Done.');
    await tab.ask('Sales by tier?');
    await tab.shows('.proposal pre', textsOf(BY_TIER));
    await tab.button('Approve').click();
    await tab.shows('.rows td:nth-child(1)', ['gold', 'plain', 'silver']);
    await tab.idle();
    await tab.page.locator('.chart canvas').waitFor();
    assert.match(await tab.page.locator('.cautions').first().textContent(), /11 of the 60 rows/);
    await tab.button('SQL').click();
    await tab.shows('.query pre', textsOf(BY_TIER));

    const crossed = stitched('SELECT 1 FROM t, p');
    site.model.script(crossed, 'Done.');
    await tab.ask('And all pairs?');
    const failed = tab.page.locator('.query[data-state=failed]');
    await failed.getByRole('button', { name: 'SQL', exact: true }).click();
    assert.equal(await failed.locator('pre').textContent(), textsOf(crossed).join(';\n\n'));
  });
});

test('a child that dies during a query gives an error and no total', async (t) => {
  const server = await startServer('postgresql');
  const site = await startCompany(t, { servers: { postgresql: server } });
  const slow = `SELECT customer_id, total FROM orders
    WHERE id < (SELECT COUNT(*) FROM orders a, orders b, orders c, orders d, orders e, orders f)`;
  const call = stitched(BY_TIER.input.sql, { o: slow });
  call.input.parts.reverse();
  const failing = assertFails(site, call, /^In the part o: .*"shop"/);
  await waitFor('the part to start', async () => {
    const active = await site.dbs.shop.rows(`SELECT 1 FROM pg_stat_activity
      WHERE state = 'active' AND query LIKE '%tablechat_0%' AND pid <> pg_backend_pid()`);
    return active.length > 0;
  });
  await server.stop();
  assert.equal((await failing).all('done').length, 1);

  const others = stitched('SELECT COUNT(*) FROM t JOIN a ON a.ref = t.customer');
  assert.deepEqual((await answer(site, others)).rows, [[15]]);
  await server.start();
  assert.equal((await answer(site, BY_TIER)).rowCount, 3);
  await server.stop();
});
