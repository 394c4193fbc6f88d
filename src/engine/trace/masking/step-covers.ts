import { type Json, isJsonObject } from '../../../base/json.js';
import type { Limits } from '../../../base/limits.js';
import { fieldIn } from '../../../compiler/ledger.js';
import type { PlannedNode } from '../../../compiler/program.js';
import type { Fields } from '../../../ir/field.js';
import type { Part } from '../../../ir/parsing/outline.js';
import { findParts } from '../../../ir/parsing/find-parts.js';
import { analyseValue } from '../../../ir/values/analyse.js';
import { isPath, parsePath } from '../../../ir/values/path-syntax.js';
import { calleeOf } from '../../../nodes/node-type.js';
import {
  type Cover,
  ECHO,
  WHOLE,
  coverOfField,
  coverOfFields,
  derivedFrom,
  itemOf,
  nested,
  ofItems,
  ofLayout,
  ofMembers,
  partOf,
  union,
} from './cover.js';
import { coverOfInput } from './input-cover.js';
import { type Scope, coverOfMapping, coverOfTemplate, coverOfValue, keysOf } from './source-covers.js';

/** What is sensitive in the steps of one node. */
export interface StepCovers {
  input?: Cover;
  output?: Cover;
  /** Of what it says about itself: errors and progress. */
  message?: Cover;
  /** By field. */
  writes?: Cover;
}

/** How a node's body or child run ends. */
export type InnerCovers = Pick<StepCovers, 'output' | 'message'>;

export function partsOf({ spec, config }: PlannedNode): Part[] {
  return findParts(spec.config, config as unknown as Json);
}

/** The parts of a node's result that are sensitive from the start: by its form, or by the field that they go to. */
export function coverOfProduct(node: PlannedNode, limits: Limits): Cover | undefined {
  const mapped = Object.entries(node.config.outputMapping ?? {}).flatMap(([name, source]) => {
    const field = fieldIn(node.graph, name);
    const declared = coverOfField(field);
    if (!declared) return [];
    const copies = typeof source === 'string' && isPath(source) && parsePath(source, limits).singular;
    const cover = copies ? union(declared, field.reducer === 'append' ? itemOf(declared) : undefined) : WHOLE;
    return analyseValue(source, limits).reads.map((read) => nested(keysOf(read), cover));
  });
  const forms = partsOf(node).filter(({ part }) => part === 'form');
  const filledIn = forms.map(({ content }) => nested(['data'], coverOfFields(Object.entries(content as Fields))));
  const cover = union(...mapped, ...filledIn);

  // These results say the same thing more than once.
  if (node.spec.type === 'human') return union(cover, nested(['decisions', 0], cover));
  if (node.spec.type === 'rag') return cover && WHOLE;
  if (node.spec.type === 'code') return cover && union(cover, nested(['logs'], WHOLE));
  if (node.spec.effect !== 'model' || !cover) return cover;
  const output = partOf(cover, 'text') ? WHOLE : undefined;
  return union(cover, ofMembers(Object.entries({ output, text: WHOLE, reasoning: WHOLE, rounds: WHOLE })));
}

export function coverStep(node: PlannedNode, state: Cover | undefined, inner: InnerCovers, limits: Limits): StepCovers {
  const { spec, config, reads } = node;
  const parts = partsOf(node);
  const root = reads === 'all' ? state : ofMembers([...reads].map((name) => [name, partOf(state, name)]));
  const inputs = coverOfMapping(config.inputMapping, { root, names: root, limits });
  const unshadowed = [...(root?.members ?? [])].filter(([name]) => !Object.hasOwn(config.inputMapping ?? {}, name));
  const scope = { root, names: union(ofMembers(unshadowed), inputs), limits };
  const over = (result: Cover | undefined) => ({ root: result, names: union(scope.names, result), limits });
  const mappings = (kind: Part['part']) =>
    parts.flatMap(({ part, content }) =>
      part === kind && isJsonObject(content) ? coverOfMapping(content, scope) : [],
    );

  const input = spec.effect === 'passes' ? coverOfLoopInput(parts, scope) : coverOfInput(node, scope);
  const product = coverOfProduct(node, limits);
  const share = spec.output?.(config);
  const yielded = share?.keys === 'state' ? state : union(...mappings('mapping'));
  const output = share ? yielded : union(product, inner.output, coverOfAnswer(node, root));
  // Code may log or throw any part of what it read or is about to return.
  const said = spec.type === 'code' ? WHOLE : ECHO;
  const message = union((root ?? product) && said, inner.message, ...failuresOf(node, parts, scope));
  const writes = union(
    ...mappings('assignments'),
    coverOfMapping(config.outputMapping, over(output)),
    coverOfMapping(config.errorMapping, over(nested(['message'], message))),
  );
  return { input, output, message, writes };
}

/** A call may repeat what it was sent. What a step works out by itself is as sensitive as what it read. */
function coverOfAnswer({ spec }: PlannedNode, read: Cover | undefined): Cover | undefined {
  if (spec.effect === 'none' || spec.type === 'code') return derivedFrom(read);
  if (spec.effect === 'model')
    return read && ofMembers(['output', 'text', 'reasoning', 'rounds', 'intent'].map((key) => [key, ECHO]));
  return spec.effect === 'read' || spec.effect === 'write' || calleeOf(spec) ? read && ECHO : undefined;
}

function coverOfLoopInput(parts: Part[], scope: Scope): Cover | undefined {
  const covers = parts.filter(({ part }) => part === 'value').map(({ content }) => coverOfValue(content, scope));
  const list = union(...covers);
  return ofMembers(Object.entries({ items: list?.whole ? list : ofItems(itemOf(list)), times: list }));
}

/** The message of an end that fails. A parent run puts words of its own before it. */
function failuresOf({ spec }: PlannedNode, parts: Part[], scope: Scope): Cover[] {
  return parts
    .flatMap(({ part, content }) =>
      spec.flow === 'end' && part === 'template' && typeof content === 'string'
        ? [...(coverOfTemplate(content, scope)?.layouts?.values() ?? [])]
        : [],
    )
    .map(({ texts, gaps }) => ofLayout({ texts: ['', ...texts], gaps: [false, ...gaps] }));
}
