import { describe, expect, test } from 'vitest';
import { defaultLimits } from '../../../src/base/limits.js';
import { parseCase, parseCases } from '../../../src/engine/cases/case.js';
import { runCases } from '../../../src/engine/cases/run-cases.js';
import { childNamedBy, compileChecked } from '../../../src/engine/rehearsal/compile.js';
import { checkWorkflow } from '../../../src/ir/check.js';
import { createLanguage } from '../../../src/nodes/language.js';
import { chain } from '../../support/flows.js';

function report(ir, cases, { children = [], limits = {} } = {}) {
  const language = createLanguage({ limits: { ...defaultLimits, ...limits } });
  function compile(one) {
    const json = JSON.parse(JSON.stringify(one));
    expect(checkWorkflow(json, language).filter(({ severity }) => severity === 'ERROR')).toEqual([]);
    return compileChecked(json, language);
  }
  const byKey = new Map(children.map((child) => [child.id, compile(child)]));
  const loadChild = (_, node) => byKey.get(childNamedBy(node).key);
  return runCases({ program: compile(ir), loadChild, now: new Date(0) }, parseCases(cases, 'cases'));
}

const run = async (ir, one, options?) => (await report(ir, [{ name: 'It', ...one }], options)).results[0];
const messages = async (ir, one, options?) => (await run(ir, one, options)).failures.map(({ message }) => message);
const output = async (ir, one, options?) => {
  const { failures, rehearsal } = await run(ir, one, options);
  expect(failures).toEqual([]);
  return rehearsal.output;
};

const call = (id, rest = {}) => ({ id, type: 'tool', toolName: 'any', outputMapping: { [id]: '$.result' }, ...rest });
const end = (id, shown = {}, rest = {}) => ({ id, type: 'end', output: shown, ...rest });
const gives = (result, rest = {}) => ({ returns: { result }, ...rest });
const fetching = (rest = {}) => chain([call('fetch', rest), end('done', { got: '$.fetch' })]);
const guarded = (rest = {}) =>
  chain([
    call('fetch', { errorNext: 'sorry', errorMapping: { why: '$.code', tries: '$.attempts' }, ...rest }),
    end('done', { got: '$.fetch' }),
    end('sorry', { why: '$.why', tries: '$.tries' }),
  ]);
const looping = (inner) =>
  chain([
    {
      id: 'each',
      type: 'loop',
      times: 3,
      concurrency: 3,
      outputMapping: { all: '$.results' },
      body: {
        nodes: [{ id: 'pass', type: 'start', next: inner.id }, { ...inner, next: 'got' }, end('got', { v: '$.fetch' })],
      },
    },
    end('done', { all: '$.all[*].v' }),
  ]);
const reviewing = (rest = {}) =>
  chain([
    { id: 'review', type: 'human', outputMapping: { data: '$.data' }, rejectNext: 'no', ...rest },
    end('yes', { data: '$.data' }),
    end('no', { rejected: true }),
    ...(rest.timeoutNext ? [end('late', { at: '$.sys.now' })] : []),
  ]);

describe('mocks', () => {
  test('a sequence answers the attempts of a step, and only a failure that may pass is retried', async () => {
    const flow = guarded({ retry: { maxAttempts: 3, backoffMs: 3_600_000 } });
    const failing = (fails) => output(flow, { mocks: { fetch: { fails } } });

    expect(await output(flow, { mocks: { fetch: [{ fails: { status: 503 } }, gives(7)] } })).toEqual({ got: 7 });
    expect(await failing({ status: 503 })).toEqual({ why: 'HTTP_ERROR', tries: 3 });
    expect(await failing({ status: 404 })).toEqual({ why: 'HTTP_ERROR', tries: 1 });
    expect(await failing({ code: 'BUSY', retryable: true })).toEqual({ why: 'BUSY', tries: 3 });
  });

  test('a tool with no `retry` is tried again only if the mock says that it is idempotent', async () => {
    const tries = async (fails) => (await output(guarded(), { mocks: { fetch: { fails } } })).tries;

    expect([await tries({ status: 503 }), await tries({ status: 503, idempotent: true })]).toEqual([1, 2]);
  });

  test('a sequence answers passes in turn and its last item repeats, unless an item names its pass', async () => {
    const flow = looping(call('fetch'));

    expect(await output(flow, { mocks: { fetch: [gives('a'), gives('b')] } })).toEqual({ all: ['a', 'b', 'b'] });
    expect(await output(flow, { mocks: { fetch: [gives('a'), gives('b', { iteration: [1] })] } })).toEqual({
      all: ['a', 'b', 'a'],
    });
  });

  test('an item can name a visit', async () => {
    const again = {
      id: 'enough',
      type: 'condition',
      branches: [{ when: '$.fetch', next: 'done' }],
      defaultNext: 'fetch',
    };
    const flow = chain([call('fetch'), again, end('done')]);
    const mocks = { fetch: [gives(true, { visit: 3 }), gives(false)] };

    expect(await messages(flow, { mocks, expect: { visits: { fetch: 3 } } })).toEqual([]);
  });

  test('a decision takes its branch, and fills in the form as a reviewer would have to', async () => {
    const flow = reviewing({
      form: { amount: { type: 'number', required: true }, note: { type: 'string', default: '-' } },
    });
    const deciding = (decides) => ({ mocks: { review: { decides } } });

    expect(await output(flow, deciding({ approved: true, data: { amount: 5 } }))).toEqual({
      data: { amount: 5, note: '-' },
    });
    expect(await output(flow, deciding({ approved: false }))).toEqual({ rejected: true });
    expect(await messages(flow, deciding({ approved: true }))).toEqual([
      expect.stringMatching(/^The decision for "review" does not fit its form\. .*amount/),
    ]);
  });

  test('lateness lets the deadline pass on a virtual clock', async () => {
    const flow = reviewing({ dueInMs: 86_400_000, timeoutNext: 'late' });
    const sys = { now: '2030-01-01T00:00:00Z' };
    const late = { at: '2030-01-02T00:00:00.000Z' };

    expect(await output(flow, { sys, mocks: { review: { late: true } } })).toEqual(late);
    expect(await output(flow, { sys, mocks: { review: { decides: { approved: true }, afterMs: 1e9 } } })).toEqual(late);
    expect(await output(guarded(), { mocks: { fetch: { late: true } } })).toEqual({ why: 'TIMEOUT', tries: 1 });
    expect(await messages(reviewing(), { mocks: { review: { late: true } } })).toEqual([
      '"review" is mocked as late and has no deadline, so the run would wait for ever.',
    ]);
  });

  test('an asynchronous agent can answer or be late, and without a mock is not taken for late', async () => {
    const flow = chain([
      { id: 'ask', type: 'agent', agent: 'any', mode: 'async', outputMapping: { said: '$.output' } },
      { id: 'await', type: 'wait', forAgent: 'ask', dueInMs: 1000, timeoutNext: 'late' },
      end('done', { said: '$.said' }),
      end('late', { late: true }),
    ]);

    expect(await output(flow, { mocks: { ask: { returns: { output: 'hi' } } } })).toEqual({ said: 'hi' });
    expect(await output(flow, { mocks: { ask: { late: true } } })).toEqual({ late: true });
    const { rehearsal } = await run(flow, {});
    expect(rehearsal.steps.map(({ status }) => status)).toEqual(['COMPLETED', 'UNANSWERED', 'WAITING']);
  });

  test('`afterMs` decides a race', async () => {
    const flow = chain([
      { id: 'fork', type: 'assign', set: { x: 1 }, next: ['a', 'b'] },
      call('a', { next: 'byA' }),
      call('b', { next: 'byB' }),
      end('byA', { won: 'a' }, { terminate: true }),
      end('byB', { won: 'b' }, { terminate: true }),
    ]);

    expect(await output(flow, { mocks: { a: gives(1), b: gives(2) } })).toEqual({ won: 'a' });
    expect(await output(flow, { mocks: { a: gives(1, { afterMs: 5 }), b: gives(2) } })).toEqual({ won: 'b' });
  });

  test('a loop can be mocked as a whole', async () => {
    const mocks = { each: { returns: { results: [{ v: 1 }] } } };

    expect(await output(looping(call('fetch')), { mocks })).toEqual({ all: [1] });
  });

  test('an unmocked call is named once, and takes no error edge', async () => {
    const { failures, rehearsal } = await run(guarded(), {});

    expect(failures).toEqual([
      { code: 'UNMOCKED', nodeId: 'fetch', message: expect.stringContaining('"fetch" (tool)') },
    ]);
    expect(rehearsal.steps.map(({ nodeId }) => nodeId)).toEqual(['start', 'fetch']);
    expect(await messages(looping(call('fetch')), {})).toHaveLength(1);
  });

  test.for([
    [{ fecth: gives(1) }, 'There is no node "fecth" to mock. Did you mean "fetch"?'],
    [{ fetch: { returns: { id: 1 } } }, 'must be shaped like its result'],
    [{ fetch: { decides: { approved: true } } }, '"fetch" is no approval'],
    [{ fetch: { child: {} } }, '"fetch" is no `subgraph`'],
    [{ fetch: gives(1, { iteration: [0, 0] }) }, 'one index for each loop around the node, which makes 1'],
    [{ each: { fails: {} } }, 'can only be one `returns`'],
    [{ done: { returns: {} } }, 'cannot be mocked'],
  ])('%j does not fit the workflow', async ([mocks, message]) => {
    const { failures } = await run(looping(call('fetch')), { mocks });

    expect(failures).toMatchObject([{ code: 'CASE_INVALID', message: expect.stringContaining(message) }]);
  });
});

describe('children', () => {
  const sub = { id: 'sub', type: 'subgraph', workflow: 'inner', outputMapping: { fetch: '$.output.got' } };
  const options = { children: [{ ...fetching(), id: 'inner' }] };

  test('a child runs with mocks of its own, whose sequences go on from pass to pass', async () => {
    const mocks = { sub: { child: { fetch: [gives(1), gives(2), gives(3)] } } };

    expect(await output(looping(sub), { mocks }, options)).toEqual({ all: [1, 2, 3] });
  });

  test('its step can be mocked instead', async () => {
    expect(await output(looping(sub), { mocks: { sub: { returns: { output: { got: 9 } } } } })).toEqual({
      all: [9, 9, 9],
    });
  });

  test('a child that is nested too deep fails its step as in a real run', async () => {
    const children = [...options.children, chain([{ ...sub, retry: { maxAttempts: 2 } }], { id: 'middle' })];
    const flow = chain([{ ...sub, workflow: 'middle' }]);
    const mocks = { sub: { child: { sub: { child: {} } } } };

    const { rehearsal } = await run(flow, { mocks }, { children, limits: { irDepth: 1 } });

    expect(rehearsal.error).toMatchObject({ code: 'LIMIT_EXCEEDED', hint: expect.stringContaining('without end') });
    expect(rehearsal.steps[1].child.steps[1]).toMatchObject({ nodeId: 'sub', attempts: 2 });
  });

  test('what goes wrong inside is told with the way there', async () => {
    const flow = chain([sub]);

    expect((await run(flow, {}, options)).failures).toMatchObject([
      { nodeId: 'sub', message: expect.stringContaining('"fetch" in the child of "sub"') },
    ]);
    expect(await messages(flow, { mocks: { sub: { child: { fecth: gives(1) } } } }, options)).toEqual([
      'In the child of "sub": There is no node "fecth" to mock. Did you mean "fetch"?',
    ]);
    const fails = { mocks: { sub: { child: { fetch: { fails: { code: 'DOWN' } } } } } };
    expect(await messages(flow, { ...fails, expect: { error: { code: 'DOWN', nodeId: 'sub' } } }, options)).toEqual([]);
    expect(await messages(flow, {})).toEqual(['"sub" has no mock, and the workflow that it runs was not found.']);
  });
});

describe('expectations', () => {
  const got = { id: 1, tags: ['a', 'b'], text: `${'x'.repeat(100)} yes` };

  test.for([
    [{ output: { got: { id: 1 } }, path: ['start', 'fetch', 'done'], visits: { fetch: 1 } }, []],
    [{ output: { got: { id: '1' } } }, ['`output.got.id` is 1, and was expected to be "1".']],
    [{ output: { lost: null } }, ['`output.lost` is missing, and was expected to be null.']],
    [{ output: { got: { tags: ['a'] } } }, ['`output.got.tags` has a length of 2, and was expected to have 1.']],
    [{ output: { got: { tags: ['a', 'c'] } } }, ['`output.got.tags[1]` is "b", and was expected to be "c".']],
    [{ output: { got: { text: `${'x'.repeat(100)} no` } } }, [expect.stringMatching(/x yes", and .*x no"\.$/)]],
    [
      { output: { got: { ...got, id: undefined } }, exactOutput: true },
      ['`output.got.id` is 1, and was not expected.'],
    ],
    [{ status: 'FAILED' }, ['The run completed, and was expected to fail.']],
    [{ error: { code: 'ANY' } }, ['The run completed, and was expected to fail.']],
    [
      { path: ['start', 'fetch'] },
      ['After "fetch" (step 2 of the path) the run went to "done", and was expected to end.'],
    ],
    [{ visits: { fetch: 0 } }, ['"fetch" ran once, and was expected not to run.']],
    [{ visits: { fetsh: 0 } }, ['`visits` names "fetsh", which is no node. Did you mean "fetch"?']],
    [{ reply: 'Hi' }, ['`reply` is "", and was expected to be "Hi".']],
  ])('%j', async ([expected, told]) => {
    const one = JSON.parse(JSON.stringify({ mocks: { fetch: gives(got) }, expect: expected }));

    expect(await messages(fetching(), one)).toEqual(told);
  });

  test('a failed run fails a case that expects nothing, or another error', async () => {
    const mocks = { fetch: { fails: { code: 'DOWN', message: 'It is down.' } } };

    expect(await messages(fetching(), { mocks })).toEqual([
      'The run failed with DOWN, and was expected to complete. Step "fetch" failed: It is down.',
    ]);
    expect(await messages(fetching(), { mocks, expect: { error: { code: 'UP' } } })).toEqual([
      '`error.code` is "DOWN", and was expected to be "UP".',
    ]);
  });

  test('a wrong turn is told with the values that decided it', async () => {
    const route = {
      id: 'route',
      type: 'condition',
      branches: [{ when: '$.n > 5', next: 'big' }],
      defaultNext: 'small',
    };
    const flow = chain([route, end('big'), end('small')], { stateSchema: { n: { type: 'number' } } });

    expect(await messages(flow, { input: { n: 5 }, expect: { path: ['start', 'route', 'big'] } })).toEqual([
      'After "route" (step 2 of the path) the run went to "small", and was expected to go to "big". It saw $.n = 5.',
    ]);
    expect((await run(flow, { input: { m: 5 } })).failures).toMatchObject([{ code: 'CASE_INVALID' }]);
  });
});

test('a chat case has a message, memory and conversation fields', async () => {
  const ask = {
    id: 'ask',
    type: 'llm',
    model: 'any',
    promptTemplate: '{{sys.message}}',
    memory: { turns: 5 },
    reply: true,
  };
  const flow = chain([{ id: 'greet', type: 'reply', message: 'Hi {{user}}, turn {{sys.turn}}' }, ask], {
    stateSchema: { user: { type: 'string', scope: 'conversation', required: true } },
  });
  const memory = [{ message: 'I am Ada', reply: 'Noted' }];
  const chat = { message: 'Who am I?', memory, fields: { user: 'Ada' } };

  const { reply, rehearsal } = await run(flow, { chat, mocks: { ask: { returns: { text: 'Ada.' } } } });

  expect(reply).toBe('Hi Ada, turn 2\n\nAda.');
  expect(rehearsal.steps[2].input).toEqual({ messages: [{ role: 'user', content: 'Who am I?' }], memory });
  expect(await messages(flow, { chat: { ...chat, fields: { user: 'Ada', usr: 'x' } } })).toEqual([
    '`chat.fields.usr` is no conversation field, or its value does not fit.',
  ]);
});

test('coverage lists conditions, intents, rejections, timeouts and error edges', async () => {
  const intents = [
    { name: 'refund', next: 'review' },
    { name: 'other', next: 'route' },
  ];
  const flow = chain(
    [
      { id: 'sort', type: 'intent', model: 'any', input: 'text', intents, errorNext: 'done', next: undefined },
      { id: 'review', type: 'human', dueInMs: 1, timeoutNext: 'done', rejectNext: 'done', next: 'done' },
      { id: 'route', type: 'condition', branches: [{ when: '$.n > 1', next: 'done' }], defaultNext: 'done' },
      end('done'),
    ],
    { stateSchema: { n: { type: 'number', default: 0 } } },
  );
  const sorted = (intent) => ({ returns: { intent } });

  const { passed, branches, uncovered } = await report(flow, [
    { name: 'No', mocks: { sort: sorted('refund'), review: { decides: { approved: false } } } },
    { name: 'Other', mocks: { sort: sorted('other') } },
  ]);

  expect(passed).toBe(true);
  expect(uncovered.map(({ nodeId, label }) => `${nodeId}: ${label}`).toSorted()).toEqual([
    'review: it goes on',
    'review: it is late',
    'route: $.n > 1',
    'sort: it fails',
  ]);
  expect(branches).toContainEqual({
    nodeId: 'sort',
    exit: 'intents/0/next',
    label: 'refund',
    next: ['review'],
    cases: ['No'],
  });
});

test('`exactOutput` by itself expects an empty output', async () => {
  expect(await messages(fetching(), { mocks: { fetch: gives(1) }, expect: { exactOutput: true } })).toEqual([
    '`output.got` is 1, and was not expected.',
  ]);
});

test('only the first of very many wrong names are told', async () => {
  const naming = (value) => Object.fromEntries(Array.from({ length: 500 }, (_, index) => [`node${index}`, value]));

  expect(await messages(fetching(), { mocks: naming(gives(1)) })).toHaveLength(20);
  expect(await messages(fetching(), { mocks: { fetch: gives(1) }, expect: { visits: naming(0) } })).toHaveLength(20);
});

test('cases stop at their limit of time', async () => {
  const flow = looping(call('fetch'));
  flow.nodes[1].times = 25_000;

  const { failures } = await run(flow, { mocks: { fetch: gives(1) } }, { limits: { casesMs: 1 } });

  expect(failures).toMatchObject([{ code: 'TIME_LIMIT' }]);
});

test.for([
  [{}, '`case.name` must be text.'],
  [{ name: 'It', expects: {} }, '`case.expects` is not a known key. Did you mean `expect`?'],
  [{ name: 'It', mocks: { a: { result: 1 } } }, '`case.mocks.a.result` is not a known key.'],
  [{ name: 'It', mocks: { a: [{ late: true, returns: 1 }] } }, '`case.mocks.a[0]` needs exactly one of returns,'],
  [{ name: 'It', mocks: { a: { child: { b: { fails: { status: 'x' } } } } } }, '`case.mocks.a.child.b.fails.status`'],
  [{ name: 'It', sys: { now: 'noon' } }, '`case.sys.now` must be a time'],
  [{ name: 'It', expect: { status: 'COMPLETED', error: {} } }, '`case.expect` cannot have an `error`'],
  [{ name: 'It', expect: { status: 'FAILED', output: {} } }, '`case.expect` cannot have an `output`'],
])('%j is no case', ([json, message]) => {
  expect(() => parseCase(json, 'case')).toThrow(message);
});
