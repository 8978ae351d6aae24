// Who the caller is, who is let in, and from where.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';

import { names, startClubs } from '../support/clubs.mjs';
import { MODES, assertRefused, startSite } from '../support/responder.mjs';

/** A line of lighttpd.conf that sets CGI variables. */
function variables(values) {
  const pairs = Object.entries(values).map(([name, value]) => `"${name}" => "${value}"`);
  return `setenv.add-environment = (${pairs})`;
}

for (const mode of MODES) {
  describe(mode, () => {
    test('an anonymous request gets 401, whatever it says of itself', async (t) => {
      const site = await startSite(t, { mode });
      const one = `/conversations/${await site.as('ann').create('Kept')}`;
      const headers = { 'remote-user': 'ann', 'x-remote-user': 'ann', 'auth-type': 'Basic' };
      for (const route of [
        'GET /session',
        'GET /conversations',
        'POST /conversations',
        `PATCH ${one}`,
        `DELETE ${one}`,
        `GET ${one}/messages`,
        `POST ${one}/messages`,
        'GET /conversations/99/messages',
      ]) {
        const reply = await site.anonymous.request(...route.split(' '), { headers });
        assertRefused(reply, 401, 'unauthenticated');
      }
      assert.deepEqual(await site.db.column('SELECT title FROM conversations'), ['Kept']);
    });

    test('401 comes before the body is read', async (t) => {
      const site = await startSite(t, { mode, lighttpd: 'server.stream-request-body = 2' });
      for (const promised of [100, 5_000_000]) {
        const unfinished = { body: '{"title', headers: { 'content-length': promised } };
        const reply = await site.anonymous.request('POST', '/conversations', unfinished);
        assertRefused(reply, 401, 'unauthenticated');
      }
    });

    test('REMOTE_USER is not trusted without AUTH_TYPE', async (t) => {
      const site = await startSite(t, { mode, lighttpd: variables({ REMOTE_USER: 'ann' }) });
      assertRefused(await site.anonymous.get('/conversations'), 401, 'unauthenticated');
    });

    test('the web server can supply the tenant and roles', async (t) => {
      const auth = {
        'tenant-variable': 'ORG',
        'roles-variable': 'ORG_ROLES',
        'require-roles': ['chat'],
      };
      const lighttpd = variables({ ORG: 'zenith', ORG_ROLES: 'staff, chat' });
      const site = await startClubs(t, { mode, lighttpd, config: { auth } });
      const headers = { org: 'acme', 'org-roles': 'chat' };
      const kim = site.as('kim');
      Object.assign(kim.headers, headers);
      assert.deepEqual(names(await site.call(kim, 'explore_clubs')), ['Foxes']);

      for (const values of [
        { ORG: 'zenith' },
        { ORG_ROLES: 'chat' },
        { ORG: '', ORG_ROLES: 'chat' },
      ]) {
        const server = await site.addServer({ mode, lighttpd: variables(values) });
        assertRefused(await server.as('kim').get('/conversations', headers), 403, 'denied');
      }
    });

    test('mode none is refused behind a web server', async (t) => {
      const users = { local: { tenant: 'acme' } };
      const site = await startSite(t, { mode, users, config: { auth: { mode: 'none' } } });
      for (const client of [site.anonymous, site.as('local')]) {
        assertRefused(await client.post('/conversations'), 500, 'configuration-error');
      }
      assert.equal(await site.db.count('conversations'), 0);
    });
  });
}

test('/session says who the caller is', async (t) => {
  const site = await startSite(t, { users: { ann: { roles: ['finance', 'staff'] } } });
  const { user, tenant, roles } = await site.as('ann').read('/session');
  assert.deepEqual([user, tenant, roles], ['ann', 'acme', ['finance', 'staff']]);
});

test('anyone authenticated is admitted where no claim is needed, under the whole name', async (t) => {
  const site = await startSite(t, {
    tables: {
      conversations: { 'tenant-filter': undefined },
      messages: { 'tenant-via': undefined },
    },
  });
  const id = await site.as('zoë@EXAMPLE.ORG').create();
  assert.deepEqual(await site.db.column('SELECT owner FROM conversations'), ['zoë@EXAMPLE.ORG']);
  site.model.script('Only for you.');
  await site.as('zoë@EXAMPLE.ORG').ask('Mine?', id);
  assertRefused(await site.as('zoë').get(`/conversations/${id}/messages`), 404, 'not-found');
});

test('require-roles admits those with any one of the roles', async (t) => {
  const site = await startSite(t, {
    users: { ann: { roles: ['staff', 'sales'] }, bob: { roles: ['staff', 'Sales'] } },
    config: { auth: { 'require-roles': ['finance', 'sales'] } },
  });
  await site.as('ann').create();
  for (const name of ['bob', 'zoe', 'stranger']) {
    assertRefused(await site.as(name).post('/conversations'), 403, 'denied');
    assertRefused(await site.as(name).get('/session'), 403, 'denied');
  }
  assert.equal(await site.db.count('conversations'), 1);
});

describe('a changing request from a browser', () => {
  const config = { auth: { 'allowed-origins': ['https://portal.example'] } };

  test('gets 403 from another origin', async (t) => {
    const site = await startSite(t, { config });
    const ann = site.as('ann');
    const one = `/conversations/${await ann.create('Kept')}`;
    for (const headers of [
      { origin: 'https://other.example' },
      { origin: 'https://other.example', 'sec-fetch-site': 'cross-site' },
      { origin: 'http://127.0.0.1:1', 'sec-fetch-site': 'same-site' },
      { origin: 'http://127.0.0.1:1' },
      { origin: `${site.origin}.other.example` },
      { origin: 'https://portal.example.other.example' },
      { origin: 'http://portal.example' },
      { origin: 'null' },
      { 'sec-fetch-site': 'cross-site' },
    ]) {
      assertRefused(await ann.post('/conversations', {}, headers), 403, 'denied');
      assertRefused(await ann.post(`${one}/messages`, { content: 'Hi' }, headers), 403, 'denied');
      assertRefused(await ann.patch(one, { title: 'Changed' }, headers), 403, 'denied');
      assertRefused(await ann.delete(one, headers), 403, 'denied');
      const read = await ann.get('/conversations', headers);
      assert.equal(read.headers['access-control-allow-origin'], undefined);
    }
    assert.deepEqual(await site.db.column('SELECT title FROM conversations'), ['Kept']);
    assert.deepEqual(await site.stored(), []);
  });

  test('is taken from the same origin and from a listed one', async (t) => {
    const site = await startSite(t, { config });
    for (const headers of [
      { origin: site.origin },
      { origin: site.origin, 'sec-fetch-site': 'same-origin' },
      { origin: 'https://portal.example', 'sec-fetch-site': 'cross-site' },
    ]) {
      const reply = await site.as('ann').post('/conversations', {}, headers);
      assert.equal(reply.status, 200, JSON.stringify(headers));
    }
  });
});
