const OPEN = '<think>';
const CLOSE = '</think>';

export interface Parts {
  text: string;
  reasoning: string;
}

/**
 * Separates the `<think>` blocks that open a reply from the answer, piece by piece, wherever the pieces are cut. Once
 * the answer has begun, a tag is part of it.
 */
export class ThinkingSplitter {
  #place: 'before' | 'thinking' | 'answer' = 'before';
  #hasThought = false;
  /** Space that opens the answer unless a block comes with it. */
  #space = '';
  /** What may be the start of a tag. */
  #held = '';

  push(piece: string): Parts {
    let rest = this.#held + piece;
    let reasoning = '';
    this.#held = '';

    while (this.#place !== 'answer') {
      if (this.#place === 'thinking') {
        const end = rest.indexOf(CLOSE);
        if (end === -1) {
          this.#held = rest.slice(-CLOSE.length);
          return { text: '', reasoning: reasoning + rest.slice(0, -CLOSE.length) };
        }
        reasoning += `${rest.slice(0, end)}\n`;
        rest = rest.slice(end + CLOSE.length);
        this.#place = 'before';
      }

      const start = rest.trimStart();
      this.#space += rest.slice(0, rest.length - start.length);
      if (start.startsWith(OPEN)) {
        rest = start.slice(OPEN.length);
        this.#place = 'thinking';
        this.#hasThought = true;
      } else if (OPEN.startsWith(start)) {
        this.#held = start;
        return { text: '', reasoning };
      } else {
        rest = this.#opening(start);
        this.#place = 'answer';
      }
    }
    return { text: rest, reasoning };
  }

  end(): Parts {
    if (this.#place === 'thinking') return { text: '', reasoning: this.#held };
    return { text: this.#place === 'before' ? this.#opening(this.#held) : '', reasoning: '' };
  }

  #opening(start: string): string {
    return this.#hasThought ? start : this.#space + start;
  }
}

/**
 * Some chat templates put the opening tag into the prompt, so the reply has only the closing one, which shows that it
 * began with reasoning only once that has been streamed. A tag that is quoted, or in JSON or code, is part of the answer.
 */
export function splitAtLoneClose(whole: string): Parts {
  const end = whole.indexOf(CLOSE);
  const before = whole.slice(0, Math.max(end, 0));
  const quoted = /["'`]$/.test(before) || endsInJsonString(before) || before.split('```').length % 2 === 0;
  if (end === -1 || quoted || before.includes(OPEN)) return { text: whole, reasoning: '' };
  return { text: whole.slice(end + CLOSE.length).trimStart(), reasoning: before };
}

function endsInJsonString(text: string): boolean {
  return /^\s*[{[]/.test(text) && text.replace(/\\./g, '').split('"').length % 2 === 0;
}
