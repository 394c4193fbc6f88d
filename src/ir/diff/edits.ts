import { type Json, isJsonObject, own } from '../../base/json.js';
import { quote } from '../findings.js';
import { deepEquals } from '../values/compare.js';
import { nameOfPart, shorten, show } from '../values/wording.js';
import { fingerprint, listAll } from './change.js';
import { describeRewording } from './rewording.js';

export type Keys = (string | number)[];

/** One key that differs between two values, at any depth. */
export interface Edit {
  at: Keys;
  before?: Json;
  after?: Json;
  /** Such as "`topK` is now 8 instead of 4". */
  clause: string;
}

/** What is known of a key: that it is an exit, or a text that people or models read. */
export type KindAt = (at: Keys) => 'exit' | 'prose' | undefined;

/** Up to here, two texts are easier to take in whole than by what was edited. */
const SHORT_TEXT = 60;

export function editsOf(before: Json | undefined, after: Json | undefined, kindAt?: KindAt, at: Keys = []): Edit[] {
  if (before === undefined || after === undefined ? before === after : deepEquals(before, after)) return [];
  const kind = kindAt?.(at);
  const [from, to] = [before, after].map((side) => (side === undefined ? {} : side));
  // An item of a list comes and goes whole.
  const isWhole = typeof at.at(-1) === 'number' && (before === undefined || after === undefined);
  if (!isWhole && hasMembers(from) && hasMembers(to)) {
    const keys = [...new Set([...Object.keys(to), ...Object.keys(from)])].toSorted();
    const edits = keys.flatMap((key) => editsOf(own(from, key), own(to, key), kindAt, [...at, key]));
    if (edits.length > 0) return edits;
  }
  if (Array.isArray(before) && Array.isArray(after) && kind !== 'exit') {
    const [earlier, later] = [before, after].map((list) => list.map(fingerprint).toSorted().join());
    if (earlier === later) return [{ at, before, after, clause: `${nameOf(at)} is in another order` }];
    if ([...before, ...after].every(isJsonObject)) return editsOfItems(before, after, kindAt, at);
  }
  const told = isWhole && after !== undefined ? `is added: ${showValue(after)}` : describe(before, after, kind);
  return [{ at, before, after, clause: `${nameOf(at)} ${told}` }];
}

/** Sets aside the items that both lists begin or end with, so that one more branch does not shift all the others. */
function editsOfItems(before: Json[], after: Json[], kindAt: KindAt | undefined, at: Keys): Edit[] {
  const shortest = Math.min(before.length, after.length);
  let tail = 0;
  while (tail < shortest && deepEquals(before.at(-1 - tail) ?? null, after.at(-1 - tail) ?? null)) tail++;
  const [from = [], to = []] = [before, after].map((list) => list.slice(0, list.length - tail));
  const longer = from.length > to.length ? from : to;
  return longer.flatMap((_, index) => editsOf(from[index], to[index], kindAt, [...at, index]));
}

function describe(before: Json | undefined, after: Json | undefined, kind: ReturnType<KindAt>): string {
  if (kind === 'exit') {
    const [from = new Set<Json>(), to = new Set<Json>()] = [before, after].map((ids) => new Set([ids ?? []].flat()));
    const [gained, lost] = [onlyIn(to, from), onlyIn(from, to)];
    if (gained && lost) return `leads to ${gained} instead of ${lost}`;
    if (gained) return `${from.size > 0 ? 'also' : 'now'} leads to ${gained}`;
    if (lost) return `no longer leads to ${lost}`;
  }
  if (after === undefined) return `is removed, and was ${showValue(before ?? null)}`;
  if (before === undefined) return `is now ${showValue(after)}`;
  const [was, is] = isJsonObject(before) && isJsonObject(after) ? [before.$expr, after.$expr] : [before, after];
  if (typeof was === 'string' && typeof is === 'string' && was !== is) {
    if (kind === 'prose' || Math.max(was.length, is.length) > SHORT_TEXT) return describeRewording(was, is);
  }
  return `is now ${showValue(after)} instead of ${showValue(before)}`;
}

function onlyIn(ids: Set<Json>, others: Set<Json>): string {
  return listAll([...ids].filter((id) => !others.has(id)).map(show));
}

/** An expression or a literal is one value, though it is written as an object. */
function hasMembers(value: Json | undefined): value is { [key: string]: Json } {
  return isJsonObject(value) && !Object.hasOwn(value, '$expr') && !Object.hasOwn(value, '$literal');
}

function showValue(value: Json): string {
  return isJsonObject(value) && typeof value.$expr === 'string' ? `the expression ${quote(value.$expr)}` : show(value);
}

function nameOf([first, ...rest]: Keys): string {
  return first === undefined ? 'it' : `\`${rest.reduce<string>(nameOfPart, shorten(String(first)))}\``;
}
