// `make bundle`, moved to another folder and run on a host that has a shell and nothing else.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';

import { makeCertificate } from '../support/certificates.mjs';
import { CLUB_TABLES, createClubs } from '../support/clubs.mjs';
import { ENGINES } from '../support/databases.mjs';
import { runChecks, startDeployment } from '../support/deployment-checks.mjs';
import { BY_YEAR, runSql } from '../support/queries.mjs';
import { createSite, gate, startSite } from '../support/responder.mjs';
import { ANN, startWorkspace } from '../support/slack.mjs';
import { buildFolder, output, run, temporaryFolder } from '../support/system.mjs';

const home = temporaryFolder('home');
const bundle = join(home, 'my tablechat');
const admin = join(bundle, 'tablechat');
fs.chmodSync(home, 0o755);
await output('make', ['-s', '-C', buildFolder, 'bundle'], { timeout: 300_000 });
await output('mv', [join(buildFolder, 'tablechat-bundle'), bundle]);

const shellFiles = ['/bin/sh', ...(await output('ldd', ['/bin/sh'])).match(/\/\S+/g)];

/** bubblewrap's arguments for a host with a shell, temporary folders, and `files` by path. */
function bareHost(files = {}) {
  return [
    ...shellFiles.flatMap((path) => ['--ro-bind', path, path]),
    ...['--dev-bind', '/dev/null', '/dev/null', '--bind', dirname(home), dirname(home)],
    ...Object.entries(files).flatMap(([path, source]) => ['--ro-bind', source, path]),
    '--die-with-parent',
  ];
}

function onBareHost(command, files) {
  return run('bwrap', [...bareHost(files), ...command], { env: { PATH: process.env.PATH } });
}

/** A responder that runs `command`, for the shared host's wrapper to start. */
function responder(...command) {
  const path = join(temporaryFolder('responder'), 'responder');
  const words = command.map((word) => `'${word}'`).join(' ');
  fs.writeFileSync(path, `#!/bin/sh\nexec ${words}\n`, { mode: 0o755 });
  return path;
}

test('the bare host cannot run the program without the bundle', async () => {
  const { status, stderr } = await onBareHost([join(bundle, 'libexec/tablechat'), 'keygen']);
  assert.equal(status, 127);
  assert.match(stderr, /error while loading shared libraries/);
});

test('it holds no link, which an upload could lose, and the files for the document root', () => {
  const entries = fs.readdirSync(bundle, { recursive: true, withFileTypes: true });
  assert.deepEqual(entries.filter((entry) => entry.isSymbolicLink()), []);
  assert.deepEqual(fs.readdirSync(join(bundle, 'cgi-bin')).sort(), ['.htaccess', 'tablechat.cgi']);
});

test('the admin command makes the demo and answers from it', async () => {
  const folder = join(temporaryFolder('demo'), 'site');
  const made = await onBareHost([admin, 'init', folder, '--demo']);
  assert.equal(made.status, 0, made.stderr);
  assert.ok(made.stdout.includes(`'${admin}' -c`), made.stdout);
  const config = join(folder, 'tablechat.conf');
  const asked = await onBareHost([admin, '-c', config, 'ask', 'Refunds by reason']);
  assert.equal(asked.status, 0, asked.stderr);
  assert.match(asked.stdout, /\d/);
});

test('the admin command runs through a link and by a relative path', async () => {
  fs.symlinkSync(admin, join(home, 'link'));
  for (const program of ['./link', 'my tablechat/tablechat']) {
    assert.match(await output(program, ['keygen'], { cwd: home }), /^\S{44}\n$/);
  }
});

for (const engine of ENGINES) {
  test(`its driver reads ${engine}, found by a host name`, async (t) => {
    const db = await createClubs(engine);
    const connection = { odbc: db.odbc.replace('127.0.0.1', 'database.test') };
    const site = await createSite(t, { db, connection, tables: CLUB_TABLES });
    const hosts = join(site.folder, 'hosts');
    fs.writeFileSync(hosts, '127.0.0.1 database.test\n');
    fs.writeFileSync(join(site.folder, 'nsswitch.conf'), 'hosts: files\n');
    site.model.script(
      { tool: 'explore_clubs', input: { filters: { town: { _eq: 'Łódź' } } } },
      ({ toolResults }) => JSON.parse(toolResults[0].text).rows[0].town,
    );
    const command = [admin, '-c', site.configPath, 'ask', '--user', 'ann', 'Where?'];
    const files = { '/etc/hosts': hosts, '/etc/nsswitch.conf': join(site.folder, 'nsswitch.conf') };
    const { stdout, stderr } = await onBareHost(command, files);
    assert.equal(stdout, 'Łódź\n', stderr);
  });

  test(`with ${engine}, it loads no library of a host that has them all`, async (t) => {
    const program = responder(join(bundle, 'tablechat.fcgi'));
    const site = await startSite(t, { setup: 'shared-host', engine, program });
    const ann = site.as('ann');
    const rest = gate();
    site.model.script({ tool: 'none' }, { text: ['Wait', rest] });
    const stream = await ann.open('Slowly, please.');
    await stream.until('delta');
    const { pid } = await site.logged({ event: 'tool' });
    const loaded = fs.readFileSync(`/proc/${pid}/maps`, 'utf8').match(/\/.*\.so\b.*/g);
    assert.ok(loaded.includes(join(bundle, 'lib/libc.so.6')));
    assert.ok(loaded.some((path) => /bundled-.*odbc/.test(path)));
    assert.deepEqual(loaded.filter((path) => !path.startsWith(`${bundle}/`)), []);
    rest.open('ed.');
    await stream.finish();
  });
}

test("it trusts the host's certificates, else its own, and no others", async (t) => {
  const { path, tls } = await makeCertificate('IP:127.0.0.1');
  const site = await createSite(t, { standin: { tls } });
  site.model.respond('Trusted.');
  const command = [admin, '-c', site.configPath, 'ask', '--user', 'ann', 'Anyone there?'];
  const ask = (files) => onBareHost(command, files);
  const own = join(bundle, 'etc/ca-certificates.crt');
  assert.match(fs.readFileSync(own, 'utf8'), /BEGIN CERTIFICATE/);

  assert.match((await ask()).stderr, /certificate could not be verified/);
  for (const place of ['/etc/pki/tls/certs/ca-bundle.crt', '/etc/ssl/cert.pem', own]) {
    const { stdout, stderr } = await ask({ [place]: path });
    assert.equal(stdout, 'Trusted.\n', `${place}: ${stderr}`);
  }
});

test('it serves from the bare host behind Apache', { concurrency: true }, async (t) => {
  const program = responder('bwrap', ...bareHost(), join(bundle, 'tablechat.fcgi'));
  await runChecks(t, await startDeployment(t, { setup: 'shared-host', program }));
});

test('it answers Slack from the bare host, with no program set', async (t) => {
  const program = responder('bwrap', ...bareHost(), join(bundle, 'tablechat.fcgi'));
  const config = { slack: { program: undefined }, sql: { approval: 'required' } };
  const work = await startWorkspace(t, { server: { setup: 'shared-host', program }, config });
  const checked = await onBareHost([admin, '-c', work.site.configPath, 'check']);
  assert.equal(checked.status, 0, checked.stderr);
  work.site.model.script(runSql(BY_YEAR), 'It was 60, then 85.');
  const question = await work.say(ANN, 'Totals by year?');
  await work.click(await work.cardFor(question), 'Approve', ANN);
  assert.match(await work.answerTo(question), /^It was 60, then 85\.\n[^]*\n2024 +85\n2 rows\.$/);
});
