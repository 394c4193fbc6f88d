import { expect, test } from 'vitest';
import { either, end, flow, found, human, set, start, step, tool } from '../workflows.js';

const chain = (length) => [
  start('n0'),
  ...Array.from({ length: length - 1 }, (_, n) => step(`n${n}`, n < length - 2 ? `n${n + 1}` : [])),
];

test.each([
  ['no start', [end()], ['START_MISSING /nodes']],
  ['several starts', [start('done'), start('done', 'second'), end()], []],
  ['an edge into a start', [start('a'), either('a', 'start', [])], ['START_TARGETED /nodes/1/branches/0/next']],
  ['a node that nothing leads to', [start([]), end()], ['NODE_UNREACHABLE /nodes/1']],
  ['a node that only an error leads to', [start('a'), step('a', [], { errorNext: 'done' }), end()], []],
  ['no next', [start('a'), { id: 'a', type: 'human', rejectNext: [] }], ['DEAD_END /nodes/1/next']],
  ['30 nodes', chain(30), []],
  ['31 nodes', chain(31), ['WORKFLOW_LARGE /nodes']],
  ['a cycle with no way out', [start('a'), step('a', 'b'), step('b', 'a')], ['CYCLE_WITHOUT_EXIT /nodes/2/next']],
  ['a cycle left by an empty exit', [start('a'), either('a', 'a', [])], []],
  ['a retry by an error edge', [start('a'), tool('a', 'done', { errorNext: 'a' }), end()], []],
  ['cycles within cycles', [start('a'), step('a', 'b'), either('b', 'b', 'c'), either('c', 'a', 'done'), end()], []],
  [
    'a cycle with two entries',
    [start('pick'), either('pick', 'a', 'b'), step('a', 'b'), either('b', 'a', [])],
    ['CYCLE_INVALID /nodes/2/next'],
  ],
  [
    'a list partly outside a cycle',
    [start('a'), step('a', ['b', 'log']), either('b', 'a', []), step('log', [])],
    ['CYCLE_INVALID /nodes/1/next/1'],
  ],
])('paths: %s', (_, nodes, expected) => {
  expect(found(flow(nodes))).toEqual(expected);
});

const reviews = (keys, pay = {}, rest = []) => [
  start('draft'),
  step('draft', ['a', 'b']),
  human('a', 'pay', keys),
  human('b', 'pay', keys),
  step('pay', [], pay),
  ...rest,
];
const ambiguous = ['JOIN_AMBIGUOUS /nodes/4/join'];

test.each([
  ['branches that cannot turn away', reviews({}), []],
  ['a rejection that turns away', reviews({ rejectNext: 'done' }, {}, [end()]), ambiguous],
  ['an error that turns away', reviews({ errorNext: [] }), ambiguous],
  ['the same with a stated join', reviews({ rejectNext: 'done' }, { join: 'all' }, [end()]), []],
  ['a rejection that arrives too', reviews({ rejectNext: 'pay' }), []],
  ['a rejection that goes back and so cancels the round', reviews({ rejectNext: 'draft' }), []],
  ['going back by way of another node', reviews({ rejectNext: 'redo' }, {}, [step('redo', 'draft')]), []],
  ['going back, with the join inside the cycle', reviews({ rejectNext: 'draft' }, { errorNext: 'draft' }), ambiguous],
  [
    'a branch that is the fork itself',
    [start(['a', 'pay']), human('a', 'pay', { rejectNext: [] }), step('pay', [])],
    ['JOIN_AMBIGUOUS /nodes/2/join'],
  ],
  [
    'a condition whose branches all arrive',
    [start(['a', 'b']), either('a', 'c', 'pay'), step('b', 'pay'), step('c', 'pay'), step('pay', [])],
    [],
  ],
  [
    'a condition with a branch that does not',
    [start(['a', 'b']), either('a', 'c', 'pay'), step('b', 'pay'), step('c', []), step('pay', [])],
    ambiguous,
  ],
  [
    'exclusive paths that meet',
    [start('a'), either('a', 'b', 'pay'), human('b', 'pay', { rejectNext: [] }), step('pay', [])],
    [],
  ],
  [
    'turning away before the fork',
    [start('a'), human('a', ['b', 'c'], { rejectNext: [] }), step('b', 'pay'), step('c', 'pay'), step('pay', [])],
    [],
  ],
  [
    'a second fork after a stated join',
    reviews({ rejectNext: [] }, { join: 'all', next: ['c', 'd'] }, [step('c', 'done'), step('d', 'done'), end()]),
    [],
  ],
  [
    'all over exclusive paths',
    [start('a'), either('a', 'b', 'c'), step('b', 'pay'), step('c', 'pay'), step('pay', [], { join: 'all' })],
    ['JOIN_INVALID /nodes/4/join'],
  ],
  [
    'all over a path and its shortcut',
    [start('a'), either('a', 'b', 'pay'), step('b', 'pay'), step('pay', [], { join: 'all' })],
    ['JOIN_INVALID /nodes/3/join'],
  ],
  [
    'all over two exits of one node',
    [start('a'), human('a', 'pay', { rejectNext: 'pay' }), step('pay', [], { join: 'all' })],
    [],
  ],
  [
    'all over paths that exclude each other only as a whole',
    [
      start('a'),
      { id: 'a', type: 'human', next: ['x', 'y'], rejectNext: ['y', 'z'], errorNext: ['x', 'z'] },
      step('x', 'pay'),
      step('y', 'pay'),
      step('z', 'pay'),
      step('pay', [], { join: 'all' }),
    ],
    ['JOIN_INVALID /nodes/5/join'],
  ],
])('joins: %s', (_, nodes, expected) => {
  expect(found(flow(nodes))).toEqual(expected);
});

const fork = (a, b, rest = []) => [start(['a', 'b']), a, b, ...rest];
const writesX = (id, next = []) => set(id, { x: 1 }, next);
const readsX = (id, next = []) => set(id, { [id]: '$.x' }, next);
const bothDecide = (pay, refuse) =>
  fork(human('a', 'pay', { rejectNext: 'refuse' }), human('b', 'pay', { rejectNext: 'refuse' }), [
    { ...writesX('pay'), join: pay },
    { ...writesX('refuse'), join: refuse },
  ]);

test.each([
  ['two writers', fork(writesX('a'), writesX('b')), ['PARALLEL_WRITE /nodes/2/set/x']],
  [
    'two writers after two starts',
    [start('a'), start('b', 'second'), writesX('a'), writesX('b')],
    ['PARALLEL_WRITE /nodes/3/set/x'],
  ],
  ['a write and a reset', fork(writesX('a'), step('b', [], { reset: ['x'] })), ['PARALLEL_WRITE /nodes/2/reset/0']],
  ['two writers with a reducer', fork(set('a', { list: 1 }, []), set('b', { list: 2 }, [])), []],
  ['exclusive writers', [start('pick'), either('pick', 'a', 'b'), writesX('a'), writesX('b')], []],
  ['a writer that waits for the other', fork(writesX('a', 'b'), writesX('b')), []],
  [
    'writers that lead only to a first join',
    fork(writesX('a', 'c'), writesX('b', 'c'), [step('c', [], { join: 'first' })]),
    [],
  ],
  [
    'writers of which one also leads elsewhere',
    fork(writesX('a', ['c', 'done']), writesX('b', 'c'), [step('c', [], { join: 'first' }), end()]),
    ['PARALLEL_WRITE /nodes/2/set/x'],
  ],
  ['writers that an all join keeps apart', bothDecide('all', 'any'), []],
  ['writers that any joins do not', bothDecide('any', 'any'), ['PARALLEL_WRITE /nodes/4/set/x']],
  [
    'a writer after a cycle, which waits for the round',
    [
      start('top'),
      step('top', ['a', 'b']),
      either('a', 'top', 'c'),
      { ...writesX('b'), errorNext: 'top' },
      writesX('c'),
    ],
    [],
  ],
  ['a reader beside a writer', fork(writesX('a'), readsX('b')), ['PARALLEL_READ /nodes/2/set/b']],
  [
    'a reader beside a reducer',
    fork(set('a', { list: 1 }, []), set('b', { y: '{{list}}' }, [])),
    ['PARALLEL_READ /nodes/2/set/y'],
  ],
  ['a reader of everything', fork(writesX('a'), set('b', { y: '$' }, [])), ['PARALLEL_READ /nodes/2/set/y']],
  ['an end that gives the whole state', fork(writesX('a'), end('b')), []],
  ['two readers', [start('w'), writesX('w', ['a', 'b']), readsX('a'), readsX('b')], []],
  [
    'two ends with one key',
    fork(end('a', { output: { k: 1 } }), end('b', { output: { k: 2 } })),
    ['END_CONFLICT /nodes/2/output/k'],
  ],
  ['two ends with different keys', fork(end('a', { output: { j: 1 } }), end('b', { output: { k: 2 } })), []],
  ['an end that terminates', fork(end('a', { output: { k: 1 } }), end('b', { output: { k: 2 }, terminate: true })), []],
  [
    'exclusive ends',
    [start('pick'), either('pick', 'a', 'b'), end('a', { output: { k: 1 } }), end('b', { output: { k: 2 } })],
    [],
  ],
])('races: %s', (_, nodes, expected) => {
  expect(found(flow(nodes, { list: { type: 'array', reducer: 'append', default: [] } }))).toEqual(expected);
});

test('many writers of one field get one diagnostic each, not one for each pair', () => {
  const ids = Array.from({ length: 20 }, (_, n) => `n${n}`);

  expect(found(flow([start(ids), ...ids.map((id) => writesX(id))]))).toHaveLength(19);
});
