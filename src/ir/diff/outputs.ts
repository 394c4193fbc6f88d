import { ensure } from '../../base/ensure.js';
import { own } from '../../base/json.js';
import type { Limits } from '../../base/limits.js';
import { required } from '../../base/required.js';
import type { Field } from '../field.js';
import { type Place, quote, within } from '../findings.js';
import { type OutputShare, outputShares } from '../output-fields.js';
import { typeNames } from '../values/coerce.js';
import { typeOfValue } from '../values/typing.js';
import { nameOfPart } from '../values/wording.js';
import type { Change } from './change.js';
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
  const ends = new Set(later.map(({ node }) => node.id));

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
    const hasMoved = to.some(({ endId }) => !gave.has(endId));
    const dropped = hasMoved ? undefined : from.find(({ endId }) => ends.has(endId) && !gives.has(endId));
    if (dropped) {
      const summary = `A run that ends at ${quote(dropped.endId)} no longer gives the output ${quote(name)}.`;
      return tell(dropped, summary, 'major', { before: dropped.type });
    }

    for (const now of to) {
      const same = gave.get(now.endId);
      const retypings = (same ? [same] : from).map(({ type }) => findRetyping(type, now.type, name));
      const [summary] = retypings;
      if (summary && retypings.every(Boolean))
        return tell(now, summary, 'major', { before: (same ?? first).type, after: now.type });
    }
    return [];
  });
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
      const type = source ? typeOfValue(source.content, fields, limits) : (own(fields, key) ?? { type: 'any' });
      const places: Given['places'] = source
        ? [{ ...atEnd, path: source.path }, atEnd, declaration]
        : [atEnd, declaration];
      ensure(outputs, key, () => []).push({ endId: node.id, type, places });
    }
  }
  return outputs;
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
