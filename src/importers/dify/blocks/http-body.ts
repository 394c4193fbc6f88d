import { z } from 'zod';
import { type Json, isJsonObject, mapValues } from '../../../base/json.js';
import { parseJson } from '../../../base/parse-json.js';
import { REMOVED } from '../credentials.js';
import { Untranslatable, list, part, requireShallow, text, textOf } from '../shapes.js';
import type { IrNode, Step, Variable } from '../step.js';
import { liquidOf, pathOf, pathTo } from '../values/syntax.js';
import { isConstant, piecesOf, soleSelector, textValueOf } from '../values/text.js';

export const bodySchema = part({
  type: text,
  data: z.union([z.string(), list(z.object({ key: text, type: text, value: text }))]),
});

interface Body {
  /** The steps that work it out. */
  before: IrNode[];
  body?: Json;
  contentType?: string;
}

/** Marks a string that stands for a reference which was not in quotes. JSON text cannot hold it unescaped. */
const BARE = '\0';
const FORM = 'application/x-www-form-urlencoded';

/** Headers, parameters and early forms are lines of `name: value`. */
export function linesOf(source: string): [name: string, value: string][] {
  return source.split(/\r\n?|\n/).flatMap((line): [string, string][] => {
    const [name = '', ...value] = line.split(':');
    return name.trim() ? [[name.trim(), value.join(':').trim()]] : [];
  });
}

export function bodyOf(step: Step, { type, data }: z.output<typeof bodySchema>, method: string): Body {
  const source = typeof data === 'string' ? data : (data[0]?.value ?? '');
  const isForm = type === 'form-data' || type === 'x-www-form-urlencoded';
  if (type === 'none' || type === '') return { before: [] };
  if (type === 'binary' || (typeof data !== 'string' && data.some((item) => item.type === 'file'))) {
    throw new Untranslatable('it uploads a file');
  }
  const pairs =
    typeof data === 'string'
      ? linesOf(data)
      : data.filter(({ key }) => key).map(({ key, value }) => [key, value] as const);
  if (isForm ? pairs.length === 0 : source.trim() === '') return { before: [] };
  if (JSON.stringify(data).includes(REMOVED)) throw new Untranslatable('its body held a credential');
  if (method === 'GET' || method === 'HEAD') {
    step.warn(`Its body was left out, since a ${method} request has none.`, 'Send the values in `query`.');
    return { before: [] };
  }

  if (isForm) {
    if (pairs.some(([key]) => !isConstant(key))) throw new Untranslatable('a variable names a field of its form');
    if (type === 'form-data')
      step.warn('Its form is now sent URL-encoded, and not as multipart.', 'Check that the server takes that.');
    return {
      before: [],
      body: Object.fromEntries(pairs.map(([key, value]) => [key, textValueOf(step, value)])),
      contentType: FORM,
    };
  }
  const headers = linesOf(textOf(step.block.data.headers));
  if (type === 'json' || headers.some(([name, value]) => /^content-type$/i.test(name) && value.includes('json'))) {
    const body = structured(step, source);
    if (body !== undefined) return { before: [], body, contentType: 'application/json' };
    step.warn(
      'The text of its body has to be valid JSON. Dify repairs small faults.',
      'Write `body` as an object of values.',
    );
    return {
      ...prepared(step, source, source.trimStart().startsWith('[') ? 'array' : 'object'),
      contentType: 'application/json',
    };
  }
  if (type !== 'raw-text') throw new Untranslatable('Weft does not know the type of its body');
  // The check refuses a body that is JSON written as text.
  return /^[\s[]*\{/.test(source) ? prepared(step, source, 'string') : { before: [], body: textValueOf(step, source) };
}

/** Writing text to a field of the type object or array parses it. */
function prepared(step: Step, source: string, type: 'string' | 'object' | 'array'): Body {
  if (type !== 'string' && isConstant(source)) throw new Untranslatable('its body is not valid JSON');
  const field = step.scratch('request', { type });
  // Dify repairs a `True` in JSON, so there it is never written.
  const print = (variable: Variable) => (type === 'string' ? undefined : `{{ ${liquidOf(variable)} }}`);
  const set = { [field]: textValueOf(step, source, { print }) };
  return { before: [{ id: step.idFor('request'), type: 'assign', set }], body: pathTo(field) };
}

/** The body as an object of values, which no quote in a variable can break. Undefined if only a run can tell its shape. */
function structured(step: Step, source: string): Json | undefined {
  let inQuotes = false;
  let written = '';
  for (const piece of piecesOf(source)) {
    if (typeof piece === 'string') {
      written += piece.replace(/\\.|["\n\r\t]/gs, (sign) => {
        if (sign === '"') inQuotes = !inQuotes;
        return inQuotes && /^\s$/.test(sign) ? JSON.stringify(sign).slice(1, -1) : sign;
      });
      continue;
    }
    const reference = `{{#${piece.join('.')}#}}`;
    // Text that is not in quotes is itself read as JSON.
    if (!inQuotes && step.read(piece)?.type.type === 'string') return undefined;
    written += inQuotes ? reference : JSON.stringify(BARE + reference);
  }

  const valuesIn = (value: Json): Json => {
    if (Array.isArray(value)) return value.map(valuesIn);
    if (isJsonObject(value)) {
      if (Object.keys(value).some((key) => !isConstant(key) || key === '$expr' || key === '$literal'))
        throw new SyntaxError();
      return mapValues(value, valuesIn);
    }
    if (typeof value !== 'string') return value;
    const bare = value.startsWith(BARE) ? soleSelector(value.slice(1)) : undefined;
    return bare ? pathOf(step.read(bare)) : textValueOf(step, value);
  };
  try {
    return valuesIn(requireShallow(parseJson(written)));
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}
