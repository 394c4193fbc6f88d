import type { Json } from '../../base/json.js';
import type { Fields } from '../field.js';
import type { Findings, Place, Room } from '../findings.js';
import type { Language } from '../node-spec.js';
import type { Mark } from '../parts.js';
import type { Analysis } from '../values/analyse.js';
import type { Graph, GraphNode } from '../workflow.js';

/**
 * As much of a graph as could be read, with the place of everything in it. The checks work on outlines, so that one
 * bad key hides nothing else. The outline of a document with no errors of shape is its `Graph`.
 */
export interface Outline extends Graph {
  nodes: OutlineNode[];
  /** Those of its fields that its `stateSchema` declares. */
  declared: ReadonlySet<string>;
}

export interface OutlineNode extends GraphNode, Place {
  /** Whether all of it could be read. If not, `config` is not to be trusted and it may have more exits. */
  intact: boolean;
  exits: Map<string, string[]>;
  parts: Part[];
  links: Link[];
  sources: Source[];
  writes: Write[];
  body?: Outline;
  /** What its type says of the passes of its body. */
  passes?: { fields: Fields; concurrent: boolean };
}

/** A marked key of a node, with what is written there. */
export type Part = Mark & { at: PropertyKey[]; content: Json };

/** One id in an exit or in `edges`. */
export interface Link extends Place {
  exit: string;
  to: string;
}

/** A value, a template or a test. */
export interface Source extends Place, Analysis {
  part: Part;
  /** Its key in a mapping, among assignments or in a form. */
  name?: string;
  content: Json;
}

export interface Write extends Place {
  field: string;
  /** `result` and `error` are written only by a step that has one. */
  when: 'success' | 'result' | 'error';
  resets: boolean;
}

export interface Parsing {
  language: Language;
  findings: Findings;
  /** Taken by the sources' problems, which the checks report. If it is full, some sources have not been read. */
  syntaxRoom: Room;
  /**
   * Every key and text in what could not be read. Any may be a node that it leads to or a field that it writes, so the
   * checks hold back what would be wrong if so.
   */
  doubts: Set<string>;
  nodeIds: Set<string>;
}

export function doubt(unread: unknown, doubts: Set<string>): void {
  if (typeof unread === 'string') doubts.add(unread);
  if (typeof unread !== 'object' || unread === null) return;
  if (!Array.isArray(unread)) for (const key of Object.keys(unread)) doubts.add(key);
  for (const child of Object.values(unread)) doubt(child, doubts);
}

/** The nodes of a graph and of the bodies within it. */
export function allNodes(outline: Outline): OutlineNode[] {
  return outline.nodes.flatMap((node) => (node.body ? [node, ...allNodes(node.body)] : [node]));
}
