import assert from 'node:assert/strict';
import { defaultLimits as limits } from '../../src/base/limits.js';
import { mutationText } from '../../test/support/client.js';
import { reply, startToolServer } from '../../test/support/tool-server.js';
import type { Server } from './server.js';
import { type Trial, edge, flowOf, resultOf } from './trial.js';

/** What a request needs besides a run's input. */
const ENVELOPE_BYTES = 1024;
const ROOM = limits.valueBytes - ENVELOPE_BYTES;
const LARGE_TEXT = 'a'.repeat(ROOM);

const set = (values: object, id = 'work') => ({ id, type: 'assign', set: values });
const lengthOf = (path: string) => set({ result: { $expr: `len(${path})` } }, 'measure');

async function running(server: Server, nodes, given: unknown, expected?: unknown) {
  const workflow = await server.publish(flowOf(nodes));
  return async () => assert.deepEqual(await resultOf(workflow, given), expected);
}

const measuring = (server: Server, given) => running(server, [lengthOf('$.given')], given, given.length);
const filledWith = (item: unknown) => Array(Math.floor(ROOM / (JSON.stringify(item).length + 1))).fill(item);

/** For an input that `JSON.stringify` would not write. */
async function starting(server: Server, given: string) {
  const { id } = await server.publish(flowOf([]));
  const variables = `{"input":{"workflowId":"${id}","input":{"given":${given}}}}`;
  const body = `{"query":${JSON.stringify(mutationText('runStart'))},"variables":${variables}}`;
  return async () => {
    const { data, errors = data.runStart.userErrors } = await (await server.post(body)).json();
    if (errors.length > 0) throw new Error(errors[0].message);
  };
}

const nested = (levels: number) => '['.repeat(levels) + ']'.repeat(levels);
const looping = (inner: string) => `{% for a in given %}{% for b in given %}${inner}{% endfor %}{% endfor %}`;
const numbers = (count: number) => Array.from({ length: count }, (_, index) => index);

export const values: Trial[] = [
  { name: 'An input of 16 MB less 1 kB: one text', prepare: (server) => measuring(server, LARGE_TEXT) },
  {
    name: 'The same in 370,000 records',
    prepare: (server) => measuring(server, filledWith({ id: 'A-1001', total: 132.5, paid: true, n: 1 })),
  },
  { name: 'The same in 8 million numbers', prepare: (server) => measuring(server, filledWith(1)) },
  { name: 'The same in 5 million empty objects', prepare: (server) => measuring(server, filledWith({})) },
  {
    name: 'An input of 5 MB whose numbers print as 17 MB',
    refusedBy: 'valueBytes',
    prepare: (server) => starting(server, `[${'1e15,'.repeat(1_000_000)}0]`),
  },
  ...edge('An input # levels deep', 'jsonDepth', (server, size) => measuring(server, JSON.parse(nested(size - 1)))),
  {
    name: 'An input 8 million levels deep',
    refusedBy: 'jsonDepth',
    prepare: (server) => starting(server, nested(8_000_000)),
  },
  ...edge('A step that writes # bytes', 'valueBytes', (server, size) => {
    const length = size - '""'.length;
    const nodes = [set({ text: `{{given}}${'b'.repeat(length - ROOM)}` }), lengthOf('$.text')];
    return running(server, nodes, LARGE_TEXT, length);
  }),
  ...edge("A tool's response of # bytes", 'responseBytes', async (server, size) => {
    const answer = JSON.stringify('a'.repeat(ROOM)).padEnd(size);
    const tools = await startToolServer({ '/large': reply(200, answer, { 'content-type': 'application/json' }) });
    const { name } = await server.registerTool(tools.tool(`large${size}`, 'GET /large'));
    const call = { id: 'call', type: 'tool', toolName: name, outputMapping: { result: { $expr: 'len($.result)' } } };
    const act = await running(server, [call], null, ROOM);
    return () => act().finally(tools.close);
  }),
  {
    name: 'A template that loops 40,000 times',
    prepare: (server) => running(server, [set({ result: looping('a') })], numbers(200), 'a'.repeat(40_000)),
  },
  {
    name: 'A template that loops 10 billion times',
    refusedBy: 'templateMs',
    prepare: (server) => running(server, [set({ result: looping('') })], numbers(100_000)),
  },
  {
    name: 'A template over a range of a billion',
    refusedBy: 'valueBytes',
    prepare: (server) => running(server, [set({ result: '{% for a in (1..1000000000) %}{% endfor %}' })], null),
  },
  {
    name: 'A template that doubles a text 100 times',
    refusedBy: 'valueBytes',
    prepare(server) {
      const result = '{% for a in (1..100) %}{% capture given %}{{given}}{{given}}{% endcapture %}{% endfor %}';
      return running(server, [set({ result })], 'a');
    },
  },
  {
    name: '10,000 templates in one step, each of 40,000 passes',
    refusedBy: 'evaluationMs',
    prepare: (server) => running(server, [set({ result: Array(10_000).fill(looping('')) })], numbers(200)),
  },
  {
    name: '300 templates in one step, each a copy of 16 MB',
    refusedBy: 'evaluationBytes',
    prepare: (server) => running(server, [set({ result: Array(300).fill('{{ given | upcase }}') })], LARGE_TEXT),
  },
  {
    name: 'An expression that makes 250 copies of 16 MB',
    refusedBy: 'evaluationBytes',
    prepare(server) {
      const $expr = `len([${Array(250).fill('upper($.given)').join(',')}])`;
      return running(server, [set({ result: { $expr } })], LARGE_TEXT);
    },
  },
];
