export interface Figure {
  name: string;
  value: number;
  /** The target, if it has one. */
  atMost?: number;
  /** What it was worked out from. */
  note?: string;
}

export const round = (value: number) => value.toLocaleString('en', { maximumSignificantDigits: 3 });

/** False if it misses its target. */
export function printFigure({ name, value, atMost, note = '' }: Figure): boolean {
  const met = atMost === undefined || value <= atMost;
  const verdict = atMost === undefined ? '' : `${met ? 'ok' : 'MISSED'}, at most ${atMost}`;
  console.log(`  ${name.padEnd(58)}${round(value).padStart(8)}  ${verdict.padEnd(21)}${note}`.trimEnd());
  return met;
}
