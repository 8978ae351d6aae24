// Throwaway PostgreSQL and MariaDB or MySQL servers on loopback, and each engine's own client.
import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';

import { freePort, handOver, output, startDaemon, temporaryFolder } from './system.mjs';

const MYSQLD = process.env.TABLECHAT_TEST_MYSQLD;

/** Whether Oracle's MySQL stands in MariaDB's place. Tests still call that engine `mariadb`. */
export const onMysql = Boolean(MYSQLD);

const USER = 'tablechat';
const UNIT = '\x1f';
const RECORD = '\x1e';
const NULL = '\x1d';

/** Splits a client's output into rows of cells, the header first. */
function split(text, record, unit, decode) {
  const lines = text.split(record).slice(0, -1);
  return lines.map((line) => line.split(unit).map(decode));
}

const nullable = (cell) => (cell === NULL ? null : cell);

/** Debian keeps PostgreSQL's programs off the PATH, in a folder per version. */
function postgresqlProgram(name) {
  const root = '/usr/lib/postgresql';
  const versions = existsSync(root) ? readdirSync(root).sort((a, b) => b - a) : [];
  return versions.map((version) => join(root, version, 'bin', name)).find(existsSync) ?? name;
}

const postgresql = {
  adminDatabase: 'postgres',

  async prepare(folder, { port, password }) {
    // PostgreSQL refuses to run as root.
    const account = await handOver(folder);
    writeFileSync(join(folder, 'password'), password, { mode: 0o644 });
    const setup = `-D data -U ${USER} --pwfile=password -A md5 -E UTF8 --locale=C.UTF-8 --no-sync`;
    await output(postgresqlProgram('initdb'), setup.split(' '), account);
    const settings = `listen_addresses=127.0.0.1 port=${port} unix_socket_directories= timezone=UTC
      fsync=off synchronous_commit=off full_page_writes=off autovacuum=off shared_buffers=32MB
      dynamic_shared_memory_type=mmap max_connections=200`;
    const args = ['-D', 'data', ...settings.split(/\s+/).map((setting) => `--${setting}`)];
    return [postgresqlProgram('postgres'), args, { ...account, stopSignal: 'SIGINT' }];
  },

  odbc: ({ port, password }, name) =>
    `Driver=PostgreSQL Unicode;Servername=127.0.0.1;Port=${port};Database=${name};` +
    `Uid=${USER};Pwd=${password}`,

  async execute({ port, password }, name, input) {
    const args = `-XqA0 -h 127.0.0.1 -p ${port} -U ${USER} -d ${name} -v ON_ERROR_STOP=1
      -P footer=off -P null=${NULL} -F ${UNIT}`.split(/\s+/);
    const env = { ...process.env, PGPASSWORD: password, PGCLIENTENCODING: 'UTF8' };
    const text = await output(postgresqlProgram('psql'), args, { input, env });
    return split(text, '\0', UNIT, nullable);
  },
};

/** Each makes a data folder, and gives the server's program with the options that are its own. */
async function installMariadb(common) {
  const options = [...common, '--innodb-log-file-size=8M', '--debug-no-sync'];
  await output('mariadb-install-db', [...options, '--skip-test-db']);
  return ['mariadbd', options];
}

async function installMysql(common) {
  const version = await output(MYSQLD, ['--version']);
  if (version.includes('MariaDB')) throw new Error(`TABLECHAT_TEST_MYSQLD names ${version}`);
  const options = [...common, '--innodb-redo-log-capacity=8M', '--skip-log-bin'];
  await output(MYSQLD, [...options, '--initialize-insecure']);
  return [MYSQLD, [...options, '--mysqlx=OFF', '--loose-explain-format=TRADITIONAL']];
}

const mariadb = {
  adminDatabase: 'mysql',

  async prepare(folder, { port, password }) {
    const [program, options] = await (onMysql ? installMysql : installMariadb)([
      '--no-defaults',
      `--datadir=${folder}/data`,
      `--tmpdir=${folder}`,
      `--user=${userInfo().username}`,
      '--innodb-buffer-pool-size=32M',
      '--innodb-flush-method=nosync',
      '--innodb-flush-log-at-trx-commit=0',
      '--innodb-doublewrite=0',
      '--innodb-use-native-aio=0',
      '--skip-name-resolve',
    ]);
    const account = `${USER}@'127.0.0.1'`;
    writeFileSync(
      join(folder, 'account.sql'),
      `CREATE USER IF NOT EXISTS ${account} IDENTIFIED BY '${password}';\n` +
        `GRANT ALL ON *.* TO ${account} WITH GRANT OPTION;\n`,
    );
    const args = [
      ...options,
      '--bind-address=127.0.0.1',
      `--port=${port}`,
      `--socket=${folder}/socket`,
      `--init-file=${folder}/account.sql`,
      '--character-set-server=utf8mb4',
      '--default-time-zone=+00:00',
    ];
    return [program, args, {}];
  },

  odbc: ({ port, password }, name) =>
    `Driver=MariaDB Unicode;Server=127.0.0.1;Port=${port};Database=${name};` +
    `Uid=${USER};Pwd=${password}`,

  async execute({ port, password }, name, input) {
    const args = [
      ...`--no-defaults --batch -h 127.0.0.1 -P ${port} -u ${USER} -D ${name}`.split(' '),
      '--default-character-set=utf8mb4',
      // Quoted names and literals then read as they do on the other engines.
      "--init-command=SET sql_mode = CONCAT(@@sql_mode, ',ANSI_QUOTES,NO_BACKSLASH_ESCAPES')",
    ];
    const env = { ...process.env, MYSQL_PWD: password };
    const escapes = { 0: '\0', n: '\n', t: '\t' };
    const decode = (cell) =>
      cell === 'NULL' ? null : cell.replace(/\\(.)/g, (_, letter) => escapes[letter] ?? letter);
    return split(await output('mariadb', args, { input, env }), '\n', '\t', decode);
  },
};

const sqlite = {
  odbc: (_, path) => `Driver=SQLite3;Database=${path}`,

  async execute(_, path, input) {
    const args = ['-init', '/dev/null', '-batch', '-bail', '-ascii', '-header', '-nullvalue', NULL];
    args.push('-cmd', '.timeout 30000', '-cmd', 'PRAGMA synchronous = OFF', path);
    return split(await output('sqlite3', args, { input }), RECORD, UNIT, nullable);
  },
};

/** Per engine: `odbc(address, name)`, and `execute(address, name, sql)` for rows of cells. */
export const clients = { sqlite, postgresql, mariadb };

/**
 * Starts a new, empty `postgresql` or `mariadb` server. Its data survives `stop()` and `start()`,
 * and goes when this process ends.
 */
export async function startServer(engine) {
  const { prepare, execute, adminDatabase } = clients[engine];
  const address = { port: await freePort(), password: randomBytes(12).toString('hex') };
  const [program, args, options] = await prepare(temporaryFolder(engine), address);
  const ready = () => execute(address, adminDatabase, 'SELECT 1').catch(() => false);
  let daemon;
  const server = {
    address,
    stop: () => daemon.stop(),
    async start() {
      daemon = await startDaemon(program, args, { ...options, ready });
    },
    async restart() {
      await server.stop();
      await server.start();
    },
  };
  await server.start();
  return server;
}
