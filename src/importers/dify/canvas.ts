import { type Json, type JsonObject, isJsonObject } from '../../base/json.js';
import { Untranslatable, objectAt, objectsIn, textOf } from './shapes.js';

/** A node as Dify has it. */
export interface Block {
  id: string;
  type: string;
  title: string;
  data: JsonObject;
  /** The iteration or loop that it lies in. */
  parentId: string | undefined;
  /** The exits that it can take. */
  handles: string[];
  /** Every variable that it names. */
  mentions: string[][];
  /** Its place and size on the canvas. */
  frame: JsonObject;
}

export interface Link {
  from: string;
  handle: string;
  to: string;
}

export interface Canvas {
  blocks: Map<string, Block>;
  notes: Block[];
  links: Link[];
  /** How many edges join nothing, or leave by an exit that their node no longer has. */
  looseEdges: number;
}

export const ONWARD = 'source';
export const ON_FAILURE = 'fail-branch';
const NAMESPACES = ['sys', 'env', 'conversation'];
export const REFERENCE = /\{\{#([\w-]{1,64}(?:\.[^\s.#{}]{1,64}){1,10}|context|histories)#\}\}/g;

export function readCanvas(graph: JsonObject): Canvas {
  if (!Array.isArray(graph.nodes)) throw new Untranslatable('`workflow.graph.nodes` is not a list');
  const nodes = objectsIn(graph.nodes);
  const ids = new Set([...NAMESPACES, ...nodes.map(({ id }) => textOf(id))]);
  if (ids.has('') || ids.size - NAMESPACES.length < graph.nodes.length) {
    throw new Untranslatable('not every node has an id of its own');
  }
  if (!Array.isArray(graph.edges ?? [])) throw new Untranslatable('`workflow.graph.edges` is not a list');

  const isNote = ({ type }: JsonObject) => type === 'custom-note';
  const all = nodes.filter((node) => !isNote(node)).map((node) => readBlock(node, ids));
  const blocks = new Map(all.map((block) => [block.id, block]));
  const edges = Array.isArray(graph.edges) ? graph.edges : [];
  const links = objectsIn(edges).flatMap((edge) => readLink(edge, blocks) ?? []);
  const notes = nodes.filter(isNote).map((node) => readBlock(node, ids));
  return { blocks, notes, links, looseEdges: edges.length - links.length };
}

function readBlock(node: JsonObject, ids: ReadonlySet<string>): Block {
  const data = objectAt(node, 'data');
  const { x, y } = objectAt(node, 'position');
  const frame = Object.entries({ x, y, width: node.width, height: node.height });
  return {
    id: textOf(node.id),
    type: textOf(data.type),
    title: textOf(data.title),
    data,
    parentId: textOf(node.parentId) || textOf(data.iteration_id) || textOf(data.loop_id) || undefined,
    handles: handlesOf(data),
    mentions: mentionsIn(data, ids),
    frame: { x: 0, y: 0, ...Object.fromEntries(frame.filter(([, size]) => typeof size === 'number')) },
  };
}

function handlesOf({ type, cases, classes, user_actions: actions }: JsonObject): string[] {
  const idsIn = (items: Json | undefined) => objectsIn(items).map((item) => textOf(item.case_id ?? item.id));
  if (type === 'end' || type === 'loop-end') return [];
  if (type === 'if-else') return [...(Array.isArray(cases) ? idsIn(cases) : ['true']), 'false'];
  if (type === 'human-input') return [...idsIn(actions), '__timeout'];
  return type === 'question-classifier' && idsIn(classes).length > 0 ? idsIn(classes) : [ONWARD];
}

function readLink(edge: JsonObject, blocks: ReadonlyMap<string, Block>): Link | undefined {
  const [from, to] = [edge.source, edge.target].map((id) => blocks.get(textOf(id)));
  if (!from || !to || from.parentId !== to.parentId || isStart(to)) return undefined;
  const written = textOf(edge.sourceHandle);
  const handle = written !== ON_FAILURE && from.handles.includes(ONWARD) ? ONWARD : written;
  const exists = handle === ON_FAILURE ? from.data.error_strategy === ON_FAILURE : from.handles.includes(handle);
  return exists ? { from: from.id, handle, to: to.id } : undefined;
}

export function isStart({ type }: Block): boolean {
  return ['start', 'iteration-start', 'loop-start'].includes(type);
}

/** It needs no knowledge of the node's type, so it also serves for those that cannot be translated. */
function mentionsIn(value: Json, ids: ReadonlySet<string>): string[][] {
  if (typeof value === 'string') return Array.from(value.matchAll(REFERENCE), ([, path = '']) => path.split('.'));
  if (isJsonObject(value)) return Object.values(value).flatMap((member) => mentionsIn(member, ids));
  if (!Array.isArray(value)) return [];
  const keys = value.map(textOf);
  const isSelector = keys.length > 1 && !keys.includes('') && ids.has(keys[0] ?? '');
  return isSelector ? [keys] : value.flatMap((item) => mentionsIn(item, ids));
}

/** For the nodes that a translation adds. */
export function addedBlock(id: string, type: string): Block {
  return { id, type, title: '', data: {}, parentId: undefined, handles: [ONWARD], mentions: [], frame: {} };
}
