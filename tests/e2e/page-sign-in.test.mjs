// A product with a login of its own links to the page, frames it and calls the API, in Chromium.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import { after, test } from 'node:test';

import { closeBrowser, openTab } from '../support/browser.mjs';
import { createServedSite } from '../support/responder.mjs';
import { HMAC, SECRET, sign } from '../support/tokens.mjs';

after(closeBrowser);

/** Another port of the same host is another origin of the same site, as a sibling subdomain is. */
async function startProduct(t) {
  const product = { logins: 0, token: await sign(HMAC) };
  const server = http.createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url, product.url);
    if (pathname === '/login') {
      product.logins++;
      const cookie = `chat=${product.token}; Path=/; HttpOnly; SameSite=Lax`;
      response.writeHead(302, { 'set-cookie': cookie, location: searchParams.get('next') }).end();
    } else {
      const frame = `<iframe src="${product.chatUrl}/" width="1000" height="600"></iframe>`;
      response.writeHead(200, { 'content-type': 'text/html' });
      response.end(
        `<!doctype html><link rel="icon" href="data:,">${pathname === '/framed' ? frame : ''}`,
      );
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  product.url = `http://127.0.0.1:${server.address().port}`;
  return product;
}

async function start(t) {
  const [product, stranger] = [await startProduct(t), await startProduct(t)];
  const auth = {
    mode: 'jwt',
    'jwt-secret': SECRET,
    'jwt-cookie': 'chat',
    'login-url': `${product.url}/login?next={return}`,
    'allowed-origins': [product.url],
  };
  const site = await createServedSite(t, { config: { auth } });
  const server = await site.addServer({ passwords: false });
  product.chatUrl = stranger.chatUrl = server.url;
  const tab = await openTab(
    t,
    { ...server, url: product.url, leavers: site.leavers },
    { httpCredentials: undefined },
  );
  // Chromium logs each request that a signed-out page makes before it leaves.
  const forgetRefusals = () =>
    (tab.errors = tab.errors.filter((text) => !/status of 401/.test(text)));
  return { site, product, stranger, tab, forgetRefusals };
}

test('a signed-out user goes to the login and back, and the draft is kept', async (t) => {
  const { site, product, tab, forgetRefusals } = await start(t);
  site.model.script('One.', 'Two.');
  await tab.page.goto(`${product.chatUrl}/`, { waitUntil: 'commit' });
  await tab.page.getByText('Signed in as ann · acme').waitFor({ state: 'attached' });
  await tab.ask('First');
  await tab.page.locator('#scroller').getByText('One.').waitFor();
  const address = tab.page.url();
  assert.deepEqual([product.logins, /#chat=/.test(address)], [1, true]);

  await tab.idle();
  await tab.page.context().clearCookies();
  await Promise.all([tab.page.waitForEvent('load'), tab.ask('Second')]);
  await tab.idle();
  assert.deepEqual([product.logins, tab.page.url()], [2, address]);
  assert.equal(await tab.question.inputValue(), 'Second');
  await tab.question.press('Enter');
  await tab.page.locator('#scroller').getByText('Two.').waitFor();
  forgetRefusals();
});

test('a login that does not take is not tried in a loop', async (t) => {
  const { product, tab, forgetRefusals } = await start(t);
  const good = product.token;
  product.token = await sign(HMAC, { exp: 1 });
  let loads = 0;
  const back = tab.page.waitForEvent('framenavigated', () => ++loads === 2);
  await tab.page.goto(`${product.chatUrl}/`, { waitUntil: 'commit' });
  await back;
  const button = tab.page.locator('#welcome').getByRole('button', { name: 'Sign in' });
  await button.waitFor();
  await tab.page.waitForLoadState('networkidle');
  assert.equal(product.logins, 1);

  product.token = good;
  await button.click();
  await tab.page.getByText('Signed in as ann').waitFor({ state: 'attached' });
  assert.equal(product.logins, 2);
  forgetRefusals();
});

test('a listed product frames the page, and no other can', async (t) => {
  const { site, product, stranger, tab, forgetRefusals } = await start(t);
  site.model.script('Framed and well.');
  await tab.page.goto(`${product.url}/framed`);
  const frame = tab.page.frameLocator('iframe');
  await frame.getByText('Signed in as ann').waitFor({ state: 'attached' });
  await frame.getByRole('textbox', { name: 'Your question' }).fill('Hello?');
  await frame.locator('#send').click();
  await frame.locator('#scroller').getByText('Framed and well.').waitFor();
  assert.equal(tab.page.url(), `${product.url}/framed`);
  forgetRefusals();

  await tab.page.goto(`${stranger.url}/framed`);
  await tab.takeError(/frame-ancestors/);
  assert.equal(await frame.locator('#send').count(), 0);
});

test('a listed product calls the API by bearer token or cookie, and no other can', async (t) => {
  const { site, product, stranger, tab } = await start(t);
  const post = (path, options) =>
    tab.page.evaluate(
      ([url, init]) =>
        fetch(url, init).then(
          (reply) => reply.text(),
          () => 'blocked',
        ),
      [product.chatUrl + path, { method: 'POST', ...options }],
    );
  const headers = { authorization: `Bearer ${product.token}`, 'content-type': 'application/json' };
  const { id } = JSON.parse(await post('/conversations', { headers }));

  site.model.script('Across origins.');
  await tab.page.goto(`${product.url}/login?next=/`);
  const question = { credentials: 'include', body: '{"content":"Hello?"}' };
  assert.match(
    await post(`/conversations/${id}/messages`, question),
    /Across origins[^]*event: done/,
  );

  await tab.page.goto(stranger.url);
  assert.equal(await post('/conversations', { headers }), 'blocked');
  assert.equal(await post(`/conversations/${id}/messages`, question), 'blocked');
  assert.equal((await site.stored()).length, 2);
  await tab.page.goto('about:blank');
  tab.errors = tab.errors.filter((text) => !/CORS|ERR_FAILED|status of 403/.test(text));
});
