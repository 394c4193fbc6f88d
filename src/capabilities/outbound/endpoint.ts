import { unescape } from 'node:querystring';
import { findSecrets } from '../secrets/find-secrets.js';
import { type Scrubber, createScrubber } from '../secrets/scrubber.js';

/** The server behind a capability. */
export interface Endpoint {
  /** How an error begins, such as `The tool "orderLookup"`. */
  subject: string;
  origin: string;
  trusted: boolean;
  /** By lower-case name. They are sent to `origin` and nowhere else. */
  secretHeaders: Record<string, string>;
  scrubber: Scrubber;
}

export function createEndpoint(
  capability: { kind: string; name: string; global: boolean },
  address: string,
  headers: Record<string, string>,
): Endpoint {
  const url = new URL(address);
  const secretHeaders = { ...loginHeader(url), ...headers };
  return {
    subject: `The ${capability.kind} "${capability.name}"`,
    origin: url.origin,
    trusted: capability.global,
    secretHeaders,
    scrubber: createScrubber(findSecrets(url, secretHeaders)),
  };
}

export function isHttpUrl(text: string): boolean {
  return /^https?:\/\/[^\s\p{Cc}\\#/][^\s\p{Cc}\\#]*$/iu.test(text) && URL.canParse(text);
}

function loginHeader({ username, password }: URL): Record<string, string> {
  if (username === '' && password === '') return {};
  return { authorization: `Basic ${Buffer.from(`${unescape(username)}:${unescape(password)}`).toString('base64')}` };
}
