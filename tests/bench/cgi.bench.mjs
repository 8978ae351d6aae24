// What a plain CGI request costs with 300 tables, beside a program that only starts the libraries.
import { interleave, measureRequest } from './drivers.mjs';
import { createSiteOfTables } from './many-tables.mjs';

const ROUNDS = 101;
const GOAL = '2 or less';

export default async function (bench) {
  const site = await createSiteOfTables(bench, 300);
  await measureRequest(site, '/conversations', { json: { title: 'Sales' } });
  const timeOf = (path, options) => async () => {
    const { wall, cpu } = (await measureRequest(site, path, options)).cost;
    return { wall, cpu };
  };
  const [bare, session, list] = await interleave(ROUNDS, [
    timeOf('/', { program: 'tests/bench/bare-cgi' }),
    timeOf('/session'),
    timeOf('/conversations'),
  ]);
  bench.compare('GET /session, which lists the tables / libraries alone', session, bare, GOAL);
  bench.compare('GET /conversations, which reads SQLite / libraries alone', list, bare, GOAL);
}
