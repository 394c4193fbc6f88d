// Writes Weft's paths, expressions and templates, so that an export's text stays text.
import { type Json, isJsonObject } from '../../../base/json.js';
import { isPath } from '../../../ir/values/path-syntax.js';
import { isTemplate } from '../../../ir/values/template-syntax.js';
import type { Variable } from '../step.js';

type Place = Pick<Variable, 'keys'>;

const PLAIN_NAME = /^[\p{L}_][\p{L}\p{M}\p{N}_]*$/u;
export const LIQUID_WORDS = 'nil null true false empty blank and or not contains forloop continue'.split(' ');

/** Text in quotes, as paths and expressions read it. */
export function quoted(content: string): string {
  return `'${JSON.stringify(content).slice(1, -1).replaceAll('\\"', '"').replaceAll("'", "\\'")}'`;
}

/** Liquid looks for the end of a tag without regard to quotes. */
export function liquidText(content: string): string {
  return quoted(content).replace(/(?<=[%}])\}/g, '\\u007d');
}

export function pathOf(place: Place | undefined): string | null {
  return place ? pathTo(...place.keys) : null;
}

export function pathTo(...keys: string[]): string {
  return `$${keys.map((key) => (PLAIN_NAME.test(key) ? `.${key}` : `[${quoted(key)}]`)).join('')}`;
}

/** As an operand of an expression. */
export function operandOf(place: Place | undefined): string {
  return pathOf(place) ?? 'null';
}

export function liquidOf(place: Place | undefined): string {
  return place ? liquidName(...place.keys) : 'nil';
}

export function liquidName(...keys: string[]): string {
  return keys.map(liquidStep).join('').replace(/^\./, '');
}

export function liquidStep(key: string): string {
  return PLAIN_NAME.test(key) && !LIQUID_WORDS.includes(key) ? `.${key}` : `[${liquidText(key)}]`;
}

/** Text as part of a template. A last brace would join the braces of whatever follows. */
export function verbatim(content: string, { followed = true } = {}): string {
  return content.replace(/\{+(%?)/g, (opening, percent: string, at: number) => {
    const isLast = followed && at + opening.length === content.length;
    return opening.length > 1 || percent || isLast ? `{{ '${opening}' }}` : opening;
  });
}

/** A template where a value is expected, which must not be taken for a path. */
export function templateValue(template: string): string {
  return isPath(template) ? `{{ '$' }}${template.slice(1)}` : template;
}

export function literal(value: Json): Json {
  return isInert(value) ? value : { $literal: value };
}

function isInert(value: Json): boolean {
  if (typeof value === 'string') return !isPath(value) && !isTemplate(value);
  if (typeof value !== 'object' || value === null) return true;
  return !(isJsonObject(value) && ('$expr' in value || '$literal' in value)) && Object.values(value).every(isInert);
}

export function firstOf(operands: string[]): Json {
  const [only = null, second] = operands;
  return second === undefined ? only : { $expr: `coalesce(${operands.join(', ')})` };
}
