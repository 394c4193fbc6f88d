import { readFile } from 'node:fs/promises';
import { expect } from 'vitest';
import { chain } from '../support/flows.js';
import { test } from '../support/weft.js';

test('the run that the architecture follows has the events that it lists', async ({ weft, tools }) => {
  const page = await readFile(new URL('../../docs/architecture.md', import.meta.url), 'utf8');
  const listed = /```text\n(RUN_STARTED[^`]*)\n```/.exec(page)![1].split(/, |\n/);
  tools.route('/look', 'seen');
  await weft.registerTool(tools.tool('look', 'GET /look'));
  const workflow = await weft.publish(
    chain([
      { id: 'note', type: 'assign', set: { noted: true } },
      { id: 'look', type: 'tool', toolName: 'look' },
      { id: 'review', type: 'human' },
      { id: 'done', type: 'end' },
    ]),
  );

  const run = await workflow.start().untilWaiting();
  await run.approve();

  expect((await run.events()).map(({ type, nodeId }) => (nodeId ? `${type} ${nodeId}` : type))).toEqual(listed);
});
