import type { Json } from '../base/json.js';
import type { Diagnostic } from './diagnostic.js';
import type { Language } from './node-spec.js';
import { allNodes } from './parsing/outline.js';
import { parseDocument } from './parsing/parse-document.js';

/** The capabilities that a workflow may name. */
export interface Catalogue {
  find(kind: string, name: string): { inputSchema?: Json; outputSchema?: Json } | undefined;
  names(kind: string): string[];
}

export interface CheckOptions {
  /** Without one, references are not checked. */
  catalogue?: Catalogue;
  /** The ids of the nodes whose capabilities need not exist. */
  mocked?: ReadonlySet<string>;
}

/** Every problem of an IR at once. */
export function checkWorkflow(ir: Json, language: Language, _options: CheckOptions = {}): Diagnostic[] {
  return parseDocument(ir, language).findings.diagnostics;
}

/** The capabilities that an IR names, each once, even if it has errors. */
export function referencesOf(ir: Json, language: Language): { kind: string; name: string }[] {
  const { outline } = parseDocument(ir, language);
  const references = new Map<string, { kind: string; name: string }>();
  for (const part of outline ? allNodes(outline).flatMap((node) => node.parts) : []) {
    if (part.part !== 'capability' || typeof part.content !== 'string') continue;
    references.set(`${part.kind}\0${part.content}`, { kind: part.kind, name: part.content });
  }
  return [...references.values()];
}
