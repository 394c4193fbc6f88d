import { Decimal } from 'decimal.js';
import { types } from 'pg';
import type { Json } from '../../../base/json.js';
import { isSafeNumber, parseJson } from '../../../base/parse-json.js';
import { hideLinks } from '../../files/links.js';
import { textOf } from '../../outbound/encode.js';

type Read = (text: string) => Json;
type Nested = string | null | Nested[];

const JSON_TYPES = [114, 3802];
const TEXT_ARRAY = 1009;

const isExact = (digits: string) => isSafeNumber(Number(digits)) && new Decimal(digits).eq(Number(digits));
const readExact: Read = (text) => (isExact(text) ? Number(text) : text);
const readFloat: Read = (text) => (isSafeNumber(Number(text)) ? Number(text) : text);
const readJson: Read = (text) => parseJson(text, isExact);
const readText: Read = (text) => text;
const readTime: Read = (text) =>
  text
    .replace(/^([\d-]+) (?=\d)/, '$1T')
    .replace(/\+00$/, 'Z')
    .replace(/[+-]\d\d$/, '$&:00');

/** The ids of built-in types never change. What is not listed stays the text that PostgreSQL prints. */
const builtIn: Record<string, [id: number, arrayId: number, read: Read]> = {
  boolean: [16, 1000, (text) => text === 't'],
  bytea: [17, 1001, (text) => Buffer.from(text.slice(2), 'hex').toString('base64')],
  smallint: [21, 1005, Number],
  integer: [23, 1007, Number],
  bigint: [20, 1016, readExact],
  numeric: [1700, 1231, readExact],
  real: [700, 1021, readFloat],
  double: [701, 1022, readFloat],
  json: [114, 199, readJson],
  jsonb: [3802, 3807, readJson],
  timestamp: [1114, 1115, readTime],
  timestamptz: [1184, 1185, readTime],
  date: [1082, 1182, readText],
  time: [1083, 1183, readText],
  interval: [1186, 1187, readText],
  text: [25, TEXT_ARRAY, readText],
  varchar: [1043, 1015, readText],
  char: [1042, 1014, readText],
  name: [19, 1003, readText],
  uuid: [2950, 2951, readText],
};

const readers = new Map(
  Object.values(builtIn).flatMap(([id, arrayId, read]): [number, Read][] => [
    [id, read],
    [arrayId, (text) => readItems(splitArray(text), read)],
  ]),
);

export function readValue(text: string | null, typeId: number): Json {
  return text === null ? null : (readers.get(typeId) ?? readText)(hideLinks(text));
}

/** A list is JSON where the statement wants JSON, and elsewhere an array. */
export function writeValue(value: Json, typeId: number | undefined): string | null {
  if (value === null) return null;
  if (JSON_TYPES.some((id) => id === typeId)) return JSON.stringify(value);
  return Array.isArray(value) ? writeItem(value) : textOf(value);
}

function splitArray(text: string): Nested {
  return (types.getTypeParser as (id: number) => (text: string) => Nested)(TEXT_ARRAY)(text);
}

function readItems(item: Nested, read: Read): Json {
  if (item === null) return null;
  return Array.isArray(item) ? item.map((inner) => readItems(inner, read)) : read(item);
}

function writeItem(item: Json): string {
  if (item === null) return 'NULL';
  return Array.isArray(item) ? `{${item.map(writeItem).join(',')}}` : `"${textOf(item).replace(/["\\]/g, '\\$&')}"`;
}
