// What a stream costs while its proposal is parked, and how soon a decision resumes it.
import assert from 'node:assert/strict';

import { startOrders } from '../support/orders.mjs';
import { openFiles, residentSize } from './usage.mjs';
import { inParallel, startModel } from './workload.mjs';

const PARKED = 2000;
const DECISIONS = 101;
const PROPOSAL = { tool: 'plan_insert_orders', input: { rows: [{ customer_id: 1, total: '9.50' }] } };

async function startPlanning(bench) {
  const model = await startModel(bench, PROPOSAL);
  const cap = 2 * PARKED;
  return startOrders(bench, {
    config: {
      model: { 'base-url': model.url },
      chat: { 'max-streams': cap, 'max-streams-per-user': cap },
    },
    // The worker inherits this limit on descriptors.
    lighttpd: `server.max-fds = ${9 * PARKED}\nserver.max-connections = ${cap}`,
  });
}

/** Gives the parked Stream, with `approve(client)`. */
async function propose(client) {
  const stream = await client.open('Please add an order.');
  const { confirmationId } = await stream.until('confirmation');
  const path = `/conversations/${stream.conversationId}/confirmations/${confirmationId}`;
  const approve = async (decider) => {
    const reply = await decider.post(path, { approve: true });
    assert.equal(reply.status, 200, reply.text);
  };
  return Object.assign(stream, { approve });
}

async function assertApplied(stream) {
  await stream.finish();
  assert.equal(stream.all('write-result')[0].outcome, 'applied');
}

async function measureParked(bench) {
  const site = await startPlanning(bench);
  const ann = site.as('ann');
  const settle = (stream) => stream.approve(ann).then(() => assertApplied(stream));
  await inParallel(50, async () => settle(await propose(ann)));
  const [worker] = site.pids();
  const orders = await site.db.count('orders');
  const before = [worker, site.pid].map(residentSize);

  const streams = [];
  await inParallel(PARKED, async () => streams.push(await propose(ann)));
  const [ours, lighttpd] = [worker, site.pid].map((pid, i) => residentSize(pid) - before[i]);
  // Each connection to SQLite has the log open, and closes it with itself.
  const connections = openFiles(worker).filter((path) => path.endsWith('-wal')).length;
  await inParallel(PARKED, () => settle(streams.pop()));
  assert.equal(await site.db.count('orders'), orders + PARKED);

  const title = `with ${PARKED} streams parked`;
  bench.report(`${title}: the worker's memory for each`, [{ KB: ours / PARKED }], '100 or less');
  bench.report(`${title}: lighttpd's memory for each`, [{ KB: lighttpd / PARKED }]);
  bench.report(`${title}: the database's connections`, [{ open: connections }], 'the pool of 8');
}

async function time(step) {
  const start = performance.now();
  await step();
  return { ms: performance.now() - start };
}

async function measureDecisions(bench) {
  const site = await startPlanning(bench);
  const other = await site.addServer();
  const [asker, decider, reader] = [site.as('ann'), other.as('ann'), other.as('bob')];
  await reader.create('The only one');
  const [decisions, reads] = [[], []];
  while (decisions.length < DECISIONS) {
    const stream = await propose(asker);
    reads.push(await time(() => reader.read('/conversations')));
    let approved;
    const resume = () => {
      approved = stream.approve(decider);
      return stream.until('confirmation-resolved');
    };
    decisions.push(await time(resume));
    await Promise.all([approved, assertApplied(stream)]);
  }
  const title = 'from a decision in one process to its event in another / a plain GET';
  bench.compare(title, decisions, reads, '3 or less');
}

export default async function (bench) {
  await measureDecisions(bench);
  await measureParked(bench);
}
