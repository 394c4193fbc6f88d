import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import serveFiles from '@fastify/static';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';

const BUILD = new URL('../../dist/console/', import.meta.url);
const NOT_A_PAGE = /^\/(assets|callbacks|files|graphql|v1)([/?]|$)/;

export async function consoleFiles(server: FastifyInstance): Promise<void> {
  // Each of these has a hash of its content in its name.
  await server.register(serveFiles, {
    root: fileURLToPath(new URL('assets', BUILD)),
    prefix: '/assets/',
    immutable: true,
    maxAge: '1y',
    suppressWarning: true,
  });
  server.get('/', (_request, reply) => sendConsole(reply));
}

/** The console has one document, and finds the page from its address. */
export function asksForPage({ method, url, headers }: FastifyRequest): boolean {
  return method === 'GET' && headers.accept?.includes('text/html') === true && !NOT_A_PAGE.test(url);
}

export async function sendConsole(reply: FastifyReply): Promise<FastifyReply> {
  const nonce = randomBytes(16).toString('base64');
  const policy = [
    "default-src 'none'",
    "script-src 'self'",
    `style-src 'self' 'nonce-${nonce}'`,
    "img-src 'self' data:",
    "font-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ];
  const page = await readFile(new URL('index.html', BUILD), 'utf8');
  return reply
    .headers({
      'content-security-policy': policy.join('; '),
      'cache-control': 'no-store',
      'referrer-policy': 'no-referrer',
      'x-content-type-options': 'nosniff',
    })
    .type('text/html; charset=utf-8')
    .send(page.replace('STYLE_NONCE', nonce));
}
