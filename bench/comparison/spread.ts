export interface Spread {
  median: number;
  min: number;
  max: number;
}

export function median(values: number[]) {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

export function spreadOf(values: number[]): Spread | undefined {
  return values.length > 0 ? { median: median(values), min: Math.min(...values), max: Math.max(...values) } : undefined;
}

/** The ratio of the medians, between the least and the greatest ratio of any two repeats. */
export function ratioOf(above?: Spread, below?: Spread): Spread | undefined {
  if (!above || !below) return undefined;
  return { median: above.median / below.median, min: above.min / below.max, max: above.max / below.min };
}

export function show(spread: Spread | undefined, unit = '') {
  if (!spread || Number.isNaN(spread.median)) return '';
  const [middle, min, max] = [spread.median, spread.min, spread.max].map((value) =>
    value.toLocaleString('en', { maximumSignificantDigits: 3 }),
  );
  return min === max ? `${middle}${unit}` : `${middle}${unit} (${min}–${max})`;
}
