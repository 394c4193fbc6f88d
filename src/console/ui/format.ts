import { upperFirst } from '@mantine/hooks';

const NONE = '–';
const times = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });
const counts = new Intl.NumberFormat();
const dollars = new Intl.NumberFormat(undefined, { style: 'currency', currency: 'USD' });
const cents = new Intl.NumberFormat(undefined, { style: 'currency', currency: 'USD', maximumSignificantDigits: 2 });

export const formatTime = (iso?: string | null) => (iso ? times.format(new Date(iso)) : NONE);
export const formatCount = (count?: number | null) => (count == null ? NONE : counts.format(count));
export const formatCost = (usd?: number | null) =>
  usd == null ? NONE : (usd > 0 && usd < 0.1 ? cents : dollars).format(usd);

export function formatDuration(ms?: number | null): string {
  if (ms == null) return NONE;
  if (ms < 1000) return `${Math.round(ms)} ms`;
  const [unit, size] =
    ms < 60_000
      ? ['s', 1000]
      : ms < 3_600_000
        ? ['min', 60_000]
        : ms < 86_400_000
          ? ['h', 3_600_000]
          : ['d', 86_400_000];
  return `${(ms / size).toFixed(1)} ${unit}`;
}

const shares = new Intl.NumberFormat(undefined, { style: 'percent', maximumFractionDigits: 1 });

/** From 0 to 1. */
export const formatShare = (share?: number | null) => (share == null ? NONE : shares.format(share));

/** `OTHER_PATH` and `otherPath` both give "Other path". */
export function inWords(name: string): string {
  const words = name
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .replaceAll('_', ' ')
    .toLowerCase();
  return upperFirst(words);
}
