import type { Json } from '../../base/json.js';
import type { Limits } from '../../base/limits.js';
import type { Capability } from '../../db/database.js';

/** A kind of capability, such as tools. Each lives in a folder of its own, and the registry knows none by name. */
export interface Kind<Settings = unknown, Secrets = unknown, Opened = unknown> {
  /** As node types name it with `capability(kind)`. */
  name: string;
  /** Checks a registration, which is the input of the kind's mutation. Bad input is a `UserError`. */
  define(registration: unknown, context: { limits: Limits; global: boolean }): Definition<Settings, Secrets>;
  /** Makes one ready for calls. The result is cached and shared between tenants, so it holds no connection. */
  open(stored: Definition<Settings, Secrets> & { id: string; kind: string; global: boolean }): Opened;
  /** What the checks may know of one, and so what an update may not break. */
  describe?(settings: Settings): Signature;
  /** The other capabilities that it needs. */
  uses?(settings: Settings): Reference[];
  /** How a change to the settings of one that it uses would break it, as a clause, though the signature holds. */
  brokenBy?(before: unknown, after: unknown): string | undefined;
  /**
   * The server that its credentials go to, and their keys in a registration, such as `http.headers`. An update that
   * moves it has to give them again, or whoever may update it could send them to a server of their own.
   */
  credentials?: { keys: string[]; sentTo(definition: Definition<Settings, Secrets>): string | undefined };
}

export interface Definition<Settings, Secrets> {
  name: string;
  /** Stored as plain JSON, and shown to whoever may see the capability. */
  settings: Settings;
  /** Stored encrypted. */
  secrets: Secrets;
}

/** A global capability that comes with the code. Its row is never stored, so each process has just those that it can run. */
export interface Provided {
  row: Capability;
  opened: unknown;
}

export interface Signature {
  /** For a kind that has several types, of which a node takes only some. */
  type?: string;
  inputSchema?: Json;
  outputSchema?: Json;
}

export interface Reference {
  kind: string;
  name: string;
}
