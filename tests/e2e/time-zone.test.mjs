// What `time-zone` changes, and the values that must come through the gate and the fence unchanged.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { ENGINES, createDatabase, STORED_UUID } from '../support/databases.mjs';
import { drive } from '../support/gate.mjs';
import { QUERY } from '../support/league.mjs';
import { createSite, startSite } from '../support/responder.mjs';

const INSTANT = { sqlite: 'TIMESTAMPTZ', postgresql: 'TIMESTAMPTZ', mariadb: 'TIMESTAMP NULL' };
const MONTH = {
  sqlite: "strftime('%m', placed, 'localtime')",
  postgresql: "to_char(placed, 'MM')",
  mariadb: "DATE_FORMAT(placed, '%m')",
};
const IN_UTC = {
  sqlite: '',
  postgresql: "SET TIME ZONE 'UTC';",
  mariadb: "SET time_zone = '+00:00';",
};

// A day and an hour apart, so they never share a date.
for (const timeZone of ['Pacific/Kiritimati', 'Pacific/Pago_Pago']) {
  test(`the model is told the date in ${timeZone}`, async (t) => {
    const today = () => new Date().toLocaleDateString('sv', { timeZone });
    const site = await startSite(t, { mode: 'cgi', config: { 'time-zone': timeZone } });
    site.model.script('Noted.');
    const before = today();
    await site.as('ann').ask('What day is it?');
    const note = new RegExp(`Today is \\w+ (${before}|${today()})`);
    assert.match(JSON.stringify(site.model.requests[0].body.messages), note);
  });
}

for (const engine of ENGINES) {
  test(`in Oslo on ${engine}, the month is local and other values are as stored`, async (t) => {
    const db = await createDatabase(engine);
    const { timestamp, uuid } = db.types;
    const total = engine === 'sqlite' ? '12.50' : '12345678901234567.89';
    await db.run(`${IN_UTC[engine]}
      CREATE TABLE orders (id BIGINT PRIMARY KEY, tenant VARCHAR(9), placed ${INSTANT[engine]},
        due ${timestamp}, total DECIMAL(22, 2), code ${uuid});
      INSERT INTO orders VALUES (9007199254740993, 'acme', '2025-01-31 23:30:00',
        '2025-03-30 02:30:00.123456', ${total}, '${STORED_UUID}')`);
    const site = await createSite(t, {
      db,
      tables: { orders: { ...QUERY, 'tenant-filter': 'tenant' } },
      config: { 'time-zone': 'Europe/Oslo' },
    });

    const values = 'SELECT id, due, total, code FROM orders';
    const answers = await drive(site, 'run', [
      `SELECT ${MONTH[engine]}, COUNT(*) FROM orders GROUP BY 1`,
      values,
      `${values} WHERE 1 / id >= 0`,
    ]);
    const code = 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11';
    const stored = [['9007199254740993', '2025-03-30T02:30:00.123456', total, code]];
    assert.deepEqual(
      answers.map(({ rows, error }) => rows ?? error),
      [[['02', '1']], stored, stored],
    );

    const { status, stderr } = await site.admin('check');
    assert.equal(status, 0, stderr);
    assert.equal(/time-zone: .*mysql_tzinfo_to_sql/.test(stderr), engine === 'mariadb', stderr);
  });
}
