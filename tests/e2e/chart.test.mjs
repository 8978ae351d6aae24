// make_chart draws only what its result can truly show, and ask_user ends a turn with a question.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { ENGINES } from '../support/databases.mjs';
import {
  BY_YEAR,
  answered,
  counting,
  drawIt,
  eventNames,
  lastSeen,
  runSql,
  startLeague,
} from '../support/queries.mjs';

const TOTALS = { x: 'yr', y: ['total'] };
const INVOICES = 'SELECT id, club_id, yr, total, memo, 30 - total AS rest FROM invoices';

async function draw(site, sql, chart) {
  site.model.script(runSql(sql), drawIt(chart), 'Done.');
  return site.as('ann').ask('Draw it.');
}

for (const engine of ENGINES) {
  test(`every type of chart is drawn from decimals and years on ${engine}`, async (t) => {
    const site = await startLeague(t, engine);
    const charts = [
      ...['bar', 'line', 'area', 'pie', 'scatter'].map((type) => [BY_YEAR, { type, ...TOTALS }]),
      [INVOICES, { type: 'line', ...TOTALS, series: 'club_id' }],
      [INVOICES, { type: 'bar', x: 'id', y: ['total', 'rest'] }],
      [INVOICES, { type: 'scatter', ...TOTALS }],
    ];
    for (const [sql, chart] of charts) {
      const stream = await draw(site, sql, chart);
      const [{ resultId, rows }] = stream.all('result');
      assert.equal(lastSeen(site).text, '{"shown":true}');
      assert.deepEqual(stream.all('chart'), [{ resultId, title: 'Totals', ...chart }]);
      if (sql === BY_YEAR) assert.deepEqual(rows.map(([year]) => year), [2023, 2024]);
    }
  });
}

test('a chart that would mislead is refused with the way out', async (t) => {
  const site = await startLeague(t, 'sqlite', { config: { sql: { 'row-cap': 100 } } });
  const hundred = counting(2, ', 1 AS one, 2 AS two');
  for (const [sql, chart, message] of [
    [BY_YEAR, { resultId: 'r999_1' }, /no result "r999_1"/],
    [BY_YEAR, { resultId: 'first' }, /no result "first"/],
    [BY_YEAR, { type: 'radar' }, /bar, line, area, pie or scatter/],
    [BY_YEAR, { x: 'year' }, /no column "year". It has "yr", "total"\./],
    [BY_YEAR, { y: [] }, /1 to 20 column names/],
    [BY_YEAR, { y: 'total' }, /"y"/],
    [BY_YEAR, { y: [7] }, /list of column names/],
    [BY_YEAR, { y: ['total', 'total'] }, /used twice/],
    [BY_YEAR, { y: ['yr'] }, /used twice/],
    [BY_YEAR, { series: 'yr' }, /another column/],
    [BY_YEAR, { title: 'x'.repeat(201) }, /"title".*200/],
    [BY_YEAR, { colour: 'red' }, /colour/],
    [`${INVOICES} WHERE yr = 1999`, {}, /no rows/],
    [`${INVOICES} WHERE id = 12`, { y: ['memo'] }, /no value to draw/],
    [INVOICES, { x: 'id', y: ['memo'] }, /"memo" must hold finite numbers, and row 1/],
    [INVOICES, { type: 'scatter', x: 'memo' }, /"memo" must hold finite numbers/],
    [INVOICES, {}, /Several rows have the same "yr"/],
    [INVOICES, { type: 'pie', x: 'id', y: ['rest'] }, /negative/],
    [INVOICES, { type: 'pie', y: ['total', 'rest'] }, /one "y"/],
    [INVOICES, { series: 'id', y: ['total', 'rest'] }, /give one "y"/],
    ['SELECT 1 AS yr, 9e999 AS total', {}, /finite/],
    [hundred, { type: 'pie', x: 'n', y: ['one'] }, /at most 50 slices/],
    [hundred, { x: 'two', y: ['one'], series: 'n' }, /100 values/],
  ]) {
    const stream = await draw(site, sql, { type: 'bar', ...TOTALS, ...chart });
    assert.deepEqual([stream.all('chart'), lastSeen(site).isError], [[], true], String(message));
    assert.match(lastSeen(site).text, message);
  }

  await draw(site, counting(3, ', 1 AS one'), { type: 'line', x: 'n', y: ['one'] });
  assert.match(lastSeen(site).note, /chart is partial/);

  const { result, conversationId } = await answered(site, site.as('ann'), BY_YEAR);
  const input = { resultId: result.resultId, type: 'pie', title: 'Totals', ...TOTALS };
  site.model.script({ tool: 'make_chart', input }, 'Done.');
  const followUp = await site.as('ann').ask('As a pie, please.', conversationId);
  assert.deepEqual(followUp.all('chart'), [input]);
  assert.match((await site.call(site.as('ann'), 'make_chart', input)).text, /no result/);
});

test('ask_user ends the turn, and its question is the answer', async (t) => {
  const site = await startLeague(t, 'sqlite');
  const ann = site.as('ann');
  const question = 'Which year?';
  const options = [
    { label: '2023', description: 'Last year' },
    { label: '2024', description: '' },
  ];
  const input = { question, options: [options[0], { label: '2024' }] };

  site.model.script({ blocks: [{ text: 'Hm.' }, runSql(BY_YEAR), { tool: 'ask_user', input }] });
  const stream = await ann.ask('What was billed?');
  assert.equal(eventNames(stream).join(), 'message-accepted,tool,tool,clarification,done');
  assert.deepEqual(stream.all('clarification'), [{ question, options }]);
  assert.equal(stream.last.data.stopReason, 'complete');
  assert.equal(site.model.requests.length, 1);
  assert.deepEqual(await site.stored(), [
    ['user', 'What was billed?'],
    ['assistant', question],
  ]);

  site.model.script('60.');
  await ann.ask('2023', stream.conversationId);
  assert.match(site.model.requests.at(-1).raw, /Last year.*Which year\?.*"2023"/);

  for (const [wrong, message] of [
    [{ options }, /"question"/],
    [{ question, options: ['2023'] }, /must be an object/],
    [{ question, options: [options[0], options[0]] }, /same label/],
    [{ question, options: Array.from({ length: 11 }, (_, i) => ({ label: `${i}` })) }, /at most 10/],
  ]) {
    assert.match((await site.call(ann, 'ask_user', wrong)).text, message);
  }
});
