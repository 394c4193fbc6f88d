/** Listens on loopback, by default on any free port. */
export function startShop(port?: number): Promise<{ url: string; close(): Promise<void> }>;
