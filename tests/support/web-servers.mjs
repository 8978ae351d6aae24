// Real web servers on the configurations that we ship, run by an unprivileged user. Only paths and
// ports are changed.
//
//   const site = await startSite(t, { setup: 'apache-fcgid' });
//
// Besides `setup`, startSite() and addServer() then take:
//   edit     a function from the shipped file's text to the text to use, to make an admin's mistake
//   around   { lighttpd, apache, nginx }: lines of the site's own that come before the shipped file
//   program  the responder to run, in place of the built one
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { dirname, join } from 'node:path';

import { Client, PASSWORD, basicAuthorization } from './client.mjs';
import {
  buildFolder,
  freePort,
  handOver,
  listens,
  sourceFolder,
  startDaemon,
  temporaryFolder,
} from './system.mjs';

const APACHE_MODULES = process.env.TABLECHAT_TEST_APACHE_MODULES ?? '/usr/lib/apache2/modules';

/** What Debian enables by default, as far as it matters here. */
const USUAL_MODULES = `mpm_event alias auth_basic authn_core authn_file authz_core authz_user
  autoindex deflate dir env filter mime setenvif`.split(/\s+/);

/** One machine: a folder for its web server, and the processes that run there. */
class Host {
  daemons = [];
  folder = temporaryFolder('host');

  constructor(siteFolder, { edit = (text) => text, around = {}, program } = {}) {
    Object.assign(this, { siteFolder, edit, around });
    for (const name of ['www', 'tablechat']) fs.mkdirSync(this.path(name));
    for (const name of ['tablechat.htpasswd', 'error.log']) this.write(name, '');
    // The build folder may be closed to the unprivileged user.
    this.program = this.path('tablechat/tablechat.fcgi');
    fs.copyFileSync(program ?? join(buildFolder, 'tablechat.fcgi'), this.program);
  }

  path(name) {
    return join(this.folder, name);
  }

  write(name, text, mode = 0o644) {
    fs.writeFileSync(this.path(name), text, { mode });
    return this.path(name);
  }

  /** A shipped file's text, with this host's paths. */
  localize(file) {
    const paths = {
      '/usr/local/libexec/tablechat': dirname(this.program),
      '/srv/tablechat': this.siteFolder,
      '/home/you/tablechat-site': this.siteFolder,
      '/home/you': this.folder,
      '/run/lighttpd': this.folder,
      '/run': this.folder,
      '/etc': this.folder,
    };
    const pattern = new RegExp(`(${Object.keys(paths).join('|')})(?=[/"])`, 'g');
    return fs.readFileSync(join(sourceFolder, file), 'utf8').replace(pattern, (old) => paths[old]);
  }

  snippet(name) {
    return this.write('shipped.conf', this.edit(this.localize(`etc/servers/${name}.conf`)));
  }

  async start(program, args, { env, ready = () => listens(this.port) } = {}) {
    const options = { ...(await handOver(this.folder)), env: { PATH: process.env.PATH, ...env } };
    const daemon = await startDaemon(program, args, { ...options, ready }).catch((error) => {
      throw new Error(`${error.message}${this.printed()}`);
    });
    this.daemons.unshift(daemon);
  }

  printed() {
    const log = fs.readFileSync(this.path('error.log'), 'utf8');
    return log + this.daemons.map((daemon) => daemon.stderr()).join('');
  }

  async stop() {
    for (const daemon of this.daemons) await daemon.stop();
  }
}

async function lighttpd(host, snippet) {
  host.port = await freePort();
  const config = `
    server.modules = ("mod_indexfile", "mod_access", "mod_alias", "mod_redirect")
    server.bind = "127.0.0.1"
    server.port = ${host.port}
    server.document-root = "${host.path('www')}"
    server.upload-dirs = ("${host.folder}")
    ${host.around.lighttpd ?? ''}
    include "${snippet}"\n`;
  await host.start('lighttpd', ['-D', '-f', host.write('lighttpd.conf', config)]);
}

async function apache(host, modules, lines) {
  host.port = await freePort();
  const load = (name) => `LoadModule ${name}_module ${APACHE_MODULES}/mod_${name}.so`;
  const config = `
    ${[...USUAL_MODULES, ...modules].map(load).join('\n')}
    ServerName localhost
    Listen 127.0.0.1:${host.port}
    DefaultRuntimeDir .
    PidFile apache.pid
    ErrorLog error.log
    TypesConfig /dev/null
    StartServers 1
    <IfModule cgid_module>
      ScriptSock cgid
    </IfModule>
    <IfModule fcgid_module>
      FcgidIPCDir fcgid
      FcgidProcessTableFile fcgid.table
      AddHandler fcgid-script .fcgi
    </IfModule>
    <Directory />
      Options FollowSymLinks
      AllowOverride None
      Require all denied
    </Directory>
    <Directory "${host.path('www')}">
      Options Indexes FollowSymLinks
      AllowOverride All
      Require all granted
    </Directory>
    <FilesMatch "^\\.ht">
      Require all denied
    </FilesMatch>
    ${host.around.apache ?? ''}
    <VirtualHost *>
      DocumentRoot "${host.path('www')}"
      ${lines}
    </VirtualHost>\n`;
  // Apache stops by signalling its whole process group, so it must have one of its own.
  const args = ['-DNO_DETACH', '-d', host.folder, '-f', host.write('apache.conf', config)];
  await host.start('apache2', args);
}

function nginx(host, lines) {
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'];
  const config = `
    daemon off;
    pid nginx.pid;
    events {}
    http {
      access_log off;
      ${temporary.map((kind) => `${kind}_temp_path ${kind};`).join('\n')}
      ${lines}
    }\n`;
  const path = host.write('nginx.conf', config);
  return host.start('nginx', ['-e', 'stderr', '-p', host.folder, '-c', path]);
}

function spawnFcgi(host) {
  const socket = host.path('tablechat.socket');
  return host.start('spawn-fcgi', ['-n', '-s', socket, '-M', '0660', '--', host.program], {
    env: { TABLECHAT_CONFIG: join(host.siteFolder, 'tablechat.conf') },
    ready: () => fs.existsSync(socket),
  });
}

/** systemd itself cannot run here. Its own tool hands the socket over as the units tell it to. */
function socketActivation(host) {
  const units = ['socket', 'service'].map((kind) => host.localize(`etc/servers/tablechat.${kind}`));
  const setting = (key) => new RegExp(`^${key}=(.*)`, 'm').exec(units.join('\n'))[1];
  assert.equal(setting('StandardInput'), 'socket');
  const socket = setting('ListenStream');
  const args = ['--inetd', '-l', socket, '-E', setting('Environment'), setting('ExecStart')];
  return host.start('systemd-socket-activate', args, { ready: () => fs.existsSync(socket) });
}

async function nginxSite(host, startWorker) {
  await startWorker(host);
  host.port = await freePort();
  const own = `listen 127.0.0.1:${host.port}; root www; ${host.around.nginx ?? ''}`;
  await nginx(host, `server { ${own}\n include ${host.snippet('nginx')}; }`);
}

const STARTERS = {
  'lighttpd-fastcgi': (host) => lighttpd(host, host.snippet('lighttpd-fastcgi')),
  'lighttpd-cgi': (host) => lighttpd(host, host.snippet('lighttpd-cgi')),
  async 'apache-proxy-fcgi'(host) {
    await spawnFcgi(host);
    await apache(host, ['proxy', 'proxy_fcgi'], `Include ${host.snippet('apache-proxy-fcgi')}`);
  },
  'apache-fcgid': (host) => apache(host, ['fcgid'], `Include ${host.snippet('apache-fcgid')}`),
  'apache-cgi': (host) => apache(host, ['cgid'], `Include ${host.snippet('apache-cgi')}`),
  nginx: (host) => nginxSite(host, spawnFcgi),
  'nginx-systemd': (host) => nginxSite(host, socketActivation),
  'shared-host'(host) {
    fs.mkdirSync(host.path('www/chat'));
    host.write('www/chat/.htaccess', host.edit(host.localize('cgi-bin/.htaccess')));
    host.write('www/chat/tablechat.cgi', host.localize('cgi-bin/tablechat.cgi'), 0o755);
    return apache(host, ['cgid', 'rewrite'], '');
  },
};

/** The set-ups of one machine. `setup` may also be 'nginx-systemd', or 'two-nodes'. */
export const SETUPS = Object.keys(STARTERS).filter((name) => name !== 'nginx-systemd');

/** The second node has a copy of the site's configuration, and so its own state folder and log. */
async function twoNodes(site, options, hosts) {
  const second = temporaryFolder('site');
  fs.copyFileSync(site.configPath, join(second, 'tablechat.conf'));
  await handOver(second);
  const nodes = [site.folder, second].map((folder) => new Host(folder, { around: options.around }));
  const [balancer] = hosts;
  hosts.push(...nodes);
  await Promise.all(nodes.map(STARTERS.nginx));
  balancer.port = await freePort();
  const text = balancer
    .edit(balancer.localize('etc/servers/nginx-balancer.conf'))
    .replace(/192\.0\.2\.(\d):80/g, (_, number) => `127.0.0.1:${nodes[number - 1].port}`)
    .replace('listen 80;', `listen 127.0.0.1:${balancer.port};`);
  for (const [, address] of text.matchAll(/^\s*(?:server|listen) (\S+);/gm)) {
    assert.match(address, /^127\.0\.0\.1:\d+$/);
  }
  await nginx(balancer, `include ${balancer.write('shipped.conf', text)};`);
}

const passwordLines = new Map();

function passwordLine(name) {
  if (!passwordLines.has(name)) {
    const line = execFileSync('htpasswd', ['-nbB', name, PASSWORD], { encoding: 'utf8' });
    passwordLines.set(name, `${line.trim()}\n`);
  }
  return passwordLines.get(name);
}

/**
 * Serves `site` at /chat. Gives what `addServer()` does, without `pids()` and with:
 *   documentRoot  the web server's
 *   siteFolders   each node's folder of configuration, state and log
 * Under root, the site's files pass to `nobody`, who cannot use those that root makes later.
 */
export async function startShipped(site, { setup, ...options }) {
  site.logText(); // creates the log, so that it changes hands too
  await handOver(site.folder);
  if (site.db.engine === 'sqlite') await handOver(dirname(site.db.name));

  const hosts = [new Host(site.folder, options)];
  const [front] = hosts;
  await (setup === 'two-nodes' ? twoNodes(site, options, hosts) : STARTERS[setup](front));
  const origin = `http://127.0.0.1:${front.port}`;
  const url = `${origin}/chat`;
  const stderr = () => hosts.map((host) => host.printed()).join('');
  return {
    origin,
    url,
    stderr,
    anonymous: new Client(url),
    documentRoot: front.path('www'),
    siteFolders: [...new Set(hosts.map((host) => host.siteFolder))],
    as(name) {
      const line = passwordLine(name);
      for (const host of hosts) fs.appendFileSync(host.path('tablechat.htpasswd'), line);
      return new Client(url, { authorization: basicAuthorization(name) });
    },
    async stop() {
      await Promise.all(hosts.map((host) => host.stop()));
      // The shipped files pass on no variables, so sanitizers report to the server's log.
      assert.doesNotMatch(stderr(), /Sanitizer|: runtime error: /);
    },
  };
}
