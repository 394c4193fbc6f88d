import { Client, type ClientConfig, Pool, type PoolConfig } from 'pg';
import type { Logger } from '../base/log.js';

const CONNECT_TIMEOUT_MS = 30_000;

/** The pool's own `connectionTimeoutMillis` would also limit the wait for a free connection. */
export class Connection extends Client {
  constructor(config?: ClientConfig) {
    super({ ...config, connectionTimeoutMillis: CONNECT_TIMEOUT_MS });
    // A lost connection fails its statements, which is report enough. With no listener it would end the process too.
    this.on('error', () => {});
  }
}

export function createPool(config: PoolConfig, log: Logger): Pool {
  return new Pool({ ...config, Client: Connection }).on('error', (error) =>
    log.warn({ reason: error.message }, 'an idle database connection was lost'),
  );
}
