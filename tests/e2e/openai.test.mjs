// The openai provider, against each kind of server that the stand-in imitates.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { MODES, TOOLLESS_MODES } from '../standin/openai-modes.mjs';
import { data, delta } from '../standin/openai.mjs';
import { names, startClubs } from '../support/clubs.mjs';
import { createDatabase } from '../support/databases.mjs';
import { gif, png } from '../support/images.mjs';
import { createSite, gate, startSite, within } from '../support/responder.mjs';

const AT_ONCE = { 'retry-after-ms': '0' };
const DONE = 'data: [DONE]\n\n';

const club = (id) => ({ tool: 'explore_clubs', input: { filters: { id: { _eq: id } } } });
const thrice = (turn) => [turn, turn, turn];
const codes = (stream) => (stream.last.data.warnings ?? []).map(({ code }) => code);
const replayedCalls = ({ body }) => body.messages.findLast((each) => each.tool_calls).tool_calls;

/** A turn of these items of tool_calls, one to a delta. */
function fragments(...items) {
  const deltas = items.map((item) => delta({ tool_calls: [item] }));
  return { raw: [...deltas, delta({}, 'tool_calls'), DONE] };
}

async function start(t, mode, { model = {}, contextTokens, launch = startClubs, ...rest } = {}) {
  const standin = { mode, contextTokens };
  const site = await launch(t, { provider: 'openai', standin, config: { model }, ...rest });
  const ann = site.as('ann');

  // Asks in a new conversation, with exactly these turns to be used up.
  async function play(ending, turns) {
    const before = site.model.requests.length;
    site.model.script(...turns);
    const stream = await (await ann.open('Which clubs?')).finish(ending);
    const requests = site.model.requests.slice(before);
    assert.equal(requests.length, turns.length, 'the number of requests');
    return { ...stream.last.data, stream, requests };
  }

  // For a request that the stand-in itself must reject, once.
  async function rejected(question = 'Which clubs?') {
    const { last } = await (await ann.open(question)).finish('error');
    assert.equal(site.model.rejections.splice(0).length, 1);
    assert.deepEqual([last.data.code, last.data.retryable], ['provider-error', false]);
    return last.data.message;
  }
  const answer = (...turns) => play('done', turns);
  return { site, ann, rejected, answer, failure: (...turns) => play('error', turns) };
}

for (const [mode, traits] of Object.entries(MODES)) {
  test(`${mode}: thinking, parallel calls, a follow-up and an error`, async (t) => {
    const { site, ann, answer, failure } = await start(t, mode);
    const { stream, requests, usage, stopReason } = await answer(
      { blocks: [{ thinking: ['Two ', 'clubs.'] }, club(3), club(1)] },
      { blocks: [{ text: 'One more. ' }, club(2)] },
      { blocks: [{ thinking: 'Enough.' }, { text: ['Łódź ', 'wins.'] }] },
    );
    assert.deepEqual(requests[1].toolResults.map(names), [['Voles'], ['Otters']]);
    assert.deepEqual(requests[2].toolResults.map(names), [['Herons']]);
    assert.deepEqual([stream.text, stopReason], ['One more. Łódź wins.', 'complete']);
    assert.deepEqual([usage.outputTokens, codes(stream)], [traits.noUsage ? 0 : 15, []]);
    assert.doesNotMatch(requests[2].raw, /Two clubs/);
    assert.equal('authorization' in requests[0].headers, !traits.keyless && !traits.keyHeader);

    site.model.script('Yes.');
    assert.equal((await ann.ask('Sure?', stream.conversationId)).text, 'Yes.');

    // Only the body tells this from a 429 that is worth another try.
    const broke = await failure({ status: 429, error: { code: 'insufficient_quota' } });
    assert.match(broke.message, /out of credit/);
    const midway = await failure({ text: 'Well', fault: { message: 'CUDA fell over' } });
    assert.deepEqual([midway.retryable, /CUDA/.test(midway.message)], [true, false]);
    await site.logged({ event: 'request', error: midway.message });
    assert.match(site.logText(), /CUDA fell over/);
  });
}

test('a server that wants another setting has it named', async (t) => {
  for (const [mode, model, advice] of [
    ['openai', { 'max-tokens-field': undefined }, /check max-tokens-field/],
    ['openai', { 'api-key': 'not-the-right-key' }, /check api-key/],
    ['gpt-5.6', { 'reasoning-effort': undefined }, /check reasoning-effort/],
    ['gemini-vertex', { 'stream-usage': undefined }, /check stream-usage/],
    ['azure', { 'api-version': undefined }, /check name and base-url/],
    ...Object.keys(TOOLLESS_MODES).map((name) => [name, {}, /not set up to call tools/]),
  ]) {
    await t.test(`${mode}: ${advice.source}`, async (t) => {
      const { site, rejected } = await start(t, mode, { model });
      assert.match(await rejected(), advice);
      await site.logged({ code: 'provider-error' });
      assert.doesNotMatch(site.logText(), /not-the-right-key/);
    });
  }
});

for (const mode of ['openai', 'llama.cpp', 'vllm', 'vllm-old']) {
  test(`${mode}: a prompt past the window names context-tokens`, async (t) => {
    const { rejected } = await start(t, mode, { contextTokens: 2048 });
    assert.match(await rejected('word '.repeat(3000)), /too long.*context-tokens/);
  });
}

test('calls are put together however they are split', async (t) => {
  const { answer } = await start(t, 'openai');
  const name = 'explore_clubs';
  const [one, two] = [1, 2].map((id) => JSON.stringify(club(id).input));
  const part = (index, id, name, text) => ({ index, id, function: { name, arguments: text } });
  const [head, tail] = [(text) => text.slice(0, 9), (text) => text.slice(9)];
  const none = undefined;
  const splits = {
    interleaved: [
      part(0, 'a', name, head(one)),
      part(1, 'b', name, head(two)),
      part(0, null, null, tail(one)),
      part(1, '', '', tail(two)),
    ],
    'with the id and name repeated': [
      part(0, 'a', name, head(one)),
      part(0, 'a', name, tail(one)),
      part(1, 'b', name, head(two)),
      part(1, none, name, tail(two)),
    ],
    'with no index': [
      part(none, 'a', name, head(one)),
      part(none, none, none, tail(one)),
      part(none, 'b', name, head(two)),
      part(none, none, none, tail(two)),
    ],
    'under one id': [part(0, 'a', name, one), part(1, 'a', name, two)],
    'with wild indexes': [part(2 ** 53, 'a', name, one), part(-7, 'b', name, two)],
  };
  for (const [how, items] of Object.entries(splits)) {
    const { requests } = await answer(fragments(...items), 'Done.');
    assert.deepEqual(requests[1].toolResults.map(names), [['Otters'], ['Herons']], how);
  }
});

test("a model's slips go back to it in a form that the server takes", async (t) => {
  const { answer } = await start(t, 'openai');
  const look = (json) => ({ tool: 'explore_clubs', json });
  const blocks = [look(''), look('{"limit":'), look('[1]'), { tool: `explore clubs ${'é'.repeat(70)}` }];
  const { requests } = await answer({ blocks }, 'Done.');
  const [empty, cut, list, odd] = requests[1].toolResults;
  assert.equal(names(empty).length, 3);
  for (const result of [cut, list]) assert.match(result.text, /JSON.*Call the tool again/);
  assert.match(odd.text, /no such tool/);
  for (const call of replayedCalls(requests[1])) assert.equal(call.function.arguments, '{}');
});

test('each ending ends the answer as it should', async (t) => {
  const { site, ann, answer, failure } = await start(t, 'azure');
  for (const stop of ['length', 'function_call', 'MALFORMED_FUNCTION_CALL']) {
    const { stream, stopReason } = await answer({ blocks: [{ text: 'So' }, club(1)], stop });
    assert.deepEqual([stopReason, stream.text, stream.all('tool')], ['truncated', 'So', []]);
  }
  await answer({ ...club(1), stop: 'MALFORMED_FUNCTION_CALL' }, 'Second try.');

  for (const [turn, category] of [
    [{ ...club(1), stop: 'content_filter' }, 'content_filter'],
    [{ status: 400, error: { code: 'content_filter' } }, 'content_filter'],
    [{ block: { refusal: 'I cannot help with that.' } }, null],
  ]) {
    const { code, refusalCategory, stream } = await failure(turn);
    assert.deepEqual([code, refusalCategory, stream.events.length], ['refusal', category, 2]);
  }

  const hello = delta({ content: 'Hello' });
  for (const turn of [{ raw: [hello, DONE] }, { raw: [hello, delta({}, 'stop')], fault: 'cut' }]) {
    assert.equal((await answer(turn)).stopReason, 'complete');
  }
  for (const fault of ['end', 'cut']) {
    assert.match((await failure({ text: 'Hello', fault })).message, /broke off/);
  }
  const unfinished = delta({ tool_calls: [{ id: 'a', function: { name: 'explore_clubs' } }] });
  for (const rest of [[unfinished, DONE], ['data: {"choices":\n\n'], [delta({}, 'tool_calls')]]) {
    assert.match((await failure({ raw: [hello, ...rest] })).message, /could not be understood/);
  }
  assert.match((await failure({ raw: [hello, data({ error: 'gone' })] })).message, /fault of its own/);
  const many = Array.from({ length: 1001 }, (_, index) => ({ index }));
  assert.match((await failure({ raw: [delta({ tool_calls: many })] })).message, /too large/);

  const rest = gate();
  t.after(() => rest.open());
  site.model.script({ text: ['Early', rest] });
  const stream = await ann.open('Now?');
  assert.equal((await stream.until('delta')).text, 'Early');
  rest.open();
  await stream.finish();
});

test('only what may pass is retried', async (t) => {
  const { answer, failure } = await start(t, 'llama.cpp');
  const busy = (status) => ({ status, headers: AT_ONCE });
  await answer(busy(408), busy(409), 'At last.');
  assert.equal((await failure(...thrice(busy(429)))).retryable, true);
  const template = { ...busy(500), error: { message: 'Jinja Exception: No user query found.' } };
  assert.equal((await failure(template)).retryable, false);
  await failure({ status: 503, headers: { 'x-should-retry': 'false' } });
});

test('text that only looks like thinking is kept', async (t) => {
  const { answer } = await start(t, 'llama.cpp-think-tags');
  for (const text of [['<th', 'ead> is a tag'], ['<thi'], ['Use ', '<think>a</think>']]) {
    assert.equal((await answer({ text })).stream.text, text.join(''));
  }
  const unclosed = await answer({ text: '<think>On and on', stop: 'length' });
  assert.deepEqual([unclosed.stream.text, unclosed.stopReason], ['', 'truncated']);
});

test('cached tokens are counted apart', async (t) => {
  const { answer } = await start(t, 'openai');
  const usage = { prompt_tokens: 3000, prompt_tokens_details: { cached_tokens: 2800 } };
  const done = await answer({ text: 'Hi.', usage });
  const counts = { inputTokens: 200, outputTokens: 5, cacheReadTokens: 2800, cacheWriteTokens: 0 };
  assert.deepEqual([done.usage, done.warnings], [counts, undefined]);
});

test('a client that leaves ends the request', async (t) => {
  const { site, ann } = await start(t, 'ollama', { noticesHangUp: true });
  site.model.script({ text: 'Well', fault: 'stall' });
  const stream = await ann.open('Which?');
  await stream.until('delta');
  stream.leave();
  await within('the request to end', site.model.requests[0].hungUp);
});

test('images follow all the results, and a GIF is declined', async (t) => {
  const db = await createDatabase('sqlite');
  await db.run('CREATE TABLE scans (id INTEGER PRIMARY KEY, image BLOB)');
  await db.insert('scans', [png(3, 2), gif(3, 2), png(2, 3)].map((image, id) => ({ id, image })));
  const scans = { 'chat-connector': 'media', 'chat-media-column': 'image', 'chat-media-vision': 'enabled' };
  const { answer } = await start(t, 'ollama', { launch: startSite, db, tables: { scans } });
  const blocks = [0, 1, 2].map((id) => ({ tool: 'media_scans', input: { view_image_id: id } }));
  const { toolResults, body } = (await answer({ blocks }, 'Two boxes.')).requests[1];
  assert.deepEqual(toolResults.map(({ isError }) => isError), [false, true, false]);
  assert.match(toolResults[1].text, /GIF/);
  assert.deepEqual(
    body.messages.at(-1).content.flatMap((part) => part.image_url?.url ?? []),
    [png(3, 2), png(2, 3)].map((image) => `data:image/png;base64,${image.toString('base64')}`),
  );
});

test('a local server that is sent 9,000 tokens and reports 2,048', async (t) => {
  const { site, ann } = await start(t, 'ollama', { contextTokens: 2048 });
  const words = (tokens) => 'word '.repeat((tokens * 4) / 5);
  site.model.respond('A guess.');
  const [warning] = (await ann.ask(words(8400))).last.data.warnings;
  assert.equal(warning.code, 'prompt-cut');
  assert.match(warning.message, /cut the prompt: it read 2048 of about (8[89]|9[0-2])\d\d .*context-tokens/);
  const line = await site.logged({ event: 'prompt-cut', level: 'warning', 'read-tokens': 2048 });
  assert.match(line.advice, /OLLAMA_CONTEXT_LENGTH.*context-tokens/);

  assert.deepEqual(codes(await ann.ask(words(2400))), ['prompt-cut']);
  assert.deepEqual(codes(await ann.ask(words(400))), []);
  // A tokenizer that is merely thrifty, with prose or with another script, is no sign of a cut.
  site.model.script(...[5800, 2300].map((count) => ({ text: 'Sure.', usage: { prompt_tokens: count } })));
  assert.deepEqual(codes(await ann.ask(words(8400))), []);
  assert.deepEqual(codes(await ann.ask('ยอดขายรวม'.repeat(800))), []);
});

test('a small context-tokens shrinks the schema and the rows, and says so to both', async (t) => {
  const db = await createDatabase('sqlite');
  const columns = Array.from({ length: 12 }, (_, n) => `measure_${n} INTEGER`).join(', ');
  const titles = Array.from({ length: 30 }, (_, n) => `ledger_${n}`);
  await db.run(titles.map((title) => `CREATE TABLE ${title} (note TEXT, ${columns});`).join(''));
  await db.insert('ledger_0', Array(200).fill({ note: 'a note of some length '.repeat(4) }));
  const tables = Object.fromEntries(titles.map((title) => [title, { 'chat-connector': 'query' }]));
  const options = { launch: startSite, db, tables, model: { 'context-tokens': 4096 } };
  const { answer } = await start(t, 'llama.cpp', { ...options, contextTokens: 4096 - 1024 });

  const query = { tool: 'run_sql', input: { sql: 'SELECT note FROM ledger_0' } };
  const { stream, requests } = await answer(query, 'Partly.');
  assert.equal(requests[0].body.max_tokens, 1024);
  assert.match(requests[0].system, /this is an index/);
  const seen = JSON.parse(requests[1].toolResults[0].text);
  assert.ok(seen.rows.length > 0);
  assert.match(seen.note, /context has room for only the first/);
  assert.equal(stream.all('result')[0].rows.length, 200);
  assert.deepEqual(codes(stream), ['schema-trimmed', 'results-trimmed']);
  for (const { message } of stream.last.data.warnings) assert.match(message, /context-tokens/);
});

test('check warns of more tools than OpenAI takes', async (t) => {
  const db = await createDatabase('sqlite');
  const titles = Array.from({ length: 129 }, (_, n) => `t${n}`);
  await db.run(titles.map((title) => `CREATE TABLE ${title} (id INTEGER PRIMARY KEY);`).join(''));
  const tables = Object.fromEntries(titles.map((title) => [title, { 'chat-connector': 'explore' }]));
  const site = await createSite(t, { provider: 'openai', db, tables });
  const { status, stdout, stderr } = await site.admin('check');
  assert.equal(status, 0);
  assert.match(stdout + stderr, /129 tools, and some servers refuse more than 128/);
});
