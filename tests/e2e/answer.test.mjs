// The main job: a question leads to a look-up, and the answer streams back and is stored.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';

import { startClubs } from '../support/clubs.mjs';
import { ENGINES, createDatabase, needsData } from '../support/databases.mjs';
import { MODES, gate, startSite } from '../support/responder.mjs';

/** Asks with the model held after its first words, and gives the rows that the model was sent. */
async function askThroughTool(site, question, call) {
  const rest = gate();
  site.model.script(call, { text: ['Here is ', rest] });
  const ann = site.as('ann');
  const id = await ann.create();
  const stream = await ann.open(question, id);

  await stream.until(() => stream.text === 'Here is ');
  assert.deepEqual((await site.stored()).slice(-1), [['user', question]]);
  rest.open('what I found: Łódź 🦦');
  await stream.finish();

  const answer = 'Here is what I found: Łódź 🦦';
  assert.equal(stream.text, answer);
  const activity = stream.all('tool').map(({ name, phase }) => `${phase} ${name}`);
  assert.deepEqual(activity, [`call ${call.tool}`, `result ${call.tool}`]);
  assert.equal(stream.conversationId, id);
  assert.equal(stream.last.data.stopReason, 'complete');
  const userId = String(stream.events[0].data.userMessageId);
  const answerId = String(stream.last.data.assistantMessageId);
  assert.deepEqual(
    await site.db.rows(
      `SELECT id, role, content FROM messages WHERE conversation_id = ${id} ORDER BY id`,
    ),
    [
      { id: userId, role: 'user', content: question },
      { id: answerId, role: 'assistant', content: answer },
    ],
  );

  const [first, second] = site.model.requests.slice(-2);
  assert.ok(first.question.includes(question));
  assert.equal(second.toolResults[0].isError, false, second.toolResults[0].text);
  return JSON.parse(second.toolResults[0].text).rows;
}

for (const engine of ENGINES) {
  for (const mode of MODES) {
    describe(`${engine} as ${mode}`, () => {
      test('a question is answered from the rows, as it streams', async (t) => {
        const site = await startClubs(t, { engine, mode });
        const rows = await askThroughTool(site, 'Which clubs aren’t in York? 🦦', {
          tool: 'explore_clubs',
          input: { filters: { town: { _neq: 'York' } }, columns: ['id', 'name', 'town'] },
        });
        assert.deepEqual(rows, [
          { id: 1, name: 'Otters', town: 'Łódź' },
          { id: 2, name: 'Herons', town: 'Leeds' },
        ]);
      });

      test('the same holds on Chinook', needsData, async (t) => {
        const db = await createDatabase(engine);
        await db.loadChinook();
        const spell = (name) =>
          engine === 'postgresql' ? name.replace(/\B[A-Z]/g, '_$&').toLowerCase() : name;
        const explore = { 'chat-connector': 'explore' };
        const site = await startSite(t, {
          db,
          mode,
          users: { ann: { tenant: '3' } },
          tables: {
            Customer: { ...explore, 'tenant-filter': spell('SupportRepId') },
            Invoice: { ...explore, 'tenant-via': spell('CustomerId') },
            Artist: { ...explore, 'tenant-shared': 'enabled' },
          },
        });

        const artists = await askThroughTool(site, 'Do we sell Jobim?', {
          tool: `explore_${spell('Artist')}`,
          input: { filters: { [spell('Name')]: { _contains: 'jobim' } } },
        });
        assert.deepEqual(artists.map(Object.values), [[6, 'Antônio Carlos Jobim']]);

        const invoices = await askThroughTool(site, 'What are my largest invoices?', {
          tool: `explore_${spell('Invoice')}`,
          input: {
            filters: { [spell('Total')]: { _gt: 16 } },
            sort: { column: spell('Total'), direction: 'desc' },
            columns: ['InvoiceId', 'Total'].map(spell),
          },
        });
        const expected = await db.rows(
          `SELECT InvoiceId, Total FROM Invoice JOIN Customer USING (CustomerId)
           WHERE SupportRepId = 3 AND Total > 16 ORDER BY Total DESC, InvoiceId DESC`.replace(
            /\b([A-Z][a-z]+)+\b/g,
            spell,
          ),
        );
        assert.ok(expected.length > 1);
        const cells = (row) => Object.values(row).map(String);
        assert.deepEqual(invoices.map(cells), expected.map(cells));
      });
    });
  }

  test(`${engine} keeps a long question and a long answer whole`, async (t) => {
    const site = await startSite(t, { engine });
    const question = `${'Why \\ "größe" \'数量\'?\r\n'.repeat(5000)}🦦`;
    const pieces = Array.from({ length: 100 }, (_, i) => `${'🦦\n\ndata: x'.repeat(100)}${i}`);
    site.model.script({ text: pieces });
    const ann = site.as('ann');
    const stream = await ann.ask(question);
    const { messages } = await ann.read(`/conversations/${stream.conversationId}/messages`);
    assert.ok(stream.text === pieces.join(''), 'the answer streams whole');
    assert.ok(messages[0].content === question, 'the question is stored whole');
    assert.ok(messages[1].content === stream.text, 'the answer is stored whole');
  });
}

describe('how an answer ends', () => {
  test('done sums the usage of every model turn', async (t) => {
    const site = await startClubs(t);
    const usage = (n) => ({
      input_tokens: n,
      output_tokens: 2 * n,
      cache_read_input_tokens: 3 * n,
      cache_creation_input_tokens: 4 * n,
    });
    site.model.script(
      { tool: 'explore_clubs', usage: usage(100) },
      { text: 'Hi', usage: usage(1) },
    );
    const { last } = await site.as('ann').ask('Clubs?');
    assert.deepEqual(last.data.usage, {
      inputTokens: 101,
      outputTokens: 202,
      cacheReadTokens: 303,
      cacheWriteTokens: 404,
    });
  });

  test('a truncated answer is stored as it is', async (t) => {
    const site = await startSite(t);
    site.model.script({ text: 'It began with', stop: 'max_tokens' });
    const { last } = await site.as('ann').ask('Tell all.');
    assert.equal(last.data.stopReason, 'truncated');
    assert.deepEqual((await site.stored())[1], ['assistant', 'It began with']);
  });

  const failures = {
    'a refusal': [
      { text: 'Well', stop: 'refusal', category: 'cyber' },
      { code: 'refusal', refusalCategory: 'cyber' },
    ],
    'a rejected key': [
      { status: 401, error: { message: 'private words' } },
      { code: 'provider-error', retryable: false },
    ],
    'an overload after the first words': [
      { text: 'Well', fault: { type: 'overloaded_error', message: 'private words' } },
      { code: 'provider-error', retryable: true },
    ],
  };
  for (const [name, [turn, expected]] of Object.entries(failures)) {
    test(`${name} leaves only the question, and the conversation goes on`, async (t) => {
      const site = await startSite(t);
      site.model.script(turn, 'Better.');
      const ann = site.as('ann');
      const stream = await (await ann.open('First?')).finish('error');
      const { message, ...error } = stream.last.data;
      for (const [key, value] of Object.entries(expected)) assert.equal(error[key], value);
      assert.doesNotMatch(message, /private words/);
      assert.deepEqual(await site.stored(), [['user', 'First?']]);
      assert.equal((await ann.ask('Second?', stream.conversationId)).text, 'Better.');
    });
  }

  test('a conversation deleted under its answer gives not-found', async (t) => {
    const site = await startSite(t);
    const rest = gate();
    site.model.script({ text: ['Well', rest] });
    const stream = await site.as('ann').open('Still there?');
    await stream.until('delta');
    await site.db.run('DELETE FROM messages; DELETE FROM conversations');
    rest.open(', yes.');
    await stream.finish('error');
    assert.equal(stream.last.data.code, 'not-found');
    assert.deepEqual(await site.stored(), []);
  });
});
