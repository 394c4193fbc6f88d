import fc from 'fast-check';
import { expect, test } from 'vitest';
import { StepError } from '../../../src/base/errors.js';
import { defaultLimits as limits } from '../../../src/base/limits.js';
import { analyseValue } from '../../../src/ir/values/analyse.js';
import { functions } from '../../../src/ir/values/functions.js';
import { liquid } from '../../../src/ir/values/liquid.js';
import { checkValueType } from '../../../src/ir/values/typing.js';
import { INTERNAL_ERROR, cases } from '../../limits/damage.js';
import { resolve } from './evaluating.js';

const state = {
  a: 2,
  b: '3',
  c: [1, { a: 'x' }, null],
  d: { a: true, toString: 1 },
  e: '2030-01-31',
  f: '%E0\ud800',
  g: 1e300,
  k: 'a',
  size: 9,
};
const root = { a: { type: 'number' }, b: { type: 'string' }, c: { type: 'array' }, d: { type: 'object' } };

const oneOf = (words) => fc.constantFrom(...words.split(' '));
const joined = (...parts) =>
  fc.tuple(...parts.map((part) => (typeof part === 'string' ? fc.constant(part) : part))).map((all) => all.join(''));
const soup = (words) =>
  fc
    .array(
      fc.oneof({ weight: 9, arbitrary: oneOf(words) }, fc.constant(' '), fc.string({ unit: 'binary', maxLength: 1 })),
    )
    .map((all) => all.join(''));

const functionOf = (count: number) =>
  fc.constantFrom(
    ...Object.entries(functions).flatMap(([name, { takes, arity = [takes.length, takes.length] }]) =>
      count >= arity[0] && count <= arity[1] ? name : [],
    ),
  );
const LEAVES = "$ $.a $.b $.c $.d $.e $.f $.g $.z $.c[*] $..a $.c[?@<$.a] $.d.a 0 -1 0.1 1e15 1e-300 'x' '' true null";
const OPERATORS = '== != < >= && || + - * / %';

const { expression } = fc.letrec((tie) => ({
  expression: fc.oneof(
    { maxDepth: 3 },
    oneOf(LEAVES),
    joined('(', tie('expression'), oneOf(OPERATORS), tie('expression'), ')'),
    joined(functionOf(1), '(', tie('expression'), ')'),
    joined(functionOf(2), '(', tie('expression'), ',', tie('expression'), ')'),
    joined(oneOf('! -'), tie('expression')),
    joined('[', tie('expression'), '?', tie('expression'), ':', tie('expression'), ']'),
  ),
}));

const variable = oneOf("a b c d e f g -1 z size [k] c[a] c.first d.a forloop 'x' 1 nil empty (1..a)");
const filter = fc.constantFrom(...Object.keys(liquid.filters));
const { template } = fc.letrec((tie) => ({
  template: fc.oneof(
    { maxDepth: 3 },
    joined('{{ ', variable, ' }}'),
    joined('{{ ', variable, ' | ', filter, ': ', variable, ' }}'),
    joined('{{ ', variable, ' | ', filter, ' | ', filter, ': ', variable, ', ', variable, ' }}'),
    joined('{% ', oneOf('echo cycle increment decrement'), ' ', variable, ' %}'),
    joined('{% case ', variable, ' %}{% when ', variable, ' %}', tie('template'), '{% endcase %}'),
    joined('{% capture a %}', tie('template'), '{% endcapture %}{{ a }}'),
    joined('{% assign ', oneOf('a b z'), ' = ', variable, ' %}', tie('template')),
    joined(
      '{% if ',
      variable,
      ' ',
      oneOf('> == contains and'),
      ' ',
      variable,
      ' %}',
      tie('template'),
      '{% else %}',
      tie('template'),
      '{% endif %}',
    ),
    joined('{% for b in ', variable, ' %}', tie('template'), '{% endfor %}', tie('template')),
  ),
}));

const sources = {
  'well-formed expressions': expression.map(($expr) => ({ $expr })),
  'scrambled expressions': soup(`${LEAVES} ${OPERATORS} len max ( ) [ ] , ? : ! . ' " \\ = ＝ “`).map(($expr) => ({
    $expr,
  })),
  'scrambled paths': joined(
    '$',
    oneOf('. .c[ .c[?'),
    soup("a * . .. [ ] ] ? @ @.a $.a ( ) ! == && , : -1 'a' \\u length( match("),
  ),
  'well-formed templates': template,
  'scrambled templates': joined(
    oneOf('{{ {%'),
    soup("{{ }} }} {% %} %} if endif for in assign = a c | : , [ ] ( .. ) . ' not plus"),
  ),
};

function outcomeOf(source, fields) {
  try {
    return { value: resolve(source, fields) };
  } catch (error) {
    if (!(error instanceof StepError && error.options.hint) || INTERNAL_ERROR.test(error.message)) throw error;
    return { code: error.code };
  }
}

test.for(Object.keys(sources))(
  '%s give JSON or a proper error, from only the fields that they are said to read',
  (kind) => {
    let evaluated = 0;
    const property = fc.property(sources[kind], (source) => {
      const { reads, problems } = analyseValue(source, limits);
      const outcome = outcomeOf(source, state);
      if ('value' in outcome) evaluated++;
      expect(JSON.parse(JSON.stringify(outcome))).toStrictEqual(outcome);
      expect(problems.map(({ code }) => code)).toEqual(outcome.code?.endsWith('_INVALID') ? [outcome.code] : []);

      const read = Object.entries(state).filter(([name]) =>
        reads.some(({ field }) => field === null || field === name),
      );
      expect(outcomeOf(source, Object.fromEntries(read))).toEqual(outcome);
      for (const { code } of checkValueType(source, root, root.a, limits)) expect(code).toBe('TYPE_MISMATCH');
    });
    const options = cases(1500);
    fc.assert(property, options);
    expect(evaluated / options.numRuns).toBeGreaterThan(kind.startsWith('well-formed') ? 0.2 : 0.003);
  },
);
