import { z } from 'zod';
import { messageOf } from '../base/errors.js';
import { isJsonObject } from '../base/json.js';
import { type Findings, type Place, didYouMean, quote, within } from './findings.js';

const KINDS: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'an object',
};

/** Parses with messages that finish a sentence about the key. For an unknown key, the message lists the known ones. */
export function parseShape<Output>(schema: z.ZodType<Output>, input: unknown): z.ZodSafeParseResult<Output> {
  try {
    return schema.safeParse(input, { error: describeIssue, reportInput: true });
  } catch (error) {
    // zod lets through what a refinement throws, and a plugin's may.
    const message = `The code that checks this failed: ${messageOf(error)}`;
    return {
      success: false,
      error: new z.ZodError([{ code: 'custom', path: [], message, input }]) as z.ZodError<Output>,
    };
  }
}

function describeIssue(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case 'unrecognized_keys':
      return issue.inst instanceof z.ZodObject ? Object.keys(issue.inst.shape).join(', ') : '';
    case 'invalid_type':
      return `must be ${KINDS[issue.expected] ?? issue.expected}`;
    case 'invalid_value':
      return `must be ${issue.values.map((allowed) => JSON.stringify(allowed)).join(' or ')}`;
    case 'too_small':
      if (issue.origin !== 'number' && issue.minimum === 1) return 'cannot be empty';
      return `must be ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}${unitOf(issue.origin)}`;
    case 'too_big':
      return `must be ${issue.inclusive ? 'at most' : 'less than'} ${issue.maximum}${unitOf(issue.origin)}`;
    default:
      return undefined;
  }
}

function unitOf(origin: string): string {
  return origin === 'string' ? ' characters long' : origin === 'array' ? ' items long' : '';
}

/**
 * Reports each issue of `parseShape` as IR_INVALID, and returns what was written where it does not belong.
 * `moreKeys` are those that the outermost object allows besides its schema's.
 */
export function reportShape(
  issues: readonly z.core.$ZodIssue[],
  place: Place,
  findings: Findings,
  moreKeys: readonly string[] = [],
): unknown[] {
  const misplaced: unknown[] = [];
  const misspelt = new Set<string>();
  for (const issue of issues.filter((candidate) => candidate.code === 'unrecognized_keys')) {
    const known = [...issue.message.split(', ').filter(Boolean), ...(issue.path.length === 0 ? moreKeys : [])];
    for (const key of issue.keys) {
      if (findings.isFull) break;
      const meant = findings.suggest(key, known);
      if (meant !== undefined) misspelt.add(within(place, ...issue.path, meant).path);
      const hint = didYouMean(meant, `Remove it. The keys here are ${known.join(', ')}.`);
      findings.error('IR_INVALID', within(place, ...issue.path, key), `${quote(key)} is not a known key.`, hint);
      if (isJsonObject(issue.input)) misplaced.push(issue.input[key]);
    }
  }

  for (const issue of issues.filter((candidate) => candidate.code !== 'unrecognized_keys')) {
    if (findings.isFull) break;
    const at = within(place, ...issue.path);
    const subject = describeKey(issue.path);
    if (issue.input !== undefined) {
      findings.error('IR_INVALID', at, sentenceOf(subject, issue.message), `Change ${subject} so that it fits.`);
      misplaced.push(issue.input);
    } else if (!misspelt.has(at.path)) {
      findings.error('IR_INVALID', at, `${subject} is missing.`, `Add ${subject}.`);
    }
  }
  return misplaced;
}

function describeKey(path: readonly PropertyKey[]): string {
  const last = path.at(-1);
  if (last === undefined) return 'this part';
  return typeof last === 'number' ? `item ${last + 1} of ${describeKey(path.slice(0, -1))}` : quote(String(last));
}

/** A message from zod or from a node type's own refinement may be a sentence already. */
function sentenceOf(subject: string, message: string): string {
  if (/^\p{Lu}/u.test(message)) return message;
  return `${subject.charAt(0).toUpperCase()}${subject.slice(1)} ${message}.`;
}
