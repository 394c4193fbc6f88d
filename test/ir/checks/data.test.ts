import { expect, test } from 'vitest';
import { checkWorkflow } from '../../../src/ir/check.js';
import { either, end, flow, found, human, language, set, start, step, tool } from '../workflows.js';

const fields = {
  count: { type: 'integer' },
  risk: { type: 'string', enum: ['low', 'high'], input: true },
  total: { type: 'number', reducer: 'sum', default: 0 },
  names: { type: 'array', items: { type: 'string' }, reducer: 'append', default: [] },
};
const when = (expression) => ({
  id: 'a',
  type: 'condition',
  branches: [{ when: expression, next: [] }],
  defaultNext: [],
});
const maps = (outputMapping, keys = {}) => human('a', [], { outputMapping, ...keys });

test.each([
  ['a broken expression', set('a', { x: { $expr: '1 +' } }, []), ['EXPRESSION_INVALID /nodes/1/set/x/$expr']],
  ['a broken test', when('$.count ＞ 1'), ['EXPRESSION_INVALID /nodes/1/branches/0/when']],
  ['a broken template', human('a', [], { title: '{{ count' }), ['TEMPLATE_INVALID /nodes/1/title']],
  ['a broken path deep in a value', set('a', { x: { list: ['$.a['] } }, []), ['PATH_INVALID /nodes/1/set/x/list/0']],
  ['text that only looks like a path', set('a', { x: '$5 off', y: { $literal: '$.a[' } }, []), []],
  ['a word outside an enum', when("$.risk == 'hgih'"), ['TYPE_MISMATCH /nodes/1/branches/0/when']],
  ['a constant that never fits', set('a', { risk: 'none' }, []), ['TYPE_MISMATCH /nodes/1/set/risk']],
  ['a constant that is coerced', set('a', { risk: 'Low', count: '3' }, []), []],
  ['a word added to a sum', set('a', { total: 'many' }, []), ['TYPE_MISMATCH /nodes/1/set/total']],
  ['an item appended', set('a', { names: 'Ann' }, []), []],
  ['a list appended', set('a', { names: ['Ann'] }, []), []],
  ['a result that never fits', maps({ count: '$.decisions' }), ['TYPE_MISMATCH /nodes/1/outputMapping/count']],
  [
    'a default of a form that never fits',
    human('a', [], { form: { n: { type: 'number', default: 'x' } } }),
    ['TYPE_MISMATCH /nodes/1/form/n/default'],
  ],
  ['an unknown field', set('a', { x: '$.cuont' }, []), ['FIELD_UNKNOWN /nodes/1/set/x']],
  [
    'an unknown field that every object inherits',
    set('a', { x: '{{constructor}}' }, []),
    ['FIELD_UNKNOWN /nodes/1/set/x'],
  ],
  ['a reset of an unknown field', step('a', [], { reset: ['nope'] }), ['FIELD_UNKNOWN /nodes/1/reset/0']],
  ['a mapped input in a template', human('a', [], { title: '{{n}}', inputMapping: { n: '$.count' } }), []],
  [
    'a mapped input in another',
    human('a', [], { inputMapping: { n: 1, m: '{{n}}' } }),
    ['FIELD_UNKNOWN /nodes/1/inputMapping/m'],
  ],
  ['the keys of sys', set('a', { x: '{{sys.now}} {{sys.userId}}', y: '$.sys.runId' }, []), []],
  ['an unknown key of sys', set('a', { x: '$.sys.today' }, []), ['FIELD_UNKNOWN /nodes/1/set/x']],
  ['an unknown key of a result', maps({ x: '$.coment' }), ['FIELD_UNKNOWN /nodes/1/outputMapping/x']],
  ['a field read by a path over a result', maps({ x: '$.risk' }), ['FIELD_UNKNOWN /nodes/1/outputMapping/x']],
  ['a template over a result and the state', maps({ x: '{{comment}} {{risk}}' }), []],
  [
    'an unknown key of a form',
    maps({ x: '$.data.b', y: '$.data.a' }, { form: { a: { type: 'any' } } }),
    ['FIELD_UNKNOWN /nodes/1/outputMapping/x'],
  ],
  [
    'the keys of an error',
    step('a', [], { errorNext: [], errorMapping: { x: '$.message', y: '$.reason' } }),
    ['FIELD_UNKNOWN /nodes/1/errorMapping/y'],
  ],
  ['a check of the type itself', { id: 'a', type: 'ask', rude: true, next: [] }, ['RUDE /nodes/1/rude']],
])('values: %s', (_, node, expected) => {
  expect(found(flow([start('a'), node], fields))).toEqual(expected);
});

test.each([
  [{ type: 'number', default: 'many' }, ['TYPE_MISMATCH /stateSchema/a/default']],
  [{ type: 'number', default: '3' }, []],
  [{ type: 'number', enum: [1, 'two'] }, ['TYPE_MISMATCH /stateSchema/a/enum/1']],
  [{ type: 'string', reducer: 'sum' }, ['TYPE_MISMATCH /stateSchema/a/reducer']],
  [{ type: 'array', items: { type: 'number', minimum: 2, maximum: 1 } }, ['IR_INVALID /stateSchema/a/items/minimum']],
])('declarations: %j', (field, expected) => {
  expect(found(flow([start([])], { a: field }))).toEqual(expected);
});

const reader = (value = '$.x', keys = {}) => set('read', { y: value }, [], keys);
const writer = (id, next) => set(id, { x: 1 }, next);
const sometimes = (last) => [start('pick'), last, either('pick', 'write', 'read'), writer('write', 'read')];
const never = ['FIELD_NEVER_SET /nodes/1/set/y'];
const maybe = ['FIELD_MAYBE_UNSET /nodes/1/set/y'];
const asks = (keys) => ({ id: 'a', type: 'ask', next: [], outputMapping: { x: '$.answer' }, ...keys });

test.each([
  ['written only later', [start('read'), reader('$.x', { next: 'w' }), writer('w', [])], never],
  ['written by the reader itself', [start('read'), set('read', { y: '$.x', x: 1 }, [])], never],
  ['written on the other branch', [start('pick'), reader(), either('pick', 'w', 'read'), writer('w', [])], never],
  [
    'written before going back',
    [start('read'), reader('$.x', { next: 'w' }), writer('w', 'pick'), either('pick', 'read', [])],
    maybe,
  ],
  ['written on some paths', sometimes(reader()), maybe],
  ['read with coalesce', sometimes(reader({ $expr: 'coalesce($.x, 0)' })), []],
  ['read with a default filter', sometimes(reader('{{x | default: 0}}')), []],
  ['handed on by an end', sometimes(end('read', { output: { x: '$.x' } })), []],
  ['printed by an end', sometimes(end('read', { output: { x: 'Is {{x}}' } })), ['FIELD_MAYBE_UNSET /nodes/1/output/x']],
  [
    'read behind a test for null',
    [
      ...sometimes(either('read', 'use', [], { branches: [{ when: '$.x != null', next: 'use' }] })),
      set('use', { y: '$.x' }, []),
    ],
    [],
  ],
  [
    'written on both branches',
    [start('pick'), reader(), either('pick', 'a', 'b'), writer('a', 'read'), writer('b', 'read')],
    [],
  ],
  ['written by a parallel branch', [start(['a', 'b']), reader(), writer('a', 'read'), step('b', 'read')], []],
  ['written after another start', [start('a'), reader(), start('read', 'second'), writer('a', 'read')], []],
  [
    'written either way in a parallel branch',
    [
      start(['pick', 'c']),
      reader(),
      either('pick', 'a', 'b'),
      writer('a', 'read'),
      writer('b', 'read'),
      step('c', 'read'),
    ],
    [],
  ],
  [
    'written one way in a parallel branch',
    [start(['pick', 'c']), reader(), either('pick', 'a', 'read'), writer('a', 'read'), step('c', 'read')],
    maybe,
  ],
  [
    'written by a parallel branch that retries',
    [start(['a', 'b']), reader(), { ...writer('a', 'read'), errorNext: 'a' }, step('b', 'read')],
    [],
  ],
  [
    'written by a branch that may lose a race',
    [start(['a', 'b']), reader('$.x', { join: 'first' }), writer('a', 'read'), step('b', 'read')],
    maybe,
  ],
  ['written by a step that failed', [start('a'), reader(), asks({ errorNext: 'read' })], never],
  [
    'written by an errorMapping',
    [start('a'), reader(), step('a', [], { errorNext: 'read', errorMapping: { x: '$.code' } })],
    [],
  ],
  [
    'written only on an error',
    [start('a'), reader(), step('a', 'read', { errorNext: [], errorMapping: { x: '$.code' } })],
    never,
  ],
  [
    'mapped from a rejection',
    [start('a'), reader(), human('a', [], { rejectNext: 'read', outputMapping: { x: '$.comment' } })],
    [],
  ],
  ['mapped from an answer that never came', [start('a'), reader(), asks({ lateNext: 'read' })], never],
])('a field %s', (_, nodes, expected) => {
  expect(found(flow(nodes))).toEqual(expected);
});

test.each([{ default: 0 }, { input: true }, { required: true }])('a field with %j is set from the start', (keys) => {
  expect(found(flow(sometimes(reader()), { x: { type: 'number', ...keys } }))).toEqual([]);
});

const loop = (values, keys = {}, rest = []) => [
  start('loop'),
  {
    id: 'loop',
    type: 'loop',
    over: [1, 2],
    next: rest[0]?.id ?? [],
    body: { nodes: [start('work', 'pass'), set('work', values, [])] },
    ...keys,
  },
  ...rest,
];
const inBody = '/nodes/1/body/nodes/1';

test.each([
  ['reads its item and the outer state', loop({ x: '{{item}} {{index}} {{risk}}' }), []],
  ['keeps its fields to itself', loop({ x: 1 }, {}, [reader()]), ['FIELD_UNKNOWN /nodes/2/set/y']],
  ['starts each pass empty', loop({ x: '$.x' }), [`FIELD_NEVER_SET ${inBody}/set/x`]],
  ['reads what is written after it', loop({ z: '$.x' }, {}, [writer('w', [])]), [`FIELD_NEVER_SET ${inBody}/set/z`]],
  ['may run no pass', loop({ count: 1 }, {}, [reader('$.count')]), ['FIELD_MAYBE_UNSET /nodes/2/set/y']],
  ['writes an outer field in turn', loop({ risk: '$.risk' }), []],
  [
    'writes an outer field at the same time',
    loop({ risk: 'low' }, { concurrency: 2 }),
    [`PARALLEL_WRITE ${inBody}/set/risk`],
  ],
  [
    'reads a reducer at the same time',
    loop({ total: '$.total' }, { concurrency: 2 }),
    [`PARALLEL_READ ${inBody}/set/total`],
  ],
  ['adds to a reducer at the same time', loop({ total: 1, x: 1 }, { concurrency: 2 }), []],
  ['is over something that is no list', loop({}, { over: '$.count' }), ['TYPE_MISMATCH /nodes/1/over']],
  ['has no edge into it', loop({}, { next: 'work' }), ['EDGE_TARGET_UNKNOWN /nodes/1/next']],
  ['shares ids with the document', loop({}, {}, [end('work')]), [`NODE_ID_DUPLICATE ${inBody}/id`]],
])('a body %s', (_, nodes, expected) => {
  expect(found(flow(nodes, fields))).toEqual(expected);
});

test('`break` belongs in the body of a loop', () => {
  const nodes = [start('stop', 'pass'), end('stop', { break: true })];

  expect(found(flow(nodes))).toEqual(['IR_INVALID /nodes/1/break']);
  expect(found(flow(loop({}, { body: { nodes } })))).toEqual([]);
});

test("a loop's item has the type that its list declares", () => {
  const lines = { type: 'array', items: { type: 'object', properties: { size: { type: 'string', enum: ['big'] } } } };
  const testing = (size) => flow(loop({ x: { $expr: `$.item.size == '${size}'` } }, { over: '$.lines' }), { lines });

  expect(found(testing('big'))).toEqual([]);
  expect(found(testing('bgi'))).toEqual([`TYPE_MISMATCH ${inBody}/set/x/$expr`]);
});

const lookup = {
  inputSchema: {
    type: 'object',
    properties: { orderId: { type: 'integer' } },
    required: ['orderId'],
    additionalProperties: false,
  },
  outputSchema: { type: 'object', properties: { total: { type: 'number' }, extra: { type: 'object' } } },
};
const catalogue = {
  find: (kind, name) => (kind === 'tool' && name === 'lookup' ? lookup : undefined),
  names: () => ['lookup'],
};
const calls = (keys) => flow([start('a'), tool('a', [], { inputMapping: { orderId: 1 }, ...keys })]);

test.each([
  ['a call that fits', { outputMapping: { x: '$.result.total', y: '$.result.extra.anything' } }, []],
  ['an unknown tool', { toolName: 'lokup' }, ['CAPABILITY_UNKNOWN /nodes/1/toolName']],
  ['a missing input', { inputMapping: {} }, ['INPUT_MISSING /nodes/1/inputMapping']],
  ['a misspelt input, once', { inputMapping: { orderID: 1 } }, ['INPUT_MISSING /nodes/1/inputMapping']],
  ['an input too many', { inputMapping: { orderId: 1, note: 1 } }, ['IR_INVALID /nodes/1/inputMapping/note']],
  [
    'an input that never fits',
    { inputMapping: { orderId: '$.flag' } },
    ['TYPE_MISMATCH /nodes/1/inputMapping/orderId'],
  ],
  [
    'a key that the tool does not give',
    { outputMapping: { x: '$.result.totl' } },
    ['FIELD_UNKNOWN /nodes/1/outputMapping/x'],
  ],
])('references: %s', (_, keys, expected) => {
  expect(found(calls(keys), { catalogue })).toEqual(expected);
  expect(found(calls(keys))).toEqual([]);
});

test('an unknown capability gets a suggestion, unless its node is mocked', () => {
  const ir = calls({ toolName: 'lokup' });

  expect(checkWorkflow(ir, language, { catalogue })).toMatchObject([{ nodeId: 'a', hint: 'Did you mean "lookup"?' }]);
  expect(checkWorkflow(ir, language, { catalogue, mocked: new Set(['a']) })).toEqual([]);
});

test.each(['x', 'index'])('a read of %s outside its loop is told where the field lives', (field) => {
  const nodes = loop({ x: 1 }, {}, [reader(`$.${field}`)]);

  expect(checkWorkflow(flow(nodes), language)).toMatchObject([
    { code: 'FIELD_UNKNOWN', hint: expect.stringContaining(`only within a pass of "${nodes[1].id}"`) },
  ]);
});
