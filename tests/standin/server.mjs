// What the stand-in models share: a server on loopback that plays scripted turns. Each gives:
//   url, apiKey
//   settings          the keys of a model section that reach it
//   script(...turns)  queues turns; each accepted request takes the next
//   respond(turn)     sets the turn, usually a function, for whenever the queue is empty
//   requests          every request, in order of arrival
//   rejections        { status, message } for each request that broke a rule of the API, found no
//                     turn, or made a turn's function throw. Scripted errors are not listed
//   reset()           empties the queue and both lists, and forgets respond()
//   close()
//
// A request is { body, raw, headers, connection, system, question, toolResults, hungUp }:
//   body, raw    the parsed JSON, and its text
//   connection   the number of the TCP connection that it came on, from 1
//   system       the system text
//   question     the last text block that the user sent
//   toolResults  { id, text, isError } for each tool result since the model last spoke
//   hungUp       a promise that resolves if the client leaves before the answer has ended
import { isUtf8 } from 'node:buffer';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { buffer } from 'node:stream/consumers';

const MAX_BODY = 32 * 1024 * 1024;
const BLOCK_KEYS = ['text', 'thinking', 'redacted', 'tool', 'block'];

export class Rejection extends Error {
  /** `fields` go in the error's body, beside the message. */
  constructor(message, status = 400, fields = {}) {
    super(message);
    this.status = status;
    this.fields = fields;
  }
}

export function ensure(condition, message, status, fields) {
  if (!condition) throw new Rejection(message, status, fields);
}

export function blocksOfTurn(turn) {
  return turn.blocks ?? (BLOCK_KEYS.some((key) => key in turn) ? [turn] : []);
}

export async function* resolved(pieces) {
  for await (const piece of [pieces].flat()) if (piece !== undefined) yield piece;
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

function sendError(response, { status, body, headers }, usualBody) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers });
  response.end(body ?? JSON.stringify(usualBody));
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

function rawPieces(raw) {
  return typeof raw === 'string' || Buffer.isBuffer(raw) ? [raw] : raw;
}

/**
 * `api` is what differs between services:
 *   checkHead(incoming, apiKey)  throws a Rejection
 *   accept(request)              likewise, or gives { system, question, toolResults }
 *   errorBody(turn, request)     the JSON of an error; a Rejection comes with no request
 *   events(turn, request)        the pieces of a stream
 */
export async function startStandin(tls, api) {
  const apiKey = `standin-${randomUUID()}`;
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
    api.checkHead(incoming, apiKey);
    request.body = parseBody(bytes);
    Object.assign(request, api.accept(request));

    const turn = await nextTurn(request);
    if (turn.status) sendError(response, turn, api.errorBody(turn, request));
    else await sendStream(response, turn, rawPieces(turn.raw) ?? api.events(turn, request));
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
      const turn = { status, error: { message, ...error.fields }, isRejection: true };
      if (response.headersSent) response.destroy();
      else sendError(response, turn, api.errorBody(turn));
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
