import { setTimeout as delay } from 'node:timers/promises';
import { expect } from 'vitest';
import { askFlow, setQuotas } from '../support/quotas.js';
import { test } from '../support/weft.js';

test('three Wefts on one database keep to one quota of runs and one of calls', async ({
  server,
  weft,
  model,
  launch,
}) => {
  for (let count = 0; count < 2; count++) await launch({ database: server.location });
  let [calling, most] = [0, 0];
  model.script(async () => {
    most = Math.max(most, ++calling);
    await model.untilRequest(3);
    await delay(20);
    calling--;
    return 'ok';
  });
  const workflow = await weft.publish(askFlow());
  const startMany = (length) => Promise.all(Array.from({ length }, () => workflow.start().error()));

  await setQuotas(weft, { concurrentRuns: 3 });
  expect((await startMany(24)).filter(Boolean)).toEqual([]);
  expect(most).toBe(3);

  await setQuotas(weft, { concurrentRuns: null, modelCallsPerMinute: 2 });
  expect((await startMany(12)).filter((error) => error?.code === 'QUOTA_EXCEEDED')).toHaveLength(10);
  expect((await weft.query('{ usage { nodes { calls } } }')).usage.nodes).toEqual([{ calls: 26 }]);
});
