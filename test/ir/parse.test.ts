import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { defaultLimits, settingOf } from '../../src/base/limits.js';
import { checkWorkflow, referencesOf } from '../../src/ir/check.js';
import { inputFields, parseWorkflow } from '../../src/ir/parse.js';
import { findParts } from '../../src/ir/parsing/find-parts.js';
import { targets, template, value } from '../../src/ir/parts.js';
import { either, end, flow, found, human, language, set, start, step, tool } from './workflows.js';

const parse = (ir) => parseWorkflow(ir, language).workflow;
const simple = [start('done'), end()];

describe('a parsed workflow', () => {
  test('has each exit that is written, with edges added to next', () => {
    const edges = [
      { from: 'start', to: 'pick' },
      { from: 'ask', to: 'other' },
      { from: 'ask', to: 'done' },
    ];
    const nodes = [
      start(undefined),
      either('pick', 'ask', []),
      human('ask', 'done', { errorNext: 'other', rejectNext: ['done'] }),
      end(),
      end('other'),
    ];
    const { graph } = parse(JSON.parse(JSON.stringify(flow(nodes, {}, { edges }))));

    expect(graph.nodes.map(({ exits }) => [...exits])).toEqual([
      [['next', ['pick']]],
      [
        ['branches/0/next', ['ask']],
        ['defaultNext', []],
      ],
      [
        ['next', ['done', 'other']],
        ['rejectNext', ['done']],
        ['errorNext', ['other']],
      ],
      [],
      [],
    ]);
  });

  test('keeps names such as __proto__', () => {
    const values = JSON.parse('{"__proto__": 1, "constructor": "$.风险"}');
    const ir = flow([start('__proto__'), set('__proto__', values, [])], JSON.parse('{"风险": {"type": "any"}}'));
    const { graph } = parse(ir);

    expect(graph.nodes[1].config.set).toBe(values);
    expect([...graph.fields.keys()]).toEqual(['flag', '风险', '__proto__', 'constructor']);
    expect(found(ir)).toEqual([]);
  });

  test('knows what each node reads from the state', () => {
    const ask = human('ask', 'all', {
      title: '{{shown}} {{a}}',
      inputMapping: { shown: '$.b' },
      form: { x: { type: 'any', default: '$.sys.now' } },
      outputMapping: { note: '$.comment', both: '{{c}}' },
    });
    const { graph } = parse(flow([start('ask'), ask, set('all', { copy: '$' }, [])]));

    expect(graph.nodes.map(({ reads }) => reads)).toEqual([new Set(), new Set(['a', 'b', 'c', 'sys']), 'all']);
  });

  test('keeps in a body the fields that only the body writes', () => {
    const body = {
      stateSchema: { own: { type: 'string' } },
      nodes: [start('work', 'pass'), set('work', { own: 'a', local: 1, shared: 1, declared: 1 }, [])],
    };
    const nodes = [
      start('loop'),
      { id: 'loop', type: 'loop', times: 2, body, next: 'after' },
      set('after', { shared: 2 }, []),
    ];
    const workflow = parse(flow(nodes, { declared: { type: 'number' }, own: { type: 'string' } }));

    expect([...workflow.graph.fields.keys()]).toEqual(['flag', 'declared', 'own', 'shared']);
    expect([...workflow.graph.nodes[1].body.fields.keys()]).toEqual(['item', 'index', 'own', 'local']);
    expect(Object.keys(inputFields(workflow))).toEqual(['flag', 'own']);
  });

  test('lets a caller set only what is meant as an input', () => {
    const stateSchema = {
      required: { type: 'any', required: true },
      offered: { type: 'any', input: true, default: 1 },
      constant: { type: 'any', default: 1 },
      written: { type: 'any' },
      closed: { type: 'any', input: false },
    };
    const workflow = parse(flow([start('a'), set('a', { required: 1, written: 1, undeclared: 1 }, [])], stateSchema));

    expect(Object.keys(inputFields(workflow))).toEqual(['flag', 'required', 'offered']);
  });
});

test('marks are found through wrappers, lists and objects, and show in JSON Schema', () => {
  const schema = z.strictObject({
    a: template().describe('A').optional(),
    b: value().default('$.x').describe('B'),
    c: z
      .array(z.object({ to: targets().nullable() }))
      .min(1)
      .optional(),
  });

  expect(findParts(schema, { a: 'text', c: [{ to: null }, { to: 'x' }] })).toEqual([
    { part: 'template', at: ['a'], content: 'text' },
    { part: 'value', at: ['b'], content: '$.x' },
    { part: 'targets', at: ['c', 1, 'to'], content: 'x' },
  ]);
  expect(z.toJSONSchema(schema, { io: 'input' }).properties.a).toMatchObject({ 'x-weft': { part: 'template' } });
});

test('references are listed once each, even in a workflow with errors', () => {
  const nodes = [
    tool('a', 'b', { oops: 1 }),
    tool('b', 'c'),
    { id: 'c', type: 'llm', model: 'fast', temperature: 'hot' },
  ];

  expect(referencesOf(flow(nodes), language)).toEqual([
    { kind: 'tool', name: 'lookup' },
    { kind: 'model', name: 'fast' },
  ]);
});

test.each([
  [
    'the keys of the canvas and the editor',
    flow(simple, {}, { $schema: 'x', description: 'y', layout: { start: { x: 1 } } }),
    [],
  ],
  ['a list', [], ['IR_INVALID']],
  ['an empty object', {}, ['IR_INVALID /id', 'IR_INVALID /name', 'IR_INVALID /nodes']],
  ['another irVersion', flow(simple, {}, { irVersion: 2 }), ['IR_INVALID /irVersion']],
  ['a NUL in the name', flow(simple, {}, { name: 'a\0' }), ['IR_INVALID /name']],
  ['a lone surrogate in a field', flow(simple, { '\ud800': { type: 'any' } }), ['IR_INVALID /stateSchema/\ud800']],
  ['a declared sys', flow(simple, { sys: { type: 'any' } }), ['IR_INVALID /stateSchema/sys']],
  ['a write to sys', flow([start('a'), set('a', { sys: 1 }, [])]), ['IR_INVALID /nodes/1/set/sys']],
  [
    'an unknown reducer',
    flow(simple, { a: { type: 'array', reducer: 'apend' } }),
    ['IR_INVALID /stateSchema/a/reducer'],
  ],
  [
    'a bad nested field',
    flow(simple, { 'a/b': { type: 'object', properties: { c: { type: 'text' } } } }),
    ['IR_INVALID /stateSchema/a~1b/properties/c/type'],
  ],
  ['next on an end', flow([start('done'), end('done', { next: [] })]), ['IR_INVALID /nodes/1/next']],
  [
    'outputMapping without a result',
    flow([start('a'), step('a', [], { outputMapping: {} })]),
    ['IR_INVALID /nodes/1/outputMapping'],
  ],
  [
    'an edge from an end',
    flow([...simple, end('b')], {}, { edges: [{ from: 'done', to: 'b' }] }),
    ['IR_INVALID /edges/0/from'],
  ],
  [
    'an edge from nowhere',
    flow(simple, {}, { edges: [{ from: 'x', to: 'done' }] }),
    ['EDGE_TARGET_UNKNOWN /edges/0/from'],
  ],
  [
    'an edge to nowhere',
    flow(simple, {}, { edges: [{ from: 'start', to: 'x' }] }),
    ['EDGE_TARGET_UNKNOWN /edges/0/to'],
  ],
  ['an unknown id in a list', flow([start(['done', 'x']), end()]), ['EDGE_TARGET_UNKNOWN /nodes/0/next/1']],
  ['a node that is not an object', flow([...simple, 3]), ['IR_INVALID /nodes/2']],
  [
    'a misspelt target, and nothing behind it',
    flow([start('worq'), step('work', 'done'), end()]),
    ['EDGE_TARGET_UNKNOWN /nodes/0/next'],
  ],
  [
    'a misspelt next, and nothing behind it',
    flow([{ id: 'start', type: 'start', nxt: 'done' }, end()]),
    ['IR_INVALID /nodes/0/nxt'],
  ],
  [
    'a misspelt start, and no missing start',
    flow([{ id: 's', type: 'strat', next: 'done' }, end()]),
    ['NODE_TYPE_UNKNOWN /nodes/0/type'],
  ],
  [
    'a misspelt required key, once',
    flow([start('a'), { id: 'a', type: 'tool', toolname: 'x', next: [] }]),
    ['IR_INVALID /nodes/1/toolname'],
  ],
  [
    'a misspelt mapping, and not the reads of what it writes',
    flow([start('a'), human('a', 'b', { outputMaping: { x: '$.comment' } }), set('b', { y: '$.x' }, [])]),
    ['IR_INVALID /nodes/1/outputMaping'],
  ],
  [
    'a duplicate id, and nothing behind it',
    flow([start('a'), step('a', []), step('a', 'done'), end()]),
    ['NODE_ID_DUPLICATE /nodes/2/id'],
  ],
  [
    'the problems of every node at once',
    flow([
      start('a'),
      { id: 'a', type: 'magic', next: 'b' },
      set('b', { x: '$.nope' }, 'c', { maxVisits: 0 }),
      { id: 'c', type: 'assign' },
    ]),
    [
      'NODE_TYPE_UNKNOWN /nodes/1/type',
      'IR_INVALID /nodes/2/maxVisits',
      'FIELD_UNKNOWN /nodes/2/set/x',
      'DEAD_END /nodes/3/next',
    ],
  ],
])('shape: %s', (_, ir, expected) => {
  expect(found(ir)).toEqual(expected);
  expect(parse(ir) === undefined).toBe(expected.length > 0);
});

test('an unknown key suggests the nearest one, at any depth', () => {
  const ir = flow([start('a'), step('a', [], { retry: { maxAtempts: 2 }, errorNxt: [] })], {
    a: { type: 'any', requierd: true },
  });

  expect(checkWorkflow(ir, language).map(({ nodeId, hint }) => [nodeId, hint])).toEqual([
    [undefined, 'Did you mean "required"?'],
    ['a', 'Did you mean "maxAttempts"?'],
    ['a', 'Did you mean "errorNext"?'],
  ]);
});

const nest = (depth) => ({
  nodes: [
    start(depth ? `loop${depth}` : [], `start${depth}`),
    ...(depth ? [{ id: `loop${depth}`, type: 'loop', times: 2, next: [], body: nest(depth - 1) }] : []),
  ],
});

test.each([
  ['irBytes', 100, flow(simple)],
  ['irNodes', 4, flow(nest(2).nodes)],
  ['jsonDepth', 2, flow(simple)],
  ['irDepth', 1, flow(nest(2).nodes)],
])('a workflow past %s is refused by that name', (name, limit, ir) => {
  const diagnostics = checkWorkflow(ir, { ...language, limits: { ...defaultLimits, [name]: limit } });

  expect(diagnostics).toMatchObject([{ code: 'IR_INVALID', message: expect.stringContaining(`(${settingOf(name)})`) }]);
  expect(found(ir)).toEqual([]);
});
