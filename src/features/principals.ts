import type { Transaction } from '../db/database.js';
import { defineLoader } from './loader.js';

/** Whoever did something. */
export interface Principal {
  id: string;
  kind: 'MEMBER' | 'API_KEY' | 'OPERATOR' | 'SCHEDULE';
  /** Null once its row is gone, as a key's is with its workspace. */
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
  if (id.startsWith('mem_')) return 'MEMBER';
  if (id.startsWith('key_')) return 'API_KEY';
  return id.startsWith('sch_') ? 'SCHEDULE' : 'OPERATOR';
}

export const loadPrincipal = defineLoader(async (_, tx, ids: string[]): Promise<Principal[]> => {
  const names = new Map<string, string>();
  for (const [kind, group] of Map.groupBy(ids, kindOf)) {
    const rows = await tables[kind]?.(tx, { where: { id: { in: group } }, select: { id: true, name: true } });
    for (const { id, name } of rows ?? []) names.set(id, name);
  }
  return ids.map((id) => {
    const kind = kindOf(id);
    return { id, kind, name: kind === 'OPERATOR' ? 'Operator' : (names.get(id) ?? null) };
  });
});
