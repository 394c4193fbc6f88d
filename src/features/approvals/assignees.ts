import type { Transaction } from '../../db/database.js';
import type { Assignee } from '../open-approvals.js';

/** The id of each of these emails and ids that is a member's or a key's. The names are in lower case. */
export async function selectUserIds(tx: Transaction, names: string[]): Promise<Map<string, string>> {
  if (names.length === 0) return new Map();
  const members = await tx.member.findMany({
    where: { removedAt: null, OR: [{ id: { in: names } }, { email: { in: names } }] },
    select: { id: true, email: true },
  });
  const keys = await tx.apiKey.findMany({ where: { id: { in: names }, revokedAt: null }, select: { id: true } });
  return new Map([
    ...members.map(({ id, email }) => [email, id] as const),
    ...[...members, ...keys].map(({ id }) => [id, id] as const),
  ]);
}

export function toEntries(roles: string[], users: string[], userIds: Map<string, string>): Assignee[] {
  const ofRoles = roles.map((role): Assignee => `role:${role}`);
  const ofUsers = users.map((name): Assignee => (userIds.has(name) ? `user:${userIds.get(name)}` : `unknown:${name}`));
  return [...new Set([...ofRoles, ...ofUsers])];
}

export function fromEntries(entries: string[]) {
  const named = (prefix: string) =>
    entries.flatMap((entry) => (entry.startsWith(prefix) ? entry.slice(prefix.length) : []));
  return {
    anyone: entries.includes('anyone'),
    roles: named('role:'),
    userIds: named('user:'),
    unknownUsers: named('unknown:'),
  };
}

export type Assignees = ReturnType<typeof fromEntries>;
