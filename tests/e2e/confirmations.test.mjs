// Who can decide a proposal, from which process, and who wins when they race.
import assert from 'node:assert/strict';
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { setTimeout as delay } from 'node:timers/promises';

import { ENGINES } from '../support/databases.mjs';
import { park, records, startOrders } from '../support/orders.mjs';
import { MODES, assertRefused, waitFor } from '../support/responder.mjs';

const APPROVE = { approve: true };
const FIRST_ORDERS = 3;

const parkInsert = (site, client, status = 'new') => {
  return park(site, client, 'plan_insert_orders', [{ status }]);
};
const written = async (site) => (await site.db.count('orders')) - FIRST_ORDERS;

/** The process that parked a stream. */
function holderOf(site, stream) {
  const id = stream.confirmation.confirmationId;
  return Number(site.log({ event: 'proposal', confirmation: id, outcome: 'parked' })[0].pid);
}

/** A CGI process may have finished already. */
function terminate(pid) {
  try {
    process.kill(pid, 'SIGTERM');
  } catch (error) {
    assert.equal(error.code, 'ESRCH');
  }
}

async function assertFree(client, id) {
  const stream = await waitFor('the conversation to be free', async () => {
    const reply = await client.send(id, 'And now?');
    return reply.status !== 409 && reply;
  });
  await stream.finish();
}

/** However the race went, the reply, the transcript and the table must tell one story. */
async function assertAgreed(site, stream, reply, label) {
  const id = stream.confirmation.confirmationId;
  const expected = reply.status === 200 ? 2 : 1;
  const own = await waitFor('the records', async () => {
    const rows = (await records(site)).filter((text) => text.includes(id));
    return rows.length >= expected && rows;
  });
  const rows = await site.db.rows(`SELECT id FROM orders WHERE status = '${label}'`);
  if (reply.status === 200) {
    assert.match(own.join('\n'), /: approved\]\n.*: applied to 1 row\]$/);
    assert.equal(rows.length, 1);
  } else {
    assertRefused(reply, 404, 'not-found');
    assert.match(own.join('\n'), /^[^\n]*: denied "[^\n]*$/);
    assert.equal(rows.length, 0);
  }
}

for (const engine of ENGINES) {
  for (const mode of MODES) {
    describe(`${engine}, ${mode}`, () => {
      const start = (t, options) => startOrders(t, { engine, mode, ...options });

      test('another process approves, and of fifty at once exactly one does', async (t) => {
        const site = await start(t, { processes: 4 });
        const ann = site.as('ann');
        // lighttpd passes a request to its least busy worker, so never to the one that is parked.
        const single = await parkInsert(site, ann);
        const reply = await single.decide(APPROVE);
        await single.finish();
        const decider = await site.logged({ event: 'request', request: reply.headers['x-request-id'] });
        assert.equal(decider.status, '200');
        assert.notEqual(Number(decider.pid), holderOf(site, single));
        assert.equal(await written(site), 1);

        const raced = await parkInsert(site, ann);
        const decisions = Array.from({ length: 50 }, (_, i) => ({ approve: i % 5 !== 4 }));
        const replies = await Promise.all(decisions.map((body) => raced.decide(body)));
        const statuses = replies.map(({ status }) => status).sort();
        assert.deepEqual(statuses, [200, ...Array(49).fill(404)]);
        await raced.finish();
        const { approved } = replies.find(({ status }) => status === 200).json;
        assert.equal(raced.all('confirmation-resolved')[0].approved, approved);
        assert.equal(await written(site), approved ? 2 : 1);
      });

      test('nobody else can decide it, or use it up', async (t) => {
        const site = await start(t);
        // Colleagues share conversations here, so only the proposal's own binding stops Bob.
        site.configure({
          tables: { conversations: { 'policy-row-scope-exempt-roles': ['peer'] } },
          users: { bob: { roles: ['peer'] } },
          config: { chat: { 'shared-conversations': true } },
        });
        const server = await site.addServer({ mode });
        const ann = server.as('ann');
        const stream = await parkInsert(site, ann);
        const { confirmationId } = stream.confirmation;
        await server.as('bob').read(`/conversations/${stream.conversationId}/messages`);
        const at = (id, confirmation) => `/conversations/${id}/confirmations/${confirmation}`;
        const guessed = confirmationId.replace(/.$/, (last) => (last === '0' ? '1' : '0'));
        const replies = [
          await stream.decide(APPROVE, server.as('bob')),
          await stream.decide(APPROVE, server.as('zoe')),
          await ann.post(at(await ann.create(), confirmationId), APPROVE),
          await ann.post(at(999, confirmationId), APPROVE),
          await ann.post(at(stream.conversationId, guessed), APPROVE),
          await ann.post(at(stream.conversationId, 'nonsense'), APPROVE),
        ];
        for (const reply of replies) assertRefused(reply, 404, 'not-found');
        assert.equal(new Set(replies.map(({ text }) => text)).size, 1);
        assert.equal((await stream.settle(APPROVE)).affected, 1);
      });

      test('a killed worker or a client that leaves writes nothing, and frees the conversation', async (t) => {
        const site = await start(t, { config: { chat: { heartbeat: 1 } } });
        const other = (await site.addServer({ mode })).as('ann');
        const killed = await parkInsert(site, site.as('ann'));
        process.kill(holderOf(site, killed), 'SIGKILL');
        await killed.closed();
        await assertFree(other, killed.conversationId);
        assertRefused(await killed.decide(APPROVE, other), 404, 'not-found');

        const left = await parkInsert(site, other);
        const deadWorker = killed.confirmation.confirmationId.slice(0, 16);
        const entries = readdirSync(join(site.folder, 'state/proposals'));
        assert.deepEqual(entries.filter((name) => name.startsWith(deadWorker)), []);
        left.leave();
        await assertFree(other, left.conversationId);
        assertRefused(await left.decide(APPROVE), 404, 'not-found');
        assert.match((await records(site)).join('\n'), /^[^\n]*: denied "[^\n]*$/);
        assert.equal(await written(site), 0);
      });

      test('a decision that races the timeout is either obeyed or refused', async (t) => {
        const site = await start(t, { config: { chat: { 'plan-confirmation-timeout': 1 } } });
        const race = async (wait, stream) => {
          await (wait === null ? stream.finish() : delay(wait));
          const reply = await stream.decide(APPROVE);
          await stream.finish();
          if (wait === null) assert.match(stream.all('confirmation-resolved')[0].reason, /in time/);
          await assertAgreed(site, stream, reply, `after ${wait}`);
        };
        const races = [];
        for (const wait of [null, 900, 960, 980, 990, 995, 1000]) {
          races.push(race(wait, await parkInsert(site, site.as('ann'), `after ${wait}`)));
        }
        await Promise.all(races);
      });

      test('so is one that races a gone client or SIGTERM', async (t) => {
        const site = await start(t, { config: { chat: { heartbeat: 1, 'drain-timeout': 0 } } });
        const other = (await site.addServer({ mode })).as('ann');
        for (const [i, lead] of [-20, -3, 0, 3, 20].entries()) {
          for (const blow of ['leave', 'stop']) {
            const server = await site.addServer({ mode, noticesHangUp: true });
            const stream = await parkInsert(site, server.as('ann'), `${blow} ${i}`);
            const strike = async () => {
              await delay(Math.max(lead, 0));
              if (blow === 'leave') stream.leave();
              else terminate(holderOf(site, stream));
            };
            const decide = () => delay(Math.max(-lead, 0)).then(() => stream.decide(APPROVE, other));
            const [reply] = await Promise.all([decide(), strike()]);
            await assertAgreed(site, stream, reply, `${blow} ${i}`);
            await stream.closed();
          }
        }
      });
    });
  }
}

for (const mode of MODES) {
  test(`${mode}: a hang-up that the server passes on denies with no heartbeat`, async (t) => {
    const site = await startOrders(t, { mode, noticesHangUp: true, config: { chat: { heartbeat: 300 } } });
    const stream = await parkInsert(site, site.as('ann'));
    stream.leave();
    const record = await waitFor('the denial', async () => (await records(site))[0]);
    assert.match(record, /: denied "The (user left|request was stopped)/);
    assertRefused(await stream.decide(APPROVE), 404, 'not-found');
  });

  test(`${mode}: an approved write that is waiting for a lock outlasts SIGTERM`, async (t) => {
    const config = { chat: { 'drain-timeout': 0 } };
    const site = await startOrders(t, { engine: 'postgresql', mode, config });
    await site.db.run(`
      CREATE TABLE barrier (open BOOLEAN);
      CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        WHILE NOT EXISTS (SELECT FROM barrier) LOOP PERFORM pg_sleep(0.02); END LOOP;
        RETURN NEW; END $$;
      CREATE TRIGGER hold BEFORE INSERT ON orders FOR EACH ROW EXECUTE FUNCTION hold()`);
    const stream = await parkInsert(site, site.as('ann'), 'held');
    const reply = await stream.decide(APPROVE);
    await stream.until('confirmation-resolved');
    assert.match((await records(site)).join('\n'), /^[^\n]*: approved\]$/);
    process.kill(holderOf(site, stream), 'SIGTERM');
    await site.db.run('INSERT INTO barrier VALUES (true)');
    await stream.finish('error');
    assert.equal(stream.all('write-result')[0].outcome, 'applied');
    await assertAgreed(site, stream, reply, 'held');
  });
}

test('a worker carries on after its state folder, or a part of it, is removed', async (t) => {
  const site = await startOrders(t);
  for (const folder of ['state/proposals', 'state']) {
    const orphan = await parkInsert(site, site.as('ann'));
    rmSync(join(site.folder, folder), { recursive: true });
    assertRefused(await orphan.decide(APPROVE), 404, 'not-found');
    assert.equal((await (await parkInsert(site, site.as('ann'))).settle(APPROVE)).affected, 1);
    orphan.leave();
  }
  assert.equal(await written(site), 2);
});
