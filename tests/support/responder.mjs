// The responder behind a real lighttpd, with Basic authentication.
//
//   test('answers', async (t) => {
//     const site = await startSite(t, { engine: 'postgresql', mode: 'cgi' });
//     site.model.script('Hello.');
//     const answer = await site.as('ann').ask('Anyone there?');
//     assert.equal(answer.text, 'Hello.');
//   });
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import { join } from 'node:path';

import { Client, PASSWORD, basicAuthorization } from './client.mjs';
import { Site, lastSeen } from './site.mjs';
import { buildFolder, freePort, startDaemon, temporaryFolder } from './system.mjs';
import { startShipped } from './web-servers.mjs';

export { PASSWORD, assertRefused } from './client.mjs';
export { PROVIDERS, createSite } from './site.mjs';
export { gate, waitFor, within } from './system.mjs';

export const MODES = ['fastcgi', 'cgi'];

const shellWord = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/** A script that notes its pid and becomes the responder, with the same variables in each mode. */
function launcher(folder, env, program = join(buildFolder, 'tablechat.fcgi')) {
  const variables = Object.entries(env).map(([name, value]) => `${name}=${shellWord(value)}`);
  return `#!/bin/sh
echo $$ >> ${shellWord(join(folder, 'pids'))}
export ${variables.join(' ')}
exec ${shellWord(program)}
`;
}

function lighttpdConfig(folder, port, options) {
  const { mode, mount, processes = 1, pathInfo = true, challenge, lighttpd = '' } = options;
  const [onFin, finSignal] = options.noticesHangUp ? ['enable', 'SIGTERM'] : ['disable'];
  const requirement =
    'auth.require = ("" => ("method" => "basic", "realm" => "test", "require" => "valid-user"))';
  const check = challenge ? requirement : `$REQUEST_HEADER["Authorization"] != "" { ${requirement} }`;
  const fastcgi = `fastcgi.server = ("${pathInfo ? mount || '/' : ''}" => ((
    "bin-path" => "${folder}/responder", "socket" => "${folder}/socket", "check-local" => "disable",
    "tcp-fin-propagate" => "${onFin}",
    "max-procs" => ${processes}, "fix-root-scriptname" => "${mount ? 'disable' : 'enable'}")))`;
  const cgi = `alias.url = ("${mount}" => "${folder}/responder")
    cgi.assign = ("" => "")
    ${finSignal ? `cgi.limits = ("tcp-fin-propagate" => "${finSignal}")` : ''}`;
  return `
server.modules = ("mod_auth", "mod_authn_file", "mod_setenv", "mod_alias", "mod_${mode}")
server.bind = "127.0.0.1"
server.port = ${port}
server.document-root = "${folder}"
server.upload-dirs = ("${folder}")
server.stream-response-body = 2
auth.backend = "plain"
auth.backend.plain.userfile = "${folder}/users"
${options.passwords === false ? '' : check}
${mode === 'cgi' ? cgi : fastcgi}
${lighttpd}
`;
}

/** lighttpd listens before it has started its workers, and a signal then would orphan them. */
async function answers(port) {
  const options = { host: '127.0.0.1', port, method: 'OPTIONS', path: '*', agent: false };
  const [response] = await once(http.request(options).end(), 'response').catch(() => []);
  return response?.resume();
}

async function startLighttpd(env, { mode = 'fastcgi', mount = '/_chat', ...options }) {
  const folder = temporaryFolder('web');
  const port = await freePort();
  const file = (name) => join(folder, name);
  writeFileSync(file('responder'), launcher(folder, env, options.program), { mode: 0o755 });
  writeFileSync(file('lighttpd.conf'), lighttpdConfig(folder, port, { mode, mount, ...options }));
  for (const name of ['users', 'pids']) writeFileSync(file(name), '');
  const daemon = await startDaemon('lighttpd', ['-D', '-f', file('lighttpd.conf')], {
    env: { PATH: env.PATH },
    ready: () => answers(port),
  });
  const origin = `http://127.0.0.1:${port}`;
  return {
    ...daemon,
    origin,
    url: origin + mount,
    anonymous: new Client(origin + mount),
    as(name) {
      appendFileSync(file('users'), `${name}:${PASSWORD}\n`);
      return new Client(origin + mount, { authorization: basicAuthorization(name) });
    },
    pids: () => readFileSync(file('pids'), 'utf8').split('\n').slice(0, -1).map(Number),
  };
}

class ServedSite extends Site {
  #servers = [];

  /** Functions that take a client away before the servers stop. */
  leavers = [];

  /**
   * Starts one more lighttpd on this site, with responder processes of its own. It has:
   *   url, origin  where the responder is
   *   as(name)     a Client signed in under any name, whose password is PASSWORD
   *   anonymous    a Client with no credentials
   *   pids()       the responder processes started so far, oldest first
   *   stderr()     what lighttpd and the responder have printed
   *   stop()
   */
  async addServer(options = {}) {
    const server = options.setup
      ? await startShipped(this, options)
      : await startLighttpd({ ...this.env, ...options.env }, options);
    this.#servers.push(server);
    return server;
  }

  /** Has the model make one call for `client`. Gives `{text, isError}` and the parsed result. */
  async call(client, tool, input = {}) {
    this.model.script({ tool, input }, 'Done.');
    await client.ask(`Please call ${tool}.`);
    return lastSeen(this);
  }

  async close(t) {
    const leaves = await Promise.allSettled(this.leavers.map((leave) => leave()));
    const stops = await Promise.allSettled(this.#servers.map((server) => server.stop()));
    const printed = this.#servers.map((server) => server.stderr()).join('');
    if (t.passed === false) t.diagnostic(printed.replace(/.*server (started|stopped).*\n/g, ''));
    await super.close(t);
    for (const { reason } of [...leaves, ...stops]) assert.ifError(reason);
    assert.doesNotMatch(printed, /signal(led:)? (4|6|7|8|11)\b/, 'a responder crashed');
  }
}

/** Makes a site that nothing serves until `addServer()`, so that it can be configured first. */
export const createServedSite = (t, options) => ServedSite.create(t, options);

/**
 * Makes a site and serves it until the test ends. The site has the fields of its first server:
 * see `addServer()`. Besides the options of `createSite()`:
 *   mode       'fastcgi' (the default) or 'cgi'
 *   processes  how many FastCGI processes (1)
 *   mount      where lighttpd puts the responder ('/_chat'; FastCGI also takes '')
 *   pathInfo   false gives a FastCGI responder the whole path as SCRIPT_NAME, as nginx does
 *   challenge  true makes lighttpd itself answer 401, as a browser needs in order to sign in
 *   passwords  false leaves every Authorization header to the responder
 *   noticesHangUp  true tells the responder at once when a client leaves, not at the next write
 *   env        more variables for the responder
 *   program    the responder to run, in place of the built one
 *   lighttpd   more lines for lighttpd.conf
 *   setup      a shipped configuration in place of all those: see web-servers.mjs
 */
export async function startSite(t, options = {}) {
  const site = await ServedSite.create(t, options);
  return Object.assign(site, await site.addServer(options));
}
