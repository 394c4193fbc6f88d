import type { z } from 'zod';
import { createNamer } from '../names.js';
import type { namedSelectors } from '../shapes.js';
import type { Step } from '../step.js';
import { LIQUID_WORDS, liquidOf, verbatim } from '../values/syntax.js';
import { ANY, NUMBER, TEXT, listOf } from '../values/types.js';
import type { Expression } from './expression.js';
import { type Loop, type Statement, parseJinja } from './statements.js';
import { type Term, type Writer, apart, isTest, operand, pipe, plain } from './terms.js';
import { cannotSay } from './tokens.js';
import { termOf, testOf } from './values.js';

/** A Liquid template over the state that gives what the Jinja template gives over its variables. */
export function liquidFromJinja(step: Step, template: string, variables: z.output<typeof namedSelectors>): string {
  if (template.length > step.draft.limits.templateLength) throw cannotSay('more text than a template may have');
  const inputs = variables.map(({ variable, value_selector: selector }) => ({
    name: variable,
    source: step.read(selector),
  }));
  const writer: Writer = {
    names: new Map(inputs.map(({ name, source }) => [name, plain(liquidOf(source), source?.type ?? ANY)])),
    tags: [],
    // A variable of the template would hide a field of the same name.
    claim: createNamer([...LIQUID_WORDS, ...inputs.flatMap(({ source }) => source?.keys[0] ?? [])]),
    differs: (what) => step.warn(`Its template is now Liquid, in which ${what}.`, 'Check what reads its text.'),
    inLoop: false,
  };
  return scoped(writer, parseJinja(template));
}

/** What a Jinja block sets is gone at its end, and what Liquid assigns is not. So each block gets its own variables. */
function scoped(outer: Writer, body: Statement[]): string {
  const writer = { ...outer, names: new Map(outer.names) };
  const opening = [...new Set(namesSetIn(body))].map((name) => {
    const before = outer.names.get(name);
    const own = plain(outer.claim(name), before?.type ?? ANY);
    writer.names.set(name, own);
    const isSetFirst = !before && body.some((each) => 'name' in each && each.name === name) && !outer.inLoop;
    return isSetFirst ? '' : `{% assign ${own.code} = ${before?.code ?? 'nil'} %}`;
  });
  return opening.join('') + written(writer, body);
}

function namesSetIn(body: Statement[]): string[] {
  return body.flatMap((statement) => {
    if (statement.kind === 'if') return namesSetIn([...statement.body, ...statement.otherwise]);
    return 'name' in statement && !statement.name.includes('.') ? [statement.name] : [];
  });
}

function written(writer: Writer, body: Statement[]): string {
  return body.map((statement) => apart(writer, (inner) => writeStatement(inner, statement))).join('');
}

function writeStatement(writer: Writer, statement: Statement): string {
  switch (statement.kind) {
    case 'text':
      return verbatim(statement.text);
    case 'comment':
      return `{% comment %}${statement.text.replace(/\{(?=[{%]|$)/g, '{ ')}{% endcomment %}`;
    case 'output':
      return output(writer, termOf(writer, statement.value));
    case 'if': {
      const test = testOf(writer, statement.test).code;
      const [body, otherwise] = [written(writer, statement.body), written(writer, statement.otherwise)];
      return `{% if ${test} %}${body}${otherwise && `{% else %}${otherwise}`}{% endif %}`;
    }
    case 'for':
      return loop(writer, statement);
    case 'capture':
      return `{% capture ${target(writer, statement.name, TEXT)} %}${scoped(writer, statement.body)}{% endcapture %}`;
    case 'set':
      return setting(writer, statement.name, statement.value);
  }
}

function output(writer: Writer, term: Term): string {
  const { type } = term.type;
  if (isTest(term) || type === 'boolean') return `{{ ${pipe(writer, term, 'capitalize', TEXT).code} }}`;
  if (type === 'array' || type === 'object' || type === 'file')
    writer.differs("a list or an object prints as JSON, and not in Python's way");
  return term.code === 'nil' ? '' : `{{ ${term.code} }}`;
}

function setting(writer: Writer, name: string, value: Expression): string {
  if (value.kind === 'function' && value.name === 'namespace' && value.args.length === 0) {
    const members = [...value.named].map(([key, member]) => {
      const term = termOf(writer, member);
      const own = plain(writer.claim(`${name}_${key}`), term.type);
      writer.names.set(`${name}.${key}`, own);
      return `{% assign ${own.code} = ${term.code} %}`;
    });
    return members.join('');
  }
  const term = termOf(writer, value);
  return `{% assign ${target(writer, name, term.type)} = ${term.code} %}`;
}

function target(writer: Writer, name: string, type: Term['type']): string {
  const known = writer.names.get(name);
  if (!known) throw cannotSay(`\`set ${name}\` for a key that no \`namespace\` has`);
  // Another branch may have set it to something else.
  const agrees = known.type.type === 'any' || known.type.type === type.type;
  writer.names.set(name, plain(known.code, agrees ? type : ANY));
  return known.code;
}

function loop(outer: Writer, { names, over, only, body, otherwise }: Loop): string {
  const [first = '', second] = names;
  const item = outer.claim(names.join('_'));
  const view =
    over.kind === 'method' && over.args.length === 1 && ['items', 'keys', 'values'].includes(over.name)
      ? over
      : undefined;
  const isRange = over.kind === 'function' && over.name === 'range';
  const given = isRange ? rangeOf(outer, over.args) : termOf(outer, view?.args[0] ?? over);
  const whole = given.type.type === 'string' ? pipe(outer, given, "split: ''", listOf(TEXT)) : given;
  if (given !== whole) outer.differs('a loop over a text takes an emoji for two characters');

  // Liquid gives an object's entries as pairs.
  const side = view?.name ?? (whole.type.type === 'object' ? 'keys' : 'items');
  const alone =
    side === 'items'
      ? plain(item, view ? ANY : (whole.type.items ?? ANY))
      : plain(`${item}[${Number(side === 'values')}]`, ANY);
  const bound: [string, Term][] =
    second === undefined ? [[first, alone]] : names.map((name, index) => [name, plain(`${item}[${index}]`, ANY)]);
  const writer = { ...outer, names: new Map([...outer.names, ...bound]), inLoop: true };
  const head = `{% for ${item} in ${operand(outer, whole)} %}`;
  const pass = scoped(writer, body);
  if (!only) return `${head}${pass}${otherwise.length > 0 ? `{% else %}${scoped(outer, otherwise)}` : ''}{% endfor %}`;
  if (pass.includes('forloop.') || otherwise.length > 0) throw cannotSay('a loop that counts only some of its items');
  return `${head}${apart(writer, (inner) => `{% if ${testOf(inner, only).code} %}${pass}{% endif %}`)}{% endfor %}`;
}

function rangeOf(writer: Writer, args: Expression[]): Term {
  const [first, second, step] = args.map((argument) => termOf(writer, argument));
  if (!first || step) throw cannotSay('a `range` with a step');
  const last = operand(writer, pipe(writer, second ?? first, 'minus: 1', NUMBER));
  return plain(`(${second ? operand(writer, first) : 0}..${last})`, { type: 'array', items: NUMBER });
}
