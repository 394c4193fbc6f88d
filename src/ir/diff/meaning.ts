import { type Json, type JsonObject, isJsonObject, listOf, mapValues, own } from '../../base/json.js';
import { type Reference, referenceOf } from '../checks/references.js';
import { DEFAULT_BACKOFF_MS, DEFAULT_MAX_VISITS } from '../document.js';
import { type Place, within } from '../findings.js';
import { type Language, type NodeSpec, forStored } from '../node-spec.js';
import type { Outline, OutlineNode } from '../parsing/outline.js';
import { parseDocument } from '../parsing/parse-document.js';
import { exitOf } from '../parsing/read-parts.js';
import type { NodeKeys } from '../workflow.js';
import { asSet, defined, settleField, settlePart, withDefaults, withoutDefaults, withoutGraph } from './settle.js';

/** One of the two documents of a diff. */
export interface Side {
  ir: Json;
  /** The version that a reference stands for, whether or not it names one. */
  versionOf?(reference: Reference): string | undefined;
}

/** What follows from how a node executes, of which its spec says nothing. */
export interface Traits {
  /** What the keys of every node are for this one when they are left out. */
  defaults: JsonObject;
  /** Whether it speaks in a chat. */
  speaks: boolean;
}

export type TraitsOf<Spec> = (spec: Spec, config: NodeKeys) => Traits;

/** A document with all that cannot change its behaviour taken out, however many errors it has. */
export interface Meaning {
  heading: Json;
  root: Outline;
  /** By the id of the node whose body it is. The workflow's own is under undefined. */
  graphs: Map<string | undefined, GraphMeaning>;
  nodes: Map<string, NodeMeaning>;
  /** The entries of `nodes` and `edges` that have no place in a graph. */
  strays: (Place & { content: Json })[];
}

export interface GraphMeaning {
  outline: Outline;
  declared: JsonObject;
  outer?: GraphMeaning;
}

export interface NodeMeaning {
  outline: OutlineNode;
  /** Without the graph of its body. The targets of an exit are a set. */
  keys: JsonObject;
  loopId?: string;
  speaks: boolean;
}

const NO_GRAPH: Outline = { path: '', fields: new Map(), nodes: [], declared: new Set() };
const NO_TRAITS: Traits = { defaults: {}, speaks: false };
const UNSEEN_KEYS = { $schema: undefined, irVersion: undefined, version: undefined, layout: undefined };

export function meaningOf<Spec extends NodeSpec>(
  side: Side,
  language: Language<Spec>,
  traitsOf: TraitsOf<Spec>,
): Meaning {
  const { ir } = side;
  const heading = isJsonObject(ir)
    ? withoutDefaults(defined({ ...withoutGraph(ir), ...UNSEEN_KEYS }), { limits: {} })
    : ir;
  const root = parseDocument(ir, forStored(language)).outline ?? NO_GRAPH;
  const meaning: Meaning = { heading, root, graphs: new Map(), nodes: new Map(), strays: [] };

  function addGraph(outline: Outline, written: Json, loopId?: string, outer?: GraphMeaning): void {
    const { stateSchema, nodes, edges } = isJsonObject(written) ? written : {};
    const graph = { outline, declared: isJsonObject(stateSchema) ? mapValues(stateSchema, settleField) : {}, outer };
    meaning.graphs.set(loopId, graph);
    const placeOf = (...keys: PropertyKey[]) => within({ path: outline.path, nodeId: loopId }, ...keys);

    const byPath = new Map(outline.nodes.map((node) => [node.path, node]));
    // A node without `maxVisits` takes a larger one from its neighbours, so then the default is worth stating.
    const raised = outline.nodes.some(({ config }) => Number(config.maxVisits) > DEFAULT_MAX_VISITS);
    const defaults: JsonObject = { join: 'any', ...(!raised && { maxVisits: DEFAULT_MAX_VISITS }) };
    for (const [index, content] of listOf(nodes).entries()) {
      const node = byPath.get(placeOf('nodes', index).path);
      if (!node || meaning.nodes.has(node.id) || !isJsonObject(content)) {
        meaning.strays.push({ ...placeOf('nodes', index), content });
        continue;
      }
      // With an error, its config lacks its type's own keys. What is written is the best guess at them.
      if (!node.intact) node.config = { ...content, ...node.config };
      const spec = language.nodeTypes.get(node.spec.type);
      const traits = spec && node.intact ? traitsOf(spec, node.config) : NO_TRAITS;
      const keys = withoutDefaults(keysOf(node, content, side), { ...defaults, ...traits.defaults });
      meaning.nodes.set(node.id, { outline: node, keys, loopId, speaks: traits.speaks });
      const body = node.parts.find(({ part }) => part === 'body');
      if (node.body && body) addGraph(node.body, body.content, node.id, graph);
    }

    const linked = new Set(outline.nodes.flatMap(({ links }) => links.map(({ path }) => path)));
    for (const [index, content] of listOf(edges).entries()) {
      if (!linked.has(placeOf('edges', index, 'to').path)) meaning.strays.push({ ...placeOf('edges', index), content });
    }
  }

  addGraph(root, ir);
  return meaning;
}

function keysOf(node: OutlineNode, written: JsonObject, side: Side): JsonObject {
  const parts = new Map(node.parts.map((part) => [exitOf(part.at), part]));
  const givesOutput = node.spec.flow === 'end';

  function settle(content: Json, at: PropertyKey[]): Json | undefined {
    const part = parts.get(exitOf(at));
    if (part) return settlePart(part, content, givesOutput);
    if (Array.isArray(content)) return content.map((item, index) => settle(item, [...at, index]) ?? null);
    return isJsonObject(content) ? defined(mapValues(content, (child, key) => settle(child, [...at, key]))) : content;
  }

  const keys = settle(withDefaults(node.spec.config, written) ?? null, []) as JsonObject;
  const next = node.links.filter(({ exit }) => exit === 'next').map(({ to }) => to);
  const isNextReadable = own(written, 'next') === undefined || parts.has('next');
  const pins = node.parts.flatMap((part) => {
    const reference = referenceOf(node, part);
    const version = reference && side.versionOf?.(reference);
    return part.part === 'capability' && part.versionKey && version ? [[part.versionKey, version] as const] : [];
  });
  const { retry } = keys;
  const settled = defined({
    ...keys,
    ...Object.fromEntries(pins),
    ...(isNextReadable && { next: next.length > 0 ? asSet(next) : undefined }),
    retry: isJsonObject(retry) ? defined({ ...retry, on: retry.on && asSet(retry.on) }) : retry,
  });
  return withoutDefaults(settled, { retry: { backoffMs: DEFAULT_BACKOFF_MS } });
}
