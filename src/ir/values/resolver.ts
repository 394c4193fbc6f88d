import { StepError } from '../../base/errors.js';
import { type Json, type JsonObject, isJsonObject, mapValues, own } from '../../base/json.js';
import type { Limits } from '../../base/limits.js';
import { Budget } from './budget.js';
import { evaluateExpression } from './expression.js';
import { parsePath } from './path-syntax.js';
import { evaluatePath } from './path.js';
import { type TemplateScope, renderTemplate } from './template.js';
import { print } from './text.js';
import { formOf } from './value-syntax.js';
import { kindOf, shorten } from './wording.js';

/** Works out one step's values. Everything here throws `StepError`, and never reads data as a value again. */
export interface Resolver {
  readonly state: JsonObject;
  /** The node's `inputMapping`, resolved over the state alone when it is first needed. */
  readonly inputs: JsonObject;
  value(source: Json): Json;
  /** A value, printed as a template prints it. */
  text(source: Json): string;
  mapping(source: JsonObject | undefined): JsonObject;
  template(source: string): string;
  /** `values` has what each path gave, by the path as it was written, leaving out those that were not needed. */
  test(expression: string): { passed: boolean; values: JsonObject };
  /** Paths and expressions start at the result. Templates see its keys over the inputs and the state. */
  over(result: Json): Resolver;
}

export function createResolver(state: JsonObject, inputMapping: JsonObject | undefined, limits: Limits): Resolver {
  let inputs: JsonObject | undefined;
  const getInputs = () =>
    (inputs ??= inputMapping ? createResolver(state, undefined, limits).mapping(inputMapping) : {});

  function resolverAt(root: Json, shadowing: JsonObject): Resolver {
    const scope: TemplateScope = {
      get(name) {
        if (Object.hasOwn(shadowing, name)) return own(shadowing, name) ?? null;
        return own(inputMapping && Object.hasOwn(inputMapping, name) ? getInputs() : state, name) ?? null;
      },
      all: () => ({ ...state, ...getInputs(), ...shadowing }),
    };
    const value = (source: Json, budget = new Budget(limits)) => resolve(source, { root, scope, limits, budget });
    return {
      state,
      get inputs() {
        return getInputs();
      },
      value: (source) => value(source),
      text: (source) => print(value(source), limits),
      mapping(source) {
        const budget = new Budget(limits);
        return source ? mapValues(source, (member) => value(member, budget)) : {};
      },
      template: (source) => renderTemplate(source, scope, limits),
      test: (expression) => test(expression, root, limits),
      over: (result) => resolverAt(result, isJsonObject(result) ? result : {}),
    };
  }
  return resolverAt(state, {});
}

interface Resolving {
  root: Json;
  scope: TemplateScope;
  limits: Limits;
  budget: Budget;
}

function resolve(source: Json, resolving: Resolving): Json {
  const { root, scope, limits, budget } = resolving;
  const form = formOf(source);
  switch (form.kind) {
    case 'literal':
      return form.value;
    case 'path': {
      const path = parsePath(form.source, limits);
      const found = evaluatePath(path, root, limits);
      return path.singular ? found : budget.count(found);
    }
    case 'template':
      return budget.count(renderTemplate(form.source, scope, limits));
    case 'expression':
      return evaluateExpression(form.source, resolving);
    case 'list':
      return form.items.map((item) => resolve(item, resolving));
    case 'object':
      return mapValues(form.members, (member) => resolve(member, resolving));
  }
}

function test(expression: string, root: Json, limits: Limits): { passed: boolean; values: JsonObject } {
  const seen = new Map<string, Json>();
  const passed = evaluateExpression(expression, { root, limits, seen });
  if (typeof passed === 'boolean') return { passed, values: Object.fromEntries(seen) };
  throw new StepError(
    'EXPRESSION_FAILED',
    `The condition ${shorten(expression)} gave ${kindOf(passed)}, not true or false.`,
    {
      hint: 'Compare the value, as in $.approved == true or $.count > 0, or test it with isEmpty.',
    },
  );
}
