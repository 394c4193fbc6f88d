import type { z } from 'zod';
import { messageOf } from '../../base/errors.js';
import { type Json, isJsonObject } from '../../base/json.js';
import type { NodeProblem, NodeSpec } from '../../ir/node-spec.js';
import type { CallNodeType, Conclusion, NodeType, Report } from '../node-type.js';
import { callPlugin, errorOf } from './call-plugin.js';
import { contract, requireShape } from './contract.js';
import { requireConfig } from './require-config.js';
import { requireJson } from './require-json.js';

/**
 * A node type from outside, made to keep the promises that the checks and the engine rely on: whatever its code throws
 * or returns ends as a diagnostic or as a failed step. It is refused at once if it is shaped wrongly.
 */
export function guardNodeType(given: NodeType): NodeType {
  const subject = typeof given?.type === 'string' ? `The node type "${given.type}"` : 'A node type';
  requireShape(contract.nodeType, given, subject);
  if (given.effect === 'none' && given.result && !given.execute) {
    throw new Error(`${subject} has a \`result\`, and no \`execute\` to give it.`);
  }
  const config = requireConfig(given, subject);
  return { ...given, config, ...guardDescriptions(given), ...guardStages(given) } as NodeType;
}

/** What the checks call. `check` reports for the other two, which have nowhere to. */
function guardDescriptions(given: NodeSpec): Partial<NodeSpec> {
  const ask = <Value>(name: string, schema: z.ZodType, call: () => Value) =>
    requireShape(schema, callPlugin(name, call), `What \`${name}\` gave`);
  const { result } = given;
  const resultOf = (config: unknown) =>
    typeof result === 'function' ? ask('result', contract.fields, () => result(config)) : {};
  const outputOf = (config: unknown) => ask('output', contract.output, () => given.output?.(config));

  return {
    result: typeof result === 'function' ? (config) => orElse(resultOf, config, () => ({})) : result,
    output: (config) => orElse(outputOf, config, () => undefined),
    check(config, place) {
      try {
        resultOf(config);
        outputOf(config);
        return ask('check', contract.problems, () => given.check?.(config, place)) ?? [];
      } catch (error) {
        return [uncheckable(given.type, error)];
      }
    },
  };
}

function orElse<Value>(describe: (config: unknown) => Value, config: unknown, fallback: () => Value): Value {
  try {
    return describe(config);
  } catch {
    return fallback();
  }
}

function uncheckable(type: string, error: unknown): NodeProblem {
  const message = `The node type "${type}" failed while checking this node: ${messageOf(error)}`;
  const hint = 'Show this to the developer who provides the type.';
  return { code: 'IR_INVALID', severity: 'ERROR', path: '', message, hint };
}

function guardStages(given: NodeType) {
  const stages = {
    input: guardStage('input', given.input?.bind(given), (input) => copyOf(input, 'Its input')),
    conclude: guardStage('conclude', given.conclude?.bind(given), acceptConclusion),
  };
  if (given.effect === 'none') {
    const execute = guardStage('execute', given.execute?.bind(given), (result, { config }) =>
      acceptResult(given, config, result),
    );
    return { ...stages, execute };
  }
  if (given.effect !== 'wait') return { ...stages, execute: guardCall(given as CallNodeType) };
  return {
    ...stages,
    request: guardStage('request', given.request.bind(given), (wait) =>
      requireShape(contract.request, wait, 'Its wait'),
    ),
    overdue: guardStage('overdue', given.overdue?.bind(given), acceptConclusion),
  };
}

function guardStage<Step extends object, Value>(
  name: string,
  stage: ((step: Step) => Value) | undefined,
  accept: (value: Value, step: Step) => Value,
) {
  return (
    stage &&
    ((step: Step) =>
      accept(
        callPlugin(name, () => stage(withOwnInput(step))),
        step,
      ))
  );
}

function guardCall(given: CallNodeType): CallNodeType['execute'] {
  return async (call) => {
    try {
      const own = { ...withOwnInput(call), report: guardReport(call.report) };
      // Not enumerable, so that a plugin can spread what it is given.
      Object.defineProperty(own, 'resolve', { get: refuseResolve });
      return acceptResult(given, call.config, await given.execute(own));
    } catch (thrown) {
      throw errorOf(thrown);
    }
  };
}

function refuseResolve(): never {
  throw new Error('The `execute` of a call has no `resolve`. Resolve the values in `input`, and take them from there.');
}

function guardReport(report: Report): Report {
  return {
    progress: (text: unknown) => report.progress(String(text)),
    token: (text: unknown) => report.token(String(text)),
    usage: (usage) => report.usage(requireShape(contract.usage, usage, 'The usage that it reported')),
  };
}

/** An input shares its parts with the state, which sorting one of its lists must not change. */
function withOwnInput<Step extends object>(step: Step): Step {
  return 'input' in step ? { ...step, input: structuredClone(step.input) } : step;
}

/** It is held to the rule for a mock. A misspelt key would otherwise only show as a null somewhere downstream. */
function acceptResult({ result: declared }: NodeSpec, config: unknown, given: Json | undefined): Json {
  const result = copyOf(given ?? null, 'Its result');
  const keys = Object.keys((typeof declared === 'function' ? declared(config) : declared) ?? {});
  if (keys.length === 0) return result;
  if (!isJsonObject(result)) throw new Error(`Its result must be an object with any of ${keys.join(', ')}.`);
  const stray = Object.keys(result).find((key) => !keys.includes(key));
  if (stray === undefined) return result;
  throw new Error(`Its result has the key \`${stray}\`, and \`result\` declares only ${keys.join(', ')}.`);
}

function acceptConclusion(conclusion: Conclusion | undefined): Conclusion {
  const keys = Object.entries(requireShape(contract.conclusion, conclusion, 'Its conclusion') ?? {});
  return copyOf(Object.fromEntries(keys.filter(([, value]) => value !== undefined)), 'Its conclusion');
}

/** The plugin may keep what it gave, and change it later. */
function copyOf<Value>(value: Value, subject: string): Value {
  return structuredClone(requireJson(value, subject));
}
