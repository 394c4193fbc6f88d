/** For a value that an invariant promises and the types cannot. Its absence is a bug in Weft. */
export function required<T>(value: T | null | undefined): T {
  if (value === undefined || value === null) throw new Error('A value that must exist is missing.');
  return value;
}
