// What ten times the input costs. Each sample is one process, so that it has a peak of memory. What
// the same work costs at size 1 is taken off both sides, or start-up would hide the growth.
import assert from 'node:assert/strict';

import { createDatabase } from '../support/databases.mjs';
import { DIGITS, SHARED, counting, lastSeen, runSql } from '../support/queries.mjs';
import { createSite } from '../support/site.mjs';
import { interleave, measureProcess, measureRequest } from './drivers.mjs';
import { createSiteOfTables } from './many-tables.mjs';

const ROUNDS = 9;
const SENTENCE = 'Sales rose in most regions, and fell a little in the north. ';

async function createConversation(site) {
  return JSON.parse((await measureRequest(site, '/conversations', { json: {} })).text).id;
}

/** One whole turn under plain CGI, in which the model plays `script`. */
async function ask(site, conversation, ...script) {
  site.model.reset();
  site.model.script(...script);
  const json = { content: 'How are sales?' };
  const turn = await measureRequest(site, `/conversations/${conversation}/messages`, { json });
  assert.match(turn.text.slice(-1000), /^event: done$/m);
  return turn;
}

async function checkOfTables(bench, count) {
  const site = await createSiteOfTables(bench, count);
  return () => measureProcess('tablechat', ['check'], { env: site.env });
}

async function turnOfTables(bench, count) {
  const site = await createSiteOfTables(bench, count);
  const query = runSql('SELECT COUNT(*) FROM ledger_0');
  return async () => {
    const turn = await ask(site, await createConversation(site), query, 'None.');
    assert.equal(lastSeen(site).rowCount, 1);
    return turn;
  };
}

async function turnOfHistory(bench, count) {
  const config = { chat: { 'history-limit': count + 1 }, model: { 'context-tokens': 1_000_000 } };
  const site = await createSite(bench, { config });
  const conversation = await createConversation(site);
  const message = (_, i) => ({
    conversation_id: conversation,
    role: i % 2 === 0 ? 'user' : 'assistant',
    content: SENTENCE,
    created_at: '2024-01-01 00:00:00',
  });
  await site.db.insert('messages', Array.from({ length: count + (count % 2) }, message));
  return async () => {
    const turn = await ask(site, conversation, 'Fine.');
    assert.ok(site.model.requests[0].body.messages.length >= count);
    return turn;
  };
}

async function turnOfRows(bench, count) {
  const db = await createDatabase('sqlite');
  await db.run(`${DIGITS}
    CREATE TABLE orders (id INTEGER PRIMARY KEY, customer VARCHAR(40), total DECIMAL(10,2));
    INSERT INTO orders SELECT n, 'Customer ' || n, n % 9973 / 100.0 FROM (${counting(5)})`);
  const tables = { orders: SHARED, messages: { 'chat-artifacts': 'artifacts' } };
  const site = await createSite(bench, { db, tables, config: { sql: { 'row-cap': 100_000 } } });
  const query = runSql(`SELECT id, customer, total FROM orders WHERE id < ${count}`);
  return async () => {
    const turn = await ask(site, await createConversation(site), query, 'Many.');
    assert.ok(turn.text.includes(`"rowCount":${count},`));
    return turn;
  };
}

async function turnOfDeltas(bench, count) {
  const site = await createSite(bench);
  // A delta is a sentence, since an answer of as many words would be lost in the noise of memory.
  const text = Array(count).fill(SENTENCE);
  return async () => {
    const turn = await ask(site, await createConversation(site), { text });
    assert.ok(turn.text.length > text.join('').length);
    return turn;
  };
}

const WORKLOADS = [
  ['tables, in tablechat check', 300, checkOfTables],
  ['tables, in a turn', 300, turnOfTables],
  ['messages of history', 800, turnOfHistory],
  ['result rows', 4000, turnOfRows],
  ['sentences of an answer', 3000, turnOfDeltas],
];

/** Wall time is left out, as much of it would be the stand-in model's. */
function lessStart(samples, starts) {
  return samples.map(({ cost }, i) => ({
    cpu: cost.cpu - starts[i].cost.cpu,
    KB: cost.KB - starts[i].cost.KB,
  }));
}

export default async function (bench) {
  for (const [name, size, prepare] of WORKLOADS) {
    const measures = [];
    for (const count of [1, size, 10 * size]) measures.push(await prepare(bench, count));
    const [start, small, large] = await interleave(ROUNDS, measures);
    const title = `${10 * size} / ${size} ${name}`;
    bench.compare(title, lessStart(large, start), lessStart(small, start), 'about 10 or less');
  }
}
