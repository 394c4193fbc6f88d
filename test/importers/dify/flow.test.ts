import fc from 'fast-check';
import { expect, test } from 'vitest';
import { StepError } from '../../../src/base/errors.js';
import {
  assigner,
  chatflow,
  condition,
  end,
  exported,
  ifElse,
  imported,
  llm,
  node,
  outputOf,
  run,
  start,
  template,
  variable,
  within,
} from './exports.js';

const broken = new StepError('HTTP_ERROR', 'It broke.');
const numbers = { environment_variables: [variable('numbers', 'array[number]', [1, 2, 3])] };

/** Any graph that Dify's editor allows: forks, branches and joins, with nodes that read and write two variables. */
const graphs = fc.array(
  fc.record({
    kind: fc.constantFrom('branch', 'write', 'read', 'call'),
    name: fc.constantFrom('x', 'y'),
    holds: fc.boolean(),
    inputs: fc.array(fc.tuple(fc.nat(), fc.boolean()), { minLength: 1, maxLength: 3 }),
  }),
  { minLength: 3, maxLength: 12 },
);

test('any graph passes the checks, and runs the nodes that Dify would', async () => {
  const property = fc.asyncProperty(graphs, async (specs) => {
    const handleOf = (index: number, first: boolean) =>
      ({ branch: String(first), call: first ? 'source' : 'fail-branch' })[specs[index]?.kind] ?? 'source';
    const expected = new Set([-1]);
    const paths = specs.flatMap(({ inputs }, index) =>
      inputs.map(([choice, first]) => {
        const from = (choice % (index + 1)) - 1;
        if (expected.has(from) && handleOf(from, first) === handleOf(from, specs[from]?.holds)) expected.add(index);
        return `${from < 0 ? 'in' : `n${from}`}:${handleOf(from, first)} > n${index}`;
      }),
    );
    const nodes = specs.map(({ kind, name, holds }, index) => {
      const [id, path] = [`n${index}`, `conversation.${name}`];
      if (kind === 'branch') return ifElse(id, condition(path, holds ? '≥' : '<', '0'));
      if (kind === 'call') return llm(id, `{{#${path}#}}`, { error_strategy: 'fail-branch' });
      return kind === 'write'
        ? assigner(id, [path, '+=', 1])
        : template(id, '{{ a }}{{ b }}', { a: path, b: 'n0.output' });
    });
    const variables = { conversation_variables: [variable('x', 'number', 0), variable('y', 'number', 0)] };
    const document = chatflow([start(), ...nodes], paths, variables);
    const answers = Object.fromEntries(specs.map(({ holds }, index) => [`n${index}`, holds ? { text: '' } : broken]));

    expect(imported(document).errors).toEqual([]);
    const { status, steps } = await run(document, {}, answers);
    const begun = steps.filter((step) => step.status !== 'SKIPPED' && /^n\d+$/.test(step.nodeId));
    expect(status).toBe('COMPLETED');
    expect(new Set(begun.map(({ nodeId }) => Number(nodeId.slice(1)))).add(-1)).toEqual(expected);
  });
  await fc.assert(property, { seed: 7, numRuns: 80 * Number(process.env.WEFT_TEST_SCALE ?? 1) });
});

test('of two branches that write one variable, the later waits, and says so', async () => {
  const nodes = [
    start(),
    llm('ask', 'Hi'),
    assigner('late', ['conversation.v', 'set', 'late']),
    assigner('early', ['conversation.v', 'set', 'early']),
    end({ v: 'conversation.v' }),
  ];
  const document = chatflow(nodes, ['in > ask > late > out', 'in > early > out'], {
    conversation_variables: [variable('v', 'string', '')],
  });

  expect(await outputOf(document, {}, { ask: { text: '' } })).toEqual({ v: 'late' });
  expect(imported(document).notices).toMatchObject([
    { nodeId: 'late', message: expect.stringContaining('waits for "early"') },
  ]);
});

test('a failure takes the fail branch or the default values, after its retries', async () => {
  const retries = { retry_enabled: true, max_retries: 2, retry_interval: 100 };
  const nodes = [
    start(),
    llm('first', 'Hi', {
      error_strategy: 'default-value',
      default_value: [{ key: 'text', type: 'string', value: '{{ none }}' }],
    }),
    llm('second', 'Hi', { error_strategy: 'fail-branch', retry_config: retries }),
    end({}, 'fine'),
    end({ first: 'first.text', second: 'second.text', why: 'second.error_message' }),
  ];
  const document = exported(nodes, ['in > first > second > fine', 'second:fail-branch > out']);
  const busy = new StepError('HTTP_ERROR', 'It is busy.', { retryable: true });

  const { output, steps } = await run(document, {}, { first: broken, second: busy });

  expect(output).toEqual({ first: '{{ none }}', second: null, why: expect.stringContaining('It is busy.') });
  expect(steps.find(({ nodeId }) => nodeId === 'second').attempts).toBe(3);
});

function iterating(data, body, paths, workflow = numbers) {
  const each = node('each', 'iteration', {
    iterator_selector: ['env', 'numbers'],
    output_selector: ['work', 'text'],
    ...data,
  });
  const nodes = [
    start(),
    each,
    ...within('each', [node('pass', 'iteration-start'), ...body]),
    end({ all: 'each.output' }),
  ];
  return exported(nodes, ['in > each > out', ...paths], workflow);
}
const echo = ({ messages: [{ content }] }) => (content.startsWith('2') ? broken : { text: content });

test.for([
  ['continue-on-error', { all: ['1@0', null, '3@2'] }],
  ['remove-abnormal-output', { all: ['1@0', '3@2'] }],
  ['terminated', expect.objectContaining({ code: 'HTTP_ERROR' })],
])('a failed pass of an iteration with %s', async ([mode, outcome]) => {
  const body = [llm('work', '{{#each.item#}}@{{#each.index#}}')];
  const document = iterating({ is_parallel: true, error_handle_mode: mode }, body, ['pass > work']);

  expect(await outputOf(document, {}, { work: echo })).toEqual(outcome);
});

test('a pass that turns away gives null', async () => {
  const body = [ifElse('check', condition('each.item', '≠', '2')), llm('work', '{{#each.item#}}')];

  expect(await outputOf(iterating({}, body, ['pass > check:true > work']), {}, { work: echo })).toEqual({
    all: ['1', null, '3'],
  });
});

test('an early iteration names its first node', async () => {
  const each = node('each', 'iteration', {
    iterator_selector: ['env', 'numbers'],
    output_selector: ['work', 'output'],
    start_node_id: 'work',
  });
  const work = node('work', 'template-transform', {
    ...template('work', '#{{ n }}', { n: 'each.item' }).data,
    iteration_id: 'each',
  });

  expect(
    await outputOf(exported([start(), each, work, end({ all: 'each.output' })], ['in > each > out'], numbers)),
  ).toEqual({ all: ['#1', '#2', '#3'] });
});

test.for([
  [undefined, ['11', '12', '13', '21', '22', '23', '31', '32', '33']],
  [
    false,
    [
      ['11', '12', '13'],
      ['21', '22', '23'],
      ['31', '32', '33'],
    ],
  ],
])('nested iterations with flatten_output %s', async ([flatten, all]) => {
  const body = [
    node('inner', 'iteration', { iterator_selector: ['env', 'numbers'], output_selector: ['work', 'output'] }),
    ...within('inner', [
      node('again', 'iteration-start'),
      template('work', '{{ a }}{{ b }}', { a: 'each.item', b: 'inner.item' }),
    ]),
  ];
  const document = iterating({ output_selector: ['inner', 'output'], flatten_output: flatten }, body, [
    'pass > inner',
    'again > work',
  ]);

  expect(await outputOf(document)).toEqual({ all });
});

test('parallel passes that assign to a variable run one at a time', async () => {
  const body = [assigner('add', ['conversation.sum', '+=', ['each', 'item']])];
  const workflow = { ...numbers, conversation_variables: [variable('sum', 'number', 0)] };
  const document = iterating(
    { is_parallel: true, output_selector: ['conversation', 'sum'] },
    body,
    ['pass > add'],
    workflow,
  );

  expect(await outputOf(document)).toEqual({ all: [1, 3, 6] });
  expect(imported(document).said).toContain('one at a time');
});

test.for([
  ['its count', [], 99, 5],
  ['a break condition', [condition('repeat.n', '≥', '3')], 99, 3],
  ['a condition that holds from the start', [condition('repeat.n', '=', '0')], 99, 0],
  ["a condition on a pass's own variable", [condition('show.output', 'is', '4')], 99, 4],
  ['a loop-end', [], 2, 2],
  ['a loop-end before its condition holds', [condition('repeat.n', '≥', '3')], 2, 2],
])('a loop stops at %s', async ([, conditions, leaveAt, n]) => {
  const variables = [{ label: 'n', var_type: 'number', value_type: 'constant', value: '0' }];
  const body = [
    node('pass', 'loop-start'),
    assigner('add', ['repeat.n', '+=', 1]),
    template('show', '{{ n }}', { n: 'repeat.n' }),
    ifElse('check', condition('repeat.n', '=', JSON.stringify(leaveAt))),
    node('leave', 'loop-end'),
  ];
  const repeat = node('repeat', 'loop', {
    loop_count: 5,
    loop_variables: variables,
    break_conditions: conditions,
    logical_operator: 'and',
  });
  const nodes = [start(), repeat, ...within('repeat', body), end({ n: 'repeat.n' })];

  expect(await outputOf(exported(nodes, ['in > repeat > out', 'pass > add > show > check:true > leave']))).toEqual({
    n,
  });
});
