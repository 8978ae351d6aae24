// `tablechat stitch`: a join key is saved only if the live databases bear it out.
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { describe, test } from 'node:test';

import { ENGINES, createDatabase } from '../support/databases.mjs';
import { database } from '../support/metadata.mjs';
import { KEY, SEALED, SHARED } from '../support/queries.mjs';
import { assertRefused } from '../support/responder.mjs';
import { TENANT_QUERY, addKey, createStitch } from '../support/stitch.mjs';

const UUID = '0b9c1f0e-7c1d-4c58-9d0a-3a1f5e6b7c8d';

// Customer 1 is a different one in each tenant. Only acme has 2, and only zenith has 3.
const shopScript = ({ uuid }) => `
  CREATE TABLE orders (id INTEGER PRIMARY KEY, tenant_id VARCHAR(20), customer_id INTEGER,
    region VARCHAR(9), token ${uuid}, total DECIMAL(9,2), margin INTEGER, card TEXT, due DATE);
  INSERT INTO orders (id, tenant_id, customer_id, region, token, due) VALUES
    (1, 'acme', 1, 'north', '${UUID}', '2025-01-31'), (2, 'acme', 1, 'south', NULL, NULL),
    (3, 'acme', 2, 'north', NULL, NULL), (4, 'zenith', 1, 'north', NULL, NULL),
    (5, 'zenith', 3, 'north', NULL, NULL), (6, 'acme', NULL, NULL, NULL, NULL);
  CREATE TABLE unlisted (id INTEGER);`;

const crmScript = ({ timestamp }) => `
  CREATE TABLE accounts (id INTEGER PRIMARY KEY, tenant_id VARCHAR(20), code VARCHAR(9),
    padded VARCHAR(9), crossed INTEGER, token VARCHAR(36), renews VARCHAR(10), blank INTEGER,
    gone ${timestamp});
  INSERT INTO accounts (id, tenant_id, code, padded, crossed, token, renews, gone) VALUES
    (11, 'acme', '1', '001', 3, '${UUID}', '2025-01-31', NULL),
    (12, 'acme', '2', '002', NULL, NULL, NULL, NULL),
    (13, 'zenith', '1', '001', 2, NULL, NULL, NULL),
    (14, 'acme', '2', NULL, NULL, NULL, NULL, '2025-01-01 00:00:00');
  CREATE TABLE branches (account_id INTEGER, code INTEGER, region VARCHAR(9),
    FOREIGN KEY (account_id) REFERENCES accounts (id));
  INSERT INTO branches VALUES (11, 1, 'north'), (11, 1, 'south'), (12, 2, 'south'),
    (13, 1, 'north'), (14, 2, 'south');
  CREATE TABLE regions (name VARCHAR(9));
  INSERT INTO regions VALUES ('north'), ('west');`;

// The cube of 47 is just past the 100,000 values that are read whole.
const DIGITS = `CREATE TABLE d (n INTEGER);
  INSERT INTO d VALUES ${Array.from({ length: 47 }, (_, n) => `(${n})`)};`;

const SHOP = {
  orders: { ...TENANT_QUERY, 'column "margin"': { visibility: 'hidden' }, 'column "card"': SEALED },
};
const CRM = {
  accounts: { ...TENANT_QUERY, 'soft-delete': 'gone' },
  branches: { 'chat-connector': 'query', 'tenant-via': 'account_id' },
  regions: SHARED,
};
const CUSTOMER = ['shop.orders.customer_id', 'crm.accounts.code'];
const REGION = ['shop.orders.region', 'crm.regions.name'];

async function company(t, { engines: [shop, crm] = ['sqlite', 'sqlite'], ...options } = {}) {
  const children = {
    shop: { db: await database(shop, shopScript), tables: SHOP },
    crm: { db: await database(crm, crmScript), tables: CRM },
  };
  const site = await createStitch(t, { children, config: KEY, ...options });
  const path = join(site.folder, 'keys.json');
  const saved = () => JSON.parse(fs.readFileSync(path, 'utf8'));
  return { site, path, saved, shop: children.shop.db, crm: children.crm.db };
}

async function passes(running) {
  const { status, stdout, stderr } = await running;
  assert.equal(status, 0, stderr);
  return stdout;
}

async function fails(running, pattern, expected = 1) {
  const { status, stdout, stderr } = await running;
  assert.equal(status, expected, stdout + stderr);
  assert.match(stderr, pattern);
}

const found = (printed) => printed.match(/(?<=found on the other side: ).*/g);

for (const [i, shop] of ENGINES.entries()) {
  const engines = [shop, ENGINES[(i + 1) % ENGINES.length]];

  test(`keys are measured within each tenant, from ${engines.join(' to ')}`, async (t) => {
    const { site, saved } = await company(t, { engines });
    assert.deepEqual((await passes(addKey(site, ...CUSTOMER))).split('\n').slice(0, 9), [
      'shop.orders.customer_id crm.accounts.code (many-to-one)',
      '  shop.orders.customer_id',
      '    rows: 6, of which 1 have no value',
      '    distinct values within tenants: 4, of which 1 repeat; most rows with one value: 2',
      '    found on the other side: 3 of 4 (75%)',
      '  crm.accounts.code',
      '    rows: 3, of which 0 have no value',
      '    distinct values within tenants: 3, of which 0 repeat; most rows with one value: 1',
      '    found on the other side: 3 of 3 (100%)',
    ]);
    const composite = ['shop.orders.customer_id,region', 'crm.branches.code,region', 'one-to-one'];
    for (const [key, figures] of [
      [composite, ['3 of 5 (60%)', '3 of 4 (75%)']],
      [REGION, ['1 of 2 (50%)', '1 of 2 (50%)']],
      [['shop.orders.token', 'crm.accounts.token'], Array(2).fill('1 of 1 (100%)')],
      [['shop.orders.due', 'crm.accounts.renews'], Array(2).fill('1 of 1 (100%)')],
    ]) {
      assert.deepEqual(found(await passes(addKey(site, ...key))), figures, key[0]);
    }
    await fails(addKey(site, CUSTOMER[0], 'crm.accounts.crossed'), /not overlap in any tenant/);
    await fails(addKey(site, CUSTOMER[0], 'crm.branches.code'), /these rows are many-to-many/);
    assert.equal(saved().keys.length, 5);
    assert.match(await passes(site.admin('stitch', 'verify')), /^5 keys verified\.$/m);
  });

  test(`a table too large to read is counted whole and sampled, on ${shop}`, async (t) => {
    const big = await database(
      shop,
      () => `${DIGITS}
        CREATE TABLE events (tenant_id VARCHAR(9), n INTEGER);
        INSERT INTO events SELECT 'acme', (a.n * 47 + b.n) * 47 + c.n FROM d a, d b, d c;
        INSERT INTO events VALUES ('acme', 50000);`,
    );
    const small = await database(
      'sqlite',
      () => `CREATE TABLE notes (tenant_id TEXT, n TEXT);
        INSERT INTO notes VALUES ('acme', '60000'), ('acme', '103822'), ('zenith', '60001'),
          ('acme', '060002'), ('acme', 'none'), ('acme', '99999999999999999999');`,
    );
    const children = {
      log: { db: big, tables: { events: TENANT_QUERY } },
      crm: { db: small, tables: { notes: TENANT_QUERY } },
    };
    const site = await createStitch(t, { children });
    const { status, stdout, stderr } = await addKey(site, 'crm.notes.n', 'log.events.n');
    assert.match(stdout, /distinct values within tenants: 103823, of which 1 repeat/, stderr);
    assert.deepEqual(found(stdout), ['2 of 6 (33%)', '1 of a sample of 2000 (0%)']);
    assert.equal(status, 1);
    assert.match(stderr, /these rows are one-to-many/);
  });
}

describe('add-key', () => {
  test('finds a composite value among too many combinations, and doubts a thin overlap', async (t) => {
    const db = await database(
      'sqlite',
      () => `${DIGITS}
        CREATE TABLE cube AS SELECT a.n AS x, b.n AS y, c.n AS z FROM d a, d b, d c;
        CREATE TABLE line AS SELECT n AS x, n AS y, n AS z FROM d;
        INSERT INTO line SELECT n, n, -1 - n FROM d UNION SELECT n, -1 - n, n FROM d;`,
    );
    const children = {
      a: { db, tables: { line: SHARED } },
      b: { db, tables: { cube: SHARED } },
    };
    const site = await createStitch(t, { children });
    const printed = await passes(addKey(site, 'a.line.x,y,z', 'b.cube.x,y,z', 'one-to-one'));
    assert.deepEqual(found(printed), ['47 of 141 (33%)', '2 of a sample of 2000 (0%)']);
    assert.match(printed, /Under half of either side matches/);
  });

  test('refuses each false or unusable claim, and leaves the file as it was', async (t) => {
    const { site, path, crm } = await company(t, { keys: [REGION] });
    const before = fs.readFileSync(path, 'utf8');
    const [orders, accounts] = CUSTOMER;
    for (const [pattern, ...key] of [
      [/no child "shp"; did you mean "shop"/, 'shp.orders.customer_id', accounts],
      [/no child "main"/, 'main.messages.id', accounts],
      [/no query table "order"; did you mean "orders"/, 'shop.order.customer_id', accounts],
      [/no query table "unlisted"/, 'shop.unlisted.id', accounts],
      [/no column "custmer_id"; did you mean "customer_id"/, 'shop.orders.custmer_id', accounts],
      [/CONNECTION\.TABLE\.COLUMN/, 'shop.orders', accounts],
      [/CONNECTION\.TABLE\.COLUMN/, '', accounts],
      [/margin is hidden/, 'shop.orders.margin', accounts],
      [/card is encrypted/, 'shop.orders.card', accounts],
      [/total is of type DECIMAL/i, 'shop.orders.total', accounts],
      [/types that do not compare/, 'shop.orders.due', 'crm.accounts.id'],
      [/both sides are in one connection/, 'crm.branches.code', accounts],
      [/one side has 2 columns and the other 1/, `${orders},region`, accounts],
      [/listed twice/, `${orders},customer_id`, 'crm.branches.code,region'],
      [/do not overlap.*leading zeros count/, orders, 'crm.accounts.padded'],
      [/blank has no values/, orders, 'crm.accounts.blank'],
      [/not one-to-one.*customer_id repeat.*are many-to-one/, orders, accounts, 'one-to-one'],
      [/not one-to-many/, orders, accounts, 'one-to-many'],
    ]) {
      await fails(addKey(site, ...key), RegExp(`${pattern.source}[^]*nothing was saved`, 'i'));
    }
    for (const words of [
      ['add-key', ...CUSTOMER],
      ['add-key', ...CUSTOMER, '--cardinality', 'several'],
      ['add-key', orders, '--cardinality', 'many-to-one'],
      ['verify', orders],
      ['mend'],
    ]) {
      await fails(site.admin('stitch', ...words), /--cardinality/, 2);
    }
    fs.renameSync(crm.name, `${crm.name}.away`);
    await fails(addKey(site, ...CUSTOMER), /connection "crm".*does not exist[^]*nothing was saved/);
    assert.equal(fs.readFileSync(path, 'utf8'), before);
  });

  test("sees that 1 and '1' in one SQLite column would match the same row", async (t) => {
    const { site, crm } = await company(t);
    await crm.run("CREATE TABLE loose (code); INSERT INTO loose VALUES (1), ('1');");
    site.configure({ config: { 'connection "crm"': { 'table "loose"': SHARED } } });
    await fails(addKey(site, CUSTOMER[0], 'crm.loose.code'), /values of crm.loose.code repeat/);
  });

  test('records who and when, and replaces the same key however it is spelled', async (t) => {
    const started = Date.now() - 1000;
    const { site, path, saved } = await company(t, {
      keys: [['shop.orders.customer_id,region', 'crm.branches.code,region', 'one-to-one']],
    });
    assert.equal(fs.statSync(path).mode & 0o777, 0o644);
    fs.chmodSync(path, 0o640);
    const again = ['CRM.main.branches.Region, code', 'shop.orders.region,shop.orders.customer_id'];
    await passes(addKey(site, ...again, 'many-to-many'));
    const { version, keys } = saved();
    assert.deepEqual([version, keys.length, keys[0].cardinality], [1, 1, 'many-to-many']);
    assert.deepEqual(keys[0].from.columns, ['region', 'code']);
    assert.equal(keys[0].checkedBy, userInfo().username);
    const when = Date.parse(keys[0].checkedAt);
    assert.ok(started <= when && when <= Date.now(), keys[0].checkedAt);
    assert.equal(fs.statSync(path).mode & 0o777, 0o640);
  });

  test('loses no key to another command, and leaves no file behind', async (t) => {
    const { site, saved } = await company(t);
    const sides = ['accounts.code', 'accounts.crossed', 'branches.code'].map((s) => `crm.${s}`);
    const keys = sides.map((side) => ['shop.orders.id', side, 'many-to-many']);
    await Promise.all([...keys, CUSTOMER, REGION].map((key) => passes(addKey(site, ...key))));
    assert.equal(saved().keys.length, 5);
    assert.deepEqual(fs.readdirSync(site.folder).sort(), ['keys.json', 'tablechat.conf']);
  });

  test('says so when the file cannot be written', async (t) => {
    const { site } = await company(t, { stitch: { 'keys-file': 'absent/keys.conf' } });
    await fails(addKey(site, ...CUSTOMER), /could not write .*keys.conf[^]*nothing was saved/);
  });
});

describe('a saved key', () => {
  test('is refused once edited by hand, until it is checked again or removed', async (t) => {
    const { site, path, saved } = await company(t, { keys: [CUSTOMER, REGION] });
    const good = saved();
    const edit = (change) => {
      const file = structuredClone(good);
      change(file.keys[0]);
      fs.writeFileSync(path, JSON.stringify(file));
    };
    for (const change of [
      (key) => (key.to.table = 'branches'),
      (key) => (key.to.perTenant = false),
      (key) => (key.checkedBy = 'someone else'),
      (key) => (key.checkedAt = '2030-01-01T00:00:00Z'),
      (key) => delete key.digest,
      (key) => (key.cardinality = 'one-to-one'),
    ]) {
      edit(change);
      await fails(site.admin('check'), /is refused: it was typed or edited by hand.*add-key/);
    }
    await fails(site.admin('stitch', 'verify'), /edited by hand[^]*1 of the keys failed/);
    const server = await site.addServer({ mode: 'cgi' });
    assertRefused(await server.as('ann').get('/conversations'), 500, 'configuration-error');

    // Saving another key must not vouch for the edited one.
    await passes(addKey(site, ...REGION));
    await fails(site.admin('check'), /edited by hand/);
    await passes(addKey(site, ...CUSTOMER));
    await server.as('ann').read('/conversations');

    edit((key) => (key.to.columns = ['nonsense']));
    await passes(site.admin('stitch', 'remove-key', CUSTOMER[0], 'crm.accounts.nonsense'));
    await fails(site.admin('stitch', 'remove-key', ...CUSTOMER), /no such key/);
    assert.deepEqual(saved().keys, [good.keys[1]]);

    const reformatted = JSON.stringify(good, null, '\t').replaceAll('\n', '\r\n');
    fs.writeFileSync(path, `\uFEFF${reformatted}`);
    await passes(site.admin('check'));
  });

  test('is not written over in a file that cannot be understood', async (t) => {
    const { site, path } = await company(t);
    for (const [text, pattern] of [
      ['key "a" { from = shop.orders.id }', /not written by tablechat.*restore it/],
      ['{"version":1,"keys":[{"from":"shop.orders.id"}]}', /key 1 .* typed or edited by hand/],
      ['{"version":2,"keys":[]}', /version 2, from a later tablechat/],
    ]) {
      fs.writeFileSync(path, text);
      await fails(site.admin('check'), pattern);
      await fails(addKey(site, ...CUSTOMER), pattern);
      assert.equal(fs.readFileSync(path, 'utf8'), text);
    }
  });

  test('of version 1 still loads', async (t) => {
    const { site, path, shop, crm } = await company(t);
    for (const [name, db] of Object.entries({ shop, crm })) {
      fs.copyFileSync(db.name, join(site.folder, `${name}.db`));
      const odbc = `Driver=SQLite3;Database=${name}.db`;
      site.configure({ config: { [`connection "${name}"`]: { odbc } } });
    }
    fs.copyFileSync(new URL('../support/keys-version-1.json', import.meta.url), path);
    assert.match(await passes(site.admin('stitch', 'verify')), /^1 key verified/m);
  });

  test('survives a new account and password, but not another database', async (t) => {
    const { site, path, crm } = await company(t, {
      engines: ['sqlite', 'postgresql'],
      keys: [CUSTOMER],
    });
    const point = (odbc) => site.configure({ config: { 'connection "crm"': { odbc } } });
    assert.ok(!fs.readFileSync(path, 'utf8').includes(crm.address.password));
    await crm.run(`CREATE ROLE ${crm.name} LOGIN PASSWORD 'changed';
      GRANT SELECT ON ALL TABLES IN SCHEMA public TO ${crm.name}`);
    point(crm.odbc.replace(/Uid=.*/, `Uid=${crm.name};Pwd=changed`));
    await passes(site.admin('check'));

    point((await database('postgresql', crmScript)).odbc);
    await fails(site.admin('check'), /connection "crm" now points at another database/);
    await passes(addKey(site, ...CUSTOMER));
    await passes(site.admin('check'));
  });

  test('is refused when odbc.ini leads its DSN elsewhere', async (t) => {
    const { site, crm } = await company(t);
    site.env.ODBCINI = join(site.folder, 'odbc.ini');
    const lead = (file) =>
      fs.writeFileSync(site.env.ODBCINI, `[crm]\nDriver=SQLite3\nDatabase=${file}\n`);
    lead(crm.name);
    site.configure({ config: { 'connection "crm"': { odbc: 'DSN=crm' } } });
    await passes(addKey(site, ...CUSTOMER));
    const other = await createDatabase('sqlite');
    fs.copyFileSync(crm.name, other.name);
    lead(other.name);
    await fails(site.admin('check'), /now points at another database/);
  });

  test('is refused when the metadata no longer bears it out', async (t) => {
    const { site } = await company(t, { keys: [CUSTOMER] });
    const set = (tables) => site.configure({ config: { 'connection "crm"': tables } });
    set({ 'table "accounts"': { 'column "code"': { visibility: 'hidden' } } });
    await fails(site.admin('check'), /is refused: accounts.code is hidden/);
    set({
      'table "accounts"': { 'column "code"': undefined, 'tenant-filter': undefined, ...SHARED },
      'table "branches"': undefined,
    });
    await fails(site.admin('check'), /accounts was checked within each tenant/);
  });

  test('fails verify once the rows change, which checks the rest and writes nothing', async (t) => {
    const { site, path, crm } = await company(t, { keys: [CUSTOMER, REGION] });
    const before = fs.readFileSync(path, 'utf8');
    assert.equal((await site.admin('stitch', 'verify')).stderr, '');
    await crm.run('UPDATE accounts SET gone = NULL; UPDATE regions SET name = upper(name);');
    await fails(
      site.admin('stitch', 'verify'),
      /code: the cardinality is not many-to-one[^]*name: the values do not overlap[^]*2 of the/,
    );
    assert.equal(fs.readFileSync(path, 'utf8'), before);
  });
});
