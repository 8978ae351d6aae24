// Slack's requests: who is heard, how often, and from which process.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { isValidSlackRequest } from '@slack/bolt/dist/receivers/verify-request.js';

import { BOT, buttonsOf, readable } from '../standin/slack.mjs';
import { BY_YEAR, runSql } from '../support/queries.mjs';
import { assertRefused, createSite, gate, waitFor } from '../support/responder.mjs';
import { ANN, BOB, LISTED, STRANGER, ZOE, startWorkspace } from '../support/slack.mjs';
import { run } from '../support/system.mjs';

const SERVERS = {
  FastCGI: { mode: 'fastcgi', processes: 2 },
  CGI: { mode: 'cgi' },
  mod_fcgid: { setup: 'apache-fcgid' },
  "a shared host's Apache": { setup: 'shared-host' },
};

const heard = (site) => JSON.stringify(site.model.requests.at(-1).body.messages);

for (const [name, server] of Object.entries(SERVERS)) {
  test(`${name}: a mention leads to held SQL, a click, and the answer in the thread`, async (t) => {
    const work = await startWorkspace(t, { server, config: { sql: { approval: 'required' } } });
    const { site, slack } = work;
    const thinking = gate();
    site.model.script(thinking, 'It was 60, then 85.');

    // Slack has its reply while the model has yet to say anything, whatever the machine's speed.
    const question = await work.say(ANN, 'Totals by year?');
    await waitFor('the model to be asked', () => site.model.requests.length > 0);
    assert.equal(site.model.requests[0].question, 'Totals by year?');
    const retries = [1, 2, 3].map((number) => ({ 'x-slack-retry-num': number }));
    const event = slack.eventFor(question);
    await Promise.all(retries.map((headers) => work.send(event, headers)));
    thinking.open(runSql(BY_YEAR));

    const card = await work.cardFor(question);
    assert.equal(readable(card), `Run a read-only query on main\n${BY_YEAR}`);
    assert.deepEqual(buttonsOf(card), ['Approve', 'Deny']);
    const click = await work.click(card, 'Approve', ANN);
    const table = '  yr  total\n2023     60\n2024     85\n2 rows.';
    assert.equal(await work.answerTo(question), `It was 60, then 85.\n${BY_YEAR}\n${table}`);
    assert.match(readable(card), /ORDER BY yr\nApproved by @U0ANN\.$/);
    assert.deepEqual(buttonsOf(card), []);

    const turns = await work.handled(question);
    assert.deepEqual([turns.length, turns[0].user, turns[0].rows], [1, 'ann', '2']);
    assert.notEqual(click.pid, turns[0].pid);
    assert.deepEqual([work.replies(question).length, work.whispers()], [2, []]);
    assert.doesNotMatch(site.logText(), new RegExp(`${slack.botToken}|${slack.signingSecret}|Totals`));
  });
}

test("signatures get the verdict that Slack's own package gives them", async (t) => {
  const { slack, server } = await startWorkspace(t);
  const body = '{ "type": "url_verification", "challenge": "zażółć \\u0041" }\n';
  const now = Math.floor(Date.now() / 1000);
  const good = slack.sign(body);
  const resigned = (change) => ({ ...good, 'x-slack-signature': change(good['x-slack-signature']) });
  const cases = [
    [true, body, good],
    [true, body, slack.sign(body, now - 200)],
    [true, body, slack.sign(body, now + 200)],
    [false, body, slack.sign(body, now - 310)],
    [false, body.trim(), good],
    [false, JSON.stringify(JSON.parse(body)), good],
    [false, body, { ...good, 'x-slack-request-timestamp': String(now - 100) }],
    [false, body, { ...good, 'x-slack-request-timestamp': 'now' }],
    [false, body, slack.sign.call({ signingSecret: 'another' }, body)],
    [false, body, resigned((text) => text.replace('v0', 'v1'))],
    [false, body, resigned((text) => text.slice(0, -1))],
    [false, body, resigned((text) => `${text}0`)],
    [false, body, resigned((text) => `v0=${text.slice(3).toUpperCase()}`)],
    [false, body, resigned(() => 'v0=')],
  ];
  for (const [expected, sent, headers] of cases) {
    const reply = await server.anonymous.request('POST', '/slack/events', { body: sent, headers });
    const time = Number(headers['x-slack-request-timestamp']);
    const theirs = isValidSlackRequest({
      signingSecret: slack.signingSecret,
      body: sent,
      headers: { ...headers, 'x-slack-request-timestamp': time },
    });
    assert.deepEqual([theirs, reply.status], [expected, expected ? 200 : 401], JSON.stringify(headers));
    if (expected) assert.deepEqual(reply.json, { challenge: 'zażółć A' });
  }
  for (const path of ['/slack/events', '/slack/interactions']) {
    const post = (client, headers) => client.request('POST', path, { body: 'x', headers });
    assertRefused(await post(server.anonymous, slack.sign('x', now + 600)), 401, 'unauthenticated');
    assertRefused(await post(server.as('ann')), 401, 'unauthenticated');
    assertRefused(await post(server.anonymous, slack.sign('x')), 400, 'invalid-request');
    const long = body.padEnd(2 ** 20 + 1);
    const reply = await server.anonymous.request('POST', path, { body: long, headers: slack.sign(long) });
    assertRefused(reply, 413, 'too-large');
  }
});

test('a message runs once across processes, and only if a person has just posted it', async (t) => {
  const work = await startWorkspace(t, { server: { mode: 'cgi' } });
  const { site, slack } = work;
  site.model.respond('Hello.');
  const question = slack.write({ user: ANN, channel: LISTED, text: `<@${BOT}> Hi` });
  const variant = (changes, message = question) => {
    const body = slack.eventFor(message);
    return { ...body, event: { ...body.event, ...changes } };
  };
  const direct = slack.write({ user: ANN, channel: 'D0ANN', text: 'Hi' });
  const ignored = [
    variant({ type: 'message', channel_type: 'channel' }),
    variant({ edited: { user: ANN, ts: '1700000002.000100' } }),
    variant({ bot_id: 'B0OTHER' }, direct),
    variant({ user: BOT }, direct),
    variant({ subtype: 'message_changed' }, direct),
    variant({ channel_type: 'mpim' }, direct),
    { type: 'app_rate_limited' },
  ];
  await Promise.all(ignored.map((event) => work.send(event)));
  const claims = join(site.folder, 'state/slack/seen');
  assert.equal(fs.existsSync(claims), false, 'one was taken up');

  fs.mkdirSync(claims, { recursive: true });
  const ages = { old: 72, recent: 24 };
  for (const [name, hours] of Object.entries(ages)) {
    fs.writeFileSync(join(claims, name), '');
    fs.utimesSync(join(claims, name), 0, Date.now() / 1000 - hours * 3600);
  }
  await Promise.all(Array.from({ length: 8 }, () => work.send(variant({}))));
  assert.equal(await work.answerTo(question), 'Hello.');
  assert.deepEqual(fs.readdirSync(claims).filter((name) => name in ages), ['recent']);
  await work.send(variant({}));
  assert.equal(await work.ask(ANN, 'Again', { channel: 'D0ANN' }), 'Hello.');
  assert.deepEqual([site.model.requests.length, work.whispers()], [2, []]);
});

test('a retry runs if the first try could not start, and one that cannot load says so', async (t) => {
  const work = await startWorkspace(t);
  const { site, slack, server } = work;
  site.model.respond('Hello.');
  await server.anonymous.read('/health');
  const program = join(site.folder, 'tablechat');
  const question = slack.write({ user: ANN, channel: 'D0ANN', text: 'Hi' });
  fs.renameSync(program, `${program}.away`);
  assertRefused(await slack.send(slack.eventFor(question)), 500, 'internal-error');
  await site.logged({ event: 'request', detail: 'No such file or directory' });
  fs.renameSync(`${program}.away`, program);
  await work.send(slack.eventFor(question), { 'x-slack-retry-num': 1 });
  assert.equal(await work.answerTo(question), 'Hello.');

  site.configure({ tables: { absent: { 'chat-connector': 'query' } } });
  const input = JSON.stringify(slack.eventFor(question));
  assert.equal((await run(program, ['slack', 'event'], { input, env: site.env })).status, 1);
  assert.deepEqual(work.whispers(), [`${ANN}: The service is unavailable. Its log says why.`]);
  assert.match(site.log({ event: 'config', level: 'error' })[0].problem, /absent/);
});

test('a person acts as their user section, and only where answers may be read', async (t) => {
  const users = { ann: { roles: ['staff'] }, zoe: { roles: ['staff'] } };
  const config = { auth: { 'require-roles': ['staff'] } };
  const work = await startWorkspace(t, { users, config });
  const { site, slack } = work;
  const slow = gate();
  slack.script(slow);
  const first = await work.say(STRANGER, 'Clubs?'); // acknowledged though Slack's API stalls
  slow.open();
  await work.handled(first);
  await work.ask(STRANGER, 'Clubs?', { channel: 'D0EVE' });
  await work.ask(BOB, 'Clubs?');
  await work.ask(ANN, 'Clubs?', { channel: 'C0GENERAL' });
  await work.ask(ANN, '');
  const told = [/^U0EVE: .*no access.*U0EVE/, /^U0EVE: .*no access/, /^U0BOB: .*no role/];
  told.push(/^U0ANN: Everyone here could read.*C0GENERAL/, /^U0ANN: The question is blank/);
  const whispers = work.whispers();
  told.forEach((pattern, index) => assert.match(whispers[index], pattern));
  assert.deepEqual(new Set(slack.calls), new Set(['chat.postEphemeral']));
  assert.deepEqual([site.model.requests.length, await site.db.count('conversations')], [0, 0]);

  const names = runSql('SELECT name FROM clubs ORDER BY id');
  site.model.script(names, 'Yours.', names, 'Yours.');
  assert.match(await work.ask(ANN, 'Clubs?'), /\nname\nOtters\nHerons\nVoles\n3 rows\.$/);
  assert.match(await work.ask(ZOE, 'Clubs?', { channel: 'D0ZOE' }), /\nname\nFoxes\n1 row\.$/);
});

test('each person in a thread has a conversation, which survives a restart', async (t) => {
  const work = await startWorkspace(t);
  const { site } = work;
  site.model.respond('Noted.');
  const first = await work.say(ANN, 'I like apples');
  await work.handled(first);
  const thread = { thread: first.ts };
  await work.ask(BOB, 'I like beans', thread);
  assert.doesNotMatch(heard(site), /apples/);
  await work.server.stop();
  await work.serve({ mode: 'cgi' });

  const slow = gate();
  site.model.script(slow);
  const followUp = await work.say(ANN, 'What do I like?', thread);
  await waitFor('the model to be asked', () => site.model.requests.length === 3);
  await work.ask(ANN, 'Hurry', thread);
  assert.match(work.whispers().join(), /^U0ANN: Your last question .* still being answered/);
  slow.open('Apples.');
  assert.equal(await work.answerTo(followUp), 'Apples.');
  assert.match(heard(site), /apples/);
  assert.doesNotMatch(heard(site), /beans/);

  const folder = join(site.folder, 'state/slack/threads');
  const paths = fs.readdirSync(folder).map((name) => join(folder, name));
  const entries = paths.map((path) => fs.readFileSync(path, 'utf8')).sort();
  assert.deepEqual(entries, ['{"version":1,"conversation":"1"}', '{"version":1,"conversation":"2"}']);
  await work.ask(ANN, 'Elsewhere');
  assert.doesNotMatch(heard(site), /apples/);

  assert.equal((await work.server.as('ann').delete('/conversations/1')).status, 204);
  assert.equal(await work.ask(ANN, 'Afresh', thread), 'Noted.');
  assert.doesNotMatch(heard(site), /apples/);

  for (const path of paths) fs.writeFileSync(path, '{"version":2,"conversation":"2"}');
  assert.equal(await work.ask(BOB, 'And me?', thread), undefined);
  assert.match(work.whispers().join(), /^U0BOB: The server cannot read its record of this thread/);
});

test('a thread is forgotten 90 days after its last question', async (t) => {
  const work = await startWorkspace(t);
  const { site } = work;
  site.model.respond('Noted.');
  const [threads, seen] = ['threads', 'seen'].map((name) => join(site.folder, 'state/slack', name));
  const passDays = (days) => {
    for (const name of fs.readdirSync(threads)) {
      const path = join(threads, name);
      fs.utimesSync(path, 0, fs.statSync(path).mtimeMs / 1000 - days * 86_400);
    }
    fs.rmSync(seen, { recursive: true }); // with the mark of this hour's sweep
  };
  const [used, idle] = [await work.say(ANN, 'I like apples'), await work.say(BOB, 'I like beans')];
  await Promise.all([used, idle].map((message) => work.handled(message)));

  passDays(89);
  await work.ask(ANN, 'Still there?', { thread: used.ts });
  assert.equal(fs.readdirSync(threads).length, 2);
  passDays(2);
  await work.ask(ANN, 'And now?', { thread: used.ts });
  assert.match(heard(site), /apples/);
  assert.equal(fs.readdirSync(threads).length, 1);
  assert.equal(await work.ask(BOB, 'And me?', { thread: idle.ts }), 'Noted.');
  assert.doesNotMatch(heard(site), /beans/);
});

test('without a slack section the routes do not exist', async (t) => {
  const { slack } = await startWorkspace(t, { config: { slack: undefined } });
  assertRefused(await slack.send({ type: 'url_verification', challenge: 'a' }), 404, 'not-found');
});

test('check names each mistake in the Slack settings', async (t) => {
  const users = { ann: { 'slack-id': ANN }, bob: { 'slack-id': ANN }, zoe: { 'slack-id': '@zoe' } };
  const slack = { 'signing-secret': 'two words', channels: ['#data'], program: 'tablechat.conf' };
  const site = await createSite(t, { users, config: { slack } });
  const { status, stderr } = await site.admin('check');
  assert.equal(status, 1);
  const mistakes = [
    /user "bob": slack-id U0ANN is also that of user "ann"/,
    /slack-id must be a member ID/,
    /signing-secret holds a space/,
    /bot-token is required/,
    /channels must list channel IDs/,
    /cannot run .*tablechat\.conf; set program/,
  ];
  for (const mistake of mistakes) assert.match(stderr, mistake);
  assert.equal(stderr.match(/^error:/gm).length, mistakes.length, stderr);
});
