import type { Target } from '../../../nodes/ports/connections.js';
import { climbs } from '../../outbound/climbs.js';
import { type Pair, encodePairs } from '../../outbound/encode.js';
import { isHttpUrl } from '../../outbound/endpoint.js';
import { HEAD_LENGTH } from '../../outbound/headers.js';
import { invalidRequest } from '../connection.js';

type Pieces = Exclude<Target, string>;

/** Stands for an inserted value that is empty. Nothing that is encoded holds it, and no written text may. */
const NOTHING = '\0';

/** The path goes below that of the base URL, whose host and query stay as they are. */
export function belowBase(baseUrl: string, path: Target, query: Pair[]): URL {
  const url = new URL(baseUrl);
  const [written, search] = fill(typeof path === 'string' ? asSegments(path) : path);
  if (written !== '') url.pathname = `${url.pathname.replace(/\/$/, '')}/${written.replace(/^\//, '')}`;
  return withQuery(withQuery(url, [...new URLSearchParams(search)]), query);
}

/** A value that a URL begins with is taken as a URL. Every later one is only text. */
export function wholeUrl(target: Target, query: Pair[]): URL {
  const [first = '', ...rest] = typeof target === 'string' ? [target] : target;
  const [address, search] = fill([typeof first === 'string' ? first : first.inserted, ...rest]);
  if (!isHttpUrl(address.replaceAll(' ', '%20'))) throw invalidRequest('the url is not an http or https URL');
  return withQuery(Object.assign(new URL(address), { search }), query);
}

/** A path that is mapped as a whole keeps its slashes, and nothing else in it has a meaning. */
function asSegments(path: string): Pieces {
  requireShort(path);
  if (path === '') throw invalidRequest('the path has no value');
  return path.split('/').flatMap((text, index) => [index === 0 ? '' : '/', text === '' ? '' : { inserted: text }]);
}

/** Gives what comes before the query, and the query. */
function fill(pieces: Pieces): [path: string, search: string] {
  const texts = pieces.map((piece) => {
    if (typeof piece !== 'string') return encodeURIComponent(requireShort(piece.inserted).toWellFormed()) || NOTHING;
    if (/\p{Cc}/u.test(piece)) throw invalidRequest('the address holds a line end or another control character');
    return piece;
  });
  const [, path = '', search = ''] = /^([^?#]*)\??([^#]*)/.exec(requireShort(texts.join(''))) ?? [];
  if (path.split('/').some((segment) => segment !== '' && segment.replaceAll(NOTHING, '') === '')) {
    throw invalidRequest('a value in the path is empty, which would lead to another path');
  }
  const filled = path.replaceAll(NOTHING, '');
  if (climbs(filled)) throw invalidRequest('the path holds "." or "..", which would lead to another path');
  return [filled, search.replaceAll(NOTHING, '')];
}

function withQuery(url: URL, pairs: Pair[]): URL {
  requireShort(pairs.flat().join(''));
  const fixed = pairs.find(([name]) => url.searchParams.has(name));
  if (fixed) throw invalidRequest(`the address already has the query parameter "${fixed[0]}"`);
  url.search = [url.search.slice(1), encodePairs(pairs)].filter((part) => part !== '').join('&');
  requireShort(url.href);
  return url;
}

function requireShort(text: string): string {
  if (text.length <= HEAD_LENGTH) return text;
  throw invalidRequest(`the address is longer than the limit of ${HEAD_LENGTH} characters`);
}
