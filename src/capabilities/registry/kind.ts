import type { Json } from '../../base/json.js';

/** A kind of capability, such as tools. Each lives in a folder of its own, and the registry knows none by name. */
export interface Kind<Settings = unknown, Secrets = unknown, Opened = unknown> {
  /** As node types name it with `capability(kind)`. */
  name: string;
  /** Makes one ready for calls. The result is cached and shared between tenants, so it holds no connection. */
  open(stored: Definition<Settings, Secrets> & { kind: string; global: boolean }): Opened;
  /** What the checks may know of one. */
  describe?(settings: Settings): Signature;
}

export interface Definition<Settings, Secrets> {
  name: string;
  /** Stored as plain JSON. */
  settings: Settings;
  /** Stored encrypted. */
  secrets: Secrets;
}

export interface Signature {
  inputSchema?: Json;
  outputSchema?: Json;
}
