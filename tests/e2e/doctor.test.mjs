// `tablechat doctor` against real web servers: as shipped, and with an admin's mistakes.
import assert from 'node:assert/strict';
import { createHmac } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';

import { PASSWORD, createServedSite, startSite } from '../support/responder.mjs';
import { buildFolder, freePort, run } from '../support/system.mjs';
import { SETUPS } from '../support/web-servers.mjs';

async function doctor(url, args = ['--user', 'ann'], input = `${PASSWORD}\n`) {
  const env = { ...process.env, no_proxy: '*' };
  const reply = await run(join(buildFolder, 'tablechat'), ['doctor', url, ...args], { input, env });
  const lines = (pattern) => [...reply.stdout.matchAll(pattern)].map(([, text]) => text);
  return { ...reply, problems: lines(/^PROBLEM +(.*)/gm), directives: lines(/^ {11}(.*)/gm) };
}

async function examine(site, options) {
  const server = await site.addServer(options);
  server.as('ann');
  return { ...(await doctor(`${server.url}/`)), url: server.url };
}

function assertWell(report) {
  assert.deepEqual([report.status, report.stdout.match(/^ok /gm)?.length], [0, 5], report.stdout);
}

/** An edit of a shipped file that must find its place. */
const change = (old, replacement) => (text) => {
  const changed = text.replace(old, replacement);
  assert.notEqual(changed, text, `the shipped file has no ${old}`);
  return changed;
};

const DEFLATE = { apache: 'SetOutputFilter DEFLATE' };
const inLocation = (line) => change('satisfy all;', `satisfy all; ${line}`);

/**
 * Set-up, mistake, finding and directive. Where the directive is in the shipped file, that file
 * shows that it mends; otherwise `mend` puts it in.
 */
const MISTAKES = [
  ['lighttpd-fastcgi', change(/server.stream-response-body = 2/, ''), /buffered/, 'server.stream-response-body = 2'],
  ['apache-proxy-fcgi', change(' flushpackets=on', ''), /buffered/, 'flushpackets=on'],
  ['apache-fcgid', change('FcgidOutputBufferSize 0', ''), /buffered/, 'FcgidOutputBufferSize 0'],
  ['shared-host', change(/SetEnvIf.*/, ''), /buffered/, 'SetEnvIf Request_Method "^POST$" no-gzip'],
  ['nginx', inLocation('fastcgi_ignore_headers X-Accel-Buffering;'), /buffered/, 'fastcgi_buffering off;', inLocation],
  ['two-nodes', change(/proxy_buffering off;\s*proxy_http_version 1.1;/, ''), /buffered/, 'proxy_buffering off;',
    (line) => change('listen 80;', `listen 80; ${line}`)],
  ['apache-cgi', change('Require valid-user', 'Require all granted'), /asks for no password/, 'Require valid-user'],
  ['lighttpd-cgi', change(/auth.require.*/, ''), /asks for no password/, 'auth.backend = "htpasswd"'],
  ['nginx', change(/auth_basic \$.*/, ''), /any name and password/, 'auth_basic tablechat;', inLocation],
  ['nginx', change(/auth_basic \$.*([^]*)\$remote_user if_not_empty/, '$1 guest'), /anyone is signed in/, 'satisfy all;'],
  ['nginx', change(/fastcgi_param AUTH_TYPE.*/, ''), /REMOTE_USER and AUTH_TYPE/, 'fastcgi_param AUTH_TYPE Basic;', inLocation],
  ['nginx', change('^(/chat)(/.*)$', '^()(/.*)$$'), /mount is wrong/, 'fastcgi_split_path_info ^(/chat)(/.*)$;'],
  ['apache-cgi', change('Alias "/chat"', 'Alias "/talk"'), /Nothing is mounted/, /^Alias "\/chat" ".*tablechat.fcgi"$/],
];

describe('doctor', { concurrency: 8 }, () => {
  for (const setup of SETUPS) {
    test(`${setup} as shipped is well`, async (t) => {
      const site = await createServedSite(t);
      assertWell(await examine(site, { setup, around: DEFLATE }));
      assert.deepEqual([site.model.requests, await site.db.count('conversations')], [[], 0]);
    });
  }

  for (const [setup, edit, finding, directive, mend] of MISTAKES) {
    test(`${setup}: ${finding.source}`, async (t) => {
      const site = await createServedSite(t);
      const report = await examine(site, { setup, edit, around: setup === 'shared-host' ? DEFLATE : {} });
      assert.equal(report.status, 1, report.stdout);
      assert.match(report.problems[0], finding);
      assert.ok(report.directives.some((line) => directive.test?.(line) ?? line === directive), report.stdout);
      const servers = new Set(report.stdout.match(/^ {9}(Apache|lighttpd|nginx),/gm));
      assert.equal(servers.size, 1, report.stdout);
      if (mend) assertWell(await examine(site, { setup, edit: (text) => mend(directive)(edit(text)) }));
    });
  }

  test('the mount that it prints mends a missing one, and a wrong one', async (t) => {
    const site = await createServedSite(t);
    const first = await examine(site, { setup: 'apache-proxy-fcgi', edit: change(/ProxyFCGISetEnvIf.*/, '') });
    site.configure({ config: { mount: '/talk' } });
    for (const { problems, directives } of [first, await doctor(first.url)]) {
      assert.match(problems[0], /mount is wrong/);
      assert.equal(directives[0], "mount = '/chat'");
    }
    site.configure({ config: { mount: undefined } });
    fs.appendFileSync(site.configPath, first.directives[0]);
    assertWell(await doctor(first.url));
  });

  test('a dropped Authorization header is a note, and with tokens a problem', async (t) => {
    const site = await createServedSite(t);
    const drop = change('CGIPassAuth On', '');
    const noted = await examine(site, { setup: 'apache-cgi', edit: drop });
    assert.deepEqual([noted.status, noted.directives], [0, ['CGIPassAuth On']]);

    const secret = 's'.repeat(32);
    site.configure({ config: { auth: { mode: 'jwt', 'jwt-secret': secret, issuer: 'us', audience: 'chat' } } });
    const claims = { sub: 'ann', iss: 'us', aud: 'chat', exp: Math.floor(Date.now() / 1000) + 600 };
    const parts = [{ alg: 'HS256' }, claims].map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'));
    const token = [...parts, createHmac('sha256', secret).update(parts.join('.')).digest('base64url')].join('.');
    const open = change('Require valid-user', 'Require all granted');
    const withToken = async (edit) => {
      const { url } = await site.addServer({ setup: 'apache-cgi', edit });
      return doctor(url, ['--header', 'Authorization'], `Bearer ${token}`);
    };
    const dropped = await withToken((text) => drop(open(text)));
    assert.match(dropped.problems.join('\n'), /Authorization header is dropped/);
    assert.deepEqual([dropped.status, dropped.directives], [1, ['CGIPassAuth On']]);
    assertWell(await withToken(open));
  });

  test('it never calls well what it could not test', async (t) => {
    const site = await startSite(t, { setup: 'lighttpd-fastcgi' });
    site.as('ann');
    const anonymous = await doctor(site.url, []);
    assert.deepEqual([anonymous.status, anonymous.problems], [1, []]);
    assert.match(anonymous.stdout, /^skipped .*--user NAME/m);
    assert.match((await doctor(site.url, ['--user', 'ann'], 'a guess')).problems[0], /refuses this sign-in/);
    assert.equal((await site.anonymous.post('/probe', {})).status, 401);
    fs.appendFileSync(site.configPath, 'chat {');
    assert.match((await doctor(site.url)).stdout, /PROBLEM.*503\.\n.*does not load/);

    const closed = `127.0.0.1:${await freePort()}`;
    for (const [url, args, status, message] of [
      [`http://${closed}/chat`, [], 1, /no whole reply/],
      [`${closed}/chat`, [], 2, /https:\/\/example/],
      [`http://ann:pw@${closed}/`, [], 2, /use --user/],
      [`http://${closed}/`, ['--user', 'ann:pw'], 2, /name alone/],
      [`http://${closed}/`, ['--header', 'Cookie: a=b'], 2, /name alone/],
    ]) {
      const reply = await doctor(url, args);
      assert.match(reply.stderr, message);
      assert.equal(reply.status, status);
    }
  });
});
