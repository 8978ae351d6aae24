// A worker reaches its limit of open files.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { test } from 'node:test';

import { assertSeen, assertServes, assertTyped, assertUnharmed, createBatches } from '../support/batches.mjs';
import { ROOMY, assertAllApplied, crowdOut, parkUntilRefused } from '../support/crowds.mjs';
import { ENGINES } from '../support/databases.mjs';
import { output } from '../support/system.mjs';
import { STREAMS_BODIES } from '../support/uploads.mjs';

const PLENTY = 500;

/** Lets a process open `room` more. The limit is on a descriptor's number, and some are free. */
function leaveRoom(pid, room) {
  const taken = new Set(readdirSync(`/proc/${pid}/fd`).map(Number));
  let limit = 0;
  for (let free = 0; free < room; limit++) if (!taken.has(limit)) free++;
  return output('prlimit', [`--pid=${pid}`, `--nofile=${limit}:`]);
}

for (const engine of ENGINES) {
  test(`descriptors run out at each point of a fresh worker's first turn, on ${engine}`, async (t) => {
    const site = await createBatches(t, { engine });
    const outcomes = [];
    for (let room = 1, story; !story?.isFlawless; room++) {
      const server = await site.addServer();
      const ann = server.as('ann');
      await ann.read('/conversations');
      const [pid] = server.pids();
      await leaveRoom(pid, room);
      story = await site.attempt(ann, { queries: true, relieve: () => leaveRoom(pid, PLENTY) });
      assertTyped(story);
      outcomes.push(story.outcome);
      await leaveRoom(pid, PLENTY);
      await assertServes(site, ann);
      assert.deepEqual(server.pids(), [pid]);
      await server.stop();
    }
    assertSeen(outcomes, 'refused', 'applied');
    await site.audit();
  });
}

test('descriptors run out altogether, and waiting proposals outlast it', async (t) => {
  const site = await createBatches(t, ROOMY);
  const server = await site.addServer({ lighttpd: STREAMS_BODIES });
  const ann = server.as('ann');
  await assertServes(site, ann);
  const [pid] = server.pids();
  await leaveRoom(pid, 40);
  const parked = await parkUntilRefused(site, ann);
  await crowdOut(site, ann, 'no-descriptor', () => leaveRoom(pid, PLENTY));
  await assertAllApplied(parked, ann);
  await assertUnharmed(site, ann);
  assert.deepEqual(server.pids(), [pid]);
});
