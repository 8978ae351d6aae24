// The page's frame: its first screen, its conversations, and how it is served.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';

import { goldens, startBooks } from '../support/books.mjs';
import { PHONE, closeBrowser, heldTurn, openTab, signedInAs } from '../support/browser.mjs';
import { createDatabase } from '../support/databases.mjs';
import { MODES, startSite, waitFor, within } from '../support/responder.mjs';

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

for (const mode of MODES) {
  test(`${mode}: an answer streams in, and reads the same after a reload`, async (t) => {
    const site = await startClubs(t, { mode, mount: '/tools/chat' });
    const { turn, rest } = heldTurn(t, 'There are two: ');
    site.model.script({ blocks: [{ text: 'Let me look.' }, LOOKUP] }, turn);
    const tab = await openTab(t, site);
    await tab.shows('#identity strong', ['ann · acme']);
    await tab.shows('#tables dt, #tables dd', ['clubs', 'Swimming clubs.']);

    await tab.ask('Which clubs are there?');
    await tab.shows(TEXTS, ['Which clubs are there?', 'There are two:']);
    await tab.shows('.steps li', [/^Let me look/, /^Looking up clubs 2 rows/]);
    await tab.shows('.tool code', []);
    await tab.page.locator('.tool summary').press('Enter');
    await tab.shows('.tool code', ['explore_clubs {"limit":5}']);
    await tab.shows(TITLES, ['Which clubs are there?']);
    await tab.shows('#welcome', []);
    assert.equal(await tab.question.inputValue(), '');
    assert.equal((await site.stored()).length, 1);

    rest.open('Łódź 🦦\nand Leeds.');
    const texts = ['Which clubs are there?', 'There are two: Łódź 🦦\nand Leeds.'];
    await tab.idle();
    await tab.shows(TEXTS, texts);
    await tab.shows(NOTICE, []);
    await tab.shows('#announcer', [texts[1]]);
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
  await tab.button('Skip to the question box').press('Enter');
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

const QUESTIONS = Array.from({ length: 8 }, (_, i) => `Invoices over ${i}`);
const GOLDEN = goldens(
  Object.fromEntries(
    QUESTIONS.map((text, i) => [text, `SELECT COUNT(*) AS n FROM invoices WHERE total > ${i}`]),
  ),
);

test('the first screen offers the golden questions, and asking one keeps the draft', async (t) => {
  const config = { model: { name: 'claude-opus-5-6' } };
  const site = await startBooks(t, { connection: GOLDEN, config, challenge: true });
  site.model.script('Four.');
  const tab = await openTab(t, site, { user: 'fay' });
  await tab.shows('#identity :is(strong, .model)', ['fay · acme', 'Model: claude-opus-5-6']);
  await tab.shows('#welcome section p, #tables dt', ['The books of a league.', 'clubs', 'invoices']);
  await tab.shows('#suggestions button', QUESTIONS.slice(0, 6));
  await tab.assertAccessible();
  await tab.question.fill('Half a thought');
  await tab.button('Show all 8 questions').click();
  await tab.shows('#suggestions button', QUESTIONS);
  await tab.page.keyboard.press('Enter');
  await tab.shows(TEXTS, [QUESTIONS[6], 'Four.']);
  await tab.shows('textarea:focus', ['']);
  assert.equal(await tab.question.inputValue(), 'Half a thought');
});

test('with no model, a phone says so and answers a golden question', async (t) => {
  const config = { model: { provider: 'golden' } };
  const site = await startBooks(t, { connection: GOLDEN, config, challenge: true });
  const tab = await openTab(t, site, { ...PHONE, colorScheme: 'dark' });
  await tab.shows('#welcome-identity', ['Signed in as ann · acme. No model in use.']);
  await tab.shows('#welcome-text', [/only the prepared questions/]);
  await tab.assertAccessible();
  await tab.button(QUESTIONS[0]).tap();
  await tab.shows(TEXTS, [QUESTIONS[0], /\b4\b/]);
  assert.deepEqual(site.model.requests, []);
});

test('the first load is small, from one origin, and kept by the browser', async (t) => {
  const site = await startClubs(t);
  const tab = await openTab(t, site, signedInAs('ann'));
  const loaded = async () => {
    await tab.shows('#tables dt, #list-status', ['No conversations yet.', 'clubs']);
    return tab.page.evaluate(() => {
      const entries = ['navigation', 'resource'].flatMap((it) => performance.getEntriesByType(it));
      return entries.map((entry) => entry.toJSON());
    });
  };
  const isAsset = ({ name }) => /\/assets\/[\d-]+\/[\w-]+\.(js|css)$/.test(name);
  const first = await loaded();
  const bytes = first.reduce((sum, { decodedBodySize }) => sum + decodedBodySize, 0);
  t.diagnostic(`the first load is ${bytes} bytes in ${first.length} requests`);
  assert.ok(bytes > 100_000 && bytes < 500_000, `${bytes} bytes`);
  const strays = first.filter(({ name }) => !name.startsWith(site.url) || /lib-chart/.test(name));
  assert.deepEqual(strays, []);

  await tab.page.reload();
  const sizes = (await loaded()).filter(isAsset).map(({ transferSize }) => transferSize);
  assert.deepEqual(sizes, Array(first.filter(isAsset).length).fill(0));
  assert.ok(sizes.length > 10);

  const parse = () => (document.body.innerHTML = '<b>x</b>');
  await assert.rejects(tab.page.evaluate(parse), /TrustedHTML/);
  await tab.takeError(/TrustedHTML/);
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
  await tab.shows('.busy a', ['First']);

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
  await tab.shows('#new-chat:focus', [/New chat/]);
  await tab.button('Show more').click();
  await tab.shows(TITLES, titles.slice(1));
  await tab.shows('#more', []);

  await tab.link('Chat 1').click();
  await tab.button('Rename Chat 1').click();
  await tab.page.getByLabel('Title').fill(' ');
  await tab.button('Rename').click();
  await tab.shows('dialog [role=alert]', [/title/]);
  await tab.takeError(/400/);
  await tab.assertAccessible();
  await tab.page.getByLabel('Title').fill('Budget');
  await tab.page.keyboard.press('Enter');
  await tab.shows('h1, [aria-current=page]', ['Budget', 'Budget']);
  const { conversations } = await ann.read('/conversations?limit=50');
  assert.deepEqual(
    conversations.map(({ title }) => title),
    [...titles.slice(1, -1), 'Budget'],
  );

  site.model.script('Hello.');
  await tab.link('New chat').click();
  await tab.shows('h1', ['New chat']);
  await tab.ask('Newest');
  await tab.shows(TITLES, ['Newest', ...titles.slice(1, -1), 'Budget']);
  await tab.shows('#more', []);
});

test("a link to someone else's conversation shows none of it", async (t) => {
  const site = await startClubs(t);
  site.model.script('Private.');
  const { conversationId } = await site.as('bob').ask('Mine');
  const tab = await openTab(t, site, { fragment: `#chat=${conversationId}` });
  await tab.shows(NOTICE, [/deleted, or is not yours/]);
  await tab.takeError(/404/);
  await tab.shows(`${TEXTS}, ${TITLES}, #send:enabled`, []);
  await tab.button('Start a new chat').click();
  await tab.shows('h1, #welcome h2', ['New chat', 'Ask about your data']);
});

test('a long conversation loads whole, at its end, in local time, and is not redrawn', async (t) => {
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

  await tab.page.evaluate(() => {
    window.changes = [];
    const observer = new MutationObserver((records) => window.changes.push(...records));
    const everything = { subtree: true, childList: true, attributes: true, characterData: true };
    observer.observe(document.querySelector('#transcript'), everything);
  });
  const { turn, rest } = heldTurn(t, 'Line\n\n'.repeat(50));
  site.model.script(turn);
  await tab.ask('More');
  await tab.shows('.assistant:last-child .text', [/^Line/]);
  await waitFor('the answer to be followed', async () => (await gap()) < 2);
  await scroller.press('Home');
  await waitFor('the top', () => scroller.evaluate((box) => box.scrollTop === 0));
  rest.open('Line\n\n'.repeat(50));
  await tab.idle();
  assert.equal(await scroller.evaluate((box) => box.scrollTop), 0);
  await tab.button('Latest').click();
  await waitFor('the end again', async () => (await gap()) < 2);
  await tab.shows('#latest', []);

  const changes = await tab.page.evaluate(() => {
    const answer = document.querySelector('.message:last-child');
    const elsewhere = window.changes.filter(({ target }) => !answer.contains(target));
    return {
      elsewhere: elsewhere.map(({ addedNodes }) => [...addedNodes].map((node) => node.className)),
      removed: window.changes.flatMap(({ removedNodes }) => [...removedNodes]).length,
      paragraphs: answer.querySelectorAll('.text p').length,
    };
  });
  const turnAdded = ['message user', 'message assistant'];
  assert.deepEqual(changes, { elsewhere: [turnAdded], removed: 0, paragraphs: 100 });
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
  await tab.page.locator('.tool summary').click();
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
  await tab.button('Conversations').press('Enter');
  await tab.shows(TITLES, [/^W/]);
  await tab.assertAccessible();
  await tab.page.keyboard.press('Escape');
  await tab.shows(TITLES, []);
  assert.equal(await tab.page.locator('#menu:focus').count(), 1);
  await tab.button('Conversations').tap();
  await tab.page.locator(TITLES).tap();
  await tab.shows(TEXTS, [word, word]);
  await tab.shows(TITLES, []);
  await tab.assertFits();
  await tab.link('New chat').tap();
  await tab.shows('h1', ['New chat']);
});
