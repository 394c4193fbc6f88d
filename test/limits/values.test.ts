import { expect, test } from 'vitest';
import { defaultLimits, settingOf } from '../../src/base/limits.js';
import { createResolver } from '../../src/ir/values/resolver.js';
import { failureOf, resolve } from '../ir/values/evaluating.js';

const numbers = Array.from({ length: 100_000 }, (_, index) => index);
const state = {
  text: 'a'.repeat(1000),
  few: numbers.slice(0, 125),
  numbers,
  copy: [...numbers],
  empties: numbers.map(() => ({})),
  wide: Object.fromEntries(numbers.map((number) => [`k${number}`, 0])),
};
const times = (count: number, source: unknown) => Array(count).fill(source);
const listOf = (count: number, expression: string) => ({ $expr: `len([${times(count, expression).join(',')}])` });

function refusalOf(source: unknown, limits: object) {
  const { code, message } = failureOf(() => resolve(source, state, limits));
  return `${code} ${/WEFT_LIMIT_\w+/.exec(message)?.[0]}`;
}

test.for<[string, (count: number) => unknown]>([
  ['templates', (count) => times(count, '{{ text | upcase }}')],
  ['paths', (count) => times(count, '$.few[*]')],
  ['functions', (count) => listOf(count, 'upper($.text)')],
  ['joined texts', (count) => listOf(count, "$.text + '' + ''")],
  ['paths in an expression', (count) => listOf(count, '$.few[*]')],
])('what %s make counts towards one limit', ([, sourceOf]) => {
  expect(() => resolve(sourceOf(10), state, { evaluationBytes: 10_000 })).not.toThrow();
  expect(refusalOf(sourceOf(11), { evaluationBytes: 10_000 })).toBe('LIMIT_EXCEEDED WEFT_LIMIT_EVALUATION_BYTES');
});

test('the members of a mapping share that limit, and a field that is handed on as it is costs nothing', () => {
  const resolver = createResolver(state, undefined, { ...defaultLimits, evaluationBytes: 1500 });

  expect(resolver.mapping({ a: '$.text', b: '$.text', c: '{{text}}' })).toHaveProperty('c', state.text);
  expect(() => resolver.mapping({ a: '{{text}}', b: '{{text}}' })).toThrow('WEFT_LIMIT_EVALUATION_BYTES');
});

test.for<[string, string, unknown]>([
  ['many templates', 'evaluationMs', times(10_000, '{% for n in few %}{% for m in few %}{% endfor %}{% endfor %}')],
  ['many comparisons', 'evaluationMs', listOf(200, '$.numbers==$.copy')],
  ['a filter that compares long texts', 'valueBytes', '$.few[?$.text < $.text]'],
  ['one tag of many comparisons', 'templateMs', `{% if ${times(9000, 'numbers == copy').join(' or ')} %}{% endif %}`],
  ['a filter that reads a long key of each item', 'templateMs', `{{ numbers | map: '${'a.'.repeat(50_000)}' | size }}`],
  ['indented JSON', 'valueBytes', '{{ few | json: 10 | size }}'],
  ['a path that picks one text again and again', 'valueBytes', `$[${times(10, "'text'").join(',')}]`],
  ['a search for a large object', 'evaluationMs', { $expr: 'contains($.empties, $.wide)' }],
  ['a long range', 'valueBytes', '{% for n in (1..1000) %}{% endfor %}'],
])('%s: stopped by %s', ([, limit, source]) => {
  expect(refusalOf(source, { [limit]: limit === 'valueBytes' ? 500 : 10 })).toBe(`LIMIT_EXCEEDED ${settingOf(limit)}`);
});

test('a list that a template doubles is held to the size of a value', () => {
  const doubling = (count: number) =>
    `{% assign all = text | split: ',' %}{% for n in (1..${count}) %}{% assign all = all | concat: all %}{% endfor %}{{ all.size }}`;

  expect(resolve(doubling(3), state, { valueBytes: 10_000 })).toBe('8');
  expect(() => resolve(doubling(4), state, { valueBytes: 10_000 })).toThrow('larger than the limit of 10000 bytes');
});

test('a loop that gathers pages into one list measures each item once', () => {
  let reads = 0;
  const row = {
    get id() {
      return ++reads;
    },
  };
  const pages = Array.from({ length: 200 }, () => [{ row }]);
  const gather = '{% for page in pages %}{% assign all = all | concat: page %}{% endfor %}{{ all.size }}';

  expect(resolve(gather, { pages })).toBe('200');
  expect(reads).toBe(200);
});
