import { unescape } from 'node:querystring';
import { z } from 'zod';

const SSL_MODES = ['disable', 'prefer', 'require', 'verify-full'] as const;

export interface DatabaseUrl {
  origin: string;
  user: string;
  password: string;
  database: string;
  sslMode: (typeof SSL_MODES)[number];
}

/** The driver's own parser would read the files that a URL names, and take a directory for a host. */
export function parseDatabaseUrl(text: string, context: z.RefinementCtx): DatabaseUrl {
  function refuse(problem: string): never {
    context.addIssue(problem);
    return z.NEVER;
  }

  const url = URL.parse(text);
  if (!url || !/^postgres(ql)?:$/.test(url.protocol) || url.hash !== '' || /%00/.test(url.href)) {
    return refuse('expected a URL like postgres://user:password@host:5432/database');
  }
  if (!/^([\w.-]+|\[.+\])$/.test(url.hostname)) return refuse('its host has to be a host name or an IP address');
  if (url.username === '') return refuse('it names no user');
  if ([...url.searchParams.keys()].some((key) => key !== 'sslmode')) return refuse('its only parameter can be sslmode');
  const sslMode = SSL_MODES.find((mode) => mode === (url.searchParams.get('sslmode') ?? 'prefer'));
  if (!sslMode) return refuse(`its sslmode has to be one of ${SSL_MODES.join(', ')}`);

  return {
    origin: `postgres://${url.hostname}:${url.port || 5432}`,
    user: unescape(url.username),
    password: unescape(url.password),
    database: unescape(url.pathname.slice(1) || url.username),
    sslMode,
  };
}
