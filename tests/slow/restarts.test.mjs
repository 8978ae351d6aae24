// The database server stops in the middle of a query, a batch or a commit. e2e/recovery.test.mjs
// has the restarts between statements.
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';

import { assertServes, assertTyped, createBatches, play } from '../support/batches.mjs';
import { PROCESS_LIST, SERVER_ENGINES, startServer } from '../support/databases.mjs';
import { waitFor } from '../support/responder.mjs';

// hold() never returns while `holding` has a row. A lone sleep would not do: MariaDB ends one as if
// it had finished.
const HOLD = {
  postgresql: `CREATE FUNCTION hold() RETURNS INTEGER LANGUAGE plpgsql AS $$ BEGIN
      WHILE EXISTS (SELECT FROM holding) LOOP PERFORM pg_sleep(3600); END LOOP; RETURN 1; END $$;
    CREATE FUNCTION hold_row() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
      PERFORM hold(); RETURN NEW; END $$;`,
  mariadb: `DELIMITER //
    CREATE FUNCTION hold() RETURNS INTEGER BEGIN
      WHILE EXISTS (SELECT 1 FROM holding) DO DO SLEEP(3600); END WHILE; RETURN 1; END //
    DELIMITER ;\n`,
};

const HELD = {
  postgresql: `SELECT pid FROM pg_stat_activity WHERE wait_event = 'PgSleep'`,
  mariadb: `SELECT id FROM ${PROCESS_LIST} WHERE state = 'User sleep'`,
};

const IN_QUERY = `ALTER TABLE numbers RENAME TO stored_numbers;
  CREATE VIEW numbers AS SELECT tenant, n FROM stored_numbers WHERE hold() = 1`;

// By a batch's last row, the others have been changed and recorded.
const IN_BATCH = {
  postgresql: `CREATE TRIGGER hold BEFORE UPDATE ON entries FOR EACH ROW WHEN (NEW.id % 3 = 0)
    EXECUTE FUNCTION hold_row()`,
  mariadb: `CREATE TRIGGER hold BEFORE UPDATE ON entries FOR EACH ROW
    SET @held = IF(NEW.id % 3 = 0, hold(), 0)`,
};

const IN_COMMIT = `CREATE CONSTRAINT TRIGGER hold AFTER UPDATE ON entries INITIALLY DEFERRED
  FOR EACH ROW EXECUTE FUNCTION hold_row()`;

describe('a server stops', { concurrency: true }, () => {
  for (const engine of SERVER_ENGINES) {
    describe(engine, { concurrency: 1 }, () => {
      let server;
      before(async () => (server = await startServer(engine)));
      after(() => server.stop());

      /** Gives the story of a turn that `trap` held until the server stopped, and its finding. */
      async function interrupt(t, trap, plot) {
        const site = await createBatches(t, { engine, server, config: { sql: { timeout: 600 } } });
        await site.db.run(`CREATE TABLE holding (n INTEGER);\n${HOLD[engine]}${trap}`);
        const front = await site.addServer();
        const ann = front.as('ann');
        await assertServes(site, ann);

        await site.db.run('INSERT INTO holding VALUES (1)');
        const attempt = site.attempt(ann, plot);
        await waitFor('the statement', async () => (await site.db.rows(HELD[engine])).length > 0);
        // A server ends its sessions one by one, and the turn must not go on in another.
        const stopped = server.stop();
        site.model.respond((request) => stopped.then(() => play(request)));
        await stopped;
        const story = await attempt.finally(() => server.start());
        assertTyped(story);
        assert.equal(story.stream.last.event, 'error');

        await site.db.run('DELETE FROM holding');
        await ann.ask('Are you there?', story.conversationId);
        await assertServes(site, ann);
        assert.equal(front.pids().length, 1);
        return (await site.audit()).find((finding) => finding.story === story);
      }

      test('during a query, which the model is told has failed', async (t) => {
        const { story } = await interrupt(t, IN_QUERY, { queries: true });
        assert.match(story.all('tool')[1].summary, /^Failed: .*database "main"/);
        assert.deepEqual(story.all('result'), []);
      });

      test('during a batch, which fails whole', async (t) => {
        const { story, approved, written } = await interrupt(t, IN_BATCH[engine]);
        assert.deepEqual([story.outcome, approved, written], ['failed', true, false]);
        assert.match(story.all('write-result')[0].message, /nothing was written.*closed the connection/);
      });

      // MariaDB runs nothing of ours while it commits.
      if (engine !== 'postgresql') return;
      test('during a commit, whose outcome is called unknown and not tried again', async (t) => {
        const { story, written } = await interrupt(t, IN_COMMIT);
        assert.deepEqual([story.outcome, written], ['unknown', false]);
      });
    });
  }
});
