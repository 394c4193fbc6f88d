import { buffer } from 'node:stream/consumers';
import type { CustomFetch } from 'openid-client';
import { StepError, messageOf } from '../../base/errors.js';
import { createEndpoint } from '../outbound/endpoint.js';
import type { Send } from '../outbound/send.js';

const OAUTH_ERROR = /\b(invalid_(client|grant|request|scope|token)|unauthorized_client|unsupported_grant_type)\b/;

/** openid-client's way out. A discovery document may name any address, so each one passes the guard. */
export function guardedFetch(send: Send): CustomFetch {
  return async (address, { method, headers, body, signal = new AbortController().signal }) => {
    const endpoint = createEndpoint({ kind: 'provider', name: new URL(address).host, global: false }, address, {});
    const form = body instanceof URLSearchParams ? body.toString() : undefined;
    const reply = await send(endpoint, {
      method,
      url: new URL(address),
      headers,
      body: form,
      signal,
      redirect: 'fail',
    });
    const bytes = await buffer(reply.body);
    return new Response(bytes.length > 0 ? bytes : null, {
      status: reply.status,
      headers: { 'content-type': reply.contentType },
    });
  };
}

/** Why an exchange failed, for anyone to read. The provider's own words are left out: they may repeat the secret. */
export function explain(error: unknown): string {
  if (error instanceof StepError) {
    const { status } = error.options;
    const code = OAUTH_ERROR.exec(error.message)?.[0];
    return status ? `The provider answered with status ${status}${code ? ` (${code})` : ''}.` : error.message;
  }
  const cause = error instanceof Error ? error.cause : undefined;
  const isOurs = cause instanceof StepError || (cause instanceof Error && cause.name === 'OperationProcessingError');
  return isOurs ? explain(cause) : `The exchange with the provider failed: ${messageOf(error)}.`;
}
