// The page in a real Chromium: the one on PATH, or the one that TABLECHAT_TEST_CHROMIUM names.
//
//   const site = await startSite(t, { challenge: true });
//   const tab = await openTab(t, site);
//   await tab.ask('Anyone there?');
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, join } from 'node:path';

import { chromium } from 'playwright-core';

import { PASSWORD, basicAuthorization } from './client.mjs';
import { PATIENCE, gate, waitFor } from './system.mjs';

const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');

export const PHONE = { viewport: { width: 390, height: 760 }, isMobile: true, hasTouch: true };

/** The headless shell comes first, as it draws no toolbar for each window. */
function findChromium() {
  const candidates = ['chromium-headless-shell', 'chromium', 'chromium-browser'].flatMap((name) =>
    process.env.PATH.split(delimiter).map((folder) => join(folder, name)),
  );
  const path = process.env.TABLECHAT_TEST_CHROMIUM || candidates.find(existsSync);
  assert.ok(path, 'chromium is not on PATH; install it or set TABLECHAT_TEST_CHROMIUM');
  return path;
}

/**
 * Options of `openTab()` that sign in with a plain header. With its own credentials, Playwright
 * intercepts every request, and turns the browser's cache off.
 */
export function signedInAs(user) {
  const authorization = basicAuthorization(user);
  return { user, httpCredentials: undefined, extraHTTPHeaders: { authorization } };
}

let launching;

/** A file's tests share one browser and its tabs. Pass this to `after()`. */
export async function closeBrowser() {
  await (await launching)?.close();
}

/** A turn for the model that writes `first` and then waits for `rest.open(text)`. */
export function heldTurn(t, first) {
  const rest = gate();
  t.after(() => rest.open());
  return { turn: { text: [first, rest] }, rest };
}

class Tab {
  /** What the console has shown. A test that expects an entry takes it with `takeError()`. */
  errors = [];

  constructor(page) {
    this.page = page;
    this.question = page.getByRole('textbox', { name: 'Your question' });
    page.on('pageerror', (error) => this.errors.push(error.stack));
    page.on('console', (message) => {
      if (['error', 'warning'].includes(message.type())) this.errors.push(message.text());
    });
  }

  button(name) {
    return this.page.getByRole('button', { name, exact: true });
  }

  link(name) {
    return this.page.getByRole('link', { name, exact: true });
  }

  /** Types a question and presses Enter, once the page can take one. */
  async ask(text) {
    await this.idle();
    await this.question.fill(text);
    await this.question.press('Enter');
  }

  /** Waits until nothing is being loaded or answered. */
  async idle() {
    await this.page.locator('#send:enabled').waitFor();
  }

  /** Waits until the visible matches of `selector` hold exactly these strings or patterns. */
  async shows(selector, expected) {
    let texts;
    const fits = (want, i) => (want instanceof RegExp ? want.test(texts[i]) : want === texts[i]);
    await waitFor(selector, async () => {
      texts = await this.page.locator(selector).filter({ visible: true }).allTextContents();
      return texts.length === expected.length && expected.every(fits);
    }).catch((error) => {
      assert.deepEqual(texts, expected, `${error.message}: it shows ${JSON.stringify(texts)}`);
      throw error;
    });
  }

  /** Fails on any serious or critical finding of axe-core, in the page as it now is. */
  async assertAccessible() {
    if (!(await this.page.evaluate(() => 'axe' in window))) await this.page.evaluate(AXE);
    const { violations } = await this.page.evaluate(() =>
      window.axe.run({ resultTypes: ['violations'], preload: false }),
    );
    const findings = violations
      .filter(({ impact }) => impact === 'serious' || impact === 'critical')
      .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
    assert.deepEqual(findings, []);
  }

  /** Fails if the page scrolls sideways. */
  async assertFits() {
    const { width } = this.page.viewportSize();
    const boxes = this.page.locator('html, #scroller');
    const widths = await boxes.evaluateAll((all) => all.map((box) => box.scrollWidth));
    assert.deepEqual(widths, [width, width]);
  }

  /** Chromium itself logs each request that is refused or cut. */
  async takeError(pattern) {
    const find = () => this.errors.findIndex((text) => pattern.test(text));
    await waitFor(`${pattern} in the console`, () => find() >= 0);
    this.errors.splice(find(), 1);
  }
}

/** A new window costs Chromium several times what a page load does, so tests hand theirs on. */
const spareTabs = new Map();

async function takeTab(options) {
  const key = JSON.stringify(options);
  const spare = spareTabs.get(key);
  if (spareTabs.delete(key)) return spare;
  launching ??= chromium.launch({
    executablePath: findChromium(),
    args: ['--disable-gpu', '--disable-quic'],
  });
  const context = await (await launching).newContext(options);
  context.setDefaultTimeout(PATIENCE);
  return new Tab(await context.newPage());
}

/** Undoes what a test may have set. What a page stores belongs to its site's own origin. */
async function handOn(tab, options) {
  const context = tab.page.context();
  await tab.page.goto('about:blank');
  await tab.page.unrouteAll({ behavior: 'ignoreErrors' });
  await tab.page.mouse.move(0, 0);
  await context.clearCookies();
  await context.clearPermissions();
  await context.setOffline(false);
  await context.setExtraHTTPHeaders(options.extraHTTPHeaders ?? {});
  spareTabs.set(JSON.stringify(options), tab);
}

/**
 * Opens the site's page until the test ends, which fails if anything is left in `errors`.
 * Options: `user` ('ann'), `fragment`, and those of Playwright's `newContext()`.
 */
export async function openTab(t, site, options = {}) {
  const { user = 'ann', fragment = '', colorScheme = 'light', permissions, ...rest } = options;
  site.as(user);
  const fixed = { httpCredentials: { username: user, password: PASSWORD }, ...rest };
  const tab = await takeTab(fixed);
  tab.errors = [];
  // With no GPU, each frame of a spinner is drawn by the CPU.
  await tab.page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
  if (permissions) await tab.page.context().grantPermissions(permissions);
  await tab.page.goto(`${site.url}/${fragment}`);
  // A request that was still on its way would find the server gone.
  site.leavers.push(() => handOn(tab, fixed));
  t.after(() => assert.deepEqual(tab.errors, [], 'the console has errors'));
  return tab;
}
