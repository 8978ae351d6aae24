// Queries in the page: their SQL, tables, warnings, downloads, charts and clarifications.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, describe, test } from 'node:test';

import { PHONE, closeBrowser, openTab } from '../support/browser.mjs';
import { BY_YEAR, counting, drawIt, readCsv, runSql, startLeague } from '../support/queries.mjs';
import { waitFor } from '../support/responder.mjs';

after(closeBrowser);

const MARKUP = '<img src=probe>![](probe)&amp;';
const STATUS = '.query-facts strong';
const CLIPBOARD = { permissions: ['clipboard-read', 'clipboard-write'] };
const column = (n) => `.rows td:nth-child(${n})`;

/** A site with the league, and its page. `browser` holds options of `openTab()`. */
async function open(t, { engine = 'sqlite', browser, ...options } = {}) {
  const site = await startLeague(t, engine, { server: { challenge: true }, ...options });
  const tab = await openTab(t, site, browser);
  const requests = [];
  tab.page.on('request', (request) => requests.push(request.url()));
  /** Asks a question, which the model answers with these turns. */
  async function answer(...turns) {
    const count = await tab.page.locator('.assistant').count();
    site.model.script(...turns, 'Done.');
    await tab.ask('Please.');
    await tab.page.locator('.assistant').nth(count).waitFor();
    await tab.idle();
  }
  return { site, tab, page: tab.page, answer, requests };
}

async function download(tab, format) {
  const [file] = await Promise.all([
    tab.page.waitForEvent('download'),
    tab.button(`Download ${format}`).last().click(),
  ]);
  return { name: file.suggestedFilename(), bytes: readFileSync(await file.path()) };
}

/** What Chart.js has made of the last chart, once it is one of this type. */
async function drawn({ page }, type) {
  const canvas = page.locator('.chart canvas').last();
  await canvas.scrollIntoViewIfNeeded();
  const read = (element) => {
    const chart = window.Chart?.getChart(element);
    if (!chart) return null;
    const first = { datasetIndex: 0, index: 0 };
    chart.tooltip.setActiveElements([first], { x: 0, y: 0 });
    const { fill, backgroundColor } = chart.data.datasets[0];
    const axes = Object.values(chart.scales);
    return {
      type: fill ? 'area' : chart.config.type,
      colour: backgroundColor,
      values: chart.data.datasets.map(({ data }) => data.map((point) => point?.y ?? point)),
      ticks: Object.fromEntries(axes.map(({ id, ticks }) => [id, ticks.map(({ label }) => label)])),
      pixels: chart.getDatasetMeta(0).data.map(({ x }) => x),
      legend: chart.legend.options.display ? chart.legend.legendItems.map(({ text }) => text) : [],
      tooltip: [...chart.tooltip.title, ...chart.tooltip.body.flatMap(({ lines }) => lines)],
    };
  };
  return waitFor(`a ${type} chart`, async () => {
    const chart = await canvas.evaluate(read);
    return chart?.type === type && chart;
  });
}

/** A card hides what overflows it, so the page's own width would not tell. */
async function assertCardsFit(tab) {
  const overflows = (cards) => cards.filter((card) => card.scrollWidth > card.clientWidth).length;
  assert.equal(await tab.page.locator('.query').evaluateAll(overflows), 0);
  await tab.assertFits();
}

describe('a query', () => {
  test('shows its rows, mark and SQL, by keyboard, and again on reopening', async (t) => {
    const connection = { 'golden "Totals by year"': { sql: BY_YEAR } };
    const { tab, page, answer, requests } = await open(t, { connection, browser: CLIPBOARD });
    await answer(runSql(BY_YEAR));
    for (const isReopened of [false, true]) {
      if (isReopened) await page.reload();
      await tab.shows('.query-facts > *', ['2 rows', 'main', 'Verified query']);
      await tab.shows('.rows :is(th, td)', ['yr', 'total', '2023', /^60/, '2024', /^85/]);
      await tab.shows('.query pre', []);
      await tab.button('SQL').press('Enter');
      await tab.shows('.query pre', [BY_YEAR]);
      const { bytes } = await download(tab, 'CSV');
      assert.match(`${bytes}`, /^\uFEFFyr,total\r\n2023,60.*\r\n2024,85.*\r\n$/);
    }
    await tab.assertAccessible();
    await page.keyboard.press('Tab');
    await page.keyboard.press('Enter');
    await tab.button('Copied').waitFor();
    assert.equal(await page.evaluate(() => navigator.clipboard.readText()), BY_YEAR);
    await page.keyboard.press('Tab');
    await page.keyboard.press('Tab');
    await page.keyboard.press('Space');
    await page.keyboard.press('Space');
    await tab.shows('th[aria-sort=descending]', ['yr']);
    await tab.shows(column(1), ['2024', '2023']);
    assert.deepEqual(requests.filter((url) => url.includes('lib-chart')), []);
  });

  test('keeps every digit, in its cells, their order and its CSV', async (t) => {
    const rows = [
      ['9007199254740993', '12345678901234567.89', '2025-03-30T02:30:00.123456', 'item 10'],
      ['9007199254740992', '12345678901234567.881', '2025-03-30T02:30:00.123455', ''],
      ['-10', '-0.5', '2024-12-31T23:59:59', 'NULL'],
      ['9', '100', '2025-10-26T02:30:00', 'item 9'],
    ];
    const script = `CREATE TABLE exact (n BIGINT, d NUMERIC, at TIMESTAMP, s TEXT);
      INSERT INTO exact VALUES (NULL, NULL, NULL, NULL),
        ${rows.map((row) => `('${row.join("','")}')`)};`;
    const tables = { exact: { 'chat-connector': 'query', 'tenant-shared': 'enabled' } };
    const browser = { timezoneId: 'America/Denver', locale: 'de-DE' };
    const { tab, page, answer } = await open(t, { engine: 'postgresql', script, tables, browser });
    await answer(runSql('SELECT n, d, at, s FROM exact'));
    const cells = ['NULL', 'NULL', 'NULL', 'NULL', ...rows.flat().map((text) => text || 'empty')];
    await tab.shows('.rows td', cells);
    await tab.shows(`${column(4)} .stand-in`, ['NULL', 'empty']);

    const ascending = { n: [2, 3, 1, 0], d: [2, 3, 1, 0], at: [2, 1, 0, 3], s: [1, 3, 0, 2] };
    for (const [name, order] of Object.entries(ascending)) {
      const ids = order.map((index) => rows[index][0]);
      await tab.button(name).click();
      await tab.shows(column(1), [...ids, 'NULL']);
      await tab.button(name).click();
      await tab.shows(column(1), [...ids.reverse(), 'NULL']);
    }
    await tab.button('s').click();
    await tab.shows('.rows td', cells);

    const points = await page.locator(`${column(2)} .value`).evaluateAll((values) => {
      return values.map(({ firstChild: text }) => {
        const range = new Range();
        range.setStart(text, 0);
        range.setEnd(text, text.data.split('.')[0].length);
        return range.getBoundingClientRect().right;
      });
    });
    assert.ok(Math.max(...points) - Math.min(...points) < 1.5, `the points are at ${points}`);
    const csv = readCsv(`${(await download(tab, 'CSV')).bytes}`);
    assert.deepEqual(csv[2].slice(0, 2), rows[0].slice(0, 2));
  });

  test('sorts numbers in any notation, and times across a change of the clocks', async (t) => {
    const { page } = await open(t);
    const sorted = (type, values) => {
      return page.evaluate(
        async ([type, values]) => {
          const main = document.querySelector('script[type=module]').src;
          const { sortedRows } = await import(new URL('order.js', main));
          const rows = values.map((value) => [value]).reverse();
          return sortedRows(rows, 0, { type }, false).flat();
        },
        [type, values],
      );
    };
    const orders = {
      float: ['-Infinity', -1e21, '-0.51', -0.5, 0, 1e-7, '0.0010', 2, 1e21, 'Infinity', 'NaN'],
      integer: [9, 10, 'SQLite allows text here'],
      timestamptz: ['2025-10-26T02:30:00+02:00', '2025-10-26T02:10:00+01:00'],
      text: ['2025-01-01 10:00:00.25', '2025-01-01 10:00:00.5'],
      binary: [{ bytes: 9 }, { bytes: 10 }],
    };
    for (const [type, values] of Object.entries(orders)) {
      assert.deepEqual(await sorted(type, values), values);
    }
  });

  test('past the row cap says so, makes rows when reached, and downloads whole', async (t) => {
    const { site, tab, page, answer } = await open(t);
    await answer(runSql(counting(4)));
    await tab.shows(STATUS, ['First 1,000 rows']);
    await tab.shows('.cautions li:first-child', [/^Only the first 1,000 rows are here.*CSV/]);
    const lines = page.locator('.rows tbody tr');
    assert.equal(await lines.count(), 8);
    await tab.button('n').dblclick();
    await tab.shows('.rows tr:first-child td', ['999']);
    await tab.button('Show all 1,000 rows').click();
    assert.equal(await lines.count(), 50);
    await waitFor('the last row', async () => {
      await page.locator('.rows').evaluate((rows) => rows.scrollTo(0, rows.scrollHeight));
      return (await lines.count()) === 1000;
    });
    await tab.shows('.rows tr:last-child td', ['0']);
    await tab.button('Show fewer rows').click();
    assert.equal(readCsv(`${(await download(tab, 'CSV')).bytes}`).length, 10001);

    await site.db.run('INSERT INTO digits SELECT * FROM digits');
    await tab.button('Download CSV').click();
    await tab.shows('.query [role=alert]', [/more than 100000 rows/]);
    await tab.takeError(/413/);
  });

  test('has its warnings, or the reason that it gave nothing', async (t) => {
    const { tab, page, answer } = await open(t, { browser: { ...PHONE, colorScheme: 'dark' } });
    const queries = [
      `SELECT nmae FROM clubs WHERE town = '${'\\"'.repeat(200)}'`,
      'SELECT ABS(-9223372036854775807 - 1) FROM clubs',
      "SELECT name FROM clubs WHERE town = 'leeds'",
      'SELECT SUM(i.total) FROM invoices i JOIN items l ON l.invoice_id = i.id',
    ];
    await answer(...queries.map(runSql));
    await tab.shows(STATUS, ['This query was not run', 'This query failed', 'No rows', '1 row']);
    await tab.shows('.reason', [/nmae.*name/, /\w/]);
    await tab.shows('.query:not(:has(table)) .cautions li', [/Leeds/]);
    assert.match(await page.locator('.query:has(table) .cautions').textContent(), /total/);
    await tab.shows('.golden', []);
    for (const button of await tab.button('SQL').all()) await button.click();
    await tab.shows('.query pre', [/^SELECT nmae FROM clubs .*…$/, ...queries.slice(1)]);
    await tab.shows('.tool', []);
    await assertCardsFit(tab);
    await tab.assertAccessible();
    await page.reload();
    await tab.shows(STATUS, ['This query gave no result', 'No rows', '1 row']);
  });

  test('offers its CSV only once its answer is stored', async (t) => {
    const { site, tab, answer } = await open(t, { config: { sql: { 'row-cap': 1 } } });
    site.model.script(runSql(BY_YEAR), { text: 'So', fault: 'stall' });
    await tab.ask('Please.');
    await tab.shows('.query [aria-disabled=true]', ['CSV']);
    await tab.button('Stop').click();
    await tab.shows('.query-tools button', ['SQL']);
    await tab.shows('.cautions li:first-child', [/the query has more\.$/]);

    await tab.link('New chat').click();
    await tab.shows('.query', []);
    await answer(runSql(BY_YEAR));
    await site.db.run('UPDATE messages SET artifacts = NULL');
    await tab.button('Download CSV').click();
    await tab.shows('.query [role=alert]', [/not saved/]);
    await tab.takeError(/404/);
  });

  test('offers no CSV without chat-artifacts, and says once that it was stopped', async (t) => {
    const tables = { messages: { 'chat-artifacts': undefined } };
    const config = { sql: { 'row-cap': 1 }, chat: { heartbeat: 1 } };
    const { site, tab, answer } = await open(t, { tables, config });
    await tab.shows('#identity strong', [/^ann/]);
    await answer(runSql(BY_YEAR));
    await tab.shows('.query-tools button', ['SQL']);
    await tab.shows('.cautions li:first-child', [/the query has more\.$/]);

    site.model.script(runSql(`SELECT MAX(n) FROM (${counting(10).replace('ORDER BY 1', '')}) s`));
    await tab.ask('Slowly.');
    await tab.shows(`.tool, ${STATUS}`, ['First row', 'Running the query…']);
    await tab.button('Stop').click();
    await tab.shows(`.tool, ${STATUS}`, ['First row', 'This query did not finish']);
  });

  test('that is held shows its SQL on a proposal card, and runs only if approved', async (t) => {
    const { site, tab } = await open(t, { config: { sql: { approval: 'required' } } });
    const sql = `SELECT '${MARKUP}'\n  FROM clubs`;
    site.model.script(runSql(sql), runSql(BY_YEAR), 'Done.');
    await tab.ask('Please.');
    await tab.shows('.proposal pre', [sql]);
    await tab.assertAccessible();
    await tab.button('Deny').click();
    await tab.shows('.badge', ['Denied', 'Needs your approval']);
    await tab.shows('.query', []);
    await tab.button('Approve').click();
    await tab.shows('.badge', ['Denied', 'Approved']);
    await tab.shows('.verdict', ['The query was not run.', 'The query may run.']);
    await tab.shows(column(1), ['2023', '2024']);
    await tab.idle();
  });

  test('that is stitched names each part', async (t) => {
    const { site, tab, page, answer } = await open(t);
    await answer(runSql(BY_YEAR));
    const [{ artifacts }] = await site.db.rows("SELECT * FROM messages WHERE role = 'assistant'");
    const stored = JSON.parse(artifacts);
    stored.events[0].data.parts = [
      { name: 'sales', connection: 'shop', sql: 'SELECT 1' },
      { name: 'people', connection: 'crm', sql: 'SELECT 2' },
    ];
    await site.db.run(`UPDATE messages SET artifacts = ${site.db.literal(JSON.stringify(stored))}`);
    await page.reload();
    await tab.button('SQL').click();
    await tab.shows('.query .source', ['shop, crm']);
    await tab.shows('.sql :is(p, pre)', [
      ...['sales, from shop', 'SELECT 1', 'people, from crm', 'SELECT 2'],
      ...['Combined', BY_YEAR],
    ]);
  });
});

describe('a chart', () => {
  test('labels years as years, plots decimals, and changes type and colours', async (t) => {
    const { tab, page, answer } = await open(t, { engine: 'postgresql' });
    await answer(runSql(BY_YEAR), drawIt({ type: 'bar', x: 'yr', y: ['total'] }));
    const bar = await drawn(tab, 'bar');
    assert.deepEqual([bar.ticks.x, bar.ticks.y[0], bar.legend], [['2023', '2024'], '0', []]);
    assert.deepEqual(bar.tooltip, ['2023', 'total: 60.00']);
    const name = /^Bar chart of total by yr.*lowest 60\.00 \(2023\), highest 85\.00 \(2024\)/;
    await page.getByRole('img', { name }).waitFor();
    await tab.assertAccessible();

    for (const label of ['Line', 'Area', 'Scatter', 'Pie']) {
      await tab.button(label).press('Enter');
      const { values, ticks, legend, tooltip } = await drawn(tab, label.toLowerCase());
      assert.deepEqual([values, tooltip.at(-1)], [[[60, 85]], 'total: 60.00']);
      if (label === 'Pie') assert.deepEqual(legend, ['2023 · 41.4%', '2024 · 58.6%']);
      else assert.deepEqual(ticks.x, ['2023', '2024']);
      await tab.shows('.chart [aria-pressed=true]', [label]);
    }

    await page.emulateMedia({ colorScheme: 'dark' });
    await waitFor('dark colours', async () => (await drawn(tab, 'pie')).colour[0] !== bar.colour);
    await tab.assertAccessible();
    await page.reload();
    assert.deepEqual((await drawn(tab, 'bar')).values, [[60, 85]]);
    await tab.link('New chat').click();
    await page.waitForFunction(() => Object.keys(window.Chart.instances).length === 0);
  });

  test('splits series, spaces dates by time, and offers only types that are true', async (t) => {
    const { tab, answer } = await open(t, { browser: { timezoneId: 'America/Denver' } });
    const sql = `SELECT '2024-01-11' AS day, 'north' AS side, 3 AS n UNION ALL
      SELECT '2024-01-01', 'north', -1 UNION ALL SELECT '2024-01-03', 'south', 2`;
    await answer(runSql(sql), drawIt({ type: 'line', x: 'day', y: ['n'], series: 'side' }));
    const { legend, ticks, pixels, tooltip } = await drawn(tab, 'line');
    assert.deepEqual(legend, ['north', 'south']);
    assert.deepEqual(ticks.x, ['2024-01-01', '2024-01-03', '2024-01-11']);
    assert.deepEqual(tooltip, ['2024-01-01', 'north: -1']);
    assert.equal(Math.round((pixels[2] - pixels[0]) / (pixels[1] - pixels[0])), 5);
    await tab.shows('.chart-types button', ['Bar', 'Line', 'Area']);
    await tab.button('Bar').click();
    assert.deepEqual((await drawn(tab, 'bar')).values, [
      [-1, null, 3],
      [null, 2, null],
    ]);
  });

  test('gives a far smaller measure its own axis, and joins the smallest slices', async (t) => {
    const { tab, answer } = await open(t);
    const sql = 'SELECT d, d * 100000 AS cents, d + 1 AS orders FROM digits ORDER BY d';
    await answer(runSql(sql), drawIt({ type: 'line', x: 'd', y: ['cents', 'orders'] }));
    const { ticks } = await drawn(tab, 'line');
    assert.deepEqual([ticks.y.at(-1), ticks.y2.at(-1)], ['1M', '10']);
    await answer(runSql(sql), drawIt({ type: 'pie', x: 'd', y: ['orders'] }));
    const { legend } = await drawn(tab, 'pie');
    assert.deepEqual([legend.length, legend.at(-1)], [9, '2 others · 5.5%']);
  });

  test("of an earlier answer's result brings its rows, and downloads as a PNG", async (t) => {
    const { site, tab, page, answer } = await open(t, { config: { sql: { 'row-cap': 1 } } });
    await answer(runSql(BY_YEAR));
    const chart = { type: 'bar', x: 'yr', y: ['total'], title: '../Totals: by "year"' };
    await answer(drawIt(chart)(site.model.requests.at(-1)));
    await page.reload();
    await drawn(tab, 'bar');
    await tab.shows('.query:has(.chart) .cautions li:first-child', [/^Only the first row is/]);
    await tab.shows('.query:has(.chart) td', ['2023', /^60/]);

    const { name, bytes } = await download(tab, 'PNG');
    assert.equal(name, 'totals-by-year.png');
    const picture = await page.evaluate(async (bytes) => {
      const image = await createImageBitmap(new Blob([Uint8Array.from(bytes)]));
      const pen = new OffscreenCanvas(image.width, image.height).getContext('2d', {
        willReadFrequently: true,
      });
      pen.drawImage(image, 0, 0);
      const pixel = (x, y) => [...pen.getImageData(x, y, 1, 1).data];
      return [image.width, pixel(0, 0), pixel(image.width / 2 + 50, image.height / 2)];
    }, [...bytes]);
    assert.deepEqual(picture, [1920, [255, 255, 255, 255], [0, 0x72, 0xb2, 255]]);
  });

  test('that cannot be drawn leaves its table', async (t) => {
    const { site, tab, page, answer } = await open(t);
    const shown = [/could not be drawn/, '2023', '2024'];
    await page.route('**/lib-chart.js', (route) => route.abort());
    await answer(runSql(BY_YEAR), drawIt({ type: 'bar', x: 'yr', y: ['total'] }));
    await tab.shows(`.no-chart, .chart, ${column(1)}`, shown);
    await tab.takeError(/ERR_FAILED/);

    await page.unroute('**/lib-chart.js');
    await site.db.run(`UPDATE messages SET artifacts = REPLACE(artifacts, '"x":"yr"', '"x":"no"')`);
    await page.reload();
    await tab.shows(`.no-chart, .chart, ${column(1)}`, shown);
  });
});

test('text in cells, names, SQL and titles stays text, and fits a phone', async (t) => {
  const { tab, page, answer, requests } = await open(t, { browser: PHONE });
  const long = 'w'.repeat(300);
  const sql = `SELECT '${MARKUP}' AS "${MARKUP}", 19 AS "__proto__", '${long}\u202e19' AS c`;
  await answer(runSql(sql), drawIt({ type: 'bar', x: MARKUP, y: ['__proto__'], title: MARKUP }));
  assert.deepEqual((await drawn(tab, 'bar')).tooltip, [MARKUP, '__proto__: 19']);
  await tab.button('SQL').click();
  await tab.shows('.query :is(pre, h3, th, td)', [
    ...[sql.replace('\u202e', 'U+202E'), MARKUP],
    ...[MARKUP, '__proto__', 'c', MARKUP, '19', `${long}U+202E19`],
  ]);
  assert.equal(await page.locator('.query img').count(), 0);
  assert.deepEqual(requests.filter((url) => url.includes('probe')), []);
  await assertCardsFit(tab);
  await tab.assertAccessible();
});

test('a clarification is answered with a button, which leaves the draft alone', async (t) => {
  const { site, tab, page } = await open(t);
  const options = [{ label: 'Net', description: MARKUP }, { label: MARKUP }];
  site.model.script({ tool: 'ask_user', input: { question: 'Which revenue?', options } }, 'Noted.');
  await tab.ask('Revenue?');
  for (const isReopened of [false, true]) {
    if (isReopened) await page.reload();
    await tab.shows('.choices button', [`Net ${MARKUP}`, MARKUP]);
    await tab.shows('.assistant .text', [/^Which revenue\?\s*$/]);
    await tab.idle();
  }
  await tab.assertAccessible();
  await tab.question.fill('Half a thought');
  await tab.button(MARKUP).press('Enter');
  await tab.shows('.user .text', ['Revenue?', MARKUP]);
  await tab.idle();
  await tab.shows('.choices button', []);
  assert.equal(await tab.question.inputValue(), 'Half a thought');
  assert.ok(site.model.requests.at(-1).raw.includes(MARKUP));
  await tab.shows('textarea:focus', ['']);
});
