// Each shipped configuration under its real web server.
import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import { readFileSync, readdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';

import { Client, basicAuthorization } from '../support/client.mjs';
import { runChecks, startDeployment } from '../support/deployment-checks.mjs';
import { assertRefused, startSite, waitFor } from '../support/responder.mjs';
import { sourceFolder } from '../support/system.mjs';
import { HMAC, SECRET, sign } from '../support/tokens.mjs';
import { SETUPS } from '../support/web-servers.mjs';

const AT_ONCE = { concurrency: true };

/** For each node, the paths that it has logged. */
function pathsByNode(site) {
  return site.siteFolders.map((folder) => {
    const log = readFileSync(join(folder, 'tablechat.log'), 'utf8');
    return [...log.matchAll(/ path=(\S+)/g)].map(([, path]) => path);
  });
}

async function checkPlacement(site) {
  const ann = site.as('ann');
  const paths = Array.from({ length: 40 }, (_, i) => `/conversations/${9000 + i}`);
  const probes = (id) => [`${id}/messages`, `${id}/results/none.csv`, `/slack/probe${id}`];
  for (const id of paths) await Promise.all(probes(id).map((path) => ann.get(path)));
  const [first, second] = await waitFor('every request to be logged', () => {
    const logged = pathsByNode(site);
    return paths.flatMap(probes).every((path) => logged.flat().includes(path)) && logged;
  });
  const onFirst = paths.map((id) => probes(id).map((path) => first.includes(path)));
  for (const [messages, results] of onFirst) assert.equal(messages, results);
  assert.equal(new Set(onFirst.map(([messages]) => messages)).size, 2, 'one node got everything');
  assert.ok(!second.some((path) => path.startsWith('/slack/')));
}

/** Runs the manual's own command on a shipped file. */
function withoutPasswords(input) {
  const manual = readFileSync(join(sourceFolder, 'doc/deployment.md'), 'utf8');
  const [, expressions] = /^sed -i (.*) FILE$/m.exec(manual);
  return execSync(`sed ${expressions}`, { input, encoding: 'utf8' });
}

async function checkTokens(t, setup) {
  const app = 'https://app.example.com';
  const auth = { mode: 'jwt', 'jwt-secret': SECRET, 'jwt-cookie': 'token', 'allowed-origins': [app] };
  const { anonymous } = await startSite(t, { setup, edit: withoutPasswords, config: { auth } });
  const token = await sign(HMAC);
  for (const headers of [{ authorization: `Bearer ${token}` }, { cookie: `token=${token}` }]) {
    const { status, json } = await anonymous.get('/session', headers);
    assert.deepEqual([status, json?.user, json?.tenant], [200, 'ann', 'acme']);
  }
  for (const authorization of [`Bearer ${token}x`, basicAuthorization('ann')]) {
    const reply = await anonymous.get('/session', { authorization });
    assertRefused(reply, 401, 'unauthenticated');
    assert.match(reply.headers['www-authenticate'], /^Bearer/);
  }
  const headers = { origin: app, 'access-control-request-method': 'POST' };
  const preflight = await anonymous.request('OPTIONS', '/conversations', { headers });
  assert.deepEqual([preflight.status, preflight.headers['access-control-allow-origin']], [204, app]);
}

describe('shipped', AT_ONCE, () => {
  for (const setup of SETUPS) {
    test(setup, AT_ONCE, async (t) => runChecks(t, await startDeployment(t, { setup })));
    test(`${setup} passes tokens on, once changed as the manual says`, (t) => checkTokens(t, setup));
  }

  test('two nodes on one PostgreSQL', AT_ONCE, async (t) => {
    const site = await startDeployment(t, { setup: 'two-nodes', engine: 'postgresql' });
    await runChecks(t, site);
    await t.test('conversations are spread, each on one node, and Slack is on the first', () =>
      checkPlacement(site),
    );
  });

  test("a forged Basic header gains nothing under nginx's stock parameters", async (t) => {
    const edit = (text) =>
      text.replace(/^ *auth_basic .*/m, '').replace(/^ *fastcgi_param AUTH_TYPE .*/m, '');
    const site = await startSite(t, { setup: 'nginx', edit });
    const forger = new Client(site.url, { authorization: basicAuthorization('ann', 'a guess') });
    assertRefused(await forger.get('/session'), 401, 'unauthenticated');
    await site.logged({ detail: 'REMOTE_USER is not trusted without AUTH_TYPE' });
  });

  test('a shared host keeps configuration, keys and state out of the document root', async (t) => {
    const site = await startSite(t, { setup: 'shared-host' });
    const ann = site.as('ann');
    site.model.script('Hello.');
    await ann.ask('Anyone there?');
    const published = readdirSync(site.documentRoot, { recursive: true }).sort();
    assert.deepEqual(published, ['chat', 'chat/.htaccess', 'chat/tablechat.cgi']);
    assert.ok(readdirSync(site.folder).includes('state'));
    for (const path of ['/.htaccess', '/tablechat.cgi', '/tablechat.conf']) {
      assert.doesNotMatch((await ann.get(path)).text, /htpasswd|TABLECHAT_CONFIG|api-key/, path);
    }
    // This address ends as the open one does, so Apache asks for no password.
    const forged = { authorization: basicAuthorization('ann', 'a guess') };
    assertRefused(await site.anonymous.get('/media/a/health', forged), 401, 'unauthenticated');

    const exposed = join(site.documentRoot, 'site');
    renameSync(site.folder, exposed);
    symlinkSync(exposed, site.folder);
    assertRefused(await ann.get('/session'), 500, 'configuration-error');
    await waitFor('the cause', () => /anyone could download the keys/.test(site.stderr()));
    rmSync(site.folder);
    renameSync(exposed, site.folder);
    assert.equal((await ann.get('/session')).status, 200);
  });
});
