import { UserError } from '../base/errors.js';
import { type SizeLimit, describeExcess } from '../base/json-size.js';
import type { Json } from '../base/json.js';
import type { Limits } from '../base/limits.js';
import { isSafeNumber } from '../base/parse-json.js';

/** Short enough for an index entry in any script. */
const NAME_LENGTH = 255;

/** Text columns cannot hold NUL or half of a surrogate pair. */
function isStorable(text: string): boolean {
  return !text.includes('\0') && text.isWellFormed();
}

export function isName(text: unknown): text is string {
  return typeof text === 'string' && text.length <= NAME_LENGTH && text.trim() !== '' && isStorable(text);
}

export function requireText(text: string, path: string): string {
  if (isStorable(text)) return text;
  throw new UserError('INPUT_INVALID', `\`${path}\` cannot hold a NUL character or broken Unicode.`, path);
}

export function requireName(text: string, path: string): string {
  if (isName(requireText(text, path))) return text;
  throw new UserError('INPUT_INVALID', `\`${path}\` needs 1 to ${NAME_LENGTH} characters, not all blank.`, path);
}

/** A condition on a column that a caller looks things up by. Text that no row could hold matches no row. */
export function matching(text: string): { in: string[] } {
  return { in: isName(text) ? [text] : [] };
}

/** A condition on a column that a caller searches. Prisma would leave the wildcards of LIKE as they are. */
export function containing(text: string, path: string): { contains: string; mode: 'insensitive' } {
  return { contains: requireText(text, path).replaceAll(/[\\%_]/g, '\\$&'), mode: 'insensitive' };
}

/** For a filter that a caller may leave out. */
export function matchingIfGiven(text: string | null | undefined): { in: string[] } | undefined {
  return typeof text === 'string' ? matching(text) : undefined;
}

/** The one answer for what does not exist and for what is not the caller's to see. */
export function notFound(thing: string, path: string): never {
  throw new UserError('NOT_FOUND', `There is no such ${thing}.`, path);
}

/** Refuses JSON that is past a limit, or holds a number that may have been rounded on its way here. */
export function requireJson(value: Json, path: string, limits: Limits, limit?: SizeLimit): void {
  const excess = describeExcess(value, limits, limit);
  if (excess) throw new UserError('LIMIT_EXCEEDED', `\`${path}\` ${excess}.`, path);

  const keys = findInexactNumber(value);
  if (keys) {
    const at = [path, ...keys].join('.');
    throw new UserError('INPUT_INVALID', `\`${at}\` is a number too large to hold exactly. Send it as text.`, at);
  }
}

function findInexactNumber(value: Json): string[] | undefined {
  if (typeof value === 'number') return isSafeNumber(value) ? undefined : [];
  if (typeof value !== 'object' || value === null) return undefined;
  for (const [key, child] of Object.entries(value)) {
    const keys = findInexactNumber(child);
    if (keys) return [key, ...keys];
  }
  return undefined;
}
