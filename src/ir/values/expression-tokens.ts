import { nearest } from '../../base/nearest.js';
import { isSafeNumber } from '../../base/parse-json.js';
import type { Expression } from './expression-syntax.js';
import { type FunctionName, functions, isFunctionName } from './functions.js';
import { readPath } from './path-syntax.js';
import { InvalidSyntax, QUOTED, lookalike, refuseLookalikes } from './syntax.js';
import { toHalfWidth } from './text.js';
import { shorten } from './wording.js';

export interface Token {
  text: string;
  /** What a path, a literal or a function's name stands for. Signs and spaces have none. */
  leaf?: Expression | FunctionName;
}

const SPACE = /[ \t\r\n]+/y;
const SIGN = /[=!]==?|[<>]=|&&|\|\||=[<>]|<>|\*\*|\?\?|[^\w\u0080-\uffff]/y;
const NUMBER = /(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][+-]?\d+)?/y;
const STRING = new RegExp(QUOTED, 'ys');
const WORD = /[\w\u0080-\uffff]+/y;
const PATH_STEP = /\.\.?(?:\*|[\w\u0080-\uffff]*)/y;

const SIGNS = new Set('== != < <= > >= && || ! + - * / % ? : ( ) [ ] ,'.split(' '));
const KEYWORDS = new Map(Object.entries({ true: true, false: false, null: null }));
const ESCAPES = new Map(Object.entries({ n: '\n', r: '\r', t: '\t', '\\': '\\', '/': '/', "'": "'", '"': '"' }));

/** What people bring along from other languages, by what to write instead. */
const SLIPS = new Map(
  Object.entries({
    '==': ['=', '===', 'is', 'eq'],
    '!=': ['!==', '<>'],
    '>=': ['=>'],
    '<=': ['=<'],
    '&&': ['&', 'and'],
    '||': ['|', 'or'],
    '!': ['not'],
    true: ['true'],
    false: ['false'],
    null: ['null', 'none', 'nil', 'undefined'],
    'contains(list, item)': ['in', 'contains', 'includes'],
    'coalesce(value, fallback)': ['??'],
    'len(value)': ['length(', 'size(', 'count('],
    'test ? value : other': ['if', 'if('],
    '$.sys.now': ['now(', 'today('],
    '$.field': ['{'],
  }).flatMap(([meant, slips]) => slips.map((slip) => [slip, meant] as const)),
);

export function invalidExpression(problem: string, hint: string): InvalidSyntax {
  return new InvalidSyntax('EXPRESSION_INVALID', `The expression ${problem}.`, hint);
}

export function tokenize(source: string): Token[] {
  const tokens: Token[] = [];
  for (let index = 0; index < source.length;) {
    const token = readToken(source, index);
    tokens.push(token);
    index += token.text.length;
  }
  return tokens;
}

function matchAt(pattern: RegExp, source: string, index: number): string | undefined {
  pattern.lastIndex = index;
  return pattern.exec(source)?.[0];
}

function readToken(source: string, index: number): Token {
  const first = source.charAt(index);
  if (first === '$') return readPathToken(source, index);
  if (first === "'" || first === '"') return readString(source, index);
  const space = matchAt(SPACE, source, index);
  if (space) return { text: space };
  const number = matchAt(NUMBER, source, index);
  if (number) return readNumber(number);
  const word = matchAt(WORD, source, index);
  if (word)
    return readWord(
      word,
      source
        .slice(index + word.length)
        .trimStart()
        .startsWith('('),
    );

  const sign = matchAt(SIGN, source, index) ?? first;
  if (SIGNS.has(sign)) return { text: sign };
  throw slip(sign) ?? invalidExpression(`cannot use ${sign} here`, hintForSign(sign));
}

function hintForSign(sign: string): string {
  if (sign === '.') return 'A dot belongs inside a path, as in $.order.total. Functions are written as lower($.name).';
  return 'The operators are == != < <= > >= && || ! + - * / % and ? :';
}

function slip(text: string, key = text): InvalidSyntax | undefined {
  const meant = SLIPS.get(key.toLowerCase());
  return meant === undefined ? undefined : invalidExpression(`cannot use ${text}`, `Write ${meant} instead.`);
}

function readPathToken(source: string, start: number): Token {
  const bare = matchAt(WORD, source, start + 1);
  if (bare) {
    refuseLookalikes('EXPRESSION_INVALID', bare);
    throw invalidExpression(`has $${shorten(bare)}, which is not a path`, `Write $.${shorten(bare)} for a field.`);
  }
  let end = start + 1;
  for (;;) {
    const step = source[end] === '[' ? bracketsAt(source, end) : matchAt(PATH_STEP, source, end);
    if (step === undefined) break;
    end += step.length;
  }
  const text = source.slice(start, end);
  refuseLookalikes('EXPRESSION_INVALID', text.replace(QUOTED, ''));
  if (source[end] === '(') throw invalidExpression(`calls ${shorten(text)}`, hintForSign('.'));
  return { text, leaf: { kind: 'path', path: readPath(text) } };
}

/** Up to the bracket that closes the one at `start`, or else to the end, for the path's parser to refuse. */
function bracketsAt(source: string, start: number): string {
  let end = start;
  let open = 0;
  do {
    const part = matchAt(STRING, source, end) ?? source.charAt(end);
    open += Number(part === '[') - Number(part === ']');
    end += part.length;
  } while (open > 0 && end < source.length);
  return source.slice(start, end);
}

function readString(source: string, index: number): Token {
  const text = matchAt(STRING, source, index);
  if (text === undefined) {
    refuseLookalikes('EXPRESSION_INVALID', source.slice(index).replace(/[^‘’“”＇＂]/g, ''));
    throw invalidExpression(`never closes the quote at character ${index + 1}`, `End the text with ${source[index]}.`);
  }
  const value = text.slice(1, -1).replace(/\\(u[\da-fA-F]{4}|.)/gs, (escape, name: string) => {
    const character = name.length > 1 ? String.fromCharCode(parseInt(name.slice(1), 16)) : ESCAPES.get(name);
    if (character !== undefined) return character;
    throw invalidExpression(`has the unknown escape ${escape}`, 'Write \\\\ for a backslash.');
  });
  return { text, leaf: { kind: 'literal', value } };
}

function readNumber(text: string): Token {
  const value = Number(text);
  if (isSafeNumber(value)) return { text, leaf: { kind: 'literal', value } };
  throw invalidExpression(`has ${shorten(text)}, which is too large to hold exactly`, 'Put a long id in quotes.');
}

function readWord(text: string, called: boolean): Token {
  const value = KEYWORDS.get(text);
  if (value !== undefined) return { text, leaf: { kind: 'literal', value } };
  if (called && isFunctionName(text)) return { text, leaf: text };

  refuseLookalikes('EXPRESSION_INVALID', text);
  if (/^[０-９]/.test(text)) throw lookalike('EXPRESSION_INVALID', text.charAt(0), toHalfWidth(text.charAt(0)));
  const word = shorten(text);
  const known = (called ? slip(word, `${word}(`) : undefined) ?? slip(word);
  if (known) throw known;
  if (!called) {
    throw invalidExpression(`has the bare word ${word}`, `Write $.${word} for a field, or '${word}' for text.`);
  }
  const names = Object.keys(functions);
  const meant = nearest(word, names);
  const hint = meant ? `Did you mean ${meant}?` : `The functions are ${names.join(', ')}.`;
  throw invalidExpression(`calls ${word}, which is not a function`, hint);
}
