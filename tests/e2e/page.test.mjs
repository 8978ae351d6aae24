import assert from 'node:assert/strict';
import { after, test } from 'node:test';

import { PHONE, closeBrowser, openTab } from '../support/browser.mjs';
import { createDatabase } from '../support/databases.mjs';
import { MODES, gate, startSite, waitFor, within } from '../support/responder.mjs';

after(closeBrowser);

const TEXTS = '.message .text';
const TITLES = '#conversations a';
const NOTICE = '#transcript .notice';
const LOOKUP = { tool: 'explore_clubs', input: { limit: 5 } };

async function startClubs(t, { description = 'Swimming clubs.', ...options } = {}) {
  const db = await createDatabase('sqlite');
  await db.run(`CREATE TABLE clubs (id ${db.types.key}, name VARCHAR(40))`);
  await db.insert('clubs', [{ name: 'Otters' }, { name: 'Herons' }]);
  const tables = { clubs: { 'chat-connector': 'explore', description } };
  return startSite(t, { db, tables, challenge: true, ...options });
}

/** A turn that writes `first` and then waits for `rest.open(text)`. */
function heldTurn(t, first) {
  const rest = gate();
  t.after(() => rest.open());
  return { turn: { text: [first, rest] }, rest };
}

for (const mode of MODES) {
  test(`${mode}: an answer streams in, and reads the same after a reload`, async (t) => {
    const site = await startClubs(t, { mode, mount: '/tools/chat' });
    const { turn, rest } = heldTurn(t, 'There are two: ');
    site.model.script({ blocks: [{ text: 'Let me look.' }, LOOKUP] }, turn);
    const tab = await openTab(t, site);
    await tab.shows('#identity strong', ['ann · acme']);
    await tab.shows('#tables dt, #tables dd', ['clubs', 'Swimming clubs.']);

    await tab.ask('Which clubs are there?');
    await tab.shows(TEXTS, ['Which clubs are there?', 'There are two: ']);
    await tab.shows('.steps li', ['Let me look.', 'explore_clubs 2 rows {"limit":5}']);
    await tab.shows(TITLES, ['Which clubs are there?']);
    await tab.shows('#welcome', []);
    assert.equal(await tab.question.inputValue(), '');
    assert.equal((await site.stored()).length, 1);

    rest.open('Łódź 🦦\nand Leeds.');
    const texts = ['Which clubs are there?', 'There are two: Łódź 🦦\nand Leeds.'];
    await tab.idle();
    await tab.shows(TEXTS, texts);
    await tab.shows(NOTICE, []);
    await tab.page.reload();
    await tab.shows(TEXTS, texts);
    await tab.shows('[aria-current=page]', ['Which clubs are there?']);

    site.model.script('Otters.');
    await tab.ask('And the first?');
    await tab.shows(TEXTS, [...texts, 'And the first?', 'Otters.']);
  });
}

test('the keyboard writes lines, sends nothing blank, and stops an answer', async (t) => {
  const site = await startClubs(t, { mount: '', config: { chat: { heartbeat: 1 } } });
  site.model.script(heldTurn(t, 'Well').turn);
  const tab = await openTab(t, site);
  const { keyboard } = tab.page;
  await keyboard.type(' \nOne');
  await keyboard.press('Shift+Enter');
  await keyboard.type('Two\n');
  await tab.shows(TEXTS, ['One\nTwo', 'Well']);
  await keyboard.type('Not yet\n');
  await keyboard.press('Tab');
  await keyboard.press('Enter');
  await tab.shows(NOTICE, [/^You stopped this answer/]);
  await within('the model to be left', site.model.requests[0].hungUp);
  assert.equal(await tab.question.inputValue(), 'Not yet');
  assert.deepEqual(await site.stored(), [['user', 'One\nTwo']]);
});

test('a truncated answer and each kind of failure get a sentence', async (t) => {
  const site = await startClubs(t, { config: { chat: { 'max-tool-iterations': 2 } } });
  const tab = await openTab(t, site);
  const remarked = { blocks: [{ text: 'A remark.' }, LOOKUP] };
  const cases = [
    [[{ text: 'A long', stop: 'max_tokens' }], /length limit/, ['A long']],
    [[remarked, { text: 'Step one', stop: 'refusal' }], /declined/, []],
    [[{ status: 401 }], /refused the API key/, []],
    [[{ text: 'Half', fault: 'cut' }], /broke off/, ['Half']],
    [[LOOKUP, LOOKUP], /narrower question/, []],
  ];
  for (const [turns, sentence, kept] of cases) {
    site.model.script(...turns);
    await tab.ask('Tell me.');
    await tab.shows('.assistant:last-child .notice', [sentence]);
    await tab.shows('.assistant:last-child :is(.text, .remark)', kept);
    await tab.shows('.working, .running', []);
  }
});

test('a stream that is cut shows as incomplete', async (t) => {
  const site = await startClubs(t, { mode: 'cgi' });
  const tab = await openTab(t, site);
  await tab.shows('#list-status', ['No conversations yet.']);
  site.model.script(heldTurn(t, 'The total is 10').turn);
  await tab.ask('What is the total?');
  await tab.shows(TEXTS, ['What is the total?', 'The total is 10']);
  await tab.shows(TITLES, ['What is the total?']);
  const isAlive = (pid) => {
    try {
      return process.kill(pid, 0);
    } catch {
      return false;
    }
  };
  const answering = await waitFor('one responder to be left', () => {
    const alive = site.pids().filter(isAlive);
    return alive.length === 1 && alive[0];
  });
  process.kill(answering, 'SIGKILL');
  await tab.shows(NOTICE, [/connection was lost.*incomplete/]);
  await tab.idle();
});

test('a question that is refused keeps its draft', async (t) => {
  const site = await startClubs(t);
  const { turn, rest } = heldTurn(t, 'Busy');
  site.model.script(turn, 'At last.');
  const elsewhere = await site.as('ann').open('First');
  const tab = await openTab(t, site, { fragment: `#chat=${elsewhere.conversationId}` });

  await tab.ask('Second');
  await tab.shows('[role=alert]', [/still busy.*few seconds/]);
  await tab.takeError(/409/);
  await tab.page.context().setOffline(true);
  await tab.button('Send').click();
  await tab.shows('[role=alert]', [/could not be reached/]);
  await tab.takeError(/DISCONNECTED/);
  await tab.shows(TEXTS, ['First']);

  await tab.page.context().setOffline(false);
  rest.open();
  await elsewhere.finish();
  await tab.button('Send').click();
  await tab.shows('.message:nth-last-child(-n + 2) .text', ['Second', 'At last.']);
  await tab.shows('[role=alert]', []);
});

test('a visitor who is not signed in is told so', async (t) => {
  const tab = await openTab(t, await startClubs(t, { challenge: false }));
  await tab.shows('#welcome-text', [/not signed in/]);
  await tab.ask('Hello');
  await tab.shows('[role=alert]', [/not signed in/]);
  assert.equal(await tab.question.inputValue(), 'Hello');
  for (let refusals = 0; refusals < 3; refusals++) await tab.takeError(/401/);
});

test('an answer and a draft outlive a visit to another conversation', async (t) => {
  const site = await startClubs(t);
  const { turn, rest } = heldTurn(t, 'Slow');
  site.model.script(turn, 'Quick answer');
  const tab = await openTab(t, site);
  await tab.ask('First');
  await tab.shows(TEXTS, ['First', 'Slow']);
  await tab.question.fill('A follow-up');

  await tab.link('New chat').click();
  await tab.shows('h1', ['New chat']);
  assert.equal(await tab.question.inputValue(), '');
  await tab.ask('Second');
  await tab.shows(TEXTS, ['Second', 'Quick answer']);
  await tab.shows(TITLES, ['Second', 'First']);

  await tab.page.goBack();
  await tab.shows(TEXTS, ['First', 'Slow']);
  rest.open(' answer');
  await tab.shows(TEXTS, ['First', 'Slow answer']);
  assert.equal(await tab.question.inputValue(), 'A follow-up');
});

test('conversations are paged, renamed and deleted', async (t) => {
  const site = await startClubs(t);
  const ann = site.as('ann');
  const titles = Array.from({ length: 33 }, (_, i) => `Chat ${33 - i}`);
  const rows = titles.map((title) => ({ title, tenant_id: 'acme', owner: 'ann' }));
  await site.db.insert('conversations', rows.reverse());
  const tab = await openTab(t, site);
  await tab.shows(TITLES, titles.slice(0, 30));

  await tab.link('Chat 33').click();
  await tab.button('Delete Chat 33').click();
  await tab.page.keyboard.press('Escape');
  assert.equal(await site.db.count('conversations'), 33);
  await tab.button('Delete Chat 33').click();
  await tab.button('Delete').click();
  await tab.shows('h1', ['New chat']);
  await tab.button('Show more').click();
  await tab.shows(TITLES, titles.slice(1));
  await tab.shows('#more', []);

  await tab.link('Chat 1').click();
  await tab.button('Rename Chat 1').click();
  await tab.page.getByLabel('Title').fill(' ');
  await tab.button('Rename').click();
  await tab.shows('dialog [role=alert]', [/title/]);
  await tab.takeError(/400/);
  await tab.page.getByLabel('Title').fill('Budget');
  await tab.page.keyboard.press('Enter');
  await tab.shows('h1, [aria-current=page]', ['Budget', 'Budget']);
  const { conversations } = await ann.read('/conversations?limit=50');
  assert.deepEqual(
    conversations.map(({ title }) => title),
    [...titles.slice(1, -1), 'Budget'],
  );
});

test("a link to someone else's conversation shows none of it", async (t) => {
  const site = await startClubs(t);
  site.model.script('Private.');
  const { conversationId } = await site.as('bob').ask('Mine');
  const tab = await openTab(t, site, { fragment: `#chat=${conversationId}` });
  await tab.shows(NOTICE, [/deleted, or is not yours/]);
  await tab.takeError(/404/);
  await tab.shows(`${TEXTS}, ${TITLES}, #send:enabled`, []);
});

test('a long conversation loads whole, at its end, in local time', async (t) => {
  const site = await startClubs(t);
  const id = await site.as('ann').create('Long');
  const messages = Array.from({ length: 230 }, (_, i) => ({
    conversation_id: id,
    role: i % 2 ? 'assistant' : 'user',
    content: `Message ${i}`,
    created_at: '2025-03-30 02:30:00.123456',
  }));
  await site.db.insert('messages', messages);
  const place = { locale: 'en-GB', timezoneId: 'America/Denver' };
  const tab = await openTab(t, site, { fragment: `#chat=${id}`, ...place });
  await tab.shows(
    TEXTS,
    messages.map(({ content }) => content),
  );
  await tab.shows('.message:last-child time', ['29 Mar 2025, 20:30']);

  const scroller = tab.page.locator('#scroller');
  const gap = () => scroller.evaluate((box) => box.scrollHeight - box.scrollTop - box.clientHeight);
  await waitFor('the end to be in view', async () => (await gap()) < 2);

  const { turn, rest } = heldTurn(t, 'Line\n'.repeat(50));
  site.model.script(turn);
  await tab.ask('More');
  await tab.shows('.assistant:last-child .text', [/^Line/]);
  await waitFor('the answer to be followed', async () => (await gap()) < 2);
  await scroller.press('Home');
  await waitFor('the top', () => scroller.evaluate((box) => box.scrollTop === 0));
  rest.open('Line\n'.repeat(50));
  await tab.idle();
  assert.equal(await scroller.evaluate((box) => box.scrollTop), 0);
});

test('markup from the user, the model and the configuration stays text', async (t) => {
  const markup = '<img src=probe><b>x</b> ![](probe) &amp;';
  const site = await startClubs(t, { description: markup });
  const call = { tool: 'explore_clubs', input: { columns: [markup] } };
  site.model.script({ blocks: [{ text: markup }, call] }, markup);
  const tab = await openTab(t, site);
  const assertInert = async () => {
    assert.equal(await tab.page.locator('b, img:not(.brand img)').count(), 0);
  };
  await tab.shows('#tables dd', [markup]);
  await tab.ask(markup);
  await tab.shows(`h1, ${TITLES}, .remark, ${TEXTS}`, Array(5).fill(markup));
  await tab.shows('.outcome, .tool code', [/^Failed.*<img/, /<img/]);
  await assertInert();

  await tab.idle();
  await tab.page.reload();
  await tab.shows(TEXTS, [markup, markup]);
  await tab.button(`Delete ${markup}`).click();
  await tab.shows('dialog bdi', [markup]);
  await assertInert();
});

test('on a phone the list is behind a button, and nothing spills sideways', async (t) => {
  const site = await startClubs(t);
  const word = 'W'.repeat(150);
  site.model.script(word);
  await site.as('ann').ask(word);
  const tab = await openTab(t, site, PHONE);
  await tab.shows('#tables dt', ['clubs']);
  await tab.shows(TITLES, []);
  await tab.button('Conversations').tap();
  await tab.page.locator(TITLES).tap();
  await tab.shows(TEXTS, [word, word]);
  await tab.shows(TITLES, []);
  const widths = await tab.page
    .locator('html, #scroller')
    .evaluateAll((boxes) => boxes.map((box) => box.scrollWidth));
  assert.deepEqual(widths, [PHONE.viewport.width, PHONE.viewport.width]);
});
