// A strict stand-in for Anthropic's Messages API, on loopback.
//
//   const model = await startModel();
//   model.script(
//     { blocks: [{ thinking: '' }, { tool: 'explore_orders', input: { limit: 1 } }] },
//     (request) => `You sent ${request.toolResults[0].text}`,
//   );
//   ... configure base-url = model.url and api-key = model.apiKey, then ask ...
//   assert.deepEqual(model.rejections, []);
//   await model.close();
//
// startModel({ tls?, contextTokens? }) takes { key, cert } to serve HTTPS, and a smaller context
// window than the model's. It gives:
//   url, apiKey
//   script(...turns)  queues turns; each accepted request takes the next
//   respond(turn)     sets the turn, usually a function, for whenever the queue is empty
//   requests          every request, in order of arrival
//   rejections        { status, message } for each request that broke a rule of the API, found no
//                     turn, or made a turn's function throw. Scripted errors are not listed
//   reset()           empties the queue and both lists, and forgets respond()
//   close()
//
// A request is { body, raw, headers, connection, question, toolResults, hungUp }:
//   body, raw    the parsed JSON, and its text
//   connection   the number of the TCP connection that it came on, from 1
//   question     the last text block that the user sent
//   toolResults  { id, text, isError } for each tool result in the last message
//   hungUp       a promise that resolves if the client leaves before the answer has ended
//
// A turn is an object, a string (short for { text }), a promise of either (no headers are sent
// until it resolves), or a function from the request to any of those. Its keys, all optional:
//   blocks    the content. A turn of one block may be written as that block: { tool, input }
//   stop      the stop reason; by default 'tool_use' if there is a call, else 'end_turn'
//   category  the category of a 'refusal'
//   usage     fields laid over { input_tokens: 10, output_tokens: 5 }
//   fault     what follows the blocks in place of a proper ending:
//             'cut' drops the connection, 'end' ends the body early, 'stall' goes silent, and
//             { type, message } is an error event
//   status    an HTTP error in place of a stream, with `error` ({ type, message, details }), or
//             with a `body` of any text
//   headers   more response headers
//   recorded  plays 'basic', 'tool_use', 'refusal' or 'incomplete_partial_json'. Skip the test
//             unless the exported `hasRecordings` is true
//   raw       the stream's own bytes: a string, a Buffer, or a sync or async iterable of them
//
// Blocks:
//   { text: pieces }
//   { thinking: pieces }   signed, and checked when it comes back
//   { redacted: true }     redacted thinking, likewise
//   { tool, input?, id? }  a call. `json: pieces` in place of `input` sends that text as it is
//   { block, deltas? }     any content block and deltas, as they are
// With `unfinished: true` a block gets no content_block_stop, as when max_tokens cuts a call.
//
// Pieces are one piece or an array, and each becomes one delta. A piece may be a promise, which
// holds the stream open until it resolves; one that resolves to undefined adds no delta.
import { isUtf8 } from 'node:buffer';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';

import { turnEvents } from './anthropic-events.mjs';
import { Rejection, blocksOf, checkBody, checkHead, ensure } from './anthropic-rules.mjs';
import { Signer, UNBOUND } from './anthropic-thinking.mjs';

const ERROR_TYPES = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  402: 'billing_error',
  403: 'permission_error',
  404: 'not_found_error',
  409: 'conflict_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  504: 'timeout_error',
  529: 'overloaded_error',
};
const MAX_BODY = 32 * 1024 * 1024;

const recordings = join(process.env.TABLECHAT_TEST_DATA ?? '', 'anthropic-streams');
export const hasRecordings = Boolean(process.env.TABLECHAT_TEST_DATA) && existsSync(recordings);

// The files lack the blank line that ends their last event.
function recordedEvents(name) {
  const text = readFileSync(join(recordings, `${name}_response.txt`), 'utf8');
  return `${text.trimEnd()}\n\n`.split(/(?<=\n\n)/);
}

function parseBody(bytes) {
  ensure(bytes.length <= MAX_BODY, 'Request exceeds the maximum size', 413);
  ensure(isUtf8(bytes), 'The request body is not valid UTF-8');
  try {
    return JSON.parse(bytes.toString(), (key, value) => {
      if (typeof value === 'string' && /\p{Cs}/u.test(value)) throw new Error('lone surrogate');
      return value;
    });
  } catch (error) {
    throw new Rejection(`The request body is not valid JSON: ${error.message}`);
  }
}

function textsOf(blocks) {
  return blocks.filter((block) => block.type === 'text').map((block) => block.text);
}

function summarise({ messages }) {
  const asked = messages.filter(({ role }) => role === 'user');
  const results = blocksOf(messages.at(-1).content).filter(({ type }) => type === 'tool_result');
  return {
    question: textsOf(asked.flatMap(({ content }) => blocksOf(content))).at(-1),
    toolResults: results.map((result) => ({
      id: result.tool_use_id,
      text: textsOf(blocksOf(result.content ?? [])).join(''),
      isError: result.is_error === true,
    })),
  };
}

function sendError(response, { status, error, body, headers }) {
  const details = { type: ERROR_TYPES[status] ?? 'api_error', message: 'Scripted', ...error };
  const envelope = status === 413 ? {} : { type: 'error', request_id: 'req_standin' };
  response.writeHead(status, { 'content-type': 'application/json', ...headers });
  response.end(body ?? JSON.stringify({ ...envelope, error: details }));
}

// Each write is an HTTP chunk, which a client reads apart from its neighbours with no need of a
// pause. The cut falls inside a UTF-8 character if there is one, and otherwise wanders.
function writeSplit(response, piece, serial) {
  const bytes = Buffer.from(piece);
  const inCharacter = bytes.findIndex((byte) => (byte & 0xc0) === 0x80);
  const wandering = serial % 3 === 0 ? bytes.length - 1 : (serial * 37) % bytes.length;
  const cut = inCharacter >= 0 ? inCharacter : wandering;
  response.write(bytes.subarray(0, cut));
  return new Promise((resolve) => {
    response.once('close', resolve);
    response.write(bytes.subarray(cut), () => {
      response.off('close', resolve);
      resolve();
    });
  });
}

async function sendStream(response, turn, pieces) {
  response.writeHead(200, { 'content-type': 'text/event-stream; charset=utf-8', ...turn.headers });
  response.flushHeaders();
  let serial = 0;
  for await (const piece of pieces) {
    if (response.destroyed) return;
    await writeSplit(response, piece, serial++);
  }
  if (turn.fault === 'cut') response.destroy();
  else if (turn.fault !== 'stall') response.end();
}

function streamOf(turn, body, signer) {
  if (turn.recorded) return recordedEvents(turn.recorded);
  if (turn.raw === undefined) return turnEvents(turn, body, signer);
  return typeof turn.raw === 'string' || Buffer.isBuffer(turn.raw) ? [turn.raw] : turn.raw;
}

export async function startModel({ tls, contextTokens } = {}) {
  const apiKey = `standin-${randomUUID()}`;
  const signer = new Signer();
  const connections = new WeakMap();
  const requests = [];
  const rejections = [];
  const queue = [];
  let connectionCount = 0;
  let fallback;

  async function nextTurn(request) {
    const next = queue.shift() ?? fallback;
    ensure(next !== undefined, 'stand-in: no turn is scripted for this request');
    const turn = await (typeof next === 'function' ? next(request) : next);
    return typeof turn === 'string' ? { text: turn } : turn;
  }

  async function answer(incoming, response, bytes) {
    const request = {
      raw: bytes.toString(),
      headers: incoming.headers,
      connection: connections.get(incoming.socket),
      hungUp: new Promise((resolve) => {
        response.once('close', () => response.writableEnded || resolve());
      }),
    };
    requests.push(request);
    checkHead(incoming, apiKey);
    request.body = parseBody(bytes);
    checkBody(request, { contextTokens, isPaused: (body) => signer.isPaused(body) });
    signer.check(request.body);
    Object.assign(request, summarise(request.body));

    const turn = await nextTurn(request);
    if (turn.error?.message?.includes(UNBOUND)) signer.release(request.body);
    if (turn.status) sendError(response, turn);
    else await sendStream(response, turn, streamOf(turn, request.body, signer));
  }

  async function serve(incoming, response) {
    const bytes = await buffer(incoming).catch(() => undefined);
    if (bytes === undefined) return;
    response.setHeader('request-id', 'req_standin');
    try {
      await answer(incoming, response, bytes);
    } catch (error) {
      const status = error instanceof Rejection ? error.status : 400;
      const message = error instanceof Rejection ? error.message : `stand-in: ${error.stack}`;
      rejections.push({ status, message });
      if (response.headersSent) response.destroy();
      else sendError(response, { status, error: { message } });
    }
  }

  const server = tls ? https.createServer(tls, serve) : http.createServer(serve);
  server.keepAliveTimeout = 60_000;
  server.on(tls ? 'secureConnection' : 'connection', (socket) => {
    connections.set(socket, ++connectionCount);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `${tls ? 'https' : 'http'}://127.0.0.1:${server.address().port}`,
    apiKey,
    requests,
    rejections,
    script(...turns) {
      queue.push(...turns);
    },
    respond(turn) {
      fallback = turn;
    },
    reset() {
      queue.length = requests.length = rejections.length = 0;
      fallback = undefined;
    },
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}
