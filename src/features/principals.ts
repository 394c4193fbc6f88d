import type { Transaction } from '../db/database.js';
import { defineLoader } from './loader.js';

/** Whoever did something. */
export interface Principal {
  id: string;
  kind: 'MEMBER' | 'API_KEY' | 'OPERATOR' | 'SCHEDULE' | 'FILE_LINK' | 'REMOTE_AGENT';
  /** Null for the bearer of a signed URL, and once its row is gone. */
  name: string | null;
}

type Named = { id: string; name: string };
type Query = { where: { id: { in: string[] } }; select: { id: true; name: true } };

const tables: Partial<Record<Principal['kind'], (tx: Transaction, query: Query) => Promise<Named[]>>> = {
  MEMBER: (tx, query) => tx.member.findMany(query),
  API_KEY: (tx, query) => tx.apiKey.findMany(query),
  SCHEDULE: (tx, query) => tx.schedule.findMany(query),
};

function kindOf(id: string): Principal['kind'] {
  if (id === 'link') return 'FILE_LINK';
  if (id === 'callback') return 'REMOTE_AGENT';
  if (id.startsWith('mem_')) return 'MEMBER';
  if (id.startsWith('key_')) return 'API_KEY';
  return id.startsWith('sch_') ? 'SCHEDULE' : 'OPERATOR';
}

export const loadPrincipal = defineLoader(async (_, tx, ids: string[]): Promise<Principal[]> => {
  const names = new Map<string, string>();
  for (const kind of new Set(ids.map(kindOf))) {
    const group = ids.filter((id) => kindOf(id) === kind);
    const rows = await tables[kind]?.(tx, { where: { id: { in: group } }, select: { id: true, name: true } });
    for (const { id, name } of rows ?? []) names.set(id, name);
  }
  return ids.map((id) => {
    const kind = kindOf(id);
    return { id, kind, name: kind === 'OPERATOR' ? 'Operator' : (names.get(id) ?? null) };
  });
});
