import { expect } from 'vitest';
import { z } from 'zod';
import { defineNodeType, defineReducer, template } from '../src/index.js';
import { chain } from './support/flows.js';
import { testWith } from './support/weft.js';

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
