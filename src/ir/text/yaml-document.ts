import { CST, Composer, type Document, Lexer, LineCounter, Parser, isMap, isNode, isScalar, isSeq } from 'yaml';
import { UserError } from '../../base/errors.js';
import type { Limits } from '../../base/limits.js';
import { findSlip } from './slips.js';

/** Both count from 1. */
export interface Position {
  line: number;
  column: number;
}

export interface YamlDocument {
  text: string;
  document: Document.Parsed;
  /** Where a second document starts, if the text has one. */
  nextAt: number | undefined;
  /** Whether it starts as only JSON does. */
  meantAsJson: boolean;
  positionAt: (offset: number) => Position;
}

export function refusal(code: string, { line, column }: Position, problem: string): UserError {
  return new UserError(code, `At line ${line}, column ${column}: ${problem}`);
}

export function tooDeep(position: Position, limits: Limits): UserError {
  return refusal(
    'LIMIT_EXCEEDED',
    position,
    `the document is nested deeper than the limit of ${limits.jsonDepth} levels (WEFT_LIMIT_JSON_DEPTH).`,
  );
}

export function parseYaml(saved: string, limits: Limits, lexer?: Lexer): YamlDocument {
  // YAML ends a line at a lone CR too, and the library does not.
  const text = saved.replace(/\r(?!\n)/g, '\n');
  const lines = new LineCounter();
  const positionAt = (offset: number) => {
    const { line, col } = lines.linePos(offset);
    return { line, column: col };
  };

  // The composer recurses, so the depth is bounded before it is handed anything.
  function* tokens(): Generator<CST.Token> {
    const parser = new Parser(lines.addNewLine);
    lines.addNewLine(0);
    let count = 0;
    for (const lexeme of (lexer ?? new Lexer()).lex(text)) {
      if (lexeme !== CST.SCALAR && lexeme.trim() !== '' && ++count > limits.yamlTokens) {
        const problem = `the document has more than the limit of ${limits.yamlTokens} tokens (WEFT_LIMIT_YAML_TOKENS).`;
        throw refusal('LIMIT_EXCEEDED', positionAt(parser.offset), problem);
      }
      for (const token of parser.next(lexeme)) {
        yield token;
        if (token.type === 'error') return;
      }
      // Besides collections, the stack holds the document and one scalar.
      if (parser.stack.length > limits.jsonDepth + 2) throw tooDeep(positionAt(parser.offset - 1), limits);
    }
    yield* parser.end();
  }

  // The library's own search for duplicate keys is quadratic.
  const composer = new Composer({ schema: 'core', resolveKnownTags: false, stringKeys: true, uniqueKeys: false });
  reportEachFaultOnce(composer);
  const [document, next] = composer.compose(tokens(), true, text.length);
  const fault = document?.errors[0];
  if (fault && !lexer && /^app:/m.test(text) && /^workflow:/m.test(text)) return parseYaml(text, limits, difyLexer());
  const slip = fault && findSlip(text, fault.pos);
  if (slip) throw refusal('IR_INVALID', positionAt(slip.offset), slip.problem);
  return {
    text,
    document: document as Document.Parsed,
    nextAt: next?.range[0],
    meantAsJson: /^[\s[]*\{\s*["'/]/.test(text),
    positionAt,
  };
}

/**
 * Dify lets a quoted text go on at any indentation, and exports that were edited by hand rely on that. Elsewhere the
 * indentation is what finds a missing quote on its own line. The library has no option for it.
 */
function difyLexer(): Lexer {
  const lexer = new Lexer();
  const lexQuoted = lexer['parseQuotedScalar'] as (this: Lexer) => Generator<string, string>;
  lexer['parseQuotedScalar'] = function* () {
    const indent = lexer['indentNext'] as number;
    lexer['indentNext'] = 0;
    const state = yield* lexQuoted.call(lexer);
    lexer['indentNext'] = indent;
    return state;
  };
  return lexer;
}

/** The composer makes an `Error` for every fault, and has no option to stop: a million stray commas take many seconds. */
function reportEachFaultOnce(composer: Composer): void {
  const report = composer['onError'] as (source: unknown, code: string, ...rest: unknown[]) => void;
  const reported = new Set<string>();
  composer['onError'] = (source: unknown, code: string, ...rest: unknown[]) => {
    if (!reported.has(code)) report(source, code, ...rest);
    reported.add(code);
  };
}

/** Where the key or item at a JSON Pointer starts, or else the nearest of its ancestors that was written. */
export function locate({ document, positionAt }: YamlDocument, pointer: string): Position {
  let node: unknown = document.contents;
  let offset = document.contents?.range[0] ?? 0;
  for (const segment of pointer.split('/').slice(1)) {
    const key = segment.replaceAll('~1', '/').replaceAll('~0', '~');
    const pair = isMap(node) ? node.items.find((item) => isScalar(item.key) && item.key.value === key) : undefined;
    const start = pair?.key ?? (isSeq(node) && /^\d+$/.test(key) ? node.items[Number(key)] : undefined);
    if (!isNode(start) || !start.range) break;
    offset = start.range[0];
    node = pair ? pair.value : start;
  }
  return positionAt(offset);
}
