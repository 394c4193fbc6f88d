import { z } from 'zod';
import type { Json } from '../../../base/json.js';
import type { Field } from '../../../ir/field.js';
import { assignedBy } from '../graph/races.js';
import { depthOf, partsOf } from '../graph/regions.js';
import { Untranslatable, count, flag, json, list, readShape, selector, text } from '../shapes.js';
import type { IrNode, Step, Translator, Variables } from '../step.js';
import { conditionsSchema, predicateOf } from '../values/conditions.js';
import { literal, pathOf, pathTo } from '../values/syntax.js';
import { ANY, NUMBER, bareType, constantFor, fieldOf, listOf } from '../values/types.js';
import { requireFit } from './assigner.js';

const USUAL_CONCURRENCY = 10;
const MOST_CONCURRENT = 1000;

const iterationSchema = z.object({
  iterator_selector: selector,
  output_selector: selector,
  is_parallel: flag,
  parallel_nums: count,
  error_handle_mode: text,
  flatten_output: z.boolean().nullish(),
});
const loopSchema = z.object({
  loop_count: count,
  break_conditions: conditionsSchema,
  logical_operator: text,
  loop_variables: list(z.object({ label: text, var_type: text, value_type: text, value: json })),
});

export const iteration: Translator = (step) => {
  const data = readShape(iterationSchema, step.block.data);
  const over = step.read(data.iterator_selector);
  if (over && over.type.type !== 'array' && over.type.type !== 'any')
    throw new Untranslatable('it iterates over no list');
  const { itemAs, indexAs } = passNames(step);
  let given = ANY;
  const body = step.body({
    variables: new Map([
      ['item', { keys: [itemAs], type: over?.type.items ?? ANY }],
      ['index', { keys: [indexAs], type: NUMBER }],
    ]),
    closing(pass) {
      const variable = pass.read(data.output_selector);
      given = variable?.type ?? ANY;
      return [{ id: pass.id, type: 'end', output: { value: pathOf(variable) } }];
    },
  });

  const onItemError = { 'continue-on-error': 'null', 'remove-abnormal-output': 'skip' }[data.error_handle_mode];
  const flattens = given.type === 'array' && data.flatten_output !== false;
  let output = flattens ? '$.results[*].value[*]' : '$.results[*].value';
  // A path would leave out the passes that failed.
  if (!flattens && onItemError === 'null') output = "{{ results | map: 'value' | json }}";
  if (!flattens && onItemError === 'skip') output = '$.results[?@.value != null].value';
  return [
    {
      id: step.id,
      type: 'loop',
      over: pathOf(over) ?? [],
      itemAs,
      indexAs,
      concurrency: data.is_parallel ? concurrencyOf(step, data.parallel_nums || USUAL_CONCURRENCY) : undefined,
      onItemError: typeof onItemError === 'string' ? onItemError : undefined,
      body,
      outputMapping: step.gives({ output: [flattens ? bareType(given) : listOf(bareType(given)), output] }),
    },
  ];
};

function concurrencyOf(step: Step, wanted: number): number | undefined {
  const parts = partsOf(step.draft.canvas, step.block);
  const within = new Set(parts.map(({ id }) => id));
  if (parts.flatMap(assignedBy).every(([owner = '']) => within.has(owner))) return Math.min(wanted, MOST_CONCURRENT);
  step.warn(
    'Its passes now run one at a time, so that they cannot race for the variable that they assign to.',
    'To run them at once, give that field a reducer and set `concurrency`.',
  );
  return undefined;
}

/** Dify tests the break conditions after each pass, and also before the first if they have their values by then. */
export const loop: Translator = (step) => {
  const data = readShape(loopSchema, step.block.data);
  const { itemAs, indexAs } = passNames(step);
  const variables: Variables = new Map();
  const set = data.loop_variables.map(({ label, var_type: type, value_type: from, value }): [string, Json] => {
    const variable = step.declare(label, fieldOf(type));
    variables.set(label, variable);
    if (from !== 'variable') return [variable.keys[0], literal(constantFor(variable.type, value))];
    const source = step.read(readShape(selector, value));
    if (source) requireFit(step, source, variable);
    return [variable.keys[0], pathOf(source)];
  });

  const inner = partsOf(step.draft.canvas, step.block).slice(1);
  const tests = data.break_conditions.length > 0;
  // Every path of a pass has to come before the test, so a `loop-end` only leaves a mark for it.
  const left =
    tests && inner.some(({ type }) => type === 'loop-end') ? step.draft.claimField(`${step.id}_left`) : undefined;
  const marks: Record<string, Field> = left ? { [left]: { type: 'integer', default: 0, reducer: 'sum' } } : {};
  let when = '';
  const body = step.body({
    variables,
    fields: marks,
    leaving: ({ id }) => [left ? { id, type: 'assign', set: { [left]: 1 } } : { id, type: 'end', break: true }],
    closing(pass) {
      if (!tests) return [{ id: pass.id, type: 'end' }];
      when = predicateOf(pass, data.break_conditions, data.logical_operator);
      const [stop, again] = [step.idFor('break'), step.idFor('again')];
      const branches = [...(left ? [`${pathTo(left)} > 0`] : []), when].map((test) => ({ when: test, next: [stop] }));
      return [
        { id: pass.id, type: 'condition', branches, defaultNext: [again] },
        { id: stop, type: 'end', break: true },
        { id: again, type: 'end' },
      ];
    },
  });

  const innerIds = new Set(inner.map(({ id }) => id));
  const named = JSON.stringify(data.break_conditions).match(/[\w-]+/g) ?? [];
  const nodes: IrNode[] = [];
  if (set.length > 0) nodes.push({ id: step.idFor('variables'), type: 'assign', set: Object.fromEntries(set) });
  if (when !== '' && !named.some((word) => innerIds.has(word))) {
    nodes.push({
      id: step.idFor('needed'),
      type: 'condition',
      branches: [{ when, next: step.next() }],
      defaultNext: [step.id],
    });
  }
  const outputMapping = step.gives({ loop_round: [NUMBER, '$.count'] });
  return [...nodes, { id: step.id, type: 'loop', times: data.loop_count ?? 0, itemAs, indexAs, body, outputMapping }];
};

export function passNames({ draft, block, id }: Step): { itemAs: string; indexAs: string } {
  if (depthOf(draft.canvas, block) >= draft.limits.irDepth)
    throw new Untranslatable('it is nested deeper than Weft allows');
  return { itemAs: draft.claimField(`${id}_item`), indexAs: draft.claimField(`${id}_index`) };
}
