import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import serveFiles from '@fastify/static';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';

const CONSOLE = new URL('../../dist/console/', import.meta.url);
const EXPLORER = new URL('../../dist/explorer/', import.meta.url);
const NOT_A_PAGE = /^\/(assets|callbacks|explorer\/assets|files|graphql|v1)([/?]|$)/;

export async function consoleFiles(server: FastifyInstance): Promise<void> {
  // Each of these has a hash of its content in its name.
  for (const [prefix, build] of Object.entries({ '/assets/': CONSOLE, '/explorer/assets/': EXPLORER })) {
    await server.register(serveFiles, {
      root: fileURLToPath(new URL('assets', build)),
      prefix,
      immutable: true,
      maxAge: '1y',
      suppressWarning: true,
      decorateReply: false,
    });
  }
  server.get('/', (_request, reply) => sendConsole(reply));
  server.get('/explorer', (_request, reply) => sendExplorer(reply));
}

/** The console has one document, and finds the page from its address. */
export function asksForPage({ method, url, headers }: FastifyRequest): boolean {
  return method === 'GET' && headers.accept?.includes('text/html') === true && !NOT_A_PAGE.test(url);
}

export async function sendConsole(reply: FastifyReply): Promise<FastifyReply> {
  const nonce = randomBytes(16).toString('base64');
  const page = await readFile(new URL('index.html', CONSOLE), 'utf8');
  return sendDocument(reply, page.replace('STYLE_NONCE', nonce), [
    `style-src 'self' 'nonce-${nonce}'`,
    "font-src 'self'",
  ]);
}

/** GraphiQL's editor writes styles with no nonce, and its fonts are within its stylesheet. */
async function sendExplorer(reply: FastifyReply): Promise<FastifyReply> {
  const page = await readFile(new URL('index.html', EXPLORER), 'utf8');
  return sendDocument(reply, page, ["style-src 'self' 'unsafe-inline'", "font-src 'self' data:"]);
}

function sendDocument(reply: FastifyReply, page: string, ownRules: string[]): FastifyReply {
  const policy = [
    "default-src 'none'",
    "script-src 'self'",
    ...ownRules,
    "img-src 'self' data:",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ];
  return reply
    .headers({
      'content-security-policy': policy.join('; '),
      'cache-control': 'no-store',
      'referrer-policy': 'no-referrer',
      'x-content-type-options': 'nosniff',
    })
    .type('text/html; charset=utf-8')
    .send(page);
}
