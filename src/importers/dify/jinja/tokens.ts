import { shorten } from '../../../ir/values/wording.js';
import { Untranslatable } from '../shapes.js';

export type Chunk = { kind: 'text' | 'comment'; text: string } | { kind: 'output' | 'tag'; words: string[] };

/** Expressions are walked by recursion, and cannot nest deeper than they have words. */
const MOST_WORDS = 400;
const MOST_CHUNKS = 4000;
const OPENING = /\{([{%#])([-+]?)/g;
const WORD =
  /\s*('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[-+]?%\}|-?\}\}|\d+(?:\.\d+)?|[\p{L}_][\p{L}\p{N}_]*|[=!<>]=|\/\/|\*\*|\S)/suy;
const END_OF_RAW = /\{%([-+]?)\s*endraw\s*([-+]?)%\}/g;

export function cannotSay(what: string): Untranslatable {
  return new Untranslatable(`its Jinja template has ${shorten(what)}, which Liquid cannot say`);
}

export function unreadable(problem: string): Untranslatable {
  return new Untranslatable(`its Jinja template cannot be read (${shorten(problem)})`);
}

/** Splits a template, and takes out the whitespace that Jinja does: beside a `-`, and one last line end. */
export function chunksOf(template: string): Chunk[] {
  const source = template.replace(/\r\n?/g, '\n').replace(/\n$/, '');
  const chunks: Chunk[] = [];
  let position = 0;
  let trims = false;

  function textUpTo(pattern: RegExp, signAt: number): RegExpExecArray | null {
    pattern.lastIndex = position;
    const match = pattern.exec(source);
    const whole = source.slice(position, match?.index);
    const rest = trims ? whole.trimStart() : whole;
    chunks.push({ kind: 'text', text: match?.[signAt] === '-' ? rest.trimEnd() : rest });
    position = pattern.lastIndex;
    return match;
  }

  function wordsUpTo(closing: string): string[] {
    const words: string[] = [];
    for (;;) {
      WORD.lastIndex = position;
      const word = WORD.exec(source)?.[1];
      if (word === undefined) throw unreadable(`a ${closing} is missing`);
      position = WORD.lastIndex;
      trims = word === `-${closing}`;
      if (word.replace(/^[-+]/, '') === closing) return words;
      if (words.push(word) > MOST_WORDS) throw cannotSay(`a tag of more than ${MOST_WORDS} words`);
    }
  }

  for (let opening = textUpTo(OPENING, 2); opening; opening = textUpTo(OPENING, 2)) {
    if (chunks.length > MOST_CHUNKS) throw cannotSay(`more than ${MOST_CHUNKS / 2} tags`);
    if (opening[1] === '#') {
      const end = source.indexOf('#}', position);
      if (end < 0) throw unreadable('a comment is never closed');
      chunks.push({ kind: 'comment', text: source.slice(position, end) });
      [position, trims] = [end + 2, source[end - 1] === '-'];
      continue;
    }
    const words = wordsUpTo(opening[1] === '{' ? '}}' : '%}');
    if (opening[1] === '%' && words.join() === 'raw') {
      const end = textUpTo(END_OF_RAW, 1);
      if (!end) throw unreadable('`raw` is never closed');
      trims = end[2] === '-';
    } else chunks.push({ kind: opening[1] === '{' ? 'output' : 'tag', words });
  }
  return chunks;
}
