import { textIn } from '../loose.js';
import { isPath, pathOf, variableOf } from './paths.js';
import type { Known } from './scope.js';

/** A `value` is a path if it starts like one, and otherwise a template. A `path` may be typed without its `$.`. */
export type Syntax = 'template' | 'expression' | 'value' | 'path';

export interface Readable {
  byPath: Known[];
  byTemplate: Known[];
}

export interface Completion {
  label: string;
  type: string | undefined;
  /** The whole text once it is taken, and where the caret then is. */
  text: string;
  caret: number;
}

const MOST_OFFERED = 50;
/** No name is longer, and a prompt may be very long. */
const LOOK_BACK = 300;
const IN_OUTPUT = /\{\{-?(\s*)([^\s{}|]*)$/;
const IN_TAG = /\{%-?\s*(?:if|unless|elsif|case|for\s+\S+\s+in)(\s+)([^\s{}%]*)$/;
const IN_EXPRESSION = /\$[^\s()!=<>&|,+*/%?:$-]*$/;
const REST_OF_NAME = /^[\p{L}\p{N}_.]*/u;

export function complete(text: string, caret: number, syntax: Syntax, readable: Readable): Completion[] {
  const before = text.slice(Math.max(caret - LOOK_BACK, 0), caret);
  const rest = text.slice(caret);

  function offer(typed: string, known: Known[], spell: typeof pathOf, after: string, closing = ''): Completion[] {
    const sought = typed.replace(/^\$\.?/, '').toLowerCase();
    const start = text.slice(0, caret - typed.length);
    const closeness = (name: string) => Number(name === sought) + Number(name.startsWith(sought));
    const found = known
      .map(({ keys, field }) => ({ keys, field, name: variableOf(keys).toLowerCase() }))
      .filter(({ name }) => name.includes(sought))
      .sort((a, b) => closeness(b.name) - closeness(a.name))
      .slice(0, MOST_OFFERED)
      .map(({ keys, field }) => {
        const written = start + spell(keys) + closing;
        return { label: spell(keys), type: textIn(field.type), text: written + after, caret: written.length };
      });
    return found.length === 1 && found[0]?.text === text ? [] : found;
  }

  if (syntax === 'path' || (syntax === 'value' && isPath(text)))
    return offer(text.slice(0, caret), readable.byPath, pathOf, '');
  if (syntax === 'expression') {
    const [typed] = IN_EXPRESSION.exec(before) ?? [];
    return typed === undefined ? [] : offer(typed, readable.byPath, pathOf, rest.replace(REST_OF_NAME, ''));
  }
  const output = IN_OUTPUT.exec(before);
  const [, space = '', typed] = output ?? IN_TAG.exec(before) ?? [];
  if (typed === undefined) return [];
  // Where the braces are still open, what follows the caret is the author's own text and no part of the name.
  const isClosed = /^[^{}]*[}%]\}/.test(rest);
  const after = isClosed ? rest.replace(REST_OF_NAME, '') : rest;
  return offer(typed, readable.byTemplate, variableOf, after, output && !isClosed ? `${space}}}` : '');
}
