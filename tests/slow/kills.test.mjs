// SIGKILL at seeded moments of 500 turns that end in an approved write.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { describe, test } from 'node:test';
import { setTimeout as delay } from 'node:timers/promises';

import { OPERATIONS, assertServes, createBatches } from '../support/batches.mjs';
import { PROCESS_LIST } from '../support/databases.mjs';
import { createFaults } from '../support/faults.mjs';
import { waitFor } from '../support/responder.mjs';
import { randomFrom } from '../support/sql-generator.mjs';

// A counted kill comes just before one of the process's writes, to a socket or a file. A timed one
// comes from outside, wherever the process is, and nothing is asserted of where that was.
const LANES = [
  { engine: 'sqlite', mode: 'fastcgi', counted: 130, timed: 30 },
  { engine: 'postgresql', mode: 'fastcgi', counted: 90, timed: 20 },
  { engine: 'mariadb', mode: 'fastcgi', counted: 90, timed: 20 },
  { engine: 'sqlite', mode: 'cgi', counted: 40, timed: 0, journal: 'DELETE' },
  { engine: 'postgresql', mode: 'cgi', counted: 40, timed: 0 },
  { engine: 'mariadb', mode: 'cgi', counted: 40, timed: 0 },
];

const OTHER_SESSIONS = {
  postgresql: `SELECT pid FROM pg_stat_activity
    WHERE datname = current_database() AND pid <> pg_backend_pid()`,
  mariadb: `SELECT id FROM ${PROCESS_LIST} WHERE db = DATABASE() AND id <> CONNECTION_ID()`,
};

const isGone = (pid) => !existsSync(`/proc/${pid}`);

async function startLane(t, { engine, mode, journal }) {
  const site = await createBatches(t, { engine });
  if (journal) await site.db.run(`PRAGMA journal_mode = ${journal}`);
  const disk = engine === 'sqlite' ? dirname(site.db.name) : undefined;
  const faults = await createFaults({ disk, revives: mode === 'fastcgi' });
  const server = await site.addServer({ mode, program: faults.program });
  const ann = server.as('ann');

  /** A dead process holds no lock, so the next question must be taken at the first try. */
  async function carryOn(pid, story) {
    await waitFor('the process to end', () => isGone(pid));
    await ann.ask('Are you there?', story.conversationId);
  }

  async function killAtCall(moment, operation) {
    faults.arm('death', moment);
    const story = await site.attempt(ann, { operation });
    while (!faults.victim) await server.anonymous.get('/health').catch(() => {});
    story.diedOnDisk = faults.struckOnDisk;
    await carryOn(faults.victim, story);
  }

  async function killAfter(ms, operation) {
    const pid = faults.newest;
    assert.ok(pid > 1, 'no worker has started');
    const killing = delay(ms).then(() => process.kill(pid, 'SIGKILL'));
    const [story] = await Promise.all([site.attempt(ann, { operation }), killing]);
    await carryOn(pid, story);
  }

  /** A server may still be committing what a dead process last sent it. */
  async function audit() {
    await server.stop();
    const sessions = async () => (OTHER_SESSIONS[engine] ? site.db.rows(OTHER_SESSIONS[engine]) : []);
    await waitFor('the sessions to end', async () => (await sessions()).length === 0);
    return site.audit();
  }

  /** The calls and the time that a turn takes, in a worker as fresh as each of the later ones. */
  async function measure() {
    await killAtCall(1);
    const began = Date.now();
    const calls = await faults.count('death', () => site.attempt(ann));
    return { calls, ms: Date.now() - began };
  }

  await assertServes(site, ann);
  return { site, faults, killAtCall, killAfter, measure, audit };
}

function phaseOf({ approved, written, recorded }) {
  if (!approved) return 'before';
  if (recorded) return 'after';
  return written ? 'unrecorded' : 'during';
}

/** A server does not give back the ids of rows that it rolls back. SQLite writes as it commits. */
async function countCutsInside(db, findings) {
  if (db.engine === 'sqlite') {
    return findings.filter((finding) => phaseOf(finding) === 'during' && finding.story.diedOnDisk).length;
  }
  return Number(await db.column('SELECT MAX(id) - COUNT(*) AS gaps FROM history_log'));
}

describe('every batch is whole or absent, and its conversation free', { concurrency: 3 }, () => {
  for (const [seed, lane] of LANES.entries()) {
    const { engine, mode, counted, timed } = lane;
    test(`${engine}, ${mode}: ${counted + timed} kills`, async (t) => {
      const { site, faults, killAtCall, killAfter, measure, audit } = await startLane(t, lane);
      const random = randomFrom(seed + 1);
      const anyOperation = () => OPERATIONS[Math.floor(random() * OPERATIONS.length)];
      const { calls, ms } = await measure();
      // One in each equal stretch of the turn, so that no phase can be missed by chance.
      for (let run = 0; run < counted; run++) {
        await killAtCall(1 + Math.floor(((run + random()) / counted) * calls), anyOperation());
      }
      for (let run = 0; run < timed; run++) await killAfter(random() * ms, anyOperation());

      const findings = (await audit()).filter(({ story }) => 'diedOnDisk' in story);
      const tally = { before: 0, during: 0, unrecorded: 0, after: 0 };
      for (const finding of findings) tally[phaseOf(finding)]++;
      tally.inside = await countCutsInside(site.db, findings);
      t.diagnostic(`${engine}, ${mode}: ${calls} calls, ${JSON.stringify(tally)}`);
      assert.ok(tally.before && tally.during && tally.inside && tally.after, 'a phase saw no kill');
      if (mode === 'fastcgi') assert.equal(faults.starts, counted + timed + 2, 'a worker crashed');
    });
  }
});

test('the same kills tear a batch in a table that has no transactions', async (t) => {
  const { site, killAtCall, measure, audit } = await startLane(t, LANES[2]);
  // The responder refuses to write to such a table, so a trigger keeps it as a copy.
  await site.db.run(`CREATE TABLE copy ENGINE = MyISAM AS SELECT * FROM entries;
    CREATE TRIGGER copying AFTER UPDATE ON entries FOR EACH ROW
      UPDATE copy SET state = NEW.state WHERE id = NEW.id`);
  const { calls } = await measure();
  for (let moment = 1; moment < calls; moment += 4) await killAtCall(moment, 'update');
  await audit();
  await site.db.run('RENAME TABLE entries TO original, copy TO entries');
  await assert.rejects(site.audit(), /the batch is torn/);
});
