// nginx with gzip and a short read timeout, and the worker as systemd starts it.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, describe, test } from 'node:test';
import { setTimeout as delay } from 'node:timers/promises';

import { closeBrowser, openTab } from '../support/browser.mjs';
import { createDatabase } from '../support/databases.mjs';
import { runChecks, startDeployment } from '../support/deployment-checks.mjs';
import { gate, startSite } from '../support/responder.mjs';
import { buildFolder, run, sourceFolder, temporaryFolder } from '../support/system.mjs';

const SILENT_SECONDS = 12;
const IMPATIENT = {
  setup: 'nginx',
  around: { nginx: 'gzip on; gzip_types *;' },
  edit: (text) => text.replace(/fastcgi_read_timeout \w+/, 'fastcgi_read_timeout 5s'),
};

after(closeBrowser);

describe('nginx', { concurrency: true }, () => {
  test('heartbeats carry an answer past a silent model and a blocked query', async (t) => {
    const db = await createDatabase('postgresql');
    await db.run(`CREATE VIEW slow AS SELECT 42 AS id FROM pg_sleep(${SILENT_SECONDS})`);
    const tables = { slow: { 'chat-connector': 'explore' } };
    const config = { chat: { heartbeat: 1 } };
    const site = await startSite(t, { ...IMPATIENT, db, tables, config });
    site.model.script(
      () => delay(SILENT_SECONDS * 1000, { tool: 'explore_slow', input: {} }),
      ({ toolResults }) => `It is ${JSON.parse(toolResults[0].text).rows[0].id}.`,
    );
    const ann = site.as('ann');
    ann.headers['accept-encoding'] = 'gzip';
    const stream = await ann.open('Take your time.');
    assert.equal(stream.headers['content-encoding'], 'gzip');
    await stream.until('tool');
    assert.equal((await stream.finish()).text, 'It is 42.');
  });

  test('without them the stream is cut, and the page shows it as incomplete', async (t) => {
    const site = await startSite(t, { ...IMPATIENT, config: { chat: { heartbeat: 60 } } });
    site.model.script({ text: ['The total is 10', gate()] });
    const tab = await openTab(t, site);
    await tab.shows('#list-status', ['No conversations yet.']);
    await tab.ask('What is the total?');
    await tab.page.getByText(/connection was lost.*incomplete/).first().waitFor();
    await tab.takeError(/INCOMPLETE/);
    assert.match(site.stderr(), /upstream timed out/);
    assert.deepEqual(await site.stored(), [['user', 'What is the total?']]);
  });

  test('the worker serves a socket that systemd hands it', { concurrency: true }, async (t) => {
    await runChecks(t, await startDeployment(t, { setup: 'nginx-systemd' }));
  });

  test('systemd finds no fault in the units', async () => {
    const folder = temporaryFolder('units');
    const units = ['tablechat.socket', 'tablechat.service'].map((name) => {
      const text = readFileSync(join(sourceFolder, 'etc/servers', name), 'utf8');
      writeFileSync(join(folder, name), text.replace('/usr/local/libexec/tablechat', buildFolder));
      return join(folder, name);
    });
    const { status, stderr } = await run('systemd-analyze', ['verify', ...units]);
    assert.equal(status, 0, stderr);
    assert.doesNotMatch(stderr, /tablechat\.(socket|service)/);
  });
});
