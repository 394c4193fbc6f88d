import { readFileSync, readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { z } from 'zod';
import { defaultLimits } from '../../src/base/limits.js';
import { configSchemaOf, irSchemaOf } from '../../src/ir/json-schema.js';
import { createLanguage } from '../../src/nodes/language.js';
import { defineNodeType } from '../../src/nodes/node-type.js';
import { chain } from '../support/flows.js';
import { root, runWeft } from '../support/process.js';

const { stdout } = await runWeft(['schema', '--plugin', 'examples/plugin/duplicates.mjs']);
const withPlugin = new Ajv2020().compile(JSON.parse(stdout));
const shipped = new Ajv2020().compile(createRequire(import.meta.url)('weft/ir.schema.json'));

const examples = readdirSync(join(root, 'examples'), { recursive: true })
  .filter((path) => /\.(json|ya?ml)$/.test(path))
  .map((path) => [path, parse(readFileSync(join(root, 'examples', path), 'utf8'))])
  .filter(([, document]) => document.nodes);

test.each(examples)('%s fits the schema', (path, ir) => {
  const validate = path.startsWith('plugin/') ? withPlugin : shipped;

  validate(ir);

  expect(validate.errors).toBeNull();
});

const inLoop = (node) => ({ id: 'each', type: 'loop', times: 2, body: { nodes: [node] } });
const withField = (field) => chain([], { stateSchema: { a: field } });

test.each([
  ['an unknown type', chain([{ id: 'a', type: 'lmm' }]), '/nodes/1/type'],
  ['a missing key', chain([{ id: 'a', type: 'tool' }]), '/nodes/1'],
  ['`next` on an end', chain([{ id: 'a', type: 'end', next: 'a' }]), '/nodes/1'],
  [
    'a wrong key in nested bodies',
    chain([inLoop(inLoop({ id: 'a', type: 'start', join: 'some' }))]),
    '/nodes/1/body/nodes/0/body/nodes/0/join',
  ],
  ['a wrong form', chain([{ id: 'a', type: 'human', form: { b: { type: 'text' } } }]), '/nodes/1/form/b/type'],
  [
    'a wrong inner field',
    withField({ type: 'array', items: { type: 'object', properties: { b: { type: 'text' } } } }),
    '/stateSchema/a/items/properties/b/type',
  ],
  ['an unknown reducer', withField({ type: 'number', reducer: 'max' }), '/stateSchema/a/reducer'],
])('the shipped schema refuses %s', (_, ir, path) => {
  expect(shipped(ir)).toBe(false);
  expect(shipped.errors[0].instancePath).toBe(path);
});

test('a config that refers to itself is followed, in the whole schema and in that of its type', () => {
  const tree = z.strictObject({ leaves: z.array(z.lazy(() => tree)) });
  const spec = defineNodeType({ type: 'tree', description: '', config: z.strictObject({ tree }), effect: 'none' });
  const language = createLanguage({ limits: defaultLimits, nodeTypes: [spec] });
  const whole = new Ajv2020().compile(irSchemaOf(language));
  const ajv = new Ajv2020({ keywords: ['x-weft'] });
  const own = new Map(
    [...language.nodeTypes].map(([type, each]) => [type, ajv.compile(configSchemaOf(each, language))]),
  );
  const nodes = [[], [1]].map((leaves) => ({ id: 'a', type: 'tree', tree: { leaves: [{ leaves }] } }));

  expect(nodes.map((node) => whole(chain([node])))).toEqual([true, false]);
  expect(nodes.map((node) => own.get('tree')(node))).toEqual([true, false]);
});
