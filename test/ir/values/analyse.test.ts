import { expect, test } from 'vitest';
import { defaultLimits as limits } from '../../../src/base/limits.js';
import { analyseExpression, analyseTemplate, analyseValue } from '../../../src/ir/values/analyse.js';
import { nested } from './evaluating.js';

/** Such as `order.total?`, where `?` marks a guarded read and `*` one of every field. */
function summarise({ reads, problems }) {
  expect(problems).toEqual([]);
  return reads.map(({ field, keys, guarded }) => [field ?? '*', ...keys].join('.') + (guarded ? '?' : '')).join(' ');
}

test.for([
  ['$.order.items[0].price', 'order.items.0.price'],
  ['$.order.items[*].price', 'order.items'],
  ["$['a','b'].c", 'a.c b.c'],
  ['$', '*'],
  ['$.*', '*'],
  ['$..price', '*'],
  ['$[?@.a]', '*'],
  ['$.a[?@.b[?length($.c) > 1] && !$.d[?@ == $.e]]', 'a c d e'],
  ['coalesce($.a, $.b) + $.a', 'a? b a'],
  ['isEmpty(trim($.a)) ? $.b : $.a', 'a? b a?'],
  ['null != $.a && $.a.b > -$.c', 'a? a.b? c'],
  ["contains([$.a], '$.b')", 'a'],
])('the expression %s reads %s', ([source, expected]) => {
  expect(summarise(analyseExpression(source, limits))).toBe(expected);
});

test.for([
  ['{{ order.items[0].price }} {{ list.size }}', 'order.items.0.price list'],
  ['{{ a[b.c].d }}', 'b.c a'],
  ['{{ [name] }}', 'name *'],
  ['{{ a | default: b | append: c }}', 'a? b c'],
  ['{% if a %}{{ a.b }}{{ c }}{% elsif d %}{% endif %}{{ a }}', 'a? d? a.b? c a'],
  ['{% for x in list limit: n %}{{ x }}{{ forloop.index }}{% endfor %}{{ x }}', 'list n x'],
  ['{% for i in (a..b) offset: continue %}{% endfor %}', 'a b'],
  ['{% assign a = a | plus: b %}{{ a }}{% capture c %}{{ c }}{% endcapture %}{{ c }}', 'a b c'],
  ['{% raw %}{{ a }}{% endraw %}{% comment %}{{ b }}{% endcomment %}', ''],
  ['$.a', ''],
])('the template %s reads %s', ([source, expected]) => {
  expect(summarise(analyseTemplate(source, limits))).toBe(expected);
});

test('every problem and read of a value is found, each at its place', () => {
  const source = {
    good: ['$.a', '{{ b }}', { $literal: '$.[' }],
    bad: ['$.[', '{{ b', { $expr: '1 +' }, { $expr: 1 }, { $expr: '1', other: 2 }],
  };
  const { reads, problems } = analyseValue(source, limits);
  expect(reads).toMatchObject([
    { at: ['good', 0], by: 'path', field: 'a' },
    { at: ['good', 1], by: 'template', field: 'b' },
  ]);
  expect(problems.map(({ at, code }) => `${at.join('/')} ${code}`)).toEqual([
    'bad/0 PATH_INVALID',
    'bad/1 TEMPLATE_INVALID',
    'bad/2/$expr EXPRESSION_INVALID',
    'bad/3 EXPRESSION_INVALID',
    'bad/4 EXPRESSION_INVALID',
  ]);
});

test('a bottomless value is a problem and not a crash', () => {
  expect(analyseValue(nested(50_000), limits).problems).toHaveLength(1);
});
