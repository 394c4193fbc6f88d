import { z } from 'zod';
import { type Json, type JsonObject, isJsonObject, own } from '../../base/json.js';
import { sharedKeysOf } from '../document.js';
import { type Place, didYouMean, quote, within } from '../findings.js';
import { nameSchema } from '../names.js';
import type { NodeSpec } from '../node-spec.js';
import { parseShape, reportShape } from '../shape.js';
import { findParts } from './find-parts.js';
import { type OutlineNode, type Parsing, doubt } from './outline.js';
import { exitOf, linksOf, sourcesOf, stateReadsOf, writesOf } from './read-parts.js';

/** Stands in for a type that is not known, so that the keys which any node may have are still read. */
const unknownSpec: NodeSpec = { type: '', description: '', config: z.looseObject({}), result: {} };

/** Reads what it can of a node, apart from its body. A node without an id of its own has no place in a graph. */
export function parseNode(
  written: Json,
  path: string,
  siblingIds: Set<string>,
  parsing: Parsing,
): OutlineNode | undefined {
  const { findings, doubts } = parsing;
  if (!isJsonObject(written)) {
    findings.error('IR_INVALID', { path }, 'A node must be an object.', 'Write it as { "id": …, "type": … }.');
    return undefined;
  }

  const id = nameSchema.safeParse(written.id).data;
  const place = { path, nodeId: id };
  const spec = findSpec(written, place, parsing);
  const sharedSchema = sharedKeysOf(spec);
  const ownKeys = Object.fromEntries(Object.entries(written).filter(([key]) => !own(sharedSchema.shape, key)));
  const shared = parseShape(sharedSchema, written);
  const config = parseShape(spec.config, ownKeys);
  const issues = [...(shared.error?.issues ?? []), ...(config.error?.issues ?? [])];
  doubt(reportShape(issues, place, findings, Object.keys(sharedSchema.shape)), doubts);
  if (spec === unknownSpec) doubt(ownKeys, doubts);

  if (id !== undefined) claimId(id, place, parsing);
  if (id === undefined || siblingIds.has(id)) {
    doubt({ ...written, id: null }, doubts);
    return undefined;
  }
  siblingIds.add(id);

  const parts = [...findParts(sharedSchema, written), ...findParts(spec.config, ownKeys)];
  const sources = parts.flatMap((part) => sourcesOf(part, place, parsing));
  const reads = stateReadsOf({ sources }).map(({ read }) => read.field);
  const intact = issues.length === 0 && spec !== unknownSpec;
  const awaits = parts.find(({ part }) => part === 'awaited')?.content;
  return {
    ...place,
    id,
    spec,
    config: { ...(config.data as object | undefined), ...(shared.data ?? written), id },
    intact,
    background: intact && spec.background?.(config.data) === true,
    awaits: typeof awaits === 'string' ? awaits : undefined,
    exits: new Map(parts.filter(({ part }) => part === 'targets').map(({ at }) => [exitOf(at), []])),
    reads: reads.every((field) => field !== null) ? new Set(reads) : 'all',
    parts,
    sources,
    links: parts.flatMap((part) => linksOf(part, place)),
    writes: parts.flatMap((part) => writesOf(part, place)),
  };
}

function findSpec({ type }: JsonObject, place: Place, { language, findings, doubts }: Parsing): NodeSpec {
  if (typeof type !== 'string') return unknownSpec;
  const spec = language.nodeTypes.get(type);
  if (spec) return spec;

  const known = [...language.nodeTypes.keys()];
  const meant = findings.suggest(type, known);
  doubt(meant, doubts);
  const hint = didYouMean(meant, `Use one of ${known.join(', ')}, or load the plugin that provides it.`);
  findings.error('NODE_TYPE_UNKNOWN', within(place, 'type'), `There is no node type ${quote(type)}.`, hint);
  return unknownSpec;
}

function claimId(id: string, place: Place, { nodeIds, findings }: Parsing): void {
  if (!nodeIds.has(id)) {
    nodeIds.add(id);
    return;
  }
  findings.error(
    'NODE_ID_DUPLICATE',
    within(place, 'id'),
    `Another node already has the id ${quote(id)}.`,
    'Give this node an id that no other node in the document has.',
  );
}
