/** Months and days are UTC's, written as 2026-03 and 2026-03-31. */
export function lastMonths(count: number, now = new Date()): string[] {
  return Array.from({ length: count }, (_, back) =>
    new Date(Date.UTC(now.getUTCFullYear(), now.getUTCMonth() - back)).toISOString().slice(0, 7),
  );
}

export function daysOf(month: string): string[] {
  const last = new Date(Date.UTC(Number(month.slice(0, 4)), Number(month.slice(5)), 0)).getUTCDate();
  return Array.from({ length: last }, (_, index) => `${month}-${String(index + 1).padStart(2, '0')}`);
}

/** Each day's amount and the running total. Days after `today` have neither. */
export function accumulate(
  days: string[],
  amounts: Map<string, number>,
  today = new Date().toISOString().slice(0, 10),
) {
  let total = 0;
  return days.map((day) => {
    const amount = amounts.get(day) ?? 0;
    total += amount;
    return day > today && amount === 0 ? { day } : { day, amount, total };
  });
}
