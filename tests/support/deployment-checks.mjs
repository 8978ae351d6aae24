// What must hold under every web server. Each check takes a site from `startDeployment()`.
import assert from 'node:assert/strict';

import { Client, assertRefused, basicAuthorization } from './client.mjs';
import { startOrders } from './orders.mjs';
import { gate, waitFor, within } from './system.mjs';

/** Settings that real sites have, and that the shipped files must withstand. */
const AWKWARD_SITE = {
  apache: `SetOutputFilter DEFLATE
    <IfModule fcgid_module>
      FcgidBusyTimeout 1
      FcgidBusyScanInterval 1
    </IfModule>`,
  nginx: `gzip on; gzip_types *; satisfy any; allow 127.0.0.1; location ~ \\.js$ { return 410; }`,
};

/** Serves the orders with a heartbeat each second. The checks may run on it at the same time. */
export async function startDeployment(t, options) {
  const config = { chat: { heartbeat: 1 } };
  const site = await startOrders(t, { around: AWKWARD_SITE, config, ...options });
  site.turns = new Map();
  site.model.respond(({ question, toolResults }) => {
    return (toolResults.length === 0 && site.turns.get(question)) || 'Noted.';
  });
  return site;
}

/** Sends what a browser does over plain HTTP, where it has no Sec-Fetch-Site. */
function browser(site, user) {
  const client = site.as(user);
  Object.assign(client.headers, { 'accept-encoding': 'gzip', origin: site.origin });
  return client;
}

async function holdAnswer(site, client, question) {
  const rest = gate();
  site.turns.set(question, { text: ['Wait', rest] });
  const stream = await client.open(question);
  await stream.until('delta');
  return { stream, rest };
}

const CHECKS = {
  async 'a delta arrives while the model is still answering'(site) {
    const { stream, rest } = await holdAnswer(site, browser(site, 'ann'), 'Slowly, please.');
    assert.equal(stream.text, 'Wait');
    rest.open('ed.');
    assert.equal((await stream.finish()).text, 'Waited.');
  },

  async 'a proposal parks through several heartbeats and is approved'(site) {
    const ann = browser(site, 'ann');
    site.turns.set('Add one.', { tool: 'plan_insert_orders', input: { rows: [{ status: 'né' }] } });
    const stream = await ann.open('Add one.');
    const { confirmationId } = await stream.until('confirmation');
    const before = stream.comments;
    await stream.until(() => stream.comments >= before + 3);
    const added = () => site.db.column("SELECT tenant FROM orders WHERE status = 'né'");
    assert.deepEqual(await added(), []);

    const path = `/conversations/${stream.conversationId}/confirmations/${confirmationId}`;
    const reply = await ann.post(path, { approve: true });
    assert.equal(reply.status, 200, reply.text);
    await stream.finish();
    assert.deepEqual(await added(), ['acme']);
  },

  async 'a gone client frees the conversation'(site) {
    const bob = browser(site, 'bob');
    const { stream } = await holdAnswer(site, bob, 'Never mind.');
    const again = () => bob.send(stream.conversationId, 'And now?');
    assertRefused(await again(), 409, 'stream-in-progress');
    stream.leave();
    const upstream = site.model.requests.find(({ question }) => question === 'Never mind.');
    await within('the model to be hung up on', upstream.hungUp);
    const next = await waitFor('the conversation to be free', async () => {
      const reply = await again();
      return reply.status !== 409 && reply;
    });
    assert.equal((await next.finish()).text, 'Noted.');
  },

  async 'only the right password signs in, and only health and Slack need none'(site) {
    assert.equal((await site.as('zoe').read('/session')).user, 'zoe');
    const forger = new Client(site.url, { authorization: basicAuthorization('zoe', 'a guess') });
    for (const client of [forger, site.anonymous]) {
      for (const path of ['/', '/session', '/conversations']) {
        const reply = await client.get(path);
        assert.equal(reply.status, 401, path);
        assert.match(reply.headers['www-authenticate'], /^Basic realm="tablechat"/);
      }
      assert.equal((await client.get('/health')).status, 200);
      const slack = await client.post('/slack/events', {});
      assert.ok(slack.json?.code, `tablechat did not answer: ${slack.status}`);
      for (const path of ['/slack/..%2Fsession', '/health/..%2Fsession', '/slack%2F..%2Fsession']) {
        assert.ok([400, 401, 404].includes((await client.get(path)).status), path);
      }
    }
  },

  async 'the page and its files are served, also from the address with no slash'(site) {
    const zoe = site.as('zoe');
    const { headers } = await zoe.get('');
    assert.equal(new URL(headers.location, site.url).href, `${site.url}/`);
    const [, script] = /src="(?:\.\/)?(assets\/[^"]+\.js)"/.exec((await zoe.get('/')).text);
    const reply = await zoe.get(`/${script}`);
    assert.equal(reply.status, 200);
    assert.match(reply.headers['content-type'], /javascript/);
  },

  async 'a path, a query and a large body reach tablechat as they were sent'(site) {
    const zoe = site.as('zoe');
    const path = '/media/orders/a b+%41?#é';
    const sent = `${path.split('/').map(encodeURIComponent).join('/')}?--version`;
    assertRefused(await zoe.get(sent), 404, 'not-found');
    if (site.siteFolders.length === 1) await site.logged({ path });
    assertRefused(await zoe.get('/conversations?limit=x'), 400, 'invalid-request');
    const body = `{"title":"Padded"${' '.repeat(1_000_000)}}`;
    assert.equal((await zoe.request('POST', '/conversations', { body })).status, 200);
  },

  async 'a refusal arrives although the body was not read'(site) {
    const zoe = site.as('zoe');
    const foreign = { origin: 'http://elsewhere.invalid' };
    assertRefused(await zoe.post('/conversations', { title: 'Unread' }, foreign), 403, 'denied');
  },
};

/** Runs every check at once, since they mostly wait. The test `t` must allow concurrency. */
export function runChecks(t, site) {
  const checks = Object.entries(CHECKS);
  return Promise.all(checks.map(([name, check]) => t.test(name, () => check(site))));
}
