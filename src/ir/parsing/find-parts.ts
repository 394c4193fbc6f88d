import type { z } from 'zod';
import { type Json, isJsonObject, own } from '../../base/json.js';
import { markOf } from '../parts.js';
import { parseShape } from '../shape.js';
import type { Part } from './outline.js';

/** The marked keys of a config as it is written. One that does not fit its schema is left out, apart from a body. */
export function findParts(schema: z.core.$ZodType, content: Json | undefined, at: PropertyKey[] = []): Part[] {
  const { def } = (schema as z.core.$ZodTypes)._zod;
  if (def.type === 'default' || def.type === 'prefault') {
    return findParts(def.innerType, content === undefined ? (def.defaultValue as Json) : content, at);
  }
  if (content === undefined) return [];

  const mark = markOf(schema);
  if (mark) return mark.part === 'body' || fits(schema, content) ? [{ ...mark, at, content }] : [];
  if ('innerType' in def) return findParts(def.innerType, content, at);

  switch (def.type) {
    case 'object':
      if (!isJsonObject(content)) return [];
      return Object.entries(def.shape).flatMap(([key, child]) => findParts(child, own(content, key), [...at, key]));
    case 'record':
      if (!isJsonObject(content)) return [];
      return Object.entries(content).flatMap(([key, child]) => findParts(def.valueType, child, [...at, key]));
    case 'array':
      if (!Array.isArray(content)) return [];
      return content.flatMap((item, index) => findParts(def.element, item, [...at, index]));
    case 'union': {
      const option = def.options.find((candidate) => fits(candidate, content));
      return option ? findParts(option, content, at) : [];
    }
    case 'pipe':
      return findParts(def.in._zod.def.type === 'transform' ? def.out : def.in, content, at);
    case 'lazy':
      return findParts(def.getter(), content, at);
    default:
      return [];
  }
}

function fits(schema: z.core.$ZodType, content: Json): boolean {
  return parseShape(schema as z.ZodType, content).success;
}
