// Runs the benchmarks, one at a time. Times are given as ratios between things measured in the same
// run, so that they mean something on any machine.
//
//   node tests/bench/run.mjs [WORD...]   only the files whose name holds one of the words
//
// A file NAME.bench.mjs exports by default an async function. It is given:
//   after(fn)                       runs `fn` when the file ends, as in a test, so that sites can
//                                   be made
//   compare(title, a, b, goal)      prints a / b. Each is a list of samples, such as {wall, cpu} in
//                                   milliseconds, and every member is compared by its median
//   report(title, samples, goal)    prints the median of every member, for a figure that is no
//                                   ratio. Name the member after its unit, as in {KB}
import { readdirSync } from 'node:fs';

function median(samples, member) {
  const sorted = samples.map((sample) => sample[member]).sort((a, b) => a - b);
  return sorted[sorted.length >> 1];
}

/** Three significant digits, or all that come before the point. */
function figure(value) {
  return Math.abs(value) >= 100 ? value.toFixed(0) : value.toPrecision(3);
}

function heading(title, goal) {
  console.log(`  ${title}${goal ? ` (goal: ${goal})` : ''}`);
}

function compare(title, a, b, goal) {
  heading(title, goal);
  for (const member of Object.keys(a[0])) {
    const [over, under] = [median(a, member), median(b, member)];
    const ratio = figure(over / under).padStart(7);
    console.log(`    ${member.padEnd(12)}${ratio} = ${figure(over)} / ${figure(under)}`);
  }
}

function report(title, samples, goal) {
  heading(title, goal);
  for (const member of Object.keys(samples[0])) {
    console.log(`    ${member.padEnd(12)}${figure(median(samples, member)).padStart(7)}`);
  }
}

const words = process.argv.slice(2);
const files = readdirSync(new URL('.', import.meta.url)).filter(
  (name) =>
    name.endsWith('.bench.mjs') && (words.length === 0 || words.some((w) => name.includes(w))),
);
if (files.length === 0) throw new Error('no benchmark matches');
for (const file of files) {
  console.log(file);
  const cleanups = [];
  const { default: benchmark } = await import(`./${file}`);
  try {
    await benchmark({ after: (cleanup) => cleanups.unshift(cleanup), compare, report });
  } finally {
    for (const cleanup of cleanups) await cleanup();
  }
}
