import assert from 'node:assert/strict';
import type { Server } from './server.js';
import { type Trial, edge, flowOf, resultOf } from './trial.js';

const LONG_RUN_SECONDS = 600;
const idle = (id: string, next?: string) => ({ id, type: 'assign', set: { [id]: true }, ...(next && { next }) });

/** A pass takes two steps more than the nodes that it is given. */
function loopOf(config: object, nodes) {
  const start = { id: 'first', type: 'start', next: nodes[0]?.id ?? 'last' };
  const body = { nodes: [start, ...nodes, { id: 'last', type: 'end', output: { item: '$.item' } }] };
  return { id: 'each', type: 'loop', ...config, body, outputMapping: { result: '$.count' } };
}

export const runs: Trial[] = [
  ...edge(
    'A loop over # items',
    'loopItems',
    async (server, size) => {
      const workflow = await server.publish(flowOf([loopOf({ over: '$.given' }, [])]));
      const items = Array.from({ length: size }, (_, index) => index);
      return async () => assert.equal(await resultOf(workflow, items), size);
    },
    LONG_RUN_SECONDS,
  ),
  ...edge(
    'A run of # steps',
    'runSteps',
    async (server, size) => {
      // The start, the loop and the end are three steps, and each pass is five.
      const times = Math.floor((size - 3) / 5);
      const rest = Array.from({ length: (size - 3) % 5 }, (_, index) => idle(`rest${index}`));
      const loop = loopOf({ times }, [idle('a', 'b'), idle('b', 'c'), idle('c', 'last')]);
      const workflow = await server.publish(flowOf([loop, ...rest]));
      return async () => assert.equal(await resultOf(workflow), times);
    },
    LONG_RUN_SECONDS,
  ),
];

function coding(source: string, expected?: unknown) {
  return async (server: Server) => {
    await server.mutate('tenantSettingsUpdate', { codeNodesEnabled: true });
    const node = { id: 'work', type: 'code', source, outputMapping: { result: '$.result' } };
    const workflow = await server.publish(flowOf([node]));
    return async () => assert.equal(await resultOf(workflow), expected);
  };
}

const holding = (megabytes: number) => coding(`return new Uint8Array(${megabytes} * 2 ** 20).fill(1).at(-1)`, 1);
const busyFor = (ms: number) => coding(`for (const end = Date.now() + ${ms}; Date.now() < end; ); return 1`, 1);

export const code: Trial[] = [
  { name: 'Code that holds 56 MB', prepare: holding(56) },
  { name: 'Code that holds 64 MB', refusedBy: 'codeMemoryBytes', prepare: holding(64) },
  {
    name: 'Code that allocates without end',
    refusedBy: 'codeMemoryBytes',
    prepare: coding('for (const all = []; ; ) all.push(new Array(10000).fill(0))'),
  },
  { name: 'Code that runs for 4.5 s', prepare: busyFor(4500) },
  { name: 'Code that runs for 5.5 s', refusedBy: 'codeMs', prepare: busyFor(5500) },
  {
    name: 'Code whose pattern backtracks without end',
    refusedBy: 'codeMs',
    prepare: coding("return /(a+)+$/.test('a'.repeat(100) + '!')"),
  },
];
