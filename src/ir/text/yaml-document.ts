import { type CST, Composer, type Document, Lexer, LineCounter, Parser, isMap, isNode, isScalar, isSeq } from 'yaml';
import { UserError } from '../../base/errors.js';
import type { Limits } from '../../base/limits.js';

/** Both count from 1. */
export interface Position {
  line: number;
  column: number;
}

export interface YamlDocument {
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
    `the document is nested deeper than the limit of ${limits.jsonDepth} levels.`,
  );
}

export function parseYaml(text: string, limits: Limits, lexer?: Lexer): YamlDocument {
  const lines = new LineCounter();
  const positionAt = (offset: number) => {
    const { line, col } = lines.linePos(offset);
    return { line, column: col };
  };

  // The composer recurses, so the depth is bounded before it is handed anything.
  function* tokens(): Generator<CST.Token> {
    const parser = new Parser(lines.addNewLine);
    lines.addNewLine(0);
    for (const lexeme of (lexer ?? new Lexer()).lex(text)) {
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
  if (fault) refuseForeignSyntax(text.slice(0, fault.pos[1] + '```'.length), positionAt);
  return {
    document: document as Document.Parsed,
    nextAt: next?.range[0],
    meantAsJson: /^\s*\{\s*"/.test(text),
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

/** YAML reads these as text and stumbles later. Only the margin counts, since an indented one may be part of a text. */
function refuseForeignSyntax(upToFault: string, positionAt: YamlDocument['positionAt']): void {
  const found = /^(?:```|\/[/*])/m.exec(upToFault);
  if (!found) return;
  const problem =
    found[0] === '```'
      ? 'this is a Markdown code fence. Keep only what lies between the two lines of ```.'
      : `${found[0]} starts a comment in neither JSON nor YAML. Remove the comment, or in YAML start it with #.`;
  throw refusal('IR_INVALID', positionAt(found.index), problem);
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
