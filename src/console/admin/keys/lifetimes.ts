export const LIFETIMES = [
  { value: 'never', label: 'Never' },
  ...[7, 30, 90, 365].map((days) => ({ value: String(days * 24), label: `In ${days} days` })),
];

/** Null for a choice that is no number of hours. */
export function hoursFromNow(choice: string): string | null {
  return Number(choice) > 0 ? new Date(Date.now() + Number(choice) * 3_600_000).toISOString() : null;
}

export function hasExpired({ expiresAt }: { expiresAt?: string | null }): boolean {
  return !!expiresAt && new Date(expiresAt) <= new Date();
}
