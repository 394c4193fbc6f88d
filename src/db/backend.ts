import type { Pool } from 'pg';

export const CHANNEL = 'weft';

/** Where a backend delivers what is sent on the channel. */
export interface Inbox {
  deliver(message: string): void;
  /** Listening has begun again after a gap. */
  resume(): void;
}

/** All that differs between a server and the embedded database. Both are reached through `pg`. */
export interface Backend {
  pool: Pool;
  queuePool: Pool;
  close(): Promise<void>;
}
