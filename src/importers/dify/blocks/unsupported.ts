import { type Json, type JsonObject, mapValues, own } from '../../../base/json.js';
import type { Fields } from '../../../ir/field.js';
import { type Block, ONWARD } from '../canvas.js';
import { assignedBy } from '../graph/races.js';
import { partsOf } from '../graph/regions.js';
import { Untranslatable, objectAt, objectsIn, textOf } from '../shapes.js';
import type { IrNode, Step, Variable } from '../step.js';
import { pathOf, pathTo, quoted } from '../values/syntax.js';
import { ANY, TEXT, fieldOf } from '../values/types.js';
import { FAILURE_OUTPUTS, withErrorStrategy } from './error-strategy.js';

/** What the editor keeps in a node's data for itself. */
const EDITOR_KEYS = /^(_|selected$|isIn(Iteration|Loop)$|(iteration|loop)_id$|title$|desc$|width$|height$)/;

/** The node with its source, still joined to what it reads, writes and leads to, so that a mock can stand in for it. */
export function keepUntranslated(step: Step, reason: string): IrNode[] {
  const kept = () => keep(step, reason);
  return orElse(
    () => withErrorStrategy(step, kept),
    () => withErrorStrategy(step, kept, { bare: true }),
  );
}

function keep(step: Step, reason: string): IrNode[] {
  const { block, draft } = step;
  const parts = partsOf(draft.canvas, block);
  const within = new Set(parts.map(({ id }) => id));
  const outer = (selector: string[]) => (within.has(selector[0] ?? '') ? undefined : readable(step, selector));
  const labels = new Map(
    objectsIn(block.data.variables).map((each) => [
      [each.value_selector].flat().map(textOf).join('.'),
      textOf(each.variable),
    ]),
  );
  const inputs = parts
    .flatMap(({ mentions }) => mentions.filter((selector) => selector.length > 1))
    .flatMap((selector) => {
      const variable = outer(selector);
      return variable ? [[labels.get(selector.join('.')) ?? variable.keys.join('.'), pathOf(variable)] as const] : [];
    });

  const types = declaredOutputs(block);
  const names = [...draft.namesRead(block.id)].filter(
    (name) => !block.data.error_strategy || !FAILURE_OUTPUTS.includes(name),
  );
  const outputs = step.gives(
    Object.fromEntries(names.map((name) => [name, [own(types, name) ?? ANY, pathTo('result', name)]])),
  );
  const assigned = parts
    .flatMap(assignedBy)
    .flatMap((selector) => (selector[0] === 'env' || selector[0] === 'sys' ? [] : (outer(selector.slice(0, 2)) ?? [])))
    .map(({ keys: [field] }) => [field, pathTo('result', field)] as const);

  const branch = block.handles.some((handle) => handle !== ONWARD) ? step.scratch('branch', TEXT) : undefined;
  const node: IrNode = {
    id: step.id,
    type: 'unsupported',
    reason,
    source: sourceOf(step, parts),
    inputMapping: Object.fromEntries(inputs),
    outputMapping: { ...outputs, ...Object.fromEntries(assigned), ...(branch && { [branch]: '$.result.branch' }) },
  };
  if (branch === undefined) return [node];
  const branches = [...new Set(block.handles)].map((handle) => ({
    when: `${pathTo(branch)} == ${quoted(handle)}`,
    next: step.next(handle),
  }));
  return [node, { id: step.idFor('exit'), type: 'condition', branches, defaultNext: branches.at(-1)?.next }];
}

export function declaredOutputs({ type, data }: Block): Fields {
  if (type === 'template-transform') return { output: TEXT };
  if (type === 'llm') return { text: TEXT };
  return mapValues(objectAt(data, 'outputs'), (_, name) => fieldOf(textOf(objectAt(data.outputs, name).type)));
}

function sourceOf({ draft, block }: Step, [, ...inner]: Block[]): Json {
  const dataOf = ({ data }: Block): JsonObject =>
    Object.fromEntries(Object.entries(data).filter(([key]) => !EDITOR_KEYS.test(key)));
  if (inner.length === 0) return dataOf(block);
  const ids = new Set(inner.map(({ id }) => id));
  return {
    ...dataOf(block),
    nodes: inner.map((each) => ({ id: each.id, title: each.title, ...dataOf(each) })),
    edges: draft.canvas.links.filter(({ from }) => ids.has(from)).map((link) => ({ ...link })),
  };
}

/** The variable, or the whole of it if the part is what Weft lacks. */
function readable(step: Step, selector: string[]): Variable | undefined {
  return orElse(
    () => step.read(selector),
    () => (selector.length > 2 ? readable(step, selector.slice(0, 2)) : undefined),
  );
}

function orElse<Result>(first: () => Result, second: () => Result): Result {
  try {
    return first();
  } catch (error) {
    if (error instanceof Untranslatable) return second();
    throw error;
  }
}
