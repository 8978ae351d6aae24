// A reporter for Node's test runner that gives tests/run.mjs one JSON line per result.
import { inspect } from 'node:util';

export default async function* report(events) {
  const path = [];
  for await (const { type, data } of events) {
    if (type === 'test:start') path.splice(data.nesting, Infinity, data.name);
    if (type === 'test:diagnostic') yield `${JSON.stringify({ note: data.message })}\n`;
    if (type !== 'test:pass' && type !== 'test:fail') continue;

    const { error, type: kind } = data.details;
    const skipped = data.skip ?? data.todo;
    const onlySumsUp = error ? error.failureType === 'subtestsFailed' : kind === 'suite';
    if (onlySumsUp && !skipped) continue;
    const name = [...path.slice(0, data.nesting), data.name].join(' > ');
    const outcome = error ? 'failed' : skipped ? 'skipped' : 'passed';
    const detail = error ? inspect(error.cause ?? error, { depth: 6 }) : String(skipped ?? '');
    yield `${JSON.stringify({ name, outcome, detail })}\n`;
  }
}
