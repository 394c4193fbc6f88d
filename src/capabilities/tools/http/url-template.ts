import { StepError } from '../../../base/errors.js';
import { type JsonObject, own } from '../../../base/json.js';
import { climbs } from '../../outbound/climbs.js';
import { type Pair, encodePairs, textOf } from '../../outbound/encode.js';
import { isHttpUrl } from '../../outbound/endpoint.js';

const PLACEHOLDER = /\{([^{}/?]+)\}/g;
const AUTHORITY = /^[^/]*\/\/[^/?]*/;

export function placeholdersOf(template: string): string[] {
  return [...new Set(Array.from(template.matchAll(PLACEHOLDER), ([placeholder]) => placeholder.slice(1, -1)))];
}

export function findTemplateProblem(template: string): string | undefined {
  if (!isHttpUrl(template)) return 'expected an http or https URL with no space, backslash or fragment';
  if (/[{}]/.test(AUTHORITY.exec(template)?.[0] ?? ''))
    return 'an input may fill the path or the query, but not the host';
  if (/[{}]/.test(template.replace(PLACEHOLDER, ''))) return 'braces must hold the name of an input, as in {orderId}';
  return undefined;
}

/** Each input stays one piece of text within its segment of the path, or within its value of the query. */
export function fillUrl(subject: string, template: string, input: JsonObject): URL {
  const fill = (part: string) =>
    part.replace(PLACEHOLDER, (_, name: string) => {
      const value = own(input, name) ?? null;
      if (value === null) throw inputFailure(subject, `needs the input "${name}" for its URL, and it has no value`);
      return encodeURIComponent(textOf(value));
    });

  const queryAt = template.includes('?') ? template.indexOf('?') : template.length;
  const segments = template
    .slice(0, queryAt)
    .split('/')
    .map((segment) => {
      const filled = fill(segment);
      if (filled === segment || (filled !== '' && !climbs(filled))) return filled;
      const [name] = placeholdersOf(segment);
      throw inputFailure(
        subject,
        `cannot take this value as the input "${name}": it is empty, or holds "." or "..", and would lead to another path`,
      );
    });
  return new URL(segments.join('/') + fill(template.slice(queryAt)));
}

export function appendQuery(subject: string, url: URL, pairs: Pair[]): URL {
  const fixed = pairs.find(([name]) => url.searchParams.has(name));
  if (fixed) throw inputFailure(subject, `sets "${fixed[0]}" itself, so no input may have that name`);
  const extended = new URL(url);
  extended.search = [url.search.slice(1), encodePairs(pairs)].filter((part) => part !== '').join('&');
  return extended;
}

export function inputFailure(subject: string, problem: string): StepError {
  return new StepError('TOOL_INPUT_INVALID', `${subject} ${problem}.`, {
    hint: "Check the node's inputMapping and the fields that it reads.",
  });
}
