// One user's HTTP client, with an event-stream reader that holds the server to its contract.
import assert from 'node:assert/strict';
import { EventEmitter, once } from 'node:events';
import http from 'node:http';
import { pipeline } from 'node:stream';
import { text as readText } from 'node:stream/consumers';
import { createGunzip } from 'node:zlib';

import { within } from './system.mjs';

const ENDINGS = ['done', 'error'];

/** The one error that may be a stream's only event. */
export const OUT_OF_MEMORY = 'The server ran out of memory.';

export const PASSWORD = 'open-sesame';

export function basicAuthorization(name, password = PASSWORD) {
  return `Basic ${Buffer.from(`${name}:${password}`).toString('base64')}`;
}

/** A body is compressed only for a test that sends Accept-Encoding. */
function bodyOf(response) {
  if (response.headers['content-encoding'] !== 'gzip') return response;
  return pipeline(response, createGunzip(), () => {}); // an error reaches whoever reads
}

/** An answer as it arrives. `events` grows with `{event, data}`, and `comments` counts the rest. */
class Stream {
  events = [];
  comments = 0;
  #response;
  #changes = new EventEmitter();
  #over = false;
  #fault;

  constructor(response) {
    this.#response = response;
    this.status = response.statusCode;
    this.headers = response.headers;
    this.#read()
      .catch((error) => (this.#fault = error))
      .finally(() => {
        this.#over = true;
        this.#changes.emit('change');
      });
  }

  async #read() {
    const decoder = new TextDecoder('utf-8', { fatal: true });
    let pending = '';
    for await (const chunk of bodyOf(this.#response)) {
      const blocks = (pending + decoder.decode(chunk, { stream: true })).split('\n\n');
      pending = blocks.pop();
      for (const block of blocks) this.#take(block);
      this.#changes.emit('change');
    }
    assert.equal(pending, '', 'the stream ended inside an event');
  }

  #take(block) {
    const lines = block.split('\n');
    const fields = lines.filter((line) => !line.startsWith(':'));
    this.comments += lines.length - fields.length;
    if (fields.length === 0) return;
    const [, event, json] = /^event: ([\w-]+)\ndata: ([^\r\n]*)$/.exec(fields.join('\n')) ?? [];
    assert.ok(event, `not an event: ${JSON.stringify(block)}`);
    assert.ok(!ENDINGS.includes(this.last?.event), `${event} came after ${this.last?.event}`);
    const data = JSON.parse(json);
    if (event !== 'error' || data.message !== OUT_OF_MEMORY) {
      assert.equal(event === 'message-accepted', this.events.length === 0, `${event} is misplaced`);
    }
    this.events.push({ event, data });
  }

  get last() {
    return this.events.at(-1);
  }

  get isOver() {
    return this.#over;
  }

  get conversationId() {
    return this.events[0].data.conversationId;
  }

  /** The deltas so far, joined. */
  get text() {
    return this.all('delta').reduce((text, delta) => text + delta.text, '');
  }

  /** The data of each event of that name so far. */
  all(name) {
    return this.events.filter(({ event }) => event === name).map(({ data }) => data);
  }

  /** Waits for the first event of that name and gives its data, or until a function is truthy. */
  async until(wanted) {
    const probe = typeof wanted === 'function' ? wanted : () => this.all(wanted)[0];
    const watch = async () => {
      while (!probe() && !this.#over) await once(this.#changes, 'change');
    };
    await within(`${wanted} in a stream`, watch());
    if (probe()) return probe();
    throw this.#fault ?? new Error(`no ${wanted} in ${JSON.stringify(this.events)}`);
  }

  /** Waits for the end of a stream that may be cut short. */
  async closed() {
    await this.until(() => this.#over);
    if (this.#fault instanceof assert.AssertionError) throw this.#fault;
    return this;
  }

  /** Waits for the end, which must be an orderly one with the given last event. */
  async finish(ending = 'done') {
    await this.closed();
    assert.ifError(this.#fault);
    assert.equal(this.last?.event, ending, `the stream ended with ${JSON.stringify(this.last)}`);
    return this;
  }

  /** Closes the connection, as a browser does when its tab is closed. */
  leave() {
    this.#response.destroy();
  }
}

/** Checks an error reply: its status, and a body of `{code, message}`. */
export function assertRefused(reply, status, code) {
  assert.deepEqual(
    [reply.status, reply.json?.code],
    [status, code],
    `got ${reply.status} ${reply.text}`,
  );
  assert.match(reply.json.message, /\S/);
}

export class Client {
  /** Paths are under `url`, and `headers` go with every request. */
  constructor(url, headers = {}) {
    this.url = url;
    this.headers = headers;
  }

  /**
   * Sends `json`, or `body` as it is. Gives a Stream for an event stream, and otherwise
   * `{status, headers, text, json}`.
   */
  async request(method, path, { json, body = JSON.stringify(json), headers } = {}) {
    const request = http.request(this.url + path, { method, agent: false });
    const framing = { 'content-length': Buffer.byteLength(body ?? '') };
    if (body !== undefined) framing['content-type'] = 'application/json';
    for (const [name, value] of Object.entries({ ...framing, ...this.headers, ...headers })) {
      if (value !== undefined) request.setHeader(name, value);
    }
    // Once a response has begun, it is the one to report a broken connection.
    request.on('error', () => {}).end(body);
    const [response] = await within(`${method} ${path}`, once(request, 'response'));
    const type = response.headers['content-type'] ?? '';
    if (type.startsWith('text/event-stream')) return new Stream(response);
    const text = await within(`the body of ${method} ${path}`, readText(bodyOf(response)));
    const parsed = text && type.startsWith('application/json') ? JSON.parse(text) : undefined;
    return { status: response.statusCode, headers: response.headers, text, json: parsed };
  }

  get = (path, headers) => this.request('GET', path, { headers });
  post = (path, json, headers) => this.request('POST', path, { json, headers });
  patch = (path, json, headers) => this.request('PATCH', path, { json, headers });
  delete = (path, headers) => this.request('DELETE', path, { headers });

  /** Gives the JSON of a GET that must succeed. */
  async read(path) {
    const reply = await this.get(path);
    assert.equal(reply.status, 200, reply.text);
    return reply.json;
  }

  /** Creates a conversation and gives its id. */
  async create(title) {
    const reply = await this.post('/conversations', { title });
    assert.equal(reply.status, 200, reply.text);
    return reply.json.id;
  }

  /** Posts a question, and gives the Stream or the refusal. */
  send(id, content) {
    return this.post(`/conversations/${id}/messages`, { content });
  }

  /** Posts a question, to a new conversation unless one is given. Gives the accepted Stream. */
  async open(content, id) {
    const stream = await this.send(id ?? (await this.create()), content);
    assert.ok(stream instanceof Stream, `got ${stream.status} ${stream.text}`);
    await stream.until('message-accepted');
    return stream;
  }

  /** As `open()`, but waits for `done`. */
  async ask(content, id) {
    return (await this.open(content, id)).finish();
  }
}
