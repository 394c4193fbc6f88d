/** The disk is full or failing, or the server has no connection to spare. */
const OUTAGES = ['53100', '53300', '58030'];

interface Wrapped {
  code?: unknown;
  originalCode?: unknown;
  cause?: unknown;
  meta?: { driverAdapterError?: unknown };
}

/** Whether the server failed with this SQLSTATE, however Prisma has wrapped its error. */
export function hasSqlState(error: unknown, state: string): boolean {
  if (typeof error !== 'object' || error === null) return false;
  const { code, originalCode = code, meta, cause } = error as Wrapped;
  return originalCode === state || hasSqlState(meta?.driverAdapterError ?? cause, state);
}

/** Whether the server refused for a reason of its own, which small statements may slip past while others fail. */
export function isOutage(error: unknown): boolean {
  return OUTAGES.some((state) => hasSqlState(error, state));
}
