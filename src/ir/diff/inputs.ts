import { type Json, own } from '../../base/json.js';
import type { Field } from '../field.js';
import { quote, within } from '../findings.js';
import { inputFields } from '../parse.js';
import type { Outline } from '../parsing/outline.js';
import { typeNames } from '../values/coerce.js';
import { listChoices, nameOfPart } from '../values/wording.js';
import { type Change, fingerprint } from './change.js';

const ANY: Field = { type: 'any' };

/** What callers may send now and could not before, and the other way round. */
export function compareInputs(before: Outline, after: Outline): Change[] {
  const [was, is] = [inputFields({ graph: before }), inputFields({ graph: after })];
  return [...new Set([...Object.keys(is), ...Object.keys(was)])].flatMap((name): Change[] => {
    const [from, to] = [own(was, name), own(is, name)];
    const change = { ...within({ path: '' }, 'stateSchema', name), before: from as Json, after: to as Json };
    if (!to) return [{ ...change, summary: `Callers can no longer send ${quote(name)}.`, level: 'major' }];
    const narrowed = findNarrowing(from ?? { ...to, required: false }, to, name);
    if (narrowed) return [{ ...change, summary: narrowed, level: 'major' }];
    return from ? [] : [{ ...change, summary: `Callers may now send ${quote(name)}.`, level: 'minor' }];
  });
}

/** A sentence on something that `before` took as it was sent, and `after` does not. */
function findNarrowing(before: Field, after: Field, name: string): string | undefined {
  if (isNeeded(after) && !isNeeded(before)) return `Callers must now send ${quote(name)}.`;
  const limit = findLimit(before, after);
  if (limit) return `The input ${quote(name)} ${limit}.`;

  for (const [key, property] of Object.entries(after.properties ?? {})) {
    // An object with no `properties` invited any key. Beside declared ones, no caller had reason to send another.
    const earlier = before.properties ? own(before.properties, key) : ANY;
    const narrowed = findNarrowing(earlier ?? { ...property, required: false }, property, nameOfPart(name, key));
    if (narrowed) return narrowed;
  }
  return after.items && findNarrowing(before.items ?? ANY, after.items, `${name}[]`);
}

function findLimit(before: Field, after: Field): string | undefined {
  const wider = { integer: 'number', file: 'object' }[before.type as string];
  if (!['any', before.type, wider].includes(after.type)) {
    return `now takes ${typeNames[after.type]} instead of ${typeNames[before.type]}`;
  }
  if (after.enum) {
    if (!before.enum) return `now takes only ${listChoices(after.enum)}`;
    const allowed = new Set(after.enum.map(fingerprint));
    const lost = before.enum.filter((choice) => !allowed.has(fingerprint(choice)));
    if (lost.length > 0) return `no longer takes ${listChoices(lost)}`;
  }
  const { minimum = -Infinity, maximum = Infinity, maxLength = Infinity } = after;
  if (minimum > (before.minimum ?? -Infinity)) return `now has to be at least ${minimum}`;
  if (maximum < (before.maximum ?? Infinity)) return `now has to be at most ${maximum}`;
  return maxLength < (before.maxLength ?? Infinity) ? `now has a length of at most ${maxLength}` : undefined;
}

function isNeeded(field: Field): boolean {
  return field.required === true && (field.default ?? null) === null;
}
