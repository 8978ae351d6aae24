// Runs the unit programs and the end-to-end files against throwaway database servers.
//
//   node tests/run.mjs [WORD...]          only the files whose path holds one of the words
//   node tests/run.mjs --slow [WORD...]   the files in tests/slow instead, which .ci/run runs once
//
// TABLECHAT_BUILD        the build folder (default: build)
// TABLECHAT_TEST_DATA    third-party test data; when it is set, no test may be skipped
// TABLECHAT_TEST_JOBS    how many files run at once
// TABLECHAT_TEST_MYSQLD  Oracle's mysqld, to run in MariaDB's place and without the other engines
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, closeSync, mkdirSync, openSync, readFileSync, readdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';

import { SERVER_ENGINES, createDatabase, dataFolder, startServer } from './support/databases.mjs';
import {
  UNDEFINED_BEHAVIOUR,
  buildFolder,
  sourceFolder,
  temporaryFolder,
} from './support/system.mjs';

const FILE_TIME_LIMIT = 600_000;
const jobs = Number(process.env.TABLECHAT_TEST_JOBS) || Math.min(availableParallelism() + 1, 8);
const totals = { passed: 0, failed: 0, skipped: 0 };

// Each file leads a process group, so that whatever it started ends with it.
const groups = new Set();
function endGroup(pid) {
  groups.delete(pid);
  try {
    process.kill(-pid, 'SIGKILL');
  } catch (error) {
    if (error.code !== 'ESRCH') throw error;
  }
}
process.prependListener('exit', () => groups.forEach(endGroup));

const failure = (name, detail) => ({ name, outcome: 'failed', detail });
const isFailure = (result) => result?.outcome === 'failed';

function findFiles(args) {
  const words = args.filter((arg) => arg !== '--slow');
  const list = (folder, ending) =>
    readdirSync(join(sourceFolder, folder))
      .filter((name) => name.endsWith(ending))
      .map((name) => `${folder}/${name}`);
  const files = args.includes('--slow')
    ? list('tests/slow', '.test.mjs')
    : [...list('tests/e2e', '.test.mjs'), ...list('tests/unit', '_test.c')];
  return files.filter((file) => words.length === 0 || words.some((word) => file.includes(word)));
}

/** Sanitizers report to files, since a web server's children have nowhere else to be heard. */
function environment(folder, servers) {
  const env = { ...process.env, TMPDIR: folder };
  for (const name of ['ASAN_OPTIONS', 'UBSAN_OPTIONS', 'LSAN_OPTIONS', 'TSAN_OPTIONS']) {
    env[name] = [env[name], `log_path=${folder}/sanitizer`].filter(Boolean).join(':');
  }
  env.UBSAN_OPTIONS += ':halt_on_error=1:print_stacktrace=1';
  const addresses = SERVER_ENGINES.map((engine) => [engine, servers[engine].address]);
  env.TABLECHAT_TEST_SERVERS = JSON.stringify(Object.fromEntries(addresses));
  env.TABLECHAT_SOURCE = sourceFolder;
  env.TABLECHAT_BUILD = buildFolder;
  if (dataFolder) env.TABLECHAT_TEST_DATA = resolve(dataFolder);
  return env;
}

/** Gives what a program printed, and `trouble` unless it ended with status 0. */
async function supervise(program, args, env) {
  const outputPath = join(env.TMPDIR, 'output');
  const fd = openSync(outputPath, 'a');
  const options = { env, cwd: buildFolder, detached: true, stdio: ['ignore', fd, fd] };
  const child = spawn(program, args, options);
  closeSync(fd);
  await once(child, 'spawn');
  groups.add(child.pid);
  let trouble;
  const timer = setTimeout(() => {
    trouble = `did not end within ${FILE_TIME_LIMIT / 1000} s`;
    endGroup(child.pid);
  }, FILE_TIME_LIMIT);
  const [status, signal] = await once(child, 'exit');
  clearTimeout(timer);
  endGroup(child.pid);
  if (status !== 0) trouble ??= `ended with ${signal ?? `status ${status}`}`;
  return { printed: readFileSync(outputPath, 'utf8'), trouble };
}

async function runUnit(file, env, servers) {
  for (const engine of SERVER_ENGINES) {
    const db = await createDatabase(engine, servers[engine]);
    env[`TABLECHAT_TEST_${engine.toUpperCase()}`] = db.odbc;
  }
  env.CMOCKA_MESSAGE_OUTPUT = 'STDOUT';
  const { printed, trouble } = await supervise(join(buildFolder, file.slice(0, -2)), [], env);
  const outcomes = { OK: 'passed', SKIPPED: 'skipped' };
  const [, ...parts] = printed.split('[ RUN      ] ');
  const results = parts.map((part) => {
    const verdict = /\[ +(OK|FAILED|SKIPPED) +\] /.exec(part);
    const [name, ...lines] = part.slice(0, verdict?.index).split('\n');
    if (!verdict) lines.push(`the program ${trouble ?? 'ended'} during this test`);
    return { name, outcome: outcomes[verdict?.[1]] ?? 'failed', detail: lines.join('\n') };
  });
  if (trouble && !results.some(isFailure)) results.push(failure(trouble, printed));
  return { results, printed };
}

async function runEndToEnd(file, env) {
  const reportPath = join(env.TMPDIR, 'report');
  const args = [
    `--test-reporter=${pathToFileURL(join(sourceFolder, 'tests/support/reporter.mjs'))}`,
    `--test-reporter-destination=${reportPath}`,
    join(sourceFolder, file),
  ];
  const { printed, trouble } = await supervise(process.execPath, args, env);
  const lines = readFileSync(reportPath, { encoding: 'utf8', flag: 'a+' }).split('\n');
  const entries = lines.slice(0, -1).map((line) => JSON.parse(line));
  const results = [];
  let remarks = printed;
  for (const entry of entries) {
    if (entry.outcome) results.push(entry);
    else if (entry.note && isFailure(results.at(-1))) results.at(-1).detail += `\n${entry.note}`;
    else if (entry.note) remarks += `${entry.note}\n`;
  }
  const lastFailure = results.findLast(isFailure);
  if (!entries.at(-1)?.complete || (trouble && !lastFailure)) {
    results.push(failure(trouble ?? 'ended before its tests did', remarks));
  } else if (lastFailure) {
    lastFailure.detail += `\n${remarks}`;
  }
  return { results, printed };
}

async function runFile(file, folder, servers) {
  mkdirSync(folder);
  chmodSync(folder, 0o711);
  const runner = file.endsWith('.c') ? runUnit : runEndToEnd;
  const { results, printed } = await runner(file, environment(folder, servers), servers);
  if (results.length === 0) results.push(failure('ran no test', printed));
  if (UNDEFINED_BEHAVIOUR.test(printed)) results.push(failure('sanitizer report', printed));
  for (const name of readdirSync(folder).filter((entry) => entry.startsWith('sanitizer.'))) {
    results.push(failure('sanitizer report', readFileSync(join(folder, name), 'utf8')));
  }
  return results;
}

function report(file, results, seconds) {
  let sound = true;
  for (const { name, outcome, detail } of results) {
    const barredSkip = outcome === 'skipped' && dataFolder;
    totals[barredSkip ? 'failed' : outcome] += 1;
    if (outcome !== 'failed' && !barredSkip) continue;
    sound = false;
    const text = barredSkip ? `skipped although TABLECHAT_TEST_DATA is set: ${detail}` : detail;
    console.log(`FAIL ${file}: ${name}\n${text.trim().replace(/^/gm, '    ')}\n`);
  }
  if (sound) console.log(`ok   ${file} (${results.length} in ${seconds.toFixed(1)} s)`);
}

async function runAll(files) {
  if (files.length === 0) throw new Error('no test file matches');
  const scratch = temporaryFolder();
  // A test's own PostgreSQL runs as another user, who must reach a folder below this one.
  chmodSync(scratch, 0o711);
  const starting = SERVER_ENGINES.map(async (engine) => [engine, await startServer(engine)]);
  const servers = Object.fromEntries(await Promise.all(starting));
  const work = async () => {
    for (let file; (file = files.shift());) {
      const began = Date.now();
      const results = await runFile(file, join(scratch, basename(file)), servers).catch((error) => [
        failure('could not be run', error.message),
      ]);
      report(file, results, (Date.now() - began) / 1000);
    }
  };
  await Promise.all(Array.from({ length: jobs }, work));
  await Promise.all(Object.values(servers).map((server) => server.stop()));
}

await runAll(findFiles(process.argv.slice(2))).catch((error) =>
  report('tests/run.mjs', [failure('could not run the tests', error.message)]),
);
const skipped = totals.skipped > 0 ? `, ${totals.skipped} skipped` : '';
console.log(`${totals.passed} passed, ${totals.failed} failed${skipped}`);
process.exitCode = totals.failed > 0 ? 1 : 0;
