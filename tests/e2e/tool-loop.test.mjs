// The loop between the model and the tools.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';

import { names, startClubs } from '../support/clubs.mjs';
import { ENGINES } from '../support/databases.mjs';
import { PROVIDERS, startSite } from '../support/responder.mjs';

const club = (id) => ({
  tool: 'explore_clubs',
  id: `toolu_${id}`,
  input: { filters: { id: { _eq: id } } },
});

function defineTests(provider) {
  test('all calls of a turn are answered together, faults among them', async (t) => {
    const site = await startClubs(t, { provider });
    const unknownTool = { tool: 'explore_secrets', id: 'toolu_tool' };
    const unknownColumn = { tool: 'explore_clubs', id: 'toolu_column', input: { columns: ['nmae'] } };
    site.model.script({ blocks: [club(3), unknownTool, unknownColumn, club(1)] }, 'Two of them.');
    const stream = await site.as('ann').ask('Which?');

    assert.equal(site.model.requests.length, 2);
    const results = site.model.requests[1].toolResults;
    assert.deepEqual(
      results.map((result) => [result.id, result.isError || names(result)]),
      [
        ['toolu_3', ['Voles']],
        ['toolu_tool', true],
        ['toolu_column', true],
        ['toolu_1', ['Otters']],
      ],
    );
    assert.match(results[1].text, /no such tool/);
    assert.match(results[2].text, /nmae/);
    for (const phase of ['call', 'result']) {
      const events = stream.all('tool').filter((event) => event.phase === phase);
      assert.equal(events.length, 4);
      for (const { summary } of events) assert.match(summary, /\S/);
    }
  });

  test('text before a call is streamed, and only the last turn is stored', async (t) => {
    const site = await startClubs(t, { provider });
    site.model.script(
      { blocks: [{ text: 'First look.' }, club(1)] },
      { blocks: [{ text: 'Second look.' }, club(2)] },
      'Otters and Herons.',
    );
    const stream = await site.as('ann').ask('Which?');
    const kinds = stream.events.map(({ event }) => event).join(' ');
    assert.match(kinds, /^message-accepted( delta)+( tool tool( delta)+){2} done$/);
    assert.match(stream.text, /^First look\.\s*Second look\.\s*Otters and Herons\.$/);
    assert.deepEqual(await site.stored(), [
      ['user', 'Which?'],
      ['assistant', 'Otters and Herons.'],
    ]);
  });

  for (const engine of ENGINES) {
    test(`a fault in ${engine} reaches the model in our words`, async (t) => {
      const site = await startClubs(t, { provider, engine });
      const ann = site.as('ann');
      await ann.read('/conversations');
      await site.db.run('DROP VIEW endless; DROP TABLE clubs');
      const result = await site.call(ann, 'explore_clubs');
      assert.ok(result.isError);
      assert.doesNotMatch(result.text, /no such table|relation|doesn't exist|42[SP]0|ODBC|SELECT/);
    });
  }

  for (const cap of [undefined, 3]) {
    const turns = cap ?? 8;
    test(`the loop has ${turns} model turns, and no more`, async (t) => {
      const site = await startClubs(t, { provider, config: { chat: { 'max-tool-iterations': cap } } });
      const ann = site.as('ann');
      site.model.respond({ tool: 'explore_clubs' });
      const stream = await (await ann.open('For ever?')).finish('error');
      assert.equal(stream.last.data.code, 'tool-loop-limit');
      assert.equal(site.model.requests.length, turns);
      assert.deepEqual(await site.stored(), [['user', 'For ever?']]);

      site.model.script(...Array(turns - 1).fill({ tool: 'explore_clubs' }), 'Just in time.');
      assert.equal((await ann.ask('And now?', stream.conversationId)).text, 'Just in time.');
    });
  }

  test('with no connector, the model gets no tools', async (t) => {
    const site = await startSite(t, { provider });
    site.model.script('Just talk.');
    await site.as('ann').ask('What can you do?');
    assert.deepEqual(site.model.requests[0].body.tools ?? [], []);
  });

  test('the tools and system text are the same for every caller and process', async (t) => {
    const config = { chat: { 'system-prompt': "Answer in Norwegian, and don't guess." } };
    const site = await startClubs(t, { provider, config });
    site.model.respond('Ja.');
    await site.as('ann').ask('One?');
    await (await site.addServer({ mode: 'cgi' })).as('zoe').ask('Two?');
    const [first, second] = site.model.requests.map(({ body, system }) =>
      JSON.stringify([body.tools, system]),
    );
    assert.equal(first, second);
    assert.ok(first.includes(config.chat['system-prompt']));
    assert.match(JSON.stringify(site.model.requests[0].body.messages), /\b20\d\d-\d\d-\d\d\b/);
  });
}

for (const provider of PROVIDERS) describe(provider, () => defineTests(provider));

test('an empty, signed thinking block goes back in place and stays off the stream', async (t) => {
  const site = await startClubs(t);
  site.model.script(
    { blocks: [{ thinking: '' }, club(1)] },
    { blocks: [{ thinking: 'Musing.' }, { text: 'Otters.' }] },
  );
  const stream = await site.as('ann').ask('Which?');
  const [thinking, call] = site.model.requests[1].body.messages.at(-2).content;
  assert.deepEqual([thinking.type, thinking.thinking, call.id], ['thinking', '', 'toolu_1']);
  assert.equal(stream.text, 'Otters.');
});

test('a model that only ever pauses meets the same cap', async (t) => {
  const site = await startClubs(t, { config: { chat: { 'max-tool-iterations': 3 } } });
  site.model.respond({ text: 'Hold on.', stop: 'pause_turn' });
  const stream = await (await site.as('ann').open('Ready?')).finish('error');
  assert.equal(stream.last.data.code, 'tool-loop-limit');
  assert.equal(site.model.requests.length, 3);
});
