import { type Json, type JsonObject, isJsonObject, mapValues, own } from '../../../base/json.js';
import { fieldIn } from '../../../compiler/ledger.js';
import type { PlannedNode } from '../../../compiler/program.js';
import type { Field } from '../../../ir/field.js';
import { propertiesOf } from '../../../ir/values/coerce.js';
import { MASK } from '../../trace/masking/mask.js';

const PLAIN_PATH = /^\$(\.\w+)+$/;

/** A mask is text, so wherever the field would refuse it, a made-up value that fits takes its place. */
export function withStandIns(value: Json, field: Field | undefined): Json {
  if (!field) return value;
  if (typeof value === 'string' && value.includes(MASK)) {
    const fits = ['string', 'any'].includes(field.type) && !field.enum && value.length <= (field.maxLength ?? Infinity);
    return fits ? value : standInFor(field);
  }
  if (Array.isArray(value)) return value.map((item) => withStandIns(item, field.items));
  const properties = propertiesOf(field);
  if (!properties || !isJsonObject(value)) return value;
  return mapValues(value, (member, key) => withStandIns(member, own(properties, key)));
}

/** The same for the parts of a result that the node's `outputMapping` writes as they are. */
export function resultWithStandIns({ config, graph }: PlannedNode, result: JsonObject): Json {
  return Object.entries(config.outputMapping ?? {}).reduce<Json>(
    (changed, [name, source]) =>
      typeof source === 'string' && PLAIN_PATH.test(source)
        ? changeAt(changed, source.split('.').slice(1), fieldIn(graph, name))
        : changed,
    result,
  );
}

function changeAt(value: Json, [key, ...rest]: string[], field: Field): Json {
  if (key === undefined) return withStandIns(value, field);
  if (!isJsonObject(value)) return value;
  return mapValues(value, (member, name) => (name === key ? changeAt(member, rest, field) : member));
}

function standInFor(field: Field): Json {
  const { type, minimum = -Infinity, maximum = Infinity, maxLength } = field;
  if (field.enum) return field.enum[0] ?? null;
  switch (type) {
    case 'number':
      return Math.min(Math.max(0, minimum), maximum);
    case 'integer':
      return Math.min(Math.max(0, Math.ceil(minimum)), Math.floor(maximum));
    case 'boolean':
      return false;
    case 'array':
      return [];
    case 'object':
    case 'file':
      return mapValues(propertiesOf(field) ?? {}, standInFor);
    case 'string':
    case 'any':
      return MASK.slice(0, maxLength);
  }
}
