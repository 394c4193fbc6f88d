import { LRUCache } from 'lru-cache';
import { RE2JS, RE2JSException } from 're2js';
import { StepError } from '../../base/errors.js';

const LONGEST_PATTERN = 1000;
/** Compiling one instruction takes about as long as this many steps of a path. */
const STEPS_PER_INSTRUCTION = 20;
const ESCAPE_CLASS_OR_DOT = /\\.|\[(?:\\.|[^\]\\])*\]|\./gs;

/** Few, since re2js lets each keep up to 8 MB of states from the texts that it has seen. */
const patterns = new LRUCache<string, RE2JS | false>({ max: 50 });

/**
 * The pattern of a filter's `match` or `search`, on an engine that never backtracks. False if it is no pattern, which
 * RFC 9535 says matches nothing.
 */
export function compilePattern(source: string, spend: (steps: number) => void): RE2JS | false {
  if (source.length > LONGEST_PATTERN) {
    const message = `A pattern in a path is longer than the limit of ${LONGEST_PATTERN} characters.`;
    throw new StepError('LIMIT_EXCEEDED', message, { hint: 'Give match or search a shorter pattern.' });
  }
  let pattern = patterns.get(source);
  if (pattern === undefined) {
    patterns.set(source, (pattern = compile(source)));
    spend((pattern ? pattern.programSize() : source.length) * STEPS_PER_INSTRUCTION);
  }
  return pattern;
}

function compile(source: string): RE2JS | false {
  try {
    // Unlike RE2's, the dot of RFC 9485 does not match a carriage return.
    return RE2JS.compile(source.replace(ESCAPE_CLASS_OR_DOT, (part) => (part === '.' ? '[^\\n\\r]' : part)));
  } catch (error) {
    if (error instanceof RE2JSException) return false;
    throw error;
  }
}
