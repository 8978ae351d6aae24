// The server asks what an ambiguous synonym means, before the model can guess.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { offered, startBooks } from '../support/books.mjs';

const REVENUES = ['net_revenue', 'gross_revenue'];
const AREAS = ['clubs.town', 'clubs.county'];

/** Sends the messages in one new conversation, and gives what each was answered with. */
async function converse(client, ...messages) {
  const id = await client.create();
  const outcomes = [];
  for (const message of messages) {
    const answer = await client.ask(message, id);
    outcomes.push(offered(answer) ?? answer.text);
  }
  return outcomes;
}

/** The texts of the model's last request, without the opening note of the date. */
const lastHeard = (site) =>
  site.model.requests
    .at(-1)
    .body.messages.flatMap(({ content }) => content.map(({ text }) => text))
    .slice(1);

for (const artifacts of ['artifacts', undefined]) {
  test(`asks once, ${artifacts ? 'with' : 'without'} chat-artifacts`, async (t) => {
    const tables = { messages: { 'chat-artifacts': artifacts } };
    const site = await startBooks(t, { mode: 'cgi', tables });
    site.model.respond('Here.');
    const ann = site.as('ann');
    const asked = await ann.ask('Revenue by period?');
    const question = 'What do you mean by "revenue": net_revenue or gross_revenue?';
    const options = [
      { label: 'net_revenue', description: 'Without tax.' },
      { label: 'gross_revenue', description: 'With tax.' },
    ];
    assert.deepEqual(asked.all('clarification'), [{ question, options }]);
    assert.equal(site.model.requests.length, 0);
    const id = asked.conversationId;
    const { messages } = await ann.read(`/conversations/${id}/messages`);
    assert.deepEqual(
      messages.map(({ content }) => content),
      ['Revenue by period?', question],
    );
    assert.equal(JSON.stringify(messages[1].artifacts ?? '').includes('With tax.'), !!artifacts);

    assert.equal((await ann.ask('net_revenue', id)).text, 'Here.');
    const heard = lastHeard(site);
    assert.deepEqual([heard[0], heard.at(-1)], ['Revenue by period?', 'net_revenue']);
    assert.equal(heard.at(-2), question);
    assert.equal((await ann.ask('And revenue by club?', id)).text, 'Here.');
    assert.deepEqual(offered(await ann.ask('Revenue by club?')), REVENUES, 'a new conversation');
  });
}

test('asks only when neither the question nor the conversation has settled it', async (t) => {
  const site = await startBooks(t);
  site.model.respond('Here.');
  const cases = [
    [['REVENUES, please!'], [REVENUES]],
    [['Net revenue by period'], ['Here.']],
    [['Revenue by period, and I mean gross_revenue'], ['Here.']],
    [['Revenue by period, as in takings'], ['Here.']],
    [['Revenue: net revenue beside gross revenue'], ['Here.']],
    [['Revenue per invoice'], ['Here.']],
    [['Prerevenue teams by city'], ['Here.']],
    [['gross_revenue'], ['Here.']],
    [['Total net revenue', 'Revenue by club'], ['Here.', 'Here.']],
    [['Net revenue and gross revenue', 'Revenue by club'], ['Here.', REVENUES]],
    [['Revenue?', 'Never mind', 'Revenue?'], [REVENUES, 'Here.', 'Here.']],
    [['Revenue?', 'Clubs by area'], [REVENUES, AREAS]],
    [['What do you mean by "area": no idea', 'clubs.town'], [AREAS, 'Here.']],
    [['Revenue by area', 'net_revenue', 'clubs.county'], [REVENUES, AREAS, 'Here.']],
    [['Areas by revenue', 'county', 'I mean the net one'], [AREAS, REVENUES, 'Here.']],
    [['Revenue by area', 'Net revenue by period'], [REVENUES, 'Here.']],
  ];
  for (const [messages, expected] of cases) {
    assert.deepEqual(await converse(site.as('ann'), ...messages), expected, messages.join(' / '));
  }
});

test('a meaning that the caller cannot see is no doubt', async (t) => {
  const site = await startBooks(t);
  site.model.respond('Here.');
  assert.deepEqual(await converse(site.as('ann'), 'Earnings?'), ['Here.']);
  assert.deepEqual(await converse(site.as('fay'), 'Earnings?'), [['net_revenue', 'margin']]);
});

test('past history-limit it neither asks again nor leaves the model to guess', async (t) => {
  const site = await startBooks(t, { config: { chat: { 'history-limit': 1 } } });
  site.model.respond('Here.');
  const ann = site.as('ann');
  const { conversationId: id } = await ann.ask('Revenue by area');
  await ann.ask('gross_revenue', id);
  await ann.ask('clubs.town', id);
  assert.match(lastHeard(site)[0], /"gross_revenue by clubs.town"/);
  assert.equal(lastHeard(site)[1], 'clubs.town');

  const [{ created_at }] = await site.db.rows('SELECT max(created_at) AS created_at FROM messages');
  const chatter = (_, n) => ({
    conversation_id: id,
    role: n % 2 ? 'assistant' : 'user',
    content: n === 1100 ? 'Now net revenue' : 'Hello',
    created_at,
  });
  await site.db.insert('messages', Array.from({ length: 1200 }, chatter));
  assert.equal((await ann.ask('Revenue in each area', id)).text, 'Here.');
  assert.match(lastHeard(site)[0], /"net_revenue in each clubs.town"/);
});

test('a choice whose answer failed can be sent again', async (t) => {
  const site = await startBooks(t, { config: { chat: { 'history-limit': 2 } } });
  site.model.script({ status: 400 }, 'Here.');
  const ann = site.as('ann');
  const { conversationId: id } = await ann.ask('Revenue by club');
  await (await ann.open('net_revenue', id)).finish('error');
  await ann.ask('net_revenue', id);
  assert.match(lastHeard(site).at(-2), /"net_revenue by club"/);
});
