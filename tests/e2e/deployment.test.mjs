// Where the responder is mounted, and what it does with a configuration that it cannot use.
import assert from 'node:assert/strict';
import { readFileSync, readdirSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';

import { startClubs } from '../support/clubs.mjs';
import { MODES, assertRefused, startSite, waitFor } from '../support/responder.mjs';

const BROKEN = {
  // The key is optional with a base-url, so both go. No question is asked, so no provider is called.
  'no API key at all': {
    change(site) {
      const config = readFileSync(site.configPath, 'utf8');
      writeFileSync(site.configPath, config.replace(/^ *(base-url|api-key) = .*\n/gm, ''));
    },
    cause: 'ANTHROPIC_API_KEY',
  },
  'a missing API key file': {
    change: (site) =>
      site.configure({
        config: { model: { 'api-key': undefined, 'api-key-file': 'absent.key' } },
      }),
    cause: 'api-key-file',
  },
  'an unknown key': {
    change: (site) => site.configure({ config: { chat: { 'histroy-limit': 5 } } }),
    cause: 'histroy-limit',
  },
  'a column that does not exist': {
    change: (site) => site.configure({ tables: { messages: { 'chat-content': 'bodytext' } } }),
    cause: 'bodytext',
  },
  'no file': {
    change: (site) => rmSync(site.configPath),
    cause: 'tablechat.conf',
  },
};

for (const mode of MODES) {
  describe(mode, () => {
    for (const [name, { change, cause }] of Object.entries(BROKEN)) {
      test(`${name} gives 500, and the cause to the administrator only`, async (t) => {
        const site = await startSite(t, { mode });
        await site.anonymous.get('/health');
        change(site);
        const server = await site.addServer({ mode });
        const reply = await server.as('ann').post('/conversations');
        assertRefused(reply, 500, 'configuration-error');
        const health = await server.anonymous.get('/health');
        assert.equal(health.status, 503);
        assert.ok(!(reply.text + health.text).includes(cause));
        await waitFor('the cause', () => (server.stderr() + site.logText()).includes(cause));
        assert.equal(await site.db.count('conversations'), 0);
      });
    }

    test('the API key can come from the environment', async (t) => {
      const site = await startSite(t, { mode, config: { model: { 'api-key': undefined } } });
      const server = await site.addServer({ mode, env: { ANTHROPIC_API_KEY: site.model.apiKey } });
      site.model.script('Welcome.');
      assert.equal((await server.as('ann').ask('May I?')).text, 'Welcome.');
    });

    test('state-dir is made private, beside the configuration', async (t) => {
      const site = await startSite(t, { mode });
      site.model.script('Yes.');
      await site.as('ann').ask('Private?');
      assert.equal(statSync(join(site.folder, 'state')).mode & 0o777, 0o700);
    });

    test('the mount without its slash leads to the page', async (t) => {
      const site = await startSite(t, { mode, mount: '/apps/chat' });
      const { status, headers } = await site.anonymous.get('');
      assert.ok([301, 302, 307, 308].includes(status), `got ${status}`);
      assert.equal(new URL(headers.location, site.url).href, `${site.url}/`);
    });
  });
}

test('the responder can be mounted at the root', async (t) => {
  const site = await startSite(t, { mount: '' });
  site.model.script('Here.');
  assert.equal((await site.as('ann').ask('Where?')).text, 'Here.');
});

test('mount finds the routes where the web server gives no PATH_INFO', async (t) => {
  const site = await startSite(t, { pathInfo: false, config: { mount: '/_chat' } });
  site.model.script('Here.');
  const ann = site.as('ann');
  await ann.ask('Where?');
  assert.equal((await ann.read('/conversations?limit=1')).conversations.length, 1);
  assert.equal((await ann.get('/')).status, 200);
  assertRefused(await ann.get('x/conversations'), 404, 'not-found');
});

describe('the catalog cache of plain CGI', () => {
  /** Starts a site, fills its cache, and adds a column. `seen()` tells whether the model has it. */
  async function startStale(t) {
    const site = await startClubs(t, { mode: 'cgi' });
    site.model.respond('Yes.');
    const id = await site.as('ann').create();
    await site.db.run('ALTER TABLE clubs ADD COLUMN mascot VARCHAR(20)');
    site.seen = async () => {
      await site.as('ann').ask('Anything new?', id);
      return site.model.requests.at(-1).raw.includes('mascot');
    };
    assert.equal(await site.seen(), false, 'the catalog comes from the cache');
    return site;
  }

  function stateFiles(folder) {
    return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
      const path = join(folder, entry.name);
      return entry.isDirectory() ? stateFiles(path) : [path];
    });
  }

  test('is renewed by a changed configuration', async (t) => {
    const site = await startStale(t);
    site.configure({ config: { chat: { 'history-limit': 9 } } });
    assert.ok(await site.seen());
  });

  test('is renewed by tablechat check', async (t) => {
    const site = await startStale(t);
    assert.equal((await site.admin('check')).status, 0);
    assert.ok(await site.seen());
  });

  test('is renewed when it is over a minute old', async (t) => {
    const site = await startStale(t);
    const past = new Date(Date.now() - 62_000);
    for (const path of stateFiles(join(site.folder, 'state'))) utimesSync(path, past, past);
    assert.ok(await site.seen());
  });

  test('is renewed when it is damaged', async (t) => {
    const site = await startStale(t);
    for (const path of stateFiles(join(site.folder, 'state'))) writeFileSync(path, '{"cut');
    assert.ok(await site.seen());
  });
});
