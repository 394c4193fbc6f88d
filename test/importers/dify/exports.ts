import { expect } from 'vitest';
import { defaultLimits as limits } from '../../../src/base/limits.js';
import { compileProgram } from '../../../src/compiler/program.js';
import { rehearse } from '../../../src/engine/rehearsal/rehearse.js';
import { translateDify } from '../../../src/importers/dify/translate.js';
import { checkWorkflow } from '../../../src/ir/check.js';
import { planWorkflow } from '../../../src/ir/graph/plan.js';
import { acceptFields } from '../../../src/ir/input.js';
import { inputFields, parseWorkflow } from '../../../src/ir/parse.js';
import { createLanguage } from '../../../src/nodes/language.js';

const language = createLanguage({ limits });

export const node = (id: string, type: string, data = {}, rest = {}) => ({
  id,
  type: 'custom',
  position: { x: 0, y: 0 },
  data: { type, title: id, ...data },
  ...rest,
});

export const within = (parentId: string, nodes) => nodes.map((each) => ({ parentId, ...each }));

/** Variables by name, each written as `node.variable`. */
export const named = (selectors: Record<string, string>) =>
  Object.entries(selectors).map(([variable, path]) => ({ variable, value_selector: path.split('.') }));

export const start = (inputs: Record<string, string | object> = {}) =>
  node('in', 'start', {
    variables: Object.entries(inputs).map(([variable, type]) => ({
      variable,
      ...(typeof type === 'string' ? { type } : type),
    })),
  });

export const end = (outputs = {}, id = 'out') => node(id, 'end', { outputs: named(outputs) });

export const template = (id: string, source: string, variables = {}) =>
  node(id, 'template-transform', { template: source, variables: named(variables) });

export const llm = (id: string, text: string, data = {}) =>
  node(id, 'llm', { model: { name: 'default' }, prompt_template: [{ role: 'user', text }], ...data });

export const condition = (path: string, operator: string, value?: unknown, rest = {}) => ({
  variable_selector: path.split('.'),
  comparison_operator: operator,
  value,
  ...rest,
});

export const ifElse = (id: string, ...conditions) =>
  node(id, 'if-else', { cases: [{ case_id: 'true', logical_operator: 'and', conditions }] });

/** A list as the value is a selector. */
export const assigner = (id: string, ...items: [target: string, operation: string, value?: unknown][]) =>
  node(id, 'assigner', {
    version: '2',
    items: items.map(([target, operation, value]) => ({
      variable_selector: target.split('.'),
      operation,
      input_type: Array.isArray(value) ? 'variable' : 'constant',
      value,
    })),
  });

export const variable = (name: string, type: string, value: unknown) => ({ name, value_type: type, value });

/** Each path is written as `a > b:handle > c`. By default the nodes run in their order. */
export function exported(nodes, paths = [nodes.map(({ id }) => id).join(' > ')], workflow = {}, mode = 'workflow') {
  const edges = paths.flatMap((path) => {
    const stops = path.split(' > ').map((stop) => stop.split(':'));
    return stops
      .slice(1)
      .map(([target], index) => ({ source: stops[index][0], sourceHandle: stops[index][1] ?? 'source', target }));
  });
  return {
    kind: 'app',
    version: '0.4.0',
    app: { name: 'Sample', mode },
    workflow: { graph: { nodes, edges }, ...workflow },
  };
}

export const chatflow = (nodes, paths?, workflow?) => exported(nodes, paths, workflow, 'advanced-chat');

export function imported(document) {
  const { ir, diagnostics } = translateDify(JSON.parse(JSON.stringify(document)), limits);
  const errors = checkWorkflow(ir, language).filter(({ severity }) => severity === 'ERROR');
  const find = (id: string) => ir.nodes.find((each) => each.id === id);
  return { ir, errors, find, notices: diagnostics, said: diagnostics.map(({ message }) => message).join('\n') };
}

/** Rehearses an export. `answers` has, by node id, a result, an error or a function of the step's input that gives one. */
export async function run(document, input = {}, answers = {}, sys = {}) {
  const { ir, errors } = imported(document);
  expect(errors.filter(({ nodeId }) => !(nodeId in answers))).toEqual([]);
  const { workflow } = parseWorkflow(ir, language);
  const rehearsal = await rehearse({
    program: compileProgram(workflow, planWorkflow(workflow), language),
    input: acceptFields(inputFields(workflow), input, 'input', limits),
    sys,
    answer({ node: { id }, input: given }) {
      const result = typeof answers[id] === 'function' ? answers[id](given) : answers[id];
      return result instanceof Error ? { error: result } : result && { result };
    },
  });
  const completed = rehearsal.steps.filter(({ status }) => status === 'COMPLETED');
  const inputOf = (id: string) => completed.find(({ nodeId }) => nodeId === id)?.input;
  return { ...rehearsal, ran: completed.map(({ nodeId }) => nodeId), inputOf };
}

export async function outputOf(...given: Parameters<typeof run>) {
  const { output, error, status } = await run(...given);
  return output ?? error ?? status;
}
