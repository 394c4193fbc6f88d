import { ensure } from '../../base/ensure.js';
import { mapValues, own } from '../../base/json.js';
import type { Limits } from '../../base/limits.js';
import { required } from '../../base/required.js';
import type { Field } from '../field.js';
import { type Place, quote, within } from '../findings.js';
import { type OutputShare, isLeftOut, outputShares } from '../output-fields.js';
import { typeNames } from '../values/coerce.js';
import { typeOfValue } from '../values/typing.js';
import { nameOfPart } from '../values/wording.js';
import { type Change, fingerprint } from './change.js';
import type { Meaning } from './meaning.js';

/** One key of the output, as one end gives it. */
interface Given {
  endId: string;
  type: Field;
  /** Where it is written, and then where else an edit can have changed it. */
  places: [Place, ...Place[]];
}

export type OutputChange = Change & { causes: Place[] };

/** What callers get now and did not before, and the other way round. */
export function compareOutputs(before: Meaning, after: Meaning, limits: Limits): OutputChange[] {
  const [earlier, later] = [outputShares(before.root), outputShares(after.root)];
  const was = outputsOf(before, withoutAlike(earlier, later), limits);
  const is = outputsOf(after, withoutAlike(later, earlier), limits);
  const [ended, ends] = [idsOf(earlier), idsOf(later)];
  const hasNewEnd = later.some(({ node }) => !ended.has(node.id));

  return [...new Set([...is.keys(), ...was.keys()])].flatMap((name): OutputChange[] => {
    const [from = [], to = []] = [was.get(name), is.get(name)];
    const tell = (
      { places }: Given,
      summary: string,
      level: Change['level'],
      types: Pick<Change, 'before' | 'after'>,
    ) => [{ ...places[0], causes: places, summary, level, ...types }];
    const [[first], [given]] = [from, to];
    if (!first)
      return tell(required(given), `Callers now get the output ${quote(name)}.`, 'minor', { after: given?.type });
    if (!given) return tell(first, `Callers no longer get the output ${quote(name)}.`, 'major', { before: first.type });

    const [gave, gives] = [new Map(from.map((one) => [one.endId, one])), new Set(to.map(({ endId }) => endId))];
    const dropped = from.find(({ endId }) => ends.has(endId) && !gives.has(endId));
    if (dropped) {
      const summary = `A run that ends at ${quote(dropped.endId)} no longer gives the output ${quote(name)}.`;
      return tell(dropped, summary, 'major', { before: dropped.type });
    }

    // A new end is taken for the successor of one that is gone, as after a change of id.
    const replaced =
      hasNewEnd && to.every(({ endId }) => ended.has(endId)) && from.find(({ endId }) => !ends.has(endId));
    if (replaced) {
      const summary = `No end that takes the place of ${quote(replaced.endId)} gives the output ${quote(name)}.`;
      return tell(replaced, summary, 'major', { before: replaced.type });
    }

    const [kept, fresh] = [to.filter(({ endId }) => gave.has(endId)), to.filter(({ endId }) => !gave.has(endId))];
    const earlierTypes = fresh.length > 0 ? oneOfEachType(from) : [];
    for (const now of [...kept, ...oneOfEachType(fresh)]) {
      const same = gave.get(now.endId);
      const summary = findRetyping((same ?? first).type, now.type, name);
      if (summary && (same ?? earlierTypes.every(({ type }) => findRetyping(type, now.type, name))))
        return tell(now, summary, 'major', { before: (same ?? first).type, after: now.type });
    }
    return [];
  });
}

function idsOf(shares: OutputShare[]): Set<string> {
  return new Set(shares.map(({ node }) => node.id));
}

function oneOfEachType(given: Given[]): Given[] {
  return [...new Map(given.map((one) => [fingerprint(one.type), one])).values()];
}

/** Of the ends that give the whole state and fare alike on the other side, one speaks for all. */
function withoutAlike(shares: OutputShare[], others: OutputShare[]): OutputShare[] {
  const fates = new Map(others.map(({ node, isState }) => [node.id, isState]));
  const byId = shares.filter(({ isState }) => isState).toSorted((a, b) => (a.node.id < b.node.id ? 1 : -1));
  const speakers = new Map(byId.map((share) => [fates.get(share.node.id), share]));
  return [...shares.filter(({ isState }) => !isState), ...speakers.values()];
}

function outputsOf({ root, nodes }: Meaning, shares: OutputShare[], limits: Limits): Map<string, Given[]> {
  const state = Object.fromEntries(root.fields);
  const outputs = new Map<string, Given[]>();
  for (const { node, keys } of shares) {
    const { outline: end, loopId } = nodes.get(node.id) ?? {};
    // An end in a body may read fields of its pass, whose types are then taken as unknown.
    const fields = loopId === undefined ? state : {};
    const sources = new Map(end?.sources.map((source) => [source.name, source]));
    for (const key of keys) {
      const source = sources.get(key);
      const [field = key] = source?.reads.flatMap((read) => read.field ?? []) ?? [];
      const [declaration, atEnd] = [within({ path: '' }, 'stateSchema', field), { path: node.path, nodeId: node.id }];
      const type = source ? typeOfValue(source.content, fields, limits) : asGiven(own(fields, key) ?? { type: 'any' });
      const places: Given['places'] = source
        ? [{ ...atEnd, path: source.path }, atEnd, declaration]
        : [atEnd, declaration];
      ensure(outputs, key, () => []).push({ endId: node.id, type, places });
    }
  }
  return outputs;
}

/** An end that gives the whole state leaves out the sensitive parts of a field. */
function asGiven(field: Field): Field {
  const { items, properties } = field;
  if (!items && !properties) return field;
  const shown = properties && Object.fromEntries(Object.entries(properties).filter(([, part]) => !isLeftOut(part)));
  return { ...field, ...(items && { items: asGiven(items) }), ...(shown && { properties: mapValues(shown, asGiven) }) };
}

/** Only what is certain: a type that is not declared may be the same as any other. */
function findRetyping(before: Field, after: Field, name: string): string | undefined {
  if (before.type === 'any' || after.type === 'any') return undefined;
  const [was, is] = [before, after].map(({ type }) => (type === 'integer' ? 'number' : type));
  if (was !== is && !(was === 'object' && is === 'file')) {
    return `The output ${quote(name)} is now ${typeNames[after.type]} instead of ${typeNames[before.type]}.`;
  }
  for (const [key, property] of Object.entries(before.properties ?? {})) {
    if (!after.properties) break;
    const [part, later] = [nameOfPart(name, key), own(after.properties, key)];
    const retyped = later ? findRetyping(property, later, part) : `Callers no longer get the output ${quote(part)}.`;
    if (retyped) return retyped;
  }
  return before.items && after.items && findRetyping(before.items, after.items, `${name}[]`);
}
