// A site is one installation: a folder with a configuration, its database and a stand-in model.
// It lasts for one test, which fails if the stand-in rejected a request.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import * as anthropic from '../standin/anthropic.mjs';
import * as openai from '../standin/openai.mjs';
import { createDatabase } from './databases.mjs';
import { buildFolder, run, temporaryFolder, waitFor } from './system.mjs';

const STANDINS = { anthropic, openai };
export const PROVIDERS = Object.keys(STANDINS);

/** Ann and Bob are colleagues, and Zoe works for another tenant. */
const USERS = {
  ann: { tenant: 'acme' },
  bob: { tenant: 'acme' },
  zoe: { tenant: 'zenith' },
};

const CHAT_TABLES = {
  conversations: {
    'chat-conversations': 'enabled',
    'chat-title': 'title',
    'tenant-filter': 'tenant_id',
    'policy-row-scope': 'owner = {user_id}',
  },
  messages: {
    'chat-messages': 'enabled',
    'chat-role': 'role',
    'chat-content': 'content',
    'chat-conversation-fk': 'conversation_id',
    'chat-created-at': 'created_at',
    'tenant-via': 'conversation_id',
  },
};

const INHERITED = /^(PATH|TMPDIR|ODBC\w+|LD_LIBRARY_PATH|\w+SAN_\w+|GCOV_\w+|LLVM_PROFILE_FILE)$/;

const isSection = (value) => value?.constructor === Object;

function merge(base, changes) {
  const merged = { ...base };
  for (const [key, value] of Object.entries(changes)) {
    merged[key] = isSection(value) && isSection(base[key]) ? merge(base[key], value) : value;
  }
  return merged;
}

/** A value as the configuration file spells it. */
export const quote = (value) => `'${String(value).replace(/['\\]/g, '\\$&')}'`;

function titled(kind, sections) {
  const entries = Object.entries(sections);
  return Object.fromEntries(entries.map(([title, keys]) => [`${kind} ${quote(title)}`, keys]));
}

function format(section, indent = '') {
  const lines = Object.entries(section).map(([key, value]) => {
    if (value === undefined) return '';
    if (isSection(value)) return `${indent}${key} {\n${format(value, `${indent}  `)}${indent}}\n`;
    return `${indent}${key} = ${Array.isArray(value) ? `{${value.map(quote)}}` : quote(value)}\n`;
  });
  return lines.join('');
}

function parseLogLine(line) {
  const field = /([\w-]+)=(?:"((?:[^"\\]|\\.)*)"|([^ "]+))(?: |$)/g;
  assert.equal(line.replace(field, ''), '', `not a line of key=value fields: ${line}`);
  const fields = [...line.matchAll(field)];
  return Object.fromEntries(
    fields.map(([, key, quoted, bare]) => [key, bare ?? quoted.replace(/\\(["\\])/g, '$1')]),
  );
}

export class Site {
  #options;

  /** See `createSite()`. */
  static async create(t, { engine = 'sqlite', db, provider = 'anthropic', standin, ...options } = {}) {
    const site = new this();
    site.db = db ?? (await createDatabase(engine));
    if (options.chatTables ?? true) await site.db.createChatTables();
    site.model = await STANDINS[provider].startModel(standin);
    t.after(() => site.close(t));
    site.folder = temporaryFolder('site');
    site.configPath = join(site.folder, 'tablechat.conf');
    site.logPath = join(site.folder, 'tablechat.log');
    const inherited = Object.entries(process.env).filter(([name]) => INHERITED.test(name));
    site.env = { ...Object.fromEntries(inherited), TZ: 'UTC', TABLECHAT_CONFIG: site.configPath };
    site.#options = { users: USERS, tables: {}, connection: {}, config: {} };
    site.configure(options);
    return site;
  }

  /** Lays `users`, `tables`, `connection` or `config` over the options and rewrites the file. */
  configure(changes) {
    this.#options = merge(this.#options, changes);
    const { users, tables, connection, config } = this.#options;
    const defaults = {
      'state-dir': 'state',
      'log-file': 'tablechat.log',
      model: this.model.settings,
      auth: { mode: 'remote-user', ...titled('user', users) },
      'connection "main"': {
        odbc: this.db.odbc,
        ...titled('table', merge(CHAT_TABLES, tables)),
        ...connection,
      },
    };
    const settings = merge(defaults, config);
    assert.match(settings.model['base-url'], /^https?:\/\/(127\.0\.0\.1|localhost):\d+/);
    writeFileSync(this.configPath, format(settings));
  }

  /** Runs the admin command on this configuration. Gives `{status, stdout, stderr}`. */
  admin(...args) {
    return run(join(buildFolder, 'tablechat'), ['-c', this.configPath, ...args], { env: this.env });
  }

  logText() {
    return readFileSync(this.logPath, { encoding: 'utf8', flag: 'a+' });
  }

  /** The log's lines so far that have the given fields, each as an object of strings. */
  log(fields = {}) {
    const lines = this.logText().split('\n').slice(0, -1).map(parseLogLine);
    const wanted = Object.entries(fields);
    return lines.filter((line) => wanted.every(([key, value]) => line[key] === String(value)));
  }

  /** Waits for a line with the given fields. A request's line may come after its response. */
  logged(fields) {
    return waitFor(`a log line with ${JSON.stringify(fields)}`, () => this.log(fields)[0]);
  }

  /** Every stored message as `[role, content]`, oldest first. */
  async stored() {
    const rows = await this.db.rows('SELECT role, content FROM messages ORDER BY id');
    return rows.map(({ role, content }) => [role, content]);
  }

  async close(t) {
    await this.model.close();
    if (t.passed === false) {
      const rejections = this.model.rejections.map(({ message }) => `rejected: ${message}`);
      t.diagnostic([...this.logText().split('\n').slice(-12, -1), ...rejections].join('\n'));
    }
    assert.deepEqual(this.model.rejections, [], 'the model rejected a request');
  }
}

/**
 * Makes a site with no web server, for the admin command. Every option may be left out:
 *   engine, db   a new database on that engine (default sqlite), or one from createDatabase()
 *   chatTables   false if `db` has its chat tables; otherwise the shipped ones are created
 *   users        { name: { tenant, roles } }, laid over USERS
 *   tables       { name: { key: value, 'column "cost"': { ... } } }, laid over CHAT_TABLES
 *   connection   more keys of the connection
 *   config       any other keys and sections, such as { chat: { heartbeat: 1 } }
 *   provider     one of PROVIDERS (default anthropic)
 *   standin      options for its startModel()
 * An array becomes a list, an object a section, and `undefined` removes a default.
 */
export const createSite = (t, options) => Site.create(t, options);

/** The model's last tool result: `{text, isError}`, with its JSON if it is no error. */
export function lastSeen(site) {
  const [result] = site.model.requests.at(-1).toolResults;
  return result.isError ? result : { ...result, ...JSON.parse(result.text) };
}
