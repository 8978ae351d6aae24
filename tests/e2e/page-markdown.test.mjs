// The model's Markdown in the page.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { after, test } from 'node:test';

import { PHONE, closeBrowser, heldTurn, openTab } from '../support/browser.mjs';
import { startSite } from '../support/responder.mjs';

after(closeBrowser);

const SAMPLE = `# Revenue

It **rose**, by *far*; see \`total\` and [the report](https://example.com/r?a=1&b=2).

3. Otters
4. Herons
   - in Leeds

| Club | Total | Note |
|---|---|:-:|
| Otters | 12345678901234567.89 | 1 |
| ${'Herons'.repeat(20)} | $1,200 | 2 |

> Mind the tax.

\`\`\`sql
SELECT '<b>' FROM clubs
\`\`\``;

test('an answer streams as Markdown, fits a phone, and is copied', async (t) => {
  const site = await startSite(t, { challenge: true });
  const cut = SAMPLE.indexOf('se**');
  const { turn, rest } = heldTurn(t, SAMPLE.slice(0, cut));
  site.model.script(turn);
  const permissions = ['clipboard-read', 'clipboard-write'];
  const tab = await openTab(t, site, { ...PHONE, permissions, colorScheme: 'dark' });
  await tab.ask('How is **revenue**?');
  await tab.shows('.markdown > *', ['Revenue', 'It **ro']);
  await tab.page.locator('.markdown h3').selectText();
  rest.open(SAMPLE.slice(cut));
  await tab.idle();
  assert.equal(await tab.page.evaluate(() => getSelection().toString().trim()), 'Revenue');

  await tab.shows('.user .text', ['How is **revenue**?']);
  await tab.shows('.markdown p :is(strong, em, code)', ['rose', 'far', 'total']);
  await tab.shows('ol[start="3"] ul li, blockquote', ['in Leeds', 'Mind the tax.']);
  await tab.shows('.align-right', ['Total', '12345678901234567.89', '$1,200']);
  await tab.shows('.align-center', ['Note', '1', '2']);
  const link = await tab.link('the report').evaluate(({ href, rel }) => [href, rel]);
  assert.deepEqual(link, ['https://example.com/r?a=1&b=2', 'noreferrer']);
  await tab.assertFits();
  await tab.assertAccessible();

  await tab.page.evaluate(() => (window.clipboard = navigator.clipboard));
  const pasted = () => tab.page.evaluate(() => window.clipboard.readText());
  await tab.button('Copy answer').click();
  await tab.shows('footer .copy', ['Copied']);
  assert.equal(await pasted(), SAMPLE);
  // As over plain HTTP to any host but this one.
  await tab.page.evaluate(() => delete Navigator.prototype.clipboard);
  await tab.button('Copy code').click();
  assert.equal(await pasted(), "SELECT '<b>' FROM clubs");
});

test('images, HTML and other schemes show as text, and fetch nothing', async (t) => {
  const fetched = [];
  const listener = createServer(({ url }, response) => {
    fetched.push(url);
    response.end();
  }).listen(0, '127.0.0.1');
  t.after(() => listener.close().closeAllConnections());
  await once(listener, 'listening');
  const address = `http://127.0.0.1:${listener.address().port}/p?t=1045`;
  const paragraphs = [
    `![](${address})`,
    '![chart][1]',
    `[1]: ${address}`,
    `<img src="${address}">`,
    '<script>alert(1)</script> &lt;',
    '[a](javascript:alert(1)) [b](data:text/html,x) [c](mailto:a@example.com) <file:///tmp>',
    '[d](session) [e](//example.com) [f](#chat=1)',
  ];
  const site = await startSite(t, { challenge: true });
  site.model.script(paragraphs.join('\n\n'));
  const tab = await openTab(t, site);
  await tab.ask('Show me.');
  await tab.shows('.markdown *', paragraphs);
  await tab.idle();
  await tab.page.reload();
  await tab.shows('.markdown *', paragraphs);
  assert.deepEqual(fetched, []);
});

test('however the text is cut into deltas, it ends up as it would whole', async (t) => {
  const tab = await openTab(t, await startSite(t, { challenge: true }));
  const lines = [...SAMPLE.split('\n'), '', '', '', '---', '===', '    code', '2', '- ', '  x', '>'];
  const differing = await tab.page.evaluate(async (lines) => {
    const folder = document.querySelector('script[type=module]').src;
    const { MarkdownText, markdown } = await import(new URL('markdown.js', folder));
    let seed = 1;
    const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
    const sources = Array.from({ length: 150 }, (_, i) => {
      return Array.from({ length: 25 }, () => lines[below(lines.length)]).join(i % 4 ? '\n' : '\r\n');
    });
    return sources.filter((source) => {
      const text = new MarkdownText();
      while (text.source.length < source.length) {
        text.append(source.slice(text.source.length, text.source.length + 1 + below(24)));
        text.draw();
      }
      return text.element.innerHTML !== markdown(source).innerHTML;
    });
  }, lines);
  assert.deepEqual(differing, []);
});
