import { type Json, type JsonObject, isJsonObject, listOf, objectOf } from '../../../base/json.js';
import { headerName } from '../../../base/header-name.js';
import { FORM } from '../../outbound/encode.js';
import type { HttpSettings, Parameter } from '../http/define-http-tool.js';
import { type Converter, createConverter } from './convert-schema.js';
import { follow, stringOf, unsupported } from './document.js';

export const JSON_TYPE = /^application\/([\w.-]+\+)?json\b/i;
/** OpenAPI says to ignore parameters of these names. */
const IGNORED_HEADERS = ['accept', 'content-type', 'authorization'];
/** An object schema with no other keys can share its place with the parameters. */
const SPREADABLE = /^(type|properties|required|title|description|additionalProperties)$/;

interface Input {
  key: string;
  schema: Json;
  required: boolean;
}

/** The tool's inputs, and where in the request each of them goes. */
export function convertInputs(document: JsonObject, item: JsonObject, operation: JsonObject, givenHeaders: string[]) {
  const converter = createConverter(document, 'readOnly');
  const inputs = new Map<string, Input>();
  const parameters: Partial<Parameter>[] = [];
  const freeKey = (name: string, place: string): string =>
    inputs.has(name) ? freeKey(`${place}_${name}`, place) : name;

  for (const parameter of parametersOf(document, item, operation, givenHeaders)) {
    const { name, place, required, description } = parameter;
    const [media] = Object.entries(objectOf(parameter.content));
    const schema = objectOf(converter.convert(media ? objectOf(media[1]).schema : parameter.schema));
    const key = freeKey(name, place);
    inputs.set(key, { key, schema: { ...schema, ...(stringOf(description) && { description }) }, required });
    parameters.push({
      input: key,
      in: place === 'path' ? 'PATH' : place === 'query' ? 'QUERY' : 'HEADER',
      name: key === name ? undefined : name,
      style: media && JSON_TYPE.test(media[0]) ? 'JSON' : styleOf(parameter),
    });
  }

  const body = convertBody(follow(document, operation.requestBody), converter);
  const spread = body && spreadBody(body, inputs);
  const bodyInput = body && !spread ? freeKey('body', 'request') : undefined;
  const all = [...inputs.values(), ...(spread ?? []), ...(body && bodyInput ? [{ ...body, key: bodyInput }] : [])];
  const inputSchema = converter.finish({
    type: 'object',
    properties: Object.fromEntries(all.map(({ key, schema }) => [key, schema])),
    required: all.filter(({ required }) => required).map(({ key }) => key),
    additionalProperties: spread ? (objectOf(body.schema).additionalProperties ?? true) : false,
  });
  const placing = {
    hasBody: body !== undefined,
    bodyInput,
    contentType: body?.contentType,
  } satisfies Partial<HttpSettings>;
  return { inputSchema, http: { ...placing, parameters } };
}

/** An operation's own replace its path's. Those of the path come first, so that they keep their names. */
function parametersOf(document: JsonObject, item: JsonObject, operation: JsonObject, givenHeaders: string[]) {
  const declared = [...listOf(item.parameters), ...listOf(operation.parameters)].map((entry) => {
    const { name, in: place, required, description = null, content, schema, style, explode } = follow(document, entry);
    if (typeof name !== 'string' || typeof place !== 'string') throw unsupported('A parameter has no `name` or `in`.');
    return {
      name,
      place,
      required: required === true || place === 'path',
      description,
      content,
      schema,
      style,
      explode,
    };
  });
  return [...new Map(declared.map((parameter) => [`${parameter.place} ${parameter.name}`, parameter])).values()]
    .filter(({ name, place, required }) => {
      if (place === 'path' || place === 'query') return true;
      if (place === 'header') {
        return (
          headerName.safeParse(name).success && ![...IGNORED_HEADERS, ...givenHeaders].includes(name.toLowerCase())
        );
      }
      if (!required || (place === 'cookie' && givenHeaders.includes('cookie'))) return false;
      throw unsupported(`It needs the parameter "${name}" in the ${place}, where Weft sends no input.`);
    })
    .toSorted((a, b) => Number(b.place === 'path') - Number(a.place === 'path'));
}

function styleOf({
  name,
  place,
  style,
  explode,
}: {
  name: string;
  place: string;
  style?: Json;
  explode?: Json;
}): Parameter['style'] {
  if (place !== 'query') {
    if (style === undefined || style === 'simple') return 'COMMAS';
  } else {
    if (style === 'deepObject') return 'BRACKETS';
    if (style === undefined || style === 'form') return explode === false ? 'COMMAS' : 'SPREAD';
    if (style === 'spaceDelimited') return explode === true ? 'SPREAD' : 'SPACES';
    if (style === 'pipeDelimited') return explode === true ? 'SPREAD' : 'PIPES';
  }
  throw unsupported(`Its parameter "${name}" has the style ${JSON.stringify(style)}, which Weft does not send.`);
}

function convertBody({ content, required }: JsonObject, converter: Converter) {
  const offered = Object.entries(objectOf(content));
  if (offered.length === 0) return undefined;
  const [chosen] = [JSON_TYPE, FORM, /^\*\/\*$/, /^text\/plain/i].flatMap((type) =>
    offered.filter(([name]) => type.test(name)),
  );
  if (!chosen) throw unsupported(`Its body is ${offered[0]?.[0]}. Weft sends JSON, URL-encoded forms and plain text.`);
  const contentType = chosen[0] === '*/*' ? 'application/json' : chosen[0];
  return { contentType, schema: converter.convert(objectOf(chosen[1]).schema), required: required === true };
}

/** The properties of a plain object are inputs of their own, unless a parameter has the name of one. */
function spreadBody({ schema }: { schema: Json }, taken: Map<string, Input>): Input[] | undefined {
  if (!isJsonObject(schema) || !isJsonObject(schema.properties) || (schema.type ?? 'object') !== 'object')
    return undefined;
  if (!Object.keys(schema).every((key) => SPREADABLE.test(key))) return undefined;
  const needed = new Set(listOf(schema.required));
  const properties = Object.entries(schema.properties);
  if (properties.some(([key]) => taken.has(key))) return undefined;
  return properties.map(([key, property]) => ({ key, schema: property, required: needed.has(key) }));
}
