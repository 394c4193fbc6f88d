import { expect } from 'vitest';
import { echoFlow } from '../support/flows.js';
import { setQuotas } from '../support/quotas.js';
import { test } from '../support/weft.js';

/** `xmin` is the transaction that wrote a row. */
async function wasClaimedAsAccepted(server, run) {
  const [{ same }] = await server.inspect(
    (tx) => tx.$queryRaw`
      SELECT events.xmin = audit_entries.xmin AS same FROM events JOIN audit_entries ON target_id = run_id
      WHERE run_id = ${run.id} AND type = 'RUN_STARTED'`,
  );
  return same;
}

test('a process that works claims a run in the commit that accepts it, unless a quota must count it', async ({
  server,
  weft,
}) => {
  const workflow = await weft.publish(echoFlow());
  await workflow.start({ value: 0 }).output();

  const free = await workflow.start({ value: 1 }).untilFinished();
  await setQuotas(weft, { concurrentRuns: 5 });
  const counted = [];
  for (const value of [2, 3]) counted.push(await workflow.start({ value }).untilFinished());

  expect(await free.output()).toEqual({ value: 1 });
  expect(await Promise.all([free, ...counted].map((run) => wasClaimedAsAccepted(server, run)))).toEqual([
    true,
    false,
    false,
  ]);
});
