import { StepError } from '../base/errors.js';
import { type Json, isJsonObject } from '../base/json.js';
import type { NodeProblem } from '../ir/node-spec.js';
import { show } from '../ir/values/wording.js';

export const MAX_ASSIGNEES = 1000;
const NAME_LENGTH = 255;
const WHAT_TO_GIVE = "Give a name or a list of names: a role's, or a user's email, member id or key id.";

export type Assignees = { roles: string[]; users: string[] };
type Given = { roles?: Json; users?: Json };

/** The names that a step's values gave. Too few of them fail the step, and never stand for anyone. */
export function readAssignees(given: Given, quorum: number): Assignees {
  const roles = [...new Set(namesIn(given.roles, 'roles'))];
  const users = [...new Set(namesIn(given.users, 'users').map((user) => user.toLowerCase()))];
  if (roles.length + users.length > MAX_ASSIGNEES) {
    throw new StepError('LIMIT_EXCEEDED', `The approval has more assignees than the limit of ${MAX_ASSIGNEES}.`, {
      hint: 'Give them a role, and assign it to that.',
    });
  }
  if (roles.length > 0 || users.length >= quorum) return { roles, users };
  throw new StepError('QUORUM_UNREACHABLE', tooFew(users.length, quorum), {
    hint: 'See that the fields which `assignees` reads are set, or add an `errorNext`.',
  });
}

function namesIn(given: Json | undefined, key: keyof Given): string[] {
  return entriesOf(given).map((entry) => {
    if (isName(entry)) return entry.trim();
    throw new StepError('TYPE_MISMATCH', notAName(key, entry), { hint: WHAT_TO_GIVE });
  });
}

/** What can be told from the names that are written out. A value that is worked out may give any number of them. */
export function checkAssignees(written: Given, quorum: number, excludeStarter: boolean): NodeProblem[] {
  const mismatches = (['roles', 'users'] as const).flatMap((key) =>
    entriesOf(written[key])
      .filter((entry) => !isWorkedOut(entry) && !isName(entry))
      .map((entry) => problem('TYPE_MISMATCH', `/assignees/${key}`, notAName(key, entry), WHAT_TO_GIVE)),
  );
  const users = entriesOf(written.users).filter((entry) => !(excludeStarter && entry === '$.sys.userId'));
  if (mismatches.length > 0 || entriesOf(written.roles).length > 0 || users.some(isWorkedOut)) return mismatches;

  const count = new Set(namesIn(users, 'users').map((user) => user.toLowerCase())).size;
  if (count >= quorum) return [];
  const hint =
    count === 0
      ? 'Add `roles` or `users`. Without `assignees`, anyone who may decide approvals in the workspace can.'
      : 'Add users or a role, or lower `quorum`.';
  return [problem('QUORUM_UNREACHABLE', count === 0 ? '/assignees' : '/quorum', tooFew(count, quorum), hint)];
}

/** A field that is not set gives null, or blank text through a template. Neither names anyone. */
function entriesOf(given: Json | undefined): Json[] {
  if (Array.isArray(given)) return given.flatMap(entriesOf);
  return given === undefined || given === null || (typeof given === 'string' && given.trim() === '') ? [] : [given];
}

function isName(entry: Json): entry is string {
  return typeof entry === 'string' && entry.length <= NAME_LENGTH && !entry.includes('\0') && entry.isWellFormed();
}

function isWorkedOut(entry: Json): boolean {
  if (isJsonObject(entry)) return Object.hasOwn(entry, '$expr') || Object.hasOwn(entry, '$literal');
  return typeof entry === 'string' && /^\$|\{[{%]/.test(entry);
}

function notAName(key: keyof Given, entry: Json): string {
  return `\`assignees.${key}\` has ${show(entry)}, which is not a name.`;
}

function tooFew(count: number, quorum: number): string {
  if (count === 0) return '`assignees` names nobody who could decide.';
  return `\`quorum\` is ${quorum}, but \`assignees\` names only ${count}, and each counts once.`;
}

function problem(code: string, path: string, message: string, hint: string): NodeProblem {
  return { code, severity: 'ERROR', path, message, hint };
}
