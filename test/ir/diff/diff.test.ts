import { describe, expect, test } from 'vitest';
import { chain } from '../../support/flows.js';
import { end, flow, human, set, start, step } from '../workflows.js';
import { diff, summaries } from './diffing.js';

const alone = (node, rest = {}) => chain([{ id: 'it', ...node }, end()], rest);
const llm = (keys = {}) => alone({ type: 'llm', model: 'default', promptTemplate: 'Hello', ...keys });
const loop = (nodes, keys = {}) => alone({ type: 'loop', times: 2, body: { nodes, ...keys } });

describe('a diff is blind to', () => {
  test.for([
    [
      'the keys of every node',
      { type: 'assign' },
      { join: 'any', maxVisits: 25, retry: { backoffMs: 500, maxAttempts: 1 } },
    ],
    ['empty mappings', { type: 'assign' }, { set: {}, reset: [], errorMapping: {}, retry: {} }],
    [
      'a model',
      { type: 'llm', model: 'm', promptTemplate: 'Hi' },
      { timeoutMs: 30_000, idempotent: true, retry: { maxAttempts: 2 }, reply: false, maxToolRounds: 10, messages: [] },
    ],
    ['a request', { type: 'http', url: 'https://example.com' }, { method: 'GET', timeoutMs: 10_000, headers: {} }],
    ['an approval', { type: 'human' }, { quorum: 1, excludeStarter: false }],
    ['an end', { type: 'end' }, { terminate: false, break: false }],
  ])('the stated defaults of %s', ([, node, defaults]) => {
    expect(diff(alone(node), alone({ ...node, ...defaults }))).toEqual([]);
  });

  test('the order of sets, and the stated defaults of a field', () => {
    const of = (order, field) =>
      alone(
        {
          type: 'human',
          assignees: { roles: order },
          retry: { on: order },
          form: { pick: { type: 'string', enum: order } },
        },
        { stateSchema: { pick: { type: 'string', enum: order, ...field } } },
      );
    const stated = { required: false, sensitive: false, reducer: 'replace', input: true };

    expect(diff(of(['a', 'b'], {}), of(['b', 'a'], stated))).toEqual([]);
  });
});

test('what only looks like a default is a change', () => {
  expect(summaries(alone({ type: 'assign' }), alone({ type: 'assign', errorNext: [] }))).toEqual([
    'In the node "it", `errorNext` is now [].',
  ]);
  expect(diff(chain([end()]), chain([end('done', { output: {} })]))).toHaveLength(1);
  const cycle = (keys) => flow([start('a'), step('a', 'b', { maxVisits: 40 }), step('b', 'a', keys)]);
  expect(diff(cycle({}), cycle({ maxVisits: 25 }))).toMatchObject([{ nodeId: 'b', after: 25 }]);
});

describe('order', () => {
  const fork = (next, log, [a, b] = [{ log: 1 }, { log: 2 }], join = {}) =>
    flow([start(next), set('a', a, 'done'), set('b', b, 'done'), end('done', join)], { log });
  const swapped = (...rest) => summaries(fork(['a', 'b'], ...rest), fork(['b', 'a'], ...rest));

  test('of `next` counts where the branches feed one reducer that cares', () => {
    expect(swapped({ type: 'array', reducer: 'append' })).toEqual([
      'In the node "start", `next` is now in the order "b" and "a". "b" now comes before "a", and both write "log".',
    ]);
    expect(swapped({ type: 'number', reducer: 'sum' })).toEqual([]);
    expect(swapped({ type: 'array', reducer: 'append' }, [{ log: 1 }, { other: 2 }])).toEqual([]);
  });

  test('of `next` counts where the branches race or reply', () => {
    expect(swapped({ type: 'any' }, [{ x: 1 }, { y: 2 }], { join: 'first' })[0]).toContain('they race to "done"');
    const chat = (next) =>
      flow([start(next), ...['a', 'b'].map((id) => ({ id, type: 'reply', message: id, next: 'done' })), end()]);
    expect(summaries(chat(['a', 'b']), chat(['b', 'a']))[0]).toContain('both reply in a chat');
  });

  test('of ends counts only where one run can reach both, and they share a key', () => {
    const reversed = (first, second, head = start(['a', 'b'])) => {
      const ends = [end('a', { output: first }), end('b', { output: second })];
      return summaries(flow([head, ...ends]), flow([head, ...ends.toReversed()]));
    };

    expect(reversed({ x: 1 }, { x: 2 })).toEqual([
      'The ends are listed in another order. "b" now comes before "a", and the later of them gives the output "x".',
    ]);
    expect(reversed({ x: 1 }, { y: 2 })).toEqual([]);
    expect(reversed({ x: 1 }, { x: 2 }, { ...start('a'), errorNext: 'b' })).toEqual([]);
  });

  test('of branches counts, and a new one does not shift the others', () => {
    const [low, mid, high] = [1, 2, 3].map((size) => ({ when: `$.size < ${size}`, next: 'done' }));
    const of = (...branches) => alone({ type: 'condition', branches });

    expect(summaries(of(low, high), of(high, low))).toEqual(['In the node "it", `branches` is in another order.']);
    expect(diff(of(low, high), of(low, mid, high))).toMatchObject([{ path: '/nodes/1/branches/1', before: undefined }]);
  });
});

test('nodes, edges and fields are told in words', () => {
  const before = flow([start('a'), step('a', 'old'), step('old', 'done'), end('done', { output: {} })], {
    n: { type: 'integer', default: 1 },
  });
  const after = flow(
    [start('a'), step('a', 'ask'), human('ask', 'done'), end('done', { output: {} })],
    { n: { type: 'integer', default: 2 } },
    { name: 'Other' },
  );

  expect(summaries(before, after)).toEqual([
    'In the workflow, `name` is now "Other" instead of "Flow".',
    'In the field "n", `default` is now 2 instead of 1.',
    'In the node "a", `next` leads to "ask" instead of "old".',
    'The human node "ask" is added.',
    'The assign node "old" is removed.',
  ]);
});

test.for([
  [
    'Rate the risk as low or high.',
    'Rate the fraud risk as low or very high. Be brief.',
    'adds "fraud", adds "very" and adds "Be brief."',
  ],
  [
    'Answer {{ question }} in plain English',
    'Answer {{ message }} in formal German',
    'replaces "{{ question }}" with "{{ message }}" and replaces "plain English" with "formal German"',
  ],
  ['请用中文回答问题', '请用英文回答问题', 'replaces "中" with "英"'],
  ['One two', 'One\n\ntwo', 'changes only in spacing'],
  ['Hello.', `Hello.${' More'.repeat(9000)}`, `adds "${'More '.repeat(16)}…"`],
])('a prompt is told by its edits: %#', ([before, after, told]) => {
  expect(diff(llm({ promptTemplate: before }), llm({ promptTemplate: after }))).toEqual([
    {
      nodeId: 'it',
      path: '/nodes/1/promptTemplate',
      before,
      after,
      level: 'patch',
      summary: `In the node "it", \`promptTemplate\` ${told}.`,
    },
  ]);
});

test('a long expression is told by its edits, and a new item of a list as added', () => {
  const times = (n) => alone({ type: 'assign', set: { a: { $expr: `(${'$.amount + '.repeat(9)}0) * ${n}` } } });
  const choosing = (...tests) => alone({ type: 'condition', branches: tests.map((when) => ({ when, next: 'done' })) });

  expect(summaries(times(2), times(3))).toEqual(['In the node "it", `set.a` replaces "2" with "3".']);
  expect(summaries(choosing('true'), choosing('false', 'true'))).toEqual([
    'In the node "it", `branches[0]` is added: {"when":"false","next":["done"]}.',
  ]);
});

test('it sees into the body of a loop', () => {
  const body = (value) => [start('note', 'pass'), set('note', { n: value }, 'over'), end('over')];

  expect(diff(loop(body(1)), loop(body(2).toReversed(), { stateSchema: { n: { type: 'integer' } } }))).toMatchObject([
    { nodeId: 'it', path: '/nodes/1/body/stateSchema/n', summary: 'The field "n" of "it" is added.' },
    { nodeId: 'note', path: '/nodes/1/body/nodes/1/set/n', before: 1, after: 2 },
  ]);
});

test('it knows a type from outside by its marks', () => {
  expect(diff(alone({ type: 'ask', lateNext: 'done' }), alone({ type: 'ask', lateNext: ['done'] }))).toEqual([]);
  expect(summaries(alone({ type: 'ask' }), alone({ type: 'ask', lateNext: 'done' }))).toEqual([
    'In the node "it", `lateNext` now leads to "done".',
  ]);
});

describe('callers', () => {
  const text = { type: 'string' };
  const taking = (field) => chain([end('done', { output: {} })], { stateSchema: field ? { a: field } : {} });
  const object = (properties) => ({ type: 'object', properties });

  test.for([
    [undefined, { ...text, required: true }, 'Callers must now send "a".'],
    [{ ...text, required: true, default: 'x' }, { ...text, required: true }, 'Callers must now send "a".'],
    [text, undefined, 'Callers can no longer send "a".'],
    [text, { ...text, default: 'x' }, 'Callers can no longer send "a".'],
    [{ type: 'number' }, { type: 'integer' }, 'now takes an integer instead of a number'],
    [{ ...text, enum: ['x', 'y'] }, { ...text, enum: ['x'] }, 'no longer takes y'],
    [{ type: 'number' }, { type: 'number', minimum: 0 }, 'at least 0'],
    [{ ...text, maxLength: 9 }, { ...text, maxLength: 8 }, 'at most 8'],
    [object({}), object({ b: { ...text, required: true } }), 'Callers must now send "a.b".'],
    [{ type: 'array' }, { type: 'array', items: text }, 'The input "a[]" now takes text'],
    [{ type: 'object' }, object({ b: text }), 'The input "a.b" now takes text instead of any value'],
  ])('are broken by an input that goes from %j to %j', ([before, after, told]) => {
    expect(diff(taking(before), taking(after))).toMatchObject([
      { path: '/stateSchema/a', level: 'major', summary: expect.stringContaining(told) },
    ]);
  });

  test.for([
    [undefined, text, 'minor'],
    [undefined, { ...text, required: true, default: 'x' }, 'minor'],
    [{ ...text, required: true }, text, 'patch'],
    [object({ b: text }), object({ b: text, c: text }), 'patch'],
    [{ type: 'integer', maximum: 5 }, { type: 'number', maximum: 6 }, 'patch'],
    [{ ...text, enum: ['x'] }, { ...text, enum: ['x', 'y'] }, 'patch'],
  ])('are not broken by an input that goes from %j to %j', ([before, after, level]) => {
    expect(diff(taking(before), taking(after))).toMatchObject([{ level }]);
  });

  test('lose an input that a node begins to write', () => {
    const of = (values) => chain([{ id: 'it', type: 'assign', set: values }, end()], { stateSchema: { a: text } });

    expect(diff(of({}), of({ a: 'x' }))).toMatchObject([
      { nodeId: 'it', level: 'patch' },
      { path: '/stateSchema/a', level: 'major' },
    ]);
  });

  const giving = (output, n = { type: 'number' }) =>
    chain([end('done', { output })], { stateSchema: { n: { ...n, input: false } } });

  test.for([
    [{ a: 1, b: 2 }, { a: 1 }, 'major', 'Callers no longer get the output "b".'],
    [{ a: '$.n' }, { a: 'It is {{ n }}' }, 'major', 'The output "a" is now text instead of a number.'],
    [{ a: { b: 1, c: 2 } }, { a: { b: 1 } }, 'major', 'Callers no longer get the output "a.c".'],
    [undefined, {}, 'major', 'Callers no longer get the output "n".'],
    [{ a: 1 }, { a: 1, b: 2 }, 'minor', 'Callers now get the output "b".'],
    [{ a: 1 }, { a: { $expr: '$.n * 2' } }, 'patch', 'is now the expression "$.n * 2" instead of 1'],
  ])('see an output go from %j to %j as %s', ([before, after, level, told]) => {
    expect(diff(giving(before), giving(after))).toMatchObject([
      { nodeId: 'done', level, summary: expect.stringContaining(told) },
    ]);
  });

  test('are broken by the field behind an output, and by one end that drops a key', () => {
    expect(diff(giving({ a: '$.n' }), giving({ a: '$.n' }, text))).toMatchObject([
      { path: '/stateSchema/n', level: 'major' },
    ]);
    expect(diff(giving(), giving(undefined, { type: 'number', sensitive: true }))).toMatchObject([{ level: 'major' }]);

    const of = (output) =>
      flow([
        start('ask'),
        human('ask', 'yes', { rejectNext: 'no' }),
        end('yes', { output }),
        end('no', { output: { a: 1 } }),
      ]);
    expect(diff(of({ a: 1 }), of({}))).toMatchObject([{ nodeId: 'yes', level: 'major' }]);
  });

  const breaks = (before, after) => diff(before, after).filter(({ level }) => level === 'major');
  const asking = (yes, ...others) =>
    flow([
      start('ask'),
      human('ask', yes.id, { rejectNext: 'no', ...(others.length > 0 && { errorNext: others[0].id }) }),
      yes,
      end('no', { output: { a: 1 } }),
      ...others,
    ]);
  const [full, empty] = [{ output: { a: 1 } }, { output: {} }];

  test('are broken by an end that drops a key, even as another is added that gives it', () => {
    expect(breaks(asking(end('yes', full)), asking(end('yes', empty), end('oops', full)))).toMatchObject([
      { nodeId: 'yes', summary: expect.stringContaining('no longer gives the output "a"') },
    ]);
  });

  test('are broken by an end that drops a key as its id changes, and not by the id alone', () => {
    expect(breaks(asking(end('yes', full)), asking(end('paid', empty)))).toMatchObject([
      { summary: expect.stringContaining('No end that takes the place of "yes" gives the output "a"') },
    ]);
    expect(breaks(asking(end('yes', full)), asking(end('paid', full)))).toEqual([]);
    expect(breaks(asking(end('yes', full)), asking(end('paid', { output: { a: 'x' } })))).toHaveLength(1);
  });

  test('lose a part of the state that becomes sensitive', () => {
    const listing = (b) => giving(undefined, { type: 'array', items: object({ b }) });

    expect(diff(listing(text), listing({ ...text, sensitive: true }))).toMatchObject([
      { level: 'major', summary: expect.stringContaining('Callers no longer get the output "n[].b"') },
    ]);
  });
});

describe('a draft with errors', () => {
  test('shows the bad key, and still the others', () => {
    expect(summaries(llm(), llm({ temperature: 'hot', promptTemplate: 'Goodbye', next: 'nowhere' }))).toEqual([
      'In the node "it", `next` leads to "nowhere" instead of "done".',
      'In the node "it", `promptTemplate` replaces "Hello" with "Goodbye".',
      'In the node "it", `temperature` is now "hot".',
    ]);
    expect(
      diff(chain([end('done', { output: { a: 1 } })]), chain([end('done', { output: { a: 1 }, oops: 1 })])),
    ).toMatchObject([{ path: '/nodes/1/oops', level: 'patch' }]);
  });

  test.for([
    null,
    'text',
    { nodes: 5 },
    { ...llm(), stateSchema: { a: 5, ['__proto__']: { type: 'string' } } },
    { ...llm(), nodes: [...llm().nodes, 5, { type: 'end' }, end()] },
    { ...llm(), edges: [{ from: 'nobody', to: 'done' }, 7] },
    llm({ type: 'unheard-of' }),
    llm({ next: 5, retry: 'often' }),
    alone({ type: 'loop', body: 5 }),
  ])('differs from a sound one, and not from itself: %j', (draft) => {
    expect(diff(llm(), draft)).not.toEqual([]);
    expect(diff(draft, llm())).not.toEqual([]);
    expect(diff(draft, structuredClone(draft))).toEqual([]);
  });
});
