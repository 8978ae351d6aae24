// What the harness needs from the machine: folders, ports, programs and waiting.
import { spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

export const sourceFolder = resolve(fileURLToPath(new URL('../..', import.meta.url)));
export const buildFolder = resolve(process.env.TABLECHAT_BUILD || join(sourceFolder, 'build'));

/** How long anything may take, in milliseconds. Generous: it only turns a hang into a failure. */
export const PATIENCE = 60_000;

// Servers live in sbin, which an ordinary user's PATH lacks.
process.env.PATH += ':/usr/local/sbin:/usr/sbin';
for (const name of ['ANTHROPIC_API_KEY', 'OPENAI_API_KEY', 'TABLECHAT_CONFIG']) {
  delete process.env[name];
}

const folders = [];
const daemons = new Map();
process.on('exit', () => {
  for (const [child, signal] of daemons) child.kill(signal);
  for (const folder of folders) rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
});
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit(130));

/** Makes a folder that is removed when this process ends. */
export function temporaryFolder(label = 'tablechat') {
  const folder = mkdtempSync(join(tmpdir(), `${label}-`));
  folders.push(folder);
  return folder;
}

/** Finds a free loopback port below the range that outgoing connections take theirs from. */
export async function freePort() {
  const port = randomInt(10_000, 32_000);
  const probe = createServer().listen(port, '127.0.0.1');
  try {
    await once(probe, 'listening');
  } catch (error) {
    if (error.code === 'EADDRINUSE') return freePort();
    throw error;
  }
  await once(probe.close(), 'close');
  return port;
}

export async function listens(port) {
  const socket = connect(port, '127.0.0.1');
  const connected = await once(socket, 'connect').catch(() => false);
  socket.destroy();
  return connected;
}

/** Polls until `probe` gives something truthy, and returns it. For states that send no event. */
export async function waitFor(what, probe) {
  const deadline = Date.now() + PATIENCE;
  for (let pause = 5; Date.now() < deadline; pause = Math.min(pause * 2, 100)) {
    const value = await probe();
    if (value) return value;
    await delay(pause);
  }
  throw new Error(`gave up waiting for ${what}`);
}

/** Waits for a promise that a fault could leave pending for ever. */
export function within(what, promise) {
  let timer;
  const late = new Promise((_, reject) => {
    timer = setTimeout(reject, PATIENCE, new Error(`gave up waiting for ${what}`));
  });
  return Promise.race([promise, late]).finally(() => clearTimeout(timer));
}

/** A promise with an `open(value)` method that resolves it, to hold something until told. */
export function gate() {
  let open;
  return Object.assign(new Promise((settle) => (open = settle)), { open });
}

/** With GCC's ASan beside it, UBSan ignores log_path and reports on standard error. */
export const UNDEFINED_BEHAVIOUR = /: runtime error: /;

function passOnReport(stderr) {
  if (UNDEFINED_BEHAVIOUR.test(stderr)) console.error(stderr);
}

/** Runs a program to its end. Gives `{status, signal, stdout, stderr}`. */
export async function run(program, args, { input = '', ...options } = {}) {
  const child = spawn(program, args, { timeout: PATIENCE, killSignal: 'SIGKILL', ...options });
  const output = { stdout: '', stderr: '' };
  for (const name of Object.keys(output)) {
    child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
  }
  // A program may end without reading its input; its status tells the rest.
  child.stdin.on('error', () => {}).end(input);
  const [status, signal] = await once(child, 'close');
  passOnReport(output.stderr);
  return { status, signal, ...output };
}

/** Runs a program that must succeed, and gives its standard output. */
export async function output(program, args, options) {
  const { status, signal, stdout, stderr } = await run(program, args, options);
  if (status !== 0) throw new Error(`${program} ended with ${status ?? signal}:\n${stderr}`);
  return stdout;
}

/** Under root, gives `folder` to `nobody`. Returns the spawn options of whoever then owns it. */
export async function handOver(folder) {
  if (process.getuid() !== 0) return { cwd: folder };
  const uid = Number(await output('id', ['-u', 'nobody']));
  const gid = Number(await output('id', ['-g', 'nobody']));
  await output('chown', ['-R', `${uid}:${gid}`, folder]);
  return { cwd: folder, uid, gid };
}

/**
 * Starts a server and waits until `ready()` is truthy. It gets `stopSignal` from `stop()`, or at
 * the latest when this process ends, which it does not delay. `stop()` also waits for the server's
 * children, which hold its standard error open.
 */
export async function startDaemon(program, args, { ready, stopSignal = 'SIGTERM', ...options }) {
  const child = spawn(program, args, { stdio: ['ignore', 'ignore', 'pipe'], ...options });
  await once(child, 'spawn');
  let stderr = '';
  child.stderr.setEncoding('utf8').on('data', (text) => (stderr += text));
  daemons.set(child, stopSignal);
  child.on('exit', () => daemons.delete(child));
  const ended = once(child, 'close').then(() => passOnReport(stderr));
  await waitFor(`${program} to start`, () => {
    if (!daemons.has(child)) throw new Error(`${program} ended while starting:\n${stderr}`);
    return ready();
  });
  child.unref();
  child.stderr.unref();
  return {
    pid: child.pid,
    stderr: () => stderr,
    async stop() {
      child.kill(stopSignal);
      await within(`${program} and its children to end`, ended);
    },
  };
}
