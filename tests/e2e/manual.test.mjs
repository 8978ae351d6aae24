// The manual's links and index, and the commands in tablechat(1).
import assert from 'node:assert/strict';
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';

import MarkdownIt from 'markdown-it';

import { buildFolder, output, sourceFolder } from '../support/system.mjs';

const read = (path) => readFileSync(join(sourceFolder, path), 'utf8');
const topics = readdirSync(join(sourceFolder, 'doc'))
  .filter((name) => name.endsWith('.md'))
  .map((name) => `doc/${name}`);

/** A page's anchors, spelled as GitHub spells them, and its relative links from the tree's top. */
function outline(path) {
  const anchors = [];
  const links = [];
  const tokens = new MarkdownIt().parse(read(path), {});
  for (const [index, { children, content }] of tokens.entries()) {
    if (tokens[index - 1]?.type === 'heading_open') {
      const words = content.toLowerCase().replace(/[^\p{L}\p{N}_ -]/gu, '');
      anchors.push(words.replaceAll(' ', '-'));
    }
    for (const child of children ?? []) {
      const address = child.attrGet('href') ?? child.attrGet('src');
      if (address === null || /^https?:/.test(address)) continue;
      const [file, anchor] = address.split('#');
      links.push({ address, anchor, target: file ? join(dirname(path), file) : path });
    }
  }
  return { anchors, links };
}

const pages = new Map(['README.md', ...topics].map((path) => [path, outline(path)]));

test('every link leads to a file, and to a heading that it has', () => {
  const broken = [];
  for (const [path, { links }] of pages) {
    for (const { address, anchor, target } of links) {
      const sound = anchor
        ? pages.get(target)?.anchors.includes(anchor)
        : existsSync(join(sourceFolder, target));
      if (!sound) broken.push(`${path}: ${address}`);
    }
  }
  assert.deepEqual(broken, []);
});

test("the README's index has every page", () => {
  const listed = [...read('README.md').matchAll(/^\| \[.*?\]\((.*?)\) \|/gm)].map((row) => row[1]);
  assert.deepEqual(listed.sort(), topics.sort());
});

test('every page that the program or a man page names exists', () => {
  const files = ['src', 'etc', 'doc']
    .flatMap((top) => readdirSync(join(sourceFolder, top), { recursive: true }).map(under(top)))
    .filter((path) => /\.(c|h|js|sh|in|conf|sample)$/.test(path));
  const named = files.flatMap((path) =>
    [...read(path).matchAll(/\b[a-z-]+\.md\b/g)].map(([name]) => ({ path, name })),
  );
  assert.notEqual(named.length, 0);
  assert.deepEqual(
    named.filter(({ name }) => !pages.has(`doc/${name}`)),
    [],
  );
});

function under(folder) {
  return (name) => join(folder, name);
}

/** Each command with its sorted options and lower-case words, from lines of synopsis. */
function commandsOf(synopses) {
  const commands = {};
  for (const synopsis of synopses) {
    const [name, ...words] = synopsis.match(/(?<![\w-])[a-z-][a-z-]+/g);
    commands[name] = [...new Set([...(commands[name] ?? []), ...words])].sort();
  }
  return commands;
}

test('tablechat(1) has the commands and options of --help, and no others', async () => {
  const help = await output(join(buildFolder, 'tablechat'), ['--help']);
  // A command's purpose follows a wide gap, or has a line of its own.
  const offered = [...help.matchAll(/^ {2}(\S+ +?(?:\S.*?)??)(?: {2,}[a-z].*)?$/gm)];
  const [, section] = /^\.SH COMMANDS$(.*?)^\.SH /ms.exec(read('doc/tablechat.1.in'));
  const tags = [...section.matchAll(/^\.TP\n(.*)/gm)];
  assert.deepEqual(
    commandsOf(tags.map(([, tag]) => tag.replace(/\\fI.*?\\fR|\\f[BR]/g, ''))),
    commandsOf(offered.map(([, synopsis]) => synopsis)),
  );
});
