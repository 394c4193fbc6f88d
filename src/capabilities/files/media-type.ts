import { isUtf8 } from 'node:buffer';
import { extname } from 'node:path';
import { own } from '../../base/json.js';

const UNKNOWN = 'application/octet-stream';

/** Text has no signature, so only its name tells what kind it is. */
const textTypes: Record<string, string> = {
  '.csv': 'text/csv',
  '.htm': 'text/html',
  '.html': 'text/html',
  '.json': 'application/json',
  '.jsonl': 'text/plain',
  '.log': 'text/plain',
  '.markdown': 'text/markdown',
  '.md': 'text/markdown',
  '.tsv': 'text/tab-separated-values',
  '.txt': 'text/plain',
  '.xhtml': 'text/html',
  '.xml': 'application/xml',
  '.yaml': 'application/yaml',
  '.yml': 'application/yaml',
};

export function textTypeOf(name: string): string | undefined {
  return own(textTypes, extname(name).toLowerCase());
}

export function isTextType(mediaType: string): boolean {
  return mediaType.startsWith('text/') || Object.values(textTypes).includes(mediaType);
}

/** By the contents, then by the name. The uploader's claim counts only for a type that neither could have shown. */
export async function mediaTypeOf(name: string, bytes: Uint8Array, claimed: string): Promise<string> {
  const { fileTypeFromBuffer, supportedMimeTypes } = await import('file-type');
  const found = (await fileTypeFromBuffer(bytes).catch(() => undefined))?.mime;
  const named = textTypeOf(name);
  // Some signatures are so short that text can begin with one: "BMI,weight" is no bitmap, and UTF-16 is no MP3.
  const isText = found === 'audio/mpeg' || found === 'application/xml' || isUtf8(bytes);
  if (named && found !== 'application/pdf' && isText) return named;
  const isCredible = /^[\w.+-]{1,100}\/[\w.+-]{1,100}$/.test(claimed) && !supportedMimeTypes.has(claimed);
  return found ?? named ?? (isCredible ? claimed : UNKNOWN);
}
