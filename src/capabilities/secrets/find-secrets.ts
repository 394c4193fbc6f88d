import { unescape } from 'node:querystring';

export interface Secret {
  text: string;
  /** Whether ordinary data may hold the same text by chance. It is then hidden in errors alone. */
  ambiguous: boolean;
}

export const CREDENTIAL_NAME = /auth|key|token|secret|pass|pwd|sig|credential|cookie|session|^code$/i;
const DESCRIPTIVE_NAME = /^(accept|content-|user-agent|cache-control|origin|referer|prefer|x-requested-with)|version$/i;
/** A word, a date or a media type. */
const ORDINARY_VALUE = /^([a-z]{1,12}|\d{4}-\d\d-\d\d|(application|text)\/[\w.+-]+)$/i;
const WORD_OR_NUMBER = /^([a-z]+|\d+)$/i;
const DISTINCTIVE_LENGTH = 8;
/** A webhook's address is its credential, in the form of a long segment with digits. */
const OPAQUE_SEGMENT = /^(?=.*\d)[^{}]{16,}$/;

/** What a server could echo of the URL and the headers that it is called with. */
export function findSecrets(url: URL, headers: Record<string, string>): Secret[] {
  const query = [...url.searchParams].filter(([, value]) => !value.includes('{'));
  const segments = url.pathname.split('/').map((segment) => unescape(segment));
  return [
    ...Object.entries(headers).flatMap(([name, value]) => inHeader(name, value)),
    ...query.flatMap(([name, value]) => (CREDENTIAL_NAME.test(name) ? [credential(value)] : unlabelled(value, true))),
    ...segments.filter((segment) => OPAQUE_SEGMENT.test(segment)).map((text) => ({ text, ambiguous: true })),
  ].filter(({ text }) => text !== '');
}

function inHeader(name: string, value: string): Secret[] {
  if (name === 'cookie') {
    return [credential(value), ...value.split(';').flatMap((pair) => unlabelled(after('=', pair).trim(), false))];
  }
  const [, scheme, token] = /^(\w+) +(\S+)$/.exec(value) ?? [];
  const basicOrBearer = /^(basic|bearer)$/i.test(scheme ?? '');
  if (!basicOrBearer && !CREDENTIAL_NAME.test(name)) return DESCRIPTIVE_NAME.test(name) ? [] : unlabelled(value, false);
  if (token === undefined) return [credential(value)];
  if (scheme?.toLowerCase() !== 'basic') return [value, token].map(credential);

  // Some services take their key as the user name, with no password.
  const login = Buffer.from(token, 'base64').toString();
  const user = login.split(':', 1)[0] ?? '';
  const password = after(':', login);
  return [...[value, token, password || user].map(credential), ...unlabelled(user, true)];
}

/** Local model servers are given keys such as `ollama` or `x`, and hiding those would shred their replies. */
export function credential(text: string): Secret {
  return { text, ambiguous: text.length < 4 || (text.length < DISTINCTIVE_LENGTH && WORD_OR_NUMBER.test(text)) };
}

/** A value whose name does not say whether it is a credential. */
function unlabelled(text: string, ambiguous: boolean): Secret[] {
  return text.length < DISTINCTIVE_LENGTH ? [] : [{ text, ambiguous: ambiguous || ORDINARY_VALUE.test(text) }];
}

function after(separator: string, text: string): string {
  return text.slice(text.indexOf(separator) + 1);
}
