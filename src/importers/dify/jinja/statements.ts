import { type Expression, Reader } from './expression.js';
import { type Chunk, cannotSay, chunksOf, unreadable } from './tokens.js';

export type Statement =
  | { kind: 'text' | 'comment'; text: string }
  | { kind: 'output'; value: Expression }
  | { kind: 'if'; test: Expression; body: Statement[]; otherwise: Statement[] }
  | { kind: 'set'; name: string; value: Expression }
  | { kind: 'capture'; name: string; body: Statement[] }
  | Loop;

export interface Loop {
  kind: 'for';
  names: string[];
  over: Expression;
  only: Expression | undefined;
  body: Statement[];
  otherwise: Statement[];
}

const DEEPEST = 60;

export function parseJinja(template: string): Statement[] {
  const chunks = chunksOf(template).toReversed();

  /** Reads up to one of the closing tags, and gives that too. */
  function block(closers: string[], depth: number): [Statement[], string, Reader] {
    if (depth > DEEPEST) throw cannotSay(`more than ${DEEPEST} levels of tags`);
    const body: Statement[] = [];
    for (let chunk: Chunk | undefined; (chunk = chunks.pop());) {
      if (!('words' in chunk)) {
        body.push(chunk);
        continue;
      }
      const reader = new Reader(chunk.words);
      const name = chunk.kind === 'tag' ? reader.name() : undefined;
      if (name !== undefined && closers.includes(name)) return [body, name, reader];
      body.push(name === undefined ? { kind: 'output', value: whole(reader) } : tag(name, reader, depth + 1));
    }
    if (closers.length > 0) throw unreadable(`\`${closers.at(-1)}\` is missing`);
    return [body, '', new Reader([])];
  }

  function tag(name: string, reader: Reader, depth: number): Statement {
    if (name === 'if') {
      const test = whole(reader);
      const [body, closer, rest] = block(['elif', 'else', 'endif'], depth);
      if (closer === 'elif') return { kind: 'if', test, body, otherwise: [tag('if', rest, depth + 1)] };
      return { kind: 'if', test, body, otherwise: closer === 'else' ? block(['endif'], depth)[0] : [] };
    }
    if (name === 'for') {
      const names = [reader.name()];
      while (reader.take(',')) names.push(reader.name());
      reader.expect('in');
      const over = reader.either();
      const only = reader.take('if') ? reader.expression() : undefined;
      reader.end();
      const [body, closer] = block(['else', 'endfor'], depth);
      return { kind: 'for', names, over, only, body, otherwise: closer === 'else' ? block(['endfor'], depth)[0] : [] };
    }
    if (name !== 'set') throw cannotSay(`the tag \`${name}\``);
    const target = reader.name() + (reader.take('.') ? `.${reader.name()}` : '');
    if (reader.take('=')) return { kind: 'set', name: target, value: whole(reader) };
    reader.end();
    return { kind: 'capture', name: target, body: block(['endset'], depth)[0] };
  }

  return block([], 0)[0];
}

function whole(reader: Reader): Expression {
  const expression = reader.expression();
  reader.end();
  return expression;
}
