import { X509Certificate } from 'node:crypto';
import { isIPv6 } from 'node:net';
import { z } from 'zod';
import { isHttpUrl } from '../outbound/endpoint.js';
import { HEAD_LENGTH, secretHeaders } from '../outbound/headers.js';
import { capabilityName, optional } from '../registry/registration.js';
import { parseMailbox } from './notify/address.js';
import { parseDatabaseUrl } from './postgres/database-url.js';

const httpUrl = z
  .string()
  .max(HEAD_LENGTH)
  .refine(isHttpUrl, 'expected an http or https URL with no space, backslash or fragment');
const headers = secretHeaders.nullish().transform((given) => given ?? {});
const line = z.string().regex(/^\P{Cc}{1,1024}$/u, 'expected 1 to 1,024 characters on one line');
const certificates = z.string().refine(isCertificate, 'expected a certificate in PEM form');

const http = z.strictObject({ baseUrl: httpUrl, headers });

const postgres = z.strictObject({
  url: z.string().max(HEAD_LENGTH).transform(parseDatabaseUrl),
  ca: optional(certificates),
  allowWrites: optional(z.boolean()),
  maxRows: optional(z.int().min(1)),
});

const smtp = z
  .strictObject({
    host: z
      .string()
      .refine((host) => /^[\w.-]{1,253}$/.test(host) || (isIPv6(host) && !host.includes('%')), {
        error: 'expected a host name or an IP address',
      })
      .transform((host) => (isIPv6(host) ? `[${host}]` : host)),
    port: optional(z.int().min(1).max(65_535)),
    security: optional(z.enum(['TLS', 'STARTTLS', 'NONE'])),
    ca: optional(certificates),
    user: optional(line),
    password: optional(line),
    from: line.transform(parseMailbox),
  })
  .refine(({ user, password }) => (user === undefined) === (password === undefined), 'user and password go together')
  .transform(({ host, port, security = port === 465 ? 'TLS' : 'STARTTLS', ...rest }) => ({
    ...rest,
    origin: `smtp://${host}:${port ?? { TLS: 465, STARTTLS: 587, NONE: 25 }[security]}`,
    security,
  }));

const webhook = z.strictObject({
  url: httpUrl,
  secret: line.regex(
    /^(whsec_[A-Za-z\d+/]{22,}={0,2}|(?!whsec_).{16,})$/,
    'expected whsec_ and at least 16 bytes in base64, or other text of at least 16 characters',
  ),
  headers,
});

export const connectionRegistration = z
  .strictObject({
    name: capabilityName,
    description: optional(z.string()),
    http: optional(http),
    postgres: optional(postgres),
    smtp: optional(smtp),
    webhook: optional(webhook),
  })
  .transform(({ name, description, ...given }, context) => {
    const [server, another] = [
      given.http && { type: 'HTTP' as const, ...given.http },
      given.postgres && { type: 'POSTGRES' as const, ...given.postgres },
      given.smtp && { type: 'SMTP' as const, ...given.smtp },
      given.webhook && { type: 'WEBHOOK' as const, ...given.webhook },
    ].filter((one) => one !== undefined);
    if (server && !another) return { name, description, server };
    context.addIssue('expected exactly one of http, postgres, smtp and webhook');
    return z.NEVER;
  });

/** How a connection's server is reached. It is a stored format, and encrypted. */
export type Server = z.output<typeof connectionRegistration>['server'];

function isCertificate(text: string): boolean {
  try {
    return new X509Certificate(text).raw.length > 0;
  } catch {
    return false;
  }
}
