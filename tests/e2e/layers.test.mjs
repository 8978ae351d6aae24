// Includes point only down the layers, in the order of the table in doc/contributing.md.
import assert from 'node:assert/strict';
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { sourceFolder } from '../support/system.mjs';

const read = (path) => readFileSync(join(sourceFolder, path), 'utf8');
const table = /^## Layers$(.*?)^## /ms.exec(read('doc/contributing.md'))[1];
const layers = [...table.matchAll(/^\| `(\w+)\/` \|/gm)].map(([, name]) => name);

const includes = readdirSync(join(sourceFolder, 'src'), { recursive: true })
  .filter((file) => /\.[ch]$/.test(file))
  .flatMap((file) =>
    [...read(`src/${file}`).matchAll(/^\s*#\s*include\s*(["<])(.*?)[">]/gm)].map(
      ([, quote, header]) => ({ file, header, ours: quote === '"' }),
    ),
  );

const folderOf = (path) => path.split('/')[0];
const depthOf = (path) => layers.indexOf(folderOf(path));
const described = (list) => list.map(({ file, header }) => `${file} includes ${header}`);

test('the table names every folder of src', () => {
  const folders = new Set(includes.map(({ file }) => folderOf(file)));
  assert.deepEqual([...folders].sort(), [...layers].sort());
});

test('a file includes only its own layer and those below', () => {
  const upward = includes
    .filter(({ header, ours }) => ours || depthOf(header) >= 0)
    .filter(({ file, header }) => header.includes('..') || depthOf(header) < depthOf(file));
  assert.deepEqual(described(upward), []);
});

test('ODBC, libcrypto, libconfuse and libfcgi are each known to one layer', () => {
  const homes = [
    [/^(sql(ext|types|ucode)?|odbcinst)\.h$/, 'db'],
    [/^openssl\//, 'base'],
    [/^confuse\.h$/, 'config'],
    [/^fcgi/, 'http'],
  ];
  for (const [library, home] of homes) {
    const uses = includes.filter(({ header }) => library.test(header));
    assert.notEqual(uses.length, 0, `nothing includes ${library}`);
    assert.deepEqual(described(uses.filter(({ file }) => folderOf(file) !== home)), []);
  }
});
