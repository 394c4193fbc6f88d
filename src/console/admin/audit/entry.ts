import type { AuditLogQuery } from '../../generated/graphql.js';
import { inWords } from '../../ui/format.js';

export type Entry = AuditLogQuery['auditLog']['nodes'][number];

/** `apiKey.created` gives "API key created", and `API_KEY` "API key". */
export function describeName(name: string): string {
  return inWords(name.replace('.', ' ')).replace(/^(Api|Mcp|Oidc)\b/, (word) => word.toUpperCase());
}

export function describeActor({ id, kind, name }: Entry['actor']): string {
  return name ?? (kind === 'OPERATOR' ? 'Operator' : id);
}

/** In the browser's time zone. Undefined for what is no day, or is one whose year is still being typed. */
export function startOfDay(day: string | undefined, daysLater = 0): string | undefined {
  const start = new Date(`${day}T00:00`);
  start.setDate(start.getDate() + daysLater);
  return start.getFullYear() >= 1000 && start.getFullYear() <= 9999 ? start.toISOString() : undefined;
}
