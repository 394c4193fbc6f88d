import { describeDepth } from '../../base/json-depth.js';
import { measureJson } from '../../base/json-size.js';
import { type Json, isJsonObject } from '../../base/json.js';
import type { Limits } from '../../base/limits.js';
import { documentSchema } from '../document.js';
import { Findings, Room } from '../findings.js';
import type { Language } from '../node-spec.js';
import { parseShape, reportShape } from '../shape.js';
import type { Workflow } from '../workflow.js';
import { type Outline, type Parsing, doubt } from './outline.js';
import { parseGraph } from './parse-graph.js';

export interface ParsedDocument extends Parsing {
  /** Missing if any of the document's own keys is wrong. */
  heading?: Omit<Workflow, 'graph'>;
  /** Missing if the document passes a limit or has no list of nodes. */
  outline?: Outline;
}

const ROOT = { path: '' };

export function parseDocument(ir: Json, language: Language): ParsedDocument {
  const parsing: Parsing = {
    language,
    findings: new Findings(),
    syntaxRoom: new Room(),
    doubts: new Set(),
    nodeIds: new Set(),
  };
  const { findings } = parsing;
  const excess = describeExcess(ir, language.limits);
  if (excess) {
    findings.error('IR_INVALID', ROOT, `The workflow ${excess}.`, 'Split it into smaller workflows.');
    return parsing;
  }
  if (!isJsonObject(ir)) {
    findings.error('IR_INVALID', ROOT, 'A workflow must be an object.', 'Give it an `id`, a `name` and `nodes`.');
    return parsing;
  }

  const { data, error } = parseShape(documentSchema, ir);
  doubt(reportShape(error?.issues ?? [], ROOT, findings), parsing.doubts);
  return {
    ...parsing,
    heading: data && { id: data.id, name: data.name, version: data.version, limits: data.limits ?? {} },
    outline: Array.isArray(ir.nodes) ? parseGraph(ir, ROOT, parsing) : undefined,
  };
}

function describeExcess(ir: Json, { jsonDepth, irBytes, irNodes }: Limits): string | undefined {
  const { bytes, depth } = measureJson(ir);
  if (depth > jsonDepth) return describeDepth({ jsonDepth });
  if (bytes > irBytes) return `is larger than the limit of ${irBytes} bytes (WEFT_LIMIT_IR_BYTES)`;
  if (countNodes(ir) > irNodes) return `has more than the limit of ${irNodes} nodes (WEFT_LIMIT_IR_NODES)`;
  return undefined;
}

/** Counts before any node is read, so a body is any key of a node that holds a list of `nodes`. */
function countNodes(graph: Json): number {
  if (!isJsonObject(graph) || !Array.isArray(graph.nodes)) return 0;
  const keys = graph.nodes.flatMap((node) => (isJsonObject(node) ? Object.values(node) : []));
  return keys.reduce<number>((count, key) => count + countNodes(key), graph.nodes.length);
}
