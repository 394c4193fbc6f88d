// The work as Weft's IR, by size. `cases` in rows.ts has the inputs and outputs.
import { chain } from '../../test/support/flows.js';
import { FAN_OUT_AT_ONCE } from './rows.js';

/** The input of `toolRegister`. As a POST it may not be repeated, so Weft commits before each call as well as after. */
export const incrementTool = (url: string) => ({ name: 'increment', http: { method: 'POST', url } });

const integer = { type: 'integer', required: true };
const listOf = (type: string) => ({ type: 'array', items: { type }, required: true });
const repeated = (count: number, node: object) =>
  Array.from({ length: count }, (_, index) => ({ id: `step_${index}`, ...node }));
const addOne = { type: 'assign', set: { count: { $expr: '$.count + 1' } } };
const increment = (value: string) => ({
  type: 'tool',
  toolName: 'increment',
  inputMapping: { value },
  outputMapping: { value: '$.result.value' },
});
const end = (output: object, id = 'done') => ({ id, type: 'end', output });

export const workflows = {
  pure: (nodes: number) =>
    chain([...repeated(nodes, addOne), end({ count: '$.count' })], {
      id: `pure-${nodes}`,
      stateSchema: { count: integer },
    }),

  chain: (calls: number) =>
    chain([...repeated(calls, increment('$.value')), end({ value: '$.value' })], {
      id: `chain-${calls}`,
      stateSchema: { value: integer },
    }),

  document: (nodes: number) =>
    chain([...repeated(nodes, addOne), end({ count: '$.count', length: { $expr: 'len($.document)' } })], {
      id: `document-${nodes}`,
      stateSchema: { count: integer, document: { type: 'string', required: true } },
    }),

  loop(passes: number) {
    const append = { id: 'append', type: 'assign', set: { list: '$.item' } };
    const each = { id: 'each', type: 'loop', over: '$.items', maxIterations: passes, body: body([append]) };
    return chain([each, end({ list: '$.list' })], {
      id: `loop-${passes}`,
      stateSchema: { items: listOf('string'), list: { type: 'array', reducer: 'append' } },
    });
  },

  fanOut(calls: number) {
    const each = {
      id: 'each',
      type: 'loop',
      over: '$.items',
      maxIterations: calls,
      concurrency: FAN_OUT_AT_ONCE,
      body: body([{ id: 'call', ...increment('$.item') }, end({ value: '$.value' }, 'called')]),
      outputMapping: { values: '$.results[*].value' },
    };
    return chain([each, end({ values: '$.values' })], {
      id: `fan-out-${calls}`,
      stateSchema: { items: listOf('integer') },
    });
  },
};

/** A chain whose `start` has another id than the outer one. */
function body(steps: object[]) {
  const [start, ...rest] = chain(steps).nodes;
  return { nodes: [{ ...start, id: 'pass' }, ...rest] };
}
