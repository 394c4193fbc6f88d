import { Output, TypeGuards } from 'liquidjs';
import type { Json, JsonObject } from '../../../base/json.js';
import type { Limits } from '../../../base/limits.js';
import { type Read, analyseValue } from '../../../ir/values/analyse.js';
import { type Key, parsePath } from '../../../ir/values/path-syntax.js';
import { findTemplateReads } from '../../../ir/values/template-reads.js';
import { isTemplate, parseTemplate } from '../../../ir/values/template-syntax.js';
import { formOf } from '../../../ir/values/value-syntax.js';
import { type Cover, ECHO, type Layout, WHOLE, derivedFrom, ofLayout, ofMembers, partOf, union } from './cover.js';

/** What is sensitive in the root that paths start at, and among the names that templates see. */
export interface Scope {
  root: Cover | undefined;
  names: Cover | undefined;
  limits: Limits;
}

export function keysOf({ field, keys }: Read): Key[] {
  return field === null ? [] : [field, ...keys];
}

/** What is sensitive in the value that a source gives. */
export function coverOfValue(source: Json, scope: Scope): Cover | undefined {
  const form = formOf(source);
  if (form.kind === 'template') return coverOfTemplate(form.source, scope);
  if (form.kind === 'object') return coverOfMapping(form.members, scope);
  if (form.kind === 'list') return ofMembers(form.items.map((item, index) => [index, coverOfValue(item, scope)]));
  const path = form.kind === 'path' ? parsePath(form.source, scope.limits) : undefined;
  if (path?.singular) return path.keys.reduce(partOf, scope.root);
  return coverOfReads(analyseValue(source, scope.limits).reads.map(keysOf), scope.root);
}

export function coverOfMapping(mapping: JsonObject | undefined, scope: Scope): Cover | undefined {
  return ofMembers(Object.entries(mapping ?? {}).map(([name, source]) => [name, coverOfValue(source, scope)]));
}

/** Marks the places where a template prints something sensitive, whatever its filters have made of it. */
export function coverOfTemplate(source: string, { names, limits }: Scope): Cover | undefined {
  if (!names || !isTemplate(source)) return undefined;
  const hasVariables = /\b(assign|capture)\b/.test(source);
  const layout: Layout = { texts: [], gaps: [] };
  let text = '';
  let inVariables: Cover | undefined;
  let echo: Cover | undefined;

  for (const part of parseTemplate(source, limits).parts) {
    if (TypeGuards.isHTMLToken(part.token)) {
      text += part.token.getContent();
      continue;
    }
    const reads = findTemplateReads([part]).map(({ keys }) => keys);
    const cover = union(inVariables, coverOfReads(reads, names));
    if (hasVariables && !(part instanceof Output)) inVariables = cover;
    if (cover === ECHO) echo = cover;
    layout.texts.push(text);
    layout.gaps.push(cover === WHOLE);
    text = '';
  }
  layout.texts.push(text);
  return union(echo, layout.gaps.includes(true) ? ofLayout(layout) : undefined);
}

function coverOfReads(reads: Key[][], root: Cover | undefined): Cover | undefined {
  return union(...reads.map((keys) => derivedFrom(keys.reduce(partOf, root))));
}
