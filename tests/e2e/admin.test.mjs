// `tablechat tools` and `tablechat ask`.
import assert from 'node:assert/strict';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';

import { CLUB_TABLES, createClubs, names, startClubs } from '../support/clubs.mjs';
import { ENGINES } from '../support/databases.mjs';
import { createSite } from '../support/responder.mjs';

async function createClubSite(t, { engine, ...options } = {}) {
  return createSite(t, { db: await createClubs(engine), tables: CLUB_TABLES, ...options });
}

describe('tools', () => {
  test('prints what the model gets, without calling it', async (t) => {
    const clubs = {
      ...CLUB_TABLES.clubs,
      'chat-tool-description': 'Rowing clubs.',
      'column "town"': { visibility: 'hidden' },
    };
    const config = { chat: { 'system-prompt': 'Be brief.' } };
    const site = await startClubs(t, { tables: { clubs }, config });
    const { status, stdout, stderr } = await site.admin('tools', '--user', 'ann');
    assert.equal(status, 0, stderr);
    assert.equal(site.model.requests.length, 0);

    site.model.script('Hello.');
    await site.as('ann').ask('Hello?');
    const { tools, system } = site.model.requests[0].body;
    const printed = JSON.parse(stdout);
    assert.equal(printed.system, system.map(({ text }) => text).join(''));
    assert.deepEqual(
      printed.tools.map(Object.values),
      tools.map((tool) => [tool.name, tool.description, tool.input_schema]),
    );
    assert.match(stdout, /Be brief\./);
    assert.match(stdout, /Rowing clubs\./);
    assert.doesNotMatch(stdout, /town/);
  });

  test('names the fault in a configuration, and exits with 1', async (t) => {
    const site = await createSite(t, { tables: { nowhere: { 'chat-connector': 'explore' } } });
    const { status, stdout, stderr } = await site.admin('tools');
    assert.deepEqual([status, stdout], [1, '']);
    assert.match(stderr, /nowhere/);
  });
});

describe('ask', () => {
  for (const engine of ENGINES) {
    test(`runs one turn on ${engine} as the named user`, async (t) => {
      const site = await createClubSite(t, { engine });
      site.model.script(
        { tool: 'explore_clubs' },
        ({ toolResults }) => `${names(toolResults[0])}.`,
      );
      const { status, stdout, stderr } = await site.admin('ask', '--user', 'zoe', 'My clubs?');
      assert.deepEqual([status, stdout], [0, 'Foxes.\n'], stderr);
      assert.match(stderr, /explore_clubs/);
      assert.deepEqual(await site.db.column('SELECT owner FROM conversations'), ['zoe']);
      assert.deepEqual(await site.stored(), [
        ['user', 'My clubs?'],
        ['assistant', 'Foxes.'],
      ]);
    });
  }

  test('acts as "local" unless told otherwise, also in mode none', async (t) => {
    const users = { local: { tenant: 'zenith' } };
    const site = await createClubSite(t, { users, config: { auth: { mode: 'none' } } });
    site.model.script({ tool: 'explore_clubs' }, 'One.');
    assert.equal((await site.admin('ask', 'My clubs?')).status, 0);
    assert.deepEqual(names(site.model.requests[1].toolResults[0]), ['Foxes']);
  });

  test('exits with 1 and stores nothing when it cannot ask', async (t) => {
    const site = await createClubSite(t);
    for (const [args, cause] of [
      [['Who am I?'], /tenant/],
      [['--user', 'nobody', 'Who am I?'], /nobody/],
      [['--user', 'ann', ' '], /blank|empty/],
    ]) {
      const { status, stdout, stderr } = await site.admin('ask', ...args);
      assert.deepEqual([status, stdout], [1, ''], stderr);
      assert.match(stderr, cause);
    }
    assert.equal(await site.db.count('conversations'), 0);
    assert.equal(site.model.requests.length, 0);
  });

  test('exits with 1 on a refusal or a provider error', async (t) => {
    const site = await createClubSite(t);
    for (const turn of [{ blocks: [], stop: 'refusal' }, { status: 401 }]) {
      site.model.script(turn);
      const { status, stderr } = await site.admin('ask', '--user', 'ann', 'Well?');
      assert.equal(status, 1);
      assert.match(stderr, /\S/);
    }
  });

  test('says when the answer was cut short', async (t) => {
    const site = await createClubSite(t);
    site.model.script({ text: 'It began', stop: 'max_tokens' });
    const { stdout, stderr } = await site.admin('ask', '--user', 'ann', 'Well?');
    assert.equal(stdout, 'It began\n');
    assert.match(stderr, /cut|truncated/);
  });

  test("keeps the model's control characters from the terminal", async (t) => {
    const site = await createClubSite(t);
    const hostile = 'a\x1b]0;title\x07b\x9b2Jc';
    site.model.script({ tool: hostile }, `Łódź ${hostile}`);
    const { status, stdout, stderr } = await site.admin('ask', '--user', 'ann', 'Well?');
    assert.equal(status, 0, stderr);
    assert.match(stdout, /^Łódź a/);
    assert.doesNotMatch((stdout + stderr).replaceAll('\n', ''), /\p{Cc}/u);
  });
});

test("check and tools leave state-dir to be made by the web server's user", async (t) => {
  const site = await createClubSite(t);
  const state = join(site.folder, 'state');
  for (const command of ['check', 'tools']) {
    const { status, stderr } = await site.admin(command);
    assert.deepEqual([status, stderr, existsSync(state)], [0, '', false]);
  }
  writeFileSync(state, '');
  assert.match((await site.admin('check')).stderr, /^warning: state-dir: cannot write.*uid \d+/);
});

test('wrong usage exits with 2', async (t) => {
  const site = await createSite(t);
  const mistakes = [
    ['ask'],
    ['ask', '--user'],
    ['ask', '--loud', 'Hi'],
    ['tools', 'extra'],
    ['eval', '--csv'],
    ['--user', 'ann', 'tools'],
    ['stitch', 'add-key', 'a', 'b', 'c'],
  ];
  for (const args of mistakes) {
    const { status, stdout, stderr } = await site.admin(...args);
    assert.deepEqual([status, stdout], [2, ''], args.join(' '));
    assert.match(stderr, /usage/i);
  }
});
