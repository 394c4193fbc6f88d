import { type Json, isJsonObject } from '../../../base/json.js';
import { required } from '../../../base/required.js';
import { type Cover, type Layout, WHOLE, derivedFrom, partOf } from './cover.js';
import { DISTINCTIVE, type KnownValues, PIECE } from './known-values.js';

export const MASK = '[sensitive]';

/** Where Weft's own messages quote a value, which may have been worked out from a sensitive one. */
const QUOTED =
  /(?<=the value is |the model answered |cannot hold |` is (?=")).{1,500}?(?=(, and|:) the field|, which |$)/gs;

/** Hides what the cover marks by its place, and known values wherever else they turn up. */
export function maskValue(value: Json, cover: Cover | undefined, known: KnownValues): Json {
  if (value === null) return null;
  if (cover?.whole || (cover?.layouts && typeof value !== 'string')) return MASK;
  if (Array.isArray(value)) return value.map((item, index) => maskValue(item, partOf(cover, index), known));
  if (isJsonObject(value)) {
    return Object.fromEntries(
      Object.entries(value).map(([key, member]) => [maskKey(key, known), maskValue(member, partOf(cover, key), known)]),
    );
  }
  const text = String(value);
  const masked = maskText(text, cover, known);
  if (masked === text) return value;
  return typeof value === 'string' ? masked : MASK;
}

export function maskText(text: string, cover: Cover | undefined, known: KnownValues): string {
  // Text in the place of a list or an object is one that has yet to be coerced.
  if (cover && derivedFrom({ ...cover, layouts: undefined }) === WHOLE) return MASK;
  const hidden = findKnown(text, cover, known);
  for (const layout of cover?.layouts?.values() ?? []) markGaps(text, layout, hidden);
  if (cover?.echo && text.startsWith('Step "')) {
    for (const { 0: quoted, index } of text.matchAll(QUOTED)) hidden.fill(1, index, index + quoted.length);
    // What is left of a value that was cut short may be less than a piece.
    for (const { index } of text.matchAll(/…/g)) hidden.fill(1, Math.max(index - PIECE, 0), index);
  }
  return blank(text, hidden, 0, text.length);
}

/** The stretches of a text that are known values. */
export function knownIn(text: string, known: KnownValues): string[] {
  const hidden = findKnown(text, undefined, known);
  const found: string[] = [];
  for (let start = hidden.indexOf(1); start >= 0;) {
    const gap = hidden.indexOf(0, start);
    const end = gap < 0 ? text.length : gap;
    found.push(text.slice(start, end));
    start = hidden.indexOf(1, end);
  }
  return found;
}

export interface TextStream {
  /** Gives what may be shown so far. */
  push(text: string): string;
  end(): string;
}

/** Masks text that comes in pieces, by staying as far behind as it takes to know a value. */
export function maskStream(cover: Cover | undefined, known: KnownValues): TextStream {
  const reach = PIECE + 4;
  let text = '';
  let shown = 0;

  function showUntil(end: number): string {
    if (end <= shown) return '';
    const next = blank(text, findKnown(text, cover, known), shown, end);
    shown = Math.min(end, reach);
    text = text.slice(end - shown);
    return next;
  }

  return {
    push(piece) {
      text += piece;
      const end = text.length - reach;
      return showUntil((text.codePointAt(end - 1) ?? 0) > 0xffff ? end - 1 : end);
    },
    end: () => showUntil(text.length),
  };
}

/** For text that is sensitive from start to end. */
export function withholdStream(): TextStream {
  let shown = '';
  return {
    push(piece) {
      if (piece !== '') shown = MASK;
      return '';
    },
    end: () => shown,
  };
}

function maskKey(key: string, known: KnownValues): string {
  const hidden = new Uint8Array(key.length);
  known.mark(key, hidden, DISTINCTIVE);
  return blank(key, hidden, 0, key.length);
}

function findKnown(text: string, cover: Cover | undefined, known: KnownValues): Uint8Array {
  const hidden = new Uint8Array(text.length);
  known.mark(text, hidden);
  if (cover?.echo) known.markShort(text, hidden);
  return hidden;
}

/** A value may hold the text that follows it, so a gap is hidden from its earliest start to its latest end. */
function markGaps(text: string, { texts, gaps }: Layout, hidden: Uint8Array): void {
  const [first = '', ...rest] = texts;
  const last = required(rest.pop());
  if (!text.startsWith(first) || !text.endsWith(last)) return;

  const starts = [first.length];
  for (const fixed of rest) {
    const found = text.indexOf(fixed, starts.at(-1));
    if (found < 0) return;
    starts.push(found + fixed.length);
  }
  let end = text.length - last.length;
  let hiddenFrom = end;
  for (let gap = gaps.length - 1; gap >= 0; gap--) {
    if (gaps[gap]) {
      hidden.fill(1, starts[gap], Math.min(end, hiddenFrom));
      hiddenFrom = required(starts[gap]);
    }
    const fixed = required(texts[gap]);
    end = Math.max(text.lastIndexOf(fixed, end - fixed.length), 0);
  }
}

/** One mask for each row of hidden characters that begins between `from` and `to`. */
function blank(text: string, hidden: Uint8Array, from: number, to: number): string {
  let shown = '';
  for (let start = from; start < to;) {
    const change = hidden.indexOf(hidden[start] ? 0 : 1, start);
    const end = change < 0 ? to : Math.min(change, to);
    if (!hidden[start]) shown += text.slice(start, end);
    else if (!hidden[start - 1]) shown += MASK;
    start = end;
  }
  return shown;
}
