import { Braces, CircleOff, Hash, List, Quote, Sigma, ToggleLeft, Type, Variable } from 'lucide-react';
import { type Json, isObject, own } from '../../api/json.js';
import { isPath } from '../fields/paths.js';
import { numberIn, textIn } from '../loose.js';

export const KINDS = {
  path: { label: 'Field', icon: Variable },
  text: { label: 'Text or template', icon: Type },
  expression: { label: 'Expression', icon: Sigma },
  number: { label: 'Number', icon: Hash },
  boolean: { label: 'Yes or no', icon: ToggleLeft },
  list: { label: 'List', icon: List },
  object: { label: 'Object', icon: Braces },
  literal: { label: 'JSON, taken as it is', icon: Quote },
  null: { label: 'Nothing', icon: CircleOff },
};
export type Kind = keyof typeof KINDS;

export function kindOf(value: Json): Kind {
  if (value === null) return 'null';
  if (typeof value === 'string') return isPath(value) ? 'path' : 'text';
  if (Array.isArray(value)) return 'list';
  if (!isObject(value)) return typeof value === 'number' ? 'number' : 'boolean';
  if (Object.keys(value).length !== 1) return 'object';
  return typeof value.$expr === 'string' ? 'expression' : value.$literal === undefined ? 'object' : 'literal';
}

/** What is typed for a value of one of the kinds that are typed. */
export function sourceOf(value: Json | undefined): string {
  return typeof value === 'number' ? String(value) : (textIn(own(value, '$expr') ?? value) ?? '');
}

/** The nearest thing of another kind, so that changing the kind loses as little as it can. */
export function convert(value: Json | undefined, kind: Kind): Json {
  const source = sourceOf(Array.isArray(value) ? value[0] : (own(value, '$literal') ?? value));
  const conversions: Record<Kind, Json> = {
    path: isPath(source) ? source : '$.',
    text: isPath(source) ? (source.length > 2 ? `{{${source.replace(/^\$\.?/, '')}}}` : '') : source,
    expression: { $expr: source },
    number: numberIn(source) ?? 0,
    boolean: source !== 'false',
    list: value ? [value] : [],
    object: {},
    literal: { $literal: value ?? '' },
    null: null,
  };
  return conversions[kind];
}
