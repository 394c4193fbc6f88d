import { diffArrays } from 'diff';
import { quote } from '../findings.js';
import { listAll } from './change.js';

/** Comparing takes time by the square of this, and with more edits nobody wants them listed. */
const MOST_EDITED_TOKENS = 100;
const MOST_TOLD = 3;

/** An inserted value, a word, or a character of a script that is written without spaces. */
const TOKEN = /\{\{[^{}]{0,200}\}\}|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{M}\p{N}_])+|\s+|./gsu;

/** What was done to a text, such as `replaces "low" with "high" and adds "Be brief."`. */
export function describeRewording(before: string, after: string): string {
  const [from = [], to = []] = [before, after].map((text): string[] => text.match(TOKEN) ?? []);
  // A short text gets fewer, so that the time for many of them grows only with their length.
  const maxEditLength = Math.min(MOST_EDITED_TOKENS, Math.ceil(2 * Math.sqrt(before.length + after.length)));
  const runs = diffArrays(from, to, { maxEditLength });
  if (!runs) return describeAtLength(from, to);

  const passages = [{ dropped: '', added: '' }];
  for (const { value, added, removed } of runs) {
    const text = value.join('');
    const passage = passages.at(-1);
    // Edits that have only a space between them read as one.
    if (!passage || (!added && !removed && text.trim() !== '')) passages.push({ dropped: '', added: '' });
    else
      Object.assign(passage, {
        dropped: passage.dropped + (added ? '' : text),
        added: passage.added + (removed ? '' : text),
      });
  }
  const edits = passages.flatMap(({ dropped, added }) => describePassage(dropped, added) ?? []);
  return edits.length > 0 ? listAll(edits, MOST_TOLD) : 'changes only in spacing';
}

/** As one passage, from the first token that differs to the last. */
function describeAtLength(from: string[], to: string[]): string {
  const shortest = Math.min(from.length, to.length);
  let [head, tail] = [0, 0];
  while (head < shortest && from[head] === to[head]) head++;
  while (head + tail < shortest && from.at(-1 - tail) === to.at(-1 - tail)) tail++;
  const middleOf = (tokens: string[]) => tokens.slice(head, tokens.length - tail).join('');
  return describePassage(middleOf(from), middleOf(to)) ?? 'changes only in spacing';
}

function describePassage(dropped: string, added: string): string | undefined {
  const [old, fresh] = [dropped, added].map((text) => text.trim().replaceAll(/\s+/g, ' '));
  if (old === fresh) return undefined;
  if (old && fresh) return `replaces ${quote(old)} with ${quote(fresh)}`;
  return old ? `drops ${quote(old)}` : `adds ${quote(fresh ?? '')}`;
}
