// The stand-in is only worth testing against if the official client can read it, and if it rejects
// what the service rejects.
import assert from 'node:assert/strict';
import { isUtf8 } from 'node:buffer';
import { once } from 'node:events';
import http from 'node:http';
import { test } from 'node:test';

import Anthropic from '@anthropic-ai/sdk';

import { hasRecordings, startModel } from '../standin/anthropic.mjs';
import { gate, within } from '../support/system.mjs';

const user = (content) => ({ role: 'user', content });
const assistant = (content) => ({ role: 'assistant', content });
const text = (words, more) => ({ type: 'text', text: words, ...more });
const call = (id, more) => ({ type: 'tool_use', id, name: 'find', input: {}, ...more });
const result = (id, more) => ({ type: 'tool_result', tool_use_id: id, content: 'ok', ...more });
const tool = (more) => ({ name: 'find', input_schema: { type: 'object' }, ...more });
const schema = (more) => ({ tools: [tool({ input_schema: { type: 'object', ...more } })] });
const image = (type, data) => ({
  type: 'image',
  source: { type: 'base64', media_type: type, data },
});
const says = (...messages) => ({ messages });
const answered = (...blocks) => says(user('Hi'), assistant([call('a')]), user(blocks));
const cached = (ttl) => text('a', { cache_control: { type: 'ephemeral', ttl } });

const BODY = { model: 'claude-opus-5-6', max_tokens: 2000, stream: true, messages: [user('Hi')] };
const PNG = 'iVBORw0KGgo=';

async function start(t, options) {
  const model = await startModel(options);
  t.after(() => model.close());
  const client = new Anthropic({ baseURL: model.url, apiKey: model.apiKey, maxRetries: 0 });
  const stream = (changes) => client.messages.stream({ ...BODY, ...changes });
  return { model, stream, ask: (changes) => stream(changes).finalMessage() };
}

// Gives the status and the chunks of the body, as they were written.
async function post(model, body, { path = '/v1/messages', ...changes } = {}) {
  const headers = {
    'x-api-key': model.apiKey,
    'anthropic-version': '2026-10-21',
    'content-type': 'application/json',
    ...changes,
  };
  const request = http.request(model.url + path, { method: 'POST', headers });
  request.end(body.constructor === Object ? JSON.stringify({ ...BODY, ...body }) : body);
  const [response] = await once(request, 'response');
  const chunks = [];
  await once(
    response.on('data', (chunk) => chunks.push(chunk)),
    'end',
  );
  return { status: response.statusCode, chunks };
}

async function assertRejected(model, pattern, body, { status = 400, ...headers } = {}) {
  const reply = await post(model, body, headers);
  assert.equal(reply.status, status, `for ${pattern}`);
  const { message } = JSON.parse(Buffer.concat(reply.chunks)).error;
  assert.match(message, pattern);
  assert.deepEqual(model.rejections.splice(0), [{ status, message }]);
}

async function assertAccepted(model, body, headers) {
  const { status } = await post(model, body, headers);
  assert.deepEqual([status, model.rejections], [200, []]);
}

test('the SDK reads every kind of block, and may send them back', async (t) => {
  const { model, ask } = await start(t);
  const input = { name: 'Größe 数量 😀 '.repeat(5), n: [1, null] };
  const blocks = [
    { thinking: ['Let me ', 'see'] },
    { redacted: true },
    { text: ['Blåbær ', '😀'] },
    { tool: 'find', id: 'a', input },
    { tool: 'find', id: 'b' },
  ];
  model.script({ blocks, usage: { output_tokens: 9, cache_read_input_tokens: 700 } }, (request) =>
    JSON.stringify([request.question, request.toolResults]),
  );
  const { content, usage, stop_reason: stop } = await ask();
  assert.deepEqual(
    content.map((block) => block.thinking ?? block.text ?? block.input ?? block.type),
    ['Let me see', 'redacted_thinking', 'Blåbær 😀', input, {}],
  );
  assert.equal(stop, 'tool_use');
  assert.deepEqual(usage, { input_tokens: 10, output_tokens: 9, cache_read_input_tokens: 700 });

  const results = [result('b', { is_error: true }), result('a', { content: [text('fine')] })];
  const next = await ask(says(user('Hi'), assistant(content), user(results)));
  assert.deepEqual(JSON.parse(next.content[0].text), [
    'Hi',
    [
      { id: 'b', text: 'ok', isError: true },
      { id: 'a', text: 'fine', isError: false },
    ],
  ]);
});

test('the SDK reads the recorded streams', { skip: !hasRecordings && 'no data' }, async (t) => {
  const { model, ask } = await start(t);
  const expected = {
    basic: ['end_turn', 'Hello there!'],
    tool_use: ['tool_use', "I'll check the current weather in Paris for you."],
    refusal: ['refusal', ''],
    incomplete_partial_json: [
      'max_tokens',
      "I'll create a comprehensive tax guide for someone with ",
    ],
  };
  for (const [recorded, [stop, start]] of Object.entries(expected)) {
    model.script({ recorded });
    const message = await ask();
    assert.deepEqual([message.stop_reason, message.content[0].text.slice(0, 55)], [stop, start]);
  }
});

test('the SDK sees a refusal, and each kind of failure', async (t) => {
  const { model, ask } = await start(t);
  model.script(
    { stop: 'refusal', category: 'bio' },
    { status: 429 },
    { text: 'a', fault: { type: 'overloaded_error', message: 'Busy' } },
    { text: 'a', fault: 'cut' },
    { text: 'a', fault: 'end' },
  );
  assert.equal((await ask()).stop_details.category, 'bio');
  await assert.rejects(ask(), Anthropic.RateLimitError);
  await assert.rejects(ask(), /overloaded_error/);
  await assert.rejects(ask(), Anthropic.APIConnectionError);
  await assert.rejects(ask(), /ended without/);
  assert.deepEqual(model.rejections, []);
});

test('a promise holds an answer open, and a client that leaves is noticed', async (t) => {
  const { model, stream } = await start(t);
  const seen = gate();
  model.script({ text: ['One, ', seen] }, { text: 'Then silence', fault: 'stall' });
  assert.equal(
    await stream()
      .once('text', () => seen.open('two'))
      .finalText(),
    'One, two',
  );

  const stalled = stream().once('text', () => stalled.abort());
  await assert.rejects(stalled.done(), Anthropic.APIUserAbortError);
  await within('the hang-up', model.requests[1].hungUp);
  assert.equal(await Promise.race([model.requests[0].hungUp, 'stayed']), 'stayed');
});

test('the stream is padded, pinged and split inside characters', async (t) => {
  const { model } = await start(t);
  model.script('数量');
  const { chunks } = await post(model, {});
  assert.ok(!chunks.every((chunk) => isUtf8(chunk)));
  assert.match(Buffer.concat(chunks).toString(), /event: ping\n[^]*数量[^]* }\n/);
});

const REJECTED = [
  [/^nonsense: Extra inputs/, { nonsense: 1 }],
  [/^max_tokens: Field required/, { max_tokens: undefined }],
  [/valid integer/, JSON.stringify(BODY).replace('2000', '16.0')],
  [/at least 1/, { max_tokens: 0 }],
  [/maximum/, { max_tokens: 64_001, model: 'claude-haiku-4-5' }],
  [/not valid JSON/, '{'],
  [/not valid UTF-8/, Buffer.from([0x22, 0xc3, 0x22])],
  [/surrogate/, says(user('\ud83d'))],
  [/^system: .* null/, { system: null }],
  [/^tools: .* null/, { tools: null }],
  [/^temperature/, { temperature: 1, model: 'claude-haiku-4-5' }],
  [/^metadata/, { metadata: { user_id: 'ann@example.org' } }],
  [/^thinking/, { thinking: { type: 'disabled' } }],
  [/^thinking/, { thinking: { type: 'enabled', budget_tokens: 1024 } }],
  [/^thinking/, { thinking: { type: 'enabled', budget_tokens: 2000 }, model: 'claude-opus-4-5' }],
  [/^thinking/, { thinking: { type: 'adaptive' }, model: 'claude-opus-4-5' }],
  [/effort/, { output_config: { effort: 'low' }, model: 'claude-haiku-4-5' }],
  [/^tool_choice/, { tools: [tool()], tool_choice: { type: 'any' } }],
  [/^tools.0.name/, { tools: [tool({ name: 'a.b' })] }],
  [/^tools.0.title: Extra/, { tools: [tool({ title: 'a' })] }],
  [/unique/, { tools: [tool(), tool()] }],
  [/additionalProperties/, { tools: [tool({ strict: true })] }],
  [/should be 'object'/, schema({ type: 'array' })],
  [/top level/, schema({ anyOf: [] })],
  [/Property keys/, schema({ properties: { $top: {} } })],
  [/Property keys/, schema({ properties: { a: { items: { properties: { größe: {} } } } } })],
  [/at least one message/, says()],
  [/non-empty content/, says(user(''))],
  [/non-empty content/, says(user([]))],
  [/must be non-empty/, says(user('Hi'), assistant([text('')]), user('Hi'))],
  [/non-whitespace/, { system: [text(' \n')] }],
  [/^messages.0.name: Extra/, says({ ...user('Hi'), name: 'ann' })],
  [/content.0.id: Extra/, says(user([text('Hi', { id: 1 })]))],
  [/citations/, says(user([text('Hi', { citations: [{}] })]))],
  [/Unexpected role/, says({ role: 'tool', content: 'a' })],
  [/top-level 'system'/, says({ role: 'system', content: 'a' }, user('Hi'))],
  [/prefill/, says(user('Hi'), assistant('Well,'))],
  [/document is not permitted/, says(assistant([{ type: 'document' }]), user('Hi'))],
  [/thinking is not permitted/, says(user([{ type: 'thinking' }]))],
  [/immediately after/, answered(text('Hi'))],
  [/immediately after/, answered(text('Hi'), result('a'))],
  [/unexpected `tool_use_id`/, answered(result('a'), result('b'))],
  [/single result/, answered(result('a'), result('a'))],
  [/is_error/, answered(result('a', { is_error: true, content: '' }))],
  [/is_error/, answered(result('a', { is_error: true, content: [image('image/png', PNG)] }))],
  [/content.0.id: String/, says(assistant([call('a.b')]), user([result('a.b')]))],
  [/content.0.input/, says(assistant([call('a', { input: '{}' })]), user([result('a')]))],
  [/ids must be unique/, says(assistant([call('a'), call('a')]), user([result('a')]))],
  [/media type/, says(user([image('image/gif', PNG)]))],
  [/base64/, says(user([image('image/png', `data:image/png;base64,${PNG}`)]))],
  [/base64/, says(user([image('image/png', '')]))],
  [/image is not permitted/, { system: [image('image/png', PNG)] }],
  [/maximum of 4/, { system: Array(4).fill(cached()), cache_control: { type: 'ephemeral' } }],
  [/must not come after/, { system: [cached('5m'), cached('1h')] }],
  [/within tool_result/, answered(result('a', { content: [cached()] }))],
  [/^prompt is too long: \d+ tokens > 5000 maximum/, says(user('word '.repeat(5000)))],
  [/x-api-key/, {}, { status: 401, 'x-api-key': 'wrong' }],
  [/^model/, { model: 'claude-3-7-sonnet-20250219' }, { status: 404 }],
  [/Not found/, {}, { status: 404, path: '/messages' }],
  [/maximum size/, Buffer.alloc(33 * 1024 * 1024), { status: 413 }],
  [/anthropic-version/, {}, { 'anthropic-version': '2024-01-01' }],
  [/anthropic-beta/, {}, { 'anthropic-beta': 'unheard-of' }],
  [/content-type/, {}, { 'content-type': 'text/plain' }],
  [/no turn is scripted/, {}],
];

test('it rejects what the service rejects', async (t) => {
  const { model } = await start(t, { contextTokens: 5000 });
  for (const row of REJECTED) await assertRejected(model, ...row);
});

test('it accepts what the service accepts', async (t) => {
  const { model } = await start(t);
  model.script({ text: 'So far', stop: 'pause_turn' });
  model.respond('Fine.');
  await assertAccepted(model, { system: '' }, { 'anthropic-version': '2023-06-01' });
  await assertAccepted(model, says(user('Hi'), assistant('So far')));
  await assertAccepted(model, says(assistant('a'), user('b'), user('c')));
  await assertAccepted(model, { ...says(user('Hi'), assistant('a')), model: 'claude-haiku-4-5' });
  await assertAccepted(model, answered(result('a', { content: '' }), image('image/png', PNG)));
  await assertAccepted(model, schema({ properties: { properties: { anyOf: [{}] } } }));
});

test('thinking must come back as it was sent, after the same prefix', async (t) => {
  const { model, ask } = await start(t);
  const messages = [user('Hi')];
  for (const id of ['a', 'b', 'c']) {
    model.script({ blocks: [{ thinking: '' }, { tool: 'find', id }] });
    messages.push(assistant((await ask({ messages })).content), user([result(id)]));
  }
  model.respond('Fine.');
  const changed = (change) => {
    const copy = JSON.parse(JSON.stringify(messages));
    change(copy, copy[1].content);
    return { messages: copy };
  };
  const withoutFirst = changed((all, first) => first.shift());
  const redacted = { type: 'redacted_thinking', data: 'invented' };
  const unbound = /bound to a different conversation/;

  await assertAccepted(
    model,
    changed((all) => (all[0].content = [{ ...cached(), text: 'Hi' }])),
  );
  await assertAccepted(
    model,
    changed((all, first) => delete first[1].caller),
  );
  await assertAccepted(model, says(...withoutFirst.messages, assistant('So.'), user('And?')));
  const rows = [
    [/dropped within a tool loop/, withoutFirst],
    [/Invalid `signature`/, changed((all, first) => (first[0].signature += 'A'))],
    [/Invalid `signature`/, changed((all, first) => (first[0].thinking = 'other'))],
    [/signature: Field required/, changed((all, first) => delete first[0].signature)],
    [/Invalid `data`/, changed((all, first) => first.unshift(redacted))],
    [/cache_control: Extra/, changed((all, first) => (first[0].cache_control = {}))],
    [/final block/, changed((all, first) => first.reverse())],
    [/merged/, changed((all, first) => first.splice(1, 0, all[3].content.shift()))],
    [unbound, changed((all) => all[3].content.shift())],
    [unbound, changed((all) => (all[2].content[0].content = 'shorter'))],
    [unbound, { messages, system: 'Today is Friday.' }],
    [unbound, { messages, tools: [tool()] }],
  ];
  for (const row of rows) await assertRejected(model, ...row);
  await assertAccepted(model, withoutFirst);
});
