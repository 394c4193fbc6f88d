import { type Json, type JsonObject, isJsonObject } from '../../base/json.js';
import { isPath } from './path-syntax.js';
import { InvalidSyntax } from './syntax.js';
import { isTemplate } from './template-syntax.js';

/** What the top level of a value means. The items of a list and the members of an object are values again. */
export type ValueForm =
  | { kind: 'path' | 'template' | 'expression'; source: string }
  | { kind: 'literal'; value: Json }
  | { kind: 'list'; items: Json[] }
  | { kind: 'object'; members: JsonObject };

/** Throws `InvalidSyntax`. */
export function formOf(source: Json): ValueForm {
  if (typeof source === 'string') {
    if (isPath(source)) return { kind: 'path', source };
    if (isTemplate(source)) return { kind: 'template', source };
  }
  if (Array.isArray(source)) return { kind: 'list', items: source };
  if (!isJsonObject(source)) return { kind: 'literal', value: source };

  const { $expr, $literal } = source;
  if ($expr === undefined && $literal === undefined) return { kind: 'object', members: source };
  if (Object.keys(source).length > 1) {
    throw new InvalidSyntax(
      'EXPRESSION_INVALID',
      `${$expr === undefined ? '$literal' : '$expr'} has to be the only key of its object.`,
      'Move the other keys out, or wrap the whole object in { "$literal": … } to keep it as it is.',
    );
  }
  if ($literal !== undefined) return { kind: 'literal', value: $literal };
  if (typeof $expr === 'string') return { kind: 'expression', source: $expr };
  throw new InvalidSyntax('EXPRESSION_INVALID', '$expr has to hold text.', 'Write it as { "$expr": "$.price * 2" }.');
}
