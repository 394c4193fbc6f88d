import { expect, test } from 'vitest';
import { end, exported, imported, outputOf, start, template, variable } from './exports.js';

const variables = [
  variable('name', 'string', 'Ada Lovelace'),
  variable('blank', 'string', ''),
  variable('n', 'number', 7),
  variable('zero', 'number', 0),
  variable('tags', 'array[string]', ['b', 'A', 'c']),
  variable('nothing', 'array[string]', []),
  variable('ok', 'boolean', true),
  variable('rows', 'array[object]', [
    { id: 1, t: 'x' },
    { id: 2, t: 'y' },
  ]),
  variable('doc', 'object', { size: 'L', a: { b: [1, 2] }, first: 'f' }),
];

function rendering(source: string) {
  const names = Object.fromEntries(variables.map(({ name }) => [name, `env.${name}`]));
  const nodes = [start(), template('t', source, names), end({ text: 't.output' })];
  return exported(nodes, undefined, { environment_variables: variables });
}

// The texts are those that Jinja 3.1 renders.
test.for([
  ['Hi {{ name }}!\n', 'Hi Ada Lovelace!'],
  [
    '{{ name | upper }} {{ name|lower|replace("a", "\'") }} {{ name | length }} {{ doc.a | length }}',
    "ADA LOVELACE 'd' lovel'ce 12 1",
  ],
  ['a  {%- if ok -%}  b  {%- endif %} c {{- n -}} \n d', 'ab c7d'],
  ['{% raw %}{{ kept }} {% too %}{% endraw %}{# {{ gone }} #}', '{{ kept }} {% too %}'],
  ['{"a":{"b":{{ n }}}} {{ \'{{\' }} {{ "}}" }}{% set s = "%}" %}{{ s }}', '{"a":{"b":7}} {{ }}%}'],
  ['$.{{ n }}', '$.7'],
  ['{% if blank or zero or nothing or missing %}yes{% else %}no{% endif %}', 'no'],
  ['{% if not blank and (zero or n > 5) %}yes{% endif %}{% if zero and ok or ok %}!{% endif %}', 'yes!'],
  ['{% if n == 1 %}a{% elif name | length > 5 %}b{% else %}c{% endif %}', 'b'],
  ['{% if zero and n / zero > 1 %}a{% else %}safe{% endif %}', 'safe'],
  ["{{ blank or 'other' }} {{ name and n }} {{ 'a' if zero else 'b' }}{{ 'c' if nothing }}", 'other 7 b'],
  ["{{ blank | default('x') }}/{{ blank | default('x', true) }}/{{ missing | d('y') }}", '/x/y'],
  [
    "{{ n + 1 }} {{ (n - 1) * 2 }} {{ n // 2 }} {{ n % 4 }} {{ n / 2 }} {{ -n }} {{ name + '!' ~ n }} {{ '-' * 3 }}",
    '8 12 3 3 3.5 -7 Ada Lovelace!7 ---',
  ],
  ['{{ ok }} {{ n > 9 }} {{ not ok }}', 'True False False'],
  [
    "{{ 'A' in tags }} {{ 'Love' in name }} {{ 'a' in doc }} {{ 'z' not in doc.a }} {{ n in [1, 7] }}",
    'True True True True True',
  ],
  [
    '{{ missing is defined }} {{ n is odd }} {{ name is string }} {{ doc.a is mapping }} {{ n is not number }}',
    'False True True True False',
  ],
  [
    '{{ name[0] }} {{ name[:3] }} {{ name[-3:] }} {{ name[1:-1] }} {{ tags[-1] }} {{ tags[1:] | join }} {{ name[n:] }}',
    'A Ada ace da Lovelac c Ac elace',
  ],
  ["{{ doc.size }} {{ doc.first }} {{ doc['a'].b[1] }} {{ rows.0.t }} {{ doc.get('q', 'none') }}", 'L f 2 x none'],
  [
    "{{ tags | join('\\n') }} {{ ', '.join(tags) }} {{ rows | map(attribute='t') | join('+') }} {{ rows | sum(attribute='id') }}",
    'b\nA\nc b, A, c x+y 3',
  ],
  [
    "{{ tags | sort | join }} {{ tags | sort(reverse=true) | first }} {{ tags | reverse | list | last }} {{ (tags + ['d']) | length }}",
    'Abc c b 4',
  ],
  [
    "{{ name.split(' ')[1] }} {{ name.split() | length }} {{ name.startswith('Ada') }} {{ name.endswith('x') }} {{ ' a '.strip() }}",
    'Lovelace 2 True False a',
  ],
  ['{% for t in tags %}{{ loop.index }}:{{ t }}{% if not loop.last %}, {% endif %}{% endfor %}', '1:b, 2:A, 3:c'],
  ['{% for t in nothing %}x{% else %}empty{% endfor %}{% for r in rows if r.id > 1 %}{{ r.t }}{% endfor %}', 'emptyy'],
  [
    '{% for k, v in rows[0].items() %}{{ k }}={{ v }};{% endfor %}{% for k in doc %}{{ k }} {% endfor %}',
    'id=1;t=x;size a first ',
  ],
  [
    '{% for i in range(3) %}{% for j in range(1, i + 1) %}{{ j }}{% endfor %}{{ loop.index0 }};{% endfor %}',
    '0;11;122;',
  ],
  ['{% set total = 0 %}{% for r in rows %}{% set total = total + r.id %}{{ total }}{% endfor %}{{ total }}', '120'],
  [
    '{% set ns = namespace(total=0) %}{% for r in rows %}{% set ns.total = ns.total + r.id %}{% endfor %}{{ ns.total }}',
    '3',
  ],
  ["{% if zero %}{% set name = 'x' %}{% endif %}{{ name }}{% set n = n + 1 %}{{ n }}", 'Ada Lovelace8'],
  [
    '{% set block %}[{{ n }}]{% endset %}{{ block }}{% for name in tags %}{{ name }}{% endfor %}{{ name }}',
    '[7]bAcAda Lovelace',
  ],
  [
    "{{ doc.a.b | first }} {{ '42' | int + 1 }} {{ 2.346 | round(2) }} {{ name | tojson }} {{ 'a b/c' | urlencode }}",
    '1 43 2.35 "Ada Lovelace" a%20b/c',
  ],
  ["{% for c in 'ab' %}[{{ c }}]{% endfor %}", '[a][b]'],
])('%j renders as in Jinja', async ([source, text]) => {
  expect(await outputOf(rendering(source))).toEqual({ text });
});

test.for([
  ['{% macro m() %}{% endmacro %}', 'the tag `macro`'],
  ["{{ '%s' | format(n) }}", 'the filter `format`'],
  ['{{ name.zfill(3) }}', 'the method `zfill`'],
  ["{{ name | replace('a', 'b', 1) }}", 'with those arguments'],
  ["{{ tags | map('upper') | join }}", 'with those arguments'],
  ['{{ doc.x + doc.y }}', 'may be no numbers'],
  ['{{ n ** 2 }}', 'n ** 2'],
  ['{% if n %}', '`endif` is missing'],
  ['{{ name', 'is missing'],
  [`{{ ${'('.repeat(5000)} }}`, 'more than 400 words'],
  ['{% if n %}'.repeat(500), 'levels of tags'],
  ['{{ n }}'.repeat(5000), 'more than 2000 tags'],
])('template %# is kept with its source and a reason', ([source, reason]) => {
  const { errors, find } = imported(rendering(source));

  expect(errors).toMatchObject([{ code: 'IMPORT_UNSUPPORTED', nodeId: 't', message: expect.stringContaining(reason) }]);
  expect(find('t').source.template).toBe(source);
});

test('a known difference from Jinja is reported, and a plain template is not', () => {
  expect(imported(rendering('{{ tags }}')).notices).toMatchObject([{ code: 'IMPORT_CHANGED', path: '/nodes/1' }]);
  expect(imported(rendering('{{ tags | join }}')).notices).toEqual([]);
});
