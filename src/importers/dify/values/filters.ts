// Tests of one item of a list, as filters of a path.
import { z } from 'zod';
import { type Json, own } from '../../../base/json.js';
import type { Field } from '../../../ir/field.js';
import { show } from '../../../ir/values/wording.js';
import { Untranslatable, json, text, textOf } from '../shapes.js';
import { quoted } from './syntax.js';
import { isConstant } from './text.js';
import { constantFor, fileKeyOf } from './types.js';

export const itemTestSchema = z.object({ key: text, comparison_operator: text, value: json });
export type ItemTest = z.output<typeof itemTestSchema>;

/** A filter can compare only with constants and fields. This gives the path of a field that holds the text. */
export type Prepare = (source: string, use: 'value' | { before: string; after: string }, type: Field) => string;

export const ORDERINGS: Record<string, string> = { '>': '>', '<': '<', '≥': '>=', '≤': '<=', '>=': '>=', '<=': '<=' };
const EQUALITIES: Record<string, string> = { is: '==', '=': '==', 'is not': '!=', '≠': '!=', '!=': '!=' };
const ANCHORS: Record<string, [string, string]> = {
  contains: ['', ''],
  'start with': ['^', ''],
  'end with': ['', '$'],
};
const NEGATIONS: Record<string, string> = { 'not contains': 'contains', 'not in': 'in', 'not empty': 'empty' };
const MEDIA = ['image', 'audio', 'video'];

export function filterOf(item: Field, test: ItemTest, prepare: Prepare): string {
  const { key, comparison_operator: operator } = test;
  const negated = own(NEGATIONS, operator);
  if (negated) return `!(${filterOf(item, { ...test, comparison_operator: negated }, prepare)})`;
  if (item.type !== 'file') return compare('@', item, test, prepare);
  if (key === 'type' && operator === 'in') return `(${[test.value].flat().map(kindTest).join(' || ') || '1 == 0'})`;
  if (key === 'extension') return extensionTest(test);
  const [name, type] = fileKeyOf(key);
  return compare(`@.${name}`, type, test, prepare);
}

function compare(subject: string, type: Field, { comparison_operator: operator, value }: ItemTest, prepare: Prepare) {
  const source = typeof value === 'boolean' ? String(value) : textOf(value);
  const operand = () => {
    if (!isConstant(source)) return prepare(source, 'value', type);
    return type.type === 'number' || type.type === 'boolean'
      ? JSON.stringify(constantFor(type, source))
      : quoted(source);
  };
  const sign = own(EQUALITIES, operator) ?? own(ORDERINGS, operator);
  if (sign) return `${subject} ${sign} ${operand()}`;
  if (operator === 'empty') return `${subject} == ''`;
  if (operator === 'in' && Array.isArray(value)) {
    return `(${value.map((choice) => `${subject} == ${quoted(textOf(choice))}`).join(' || ') || '1 == 0'})`;
  }
  const [before, after] = own(ANCHORS, operator) ?? [];
  if (before === undefined || after === undefined) throw cannotTest(operator, 'the items of a list');
  const pattern = isConstant(source)
    ? quoted(before + escapePattern(source) + after)
    : prepare(source, { before, after }, { type: 'string' });
  return `search(${subject}, ${pattern})`;
}

/** Dify's kinds of file, by media type. */
function kindTest(kind: Json): string {
  if (kind === 'document') return `!match(@.mediaType, '(${MEDIA.join('|')})/.*')`;
  if (MEDIA.includes(textOf(kind))) return `match(@.mediaType, '${textOf(kind)}/.*')`;
  throw new Untranslatable(`Weft cannot tell whether a file is of the kind ${show(kind)}`);
}

function extensionTest({ comparison_operator: operator, value }: ItemTest): string {
  const source = textOf(value);
  const extension = escapePattern(source.replace(/^\./, ''));
  const within = source.startsWith('.') ? '' : '[^.]*';
  const patterns: Record<string, string> = {
    is: extension,
    'is not': extension,
    'start with': `${extension}[^.]*`,
    'end with': within + extension,
    contains: `${within}${extension}[^.]*`,
    empty: '[^.]+',
  };
  const pattern = own(patterns, operator);
  if (pattern === undefined || !isConstant(source)) throw cannotTest(operator, "a file's extension");
  return `${operator === 'is not' || operator === 'empty' ? '!' : ''}search(@.name, ${quoted(`[.]${pattern}$`)})`;
}

function escapePattern(content: string): string {
  return content.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

export function cannotTest(operator: string, subject: string): Untranslatable {
  return new Untranslatable(`Weft cannot test ${subject} with ${show(operator)} in this way`);
}
