import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test as plainTest } from 'vitest';
import { z } from 'zod';
import * as library from '../src/index.js';
import { kit } from '../src/nodes/plugins/kit.js';
import { createClient } from './support/client.js';
import { createTestDatabase } from './support/database.js';
import { chain } from './support/flows.js';
import { testWith } from './support/weft.js';

const { createWeft, defineNodeType, defineReducer, template } = library;

const shout = defineNodeType({
  type: 'shout',
  description: 'Writes a text in capitals.',
  config: z.strictObject({ text: template() }),
  result: { text: { type: 'string' } },
  effect: 'none',
  execute: ({ config, resolve }) => ({ text: resolve.template(config.text).toUpperCase() }),
});

const count = defineReducer({ name: 'count', reduce: (current) => Number(current) + 1 });

const test = testWith({ nodeTypes: [shout], reducers: [count] });

test("the library's exports are enough to add a node type and a reducer", async ({ weft }) => {
  const outputMapping = { said: '$.text', shouts: '$.text' };
  const flow = chain(
    [
      { id: 'once', type: 'shout', text: 'hello', outputMapping },
      { id: 'again', type: 'shout', text: '{{said}} there', outputMapping },
      { id: 'done', type: 'end' },
    ],
    { stateSchema: { shouts: { type: 'any', reducer: 'count' } } },
  );

  const workflow = await weft.publish(flow);

  expect(await workflow.start().output()).toEqual({ said: 'HELLO THERE', shouts: 2 });
});

plainTest('the library exports these names and no others, each of which is a promise', () => {
  const values = `StepError assignments capability createWeft defineNodeType defineReducer defineTool fieldNames mapping
    predicate targets template value z`.split(/\s+/);
  const types = 'CodeTool Extension Json JsonObject Kit Limits NodeType Plugin Reducer Weft WeftOptions'.split(' ');
  const source = readFileSync(new URL('../src/index.ts', import.meta.url), 'utf8');
  const written = [...source.matchAll(/^export (?:type )?(.*?) from /gms)].flatMap(([, list]) =>
    list.match(/\b(?!type\b)\w+|\*/g),
  );

  expect(new Set(Object.keys(library))).toEqual(new Set(values));
  expect(new Set(written)).toEqual(new Set([...values, ...types]));
  expect(library).toMatchObject(kit);
});

const secretKey = 'a secret key of more than 32 characters';

plainTest('createWeft gives a Weft that takes its options and shows none of its insides', async () => {
  const { location, drop } = await createTestDatabase();
  onTestFinished(drop);
  const weft = await createWeft({
    database: location,
    secretKey,
    operatorKey: 'operator',
    limits: { operationLength: 100, operationDepth: undefined },
    logLevel: 'silent',
  });
  onTestFinished(() => weft.close());

  const operator = createClient({ url: await weft.listen({ host: '127.0.0.1', port: 0 }) }, 'operator');

  expect(Object.keys(weft)).toEqual(['listen', 'work', 'close']);
  expect(await operator.query('{ tenants { nodes { id } } }')).toEqual({ tenants: { nodes: [] } });
  await expect(operator.query(`{ __typename ${' '.repeat(100)} }`)).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
});

plainTest.each([
  [{ clock: {} }, /Unrecognized key: "clock"/],
  [{ secretKey: 'hunter2' }, /32 characters or more\s+→ at secretKey/],
  [{ secretKey: undefined }, /at secretKey/],
  [{ operatorKey: '' }, /at operatorKey/],
  [{ database: 'postgres://weft:hunter2@localhost' }, /must be \{ url \}.*\s+→ at database/],
  [{ database: { url: undefined } }, /at database/],
  [{ limits: { runStep: 5 } }, /"runStep"\s+→ at limits/],
  [{ limits: { runSteps: 0 } }, /at limits.runSteps/],
])('createWeft refuses %j by name, and repeats no value', async (wrong, message) => {
  const error = await createWeft({ database: { memory: true }, secretKey, ...wrong }).catch((thrown) => thrown);

  expect(error.message).toMatch(message);
  expect(error.message).not.toContain('hunter2');
});
