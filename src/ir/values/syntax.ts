import { LRUCache } from 'lru-cache';
import { StepError } from '../../base/errors.js';
import { type Limits, settingOf } from '../../base/limits.js';
import { toHalfWidth } from './text.js';

export type SyntaxCode = 'EXPRESSION_INVALID' | 'TEMPLATE_INVALID' | 'PATH_INVALID';

/** A path, expression or template that cannot be read. The checks report it, so a published workflow never throws it. */
export class InvalidSyntax extends StepError {
  declare readonly code: SyntaxCode;

  constructor(
    code: SyntaxCode,
    message: string,
    readonly hint: string,
  ) {
    super(code, message, { hint });
  }
}

/** Parsed sources are walked by recursion, and this keeps every walk far from the end of the stack. */
export const MAX_NESTING = 200;

export function nestedTooDeeply(code: SyntaxCode): InvalidSyntax {
  return new InvalidSyntax(
    code,
    `The ${nounOf(code)} is nested more than ${MAX_NESTING} levels deep.`,
    'Work out parts of it in an assign node first.',
  );
}

/** Parses each source once. The limit on length is checked every time, since callers may differ in it. */
export function cachedParser<Parsed extends object>(code: SyntaxCode, parse: (source: string) => Parsed) {
  const cache = new LRUCache<string, Parsed>({
    max: 20_000,
    maxSize: 2_000_000,
    sizeCalculation: (_, source) => source.length + 1,
    memoMethod: (source) => parse(source),
  });
  const limit = code === 'TEMPLATE_INVALID' ? 'templateLength' : 'expressionLength';
  return (source: string, limits: Limits): Parsed => {
    if (source.length <= limits[limit]) return cache.get(source) ?? cache.memo(source);
    const message = `The ${nounOf(code)} is longer than the limit of ${limits[limit]} characters (${settingOf(limit)}).`;
    throw new InvalidSyntax(code, message, 'Work out parts of it in an assign node first.');
  };
}

const LOOKALIKES = new Map(
  Object.entries({
    "'": '‘’「」',
    '"': '“”『』',
    '.': '。',
    ',': '、',
    '[': '【',
    ']': '】',
    '<': '《〈',
    '>': '》〉',
    '<=': '≤',
    '>=': '≥',
    '!=': '≠',
    '*': '×',
    '/': '÷',
    '-': '−–—',
    $: '￥',
    ' ': '\u00a0\u3000',
  }).flatMap(([meant, typed]) => typed.split('').map((character) => [character, meant] as const)),
);

/** The ASCII that a curly quote or a full-width sign stands in for. */
function meantBy(character: string): string | undefined {
  const narrow = toHalfWidth(character);
  return narrow !== character && /\W/.test(narrow) ? narrow : LOOKALIKES.get(character);
}

/** Refuses the first curly quote or full-width sign in `text`, which the caller has cleared of quoted strings. */
export function refuseLookalikes(code: SyntaxCode, text: string): void {
  for (const character of text) {
    const meant = meantBy(character);
    if (meant !== undefined) throw lookalike(code, character, meant);
  }
}

export function lookalike(code: SyntaxCode, character: string, meant: string): InvalidSyntax {
  const point = `U+${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}`;
  const replacement = meant === ' ' ? 'a plain space' : meant;
  const bracketed = code === 'TEMPLATE_INVALID' ? "{{ ['name'] }}" : "$['name']";
  return new InvalidSyntax(
    code,
    `The ${nounOf(code)} has ${character} (${point}) in place of ${replacement}`,
    `Replace ${character} with ${replacement} and type signs in half-width mode. ` +
      `If it is part of a field's name, write ${bracketed}.`,
  );
}

export const QUOTED = /'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"/gs;

function nounOf(code: SyntaxCode): string {
  return code.replace('_INVALID', '').toLowerCase();
}
