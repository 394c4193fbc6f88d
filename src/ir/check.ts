import { type Json, isJsonObject } from '../base/json.js';
import { checkGraph } from './checks/graph.js';
import { type CheckOptions, type Reference, referenceOf } from './checks/references.js';
import type { Diagnostic } from './diagnostic.js';
import type { Language } from './node-spec.js';
import { inputFields } from './parse.js';
import { allNodes } from './parsing/outline.js';
import { parseDocument } from './parsing/parse-document.js';

export type { Catalogue, Reference } from './checks/references.js';

/** Every problem of an IR at once: errors before warnings, and each of those in the order of the nodes. */
export function checkWorkflow(ir: Json, language: Language, options: CheckOptions = {}): Diagnostic[] {
  const { outline, ...parsing } = parseDocument(ir, language);
  const key = options.key ?? (isJsonObject(ir) && typeof ir.id === 'string' ? ir.id : undefined);
  if (outline && !parsing.findings.isFull)
    checkGraph(outline, parsing, { ...options, key }, { given: Object.keys(inputFields({ graph: outline })) });

  const positions = new Map((outline ? allNodes(outline) : []).map(({ id }, index) => [id, index]));
  const positionOf = ({ nodeId }: Diagnostic) => positions.get(nodeId ?? '') ?? -1;
  const isWarning = ({ severity }: Diagnostic) => Number(severity === 'WARNING');
  return parsing.findings.diagnostics.toSorted((a, b) => isWarning(a) - isWarning(b) || positionOf(a) - positionOf(b));
}

/** The capabilities and workflows that an IR names, each once, even if it has errors. */
export function referencesOf(ir: Json, language: Language): Reference[] {
  const { outline } = parseDocument(ir, language);
  const all = (outline ? allNodes(outline) : []).flatMap((node) =>
    node.parts.flatMap((part) => referenceOf(node, part) ?? []),
  );
  return [...new Map(all.map((reference) => [JSON.stringify(reference), reference])).values()];
}

/** Even if the IR has errors. */
export function nodeIdsOf(ir: Json, language: Language): Set<string> {
  const { outline } = parseDocument(ir, language);
  return new Set((outline ? allNodes(outline) : []).map(({ id }) => id));
}
