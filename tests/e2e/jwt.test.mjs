// Sign-in by token: what is admitted, what is refused and why, and the issuer's key set.
import assert from 'node:assert/strict';
import { createHmac, generateKeyPairSync, sign as signBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import https from 'node:https';
import { join } from 'node:path';
import { test } from 'node:test';

import { CompactSign, UnsecuredJWT, exportPKCS8, exportSPKI } from 'jose';

import { makeCertificate } from '../support/certificates.mjs';
import { Client } from '../support/client.mjs';
import { CLUB_TABLES, createClubs, names } from '../support/clubs.mjs';
import { MODES, assertRefused, createServedSite, gate, waitFor } from '../support/responder.mjs';
import { temporaryFolder } from '../support/system.mjs';
import { HMAC, SECRET, makeKey, now, sign } from '../support/tokens.mjs';

const ISSUER = 'https://id.example/';
const WITH_SECRET = { 'jwt-secret': SECRET };

const [rsa, ec, otherEc] = await Promise.all([
  makeKey('RS256', 'r1'),
  makeKey('ES256', 'e1'),
  makeKey('ES256', 'e2'),
]);
const weakRsa = generateKeyPairSync('rsa', { modulusLength: 1024 });

const encode = (text) => Buffer.from(text).toString('base64url');
const signedPart = (token) => token.slice(0, token.lastIndexOf('.'));
const resign = (token, signature) => `${signedPart(token)}.${encode(signature)}`;
const signatureOf = (token) => Buffer.from(token.split('.')[2], 'base64url');

/** A sound signature over JSON that no library would write. */
function signText(claims) {
  const token = new CompactSign(new TextEncoder().encode(claims));
  return token.setProtectedHeader({ alg: 'HS256' }).sign(HMAC.privateKey);
}

function saved(text) {
  const path = join(temporaryFolder('key'), 'issuer key.pem');
  writeFileSync(path, text);
  return path;
}

async function start(t, auth, options = {}) {
  const site = await createServedSite(t, { config: { auth: { mode: 'jwt', ...auth } }, ...options });
  const { url, anonymous } = await site.addServer({ ...options, passwords: false });
  const bearer = async (token) => new Client(url, { authorization: `Bearer ${await token}` });
  const session = async (token) => (await bearer(token)).get('/session');
  return {
    site,
    anonymous,
    bearer,
    session,
    async admits(token) {
      const reply = await session(token);
      assert.equal(reply.status, 200, site.logText());
      return reply.json;
    },
    async refuses(token, cause) {
      const reply = await session(token);
      assertRefused(reply, 401, 'unauthenticated');
      assert.equal(reply.headers['www-authenticate'], 'Bearer error="invalid_token"');
      assert.match((await site.logged({ request: reply.headers['x-request-id'], status: 401 })).detail, cause);
    },
  };
}

for (const mode of MODES) {
  test(`${mode}: a token in the header or the cookie decides whose rows are read`, async (t) => {
    const auth = { ...WITH_SECRET, 'jwt-cookie': 'chat', 'login-url': '/login' };
    const options = { mode, db: await createClubs(), tables: CLUB_TABLES };
    const { site, anonymous, bearer } = await start(t, auth, options);
    const [ann, zoe] = [await sign(HMAC), await sign(HMAC, { sub: 'zoe', tenant_id: 'zenith' })];
    assert.deepEqual(names(await site.call(await bearer(zoe), 'explore_clubs')), ['Foxes']);

    for (const [headers, user] of [
      [{ cookie: `mychat=${zoe}; chat2=${zoe}; chat=${ann}; chat=${zoe}` }, 'ann'],
      [{ cookie: `a=b;chat="${ann}"`, authorization: 'Basic em9lOng=' }, 'ann'],
      [{ cookie: `chat=${ann}`, authorization: `bEARER  ${zoe}` }, 'zoe'],
      [{ cookie: `chat=${ann}`, authorization: 'Bearer spoilt' }, undefined],
      [{ cookie: `note=chat=${ann}; Chat=${ann}; chat=` }, undefined],
    ]) {
      assert.equal((await anonymous.get('/session', headers)).json.user, user);
    }
    const reply = await anonymous.get(`/session?access_token=${ann}`);
    assertRefused(reply, 401, 'unauthenticated');
    assert.deepEqual([reply.headers['www-authenticate'], reply.json.loginUrl], ['Bearer', '/login']);
    const forged = { cookie: `chat=${ann}`, origin: 'https://evil.example' };
    assertRefused(await anonymous.post('/conversations', {}, forged), 403, 'denied');
    for (const token of [ann, zoe]) assert.ok(!site.logText().includes(token.split('.')[2]));
  });
}

test('a token of the wrong shape, algorithm or signature is refused', async (t) => {
  const { admits, refuses } = await start(t, WITH_SECRET);
  const good = await sign(HMAC);
  const [header, claims, signature] = good.split('.');
  await admits(good);
  await admits(sign(HMAC, {}, { kid: '../any', jku: 'unused', typ: 'at+jwt' }));

  await refuses(new UnsecuredJWT({ sub: 'ann', exp: now() + 60 }).encode(), /alg other than/);
  await refuses(sign({ ...HMAC, alg: 'HS512' }), /alg other than/);
  await refuses(sign(ec, {}, { jwk: ec.jwk }), /does not fit the key/);
  await refuses(sign({ ...HMAC, privateKey: Buffer.alloc(32) }), /does not match/);
  await refuses(`${header}.${encode('{"sub":"bob","exp":4e9}')}.${signature}`, /does not match/);
  for (const size of [0, 31]) await refuses(resign(good, signatureOf(good).subarray(0, size)), /not match/);
  await refuses(resign(good, Buffer.concat([signatureOf(good), Buffer.alloc(1)])), /not match/);
  for (const token of [`${header}.${claims}`, `${good}.`]) await refuses(token, /three parts/);
  await refuses(`${good}=`, /not base64url/);
  await refuses(sign(HMAC, {}, { crit: ['x'], x: 1 }), /crit/);
  await refuses(sign(HMAC, {}, { kid: 7 }), /kid/);
  for (const text of ['[]', '{"sub":"ann","exp":4e9}x', '{"sub":"ann","exp":NaN}']) {
    await refuses(signText(text), /not a JSON object/);
  }
  await refuses(sign(HMAC, { sub: 'ann\0x' }), /NUL/);
  await refuses(sign(HMAC, { 'sub\0x': 'bob' }), /NUL/);
  assert.equal((await admits(sign(HMAC, { sub: 'corp\\u0000' }))).user, 'corp\\u0000');
});

test('times, issuer, audience and subject are checked', async (t) => {
  const { admits, refuses } = await start(t, { ...WITH_SECRET, issuer: ISSUER, audience: 'chat' });
  const token = (claims) => sign(HMAC, { iss: ISSUER, aud: 'chat', ...claims });
  await admits(token({ aud: ['mail', 7, 'chat'], exp: 2 ** 33 + 0.5, nbf: now() + 50, iat: now() + 50 }));
  await admits(token({ exp: now() - 5 }));
  for (const [name, values, cause] of [
    ['exp', [now() - 61, 0, -(2 ** 40)], /has expired/],
    ['exp', [undefined], /no exp/],
    ['exp', ['4102444800', null, true], /not a number/],
    ['nbf', ['0'], /not a number/],
    ['nbf', [now() + 600, 2 ** 32], /future/],
    ['iat', [now() + 600], /future/],
    ['iss', [undefined, 'https://id.example', [ISSUER]], /iss/],
    ['aud', [undefined, 'chat2', 'Chat', [], ['mail'], [['chat']]], /aud/],
    ['sub', [undefined, '', 7], /sub/],
  ]) {
    for (const value of values) await refuses(token({ [name]: value }), cause);
  }
  await refuses(signText('{"sub":"ann","exp":1e999}'), /not a number/);
});

test('the tenant and roles are read exactly, and from the token alone', async (t) => {
  const auth = { ...WITH_SECRET, 'tenant-claim': 'org.id', 'roles-claim': 'https://a.example/app.roles' };
  const { admits, session } = await start(t, auth);
  const withRoles = (roles) => sign(HMAC, { 'https://a.example/app': { roles } });
  const withTenant = (json) => signText(`{"sub":"ann","exp":4e9,"org":{"id":${json}}}`);
  assert.deepEqual((await admits(withRoles(['a', 'b']))).roles, ['a', 'b']);
  assert.deepEqual((await admits(withRoles('former admin'))).roles, ['former admin']);
  assert.equal((await admits(sign(HMAC, { 'org.id': 'Łódź' }))).tenant, 'Łódź');
  assert.equal((await admits(withTenant('9007199254740993'))).tenant, '9007199254740993');
  // Ann has a user section, with a tenant.
  for (const json of ['null', '""']) assert.equal((await admits(withTenant(json))).tenant, null);
  const odd = ['1.0', '["a"]', 'true', '99999999999999999999', '-99999999999999999999'];
  for (const token of [...odd.map(withTenant), withRoles([1]), withRoles({ admin: false })]) {
    assertRefused(await session(token), 403, 'denied');
  }
});

test('any claim can scope rows, and require-roles holds', async (t) => {
  const clubs = { ...CLUB_TABLES.clubs, 'policy-row-scope': 'town = {home.town}' };
  const options = { db: await createClubs(), tables: { clubs } };
  const { site, bearer, session } = await start(t, { ...WITH_SECRET, 'require-roles': ['staff'] }, options);
  const local = await bearer(sign(HMAC, { roles: ['staff'], home: { town: 'Leeds' } }));
  assert.deepEqual(names(await site.call(local, 'explore_clubs')), ['Herons']);
  const homeless = await bearer(sign(HMAC, { roles: ['staff'] }));
  assertRefused(await homeless.send(await homeless.create(), 'Which?'), 403, 'denied');
  assertRefused(await session(sign(HMAC, { roles: ['guest'] })), 403, 'denied');
  assert.doesNotMatch(site.logText(), /event=config/);
});

test('an RSA key verifies RS256 alone, and never serves as a secret', async (t) => {
  const pem = await exportSPKI(rsa.publicKey);
  const { admits, refuses } = await start(t, { 'jwt-public-key-file': saved(pem) });
  const good = await sign(rsa);
  await admits(good);
  await refuses(sign({ ...HMAC, privateKey: Buffer.from(pem) }), /does not fit the key/);
  await refuses(sign({ ...rsa, alg: 'PS256' }), /alg other than/);
  for (const size of [0, 255]) await refuses(resign(good, signatureOf(good).subarray(0, size)), /not match/);
});

test('an ES256 signature is 64 raw bytes, and the key file may come from Windows', async (t) => {
  const pem = `\ufeff${(await exportSPKI(ec.publicKey)).replaceAll('\n', '\r\n')}`;
  const { admits, refuses } = await start(t, { 'jwt-public-key-file': saved(pem) });
  // DER drops an integer's leading zero, and adds one before a high bit.
  for (const fits of [(bytes) => bytes[0] === 0, (bytes) => bytes[32] === 0, (bytes) => bytes[0] > 127]) {
    let token = await sign(ec);
    while (!fits(signatureOf(token))) token = await sign(ec);
    await admits(token);
  }
  const good = await sign(ec);
  const der = signBytes('sha256', Buffer.from(signedPart(good)), ec.privateKey);
  for (const signature of [der, Buffer.alloc(64), '']) await refuses(resign(good, signature), /not match/);
  await refuses(sign(otherEc, {}, { jwk: otherEc.jwk }), /not match/);
});

test('check says what is wrong with a key file', async (t) => {
  const site = await createServedSite(t);
  const check = (text) => {
    site.configure({ config: { auth: { mode: 'jwt', 'jwt-public-key-file': saved(text) } } });
    return site.admin('check');
  };
  const { cert } = (await makeCertificate('DNS:id.example')).tls;
  for (const text of [cert, rsa.publicKey.export({ type: 'pkcs1', format: 'pem' })]) {
    assert.equal((await check(text)).status, 0);
  }
  const otherCurve = generateKeyPairSync('ec', { namedCurve: 'secp256k1' });
  for (const [text, cause] of [
    [await exportPKCS8(ec.privateKey), /holds a private key/],
    [`${cert}${cert}`, /holds several/],
    [JSON.stringify(ec.jwk), /no key in PEM form/],
    [await exportSPKI(weakRsa.publicKey), /at least 2048 bits/],
    [await exportSPKI(otherCurve.publicKey), /nor P-256/],
  ]) {
    const { status, stdout, stderr } = await check(text);
    assert.equal(status, 1);
    assert.match(stdout + stderr, cause);
  }
});

/** A site whose keys come from an issuer that serves `issuer.body`, which may be a promise. */
async function startWithIssuer(t, keys, { trusted = true, ...options } = {}) {
  const { path, tls } = await makeCertificate('IP:127.0.0.1');
  const issuer = { status: 200, body: { keys }, requests: [] };
  const server = https.createServer(tls, async ({ method, url }, response) => {
    issuer.requests.push(`${method} ${url}`);
    const body = JSON.stringify(await issuer.body);
    response.writeHead(issuer.status, { connection: 'close' }).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  const url = `https://127.0.0.1:${server.address().port}/keys?p=a`;
  const started = await start(t, { 'jwks-url': url, 'jwks-ca-file': trusted ? path : undefined }, options);

  const state = join(started.site.folder, 'state');
  const cachePath = () => join(state, readdirSync(state).find((name) => /^jwks-.*json$/.test(name)));
  /** Makes the last fetch seem that many seconds old. */
  function age(seconds) {
    const cache = JSON.parse(readFileSync(cachePath()));
    const then = now() - seconds;
    writeFileSync(cachePath(), JSON.stringify({ ...cache, fetched: then, tried: then }));
  }
  return { ...started, issuer, age, cachePath };
}

for (const mode of MODES) {
  test(`${mode}: keys are fetched once, follow a rotation, and withstand unknown ids`, async (t) => {
    const { issuer, admits, refuses, age } = await startWithIssuer(t, [rsa.jwk, ec.jwk], { mode });
    await Promise.all([rsa, ec, rsa, ec].map((key) => admits(sign(key))));
    age(200);
    await admits(sign(ec));
    assert.deepEqual(issuer.requests, ['GET /keys?p=a']);

    issuer.body = { keys: [ec.jwk, otherEc.jwk] };
    await admits(sign(otherEc));
    assert.equal(issuer.requests.length, 2);

    age(11);
    const began = now();
    for (const wave of 'ab') {
      const forged = Array.from({ length: 6 }, (_, n) => sign({ ...ec, kid: wave + n }));
      await Promise.all(forged.map((token) => refuses(token, /fits no key/)));
    }
    const fetches = issuer.requests.length - 2;
    assert.ok(fetches >= 1 && fetches <= 1 + (now() - began) / 10, `${fetches} fetches`);

    issuer.body = { keys: [otherEc.jwk] };
    await admits(sign(ec));
    age(301);
    await refuses(sign(ec), /fits no key/);
  });
}

test('only a key that is meant for the token is used', async (t) => {
  const keys = [
    null,
    { kty: 'OKP', crv: 'Ed25519', kid: 'e1', x: ec.jwk.x },
    { kty: 'oct', kid: 'shared', k: encode(SECRET) },
    { ...ec.jwk, kid: 'encrypts', use: 'enc' },
    { ...ec.jwk, kid: 'off-curve', y: otherEc.jwk.y },
    { ...rsa.jwk, kid: 'pss', alg: 'PS256' },
    { ...weakRsa.publicKey.export({ format: 'jwk' }), kid: 'weak' },
    { ...rsa.jwk, use: 'sig', alg: 'RS256' },
    ec.jwk,
    otherEc.jwk,
  ];
  const { admits, refuses } = await startWithIssuer(t, keys);
  await admits(sign(ec));
  await admits(sign({ ...rsa, kid: undefined }));
  await refuses(sign({ ...ec, kid: undefined }), /several keys/);
  await refuses(sign({ ...ec, kid: 'e2' }), /does not match/);
  const bare = await sign({ ...HMAC, kid: 'r1' });
  const weak = await sign({ ...rsa, kid: 'weak' });
  for (const token of [
    sign({ ...HMAC, kid: 'shared' }),
    sign({ ...ec, kid: 'encrypts' }),
    sign({ ...ec, kid: 'off-curve' }),
    sign({ ...rsa, kid: 'pss' }),
    resign(bare, createHmac('sha256', rsa.jwk.n).update(signedPart(bare)).digest()),
    resign(weak, signBytes('sha256', Buffer.from(signedPart(weak)), weakRsa.privateKey)),
  ]) {
    await refuses(token, /fits no key/);
  }
});

test('the last good keys outlive an issuer that fails or stalls', async (t) => {
  const { site, issuer, admits, age, cachePath } = await startWithIssuer(t, [ec.jwk]);
  await admits(sign(ec));
  for (const [status, body, cause] of [
    [500, { keys: [] }, /status 500/],
    [200, '<html>', /no JSON object/],
    [200, { keys: [], padding: 'x'.repeat(300_000) }, /more than/],
  ]) {
    Object.assign(issuer, { status, body });
    age(301);
    await admits(sign(ec));
    assert.match(site.log({ event: 'jwks', level: 'warning' }).at(-1).error, cause);
  }
  const held = gate();
  t.after(() => held.open());
  issuer.body = held;
  age(-3600);
  const before = issuer.requests.length;
  const fetching = admits(sign(ec));
  await waitFor('the fetch', () => issuer.requests.length > before);
  await admits(sign(ec));
  held.open({ keys: [ec.jwk] });
  await fetching;

  writeFileSync(cachePath(), '{"version":1,"ke');
  await admits(sign(ec));
});

test('with no keys from an issuer that can be trusted, nobody is admitted', async (t) => {
  const { site, issuer, session } = await startWithIssuer(t, [ec.jwk], { trusted: false });
  assertRefused(await session(sign(ec)), 503, 'unavailable');
  assert.match((await site.logged({ event: 'jwks' })).detail, /certificate/);
  assert.deepEqual(issuer.requests, []);
  assert.match(site.logText(), /without both issuer and audience/);
});

test('a preflight needs no token, and only a listed origin may read replies', async (t) => {
  const origin = 'https://app.example';
  const { anonymous } = await start(t, { ...WITH_SECRET, 'allowed-origins': [origin] });
  const preflight = (from) => {
    const headers = { origin: from, 'access-control-request-method': 'PATCH' };
    return anonymous.request('OPTIONS', '/conversations/1', { headers });
  };
  const { status, headers } = await preflight(origin);
  assert.deepEqual([status, headers['access-control-allow-methods']], [204, 'PATCH, DELETE']);
  assertRefused(await preflight(`${origin}.evil.example`), 403, 'denied');
  for (const [from, allowed] of [[origin, origin], ['null'], [undefined]]) {
    const reply = await anonymous.get('/session', { origin: from });
    assert.deepEqual([reply.headers['access-control-allow-origin'], reply.headers.vary], [allowed, 'Origin']);
  }
});

test('the longest allowed-origins still leaves the page its policy', async (t) => {
  const origins = Array.from({ length: 15 }, (_, n) => `https://${'a'.repeat(40)}.${'b'.repeat(40)}${n + 10}.example`);
  const { site, anonymous } = await start(t, { ...WITH_SECRET, 'allowed-origins': origins });
  const { headers } = await anonymous.get('/', { origin: origins[0] });
  assert.ok(headers['content-security-policy'].includes(`frame-ancestors ${origins.join(' ')};`));
  site.configure({ config: { auth: { 'allowed-origins': [...origins, 'https://more.example'] } } });
  const { stdout, stderr } = await site.admin('check');
  assert.match(stdout + stderr, /allowed-origins takes \d+ bytes/);
});
