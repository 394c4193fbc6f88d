import type { RunFilter, RunStatus, RunTrigger } from '../generated/graphql.js';

export const STATUSES: RunStatus[] = ['QUEUED', 'RUNNING', 'WAITING', 'COMPLETED', 'FAILED', 'CANCELLED'];
export const TRIGGERS: Record<RunTrigger, string> = {
  API: 'Console or API',
  HTTP: 'HTTP',
  CHAT: 'Chat',
  SCHEDULE: 'Schedule',
};
export const SPANS = [
  { value: '1h', label: 'Last hour', hours: 1 },
  { value: '24h', label: 'Last 24 hours', hours: 24 },
  { value: '7d', label: 'Last 7 days', hours: 7 * 24 },
  { value: '30d', label: 'Last 30 days', hours: 30 * 24 },
];

/** What an address asks for. Whatever in it makes no sense is left out. */
export function readFilter(params: URLSearchParams, now: number) {
  const version = params.get('version');
  const children = params.get('children');
  const span = SPANS.find(({ value }) => value === params.get('time'));
  const some = <Value extends string>(key: string, known: Value[]) => {
    const chosen = known.filter((value) => params.get(key)?.split(',').includes(value));
    return chosen.length > 0 ? chosen : undefined;
  };
  return {
    status: some('status', STATUSES),
    trigger: some('trigger', Object.keys(TRIGGERS) as RunTrigger[]),
    draft: version === 'draft' ? true : version === 'published' ? false : undefined,
    version: version && version !== 'draft' && version !== 'published' ? version : undefined,
    child: children === 'only' ? true : children === 'none' ? false : undefined,
    startedBy: params.get('startedBy') || undefined,
    createdFrom: span ? new Date(now - span.hours * 3_600_000).toISOString() : timeOf(params.get('from')),
    createdBefore: timeOf(params.get('before')),
  } satisfies RunFilter;
}

export type Filter = ReturnType<typeof readFilter>;

function timeOf(text: string | null): string | undefined {
  const time = new Date(text ?? '');
  // A year is typed a digit at a time.
  return time.getFullYear() >= 1970 && time.getFullYear() <= 9999 ? time.toISOString() : undefined;
}
