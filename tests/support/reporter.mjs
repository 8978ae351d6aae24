// A reporter for Node's test runner that gives tests/run.mjs one JSON line per result or note.
import { inspect } from 'node:util';

const TALLY = /^\w+ [\d.]+$/;

function describeError(error) {
  const text = inspect(error.cause ?? error, { depth: 6 });
  return text.replace(/^ +at .*node:.*\)$\n/gm, '');
}

export default async function* report(events) {
  const path = [];
  for await (const { type, data } of events) {
    if (type === 'test:start') path.splice(data.nesting, Infinity, data.name);
    if (type === 'test:diagnostic' && !TALLY.test(data.message)) {
      yield `${JSON.stringify({ note: data.message })}\n`;
    }
    if (type !== 'test:pass' && type !== 'test:fail') continue;

    const { error, type: kind } = data.details;
    const skipped = data.skip ?? data.todo;
    const onlySumsUp = error ? error.failureType === 'subtestsFailed' : kind === 'suite';
    if (onlySumsUp && !skipped) continue;
    const name = [...path.slice(0, data.nesting), data.name].join(' > ');
    const outcome = error ? 'failed' : skipped ? 'skipped' : 'passed';
    const detail = error ? describeError(error) : String(skipped ?? '');
    yield `${JSON.stringify({ name, outcome, detail })}\n`;
  }
  yield `${JSON.stringify({ complete: true })}\n`;
}
