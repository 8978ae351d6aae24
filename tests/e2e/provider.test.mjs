// The Anthropic provider, seen from both sides: by a client of the responder, and by the stand-in.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { event } from '../standin/anthropic-events.mjs';
import { hasRecordings, startModel } from '../standin/anthropic.mjs';
import { makeCertificate } from '../support/certificates.mjs';
import { createDatabase } from '../support/databases.mjs';
import { gate, startSite, waitFor, within } from '../support/responder.mjs';
import { freePort } from '../support/system.mjs';

const LOOK = { tool: 'explore_clubs', input: { limit: 1 } };
const AT_ONCE = { 'retry-after-ms': '0' };
const UNBOUND = {
  status: 400,
  error: { message: 'messages.2.content.0: The block is bound to a different conversation.' },
};

async function start(t, { model = {}, ...options } = {}) {
  const db = await createDatabase('sqlite');
  await db.run(`CREATE TABLE clubs (id ${db.types.key}, tenant_id TEXT, name TEXT)`);
  await db.insert('clubs', [{ tenant_id: 'acme', name: 'Otters' }]);
  const tables = { clubs: { 'chat-connector': 'explore', 'tenant-filter': 'tenant_id' } };
  const site = await startSite(t, { db, tables, config: { model }, ...options });
  const ann = site.as('ann');

  // Asks in a new conversation, with exactly these turns to be used up.
  async function play(ending, turns) {
    const before = site.model.requests.length;
    site.model.script(...turns);
    const stream = await (await ann.open('Which clubs?')).finish(ending);
    const requests = site.model.requests.slice(before);
    assert.equal(requests.length, turns.length, 'the number of requests');
    const { messages } = await ann.read(`/conversations/${stream.conversationId}/messages`);
    const stored = messages.map(({ content }) => content);
    assert.deepEqual([stored[0], stored.length], ['Which clubs?', ending === 'done' ? 2 : 1]);
    return { ...stream.last.data, stream, requests, stored: stored[1] };
  }
  return {
    site,
    ann,
    answer: (...turns) => play('done', turns),
    failure: (...turns) => play('error', turns),
  };
}

function assertFault({ code, message, retryable }, pattern, expectRetryable) {
  assert.match(message, pattern);
  assert.deepEqual([code, retryable], ['provider-error', expectRetryable], message);
}

const thrice = (turn) => [turn, turn, turn];
const replies = ({ body }) => body.messages.filter(({ role }) => role === 'assistant');
const replayedTypes = (request) =>
  replies(request).map(({ content }) => content.map(({ type }) => type));

test('each stop reason ends the answer as it should', async (t) => {
  const { answer, failure } = await start(t);
  const reasons = {
    end_turn: 'complete',
    stop_sequence: 'complete',
    max_tokens: 'truncated',
    model_context_window_exceeded: 'truncated',
    not_yet_invented: 'truncated',
  };
  for (const [stop, expected] of Object.entries(reasons)) {
    const { stopReason, stream, stored } = await answer({ text: ['Blåbær ', '数量 😀'], stop });
    assert.deepEqual([stopReason, stream.text, stored], [expected, 'Blåbær 数量 😀', stream.text]);
  }

  const paused = await answer({ text: 'So far. ', stop: 'pause_turn' }, 'The rest.');
  assert.equal(paused.requests[1].body.messages.at(-1).content[0].text, 'So far. ');
  assert.equal(paused.stopReason, 'complete');

  const refused = await failure({ text: 'Well', stop: 'refusal', category: 'bio' });
  assert.deepEqual([refused.code, refused.refusalCategory], ['refusal', 'bio']);
});

test('no call runs from a turn that max_tokens cut', async (t) => {
  const { answer } = await start(t);
  const cut = { tool: LOOK.tool, json: '{"limit": 1', unfinished: true };
  const done = await answer({ blocks: [{ text: 'Looking' }, LOOK, cut], stop: 'max_tokens' });
  assert.deepEqual([done.stopReason, done.stored], ['truncated', 'Looking']);
  assert.deepEqual(done.stream.all('tool'), []);
});

test('usage is the last count of each turn, summed over the turns', async (t) => {
  const { answer } = await start(t);
  const { usage } = await answer(
    { ...LOOK, usage: { input_tokens: 3, output_tokens: 20, cache_creation_input_tokens: 900 } },
    { text: 'One.', usage: { input_tokens: 4, output_tokens: 7, cache_read_input_tokens: 800 } },
  );
  const counts = { inputTokens: 7, outputTokens: 27, cacheReadTokens: 800, cacheWriteTokens: 900 };
  assert.deepEqual(usage, counts);
});

test('the recorded streams play through', { skip: !hasRecordings && 'no data' }, async (t) => {
  const { answer, failure } = await start(t);
  assert.equal((await answer({ recorded: 'basic' })).stored, 'Hello there!');

  const { requests } = await answer({ recorded: 'tool_use' }, 'There is no such tool.');
  assert.deepEqual(replies(requests[1])[0].content[1].input, { location: 'Paris' });
  assert.equal(requests[1].toolResults[0].isError, true);

  assert.equal((await failure({ recorded: 'refusal' })).refusalCategory, 'cyber');

  const cut = await answer({ recorded: 'incomplete_partial_json' });
  assert.match(cut.stored, /^I'll create a comprehensive .* for you now\.$/);
  assert.deepEqual([cut.stopReason, cut.stream.all('tool')], ['truncated', []]);
});

// The stand-in checks each signature against the block's text and all that came before it.
test('thinking and unknown blocks are replayed unchanged and in place', async (t) => {
  const { answer } = await start(t);
  const search = { type: 'server_tool_use', id: 'srvtoolu_1', name: 'web_search', input: {} };
  const deltas = [{ type: 'input_json_delta', partial_json: '{"query":"otters"}' }];
  const mixed = [{ redacted: true }, { text: '' }, { text: 'Hm. ' }, { block: search, deltas }];
  const { requests, stream, stored } = await answer(
    { blocks: [{ thinking: '' }, LOOK] },
    { blocks: [...mixed, { thinking: ['Größe ', 'privé'] }, LOOK, LOOK] },
    { blocks: [{ thinking: 'Enough.' }, { text: 'Otters.' }] },
  );
  assert.deepEqual(replayedTypes(requests[2]), [
    ['thinking', 'tool_use'],
    ['redacted_thinking', 'text', 'server_tool_use', 'thinking', 'tool_use', 'tool_use'],
  ]);
  assert.deepEqual(replies(requests[2])[1].content[2], { ...search, input: { query: 'otters' } });
  assert.deepEqual([stream.text, stored], ['Hm. Otters.', 'Otters.']);
});

test('thinking that the service calls unbound is left out for good', async (t) => {
  const { answer, failure } = await start(t);
  const thoughtful = { blocks: [{ thinking: '' }, { redacted: true }, LOOK] };
  const { requests } = await answer(thoughtful, UNBOUND, thoughtful, 'Otters.');
  assert.deepEqual(replayedTypes(requests[3]), [
    ['tool_use'],
    ['thinking', 'redacted_thinking', 'tool_use'],
  ]);
  assertFault(await failure(thoughtful, UNBOUND, UNBOUND), /rejected/, false);
});

test('a passing fault is retried twice, and each retry is logged', async (t) => {
  const { site, answer, failure } = await start(t);
  const done = await answer({ status: 529 }, { thinking: 'Hm', fault: 'cut' }, 'Otters.');
  assert.equal(done.stream.text, 'Otters.');
  assert.equal(done.requests[2].raw, done.requests[0].raw);
  const [first, second] = site.log({ event: 'model-retry' });
  assert.ok(first['wait-ms'] >= 375 && first['wait-ms'] <= 500, first['wait-ms']);
  assert.ok(second['wait-ms'] >= 750 && second['wait-ms'] <= 1000, second['wait-ms']);
  await site.logged({ event: 'request', request: first.request });

  const messages = {
    408: /timed out/,
    409: /fault of its own/,
    429: /too many requests/,
    500: /fault of its own/,
    504: /timed out/,
    529: /overloaded/,
  };
  for (const [status, pattern] of Object.entries(messages))
    assertFault(await failure(...thrice({ status: +status, headers: AT_ONCE })), pattern, true);
  await answer({ status: 502, body: '<html>Bad gateway</html>', headers: AT_ONCE }, 'Otters.');
  await answer({ status: 400, headers: { ...AT_ONCE, 'x-should-retry': 'true' } }, 'Otters.');
  await answer({ fault: { type: 'overloaded_error', message: 'Busy' } }, 'Otters.');
});

test('retry-after sets the wait, unless it is too long', async (t) => {
  const { site, answer, failure } = await start(t);
  const after = (value) => ({ status: 429, headers: { 'Retry-After': value } });
  await answer(after('1'), after(new Date(0).toUTCString()), 'Otters.');
  const waits = site.log({ event: 'model-retry' }).map((line) => line['wait-ms']);
  assert.deepEqual(waits, ['1000', '0']);
  for (const value of ['61', '9223372036854775807', new Date(Date.now() + 3e6).toUTCString()])
    assertFault(await failure(after(value)), /too many requests/, true);
});

test('a lasting fault is not retried, and is put in our own words', async (t) => {
  const { site, failure } = await start(t);
  const spent = { details: { error_code: 'enforced_spend_limit_reached' } };
  const rows = [
    [/rejected the request/, { status: 400 }],
    [/too long/, { status: 400, error: { message: 'prompt is too long: 9 tokens > 8 maximum' } }],
    [/check max-tokens/, { status: 400, error: { message: 'max_tokens: 9 > 8' } }],
    [/refused the API key/, { status: 401 }],
    [/out of credit/, { status: 402 }],
    [/does not let this API key/, { status: 403 }],
    [/does not know the model/, { status: 404 }],
    [/too long/, { status: 413 }],
    [/spending limit/, { status: 429, error: spent }],
    [/fault of its own/, { status: 500, headers: { 'x-should-retry': 'false' } }],
    [/check base-url/, { status: 307, headers: { location: `${site.model.url}/v1/messages` } }],
    [/check base-url/, { raw: '<html>Sign in</html>', headers: { 'content-type': 'text/html' } }],
  ];
  for (const [pattern, turn] of rows) assertFault(await failure(turn), pattern, false);
});

test("the provider's words reach the log but not the client, and the key neither", async (t) => {
  const { site, failure } = await start(t);
  const { apiKey } = site.model;
  const turns = {
    walrus: { status: 401, error: { message: `walrus: ${apiKey} is wrong` } },
    narwhal: { text: 'So', fault: { type: 'api_error', message: 'narwhal\nlevel=forged' } },
    beluga: { status: 400, body: `beluga ${'.'.repeat(470)}${apiKey}${'.'.repeat(2e6)}` },
  };
  for (const [word, turn] of Object.entries(turns)) {
    const { stream } = await failure(turn);
    assert.ok(!JSON.stringify(stream.events).includes(word));
    await waitFor(word, () => site.log().some(({ detail }) => detail?.includes(word)));
  }
  assert.ok(!site.logText().includes(apiKey.slice(0, 12)));
  assert.deepEqual(site.log({ level: 'forged' }), []);
});

test('a stream that fails after some text is an error, and is not retried', async (t) => {
  const { failure } = await start(t);
  const said = { text: 'Half an ans' };
  const rows = [
    [/broke off/, { ...said, fault: 'cut' }],
    [/broke off/, { blocks: [said, LOOK], fault: 'end' }],
    [/overloaded/, { blocks: [said, LOOK], fault: { type: 'overloaded_error', message: 'Busy' } }],
    [/not be understood/, { blocks: [said, { tool: LOOK.tool, json: '[1]' }] }],
    [/not be understood/, { blocks: [said, { ...LOOK, id: 'a' }, { ...LOOK, id: 'a' }] }],
  ];
  for (const [pattern, turn] of rows) {
    const error = await failure(turn);
    assertFault(error, pattern, true);
    assert.deepEqual([error.stream.text, error.stream.all('tool')], [said.text, []]);
  }
});

const opening = event('content_block_start', { index: 0, content_block: { type: 'text' } });
const delta = (text) =>
  event('content_block_delta', { index: 0, delta: { type: 'text_delta', text } });
const ending =
  event('message_delta', { delta: { stop_reason: 'end_turn' } }) + event('message_stop');

test('bytes that are not text are replaced', async (t) => {
  const { answer } = await start(t);
  const bytes = Buffer.from(delta('a\xff\xc3b').replace('b"', 'b\0"'), 'latin1');
  const { stored, stream } = await answer({ raw: [opening, bytes, delta('\0c\ud83d'), ending] });
  assert.deepEqual([stored, stream.text], ['a\ufffd\ufffdb\ufffd\ufffdc\ufffd', stored]);
});

test('an endless line or stream is cut off', async (t) => {
  const { failure } = await start(t);
  function* endless(piece) {
    for (;;) yield piece;
  }
  for (const piece of ['x'.repeat(1e5), `:${'x'.repeat(5e5)}\n`]) {
    const error = await failure({ raw: endless(piece) });
    assertFault(error, /too large/, false);
    await within('the hang-up', error.requests[0].hungUp);
  }
});

test('silence times out, and is retried only before any text', async (t) => {
  const { answer, failure } = await start(t, { model: { timeout: 1 } });
  const error = await failure(gate(), { text: 'Half', fault: 'stall' });
  assertFault(error, /timed out/, true);
  await within('the hang-ups', Promise.all(error.requests.map(({ hungUp }) => hungUp)));

  for (const fault of ['stall', 'cut'])
    assert.equal((await answer({ raw: [opening, delta('Whole'), ending], fault })).stored, 'Whole');
});

test('pings keep an answer alive past the timeout', async (t) => {
  const { answer } = await start(t, { model: { timeout: 2 } });
  async function* slowly() {
    for (let i = 0; i < 25; i++) yield new Promise((go) => setTimeout(go, 100, event('ping')));
    yield opening + delta('At last') + ending;
  }
  assert.equal((await answer({ raw: slowly() })).stored, 'At last');
});

test('a service that is down is reported as unreachable', async (t) => {
  const { site, ann } = await start(t, {
    model: { 'base-url': `http://127.0.0.1:${await freePort()}` },
  });
  const stream = await (await ann.open('Anyone?')).finish('error');
  assertFault(stream.last.data, /could not be reached/, true);
  assert.equal(site.log({ event: 'model-retry' }).length, 2);
});

// The test's own limit is shorter than the wait.
test('a client that leaves ends a request or a wait', { timeout: 45_000 }, async (t) => {
  const { site, ann } = await start(t, { config: { chat: { heartbeat: 1 } } });
  site.model.script(
    { text: 'Half', fault: 'stall' },
    { status: 529, headers: { 'retry-after': '60' } },
  );
  const talking = await ann.open('First');
  await talking.until('delta');
  const waiting = await ann.open('Second');
  const { request } = await site.logged({ event: 'model-retry' });
  talking.leave();
  waiting.leave();
  await within('the hang-up', site.model.requests[0].hungUp);
  await site.logged({ event: 'request', request, code: 'cancelled' });
  assert.equal(site.model.requests.length, 2);
});

test('a worker gives each set of roles its own prompt, however many there are', async (t) => {
  const sets = [['hr'], ['staff', 'hr'], ['staff'], ['h', 'r']];
  for (let i = 0; i < 16; i++) sets.push(i % 2 ? [`team${i}`] : [`team${i}`, 'hr']);
  const users = Object.fromEntries(sets.map((roles, i) => [`u${i}`, { tenant: 'acme', roles }]));
  const db = await createDatabase('sqlite');
  await db.run(`CREATE TABLE staff (id ${db.types.key}, tenant_id TEXT, salary INTEGER)`);
  const staff = {
    'chat-connector': 'explore',
    'tenant-filter': 'tenant_id',
    'policy-read-deny': 'salary',
    'policy-read-deny-exempt-roles': 'hr',
  };
  const site = await startSite(t, { db, users, tables: { staff } });
  site.model.respond('Yes.');
  for (const [name, { roles }] of [...Object.entries(users), ...Object.entries(users)]) {
    await site.as(name).ask('Anyone there?');
    assert.equal(site.model.requests.at(-1).raw.includes('salary'), roles.includes('hr'), name);
  }
});

// As plain CGI, so that no turn takes its prompt from an earlier one.
test('the cached prefix is the same bytes for every user and turn', async (t) => {
  const { site, ann, answer } = await start(t, { mode: 'cgi' });
  const { stream } = await answer(LOOK, LOOK, 'Otters.');
  site.model.respond('Yes.');
  await ann.ask('Only those?', stream.conversationId);
  await site.as('zoe').ask('And mine?');

  const { requests } = site.model;
  const prefixes = requests.map(({ raw }) => raw.slice(0, raw.indexOf('"messages":')));
  assert.deepEqual(prefixes, Array(5).fill(prefixes[0]));
  const { tools, system } = JSON.parse(`${prefixes[0]}"messages":[]}`);
  for (const list of [tools, system])
    assert.deepEqual(list.at(-1).cache_control, { type: 'ephemeral' });

  const marksFromEnd = ({ body: { messages } }) =>
    messages.flatMap(({ content }, at) =>
      content.at(-1).cache_control ? at - messages.length : [],
    );
  assert.deepEqual(requests.slice(1, 4).map(marksFromEnd), [
    [-3, -1],
    [-3, -1],
    [-2, -1],
  ]);
});

test('connections are shared between turns, questions and threads', async (t) => {
  const { site, ann, answer } = await start(t);
  await answer(LOOK, { status: 529, headers: AT_ONCE }, 'Otters.');
  await answer('Still otters.');
  const connections = () => new Set(site.model.requests.map(({ connection }) => connection)).size;
  assert.equal(connections(), 1);

  for (let round = 0; round < 2; round++) {
    const rest = gate();
    site.model.respond({ text: ['One, ', rest] });
    const streams = await Promise.all(thrice('Count').map((question) => ann.open(question)));
    for (const stream of streams) await stream.until('delta');
    rest.open('two');
    for (const stream of streams) assert.equal((await stream.finish()).text, 'One, two');
    assert.equal(connections(), 3);
  }
});

test('the settings reach the request', async (t) => {
  const model = { name: 'claude-haiku-4-5', 'max-tokens': 321, 'api-version': '2023-06-01' };
  const { answer } = await start(t, { model });
  const [{ body, headers }] = (await answer('Hello.')).requests;
  assert.deepEqual(
    [body.model, body.max_tokens, headers['anthropic-version']],
    Object.values(model),
  );
});

test('HTTP_PROXY, which a CGI client can set, is ignored', async (t) => {
  const proxy = await startModel();
  t.after(() => proxy.close());
  const { answer } = await start(t, { mode: 'cgi', env: { HTTP_PROXY: proxy.url } });
  await answer('Direct.');
  assert.deepEqual(proxy.requests, []);
});

test('a certificate must be trusted, and made for the host', async (t) => {
  const right = await makeCertificate('IP:127.0.0.1');
  const other = await makeCertificate('DNS:other.invalid');
  const serve = ({ tls }, trusted) => start(t, { standin: { tls }, model: { 'ca-file': trusted } });

  const { answer } = await serve(right, right.path);
  const { requests } = await answer(LOOK, 'Otters.');
  assert.equal(requests[0].connection, requests[1].connection);

  for (const [served, trusted] of [[right], [right, other.path], [other, other.path]]) {
    const { site, failure } = await serve(served, trusted);
    assertFault(await failure(), /certificate could not be verified/, false);
    assert.deepEqual(site.log({ event: 'model-retry' }), []);
  }
});
