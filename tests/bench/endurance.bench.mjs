// Whether a worker's memory grows with the turns that it has served.
import { residentSize } from './usage.mjs';
import { assertStored, startModel, startTablechat, takeTurns } from './workload.mjs';

export default async function (bench) {
  const server = await startTablechat(bench, await startModel(bench));
  const sizeAfter = async (turns) => {
    await takeTurns(server, turns);
    return [{ KB: residentSize(server.worker) }];
  };
  const early = await sizeAfter(5_000);
  const late = await sizeAfter(45_000);
  await assertStored(server.db);
  bench.compare("the worker's memory after 50,000 turns / 5,000", late, early, '1.1 or less');
}
