// Proposal cards and images in the page.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { after, describe, test } from 'node:test';

import { PHONE, closeBrowser, openTab } from '../support/browser.mjs';
import { createDatabase } from '../support/databases.mjs';
import { png } from '../support/images.mjs';
import { WRITABLE, records, startOrders } from '../support/orders.mjs';
import { MODES, startSite, waitFor } from '../support/responder.mjs';

after(closeBrowser);

const MARKUP = '<img src=probe><b>x</b> &amp;';
const STATUS = '.badge, .verdict';
const WAITING = ['Needs your approval'];
const CELLS = '.changes tbody :is(th, td)';
const DECISIONS = '**/confirmations/*';

const plan = (operation, rows, table = 'orders') => {
  return { tool: `plan_${operation}_${table}`, input: { rows } };
};
const SHIP = plan('update', [{ id: 1, status: 'shipped' }]);

async function statuses(site) {
  return (await site.db.rows('SELECT status FROM orders ORDER BY id')).map((row) => row.status);
}

/** Opens the page and has the model make a proposal. */
async function propose(t, site, turn, options) {
  site.model.script(turn, 'Noted.');
  const tab = await openTab(t, site, options);
  await tab.ask('Please.');
  await tab.shows('.badge', WAITING);
  return tab;
}

describe('a proposal', () => {
  for (const mode of MODES) {
    test(`${mode}: shows before and after, is approved, and is a note on reopening`, async (t) => {
      const site = await startOrders(t, { mode, challenge: true });
      const rows = [
        { id: 1, status: 'shipped', total: '11.50' },
        { id: 2, status: 'paid' },
      ];
      const tab = await propose(t, site, plan('update', rows));
      await tab.shows('.proposal h3', ['Change 2 rows in orders.']);
      await tab.shows('caption', [/^Row 1 of 2id 1 tenant acme/, /^Row 2 of 2id 2 .*total 20\.25/]);
      await tab.shows(CELLS, [
        ...['status', 'paid', 'shipped', 'total', '10.25', '11.50'],
        ...['status', 'paid', 'paid'],
      ]);
      await tab.shows('del, ins', ['paid', 'shipped', '10.25', '11.50']);
      await tab.shows('[role=timer]', [/^4:\d\d left$/]);
      await tab.shows('.working, [aria-busy=true]', []);
      await tab.shows('#announcer', ['Your approval is needed. Change 2 rows in orders.']);
      await tab.assertAccessible();
      assert.deepEqual(await statuses(site), ['paid', 'paid', 'paid']);

      await tab.button('Approve').click();
      await tab.idle();
      await tab.shows(STATUS, ['Applied', 'Applied to 2 rows.']);
      await tab.shows('.proposal :is(button, input, [role=timer])', []);
      assert.deepEqual(await statuses(site), ['shipped', 'paid', 'paid']);

      await tab.page.reload();
      await tab.shows('.message .text', [
        'Please.',
        'A proposal to change orders was approved.',
        'The change was applied to 2 rows of orders.',
        'Noted.',
      ]);
    });
  }

  test('is decided by keyboard, one at a time, and its reason stays text', async (t) => {
    const site = await startOrders(t, { challenge: true });
    const blocks = [plan('delete', [{ id: 2 }]), plan('insert', [{ status: 'new' }])];
    const tab = await propose(t, site, { blocks });
    const { keyboard } = tab.page;
    await tab.shows('.proposal h3', [/^Delete 1 row.*order_lines/]);
    await tab.shows('.changes td', ['2', 'acme', '1', 'paid', '20.25']);
    await tab.shows('textarea:focus', ['']);
    for (let i = 0; i < 3; i++) await keyboard.press('Shift+Tab');
    const reason = `"${MARKUP}"]`;
    await keyboard.type(`${reason}\n`);
    await tab.shows(STATUS, ['Denied', `Nothing was written. Reason: ${reason}`, ...WAITING]);

    for (let i = 0; i < 3; i++) await keyboard.press('Tab');
    await keyboard.press('Enter');
    await tab.shows('.badge', ['Denied', 'Applied']);
    await tab.idle();
    assert.equal(JSON.parse(site.model.requests.at(-1).toolResults[0].text).reason, reason);
    assert.deepEqual(await statuses(site), ['paid', 'paid', 'paid', 'new']);
    await tab.page.reload();
    await tab.shows('.note .text', [
      `A proposal to delete from orders was denied. Reason: ${reason}`,
      'A proposal to add to orders was approved.',
      'The change was applied to 1 row of orders.',
    ]);
  });

  test('shows every digit and character, on a phone too', async (t) => {
    const db = await createDatabase('postgresql');
    await db.run(`
      CREATE TABLE sums (id BIGINT PRIMARY KEY, total DECIMAL(19,2), a TEXT, b TEXT, c TEXT);
      INSERT INTO sums VALUES (9007199254740993, 12345678901234567.89, NULL, '', 'NULL')`);
    const site = await startSite(t, { db, tables: { sums: WRITABLE }, challenge: true });
    const word = 'W'.repeat(150);
    const row = { id: '9007199254740993', total: '12345678901234567.80' };
    const turn = plan('update', [{ ...row, a: MARKUP, b: '\u202e19', c: word }], 'sums');
    const tab = await propose(t, site, turn, PHONE);
    await tab.shows('.fact', ['id 9007199254740993']);
    await tab.shows('del', ['12345678901234567.89', 'NULL', 'empty', 'NULL']);
    await tab.shows('ins', [row.total, MARKUP, 'U+202E19', word]);
    await tab.shows('.stand-in', ['NULL', 'empty', 'U+202E']);
    assert.equal(await tab.page.locator('main :is(b, img)').count(), 0);
    await tab.assertFits();
    await tab.button('Approve').tap();
    await tab.shows('.badge', ['Applied']);
  });

  test('says so when the approved write fails', async (t) => {
    const site = await startOrders(t, { challenge: true });
    const tab = await propose(t, site, SHIP);
    await site.db.run(`UPDATE orders SET status = 'lost' WHERE id = 1`);
    await tab.button('Approve').click();
    await tab.shows(STATUS, ['Failed', /^Approved, but nothing was written.*changed/]);
    await tab.idle();
    await tab.page.reload();
    await tab.shows('.note .text', [/was approved/, /^Approved, but nothing was written/]);
  });

  test('runs out of time', async (t) => {
    const config = { chat: { 'plan-confirmation-timeout': 1 } };
    const site = await startOrders(t, { challenge: true, config });
    site.model.script(SHIP, 'Noted.');
    const tab = await openTab(t, site);
    await tab.ask('Please.');
    await tab.shows(STATUS, ['Denied', 'Nothing was written. Reason: Nobody decided in time.']);
    await tab.shows('.proposal button', []);
  });

  test('is withdrawn by Stop', async (t) => {
    const site = await startOrders(t, { challenge: true, config: { chat: { heartbeat: 1 } } });
    const tab = await propose(t, site, SHIP);
    await tab.button('Stop').click();
    await tab.shows(STATUS, ['Withdrawn', /Nothing was written/]);
    await tab.shows('.proposal button', []);
    await waitFor('the denial', async () => /denied/.test(await records(site)));
  });

  test('can be decided again after a failure, but not after a 404', async (t) => {
    const site = await startOrders(t, { challenge: true });
    const tab = await propose(t, site, SHIP);
    await tab.page.route(DECISIONS, (route) => route.abort(), { times: 1 });
    await tab.button('Deny').click();
    await tab.shows('.proposal [role=alert]', [/could not be reached/]);
    await tab.takeError(/ERR_FAILED/);

    await tab.page.route(DECISIONS, (route) => route.continue({ url: `${route.request().url()}0` }));
    await tab.button('Approve').click();
    await tab.shows(STATUS, ['Too late', /did not count/]);
    await tab.takeError(/404/);
    await tab.shows('.proposal :is(button, [role=alert])', []);
    await tab.button('Stop').click();
    assert.deepEqual(await statuses(site), ['paid', 'paid', 'paid']);
  });

  test('claims no outcome if the stream is cut with an approval on its way', async (t) => {
    const site = await startOrders(t, { challenge: true });
    const tab = await propose(t, site, SHIP);
    await tab.page.route(DECISIONS, () => {});
    await tab.button('Approve').click();
    await tab.shows('[aria-disabled=true]', ['Deny', 'Approve']);
    process.kill(site.pids()[0], 'SIGKILL');
    await tab.shows(STATUS, ['Outcome unknown', /Reload/]);
    await tab.shows('.assistant > .notice', [/connection was lost/]);
    await tab.takeError(/INCOMPLETE/);
  });
});

async function startPhotos(t, kind, rows, options) {
  const db = await createDatabase('sqlite');
  await db.run(`CREATE TABLE photos (id VARCHAR(20) PRIMARY KEY, caption VARCHAR(200),
    content ${db.types[kind]})`);
  await db.insert('photos', rows);
  const media = { 'chat-media-column': 'content', 'chat-media-caption': 'caption' };
  const tables = { photos: { 'chat-connector': 'media', ...media } };
  const site = await startSite(t, { db, tables, challenge: true, ...options });
  site.model.script({ tool: 'media_photos', input: {} }, 'There.');
  return site;
}

/** Waits until the images that match have loaded, and are these many pixels wide. */
function loaded({ page }, selector, widths) {
  const read = () => page.locator(selector).evaluateAll((all) => all.map((i) => i.naturalWidth));
  return waitFor(`images ${widths} wide`, async () => `${await read()}` === `${widths}`);
}

describe('images', () => {
  const stored = [
    { id: 'a/b.png', caption: MARKUP, content: png(30, 20) },
    { id: 'b', caption: 'Contract', content: Buffer.from('%PDF-1.4') },
    { id: 'c', caption: null, content: png(2000, 10) },
  ];

  for (const mount of ['', '/tools/chat']) {
    test(`stored ones show, and enlarge by keyboard, under "${mount}/"`, async (t) => {
      const site = await startPhotos(t, 'binary', stored, { mount });
      const tab = await openTab(t, site);
      const { keyboard } = tab.page;
      await tab.ask('Show me.');
      await tab.shows('figcaption', [MARKUP, 'Contract', 'Item c']);
      await loaded(tab, '.gallery img', [30, 2000]);
      const file = await tab.link('Open file Contract').getAttribute('href');
      assert.equal(file, `${site.url}/media/photos/b`);

      await tab.button(`Enlarge ${MARKUP}`).press('Enter');
      await tab.shows('.viewer :is(p, span)', [MARKUP, '1 of 2']);
      if (mount) await tab.assertAccessible();
      await keyboard.press('ArrowRight');
      await tab.shows('.viewer :is(p, span)', ['Item c', '2 of 2']);
      await loaded(tab, '.viewer img', [2000]);
      await keyboard.press('Escape');
      await tab.shows('dialog', []);
      await tab.shows('.tile:focus', ['']);
      assert.equal(await tab.page.locator('b').count(), 0);
      const policy = (await site.as('ann').get('/')).headers['content-security-policy'];
      assert.match(policy, /img-src 'self'$/);
    });
  }

  test('they fit a phone', async (t) => {
    const tab = await openTab(t, await startPhotos(t, 'binary', stored), PHONE);
    await tab.ask('Show me.');
    await loaded(tab, '.gallery img', [30, 2000]);
    await tab.assertFits();
    await tab.button('Enlarge Item c').tap();
    await loaded(tab, '.viewer img', [2000]);
    const { x, width } = await tab.page.locator('.viewer img').boundingBox();
    assert.ok(x >= 0 && x + width <= PHONE.viewport.width);
    await tab.button('Close').tap();
    await tab.shows('dialog', []);
  });

  test('a stored URL is fetched only over http or https, with no referrer', async (t) => {
    const fetched = [];
    const elsewhere = createServer(({ url, headers }, response) => {
      fetched.push([url, headers.referer]);
      response.writeHead(200, { 'Content-Type': 'image/png' }).end(png(40, 40));
    }).listen(0, '127.0.0.1');
    t.after(() => elsewhere.close().closeAllConnections());
    await once(elsewhere, 'listening');
    const host = `127.0.0.1:${elsewhere.address().port}`;
    const refused = [
      'javascript:alert(1)',
      `data:image/png;base64,${png(1, 1).toString('base64')}`,
      `//${host}/relative.png`,
      'session',
      'bifrost-media://../session',
    ];
    const urls = [`http://${host}/a.png`, ...refused];
    const rows = urls.map((content, i) => ({ id: `${i}`, caption: 'A', content }));
    const site = await startPhotos(t, 'longText', rows);
    site.model.script(`![](http://${host}/model.png)`);
    const tab = await openTab(t, site);
    await tab.ask('Show me.');
    await loaded(tab, '.gallery img', [40]);
    await tab.shows('.blank', Array(refused.length).fill('Not a web address'));
    await tab.ask('And one of yours.');
    await tab.shows('.assistant .text', ['There.', /model\.png/]);
    await tab.idle();
    assert.deepEqual(fetched, [['/a.png', undefined]]);
  });
});
