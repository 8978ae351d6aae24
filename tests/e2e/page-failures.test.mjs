// What the page says, and offers, when a request or an answer falls short.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { after, test } from 'node:test';

import { startBooks } from '../support/books.mjs';
import { closeBrowser, heldTurn, openTab, signedInAs } from '../support/browser.mjs';
import { startSite, waitFor } from '../support/responder.mjs';

after(closeBrowser);

const TEXTS = '.message .text';
const ENDING = '.assistant:last-child .notice > *';
const REFUSAL = '#composer .notice > *';
const KEPT = { messages: { 'chat-artifacts': 'artifacts' } };
const LOOKUP = { tool: 'describe_schema', input: {} };

test('an answer that falls short gets a sentence and a way forward', async (t) => {
  const config = { chat: { 'max-tool-iterations': 2 } };
  const site = await startBooks(t, { challenge: true, config, tables: KEPT });
  const tab = await openTab(t, site);
  const end = async (turns, ending, kept = []) => {
    site.model.script(...turns);
    await tab.ask('Tell me.');
    await tab.shows(ENDING, ending);
    await tab.shows('.assistant:last-child :is(.text, .remark)', kept);
    await tab.shows('.working, .running, .message:not(:last-child) .remedy', []);
  };
  const follow = async (button, question, answer) => {
    site.model.script(answer);
    await tab.button(button).click();
    await tab.shows('.message:nth-last-child(-n + 2) .text', [question, answer]);
    await tab.idle();
  };

  await end([{ text: 'A long', stop: 'max_tokens' }], [/length limit/, 'Continue'], ['A long']);
  await tab.page.reload();
  await tab.shows(ENDING, [/length limit/, 'Continue']);
  await follow('Continue', 'Continue from where you stopped.', 'story.');

  await end([{ text: 'Half', fault: 'cut' }], [/broke off/, 'Try again'], ['Half']);
  await follow('Try again', 'Tell me.', 'Whole.');
  await follow('Ask again', 'Tell me.', 'Still whole.');

  const remarked = { blocks: [{ text: 'A remark.' }, LOOKUP] };
  await end([remarked, { text: 'Step one', stop: 'refusal' }], [/declined/, 'Edit the question']);
  assert.doesNotMatch(await tab.page.locator('main').textContent(), /remark|Step one/);
  await tab.button('Edit the question').click();
  assert.equal(await tab.question.inputValue(), 'Tell me.');

  await end([LOOKUP, LOOKUP], [/narrower question/, 'Edit the question']);

  await end([{ status: 401 }], [/refused the API key.*tell your administrator, quoting \w+\.$/]);
  const [, quoted] = /quoting (\w+)/.exec(await tab.page.locator(ENDING).textContent());
  await waitFor('the log to have that id', () => site.logText().includes(quoted));
  await tab.assertAccessible();

  await tab.page.reload();
  await tab.shows(ENDING, [/No answer is stored/, 'Try again']);
  await follow('Try again', 'Tell me.', 'At last.');
});

test("an answer's warnings are shown, and again on reopening", async (t) => {
  const config = { chat: { 'history-limit': 1 } };
  const site = await startSite(t, { challenge: true, config, tables: KEPT });
  site.model.script('One.', 'Two.');
  const { conversationId } = await site.as('ann').ask('First');
  const tab = await openTab(t, site, { fragment: `#chat=${conversationId}` });
  await tab.ask('Second');
  await tab.shows(ENDING, [/did not see the start/]);
  await tab.page.reload();
  await tab.shows(ENDING, [/did not see the start/]);
});

test('a retry after Stop waits for the server to let go', async (t) => {
  const site = await startSite(t, { challenge: true, config: { chat: { heartbeat: 1 } } });
  site.model.script(heldTurn(t, 'Well').turn, 'Again.');
  const tab = await openTab(t, site);
  await tab.ask('Go');
  await tab.shows(TEXTS, ['Go', 'Well']);
  await tab.button('Stop').click();
  await tab.button('Try again').click();
  await tab.shows(TEXTS, ['Go', 'Well', 'Go', 'Again.']);
  await tab.shows(REFUSAL, []);
  // How often it was refused meanwhile depends on when the heartbeat fell.
  tab.errors = tab.errors.filter((text) => !/409/.test(text));
});

test('a stream that is cut shows as incomplete', async (t) => {
  const site = await startSite(t, { challenge: true });
  const tab = await openTab(t, site);
  site.model.script(heldTurn(t, 'The total is 10').turn);
  await tab.ask('What is the total?');
  await tab.shows(TEXTS, ['What is the total?', 'The total is 10']);
  await tab.shows('#conversations a', ['What is the total?']);
  process.kill(site.pids()[0], 'SIGKILL');
  await tab.shows(ENDING, [/connection was lost.*incomplete/, 'Try again']);
  await tab.takeError(/INCOMPLETE/);
  await tab.idle();
});

test('a question that is refused keeps its draft', async (t) => {
  const config = {
    chat: { 'max-streams-per-user': 2 },
    model: { 'context-tokens': 8000, 'max-tokens': 1000 },
  };
  const site = await startSite(t, { challenge: true, config });
  const ann = site.as('ann');
  const { turn, rest } = heldTurn(t, 'Busy');
  site.model.script(turn, turn, 'At last.');
  const streams = [await ann.open('First')];
  const tab = await openTab(t, site, { fragment: `#chat=${streams[0].conversationId}` });
  const refused = async (question, status, refusal) => {
    await tab.ask(question);
    await tab.shows(REFUSAL, refusal);
    await tab.takeError(status);
    assert.equal(await tab.question.inputValue(), question);
  };

  await refused('Second', /409/, [/still busy.*few seconds/, 'Try again']);
  streams.push(await ann.open('Another'));
  await tab.link('New chat').click();
  await tab.shows('h1', ['New chat']);
  await refused('Third', /503/, [/too many answers/, 'Try again']);
  rest.open();
  for (const stream of streams) await stream.finish();
  await refused('A\0B', /400/, [/NUL/]);
  await refused('word '.repeat(8000), /413/, [/too long.*Try with less/]);
  await tab.page.context().setOffline(true);
  await refused('Third', /DISCONNECTED/, [/could not be reached/, 'Try again']);
  await tab.page.context().setOffline(false);
  await tab.question.fill('Third, reworded');
  await tab.button('Try again').click();
  await tab.shows(TEXTS, ['Third, reworded', 'At last.']);
  await tab.shows(REFUSAL, []);
});

test('a question for a deleted conversation moves to a new one', async (t) => {
  const site = await startSite(t, { challenge: true });
  const { turn, rest } = heldTurn(t, 'Hm');
  site.model.script(turn);
  const tab = await openTab(t, site);
  await tab.ask('First');
  await tab.shows(TEXTS, ['First', 'Hm']);
  await site.db.run('DELETE FROM messages; DELETE FROM conversations');
  rest.open();
  await tab.shows(ENDING, [/was deleted/, 'Start a new chat']);
  await tab.ask('Second');
  await tab.takeError(/404/);
  await tab.page.locator('#composer .remedy').click();
  await tab.shows('h1', ['New chat']);
  assert.equal(await tab.question.inputValue(), 'Second');
});

test("the service's own faults say whom to tell", async (t) => {
  const site = await startSite(t, { challenge: true, mode: 'cgi' });
  const tab = await openTab(t, site, { user: 'eve' });
  await tab.shows('#list-status', [/carries no tenant.*tell your administrator/]);
  await tab.ask('Hello');
  await tab.shows(REFUSAL, [/carries no tenant.*If you need access/]);
  await tab.shows('#identity strong', ['eve']);
  for (let refusals = 0; refusals < 2; refusals++) await tab.takeError(/403/);

  writeFileSync(site.configPath, 'nonsense');
  await tab.ask('Hello');
  await tab.shows(REFUSAL, [/not set up correctly.*tell your administrator/]);
  await tab.takeError(/500/);

  // The page is handed the replies that a healthy test site does not give.
  const json = (code) => ({ json: { code, message: 'Not now.' } });
  const again = [/^Not now\. If it keeps happening, tell/, 'Try again'];
  for (const [status, reply, refusal] of [
    [429, json('quota-exceeded'), [/^Not now\. If you need more/]],
    [500, json('internal-error'), again],
    [503, json('unavailable'), again],
    [503, json('stitch-incomplete'), again],
    [502, { contentType: 'text/html', body: '<h1>Bad</h1>' }, [/HTTP 502/, 'Try again']],
  ]) {
    const refuse = (route) => route.fulfill({ status, ...reply });
    await tab.page.route('**/conversations', refuse, { times: 1 });
    await tab.ask('Hello');
    await tab.takeError(new RegExp(status));
    await tab.shows(REFUSAL, refusal);
  }
});

test('a step is marked as failed only if its call failed', async (t) => {
  const site = await startSite(t, { challenge: true });
  const tab = await openTab(t, site);
  const step = (summary) => [
    ['tool', { name: 'jobs', phase: 'call', summary: '{}' }],
    ['tool', { name: 'jobs', phase: 'result', summary }],
  ];
  const body = [
    ['message-accepted', {}],
    ...step('Failed jobs: 3'),
    ...step('Failed: There is no such tool.'),
    ['done', { stopReason: 'complete' }],
  ]
    .map(([event, data]) => `event: ${event}\ndata: ${JSON.stringify(data)}\n\n`)
    .join('');
  const answer = (route) => route.fulfill({ contentType: 'text/event-stream', body });
  await tab.page.route('**/conversations/*/messages', answer, { times: 1 });
  await tab.ask('How many jobs failed?');
  await tab.shows('.tool .outcome', ['Failed jobs: 3', 'Failed: There is no such tool.']);
  await tab.shows('.tool.failed .outcome', ['Failed: There is no such tool.']);
});

test('a draft outlives an expired login, for its writer alone', async (t) => {
  const lighttpd = `server.modules += ("mod_redirect")
    $REQUEST_HEADER["X-Expired"] == "yes" { url.redirect = ("" => "/login") }`;
  const site = await startSite(t, { lighttpd });
  site.model.script('Hello.', 'Welcome back.');
  site.as('bob');
  const as = (user) => signedInAs(user).extraHTTPHeaders;
  const tab = await openTab(t, site, signedInAs('ann'));
  const send = (headers) => tab.page.context().setExtraHTTPHeaders(headers);
  const expired = [/sign-in has expired\. Your question will be kept/, 'Sign in'];
  await tab.ask('First');
  await tab.shows(TEXTS, ['First', 'Hello.']);
  await tab.shows('#conversations a, #identity strong', ['First', 'ann · acme']);

  await send({ 'x-expired': 'yes' });
  await tab.ask('A long thought');
  await tab.shows(REFUSAL, expired);
  await send({});
  await tab.ask('A long\nthought');
  await tab.takeError(/401/);
  await tab.shows(REFUSAL, expired);

  await send(as('ann'));
  await Promise.all([tab.page.waitForEvent('load'), tab.button('Sign in').click()]);
  await tab.idle();
  await tab.button('Send').click();
  await tab.shows(TEXTS, ['First', 'Hello.', 'A long\nthought', 'Welcome back.']);

  await tab.link('New chat').click();
  await tab.shows('h1', ['New chat']);
  await tab.question.fill('For Ann only');
  await send({});
  await tab.page.reload();
  await tab.shows('#welcome .notice > *', [/not signed in/, 'Sign in']);
  for (let refusals = 0; refusals < 2; refusals++) await tab.takeError(/401/);
  assert.equal(await tab.question.inputValue(), 'For Ann only');
  await send(as('bob'));
  await tab.page.reload();
  await tab.shows('#identity strong', ['bob · acme']);
  assert.equal(await tab.question.inputValue(), '');
});
