import { type Json, type JsonObject, isJsonObject, own } from '../base/json.js';
import { type Reference, referenceOf } from './checks/references.js';
import type { Language } from './node-spec.js';
import { allNodes } from './parsing/outline.js';
import { parseDocument } from './parsing/parse-document.js';

/** Rewrites the keys that node types mark as naming a capability or a workflow, and no text that merely looks like one. */
export function renameReferences(
  ir: JsonObject,
  language: Language,
  rename: (reference: Reference) => string,
): JsonObject {
  const { outline } = parseDocument(ir, language);
  let renamed: Json = ir;
  for (const node of outline ? allNodes(outline) : []) {
    for (const part of node.parts) {
      const reference = referenceOf(node, part);
      const name = reference && rename(reference);
      if (name === undefined || name === part.content) continue;
      renamed = replaceAt(renamed, [...keysOf(node.path), ...part.at.map(String)], name);
    }
  }
  return renamed as JsonObject;
}

function keysOf(pointer: string): string[] {
  return pointer
    .split('/')
    .slice(1)
    .map((segment) => segment.replaceAll('~1', '/').replaceAll('~0', '~'));
}

/** A name that was left to its default has no key yet, and gets one. */
function replaceAt(value: Json | undefined, [key, ...rest]: string[], name: string): Json {
  if (key === undefined) return name;
  if (Array.isArray(value)) return value.with(Number(key), replaceAt(value[Number(key)], rest, name));
  const object = isJsonObject(value) ? value : {};
  return { ...object, [key]: replaceAt(own(object, key), rest, name) };
}
