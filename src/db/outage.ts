/** The disk is full or failing, or the server has no connection to spare. */
const OUTAGES = new Set<unknown>(['53100', '53300', '58030']);

interface Wrapped {
  code?: unknown;
  originalCode?: unknown;
  cause?: unknown;
  meta?: { driverAdapterError?: unknown };
}

/** Whether the server refused for a reason of its own, which small statements may slip past while others fail. */
export function isOutage(error: unknown): boolean {
  if (typeof error !== 'object' || error === null) return false;
  const { code, originalCode = code, meta, cause } = error as Wrapped;
  return OUTAGES.has(originalCode) || isOutage(meta?.driverAdapterError ?? cause);
}
