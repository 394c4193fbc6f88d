import assert from 'node:assert/strict';
import { chain } from '../../test/support/flows.js';
import type { Server } from './server.js';
import { type Trial, edge, flowOf, resultOf } from './trial.js';

const assign = (id: string, result: unknown) => ({ id, type: 'assign', set: { result } });
const increments = (count: number) =>
  Array.from({ length: count }, (_, index) => assign(`n${index}`, { $expr: index === 0 ? '1' : '$.result + 1' }));

function publishAndRun(server: Server, ir, expected: unknown, given: unknown = null) {
  return async () => assert.deepEqual(await resultOf(await server.publish(ir), given), expected);
}

/** A draft may have errors, so what passes a limit of the language is refused only when it is published. */
async function draftAndRun(server: Server, ir, expected: unknown, given: unknown = null) {
  const workflow = await server.create(ir);
  return async () => {
    await workflow.publish();
    assert.deepEqual(await resultOf(workflow, given), expected);
  };
}

function nestedLoops(depth: number) {
  if (depth === 0) return assign('innermost', 'reached');
  const nodes = [
    { id: `start${depth}`, type: 'start', next: depth === 1 ? 'innermost' : `loop${depth - 1}` },
    { ...nestedLoops(depth - 1), next: `end${depth}` },
    { id: `end${depth}`, type: 'end' },
  ];
  return { id: `loop${depth}`, type: 'loop', times: 1, body: { nodes } };
}

function importing(server: Server, text: string) {
  return () => server.mutate('workflowImport', { workspaceId: server.workspaceId, text });
}

/** Each level holds the one before ten times. */
function aliases(levels: number) {
  const level = (index: number) => `  l${index + 1}: &l${index + 1} [${Array(10).fill(`*l${index}`).join(', ')}]`;
  const layout = ['layout:', '  l0: &l0 weft', ...Array.from({ length: levels }, (_, index) => level(index))];
  return [`id: aliases${levels}`, 'name: Aliases', `nodes: ${JSON.stringify(chain([]).nodes)}`, ...layout].join('\n');
}

export const workflows: Trial[] = [
  ...edge('A workflow of # bytes', 'irBytes', (server, size) => {
    const ir = flowOf([assign('fill', 'ran')]);
    const room = size - JSON.stringify({ ...ir, description: '' }).length;
    return publishAndRun(server, { ...ir, description: 'a'.repeat(room) }, 'ran');
  }),
  ...edge('A workflow of # nodes', 'irNodes', (server, size) =>
    publishAndRun(server, flowOf(increments(size - 2)), size - 2),
  ),
  ...edge('Loops # deep', 'irDepth', (server, size) => draftAndRun(server, flowOf([nestedLoops(size)]), 'reached')),
  ...edge('Child workflows # deep', 'irDepth', async (server, size) => {
    let ir = flowOf([assign('innermost', 'reached')]);
    for (let depth = 0; depth < size; depth++) {
      await server.publish(ir);
      ir = flowOf([{ id: 'child', type: 'subgraph', workflow: ir.id, outputMapping: { result: '$.output.result' } }]);
    }
    return draftAndRun(server, ir, 'reached');
  }),
  ...edge('An expression of # characters', 'expressionLength', (server, size) => {
    const terms = Math.floor(size / 8) - 1;
    const $expr = `sum(${Array(terms).fill('$.given').join(',')})`.padEnd(size);
    return draftAndRun(server, flowOf([assign('add', { $expr })]), terms, 1);
  }),
  ...edge('A template of # characters', 'templateLength', (server, size) => {
    const outputs = Math.floor(size / 9);
    const template = '{{given}}'.repeat(outputs).padEnd(size, 'a');
    return draftAndRun(server, flowOf([assign('print', template)]), 'a'.repeat(outputs + (size % 9)), 'a');
  }),
  {
    name: 'A workflow of 300,000 mistakes',
    prepare(server) {
      const ir = flowOf([assign('wrong', Array(300_000).fill('$.['))]);
      return async () => assert.rejects((await server.create(ir)).publish(), /PATH_INVALID/);
    },
  },
  {
    name: 'YAML of 299,000 items',
    prepare: (server) => importing(server, `${aliases(1)}\n  items: [${'1,'.repeat(299_000)}]`),
  },
  {
    name: 'YAML of a million items in 2 MB',
    refusedBy: 'yamlTokens',
    prepare: (server) => importing(server, `${aliases(0)}\n  items: [${'1,'.repeat(1_000_000)}]`),
  },
  { name: 'YAML aliases that expand to 0.8 MB', prepare: (server) => importing(server, aliases(5)) },
  {
    name: 'YAML aliases that expand to 8 TB',
    refusedBy: 'irBytes',
    prepare: (server) => importing(server, aliases(12)),
  },
];
