import { expect, test } from 'vitest';
import { readField } from '../../src/console/forms/field.js';
import { schemaOfFields } from '../../src/console/forms/schema-of-fields.js';
import { completed, fitted } from '../../src/console/forms/values.js';
import { jsonSchemaOf } from '../../src/ir/input.js';

const kindsOf = (field) =>
  field.kind === 'object'
    ? Object.fromEntries(field.properties.map(([name, part]) => [name, kindsOf(part)]))
    : field.kind === 'list'
      ? [kindsOf(field.items)]
      : field.kind;

const fields = {
  urgent: { type: 'boolean', required: true },
  level: { type: 'string', enum: ['low', 'high'] },
  scans: { type: 'array', items: { type: 'file' } },
  pins: { type: 'array', items: { type: 'integer', sensitive: true } },
  card: { type: 'object', properties: { number: { type: 'string', sensitive: true }, holder: { type: 'string' } } },
  extra: { type: 'object' },
};

test.each([jsonSchemaOf, schemaOfFields])("a run's input and an approval's form get the same controls", (schemaOf) => {
  expect(kindsOf(readField(schemaOf(fields)))).toEqual({
    urgent: 'boolean',
    level: 'choice',
    scans: ['file'],
    pins: ['number'],
    card: { number: 'text', holder: 'text' },
    extra: 'json',
  });
});

test('references and nullable types are looked through, and what repeats itself or has several types is JSON', () => {
  const node = { properties: { name: { type: ['string', 'null'] }, next: { $ref: '#/$defs/node' } } };
  const properties = {
    first: { anyOf: [{ $ref: '#/$defs/node' }, { type: 'null' }] },
    either: { type: ['string', 'number'] },
    lost: { $ref: '#/nowhere' },
  };
  expect(kindsOf(readField({ $defs: { node }, properties }))).toEqual({
    first: { name: 'text', next: 'json' },
    either: 'json',
    lost: 'json',
  });
});

test('references that stand for a billion fields make a form of bounded size', () => {
  const level = (depth) => ({
    properties: { a: { $ref: `#/$defs/${depth + 1}` }, b: { $ref: `#/$defs/${depth + 1}` } },
  });
  const $defs = Array.from({ length: 30 }, (_, depth) => level(depth));
  expect(JSON.stringify(kindsOf(readField({ $defs, $ref: '#/$defs/0' }))).length).toBeLessThan(20_000);
});

test('only required fields are filled in, whatever their names', () => {
  const field = readField(jsonSchemaOf({ ...fields, ['__proto__']: { type: 'boolean', required: true } }));
  const whole = completed(field, {});
  expect(JSON.stringify(whole)).toBe('{"urgent":false,"__proto__":false}');
  expect(completed(field, whole)).toBe(whole);
});

test('what no longer fits is dropped, and sensitive parts are when asked', () => {
  const field = readField(jsonSchemaOf(fields));
  const value = { gone: 1, urgent: 'yes', level: 'medium', pins: [1], card: { number: '4242', holder: 'Ada' } };
  expect(fitted(field, value)).toEqual({ pins: [1], card: value.card });
  expect(fitted(field, value, 'sensitive')).toEqual({ card: { holder: 'Ada' } });
});
