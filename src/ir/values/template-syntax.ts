import { LiquidError, type Template } from 'liquidjs';
import { messageOf } from '../../base/errors.js';
import type { Limits } from '../../base/limits.js';
import { nearest } from '../../base/nearest.js';
import { liquid } from './liquid.js';
import { InvalidSyntax, QUOTED, cachedParser, nestedTooDeeply, refuseLookalikes } from './syntax.js';
import { type TemplateRead, findTemplateReads } from './template-reads.js';
import { shorten } from './wording.js';

export interface ParsedTemplate {
  parts: Template[];
  reads: TemplateRead[];
  /** The names that it takes from outside, or undefined if that is known only while rendering. */
  names: string[] | undefined;
}

export function isTemplate(text: string): boolean {
  return text.includes('{{') || text.includes('{%');
}

/** Throws `InvalidSyntax`. */
export function parseTemplate(source: string, limits: Limits): ParsedTemplate {
  return parseCached(source, limits);
}

const parseCached = cachedParser('TEMPLATE_INVALID', (source): ParsedTemplate => {
  const parts = parseParts(source);
  const reads = findTemplateReads(parts);
  const names = new Set(reads.map(({ keys }) => keys[0]));
  return { parts, reads, names: names.has(undefined) ? undefined : [...names].map(String) };
});

function parseParts(source: string): Template[] {
  try {
    return liquid.parse(source);
  } catch (error) {
    const cause = error instanceof LiquidError ? error.originalError : error;
    if (cause instanceof RangeError) throw nestedTooDeeply('TEMPLATE_INVALID');
    const written = error instanceof LiquidError ? tagAround(source, error.token.begin) : '';
    refuseLookalikes('TEMPLATE_INVALID', written.replace(QUOTED, ''));
    const [, problem = '', place = ''] = /^(.*?)(, line:\d+, col:\d+)?$/s.exec(messageOf(error)) ?? [];
    const message = `The template cannot be read: ${shorten(problem)}${place.replaceAll(':', ' ')}.`;
    throw new InvalidSyntax('TEMPLATE_INVALID', message, hintFor(problem, written));
  }
}

/** The tag or output at `offset`, if it is closed: past it lies prose, whose punctuation is no mistake. */
function tagAround(source: string, offset: number): string {
  const start = Math.max(source.lastIndexOf('{{', offset), source.lastIndexOf('{%', offset), 0);
  return /^\{[{%][^{]{0,500}?[}%]\}/.exec(source.slice(start))?.[0] ?? '';
}

function hintFor(problem: string, written: string): string {
  const filter = /^undefined filter: (.*)/.exec(problem)?.[1];
  if (filter !== undefined) {
    const names = Object.keys(liquid.filters).sort();
    const meant = nearest(filter, names);
    return meant ? `Did you mean ${meant}?` : `The filters are ${names.join(', ')}.`;
  }
  if (/&&|\|\||[^=!<>]=[^=]|===/.test(written) && !written.includes('assign')) {
    return 'A template compares with == and joins tests with and or or. For a fallback, write | default: value.';
  }
  if (written.includes('$')) return 'A template names a field without $, as in {{ order.total }}.';
  return (
    'Write a field as {{ order.total }}, calculate with filters as in {{ count | plus: 1 }}, and close every tag. ' +
    'To keep {{ or {% as text, put it between {% raw %} and {% endraw %}.'
  );
}
