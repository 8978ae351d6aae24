// Runs process-driver.c and query-driver.c, and gives what they measured.
import assert from 'node:assert/strict';
import { join } from 'node:path';

import { buildFolder, output, run } from '../support/system.mjs';

/** Runs a program of the build. Gives its `text`, and its `cost` as `{wall, cpu, KB}`. */
export async function measureProcess(program, args, options) {
  const driver = join(buildFolder, 'tests/bench/process-driver');
  const ended = await run(driver, [join(buildFolder, program), ...args], options);
  assert.equal(ended.status, 0, ended.stderr);
  return { text: ended.stdout, cost: JSON.parse(ended.stderr.trim().split('\n').at(-1)) };
}

/** The same for one of Ann's requests to a plain CGI program, started as a web server starts it. */
export async function measureRequest(site, path, { json, program = 'tablechat.fcgi' } = {}) {
  const input = JSON.stringify(json) ?? '';
  const env = {
    ...site.env,
    REQUEST_METHOD: json ? 'POST' : 'GET',
    REQUEST_URI: path,
    PATH_INFO: path,
    CONTENT_TYPE: 'application/json',
    CONTENT_LENGTH: Buffer.byteLength(input),
    AUTH_TYPE: 'Basic',
    REMOTE_USER: 'ann',
  };
  const { text, cost } = await measureProcess(program, [], { env, input });
  assert.match(text, /^Status: 200/, `${text}\n${site.logText().slice(-1000)}`);
  return { text: text.slice(text.indexOf('\r\n\r\n') + 4), cost };
}

/** Gives the line that query-driver prints in that mode for each of Ann's queries. */
export async function measureQueries(site, mode, queries) {
  const driver = join(buildFolder, 'tests/bench/query-driver');
  const input = queries.map((query) => `${JSON.stringify(query)}\n`).join('');
  const printed = await output(driver, ['ann', mode], { env: site.env, input, timeout: 0 });
  return printed.trim().split('\n').map(JSON.parse);
}

/** Calls the functions turn and turn about. Gives each one's samples, less a first to warm up. */
export async function interleave(rounds, measures) {
  const samples = measures.map(() => []);
  for (let round = 0; round <= rounds; round++) {
    for (const [i, measure] of measures.entries()) samples[i].push(await measure());
  }
  return samples.map((list) => list.slice(1));
}

export const inMicroseconds = ({ wall }) => ({ µs: wall * 1000 });
