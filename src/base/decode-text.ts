import { isUtf8 } from 'node:buffer';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

/** UTF-8, or UTF-16 with a byte order mark. Gives nothing for other bytes, since no encoding is guessed. */
export function decodeText(bytes: Uint8Array): string | undefined {
  const text = legacyHookDecode(bytes);
  // The decoder puts U+FFFD for what it cannot read. Unmarked UTF-16 and binary data can pass for UTF-8 that has NULs.
  return text.includes('\0') || (text.includes('\uFFFD') && !isUtf8(bytes)) ? undefined : text;
}
