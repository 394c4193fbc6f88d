// A rule's value is typed without quotes. They are needed only for text that would be taken for something else.
import { isPath, quote } from '../fields/paths.js';
import { numberIn } from '../loose.js';
import type { Operand } from './condition.js';
import { unquote } from './parse-condition.js';

/** Against a field that `isText`, 007 and true are text too. */
export function readOperand(text: string, isText: boolean): Operand {
  if (text !== '$' && isPath(text)) return { path: text };
  if (text === 'null') return { constant: null };
  const typed = isText ? undefined : text === 'true' || text === 'false' ? text === 'true' : numberIn(text);
  return { constant: typed ?? unquote(text) ?? text };
}

export function showOperand(operand: Operand, isText: boolean): string {
  if ('path' in operand) return operand.path;
  const { constant } = operand;
  if (typeof constant !== 'string') return String(constant);
  const read = readOperand(constant, isText);
  return 'constant' in read && read.constant === constant ? constant : quote(constant);
}
