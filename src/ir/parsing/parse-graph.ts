import { type Json, isJsonObject } from '../../base/json.js';
import { stateFieldSchema } from '../field-schema.js';
import type { Field, Fields } from '../field.js';
import { type Place, didYouMean, quote, within } from '../findings.js';
import { declaredTypeOf } from '../values/typing.js';
import { linkNodes } from './link-nodes.js';
import { type Outline, type OutlineNode, type Parsing, allNodes, doubt } from './outline.js';
import { parseNode } from './parse-node.js';
import { type Scopes, fieldsNamedBy, findField } from './scopes.js';

/** What a body gets from around it. */
interface Surroundings {
  depth: number;
  passFields: Fields;
  outer: Scopes;
}

const NONE: Surroundings = { depth: 0, passFields: {}, outer: [] };

/** Reads what it can of a graph. The schema of the document or of the node around it reports its own keys. */
export function parseGraph(written: Json, place: Place, parsing: Parsing, around = NONE): Outline {
  const { stateSchema, nodes: entries, edges } = isJsonObject(written) ? written : {};
  const declared = declaredFields(stateSchema, within(place, 'stateSchema'), parsing);
  const ids = new Set<string>();
  const nodes = (Array.isArray(entries) ? entries : []).flatMap(
    (entry, index) => parseNode(entry, within(place, 'nodes', index).path, ids, parsing) ?? [],
  );

  const fields = new Map([...Object.entries(around.passFields), ...declared]);
  const outer = [...around.outer, fields];
  for (const { field, resets } of nodes.flatMap((node) => node.writes)) {
    if (!resets && !findField(outer, field)) fields.set(field, { type: 'any' });
  }

  for (const node of nodes) parseBody(node, parsing, { depth: around.depth + 1, outer });
  linkNodes(nodes, edges, place, parsing);
  return { path: place.path, fields, nodes, declared: new Set(declared.keys()) };
}

function parseBody(node: OutlineNode, parsing: Parsing, around: Omit<Surroundings, 'passFields'>): void {
  const part = node.parts.find((candidate) => candidate.part === 'body');
  if (!part) return;
  const place = within(node, ...part.at);
  const { irDepth } = parsing.language.limits;
  if (around.depth > irDepth) {
    const message = `Loops are nested deeper than the limit of ${irDepth} levels (WEFT_LIMIT_IR_DEPTH).`;
    parsing.findings.error('IR_INVALID', place, message, 'Move the inner loops into a workflow of their own.');
    doubt(part.content, parsing.doubts);
    return;
  }

  const typeOf = (value: Json) => declaredTypeOf(value, fieldsNamedBy([node], around.outer), parsing.language.limits);
  if (node.intact) node.passes = node.spec.passes?.(node.config, typeOf);
  node.body = parseGraph(part.content, place, parsing, { ...around, passFields: node.passes?.fields ?? {} });
  // Only a sound config can say what a pass is given, so without one any name that the body reads may be right.
  if (!node.intact) for (const { reads } of allNodes(node.body)) if (reads !== 'all') doubt([...reads], parsing.doubts);
}

function declaredFields(stateSchema: Json | undefined, place: Place, parsing: Parsing): Map<string, Field> {
  const { findings, language, doubts } = parsing;
  const fields = new Map<string, Field>();
  for (const [name, written] of Object.entries(isJsonObject(stateSchema) ? stateSchema : {})) {
    if (findings.isFull) break;
    if (name === 'sys') continue;
    const field = stateFieldSchema.safeParse(written).data;
    if (!field) doubts.add(name);
    fields.set(name, field ?? { type: 'any' });

    if (field?.reducer === undefined || field.reducer === 'replace' || language.reducers.has(field.reducer)) continue;
    const known = ['replace', ...language.reducers.keys()];
    const hint = didYouMean(findings.suggest(field.reducer, known), `Use one of ${known.join(', ')}.`);
    findings.error('IR_INVALID', within(place, name, 'reducer'), `There is no reducer ${quote(field.reducer)}.`, hint);
  }
  return fields;
}
