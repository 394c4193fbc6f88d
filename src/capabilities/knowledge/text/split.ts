/** Where a chunk may end, from the best place to the worst. Each pattern matches up to the last such place. */
const ENDINGS = [/^.*\n\s*\n/s, /^.*(?:[。！？\n]|[.!?]\s)/s, /^.*[\s，；、]/s];
const FIRST_BREAK = /[\s。！？，；、]/;
const OVERLAP = 0.1;

/** Cuts a text into chunks of at most `size` UTF-16 units. A chunk repeats up to a tenth of the one before it. */
export function* split(text: string, size: number): Generator<string> {
  for (let start = 0; start < text.length;) {
    const end = start + size >= text.length ? text.length : findEnd(text, start + Math.ceil(size / 2), start + size);
    const chunk = text.slice(start, end).trim();
    if (chunk) yield chunk;
    start = end === text.length ? end : findStart(text, end - Math.floor(size * OVERLAP), end);
  }
}

function findEnd(text: string, from: number, to: number): number {
  const window = text.slice(from, to);
  for (const ending of ENDINGS) {
    const kept = ending.exec(window)?.[0];
    if (kept) return from + kept.length;
  }
  return atCharacter(text, to);
}

function findStart(text: string, from: number, to: number): number {
  const found = text.slice(from, to).search(FIRST_BREAK);
  return found < 0 ? atCharacter(text, from) : from + found + 1;
}

/** Steps back from between the halves of a surrogate pair. */
function atCharacter(text: string, index: number): number {
  return (text.codePointAt(index - 1) ?? 0) > 0xffff ? index - 1 : index;
}
