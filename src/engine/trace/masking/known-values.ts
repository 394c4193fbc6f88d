/** A longer value is looked for in pieces of this length, so that the work for each character shown is bounded. */
export const PIECE = 16;
/** From this length a value is no accident, even inside a word. */
export const DISTINCTIVE = 8;
/** Below this length a value is too common to look for in any text. */
const TELLING = 3;

/** Where a text gives a value, and does not merely use the same word. */
const BEFORE_A_VALUE = /(["'[:=,]\s?|\bis )$/;
const SENTENCE_GOES_ON = /^ \p{L}/u;
const ESCAPE = /(\\[a-z]|%[\da-f]{2})$/;

/** The values that sensitive fields have held, in the spellings in which they are likely to come back. */
export class KnownValues {
  readonly #pieces = new Set<string>();
  /** By first two characters, a bit for each length that a piece has. */
  readonly #lengths = new Map<number, number>();
  readonly #short = new Set<string>();

  get size(): number {
    return this.#pieces.size + this.#short.size;
  }

  add(value: string | number | boolean): void {
    const text = String(value).trim();
    if (text === '') return;
    // Two characters make a name in Chinese.
    if (typeof value === 'boolean' || (text.length < TELLING && !/^\p{Lo}{2}$/u.test(text))) {
      this.#short.add(fold(text));
      return;
    }
    for (const spelling of new Set(spellingsOf(text).map(fold))) {
      for (let end = PIECE; end < spelling.length; end += PIECE) this.#addPiece(spelling.slice(end - PIECE, end));
      this.#addPiece(spelling.slice(-PIECE));
    }
  }

  /** Sets `hidden` to 1 for each character of a value that is at least this long. */
  mark(text: string, hidden: Uint8Array, shortest = 2): void {
    if (this.#pieces.size === 0) return;
    const folded = fold(text);
    for (let start = 0; start < folded.length; start++) {
      const lengths = this.#lengths.get(openingAt(folded, start)) ?? 0;
      for (let length = shortest; lengths >> length > 0 && start + length <= folded.length; length++) {
        const end = start + length;
        if (!((lengths >> length) & 1) || !this.#pieces.has(folded.slice(start, end))) continue;
        if (length >= DISTINCTIVE || !(splitsWord(folded, start) || splitsWord(folded, end)))
          hidden.fill(1, start, end);
      }
    }
  }

  /** The same for values such as 7 and `true`, where they are all of the text or are given as a value in it. */
  markShort(text: string, hidden: Uint8Array): void {
    if (this.#short.size === 0) return;
    const folded = fold(text);
    if (this.#short.has(folded.trim())) hidden.fill(1);
    for (const { 0: word, index } of folded.matchAll(/-?[\p{L}\p{N}]+(\.\d+)?/gu)) {
      if (!this.#short.has(word)) continue;
      const end = index + word.length;
      const introduced = BEFORE_A_VALUE.test(folded.slice(Math.max(index - 4, 0), index));
      if (introduced && !SENTENCE_GOES_ON.test(folded.slice(end, end + 2))) hidden.fill(1, index, end);
    }
  }

  #addPiece(piece: string): void {
    const opening = openingAt(piece, 0);
    this.#pieces.add(piece);
    this.#lengths.set(opening, (this.#lengths.get(opening) ?? 0) | (1 << piece.length));
  }
}

function spellingsOf(text: string): string[] {
  const escaped = JSON.stringify(text).slice(1, -1);
  const encoded = encodeURIComponent(text.toWellFormed());
  return [
    text,
    text.toUpperCase(),
    text.replace(/\s+/g, ' '),
    escaped,
    escaped.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
    JSON.stringify(escaped).slice(1, -1),
    encoded,
    encoded.replaceAll('%20', '+'),
    new URLSearchParams({ '': text }).toString().slice(1),
    Buffer.from(text)
      .toString('base64')
      .replace(/={1,2}$/, ''),
  ];
}

/** Lower case with every character in its place: İ would become two, and Σ depends on what follows it. */
function fold(text: string): string {
  return text.replaceAll('İ', 'i').toLowerCase().replaceAll('ς', 'σ');
}

function openingAt(text: string, index: number): number {
  return (text.charCodeAt(index) << 14) ^ text.charCodeAt(index + 1);
}

function splitsWord(text: string, index: number): boolean {
  const before = text.slice(Math.max(index - 3, 0), index);
  return /^([a-z]{2}|\d{2})$/.test(before.slice(-1) + text.charAt(index)) && !ESCAPE.test(before);
}
