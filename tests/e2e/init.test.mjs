// `tablechat init --odbc`, from an admin's database to an answer.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { describe, test } from 'node:test';

import { startModel } from '../standin/anthropic.mjs';
import { ENGINES, SERVER_ENGINES, createDatabase, needsData } from '../support/databases.mjs';
import { buildFolder, run, temporaryFolder } from '../support/system.mjs';

const tablechat = (args, options) => run(join(buildFolder, 'tablechat'), args, options);
const newFolder = () => join(temporaryFolder('init'), "Zoë's chat");

/** Runs `init`, which must succeed. Gives its output, and the means to use what it wrote. */
async function init(odbc, args = [], options = {}) {
  const folder = newFolder();
  const { status, stdout, stderr } = await tablechat(['init', folder, '--odbc', odbc, ...args], options);
  assert.deepEqual([status, stderr], [0, '']);
  const path = join(folder, 'tablechat.conf');
  const admin = (...words) => tablechat(['-c', path, ...words]);
  const made = {
    folder,
    stdout,
    admin,
    text: () => fs.readFileSync(path, 'utf8'),
    edit: (change) => fs.writeFileSync(path, change(made.text())),
    /** The lines of one of the printed lists. */
    listed: (heading) => new RegExp(`^${heading}.*\n((?:  .*\n)*)`, 'm').exec(stdout)?.[1].trim().split('\n  '),
    published: () => made.listed('Published').join(' ').split(', '),
    async sql(sql) {
      const reply = await admin('sql', '--json', sql);
      assert.equal(reply.status, 0, reply.stderr);
      return JSON.parse(reply.stdout);
    },
    async system() {
      const reply = await admin('tools');
      assert.equal(reply.status, 0, reply.stderr);
      return JSON.parse(reply.stdout).system;
    },
  };
  return made;
}

async function databaseOf(engine, script) {
  const db = await createDatabase(engine);
  await db.run(script.replaceAll('KEY!', db.types.key));
  return db;
}

const WORDPRESS = `
  CREATE TABLE wp_users ("ID" KEY!, user_login VARCHAR(60), user_pass VARCHAR(255),
    user_email VARCHAR(100), user_activation_key VARCHAR(255), display_name VARCHAR(250));
  CREATE TABLE wp_usermeta (umeta_id KEY!, user_id INTEGER, meta_key VARCHAR(255), meta_value TEXT);
  CREATE TABLE wp_options (option_id KEY!, option_name VARCHAR(191), option_value TEXT,
    autoload VARCHAR(20));
  CREATE TABLE wp_posts ("ID" KEY!, post_author INTEGER, post_title TEXT, post_name VARCHAR(200),
    post_password VARCHAR(255), post_type VARCHAR(20));
  CREATE TABLE wp_postmeta (meta_id KEY!, post_id INTEGER, meta_key VARCHAR(255), meta_value TEXT);
  CREATE TABLE wp_comments ("comment_ID" KEY!, "comment_post_ID" INTEGER, user_id INTEGER);
  CREATE TABLE wp_terms (term_id KEY!, name VARCHAR(200));
  CREATE TABLE wp_term_taxonomy (term_taxonomy_id KEY!, term_id INTEGER, taxonomy VARCHAR(32));
  CREATE TABLE wp_term_relationships (object_id INTEGER, term_taxonomy_id INTEGER);
  CREATE TABLE wp_2_posts ("ID" KEY!, post_title TEXT);
  CREATE TABLE wp_2_comments ("comment_ID" KEY!, "comment_post_ID" INTEGER, user_id INTEGER);
  CREATE TABLE wp_woocommerce_api_keys (key_id KEY!, consumer_key CHAR(64), description TEXT);
  CREATE TABLE wp_woocommerce_sessions (session_id KEY!, session_key CHAR(32), session_value TEXT);
  INSERT INTO wp_users VALUES (1, 'ann', '$P$hunter2', 'ann@example.com', 'hunter2', 'Ann');
  INSERT INTO wp_options VALUES (1, 'mailserver_pass', 'hunter2', 'yes');`;

const TENANTS = `
  CREATE TABLE organizations (id KEY!, name VARCHAR(20));
  CREATE TABLE countries (id KEY!, name VARCHAR(20));
  CREATE TABLE customers (id KEY!, organization_id INTEGER NOT NULL, country_id INTEGER);
  CREATE TABLE orders (id KEY!, organization_id INTEGER NOT NULL);
  CREATE TABLE order_lines (id KEY!, customer_id INTEGER, parent INTEGER NOT NULL,
    FOREIGN KEY (parent) REFERENCES orders (id));
  CREATE TABLE notes (id KEY!, order_line_id INTEGER NOT NULL);
  INSERT INTO organizations VALUES (1, 'ours'), (2, 'theirs');
  INSERT INTO countries VALUES (1, 'Norway'), (2, 'Peru');
  INSERT INTO customers VALUES (1, 1, 1), (2, 2, 2);
  INSERT INTO orders VALUES (1, 1), (2, 2);
  INSERT INTO order_lines VALUES (1, NULL, 1), (2, NULL, 2);
  INSERT INTO notes VALUES (1, 1), (2, 2);`;

const HOSTILE = "it's \\' } table 'wp_x' { \"${HOME}\" \r\n}\nmodel { provider = golden } # \\";

for (const engine of ENGINES) {
  describe(engine, { concurrency: true }, () => {
    test('Chinook answers a question with no edit but the key', needsData, async (t) => {
      const db = await createDatabase(engine);
      await db.loadChinook();
      const made = await init(db.odbc);
      assert.equal(made.published().length, 11);
      assert.doesNotMatch(made.stdout, /Hidden|Commented|guessed|#tenants/);

      const model = await startModel();
      t.after(() => model.close());
      const section = `model { base-url = '${model.url}'  api-key = '${model.apiKey}' }`;
      made.edit((text) => text.replace(/^# model \{.*/m, section));
      const checked = await made.admin('check');
      assert.deepEqual([checked.status, checked.stderr], [0, '']);

      const id = engine === 'postgresql' ? 'artist_id' : 'ArtistId';
      const sql = `SELECT r.name, COUNT(*) AS albums FROM artist r JOIN album a ON a.${id} = r.${id}
        GROUP BY r.name ORDER BY albums DESC LIMIT 1`;
      model.script({ tool: 'run_sql', input: { sql } }, ({ toolResults }) => {
        const { rows, warnings } = JSON.parse(toolResults[0].text);
        return `${rows[0].join(' has ')}; warnings: ${warnings.length}`;
      });
      const asked = await made.admin('ask', 'Which one artist has the most albums?');
      assert.equal(asked.stdout, 'Iron Maiden has 21; warnings: 0\n', asked.stderr);
      assert.deepEqual(model.rejections, []);
    });

    test("WordPress's secrets stay in, and its joins are found", async () => {
      const made = await init((await databaseOf(engine, WORDPRESS)).odbc);
      assert.deepEqual(made.listed('Hidden'), [
        'wp_posts.post_password',
        'wp_users.user_pass',
        'wp_users.user_activation_key',
      ]);
      const leftOut = made.listed('Commented out').map((line) => line.split(':')[0]);
      const risky = 'options postmeta usermeta woocommerce_api_keys woocommerce_sessions'.split(' ');
      assert.deepEqual(leftOut, risky.map((name) => `wp_${name}`));
      assert.deepEqual(made.listed('Joins guessed'), [
        'wp_2_comments.comment_post_ID = wp_2_posts.ID',
        'wp_2_comments.user_id = wp_users.ID',
        'wp_comments.comment_post_ID = wp_posts.ID',
        'wp_comments.user_id = wp_users.ID',
        'wp_term_relationships.term_taxonomy_id = wp_term_taxonomy.term_taxonomy_id',
        'wp_term_taxonomy.term_id = wp_terms.term_id',
      ]);
      const users = await made.sql('SELECT * FROM wp_users');
      assert.deepEqual(users.rows, [[1, 'ann', 'ann@example.com', 'Ann']]);
      assert.equal((await made.admin('sql', 'SELECT * FROM wp_options')).status, 1);
      assert.doesNotMatch(await made.system(), /user_pass|meta_value/);

      made.edit((text) => text.replace(/^ {2}# (?=table | {2}|\}$)/gm, '  '));
      assert.equal((await made.sql('SELECT * FROM wp_options')).rowCount, 1);
    });

    test('the suggested tenant lines keep tenants apart once they are switched on', async () => {
      const made = await init((await databaseOf(engine, TENANTS)).odbc);
      const tables = ['organizations', 'customers', 'orders', 'order_lines', 'notes', 'countries'];
      const counts = `SELECT ${tables.map((name) => `(SELECT COUNT(*) FROM ${name}) AS ${name}`)}`;
      assert.deepEqual((await made.sql(counts)).rows, [[2, 2, 2, 2, 2, 2]]);
      made.edit((text) => text.replaceAll('#tenants ', ''));
      assert.deepEqual((await made.sql(counts)).rows, [[1, 1, 1, 1, 1, 2]]);
    });
  });
}

for (const engine of SERVER_ENGINES) {
  test(`${engine}: comments become descriptions, and stay text`, async () => {
    const db = await createDatabase(engine);
    const comment = db.literal(HOSTILE);
    const commented = (name) =>
      engine === 'postgresql'
        ? `CREATE TABLE ${name} (town TEXT, blank TEXT); COMMENT ON TABLE ${name} IS ${comment};
           COMMENT ON COLUMN ${name}.town IS 'Où ils jouent'; COMMENT ON COLUMN ${name}.blank IS ' ';`
        : `CREATE TABLE ${name} (town TEXT COMMENT 'Où ils jouent', blank TEXT COMMENT ' ')
           COMMENT ${comment};`;
    await db.run(commented('clubs') + commented('sessions'));
    const made = await init(db.odbc);
    assert.deepEqual(made.published(), ['clubs']);
    const system = await made.system();
    assert.ok(system.includes('Où ils jouent'), system);
    assert.ok(system.includes(HOSTILE.replace(/[\r\n]+/g, ' ')), system);
    assert.match((await made.admin('check')).stderr, /there is no API key; set/);
  });
}

test('other schemas, twins and tables that the account cannot read', async () => {
  const db = await createDatabase('postgresql');
  const reader = `${db.name}_reader`;
  await db.run(`CREATE SCHEMA sales;
    CREATE TABLE orders (id INTEGER PRIMARY KEY); CREATE TABLE sales.orders (id INTEGER PRIMARY KEY);
    CREATE TABLE sales.lines (order_id INTEGER);
    CREATE TABLE twin (a TEXT); CREATE TABLE "Twin" (a TEXT);
    CREATE TABLE staff (password TEXT, "Password" TEXT, name TEXT);
    CREATE ROLE ${reader} LOGIN PASSWORD 'it''s a \\ #secret';
    GRANT USAGE ON SCHEMA sales TO ${reader};
    GRANT SELECT ON ALL TABLES IN SCHEMA public, sales TO ${reader};
    CREATE TABLE payroll (amount INTEGER)`);
  const odbc = db.odbc.replace(/Uid=.*/, () => `Uid=${reader};Pwd=it's a \\ #secret`);
  const made = await init('-', [], { input: `\ufeff${odbc}\r\n` });
  assert.deepEqual(made.published(), ['orders', 'sales.lines', 'sales.orders']);
  assert.deepEqual(made.listed('Joins guessed'), ['sales.lines.order_id = sales.orders.id']);
  assert.match(made.listed('Commented out').join('\n'), /^Twin: .*\npayroll: .*cannot read.*\nstaff: .*\ntwin: /);
  assert.doesNotMatch(made.stdout, /#secret/);
  assert.deepEqual((await init(odbc, ['--tables', 'SALES.*'])).published(), ['sales.lines', 'sales.orders']);

  const refused = await tablechat(['init', newFolder(), '--odbc', `${odbc}-wrong`]);
  assert.equal(refused.status, 1);
  assert.match(refused.stderr, /password authentication failed/);
  assert.doesNotMatch(refused.stderr, /#secret/);
});

describe('on any engine', { concurrency: true }, () => {
  const quoted = (name) => `"${name.replaceAll('"', '""')}"`;

  test('a name stays a name', async () => {
    const plain = [HOSTILE.replace(/[\r\n]/g, ''), 'a.b', 'main.c', 'x,y', '*', ' padded ', 'påske', '# /*'];
    const unwritable = [HOSTILE, '\x1b[2J', 'right\u202eleft', ' '];
    const tables = [...plain, ...unwritable].map((name) => {
      return `CREATE TABLE ${quoted(name)} (id KEY!, ${quoted(`${plain[0]} token`)} TEXT, påske_id INTEGER);`;
    });
    const db = await databaseOf('sqlite', `${tables.join('')} CREATE TABLE t (a TEXT, "pass\nword_hash" TEXT)`);
    const made = await init(db.odbc);
    assert.equal(made.listed('Commented out').length, unwritable.length + 1);
    for (const shown of [made.stdout, made.text()]) assert.doesNotMatch(shown, /(?!\n)[\p{Cc}\u202e]/u);
    assert.match((await made.admin('check')).stdout, new RegExp(`can use ${plain.length} tables`));
    for (const name of plain) {
      const { columns } = await made.sql(`SELECT * FROM ${quoted(name)}`);
      assert.deepEqual(columns.map((column) => column.name), ['id', 'påske_id'], name);
    }
  });

  test('what looks like a secret, and what only resembles one', async () => {
    const secret = `password PasswordHash userpassword pwd pw_salt encrypted_password api_key APIKey myapikey
      stripeSecretKey client_secret clientsecret remember_token reset_password_token otp_seed ssn
      card_number private_key recovery_codes SecurityStamp stripe_key OpenAIKey s3_key authkey pwhash
      userpass database_url slack_webhook kennwort mot_de_passe contraseña senha`.split(/\s+/);
    const open = 'name passenger compass secretary sort_key customer_key webhook_event keywords hashtag shipping email'.split(' ');
    const others = 'pin INTEGER, input_tokens INTEGER, password_changed_at TIMESTAMP, has_password BOOLEAN';
    const columns = [...secret, ...open].map((name) => `${name} TEXT`);
    const made = await init((await databaseOf('sqlite', `CREATE TABLE t (${columns}, ${others})`)).odbc);
    assert.deepEqual(made.listed('Hidden'), [...secret, 'pin'].map((name) => `t.${name}`));
  });

  test('a full-text index does not publish its copy of a hidden column', async () => {
    const script = 'CREATE VIRTUAL TABLE docs USING fts5(body, password); CREATE TABLE web_content (a TEXT)';
    const made = await init((await databaseOf('sqlite', script)).odbc);
    assert.deepEqual(made.published(), ['docs', 'web_content']);
  });

  test('a join is guessed only where one table fits', async () => {
    const db = await databaseOf('sqlite', `
      CREATE TABLE categories (id KEY!); CREATE TABLE addresses (id KEY!); CREATE TABLE owners (id KEY!);
      CREATE TABLE item (id KEY!); CREATE TABLE items (id KEY!); CREATE TABLE brands (id KEY!);
      CREATE TABLE makers (id KEY!); CREATE TABLE bios (maker_id KEY!);
      CREATE TABLE things (thing_id KEY!, categoryid INTEGER, BillingAddressID INTEGER, item_id INTEGER,
        owner_id INTEGER, owner_type TEXT, brand_id TEXT, maker_id INTEGER REFERENCES brands (id))`);
    const made = await init(db.odbc);
    assert.deepEqual(made.listed('Joins guessed'), [
      'bios.maker_id = makers.id',
      'things.categoryid = categories.id',
      'things.BillingAddressID = addresses.id',
    ]);
    assert.match(made.text(), /from = 'bios.maker_id'.*one-to-one/);
  });

  test('the files are private, the database is untouched, and a relative path holds', async () => {
    const db = await databaseOf('sqlite', TENANTS);
    const cwd = join(dirname(db.name), 'a;b} 100%');
    fs.mkdirSync(cwd);
    const before = fs.readFileSync(db.name);
    for (const form of ['../NAME', 'file:../NAME?mode=ro']) {
      const odbc = `Driver=SQLite3;Database=${form.replace('NAME', basename(db.name))}`;
      const made = await init(odbc, ['--tables', 'Orders, c*'], { cwd });
      assert.deepEqual(made.published(), ['countries', 'customers', 'orders']);
      assert.doesNotMatch(made.text(), /notes/);
      const modes = ['.', ...fs.readdirSync(made.folder)].map((name) => {
        return `${name} ${(fs.statSync(join(made.folder, name)).mode & 0o777).toString(8)}`;
      });
      assert.deepEqual(modes, ['. 700', 'chat.db 600', 'tablechat.conf 600']);
      assert.equal((await made.sql('SELECT * FROM orders')).rowCount, 2);
    }
    assert.deepEqual(fs.readFileSync(db.name), before);
  });

  test('a refusal names its cause and makes nothing', async () => {
    const { odbc } = await databaseOf('sqlite', TENANTS);
    for (const [args, status, message, input] of [
      [['--odbc', 'shop.db'], 1, /not Key=value[^]*Driver=SQLite3;Database=/],
      [['--odbc', 'Driver=No Such Driver'], 1, /odbcinst -q -d/],
      [['--odbc', `${odbc}.absent`], 1, /does not exist/],
      [['--odbc', (await createDatabase('sqlite')).odbc], 1, /shows no tables/],
      [['--odbc', `${odbc};\nx=1`], 1, /one line/],
      [['--odbc', '-'], 1, /is empty/, ''],
      [['--odbc', '-'], 1, /several lines/, `${odbc}\nPwd=1\n`],
      [['--odbc', '-'], 1, /not UTF-8/, Buffer.from(`\ufeff${odbc}`, 'utf16le')],
      [['--odbc', odbc, '--tables', 'orders,custmers'], 1, /did you mean "customers"/],
      [['--odbc', odbc, '--demo'], 2, /either --demo or --odbc/],
      [['--demo', '--tables', 'orders'], 2, /either --demo or --odbc/],
    ]) {
      const folder = newFolder();
      const reply = await tablechat(['init', folder, ...args], { input });
      assert.match(reply.stderr, message);
      assert.deepEqual([reply.status, fs.existsSync(folder)], [status, false]);
    }
    for (const name of ['tablechat.conf', 'chat.db']) {
      const folder = temporaryFolder('init');
      fs.writeFileSync(join(folder, name), 'mine');
      assert.match((await tablechat(['init', folder, '--odbc', odbc])).stderr, /overwrites nothing/);
      assert.deepEqual([fs.readdirSync(folder), fs.readFileSync(join(folder, name), 'utf8')], [[name], 'mine']);
    }
  });
});
