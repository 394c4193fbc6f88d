import { CaseTag, ForTag, IfTag, type Template, type Token, TypeGuards, UnlessTag, Value, toValueSync } from 'liquidjs';
import type { Key } from './path-syntax.js';
import { InvalidSyntax, MAX_NESTING, nestedTooDeeply, refuseLookalikes } from './syntax.js';
import { shorten } from './wording.js';

export interface TemplateRead {
  /** None where the name is worked out while rendering, as in `{{ [name] }}`. */
  keys: Key[];
  guarded: boolean;
}

interface Scope {
  reads: TemplateRead[];
  /** Names that the template has assigned so far. */
  assigned: Set<string>;
  /** The variables of the loops around. */
  looping: string[];
  /** The fields that the conditions around have tested. */
  tested: ReadonlySet<Key | undefined>[];
  depth: number;
}

/** Liquid's own analysis takes `{{ [name] }}` for a read of `name` alone, and cannot tell where null is expected. */
export function findTemplateReads(parts: Template[]): TemplateRead[] {
  const scope: Scope = { reads: [], assigned: new Set(), looping: [], tested: [], depth: 0 };
  for (const part of parts) visitPart(part, scope);
  return scope.reads;
}

function visitPart(part: Template, outer: Scope): void {
  const scope = deeper(outer);
  const tests = part instanceof IfTag || part instanceof UnlessTag || part instanceof CaseTag;
  const before = scope.reads.length;
  for (const argument of part.arguments?.() ?? []) {
    if (argument instanceof Value) visitValue(argument, tests, scope);
    else if (!(part instanceof ForTag && argument.getText() === 'continue')) visitToken(argument, tests, scope);
  }
  if (tests) scope.tested = [...scope.tested, new Set(scope.reads.slice(before).map(({ keys }) => keys[0]))];
  if (part.blockScope) scope.looping = [...scope.looping, ...part.blockScope()];
  for (const child of part.children ? toValueSync(part.children(false, true)) : []) visitPart(child, scope);
  // After the children, since a `capture` may print the field that it is about to hide.
  for (const name of part.localScope?.() ?? []) scope.assigned.add(name.content);
}

function visitValue({ initial, filters }: Value, guarded: boolean, scope: Scope): void {
  const hasDefault = filters.some(({ name }) => name === 'default');
  for (const token of initial.postfix) visitToken(token, guarded || hasDefault, scope);
  checkOperators(initial.postfix);
  for (const argument of filters.flatMap(({ args }) => args)) {
    const token = Array.isArray(argument) ? argument[1] : argument;
    if (token) visitToken(token, guarded, scope);
  }
}

/** Liquid prints `{{ order id }}` as `order`, and takes `{% if a == %}` for a test against nothing. */
function checkOperators(postfix: Token[]): void {
  const operators = postfix.filter((token) => TypeGuards.isOperatorToken(token));
  const joining = operators.filter(({ operator }) => operator !== 'not');
  if (postfix.length - operators.length === joining.length + 1) return;
  const written = postfix.toSorted((one, other) => one.begin - other.begin).map((token) => token.getText());
  throw new InvalidSyntax(
    'TEMPLATE_INVALID',
    `The template has ${shorten(written.join(' '))}, which does not form one value.`,
    "Put an operator such as == or and between two values. A name with a space is written {{ ['order id'] }}.",
  );
}

function visitToken(token: Token, guarded: boolean, outer: Scope): void {
  const scope = deeper(outer);
  if (TypeGuards.isRangeToken(token)) for (const end of [token.lhs, token.rhs]) visitToken(end, guarded, scope);
  if (!TypeGuards.isPropertyAccessToken(token)) return;
  for (const step of token.props) visitToken(step, guarded, scope);
  if (token.variable) return visitToken(token.variable, guarded, scope);

  const steps = token.props.map(keyOf);
  const keys = steps.slice(0, steps.includes(undefined) ? steps.indexOf(undefined) : undefined) as Key[];
  const [name] = keys;
  if (name !== undefined && (scope.assigned.has(String(name)) || scope.looping.includes(String(name)))) return;
  // `size`, `first` and `last` may be Liquid's own, so they say nothing about the field's properties.
  const special = keys.findIndex((key, index) => index > 0 && ['size', 'first', 'last'].includes(String(key)));
  scope.reads.push({
    keys: special < 0 ? keys : keys.slice(0, special),
    guarded: guarded || scope.tested.some((fields) => fields.has(name)),
  });
}

function keyOf(step: Token): Key | undefined {
  // To Liquid every sign outside ASCII is a letter. Brackets are let through for names such as 金额（元）.
  if (TypeGuards.isWordToken(step)) refuseLookalikes('TEMPLATE_INVALID', step.content.replace(/[（）]/g, ''));
  const fixed = TypeGuards.isWordToken(step) || TypeGuards.isQuotedToken(step) || TypeGuards.isNumberToken(step);
  return fixed ? step.content : undefined;
}

function deeper(scope: Scope): Scope {
  if (scope.depth > MAX_NESTING) throw nestedTooDeeply('TEMPLATE_INVALID');
  return { ...scope, depth: scope.depth + 1 };
}
