import { expect, test } from 'vitest';
import { defaultLimits } from '../../../src/base/limits.js';
import { createResolver } from '../../../src/ir/values/resolver.js';
import { failureOf } from './evaluating.js';

const state = { name: 'Ada', count: 2, secret: 'hidden', sly: ['{{secret}}', '$.secret', { $expr: '$.secret' }] };
const resolverWith = (inputMapping) => createResolver(state, inputMapping, defaultLimits);

test('a value is read by one rule at every depth', () => {
  const source = {
    a: ['$.name', { b: 'Hi {{ name }}' }],
    c: { $expr: '$.count * 2' },
    d: { $literal: ['$.name'] },
    e: null,
  };
  expect(resolverWith().value(source)).toEqual({ a: ['Ada', { b: 'Hi Ada' }], c: 4, d: ['$.name'], e: null });
});

test('data that looks like a value stays data', () => {
  const resolver = resolverWith({ copy: '$.sly' });
  expect(resolver.inputs).toEqual({ copy: state.sly });
  expect(resolver.template('{{ copy[0] }} {{ copy[1] }}')).toBe('{{secret}} $.secret');
  expect(resolver.over(state.sly).value('$[2]')).toEqual({ $expr: '$.secret' });
});

test('templates see the inputs over the state, and paths the state alone', () => {
  const resolver = resolverWith({ name: 'Dr {{ name }}', again: '{{ name }}' });
  expect(resolver.value(['{{ name }}/{{ again }}/{{ count }}', '$.name', '$.again'])).toEqual([
    'Dr Ada/Ada/2',
    'Ada',
    null,
  ]);
});

test('inputs are resolved once, and only when something needs them', () => {
  expect(resolverWith({ broken: { $expr: '1 / 0' } }).template('{{ name }}')).toBe('Ada');
  const resolver = resolverWith({ list: ['$.name'] });
  expect(resolver.over(null).inputs).toBe(resolver.inputs);
});

test('over a result, paths start there and templates see its keys on top', () => {
  const resolver = resolverWith({ name: 'input', given: 1 }).over({ name: null, output: 5 });
  const mapping = {
    a: '$.output',
    b: '$.count',
    c: { $expr: '$.output + 1' },
    d: '{{name}}|{{given}}|{{count}}|{{output}}',
  };
  expect(resolver.mapping(mapping)).toEqual({ a: 5, b: null, c: 6, d: '|1|2|5' });
});

test('a mapping may name a field __proto__', () => {
  expect(JSON.stringify(resolverWith().mapping(JSON.parse('{"__proto__": "$.name"}')))).toBe('{"__proto__":"Ada"}');
});

test('text prints a value, and a template is never taken for a path', () => {
  const resolver = resolverWith();
  expect([resolver.text(['$.count']), resolver.text('$.none'), resolver.template('$.name')]).toEqual([
    '[2]',
    '',
    '$.name',
  ]);
});

test('a test tells what each path that it needed gave', () => {
  expect(resolverWith().test("$['count'] > 1 && $.none != null && $.name == 'Ada'")).toEqual({
    passed: false,
    values: { "$['count']": 2, '$.none': null },
  });
});

test.for(['$.count', '$.none', "'true'"])('the test %s fails for not giving a boolean', (expression) => {
  expect(failureOf(() => resolverWith().test(expression)).message).toContain('not true or false');
});
