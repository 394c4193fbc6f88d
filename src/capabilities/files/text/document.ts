import { StepError } from '../../../base/errors.js';
import type { Limits } from '../../../base/limits.js';

export interface Document {
  name: string;
  mediaType: string;
  bytes: Uint8Array;
  limits: Limits;
}

/** An error loses its code on the way between threads, so a refusal travels as data. */
export type Extraction = { text: string } | { code: string; message: string; hint?: string };

/** `problem` completes "The file …". No message has the file's name, which may be part of a sensitive value. */
export function unreadable(problem: string, hint: string): StepError {
  return new StepError('FILE_UNREADABLE', `The file ${problem}.`, { hint });
}

export function outOfMemory({ documentMemoryBytes }: Limits, hint = 'Split it into smaller files.'): StepError {
  const limit = `${documentMemoryBytes} bytes of memory (WEFT_LIMIT_DOCUMENT_MEMORY_BYTES)`;
  return new StepError('LIMIT_EXCEEDED', `Reading the file takes more than the limit of ${limit}.`, { hint });
}

export function encrypted(): StepError {
  return unreadable('is encrypted', 'Upload a copy that needs no password.');
}

export function damaged(format: string): StepError {
  return unreadable(
    `is damaged, or is not the ${format} that it seems to be`,
    'Save it again, and upload the new copy.',
  );
}
