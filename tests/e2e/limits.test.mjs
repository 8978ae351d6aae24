// doc/limits.md against the constants and settings of src/.
import assert from 'node:assert/strict';
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { sourceFolder } from '../support/system.mjs';

const read = (path) => readFileSync(join(sourceFolder, path), 'utf8');

/** A constant with such a word in its name is taken for a limit. */
const LIMIT_WORDS = new Set(
  `MAX MOST LONGEST LARGEST DEEPEST WIDEST LIMIT CAP CEILING BUDGET ALLOWANCE MEMORY CHARS SHOWN
   TIMEOUT PATIENCE`.split(/\s+/),
);

/** Constants and settings that read like limits, but refuse and cut no input. */
const NOT_LIMITS = new Set(
  [
    // Facts of a format or an engine.
    'LONGEST_CHARACTER MOST_BYTES_PER_CHAR CHARS_PER_TOKEN LONGEST_MATCH LARGEST_SAFE_INTEGER',
    'WIDEST_NVARCHAR LONGEST_SHORT_VALUE SHOWN_CHARS',
    // Sizes of our own tables.
    'SETTINGS_MAX REQUEST_MAX_PARAMETERS MOST_WORDS MOST_MEASURES',
    // They choose between two ways to one result.
    'MOST_PARAMETERS LARGEST_CUT LONGEST_SPELLED MOST_PADDED_PLACES MOST_DESCRIPTORS',
    'DRAIN_TIMEOUT_MS LONGEST_LOCK_PAUSE_MS LONGEST_KEPT_TEXT heartbeat',
    // They word a message.
    'LONGEST_QUOTE LONGEST_QUOTED LONGEST_ORIGIN LONGEST_COMPARED_NAME MOST_OFFERED MOST_LISTED',
    'GOLDEN_MOST_OFFERED MOST_FIGURES MOST_LABELS VALUE_CHARS',
    // Rules of thumb.
    'MOST_LEADERS MAX_REGROUPED WIDEST_SCALE',
    'WIDEST_NAME_VALUE_TABLE MOST_PLACES',
  ].flatMap((names) => names.split(' ')),
);

const FACTORS = { KIB: 2 ** 10, MIB: 2 ** 20, HOUR_SECONDS: 3600 };

/** The value of a product of whole numbers and units. NaN for anything else. */
function evaluate(expression) {
  const factors = expression.replace(/\/\*.*|size_t|INT64_C|[()]/g, '').split('*');
  const valueOf = (text) => FACTORS[text] ?? (/^\d+$/.test(text) ? Number(text) : NaN);
  return factors.reduce((product, text) => product * valueOf(text.trim()), 1);
}

const constants = readdirSync(join(sourceFolder, 'src'), { recursive: true })
  .filter((path) => /\.[ch]$/.test(path))
  .flatMap((path) =>
    [...read(`src/${path}`).matchAll(/(?:#define (\w+)|\b([A-Z][A-Z0-9_]+) =) ([^,;}\n]+)/g)].map(
      ([, macro, member, text]) => ({ path, name: macro ?? member, value: evaluate(text) }),
    ),
  )
  .filter(({ value }) => !Number.isNaN(value));

const settings = [
  ...read('src/config/settings.c').matchAll(/\{ "([a-z-]+)",[^{}]*NUMBER\((\d+),/g),
].map(([, name, usual]) => ({ path: 'config/settings.c', name, value: Number(usual) }));

const BYTES = { KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30 };
const SECONDS = { s: 1, minutes: 60, hours: 3600, days: 86400 };

/** Each figure of a text, in the unit that `name` counts in. */
function figures(text, name) {
  return [...text.matchAll(/(\d+(?:,\d{3})*)(?: (\w+))?/g)].map(([, digits, unit]) => {
    const seconds = name.endsWith('_HOURS') ? undefined : SECONDS[unit];
    const factor = (BYTES[unit] ?? seconds ?? 1) * (name.endsWith('_MS') ? 1000 : 1);
    return Number(digits.replaceAll(',', '')) * factor;
  });
}

const stated = [...read('doc/limits.md').matchAll(/^\|.*?\|(.*)\| (`.*`) \|$/gm)].flatMap(
  ([, text, names]) =>
    [...names.matchAll(/`(.*?)`/g)].map(([, name]) => ({ name, values: figures(text, name) })),
);

const defined = [...constants, ...settings];
const states = (row, { name, value }) => row.name === name && row.values.includes(value);

test('the table states every limit of the source, with its value', () => {
  const limits = [
    ...constants.filter(({ name }) => name.split('_').some((word) => LIMIT_WORDS.has(word))),
    ...settings,
  ].filter(({ name }) => !NOT_LIMITS.has(name));
  assert.deepEqual(
    limits.filter((limit) => !stated.some((row) => states(row, limit))),
    [],
  );
});

test('the source has every limit of the table, with its value', () => {
  assert.notEqual(stated.length, 0);
  assert.deepEqual(
    stated.filter((row) => !defined.some((limit) => states(row, limit))),
    [],
  );
});
