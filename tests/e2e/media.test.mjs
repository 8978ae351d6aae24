// The media tool, its event, its route and vision.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { ENGINES, createDatabase } from '../support/databases.mjs';
import { gif, jpeg, png, webp } from '../support/images.mjs';
import { assertRefused, startSite } from '../support/responder.mjs';

const MIB = 1024 * 1024;
const ROW_CAP = 4;
const CHAR_CAP = 500;
const BYTE_CAP = 5000;

const PAGE = png(3, 2);
const SVG = Buffer.from('<svg xmlns="http://www.w3.org/2000/svg" onload="alert(1)"/>');
const TOKEN = 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11';
const FORMATS = [
  ['image/png', png],
  ['image/jpeg', jpeg],
  ['image/gif', gif],
  ...['VP8 ', 'VP8L', 'VP8X'].map((kind) => ['image/webp', (w, h) => webp(w, h, kind)]),
];
const NAMES = [
  ['plain_Word-7', 'plain_Word-7'],
  ['a/b', 'a~2Fb'],
  ['..', '~2E~2E'],
  ['x.php', 'x~2Ephp'],
  ['100%2F', '100~252F'],
  ['a b?c#d\\', 'a~20b~3Fc~23d~5C'],
  ['~41', '~7E41'],
  ['A', 'A'],
  ['Łódź', '~C5~81~C3~B3d~C5~BA'],
  ['', '~00'],
];

const media = (column, keys) => {
  return { 'chat-connector': 'media', 'chat-media-column': column, ...keys };
};
const shared = (column, keys) => media(column, { 'tenant-shared': 'enabled', ...keys });
const VISION = { 'chat-media-vision': 'enabled' };
const TABLES = {
  documents: media('image', {
    ...VISION,
    'chat-media-caption': 'caption',
    'chat-tool-description': 'Scanned contracts.',
    'tenant-filter': 'tenant',
    'soft-delete': 'deleted_at',
    'column "secret"': { visibility: 'hidden' },
  }),
  links: shared('url', { 'chat-connector': ['media', 'explore'], 'chat-media-caption': 'caption' }),
  named: shared('image', { ...VISION, 'chat-name': 'files' }),
  tokens: shared('image'),
  guarded: shared('image', { 'policy-read-deny': 'image', 'policy-read-deny-exempt-roles': 'hr' }),
  unnamed: shared('image', { 'policy-read-deny': 'id', 'policy-read-deny-exempt-roles': 'hr' }),
  unread: shared('image', { 'policy-actions': 'create' }),
  uncaptioned: shared('image', {
    'chat-media-caption': 'caption',
    'policy-read-deny': 'caption',
    'policy-read-deny-exempt-roles': 'hr',
  }),
  explored: { 'chat-connector': 'explore', 'tenant-shared': 'enabled' },
};
const ALIKE = ['guarded', 'unnamed', 'unread', 'uncaptioned', 'explored'];

const scan = (id, image, more) => {
  return { id, tenant: 'acme', caption: `Page ${id}`, image, deleted_at: null, ...more };
};

async function fill(db) {
  const { binary, timestamp, uuid, longText } = db.types;
  const alike = (name) => `CREATE TABLE ${name} (id INTEGER PRIMARY KEY, caption VARCHAR(200),
    image ${binary}); INSERT INTO ${name} VALUES (1, 'Ann', ${db.literal(PAGE)});`;
  await db.run(`
    CREATE TABLE documents (id INTEGER PRIMARY KEY, tenant VARCHAR(20), caption VARCHAR(300),
      image ${binary}, secret VARCHAR(20), deleted_at ${timestamp});
    CREATE TABLE links (id INTEGER PRIMARY KEY, caption VARCHAR(40), url ${longText});
    CREATE TABLE named (name VARCHAR(40) PRIMARY KEY, image ${binary});
    CREATE TABLE tokens (id ${uuid} PRIMARY KEY, image ${binary});
    ${ALIKE.map(alike).join('\n')}`);
  await db.insert('documents', [
    scan(1, PAGE),
    scan(2, null),
    scan(3, SVG),
    scan(4, PAGE, { tenant: 'zenith' }),
    scan(5, PAGE, { deleted_at: '2020-01-01 00:00:00' }),
    scan(6, Buffer.alloc(0)),
    scan(7, png(1, 1, BYTE_CAP)),
    scan(8, png(1, 1, BYTE_CAP + 1)),
    ...[11, 12, 13].map((id) => scan(id, PAGE, { caption: 'é'.repeat(200) })),
    ...FORMATS.map(([, make], i) => scan(20 + i, make(8000, 7))),
  ]);
  await db.insert('named', NAMES.map(([name], i) => ({ name, image: png(i + 1, 1) })));
  await db.insert('tokens', [{ id: TOKEN, image: PAGE }]);
}

async function startMedia(t, engine, options) {
  const db = await createDatabase(engine);
  await fill(db);
  const chat = {
    'explore-row-cap': ROW_CAP,
    'explore-payload-char-cap': CHAR_CAP,
    'media-vision-byte-cap': BYTE_CAP,
  };
  const users = { hal: { tenant: 'acme', roles: ['hr'] } };
  return startSite(t, { db, tables: TABLES, users, config: { chat }, ...options });
}

function imagesSent(site) {
  const blocks = site.model.requests.at(-1).body.messages.flatMap(({ content }) => content);
  const parts = blocks.flatMap(({ content }) => content ?? []);
  return parts.filter(({ type }) => type === 'image').map(({ source }) => source);
}

/** Has the model make one call, and gives all that it and the user got. */
async function call(site, user, table, input = {}) {
  site.model.script({ tool: `media_${table}`, input }, 'Done.');
  const stream = await site.as(user).ask('Show me.');
  const [result] = site.model.requests.at(-1).toolResults;
  const parsed = result.isError ? {} : JSON.parse(result.text);
  return { ...result, ...parsed, stream, events: stream.all('media'), images: imagesSent(site) };
}

/** Has the model view all of those documents at once, and gives the results. */
async function viewAll(site, ids) {
  const blocks = ids.map((id) => ({ tool: 'media_documents', input: { view_image_id: id } }));
  site.model.script({ blocks }, 'Done.');
  const stream = await site.as('ann').ask('Look at them all.');
  return { stream, results: site.model.requests.at(-1).toolResults };
}

function assertFailed(result, message) {
  assert.deepEqual([result.isError, result.events, result.images], [true, [], []], result.text);
  assert.match(result.text, message);
}

async function toolsOf(site, user) {
  site.model.script('Hello.');
  await site.as(user).ask('Hello?');
  return Object.fromEntries(site.model.requests.at(-1).body.tools.map((each) => [each.name, each]));
}

async function download(client, path) {
  const reply = await fetch(client.url + path, { headers: client.headers });
  assert.equal(reply.status, 200, path);
  return { headers: Object.fromEntries(reply.headers), bytes: Buffer.from(await reply.arrayBuffer()) };
}

const pathOf = (reference) => reference.replace(/^bifrost-media:\/\//, '/media/');
const source = (type, bytes) => ({ type: 'base64', media_type: type, data: bytes.toString('base64') });
const row = (id) => ({ id, caption: `Page ${id}`, mediaReference: `bifrost-media://documents/${id}` });
const byId = (...ids) => ({ filters: { id: { _in: ids } } });

/** Adds a document of that many spaces, made on the server. */
function addLarge(db, id, size) {
  const bytes = {
    sqlite: `zeroblob(${size})`,
    postgresql: `CAST(repeat(' ', ${size}) AS bytea)`,
    mariadb: `repeat(' ', ${size})`,
  }[db.engine];
  return db.run(`INSERT INTO documents (id, tenant, image) VALUES (${id}, 'acme', ${bytes})`);
}

async function checkLookup(t, site) {
  await t.test('a lookup gives references, and then one event', async () => {
    const result = await call(site, 'ann', 'documents', byId(1, 2, 3, 4, 5, 6));
    const empty = (id) => ({ ...row(id), mediaReference: null });
    assert.deepEqual(JSON.parse(result.text), { rows: [row(1), empty(2), row(3), empty(6)] });
    assert.deepEqual(result.events, [{ toolName: 'media_documents', items: [row(1), row(3)] }]);
    const order = result.stream.events.slice(1, 4).map(({ event, data }) => data.phase ?? event);
    assert.deepEqual(order, ['call', 'result', 'media']);
    assert.deepEqual(result.images, []);
    assert.deepEqual((await call(site, 'zoe', 'documents')).rows, [row(4)]);
    assert.deepEqual((await call(site, 'ann', 'documents', byId(2, 4))).events, []);
  });

  await t.test('it sorts and pages, and the event holds what the caps leave', async () => {
    const sort = { column: 'id', direction: 'desc' };
    const paged = await call(site, 'ann', 'documents', { sort, limit: 2, offset: 1 });
    assert.deepEqual(paged.rows, [row(24), row(23)]);
    const capped = await call(site, 'ann', 'documents', { sort, limit: 99 });
    assert.deepEqual(capped.events[0].items, [25, 24, 23, 22].map(row));
    assert.match(capped.note, /cap of 4 rows/);
    const long = await call(site, 'ann', 'documents', byId(11, 12, 13));
    assert.deepEqual(long.rows.map(({ id }) => id), [11]);
    assert.deepEqual(long.events[0].items, long.rows);
    assert.match(long.note, /cap of 500 characters; more rows match\. Continue with offset 1/);
  });

  await t.test('a URL is passed on verbatim, whole or not at all, and never fetched', async () => {
    const urls = [`${site.model.url}/a b/é.png?x=1&y=%2F#"z`, null, '', `data:,${'x'.repeat(9000)}`];
    await site.db.insert('links', urls.map((url, i) => ({ id: i + 1, caption: null, url })));
    const before = site.model.requests.length;
    const result = await call(site, 'ann', 'links');
    assert.deepEqual(result.rows.map((each) => each.mediaReference), [urls[0], null, null]);
    assert.deepEqual(result.events[0].items, [{ id: 1, caption: null, mediaReference: urls[0] }]);
    assert.equal(site.model.requests.length, before + 2);
    assert.match((await call(site, 'ann', 'links', { offset: 3 })).note, /Skip it with offset 4/);
  });

  await t.test('content and hidden columns are no predicates, and nothing projects', async () => {
    const tools = await toolsOf(site, 'ann');
    const { description, input_schema: schema } = tools.media_documents;
    assert.match(description, /^Call this when .* Scanned contracts\.$/);
    assert.deepEqual(Object.keys(schema.properties), ['filters', 'sort', 'limit', 'offset', 'view_image_id']);
    for (const [name, columns] of [
      ['media_documents', ['id', 'tenant', 'caption', 'deleted_at']],
      ['media_links', ['id', 'caption']],
      ['explore_links', ['id', 'caption']],
    ]) {
      const { filters, sort } = tools[name].input_schema.properties;
      assert.deepEqual([Object.keys(filters.properties), sort.properties.column.enum], [columns, columns]);
    }
    for (const [table, column, message] of [
      ['documents', 'image', /cannot be filtered or sorted/],
      ['links', 'url', /cannot be filtered or sorted/],
      ['documents', 'secret', /has no column/],
    ]) {
      assertFailed(await call(site, 'ann', table, { filters: { [column]: { _null: false } } }), message);
      assertFailed(await call(site, 'ann', table, { sort: { column } }), message);
    }
    assertFailed(await call(site, 'ann', 'documents', { columns: ['id'] }), /has no "columns"/);
  });

  await t.test('tools and captions follow the caller', async () => {
    const offered = async (user) => {
      const tools = await toolsOf(site, user);
      return ALIKE.filter((table) => `media_${table}` in tools);
    };
    assert.deepEqual(await offered('ann'), ['uncaptioned']);
    assert.deepEqual(await offered('hal'), ['guarded', 'unnamed', 'uncaptioned']);
    assertFailed(await call(site, 'ann', 'guarded'), /no such tool/);
    assert.equal((await call(site, 'ann', 'uncaptioned')).events[0].items[0].caption, null);
    assert.equal((await call(site, 'hal', 'uncaptioned')).events[0].items[0].caption, 'Ann');
  });
}

async function checkNames(site) {
  const references = new Map();
  for (let offset = 0; offset < NAMES.length; offset += ROW_CAP) {
    const { rows } = await call(site, 'ann', 'files', { offset });
    for (const { id, mediaReference } of rows) references.set(id, mediaReference);
  }
  for (const [i, [name, escaped]] of NAMES.entries()) {
    assert.equal(references.get(name), `bifrost-media://files/${escaped}`);
    const { bytes } = await download(site.as('ann'), pathOf(references.get(name)));
    assert.deepEqual(bytes, png(i + 1, 1), name);
  }
  const [{ mediaReference }] = (await call(site, 'ann', 'tokens')).rows;
  assert.equal(mediaReference, `bifrost-media://tokens/${TOKEN}`);
  assert.deepEqual((await download(site.as('ann'), pathOf(mediaReference))).bytes, PAGE);
}

const MISSES = [
  ...['nothing/1', 'explored/1', 'messages/1', 'links/1', 'named/A', 'Documents/1'],
  ...['guarded/1', 'unnamed/1', 'unread/1', 'tokens/1', 'files/~', 'files/A~0', 'files/A~00'],
  ...['files/~FF', 'files/%F0%9F%98%80'],
  ...[2, 4, 5, 6, 99, -1, '01', '1x', '1.0', '~00', '9'.repeat(30), '1%20OR%201=1'].map(
    (id) => `documents/${id}`,
  ),
];

async function checkRoute(t, site) {
  const ann = site.as('ann');
  await t.test('the route serves the bytes under their sniffed type', async () => {
    for (const [i, [type, make]] of FORMATS.entries()) {
      const { bytes, headers } = await download(ann, `/media/documents/${20 + i}`);
      assert.deepEqual([headers['content-type'], bytes], [type, make(8000, 7)]);
      assert.equal(headers['x-content-type-options'], 'nosniff');
      assert.equal(headers['cache-control'], 'private, no-cache');
      assert.equal(headers['content-disposition'], undefined);
    }
    const head = await ann.request('HEAD', '/media/documents/1');
    assert.deepEqual([head.headers['content-length'], head.text], [String(PAGE.length), '']);
  });

  await t.test('anything else is a download that cannot run', async () => {
    const { bytes, headers } = await download(ann, '/media/documents/3');
    assert.deepEqual([headers['content-type'], bytes], ['application/octet-stream', SVG]);
    assert.equal(headers['content-disposition'], 'attachment');
    assert.equal(headers['content-security-policy'], "default-src 'none'; sandbox");
  });

  await t.test('every miss is the same 404', async () => {
    assertRefused(await site.anonymous.get('/media/documents/1'), 401, 'unauthenticated');
    const shape = ({ status, text, headers }) => {
      return { status, text, ...headers, date: null, 'x-request-id': null };
    };
    const absent = await ann.get('/media/documents/99');
    assertRefused(absent, 404, 'not-found');
    for (const path of MISSES) {
      assert.deepEqual(shape(await ann.get(`/media/${path}`)), shape(absent), path);
    }
    assert.deepEqual(shape(await site.as('no-tenant').get('/media/documents/1')), shape(absent));
    await download(site.as('zoe'), '/media/documents/4');
    await download(site.as('hal'), '/media/guarded/1');
  });

  await t.test('a cached copy is good only while the row and the access last', async () => {
    const path = '/media/documents/30';
    await site.db.insert('documents', [scan(30, PAGE)]);
    const cached = { 'if-none-match': (await download(ann, path)).headers.etag };
    assert.equal((await ann.get(path, cached)).status, 304);
    assert.equal((await site.as('zoe').get(path, cached)).status, 404);
    await site.db.run(`UPDATE documents SET image = ${site.db.literal(png(2, 3))} WHERE id = 30`);
    assert.equal((await ann.get(path, cached)).status, 200);
    await site.db.run("UPDATE documents SET tenant = 'zenith' WHERE id = 30");
    assert.equal((await ann.get(path, cached)).status, 404);
  });

  await t.test('any key survives the path', () => checkNames(site));
}

async function checkVision(t, site) {
  const view = (id, more) => call(site, 'ann', 'documents', { view_image_id: id, ...more });
  await t.test('the model sees the image that it asks for, and so does the user', async () => {
    const result = await view(1, { filters: null });
    assert.deepEqual([result.rows, result.events[0].items], [[row(1)], [row(1)]]);
    assert.deepEqual(result.images, [source('image/png', PAGE)]);
    assert.match(result.stream.all('tool')[1].summary, /image sent to the model/);
    const named = await call(site, 'ann', 'files', { view_image_id: 'a/b' });
    assert.deepEqual(named.images, [source('image/png', png(2, 1))]);
    await viewAll(site, FORMATS.map((_, i) => 20 + i));
    assert.deepEqual(imagesSent(site), FORMATS.map(([type, make]) => source(type, make(8000, 7))));
  });

  await t.test('each guard rail is an error that the model reads', async () => {
    for (const id of [4, 5, 99]) assertFailed(await view(id), /^There is no row with that id\.$/);
    for (const id of [2, 6]) assertFailed(await view(id), /has no image/);
    assertFailed(await view(3), /not hold a PNG, JPEG, GIF or WebP/);
    assert.equal((await view(7)).images.length, 1);
    assertFailed(await view(8), /5001 bytes.* cap of 5000/);
    assertFailed(await view([1, 7]), /single integer/);
    assertFailed(await view('bifrost-media://documents/1'), /"id" takes an integer/);
    for (const more of [byId(1), { sort: { column: 'id' } }, { limit: 1 }, { offset: 0 }]) {
      assertFailed(await view(1, more), /cannot be combined/);
    }
  });

  await t.test('with vision off there is no such input', async () => {
    const tools = await toolsOf(site, 'ann');
    for (const table of ['tokens', 'links']) {
      assert.doesNotMatch(JSON.stringify(tools[`media_${table}`]), /view_image_id/);
      const result = await call(site, 'ann', table, { view_image_id: TOKEN });
      assertFailed(result, /has no "view_image_id"/);
    }
  });
}

for (const engine of ENGINES) {
  test(`media on ${engine}`, async (t) => {
    const site = await startMedia(t, engine);
    await checkLookup(t, site);
    await checkRoute(t, site);
    await checkVision(t, site);

    await t.test('large content is listed, and served up to the limit', async () => {
      // By default MariaDB makes no value of over 16 MiB.
      const size = engine === 'mariadb' ? 15 * MIB : 32 * MIB;
      await addLarge(site.db, 40, size);
      assert.equal((await download(site.as('ann'), '/media/documents/40')).bytes.length, size);
      assert.equal((await call(site, 'ann', 'documents', byId(40))).events[0].items.length, 1);
      assertFailed(await call(site, 'ann', 'documents', { view_image_id: 40 }), /cap of 5000/);
      if (engine === 'mariadb') return;
      await addLarge(site.db, 41, size + 1);
      const refusal = await site.as('ann').get('/media/documents/41');
      assertRefused(refusal, 413, 'too-large');
      assert.match(refusal.json.message, /33554433 bytes.* limit of 33554432/);
      assertRefused(await site.as('zoe').get('/media/documents/41'), 404, 'not-found');
    });
  });
}

test('any key survives plain CGI, and a server that gives no PATH_INFO', async (t) => {
  await checkNames(await startMedia(t, 'sqlite', { mode: 'cgi' }));
  await checkNames(await startMedia(t, 'sqlite', { pathInfo: false, config: { mount: '/_chat' } }));
});

test('an image that the provider would reject is not sent', async (t) => {
  const site = await startMedia(t, 'sqlite');
  const cases = FORMATS.flatMap(([, make]) => [
    [make(8001, 7), /8001 by 7 pixels.* 8000/],
    [make(7, 8001), /7 by 8001 pixels.* 8000/],
    ...[12, 16, 21, -2, -1].map((end) => [make(7, 7).subarray(0, end), /damaged or cut short/]),
  ]);
  cases.push([png(0, 7), /damaged/], [PAGE.subarray(0, 7), /not hold a PNG/]);
  cases.push([Buffer.from('RIFF\0\0\0\0WAVEfmt '), /not hold a PNG/]);
  await site.db.insert('documents', cases.map(([bytes], i) => scan(100 + i, bytes)));
  const { results } = await viewAll(site, cases.map((_, i) => 100 + i));
  for (const [i, [, message]] of cases.entries()) assert.match(results[i].text, message, `case ${i}`);
  assert.deepEqual(imagesSent(site), []);
});

test('a question has room for only so many images and bytes', async (t) => {
  const config = { chat: { 'media-vision-byte-cap': 9_000_000 } };
  const site = await startMedia(t, 'sqlite', { config });
  const many = await viewAll(site, Array(21).fill(1));
  assert.match(many.results[20].text, /at most 20 images/);
  assert.deepEqual([imagesSent(site).length, many.stream.all('media').length], [20, 20]);

  await site.db.insert('documents', [scan(50, png(1, 1, 7_500_000)), scan(51, png(1, 1, 7_500_001))]);
  const { results } = await viewAll(site, [51, 50, 50, 1]);
  assert.deepEqual(results.map(({ isError }) => isError), [true, false, false, true]);
  assert.match(results[0].text, /cap of 7500000/);
  assert.match(results[3].text, /15000000 bytes in all/);
});

test('`tablechat ask` prints what the page would show', async (t) => {
  const site = await startMedia(t, 'sqlite');
  site.model.script({ tool: 'media_documents', input: byId(1) }, 'There.');
  const { stderr } = await site.admin('ask', '--user', 'ann', 'Show me.');
  assert.ok(stderr.includes(`[media] ${JSON.stringify(row(1))}\n`), stderr);
});

for (const engine of ENGINES) {
  test(`an image is sent again within its turn, and is then gone, on ${engine}`, async (t) => {
    const site = await startMedia(t, engine);
    const view = { tool: 'media_documents', input: { view_image_id: 1 } };
    site.model.script(view, { tool: 'media_links' }, 'A page.', 'No.');
    const first = await site.as('ann').ask('What is on it?');
    assert.deepEqual(imagesSent(site), [source('image/png', PAGE)]);
    await site.as('ann').ask('Anything else?', first.conversationId);
    assert.deepEqual(imagesSent(site), []);
    const kept = JSON.stringify([await site.stored(), site.logText(), first.events]);
    assert.ok(!kept.includes(PAGE.toString('base64')));
  });

  // Were they fetched, a few of these would use up the bytes that one lookup may read.
  test(`a lookup fetches no content on ${engine}`, async (t) => {
    const db = await createDatabase(engine);
    await db.run(`CREATE TABLE icons (id INTEGER PRIMARY KEY, image ${db.types.binary})`);
    const icons = Array.from({ length: 20 }, (_, id) => ({ id, image: png(1, 1, 19_000) }));
    await db.insert('icons', icons);
    const site = await startSite(t, { db, tables: { icons: media('image') } });
    const { rows, note } = await call(site, 'ann', 'icons');
    assert.deepEqual([rows.length, note], [20, undefined]);
  });

  test(`an encrypted caption is masked, and is no predicate, on ${engine}`, async (t) => {
    const db = await createDatabase(engine);
    await db.run(`CREATE TABLE cards (id ${db.types.key}, caption VARCHAR(200),
      image ${db.types.binary})`);
    const caption = { encrypt: 'aes-256-gcm', 'key-ref': 'pii', mask: 'last4', 'unmask-role': 'hr' };
    const cards = media('image', {
      'chat-connector': ['media', 'plan'],
      'chat-plan-operations': 'insert',
      'chat-media-caption': 'caption',
      'column "caption"': caption,
    });
    const config = { 'key "pii"': { secret: Buffer.alloc(32, 7).toString('base64') } };
    const users = { hal: { tenant: 'acme', roles: ['hr'] } };
    const site = await startSite(t, { db, tables: { cards }, users, config });
    const rows = [{ caption: 'Card 12345678' }];
    site.model.script({ tool: 'plan_insert_cards', input: { rows } }, 'Added.');
    const stream = await site.as('hal').open('Add a card.');
    const { confirmationId } = await stream.until('confirmation');
    const path = `/conversations/${stream.conversationId}/confirmations/${confirmationId}`;
    await site.as('hal').post(path, { approve: true });
    await stream.finish();
    await db.run(`UPDATE cards SET image = ${db.literal(PAGE)}`);

    assert.equal((await call(site, 'hal', 'cards')).events[0].items[0].caption, 'Card 12345678');
    const masked = await call(site, 'ann', 'cards');
    assert.match(masked.rows[0].caption, /^\W+5678$/);
    assert.deepEqual(masked.events[0].items, masked.rows);
    assert.match(masked.note, /caption is masked/);
    assertFailed(await call(site, 'hal', 'cards', { sort: { column: 'caption' } }), /cannot be/);
  });
}
