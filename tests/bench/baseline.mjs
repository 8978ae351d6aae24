// Installs and starts the relay in baseline/. Its packages go into the build folder, on first use.
import { cpSync, existsSync, readFileSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';

import {
  buildFolder,
  freePort,
  listens,
  output,
  sourceFolder,
  startDaemon,
} from '../support/system.mjs';

const folder = join(buildFolder, 'bench-baseline');

async function install() {
  const [lock, installed] = ['package-lock.json', 'installed.json'].map((n) => join(folder, n));
  cpSync(join(sourceFolder, 'tests/bench/baseline'), folder, { recursive: true });
  if (existsSync(installed) && readFileSync(installed).equals(readFileSync(lock))) return;

  console.log('  Installing the baseline, which compiles SQLite. This takes a few minutes, once.');
  const npm = (cwd, ...args) => output('npm', args, { cwd, timeout: 0 });
  await npm(folder, 'ci', '--ignore-scripts', '--no-audit');
  // Left to itself, the package would download a binary, or else the headers of Node.js.
  const prefix = dirname(dirname(process.execPath));
  const addon = join(folder, 'node_modules/better-sqlite3');
  await npm(addon, 'run', 'build-release', '--', `--nodedir=${prefix}`);
  renameSync(lock, installed);
}

/** Serves the SQLite file until the benchmark ends. Gives `{url, pids}`. */
export async function startBaseline(bench, file, modelUrl) {
  await install();
  const port = await freePort();
  const relay = await startDaemon(process.execPath, ['relay.mjs', port, file, modelUrl], {
    cwd: folder,
    env: { NODE_ENV: 'production' },
    ready: () => listens(port),
  });
  bench.after(relay.stop);
  return { url: `http://127.0.0.1:${port}`, pids: [relay.pid] };
}
