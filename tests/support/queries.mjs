// The league behind the responder, and the steps of a turn that queries it.
import assert from 'node:assert/strict';

import { QUERY, createLeague } from './league.mjs';
import { createServedSite } from './responder.mjs';
import { lastSeen } from './site.mjs';

export { lastSeen };

export const SHARED = { ...QUERY, 'tenant-shared': 'enabled' };
export const BY_YEAR = 'SELECT yr, SUM(total) AS total FROM invoices GROUP BY yr ORDER BY yr';

export const KEY = { 'key "pii"': { secret: Buffer.alloc(32, 7).toString('base64') } };
export const SEALED = { encrypt: 'aes-256-gcm', 'key-ref': 'pii' };

/** A table `digits` of 0 to 9, and a query that makes 10 ** `power` rows of it, in order. */
export const DIGITS = `CREATE TABLE digits (d INTEGER);
  INSERT INTO digits VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);`;

export function counting(power, more = '') {
  const places = Array.from({ length: power }, (_, i) => i);
  return `SELECT ${places.map((i) => `t${i}.d * ${10 ** i}`).join(' + ')} AS n${more}
    FROM ${places.map((i) => `digits t${i}`).join(' CROSS JOIN ')} ORDER BY 1`;
}

/** As `createLeague()`, scoped, with `digits` and chat-artifacts, and served. */
export async function startLeague(t, engine, { script = '', mode, server, ...options } = {}) {
  const site = await createLeague(t, engine, {
    scoped: true,
    create: createServedSite,
    script: DIGITS + script,
    tables: { digits: SHARED, messages: { 'chat-artifacts': 'artifacts' } },
  });
  site.configure(options);
  return Object.assign(site, await site.addServer({ mode, ...server }));
}

/** Changes the configuration, and gives a server that has loaded it. */
export function reconfigure(site, changes) {
  site.configure(changes);
  return site.addServer();
}

export const runSql = (sql) => ({ tool: 'run_sql', input: { sql } });

/** A turn of the model that draws the result it has just got. */
export const drawIt = (chart) => (request) => {
  const { resultId } = JSON.parse(request.toolResults[0].text);
  return { tool: 'make_chart', input: { resultId, title: 'Totals', ...chart } };
};

/** Has the model run `sql`. Gives the Stream, with the event `result` and what the model has `seen`. */
export async function query(site, client, sql, conversationId) {
  site.model.script(runSql(sql), 'Done.');
  const stream = await client.ask('Please look it up.', conversationId);
  return Object.assign(stream, { result: stream.all('result')[0], seen: lastSeen(site) });
}

/** As `query()`, for one that must succeed. */
export async function answered(site, client, sql, conversationId) {
  const stream = await query(site, client, sql, conversationId);
  assert.equal(stream.seen.isError, false, stream.seen.text);
  return stream;
}

export const exportPath = (stream) => {
  return `/conversations/${stream.conversationId}/results/${stream.all('sql')[0].resultId}.csv`;
};

export const codes = ({ warnings = [] }) => warnings.map(({ code }) => code);

export const eventNames = (stream) => {
  return stream.events.map(({ event }) => event).filter((name) => name !== 'delta');
};

/** Reads CSV as a spreadsheet does: a quote counts only at the start of a field. */
export function readCsv(text, separator = ',') {
  const field = new RegExp(`(?:"((?:[^"]|"")*)")?([^${separator}\r\n]*)(${separator}|\r\n|\r|\n)`, 'gy');
  const rows = [[]];
  for (const [, quoted = '', bare, end] of text.replace(/^\uFEFF/, '').matchAll(field)) {
    rows.at(-1).push(quoted.replaceAll('""', '"') + bare);
    if (end !== separator) rows.push([]);
  }
  assert.deepEqual(rows.pop(), [], 'the last line has no end');
  return rows;
}
