// The CPU time of a turn, web server included, against that of a minimal relay in Node.js.
import { startBaseline } from './baseline.mjs';
import { cpuTime } from './usage.mjs';
import {
  DATA,
  assertStored,
  createData,
  startModel,
  startTablechat,
  takeTurns,
} from './workload.mjs';

const WARM_UP_TURNS = 400; // by when V8 has compiled the baseline

async function timeTurns(server, count) {
  const before = cpuTime(server.pids);
  await takeTurns(server, count);
  return { 'cpu ms': (cpuTime(server.pids) - before) / count };
}

/** Each round times both servers, so that other load on the machine moves them alike. */
async function timeRounds(servers, rounds, turns) {
  const samples = servers.map(() => []);
  while (rounds-- > 0) {
    for (const [i, server] of servers.entries()) samples[i].push(await timeTurns(server, turns));
  }
  return samples;
}

export default async function (bench) {
  const model = await startModel(bench);
  const db = await createData();
  const baseline = { ...(await startBaseline(bench, db.name, model.url)), db };
  const servers = [await startTablechat(bench, model), baseline];
  await timeRounds(servers, 1, WARM_UP_TURNS);

  const title = `a turn on ${DATA.name}: tablechat and lighttpd / the baseline`;
  bench.compare(title, ...(await timeRounds(servers, 7, 240)), '0.1 or less');
  model.pause = 1;
  bench.compare('the same, with 1 ms between events', ...(await timeRounds(servers, 3, 80)));
  for (const server of servers) await assertStored(server.db);
}
