import type { FileValue } from '../../base/file-value.js';
import type { Json } from '../../base/json.js';

/** The files that a run was given or has made. Any other id fails with `FILE_NOT_FOUND`. */
export interface Files {
  read(id: string): Promise<FileValue & { bytes: Uint8Array }>;
  /** The text of a document. Fails with `FILE_UNREADABLE` and the reason. */
  text(id: string, options: { signal: AbortSignal }): Promise<string>;
  /** A run that writes the same file again gets the one that it wrote before. */
  write(file: { name: string; mediaType: string; bytes: Uint8Array }): Promise<FileValue>;
  /** Adds a signed, short-lived `url` to each file in the value. The result is for sending, never for the trace. */
  withUrls(value: Json): Promise<Json>;
}
