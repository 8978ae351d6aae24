// A running service: stopping it, changing its configuration, capping it and rotating its log.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';

import { createDatabase } from '../support/databases.mjs';
import { park, records, startOrders } from '../support/orders.mjs';
import { SHARED } from '../support/queries.mjs';
import { assertRefused, gate, startSite, waitFor } from '../support/responder.mjs';
import { addKey, startStitch } from '../support/stitch.mjs';

/** A worker that lighttpd starts, and one on a socket of its own. */
const WORKERS = { lighttpd: {}, standalone: { setup: 'nginx' } };

const draining = (seconds) => ({ config: { chat: { 'drain-timeout': seconds } } });
const tenantOf = async (site, name) => (await site.as(name).read('/session')).tenant;

/** Opens an answer that goes on once `rest` is opened. */
async function hold(site, client = site.as('ann')) {
  const rest = gate();
  site.model.script({ text: ['Wait', rest] });
  const stream = await client.open('Slowly.');
  await stream.until('delta');
  return Object.assign(stream, { rest });
}

async function workerOf(site) {
  const { headers } = await site.as('ann').get('/session');
  return Number((await site.logged({ request: headers['x-request-id'] })).pid);
}

function hasEnded(pid) {
  try {
    return !process.kill(pid, 0);
  } catch {
    return true;
  }
}

for (const [name, worker] of Object.entries(WORKERS)) {
  describe(name, { concurrency: true }, () => {
    test('SIGTERM stops accepting, lets an answer finish, and ends the rest', async (t) => {
      const site = await startSite(t, { ...worker, ...draining(3600) });
      const pid = await workerOf(site);
      const [quick, slow] = [await hold(site), await hold(site)];
      process.kill(pid, 'SIGTERM');
      await site.logged({ event: 'stop' });
      const late = await site.as('ann').get('/session');
      assert.ok(late.status >= 500 && !late.json, `the worker took a request: ${late.text}`);

      quick.rest.open('ed.');
      assert.equal((await quick.finish()).text, 'Waited.');
      assert.equal(slow.last.event, 'delta');
      process.kill(pid, 'SIGTERM');
      assert.match((await slow.finish('error')).last.data.message, /ask again/);
      await waitFor('the worker to end', () => hasEnded(pid));
    });

    test('after drain-timeout a waiting proposal is denied', async (t) => {
      const site = await startOrders(t, { ...worker, ...draining(1) });
      const pid = await workerOf(site);
      const stream = await park(site, site.as('ann'), 'plan_insert_orders', [{ status: 'late' }]);
      process.kill(pid, 'SIGTERM');
      await stream.finish('error');
      assert.match((await records(site)).join('\n'), /: denied "The request was stopped/);
      await waitFor('the worker to end', () => hasEnded(pid));
    });

    test('a change binds the next request, while open answers drain', async (t) => {
      const site = await startOrders(t, { ...worker, ...draining(3600) });
      const open = await hold(site);
      const parked = await park(site, site.as('ann'), 'plan_insert_orders', [{ status: 'new' }]);
      site.configure({ users: { zoe: { tenant: 'zephyr' } }, ...draining(1) });
      assert.equal(await tenantOf(site, 'zoe'), 'zephyr');
      assert.equal((await parked.settle({ approve: true })).affected, 1);

      const outstayer = await hold(site);
      site.configure({ users: { zoe: { tenant: 'zodiac' } } });
      await outstayer.finish('error'); // with no request to prompt it
      open.rest.open('ed.');
      assert.equal((await open.finish()).text, 'Waited.');
      assert.equal(new Set(site.log().map(({ pid }) => pid)).size, 1);
    });

    test('a broken file serves no old rules, and mending it is enough', async (t) => {
      const site = await startSite(t, worker);
      const pid = await workerOf(site);
      const sound = fs.readFileSync(site.configPath, 'utf8');
      for (const [broken, cause] of [
        [`${sound}chat {`, /tablechat\.conf:\d+/],
        [sound.replace("table 'messages'", "table 'mesages'"), /did you mean "messages"/],
        [null, /No such file/],
      ]) {
        const logged = site.log({ event: 'config' }).length;
        if (broken === null) fs.rmSync(site.configPath);
        else fs.writeFileSync(site.configPath, broken);
        assertRefused(await site.as('ann').get('/session'), 500, 'configuration-error');
        assertRefused(await site.anonymous.get('/health'), 503, 'unavailable');
        assert.match(site.log({ event: 'config' }).slice(logged).map(({ problem }) => problem).join(), cause);
        fs.writeFileSync(site.configPath, sound);
        assert.equal(await workerOf(site), pid);
        assert.equal(await tenantOf(site, 'ann'), 'acme');
      }
    });

    test('so does a change to an included file or a secret', async (t) => {
      const site = await startSite(t, worker);
      const write = (file, text) => fs.writeFileSync(join(site.folder, file), text);
      const key = site.model.apiKey;
      write('key', 'x'.repeat(key.length));
      site.configure({ config: { model: { 'api-key': undefined, 'api-key-file': 'key' } } });
      fs.appendFileSync(site.configPath, 'auth { include("users.conf") }');
      assertRefused(await site.as('eve').get('/session'), 500, 'configuration-error');
      for (const tenant of ['one', 'two', 'six']) {
        write('users.conf', `user "eve" { tenant = ${tenant} }`);
        assert.equal(await tenantOf(site, 'eve'), tenant);
      }
      write('key', key);
      site.model.script('Hello.');
      assert.equal((await site.as('eve').ask('Anyone?')).text, 'Hello.');
    });
  });
}

describe('one worker', { concurrency: true }, () => {
  test('no request is lost while the configuration keeps changing', async (t) => {
    const site = await startSite(t);
    site.model.respond('Hello.');
    const sound = fs.readFileSync(site.configPath, 'utf8');
    const askers = ['ann', 'bob', 'zoe'].map(async (name) => {
      const client = site.as(name);
      for (let i = 0; i < 8; i++) {
        fs.writeFileSync(`${site.configPath}.new`, `${sound}# ${name} ${i}\n`);
        fs.renameSync(`${site.configPath}.new`, site.configPath);
        assert.equal((await client.ask('Anyone?')).text, 'Hello.');
      }
    });
    await Promise.all(askers);
    assert.ok(site.log({ event: 'reload', outcome: 'loaded' }).length >= 8);
  });

  test('a join key counts from the moment that it is saved', async (t) => {
    const children = {};
    for (const name of ['shop', 'crm']) {
      children[name] = { db: await createDatabase('sqlite'), tables: { people: SHARED } };
      await children[name].db.run('CREATE TABLE people (badge INTEGER PRIMARY KEY); INSERT INTO people VALUES (1)');
    }
    const site = await startStitch(t, { children });
    site.model.respond('Hello.');
    const prompt = async () => {
      await site.as('ann').ask('Anyone?');
      return JSON.stringify(site.model.requests.at(-1).body.system);
    };
    assert.doesNotMatch(await prompt(), /These checked join keys/);
    assert.equal((await addKey(site, 'shop.people.badge', 'crm.people.badge')).status, 0);
    assert.match(await prompt(), /These checked join keys/);
  });

  test('the same bytes again, or SIGHUP, disturb nothing', async (t) => {
    const site = await startSite(t, draining(0));
    const pid = await workerOf(site);
    const stream = await hold(site);
    fs.copyFileSync(site.configPath, `${site.configPath}.new`);
    fs.renameSync(`${site.configPath}.new`, site.configPath);
    process.kill(pid, 'SIGHUP');
    assert.equal(await workerOf(site), pid);
    stream.rest.open('ed.');
    await stream.finish();
    assert.deepEqual(site.log({ event: 'reload' }), []);
  });

  test('a new time zone waits for open answers, and its removal restores the first', async (t) => {
    const site = await startSite(t, { env: { TZ: 'Etc/GMT+12' }, ...draining(1) });
    const today = async () => {
      site.model.script('Noted.');
      await site.as('ann').ask('Today?');
      return /\d{4}-\d\d-\d\d/.exec(JSON.stringify(site.model.requests.at(-1).body.messages))[0];
    };
    const stream = await hold(site);
    site.configure({ config: { 'time-zone': 'Etc/GMT-14' } });
    const east = await today();
    const order = site.log().map(({ event, request }) => request ?? event);
    assert.ok(order.lastIndexOf(stream.headers['x-request-id']) < order.lastIndexOf('reload'));
    await stream.finish('error');
    site.configure({ config: { 'time-zone': undefined } });
    assert.ok((await today()) < east);
  });

  test('the log follows a rename, a removal and a truncation', async (t) => {
    const site = await startSite(t);
    const old = `${site.logPath}.1`;
    const rotations = [
      () => fs.renameSync(site.logPath, old),
      () => fs.rmSync(site.logPath),
      () => fs.truncateSync(site.logPath),
      () => fs.writeFileSync(old, '') ?? fs.renameSync(old, site.logPath),
    ];
    await workerOf(site);
    for (const rotate of rotations) {
      rotate();
      await site.as('ann').read('/session');
      await waitFor('the next line', () => fs.statSync(site.logPath, { throwIfNoEntry: false })?.size);
      assert.deepEqual(site.log().map(({ path }) => path), ['/session']);
    }
  });

  test('daily-turn-cap holds across processes, for a tenant or else a user', async (t) => {
    const site = await startSite(t, {
      users: { solo: {}, acme: {} },
      tables: { conversations: { 'tenant-filter': undefined } },
      config: { chat: { 'daily-turn-cap': 3 } },
    });
    const cgi = await site.addServer({ mode: 'cgi' });
    const held = await hold(site);
    assertRefused(await site.as('ann').send(held.conversationId, 'Again?'), 409, 'stream-in-progress');
    held.rest.open('ed.');
    await held.finish();

    site.model.respond('Hello.');
    const clients = [site, cgi, site, cgi].flatMap((server) => [server.as('ann'), server.as('bob')]);
    const ids = await Promise.all(clients.map((client) => client.create()));
    const replies = await Promise.all(clients.map((client, i) => client.send(ids[i], 'Hi?')));
    const refused = replies.filter(({ status }) => status !== 200);
    assert.equal(refused.length, 6);
    for (const reply of refused) assertRefused(reply, 429, 'quota-exceeded');
    await Promise.all(replies.map((reply) => reply.finish?.()));
    assert.equal(await site.db.count('messages'), 6);
    assert.match((await site.admin('ask', '--user', 'bob', 'Hi?')).stderr, /limit of 3 questions/);
    for (const name of ['zoe', 'solo', 'acme']) await cgi.as(name).ask('Hi?');

    const state = join(site.folder, 'state');
    for (const file of fs.readdirSync(state).filter((entry) => entry.startsWith('turns-'))) {
      fs.writeFileSync(join(state, file), '1 2020-01-31 0000000003\n');
    }
    await site.as('ann').ask('And today?');
  });
});
