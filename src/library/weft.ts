// Every name here is a promise to programs that embed Weft. What only the CLI and the tests need is in `app.ts`.
import type { Limits } from '../base/limits.js';
import type { Extension } from '../nodes/plugins/kit.js';

export interface WeftOptions extends Extension {
  /** A PostgreSQL server, the embedded database in a directory, or one that is gone when it closes. */
  database: { url: string; connections?: number } | { directory: string } | { memory: true };
  /** Encrypts stored secrets: any text of 32 characters or more. */
  secretKey: string;
  /** While `secretKey` is being changed: other keys, which only decrypt and verify. */
  fallbackSecretKeys?: string[];
  /** Without one, nobody is the operator. */
  operatorKey?: string;
  /** Private addresses that tenants' calls may reach: IPs, CIDRs or host names. */
  egressAllow?: string[];
  /** The proxies whose `X-Forwarded-For` says who is calling: IPs or CIDRs. */
  trustedProxies?: string[];
  /** Where outside services reach this Weft. By default, the address that it listens on. */
  publicUrl?: string;
  limits?: Partial<Limits>;
  /** Of the JSON lines on standard error. By default `info`. */
  logLevel?: 'debug' | 'info' | 'warn' | 'error' | 'silent';
  /** Where spans are posted as OTLP, such as `http://localhost:4318/v1/traces`. Without it, none is made. */
  spansUrl?: string;
}

export interface Weft {
  /** Serves the API and the console, and gives their base URL. */
  listen(address: { host: string; port: number }): Promise<string>;
  /** Starts executing runs and indexing documents in this process, and taking turns at the periodic work. */
  work(): void;
  /** Stops serving, hands its runs back to the queue and closes the database. */
  close(): Promise<void>;
}
