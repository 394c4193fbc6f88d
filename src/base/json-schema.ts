import { Script, createContext } from 'node:vm';
import { Ajv, type AnySchema, type ErrorObject, type FuncKeywordDefinition, type Options } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import formats from 'ajv-formats';
import { Decimal } from 'decimal.js';
import { RE2JS } from 're2js';
import { despiteFreeze } from './despite-freeze.js';
import { messageOf } from './errors.js';
import { type Json, isJsonObject } from './json.js';

interface Mismatch {
  /** A JSON Pointer into the value. */
  pointer: string;
  /** Such as `/total must be number`. */
  message: string;
}

export type Validate = (value: Json) => Mismatch | undefined;

const DEADLINE_MS = 2000;

/** A developer's pattern meets a stranger's text, so it runs on an engine that never backtracks. */
const linearRegExp = Object.assign(
  (pattern: string) => {
    const compiled = RE2JS.compile(RE2JS.translateRegExp(pattern));
    // Ajv tells patterns apart by their text.
    return { test: (text: string) => compiled.test(text), toString: () => pattern };
  },
  { code: 'linearRegExp' },
);

/** Ajv's own divides doubles, by which 19.99 is no multiple of 0.01. */
const multipleOf = {
  keyword: 'multipleOf',
  type: 'number',
  schemaType: 'number',
  errors: false,
  error: { message: ({ schema }) => `must be multiple of ${schema}` },
  validate: (unit: number, value: number) => new Decimal(value).mod(unit).isZero(),
} satisfies FuncKeywordDefinition;

/** The pattern of ajv-formats overflows the stack on a few megabytes. */
function isBase64(text: string): boolean {
  const joined = text.replace(/\r?\n/g, '');
  return joined.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(joined);
}

const options: Options = { strict: false, logger: false, ownProperties: true };
const drafts = [
  { uri: /\/draft\/2020-12\/schema#?$/, Compiler: Ajv2020, meta: new Ajv2020(options) },
  { uri: /\/draft-07\/schema#?$/, Compiler: Ajv, meta: new Ajv(options) },
];

/** Throws if the schema is broken. One without `$schema` is read as draft 2020-12 if it can be, or else as draft 7. */
export function compileSchema(source: Json): Validate {
  if (typeof source !== 'boolean' && !isJsonObject(source)) throw new Error('expected a JSON Schema');
  const { $schema, ...schema } = isJsonObject(source) ? source : { $schema: undefined, allOf: [source] };
  if ('$async' in schema) throw new Error('$async is not supported');

  const candidates = drafts.filter(
    ({ uri }) => $schema === undefined || (typeof $schema === 'string' && uri.test($schema)),
  );
  if (!candidates[0]) throw new Error('$schema must name draft 7 or draft 2020-12');
  const draft = candidates.find(({ meta }) => meta.validateSchema(schema) === true);
  if (!draft) throw new Error(describe(candidates[0].meta.errors?.[0]).message);

  const validate = withinDeadline(() => {
    // An instance remembers each `$id` that it has seen, so neither tenants nor tries can share one.
    const compiler = new draft.Compiler({ ...options, validateSchema: false, code: { regExp: linearRegExp } });
    formats.default(compiler).addFormat('byte', isBase64).removeKeyword('multipleOf').addKeyword(multipleOf);
    return compiler.compile(schema as AnySchema);
  });

  return (value) => {
    try {
      return withinDeadline(() => validate(value)) ? undefined : describe(validate.errors?.at(-1));
    } catch (error) {
      return { pointer: '', message: `it could not be checked (${messageOf(error)})` };
    }
  };
}

function describe(error: ErrorObject | undefined): Mismatch {
  const pointer = error?.instancePath ?? '';
  const { additionalProperty, unevaluatedProperty, allowedValues }: Record<string, unknown> = error?.params ?? {};
  const detail = additionalProperty ?? unevaluatedProperty ?? allowedValues;
  const suffix = detail === undefined ? '' : ` (${JSON.stringify(detail)})`;
  // Keys are shown as they are: a secret in the escapes of a pointer would not be recognised.
  const place = pointer.replaceAll('~1', '/').replaceAll('~0', '~');
  return { pointer, message: `${place || 'it'} ${error?.message}${suffix}` };
}

const scope = createContext();
const callWork = new Script('work()');

/** Nested `$ref`s can take exponential time and `uniqueItems` quadratic, and only a script can be interrupted. */
function withinDeadline<T>(work: () => T): T {
  scope.work = work;
  try {
    return despiteFreeze(DEADLINE_MS, () => callWork.runInContext(scope, { timeout: DEADLINE_MS }) as T);
  } finally {
    scope.work = undefined;
  }
}
