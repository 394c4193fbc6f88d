import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createLogger } from '../../src/base/log.js';
import { startSpans } from '../../src/monitoring/spans.js';

test('spans that the collector refuses are logged as lost, while Weft runs', async () => {
  const collector = createServer((_request, response) => void response.writeHead(401).end());
  await once(collector.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void collector.close());
  vi.stubEnv('OTEL_BSP_SCHEDULE_DELAY', '1');
  onTestFinished(() => void vi.unstubAllEnvs());

  const line = await new Promise((write) => {
    const spans = startSpans(`http://127.0.0.1:${collector.address().port}/v1/traces`, createLogger('warn', { write }));
    onTestFinished(() => spans.close());
    spans.beginHold({ id: `run_${'1'.repeat(32)}`, tenantId: 'tenant', workflowId: 'workflow' }).end();
  });

  expect(JSON.parse(line)).toMatchObject({
    msg: 'The collector did not take some spans',
    spans: 1,
    err: { code: 401 },
  });
});
