// Runs the benchmarks, one at a time. Each prints ratios between things measured in the same run,
// so that they mean something on any machine.
//
//   node tests/bench/run.mjs [WORD...]   only the files whose name holds one of the words
//
// A file NAME.bench.mjs exports by default an async function. It is given:
//   after(fn)                   runs `fn` when the file ends, as in a test, so sites can be made
//   compare(title, a, b, goal)  prints a / b. Each is a list of samples, such as {wall, cpu} in
//                               milliseconds, and every member is compared by its median
import { readdirSync } from 'node:fs';

function median(samples, member) {
  const sorted = samples.map((sample) => sample[member]).sort((a, b) => a - b);
  return sorted[sorted.length >> 1];
}

function compare(title, a, b, goal) {
  console.log(`  ${title}${goal ? ` (goal: ${goal})` : ''}`);
  for (const member of Object.keys(a[0])) {
    const [over, under] = [median(a, member), median(b, member)];
    const ratio = (over / under).toFixed(2).padStart(6);
    console.log(`    ${member.padEnd(6)}${ratio} = ${over.toFixed(1)} / ${under.toFixed(1)}`);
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
    await benchmark({ after: (cleanup) => cleanups.unshift(cleanup), compare });
  } finally {
    for (const cleanup of cleanups) await cleanup();
  }
}
