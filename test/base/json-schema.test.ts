import { expect, test } from 'vitest';
import { compileSchema } from '../../src/base/json-schema.js';

test.for([
  { $schema: 'http://json-schema.org/draft-07/schema#', items: [{ type: 'number' }] },
  { $schema: 'https://json-schema.org/draft/2020-12/schema', prefixItems: [{ type: 'number' }] },
  { items: [{ type: 'number' }] },
  { prefixItems: [{ $ref: '#/$defs/n' }], $defs: { n: { type: 'number' } } },
])('either draft is understood: %j', (schema) => {
  const validate = compileSchema(schema);

  expect(validate([1])).toBeUndefined();
  expect(validate(['1'])?.message).toBe('/0 must be number');
});

test.for([
  [{ type: 'text' }, '/type'],
  [{ $ref: '#/$defs/missing' }, 'resolve'],
  [{ pattern: '(' }, 'missing closing'],
  [{ pattern: '(?=a)' }, '(?='],
  [{ $async: true }, '$async'],
  [{ $schema: 'http://json-schema.org/draft-04/schema#' }, 'draft 7'],
  ['{}', 'expected a JSON Schema'],
])('%j is refused', ([schema, cause]) => {
  expect(() => compileSchema(schema)).toThrow(cause);
});

test('a pattern that would backtrack for ever gives its answer', () => {
  const validate = compileSchema({ properties: { a: { pattern: '^(a+)+$' }, b: { pattern: '^[\\u4e00-\\u9fa5]+$' } } });

  expect(validate({ a: 'aaa', b: '风险' })).toBeUndefined();
  expect(validate({ a: `${'a'.repeat(5000)}!` })?.message).toContain('/a must match pattern');
});

test('references that multiply are given up on', () => {
  const levels = Array.from({ length: 50 }, (_, level) => {
    const next = { $ref: `#/$defs/${level + 1}` };
    return [level, { allOf: [next, next] }];
  });
  const validate = compileSchema({
    $ref: '#/$defs/0',
    $defs: { ...Object.fromEntries(levels), 50: { type: 'number' } },
  });

  expect(validate(1)?.message).toContain('could not be checked');
});

test('schemas with one $id stay apart, and inherited keys are not data', () => {
  const [first, second] = ['a', 'constructor'].map((key) => compileSchema({ $id: 'order', required: [key] }));

  expect(first({ a: 1 })).toBeUndefined();
  expect(second({ a: 1 })?.message).toContain('constructor');
});

test('every amount of whole cents is a multiple of 0.01, and no other is', () => {
  const validate = compileSchema({ items: { multipleOf: 0.01 } });

  expect(validate(Array.from({ length: 10_000 }, (_, cents) => cents / 100))).toBeUndefined();
  expect(validate([-19.99, 12_345_678_901.23, 'no number'])).toBeUndefined();
  expect(validate([19.99, 19.991])).toEqual({ pointer: '/1', message: '/1 must be multiple of 0.01' });
  expect(() => compileSchema({ multipleOf: 0 })).toThrow('/multipleOf must be > 0');
});

test('base64 is checked at any length that a value may have', () => {
  const validate = compileSchema({ format: 'byte' });

  expect(validate(Buffer.alloc(11_000_000).toString('base64'))).toBeUndefined();
  expect(validate('d2Vm\r\ndA==\n')).toBeUndefined();
  for (const text of ['d2VmdA', 'd2V=dA==', 'not base64!\n']) expect(validate(text)?.message).toContain('"byte"');
});
