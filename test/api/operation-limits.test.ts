import { buildSchema, getIntrospectionQuery, getNamedType, isLeafType, parse, validate } from 'graphql';
import { auditServer } from 'graphql-http';
import { describe, expect, onTestFinished } from 'vitest';
import { createOperationReader } from '../../src/api/limits/read-operation.js';
import { validateDocument } from '../../src/api/limits/validate-document.js';
import { createSchema } from '../../src/api/schema.js';
import { defaultLimits } from '../../src/base/limits.js';
import { echoFlow } from '../support/flows.js';
import { test } from '../support/weft.js';

const schema = createSchema();
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index)).join(' ');
const parents = (count) => `{ run(id: "a") { ${'parent { '.repeat(count)} id ${'}'.repeat(count)} } }`;
const pages = (outer, inner, head = '') =>
  `query ${head} { workspaces${outer} { nodes { runs${inner} { nodes { id } } } } }`;
const doubling = (levels, last) =>
  `{ ...f0 } ${times(levels, (n) => `fragment f${n} on Query { ...f${n + 1} ...f${n + 1} }`)}
   fragment f${levels} on Query { ${last} }`;

function everyField(type, levels) {
  return Object.values(type.getFields())
    .map(({ name, type: of, args }) => {
      if (isLeafType(getNamedType(of))) return name;
      return levels > 0 && args.length === 0 ? `${name} { ${everyField(getNamedType(of), levels - 1)} }` : '';
    })
    .join(' ');
}

const refused = [
  ['a long text', 'LENGTH', `{ __typename } # ${'x'.repeat(100_000)}`],
  ['many tokens', 'TOKENS', `{ run(id: [${'1 '.repeat(10_000)}]) { id } }`],
  ['one level too many', 'DEPTH', parents(19)],
  ['brackets that overflow the parser', 'DEPTH', `{ run(id: ${'['.repeat(9900)}`],
  ['one alias too many', 'ALIASES', `{ ${times(101, (n) => `a${n}: __typename`)} }`],
  ['aliases that fragments multiply', 'ALIASES', doubling(7, 'a: __typename')],
  ['fields that fragments multiply', 'COST', doubling(60, '__typename')],
  ['pages within pages', 'COST', pages('(first: 500)', '(first: 500)')],
  ['sizes in variables', 'COST', pages('(first: $n)', '(first: $n)', '($n: Int = 1)'), { n: 500 }],
  ["a variable's default", 'COST', pages('(first: $n)', '(first: $n)', '($n: Int = 500)')],
  ['default sizes', 'COST', '{ workspaces { nodes { runs { nodes { steps { nodes { id } } } } } } }'],
  [
    'many diffs',
    'COST',
    `{ ${times(100, (n) => `a${n}: workflowDiff(workflowId: 1, from: "", to: "") { breaking }`)} }`,
  ],
  ['the nodes of many runs', 'COST', '{ workspace(id: 1) { runs(first: 500) { nodes { nodes { nodeId } } } } }'],
  [
    'the passes of many runs',
    'COST',
    '{ workspace(id: 1) { runs(first: 500) { nodes { steps(first: 1) { nodes { passCount } } } } } }',
  ],
  [
    'searches in many runs',
    'COST',
    '{ workspace(id: 1) { runs(first: 500) { nodes { steps(first: 1, filter: {}) { nodes { id } } } } } }',
  ],
  ['many readings of an IR', 'COST', `{ ${times(10, (n) => `a${n}: workflowInputSchema(ir: {})`)} }`],
  ['a long alias in each row', 'COST', `{ workspaces(first: 500) { nodes { ${'a'.repeat(20_000)}: id } } }`],
  [
    'a negative size beside a large one',
    'COST',
    '{ a: workspaces(first: -999999) { nodes { id } } workspaces(first: 500) { nodes { runs(first: 500) { nodes { id } } } } }',
  ],
];

describe.for(['HTTP', 'a socket'])('over %s', (transport) => {
  const ask = (weft, query, variables = {}) =>
    transport === 'HTTP' ? weft.query(query, variables) : weft.subscribe(query, variables).take();

  test('an operation past a limit is refused, naming the setting', async ({ weft }) => {
    const answers = {};
    for (const [name, , query, variables] of refused) {
      answers[name] = await ask(weft, query, variables).catch(({ message }) =>
        message.replace(/^LIMIT_EXCEEDED: .*WEFT_LIMIT_OPERATION_(\w+).*/, '$1'),
      );
    }

    expect(answers).toEqual(Object.fromEntries(refused.map(([name, limit]) => [name, limit])));
  });

  test('introspection, a full page of steps and whatever is just within a limit are answered', async ({ weft }) => {
    const run = await (await weft.publish(echoFlow())).start();
    await run.output();
    const steps = `{ run(id: "${run.id}") { steps(first: 500) { nodes { ${everyField(schema.getType('Step'), 2)} } } } }`;

    for (const [query, variables] of [
      [getIntrospectionQuery({ specifiedByUrl: true, directiveIsRepeatable: true, inputValueDeprecation: true })],
      [steps],
      [parents(18)],
      [`{ ${times(100, (n) => `a${n}: __typename`)} }`],
      [pages('', '')],
      [pages('(first: $n)', '(first: 500)', '($n: Int = 500)'), { n: 5 }],
      [`{ ${'viewer { permissions } '.repeat(2400)} }`],
    ]) {
      await expect(ask(weft, query, variables)).resolves.toBeDefined();
    }
  });

  test('a fault tells only its request id, which the log has too', async ({ server, weft }) => {
    const { language } = server.services;
    onTestFinished(() => void (server.services.language = language));
    server.services.language = new Proxy(language, {
      get() {
        throw new Error('A secret of the server');
      },
    });
    const query = '{ nodeTypes { type } }';

    const { errors } = await (transport === 'HTTP' ? weft.request(query) : firstResult(weft, query));

    const { requestId } = errors[0].extensions;
    expect(errors).toMatchObject([{ message: 'Internal server error' }]);
    expect(errors[0].extensions).toEqual({ code: 'INTERNAL_SERVER_ERROR', requestId: expect.stringMatching(/^req_/) });
    expect(server.logs.filter((line) => line.includes(requestId)).map((line) => JSON.parse(line))).toMatchObject([
      { requestId, tenantId: weft.tenantId, err: { message: 'A secret of the server' } },
    ]);
  });
});

async function firstResult(weft, query) {
  return (await weft.subscribe(query).results.next()).value;
}

test('the cost follows from the schema, whatever its fields are called', () => {
  const other = buildSchema(`
    type Query { shelves(first: Int = 7): Shelves, latest(first: Int): [Book] }
    type Shelves { items: [Shelf], count: Int }
    type Shelf { books: [Book] }
    type Book { title: String }`);
  const read = createOperationReader(other, { ...defaultLimits, operationCost: 1 });
  const costOf = (query) => Number(/costs (\d+)/.exec(read({ query }).errors[0].message)[1]);

  expect(costOf('{ shelves { count items { books { title } } } }')).toBe(51 + 1 + 7 * (1 + 10 * 2));
  expect(costOf('{ shelves(first: null) { items { __typename } } }')).toBe(51 + 100 * 2);
  expect(costOf('{ latest(first: 3) { ... on Book { title } } }')).toBe(50 + 3 * 2);
});

test('merging repeated fields hides no conflict, and makes none up', () => {
  const verdicts = [
    '{ run(id: "a") { id } run(id: "b") { id } }',
    '{ run(id: "a") { x: id } run(id: "a") { x: status } }',
    '{ ... { x: __typename } ... { x: viewer { permissions } } }',
    '{ run(id: "a") { ...f } run(id: "a") { x: id } } fragment f on Run { x: status }',
    '{ run(id: "a") { id } run(id: "a") { nothing } }',
    '{ run(id: "a") { id } ... on Query { run(id: "a") { status } } run(id: "a") { id } }',
  ].map((query) => [validate, validateDocument].map((check) => check(schema, parse(query)).length > 0));

  expect(verdicts).toEqual([...Array(5).fill([true, true]), [false, false]]);
});

test('a subscription over HTTP is refused as such', async ({ weft }) => {
  await expect(weft.query('subscription { runEvents(runId: "a") { type } }')).rejects.toThrow(/needs a graphql-ws/);
});

test('every MUST and SHOULD of the GraphQL over HTTP audit holds', async ({ server }) => {
  const results = await auditServer({ url: `${server.url}/graphql` });
  const required = results.filter(({ name }) => /^(MUST|SHOULD)/.test(name));

  expect(required.length).toBeGreaterThan(30);
  expect(required.filter(({ status }) => status !== 'ok').map(({ name, reason }) => `${name}: ${reason}`)).toEqual([]);
});
