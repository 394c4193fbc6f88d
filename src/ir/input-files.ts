import { UserError } from '../base/errors.js';
import { type FileValue, isFileId } from '../base/file-value.js';
import { type Json, type JsonObject, isJsonObject, mapValues, own } from '../base/json.js';
import type { Limits } from '../base/limits.js';
import type { Field, Fields } from './field.js';
import { acceptFields } from './input.js';
import { nameOfPart } from './values/wording.js';

/** Those of the files that exist and that the caller may use. */
export type FindFiles = (ids: string[]) => Promise<FileValue[]>;

/** As `acceptFields`. A file is given as its value or its id, and nothing but the id is believed. */
export async function acceptFieldsAndFiles(
  fields: Fields,
  given: Json,
  path: string,
  limits: Limits,
  find: FindFiles,
): Promise<{ values: JsonObject; fileIds: string[] }> {
  const values = acceptFields(mapValues(fields, withAnyForFiles), given, path, limits);
  const refuse = (code: string, name: string, problem: string) =>
    new UserError(code, `\`${name}\` ${problem}.`, `${path}.${name}`);

  function idOf(file: Json, name: string): string {
    const id = isJsonObject(file) ? file.id : file;
    if (isFileId(id)) return id;
    throw refuse('INPUT_INVALID', name, 'must be a file: what `POST /files` answered with, or its `id`');
  }

  const ids = new Set<string>();
  mapProperties(values, fields, '', (file, name) => (ids.add(idOf(file, name)), file));
  if (ids.size === 0) return { values, fileIds: [] };

  const found = new Map(
    (await find([...ids])).map(({ id, name, mediaType, size }) => [id, { id, name, mediaType, size }]),
  );
  const stored = mapProperties(values, fields, '', (given, name) => {
    const file = found.get(idOf(given, name));
    if (!file) throw refuse('NOT_FOUND', name, 'names a file that does not exist, or that is not yours to use');
    return file;
  });
  return { values: stored, fileIds: [...ids] };
}

function withAnyForFiles(field: Field): Field {
  const { type, items, properties } = field;
  return {
    ...field,
    type: type === 'file' ? 'any' : type,
    items: items && withAnyForFiles(items),
    properties: properties && mapValues(properties, withAnyForFiles),
  };
}

type MapFile = (file: Json, name: string) => Json;

function mapFiles(value: Json, { type, items, properties }: Field, name: string, map: MapFile): Json {
  if (type === 'file') return value === null ? null : map(value, name);
  if (items && Array.isArray(value))
    return value.map((item, index) => mapFiles(item, items, nameOfPart(name, index), map));
  return properties && isJsonObject(value) ? mapProperties(value, properties, name, map) : value;
}

function mapProperties(object: JsonObject, fields: Fields, name: string, map: MapFile): JsonObject {
  return mapValues(object, (value, key) => {
    const field = own(fields, key);
    return field ? mapFiles(value, field, name === '' ? key : nameOfPart(name, key), map) : value;
  });
}
