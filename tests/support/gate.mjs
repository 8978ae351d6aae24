// Sends queries through the gate in bulk. See gate-driver.c for the modes.
import { join } from 'node:path';

import { buildFolder, output } from './system.mjs';

/** Gives one answer for each of the queries, which are texts or `{sql, question}`. */
export async function drive(site, mode, queries, user = 'ann') {
  const requests = queries.map((query) => (typeof query === 'string' ? { sql: query } : query));
  const input = requests.map((query) => `${JSON.stringify({ mode, user, ...query })}\n`).join('');
  const program = join(buildFolder, 'tests/support/gate-driver');
  const lines = (await output(program, [], { input, env: site.env })).split('\n');
  return lines.slice(0, -1).map((line) => JSON.parse(line));
}

/** One spelling for what a driver and tablechat spell differently. */
export function plain(cell) {
  if (cell === null) return null;
  if (cell === 'true' || cell === 'false') return cell === 'true' ? '1' : '0';
  if (/^-?\d+(\.\d*)?(e[+-]?\d+)?$/i.test(cell))
    return String(Number(Number(cell).toPrecision(11)));
  const time = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d)(\.\d+)?(Z|[+-]00(:00)?)?$/.exec(cell);
  return time ? `${time[1]} ${time[2]}` : cell.trimEnd();
}

export const lines = (rows) => rows.map((row) => JSON.stringify(row.map(plain)));
export const bag = (rows) => lines(rows).sort();
