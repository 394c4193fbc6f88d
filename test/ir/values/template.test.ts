import { expect, onTestFinished, test, vi } from 'vitest';
import { failureOf, resolve } from './evaluating.js';

const state = {
  name: 'Ada',
  key: 'name',
  none: null,
  no: false,
  order: { id: 1, lines: [{ price: 0.1 }, { price: 0.2 }] },
  风险等级: '高',
  '金额（元）': 5,
  'order id': 'A-1',
  sly: '{{ name }} {% if',
  odd: '"quoted" \\ \n \0 <b>',
};

test.for([
  ['{{ order.lines }}', '[{"price":0.1},{"price":0.2}]'],
  ['[{{ none }}{{ missing.deeper }}]{{ no }}', '[]false'],
  ['{{风险等级}}，“{{ 金额（元） }}”', '高，“5”'],
  ["{{ ['order id'] }} {{ [key] }}", 'A-1 Ada'],
  ['{{ sly }}', state.sly],
  ['{% capture copy %}{{ sly }}{% endcapture %}{{ copy }}', state.sly],
  ['{{ odd }}', state.odd],
  ['{{ name }}: answer as {"score": 1} or {"a": {"b": 1}}', 'Ada: answer as {"score": 1} or {"a": {"b": 1}}'],
  ['[{{ constructor }}{{ order.constructor }}{{ name.__proto__ }}{{ size }}{{ first }}]', '[]'],
  ['{{ order.lines.size }} {{ order.lines.last.price }}', '2 0.2'],
  ['{{ order | truncate: 10 }} {{ name | append: order.lines[0] }}', '{"id":1... Ada{"price":0.1}'],
  ["{{ order.lines | join: ';' }}", '{"price":0.1};{"price":0.2}'],
  ["{{ 0.1 | plus: 0.2 }} {{ none | plus: 1 }} {{ order.lines | sum: 'price' }}", '0.3 1 0.3'],
  ["{{ '2030-01-31T23:30' | date: '%d %H:%M %z' }}", '31 23:30 +0000'],
  ['{% for line in order.lines %}{{ forloop.index }}={{ line.price }} {% endfor %}', '1=0.1 2=0.2 '],
  ['{% if not no and name contains "A" %}{% echo order.lines[0] %}{% endif %}', '{"price":0.1}'],
])('%j gives %j', ([template, expected]) => {
  expect(resolve(template, state)).toBe(expected);
});

test.for(['size', 'first', 'last', 'constructor', '__proto__', 'toString', 'toLiquid', 'then'])(
  'a field called %s prints its value',
  (name) => {
    const fields = Object.fromEntries([[name, 'mine']]);
    expect(resolve(`{{ ${name} }} {{ inner.${name} }}`, { ...fields, inner: fields })).toBe('mine mine');
  },
);

test.for([
  ['March 5, 2030', '2030-03-05 00:00'],
  ['05-Mar-2030', '2030-03-05 00:00'],
  ['2030/03/05 10:00', '2030-03-05 10:00'],
  ['Tue, 05 Mar 2030 10:00:00 GMT', '2030-03-05 10:00'],
  ['Tue, 05 Mar 2030 10:00:00 -0500', '2030-03-05 15:00'],
  ['March 5, 2030 10:00 PM EST', '2030-03-06 03:00'],
  ['2030-03-05 10:00:00.5+02', '2030-03-05 08:00'],
  ['1700000000', '2023-11-14 22:13'],
  ['2030-02-30', '2030-02-30'],
  ['order 12', 'order 12'],
  ['March 5', 'March 5'],
])('the date filter gives for %j, on a worker in any zone, %j', ([written, expected]) => {
  vi.stubEnv('TZ', 'Asia/Tokyo');
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(new Date(0).getHours()).toBe(9);
  expect(resolve("{{ written | date: '%F %R' }}", { written })).toBe(expected);
});

test('rendering leaves the state as it was', () => {
  const fields = { count: 1, key: 'count' };
  resolve('{{ [key] }}{% increment count %}{% assign key = 2 %}', fields);
  expect(fields).toEqual({ count: 1, key: 'count' });
});

test.for([
  ['你好，{{ name', 'not closed, line 1'],
  ['\n{% if name %}', 'not closed, line 2'],
  ['{{ name | upcas }}', 'Did you mean upcase?'],
  ['{{ $.name }}', 'without $'],
  ['{{ order id }}', "['order id']"],
  ['{% if name == %}{% endif %}', 'one value'],
  ['{% if name && no %}{% endif %}', 'joins tests with and'],
  ['{{"score": 1}}', '{% raw %}'],
  ['{{ name｜upcase }}', '｜ (U+FF5C) in place of |'],
  ['{{ name | default: “x” }}', '“ (U+201C) in place of "'],
  ["{% include 'package.json' %}", '"include" not found'],
  ["{% render 'package.json' %}", '"render" not found'],
  ["{% layout 'package.json' %}", '"layout" not found'],
  ["{{ order.lines | where_exp: 'line', sly }}", 'undefined filter'],
])('%j is refused: %s', ([template, advice]) => {
  const { code, message, options } = failureOf(() => resolve(template, state));
  expect(code).toBe('TEMPLATE_INVALID');
  expect(`${message} ${options.hint}`).toContain(advice);
});

test.for([300, 9000])('tags nested %i deep are refused', (depth) => {
  const template = '{% if a %}'.repeat(depth) + '{% endif %}'.repeat(depth);
  expect(failureOf(() => resolve(template)).message).toContain('nested');
});

test('a filter that cannot work names its place', () => {
  expect(failureOf(() => resolve('Share: {{ 1 | divided_by: none }}', state))).toMatchObject({
    code: 'TEMPLATE_FAILED',
    message: 'The template failed at {{ 1 | divided_by: none }}: it divides by zero.',
  });
});

test.for([
  '{% for i in (1..99999999999) %}{% endfor %}',
  '{% for i in (1..99) %}{% assign name = name | append: name %}{% endfor %}',
  '{% for i in (1..99) %}{% capture name %}{{ name }}{{ name }}{% endcapture %}{% endfor %}',
  '{% for i in (1..9000) %}a line of plain text{% endfor %}',
  '{% assign l = (1..9000) %}{% for i in l %}{% for j in l %}{% for k in l %}{% endfor %}{% endfor %}{% endfor %}',
])('%s is stopped', (template) => {
  expect(failureOf(() => resolve(template, state, { valueBytes: 100_000 })).code).toBe('LIMIT_EXCEEDED');
});
