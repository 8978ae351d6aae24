// Memory, disk space and threads run out, at every point of a turn that writes.
import assert from 'node:assert/strict';
import { readdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, test } from 'node:test';

import { assertSeen, assertServes, assertTyped, assertUnharmed, createBatches } from '../support/batches.mjs';
import { ROOMY, assertAllApplied, crowdOut, parkUntilRefused } from '../support/crowds.mjs';
import { createFaults } from '../support/faults.mjs';
import { MODES, assertRefused } from '../support/responder.mjs';
import { STREAMS_BODIES } from '../support/uploads.mjs';

// With one of each, a lock or a connection that a failure leaked would stop the next turn.
const SCARCE = { config: { chat: { 'max-streams': 1 } }, connection: { 'pool-size': 1 } };

/**
 * Calls `arm(1)`, `arm(2)` and so on, each before a turn, until one ends unstruck. Every error must
 * match `cause`. Gives the outcomes.
 */
async function sweep(site, client, faults, { arm, cause, ...plot }) {
  const outcomes = [];
  for (let moment = 1; ; moment++) {
    arm(moment);
    const story = await site.attempt(client, { ...plot, relieve: () => faults.lift() });
    faults.lift();
    assertTyped(story, cause);
    site.model.requests.length = 0;
    if (!faults.victim) {
      assert.ok(story.isFlawless, String(story));
      return outcomes;
    }
    outcomes.push(story.outcome);
  }
}

describe('memory', { concurrency: 2 }, () => {
  /** Each place fails once, so a later engine or provider adds only the places that are its own. */
  async function sweepPlaces(t, fault, setups) {
    const faults = await createFaults({ responder: 'tests/support/unpooled.fcgi' });
    const outcomes = [];
    for (const [engine, provider] of setups) {
      const site = await createBatches(t, { engine, provider, capacity: 2000, ...SCARCE });
      const server = await site.addServer({ program: faults.program });
      const ann = server.as('ann');
      await ann.read('/conversations');
      const arm = () => faults.arm('memory', 1, fault);
      outcomes.push(...(await sweep(site, ann, faults, { arm, cause: /ran out of memory/, queries: true })));
      await assertUnharmed(site, ann);
      await server.stop();
    }
    t.diagnostic(`${outcomes.length} places`);
    assert.equal(faults.starts, setups.length, 'a worker crashed');
    return outcomes;
  }

  test('one allocation fails', async (t) => {
    const outcomes = await sweepPlaces(t, { depth: 4 }, [
      ['sqlite', 'anthropic'],
      ['postgresql', 'openai'],
      ['mariadb', 'anthropic'],
    ]);
    assertSeen(outcomes, 'refused', 'unproposed', 'failed', 'applied');
  });

  test('one fails, and so do all after it', async (t) => {
    const outcomes = await sweepPlaces(t, { depth: 3, lasts: true }, [
      ['postgresql', 'openai'],
      ['mariadb', 'anthropic'],
      ['sqlite', 'anthropic'],
    ]);
    assertSeen(outcomes, 'refused', 'unproposed', 'untold');
  });
});

describe('disk', { concurrency: 2 }, () => {
  for (const journal of ['WAL', 'DELETE']) {
    test(`under SQLite fills, with journal_mode = ${journal}`, async (t) => {
      const site = await createBatches(t, { capacity: 300, ...SCARCE });
      await site.db.run(`PRAGMA journal_mode = ${journal}`);
      const faults = await createFaults({ disk: dirname(site.db.name) });
      const server = await site.addServer({ program: faults.program });
      const ann = server.as('ann');
      await assertServes(site, ann);
      const fill = (moment) => faults.arm('disk', moment, { lasts: true });
      const outcomes = await sweep(site, ann, faults, { arm: fill, cause: /could not use its storage/ });
      assertSeen(outcomes, 'refused', 'failed', 'applied');
      await assertUnharmed(site, ann);
      assert.equal(faults.starts, 1);
      assert.deepEqual(await site.db.column('PRAGMA integrity_check'), ['ok']);
    });
  }

  for (const mode of MODES) {
    test(`under state-dir and the log fills, as ${mode}`, async (t) => {
      const site = await createBatches(t, { config: { chat: { 'daily-turn-cap': 1000 } } });
      const faults = await createFaults({ disk: site.folder });
      const server = await site.addServer({ mode, program: faults.program });
      const ann = server.as('ann');
      await assertServes(site, ann);
      const state = join(site.folder, 'state');
      const fill = (moment) => {
        // Every file then has to be made again.
        for (const name of readdirSync(state)) rmSync(join(state, name), { recursive: true, force: true });
        faults.arm('disk', moment, { lasts: true });
      };
      const outcomes = await sweep(site, ann, faults, { arm: fill, cause: /its state folder/ });
      assertSeen(outcomes, 'refused', 'unproposed', 'applied');

      const id = await ann.create();
      fill(1);
      assertRefused(await ann.send(id, 'Any room?'), 503, 'unavailable');
      assert.deepEqual((await ann.read(`/conversations/${id}/messages`)).messages, []);
      faults.lift();
      await assertUnharmed(site, ann);
    });
  }
});

test('threads run out, and waiting proposals outlast it', async (t) => {
  const site = await createBatches(t, ROOMY);
  const faults = await createFaults();
  const server = await site.addServer({ program: faults.program, lighttpd: STREAMS_BODIES });
  const ann = server.as('ann');
  await assertServes(site, ann);
  const parked = [];
  for (const moment of [1, 2, 3, 4, 5]) {
    faults.arm('threads', moment, { lasts: true });
    parked.push(...(await parkUntilRefused(site, ann)));
    assert.ok(faults.victim);
  }
  await crowdOut(site, ann, 'no-thread', () => faults.lift());
  await assertAllApplied(parked, ann);
  await assertUnharmed(site, ann);
  assert.equal(faults.starts, 1);
});
