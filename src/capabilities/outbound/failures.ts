import { StepError } from '../../base/errors.js';
import { describeDepth } from '../../base/json-depth.js';
import type { Limits } from '../../base/limits.js';
import { hideLinks } from '../files/links.js';
import type { Endpoint } from './endpoint.js';

const EXCERPT_LENGTH = 500;

const UNSENT = new Set(['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN', 'UND_ERR_CONNECT_TIMEOUT']);
const UNTRUSTED = /^(DEPTH_ZERO_SELF_SIGNED_CERT|SELF_SIGNED_CERT_IN_CHAIN|UNABLE_TO_(GET_ISSUER|VERIFY_LEAF)\w+)$/;
const certificateFaults = new Map([
  ['CERT_HAS_EXPIRED', 'has expired'],
  ['CERT_NOT_YET_VALID', 'is not valid yet'],
  ['ERR_TLS_CERT_ALTNAME_INVALID', 'is for another host name'],
]);
const causes = new Map([
  ['ECONNREFUSED', 'the connection was refused'],
  ['ECONNRESET', 'the connection was cut'],
  ['EPIPE', 'the connection was cut'],
  ['UND_ERR_SOCKET', 'the connection was cut'],
  ['UND_ERR_RES_CONTENT_LENGTH_MISMATCH', 'the connection was cut'],
  ['ENOTFOUND', 'its host name is unknown'],
  ['EAI_AGAIN', 'its host name could not be looked up'],
  ['ETIMEDOUT', 'the connection timed out'],
  ['UND_ERR_CONNECT_TIMEOUT', 'the connection timed out'],
]);

/** What a server said, fit to be quoted in an error. */
export function excerpt({ scrubber }: Pick<Endpoint, 'scrubber'>, text: string): string {
  const scrubbed = scrubber.message(hideLinks(text)).trim();
  const start = scrubbed
    .slice(0, EXCERPT_LENGTH)
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .toWellFormed();
  return scrubbed.length > EXCERPT_LENGTH ? `${start}…` : start;
}

/** Only the code of a network error is shown: its message may hold an address or a piece of the reply. */
export function connectionFailure({ subject }: Endpoint, error: unknown, { begun = false } = {}): StepError {
  if (error instanceof StepError) return error;
  const code = error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
  const fault = UNTRUSTED.test(code ?? '') ? 'is not from a trusted authority' : certificateFaults.get(code ?? '');
  if (fault) {
    return new StepError('CONNECTION_FAILED', `${subject} failed: its server's certificate ${fault} (${code}).`, {
      hint: 'Ask a developer to check the host name and the certificate. A private authority goes into the `ca` of an SMTP or PostgreSQL connection, and for HTTPS into NODE_EXTRA_CA_CERTS.',
      retryable: true,
      unsent: !begun,
    });
  }
  const cause = causes.get(code ?? '') ?? 'the exchange with its server broke down';
  return new StepError('CONNECTION_FAILED', `${subject} failed: ${cause}${code ? ` (${code})` : ''}.`, {
    hint: 'Check that its server is running and that its address is right.',
    retryable: true,
    unsent: !begun && UNSENT.has(code ?? ''),
  });
}

/** The host of a redirect is not named: the server chose it, and could spell a secret in it. */
export function egressFailure({ subject, origin }: Endpoint, redirected: boolean): StepError {
  const problem = redirected ? 'redirected the call to a host that' : `is at ${new URL(origin).hostname}, which`;
  return new StepError('EGRESS_DENIED', `${subject} ${problem} is not a public address.`, {
    hint: 'Use a public address, or ask the operator to list this one in WEFT_EGRESS_ALLOW.',
  });
}

export function depthFailure(subject: string, limits: Limits): StepError {
  return new StepError('LIMIT_EXCEEDED', `${subject} gave a reply that ${describeDepth(limits)}.`, {
    hint: 'Ask it for less.',
  });
}

export function sizeFailure(subject: string, { responseBytes }: Limits, remedy = 'Ask it for less'): StepError {
  return new StepError('LIMIT_EXCEEDED', `${subject} answered with more than the limit of ${responseBytes} bytes.`, {
    hint: `${remedy}, or ask the operator to raise WEFT_LIMIT_RESPONSE_BYTES.`,
  });
}

export function statusFailure(endpoint: Endpoint, status: number, body: string, retryAfter?: string): StepError {
  const said = excerpt(endpoint, body);
  const retryable = status === 408 || status === 429 || status >= 500;
  return new StepError('HTTP_ERROR', `${endpoint.subject} answered with status ${status}${said ? `: ${said}` : '.'}`, {
    hint: retryable ? 'Its server is busy or failing. Raise retry.maxAttempts, or add an errorNext.' : hintFor(status),
    retryable,
    status,
    retryAfterMs: retryAfter === undefined ? undefined : parseRetryAfter(retryAfter),
  });
}

function hintFor(status: number): string {
  if (status === 401 || status === 403) return 'Ask a developer to check the credentials that it was registered with.';
  return 'Check what the step sends and the address that it goes to, or add an errorNext.';
}

/** The header holds seconds or a date. */
function parseRetryAfter(header: string): number | undefined {
  const delay = /^\d+(\.\d+)?$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Number.isFinite(delay) ? Math.max(0, Math.ceil(delay)) : undefined;
}
