// Turns that end in an approved write, run while things go wrong, and an audit of what they left.
//
//   const site = await createBatches(t, { engine: 'postgresql' });
//   const ann = (await site.addServer()).as('ann');
//   const story = await site.attempt(ann, { operation: 'delete' });
//   assertTyped(story);
//   await site.audit();
import assert from 'node:assert/strict';

import { createDatabase } from './databases.mjs';
import { RECORDED, TRAIL_TABLES, WRITABLE } from './orders.mjs';
import { createServedSite } from './responder.mjs';

export const OPERATIONS = ['insert', 'update', 'delete'];

const BATCH_SIZE = 3;
const ANSWER = ['That is ', 'all I did.'];
const QUERY = { tool: 'run_sql', id: 'query', input: { sql: 'SELECT MAX(n) AS n FROM numbers' } };

const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const each = (value) => times(BATCH_SIZE, () => value);

/** Each batch has rows of its own, which start as 'old'. */
const STATES = {
  untouched: each('old'),
  insert: [...each('old'), ...each('new')],
  update: each('new'),
  delete: [],
};

/** The state of a row before and after each operation. */
const IMAGES = { insert: [undefined, 'new'], update: ['old', 'new'], delete: ['old', undefined] };

function rowsOf(operation, batch) {
  return times(BATCH_SIZE, (i) => {
    const id = batch * BATCH_SIZE + i + 1;
    return { insert: { batch, state: 'new' }, update: { id, state: 'new' }, delete: { id } }[operation];
  });
}

/** The model keeps no state, so a turn that was cut short leaves nothing queued for the next. */
export function play({ question, toolResults: [result] }) {
  const [, queries, operation, batch] = /^(Query, then )?(\w+) batch (\d+)$/.exec(question) ?? [];
  if (!operation || result?.id === 'write') return { text: ANSWER };
  if (queries && !result) return QUERY;
  const input = { rows: rowsOf(operation, Number(batch)) };
  return { tool: `plan_${operation}_entries`, id: 'write', input };
}

/** A reply that a dead process cut short has no status. */
function unlessCut(reply) {
  return reply.catch((error) => {
    if (error.code !== 'ECONNRESET') throw error;
    return { text: error.message };
  });
}

/** What a client saw of one turn. */
class Story {
  /** The replies that were not 200. */
  refusals = [];

  constructor(batch, operation, queries) {
    Object.assign(this, { batch, operation });
    this.question = `${queries ? 'Query, then ' : ''}${operation} batch ${batch}`;
  }

  async #post(client, path, json) {
    const reply = await unlessCut(client.post(path, json));
    if (reply.status === 200 && (reply.json || reply.events)) return reply;
    this.refusals.push(reply);
    return undefined;
  }

  /** Goes as far as the proposal. False if the turn ended before it. */
  async propose(client) {
    this.conversationId = (await this.#post(client, '/conversations', {}))?.json.id;
    if (this.conversationId === undefined) return false;
    const path = `/conversations/${this.conversationId}/messages`;
    this.stream = await this.#post(client, path, { content: this.question });
    await this.stream?.until(() => this.all('confirmation')[0] ?? this.stream.isOver);
    return this.all('confirmation').length > 0;
  }

  /** True if the server took the approval. */
  async approve(client) {
    const [{ confirmationId }] = this.all('confirmation');
    const path = `/conversations/${this.conversationId}/confirmations/${confirmationId}`;
    this.sentApproval = true;
    return (this.approvalTaken = Boolean(await this.#post(client, path, { approve: true })));
  }

  all(event) {
    return this.stream?.all(event) ?? [];
  }

  /** The `write-result`'s, or else how far the turn came. */
  get outcome() {
    if (!this.stream) return 'refused';
    return this.all('write-result')[0]?.outcome ?? (this.sentApproval ? 'untold' : 'unproposed');
  }

  /** The summary of each tool call that failed. */
  get failedTools() {
    return this.all('tool').map(({ summary }) => summary).filter((summary) => summary.startsWith('Failed'));
  }

  get isFlawless() {
    const whole = this.outcome === 'applied' && this.stream.last.event === 'done';
    return whole && this.failedTools.length + this.refusals.length === 0 && !this.stream.last.data.warnings;
  }

  toString() {
    const refusals = this.refusals.map(({ status, text }) => `${status} ${text}`);
    const events = (this.stream?.events ?? []).map((event) => JSON.stringify(event));
    return [this.question, ...refusals, ...events].join('\n');
  }
}

/** Every failure that the client saw was an error of ours, whose message matches `cause`. */
export function assertTyped(story, cause = /\S/) {
  const statuses = { 'internal-error': 500, unavailable: 503 };
  for (const { status, json } of story.refusals) {
    assert.ok(json && status === statuses[json.code], String(story));
  }
  const errors = [...story.refusals.map(({ json }) => json), ...story.all('error')];
  for (const text of [...errors.map(({ message }) => message), ...story.failedTools]) {
    assert.match(text, cause, String(story));
  }
  if (!story.stream) return;
  const { event, data } = story.stream.last ?? {};
  assert.ok(event === 'done' || (event === 'error' && data.code), String(story));
}

const groupBy = (items, keyOf) =>
  items.reduce((groups, item) => groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]), new Map());

async function readBooks(db) {
  const image = (text) => JSON.parse(text) ?? {};
  const history = (await db.rows('SELECT * FROM history_log')).map(({ op, before, after }) => {
    return { op, before: image(before), after: image(after) };
  });
  const outbox = (await db.rows('SELECT * FROM outbox')).map(({ op, payload }) => {
    return { op, payload: image(payload) };
  });
  const entries = await db.rows('SELECT * FROM entries ORDER BY id');
  const messages = await db.rows('SELECT * FROM messages ORDER BY id');
  return {
    entries: groupBy(entries, ({ batch }) => Number(batch)),
    history: groupBy(history, ({ before, after }) => before.batch ?? after.batch),
    outbox: groupBy(outbox, ({ payload }) => payload.batch),
    messages: groupBy(messages, (message) => Number(message.conversation_id)),
    conversations: new Set((await db.column('SELECT id FROM conversations')).map(Number)),
  };
}

/** Gives whether the batch was written. */
function auditRows({ batch, operation }, books) {
  const of = (table) => books[table].get(batch) ?? [];
  const states = of('entries').map(({ state }) => state);
  const written = String(states) !== String(STATES.untouched);
  if (written) assert.deepEqual(states, STATES[operation], 'the batch is torn');

  const [before, after] = IMAGES[operation];
  assert.deepEqual(
    of('history').map((row) => [row.op, row.before.state, row.after.state]),
    written ? each([operation, before, after]) : [],
    'the history disagrees',
  );
  assert.deepEqual(
    of('outbox').map(({ op, payload }) => [op, payload.state]),
    written ? each([operation, after ?? before]) : [],
    'the outbox disagrees',
  );
  return written;
}

function auditStory(story, books) {
  const written = auditRows(story, books);
  const messages = books.messages.get(story.conversationId) ?? [];
  const stored = (id) => messages.find((message) => Number(message.id) === id)?.content;
  const notes = messages.filter(({ role }) => role === 'system').map(({ content }) => content);
  const approved = notes.some((note) => note.endsWith(': approved]'));
  const denied = notes.some((note) => note.includes(': denied'));
  const recorded = /\[plan result [^:]*: (\w+)/.exec(notes.join('\n'))?.[1];

  assert.ok(!written || approved, 'a write has no record of its approval');
  assert.ok(!approved || story.sentApproval, 'nobody approved');
  assert.ok(!denied || !(written || story.approvalTaken), 'an approval became a denial');
  for (const claim of [story.outcome, recorded]) {
    if (claim === 'applied' || claim === 'failed') {
      assert.equal(written, claim === 'applied', `it was called ${claim}`);
    }
  }
  if (story.conversationId) assert.ok(books.conversations.has(story.conversationId));
  for (const { userMessageId } of story.all('message-accepted')) {
    assert.equal(stored(userMessageId), story.question, 'the question is lost');
  }
  for (const { assistantMessageId, warnings } of story.all('done')) {
    assert.equal(story.stream.text, ANSWER.join(''), 'the answer has a gap');
    assert.equal(stored(assistantMessageId), ANSWER.join(''), 'the answer is lost');
    assert.ok(!story.sentApproval || recorded || denied || warnings, 'a record is lost in silence');
  }
  for (const { rows } of story.all('result')) assert.deepEqual(rows, [[4]]);
  for (const { rows } of story.all('confirmation')) {
    assert.deepEqual(rows, rowsOf(story.operation, story.batch));
  }
  return { story, written, approved, recorded };
}

async function fill(db, capacity) {
  await db.run(`
    CREATE TABLE entries (id ${db.types.key}, tenant VARCHAR(20), batch INTEGER, state VARCHAR(20));
    CREATE TABLE numbers (tenant VARCHAR(20), n INTEGER);
    INSERT INTO numbers VALUES ('acme', 2), ('acme', 4), ('zenith', 8)`);
  const rows = times(capacity, (batch) => each({ tenant: 'acme', batch, state: 'old' }));
  await db.insert('entries', rows.flat());
  await db.createTrailTables();
}

/**
 * As `createServedSite()`, with rows for `capacity` batches, and `server` for `createDatabase()`:
 *   story(options)  starts a Story of the next batch. It takes `operation`, and `queries` to have
 *                   the model run a query first
 *   attempt(client, options)  runs one to its end. If the approval is refused, it awaits
 *                   `options.relieve()` and sends it again
 *   audit()         holds the database against every story. For each it gives
 *                   `{story, written, approved, recorded}`, the last two from the transcript
 */
export async function createBatches(t, { engine = 'sqlite', server, capacity = 200, ...options } = {}) {
  const db = await createDatabase(engine, server);
  await fill(db, capacity);
  const tables = {
    entries: { ...WRITABLE, ...RECORDED, 'tenant-filter': 'tenant' },
    numbers: { 'chat-connector': 'query', 'tenant-filter': 'tenant' },
    messages: { 'chat-artifacts': 'artifacts' },
  };
  const site = await createServedSite(t, { db, tables, connection: TRAIL_TABLES });
  site.configure(options);
  site.model.respond(play);
  const stories = [];

  site.story = ({ operation = 'update', queries = false } = {}) => {
    assert.ok(stories.length < capacity, 'there are no rows for another batch');
    stories.push(new Story(stories.length, operation, queries));
    return stories.at(-1);
  };

  site.attempt = async (client, { relieve = () => {}, ...plot } = {}) => {
    const story = site.story(plot);
    if ((await story.propose(client)) && !(await story.approve(client))) {
      await relieve();
      await story.approve(client);
    }
    await story.stream?.closed();
    return story;
  };

  site.audit = async () => {
    const books = await readBooks(db);
    return stories.map((story) => {
      try {
        return auditStory(story, books);
      } catch (error) {
        error.message += `\n${story}`;
        throw error;
      }
    });
  };
  return site;
}

/** Runs a turn in which nothing may go wrong. */
export async function assertServes(site, client) {
  const story = await site.attempt(client, { queries: true });
  assert.ok(story.isFlawless, String(story));
}

/** After a fault, the worker must serve on its first configuration, with nothing lost. */
export async function assertUnharmed(site, client) {
  await assertServes(site, client);
  await site.audit();
  assert.deepEqual(site.log({ event: 'reload' }), []);
}

export function assertSeen(outcomes, ...wanted) {
  assert.deepEqual(wanted.filter((outcome) => !outcomes.includes(outcome)), [], 'outcomes never seen');
}
