import { type ParsedNode, type Scalar, type YAMLMap, isAlias, isMap, isScalar, isSeq } from 'yaml';
import { measureJson } from '../../base/json-size.js';
import { type Json, isJsonObject } from '../../base/json.js';
import type { Limits } from '../../base/limits.js';
import { isSafeNumber } from '../../base/parse-json.js';
import { nameOfPart, shorten, show } from '../values/wording.js';
import { findSlipInPlain } from './slips.js';
import { type YamlDocument, refusal, tooDeep } from './yaml-document.js';

const QUOTE_IT = 'Text that starts with {{, !, *, & or @, or that holds ": ", needs quotes around it.';
const QUOTE_A_COMMA = 'Within { }, text or a number that holds a comma needs quotes around it.';
const CURED_BY_QUOTES = /TAG_|NON_STRING_KEY|BAD_SCALAR_START|BLOCK_AS_IMPLICIT_KEY|UNEXPECTED_TOKEN/;

/** The document as JSON, or a `UserError` for whatever would be lost or changed on the way. */
export function valueOfYaml(
  { text, document, nextAt, meantAsJson, positionAt }: YamlDocument,
  limits: Limits,
  { rounding = false } = {},
): Json {
  const refuse = (offset: number, problem: string, code = 'IR_INVALID') => refusal(code, positionAt(offset), problem);
  const error = document.errors[0] ?? document.warnings.find(({ code }) => code === 'TAG_RESOLVE_FAILED');
  if (error) {
    const problem = error.code === 'NON_STRING_KEY' ? 'a key has to be text' : shorten(error.message);
    throw refuse(error.pos[0], `${problem}.${CURED_BY_QUOTES.test(error.code) ? ` ${QUOTE_IT}` : ''}`);
  }
  if (nextAt !== undefined) throw refuse(nextAt, 'a second document starts, and a file may hold only one.');
  if (!document.contents) throw refuse(0, 'the document is empty.');

  const { contents } = document;
  const isTyped = !isExport(contents);
  const anchors = new Map<string, Json>();
  let aliasedBytes = 0;

  function convert(node: ParsedNode | null, name: string, depth: number): Json {
    if (!node) return null;
    const [offset] = node.range;
    if (isAlias(node)) {
      const value = anchors.get(node.source);
      if (value === undefined) throw refuse(offset, `*${shorten(node.source)} names no earlier anchor. ${QUOTE_IT}`);
      const size = measureJson(value);
      if (depth + size.depth > limits.jsonDepth) throw tooDeep(positionAt(offset), limits);
      if ((aliasedBytes += size.bytes) <= limits.irBytes) return value;
      throw refuse(
        offset,
        `aliases expand past the limit of ${limits.irBytes} bytes (WEFT_LIMIT_IR_BYTES).`,
        'LIMIT_EXCEEDED',
      );
    }
    // YAML would drop the sign from `when: ! $.approved`.
    if (node.tag === '!') throw refuse(offset, `YAML reads ! as a tag. ${QUOTE_IT}`);
    if (!isScalar(node) && depth >= limits.jsonDepth) throw tooDeep(positionAt(offset), limits);

    let value: Json;
    if (isScalar(node)) value = convertScalar(checkQuoted(node), name);
    else if (isMap(node)) {
      const members = new Map<string, Json>();
      let merged: Json[] = [];
      for (const pair of node.items) {
        const key = String(checkQuoted(pair.key as Scalar.Parsed).value);
        // `{ title: Hello, world }` has a key "world".
        if (!pair.value && (meantAsJson || isTyped)) {
          throw refuse(pair.key.range[0], `the key ${show(key)} has no value. ${QUOTE_A_COMMA}`);
        }
        if (members.has(key)) throw refuse(pair.key.range[0], `the key ${show(key)} is there twice. Remove one.`);
        members.set(key, convert(pair.value, depth === 0 ? key : nameOfPart(name, key), depth + 1));
        if (key === '<<' && holdsAlias(pair.value)) merged = [members.get(key) ?? null].flat();
      }
      if (merged.length > 0 && merged.every(isJsonObject)) {
        members.delete('<<');
        for (const [key, member] of merged.flatMap(Object.entries<Json>))
          if (!members.has(key)) members.set(key, member);
      }
      value = Object.fromEntries(members);
    } else value = node.items.map((item, index) => convert(item, nameOfPart(name, index), depth + 1));
    if (node.anchor) anchors.set(node.anchor, value);
    return value;
  }

  function checkQuoted(scalar: Scalar.Parsed): Scalar.Parsed {
    const { type, source, value, range } = scalar;
    const slip = type === 'PLAIN' && isTyped && findSlipInPlain(text, range);
    if (slip) throw refuse(slip.offset, slip.problem);
    if (!meantAsJson) return scalar;
    // YAML would read the rest of `{"a": 1 "b": 2}` as the text of `a`, and '\n' as two characters.
    if (type === 'PLAIN' && (!source || typeof value === 'string')) {
      throw refuse(range[0], 'this is not JSON. Look for a missing comma, quote or value, or for a comment.');
    }
    if (type === 'QUOTE_SINGLE' && source.includes('\\')) {
      throw refuse(range[0], 'this is not JSON, and within single quotes \\ escapes nothing. Use double quotes.');
    }
    return scalar;
  }

  function convertScalar({ value, source, range }: Scalar.Parsed, name: string): Json {
    if (typeof value !== 'number') return value as Json;
    // A postcode keeps its 0, and a phone number its +. A field that wants a number still gets one, by coercion.
    if (/^(?:0\d+|\+\d{7,})$/.test(source)) return source;
    if (isSafeNumber(value) || (rounding && Number.isFinite(value))) return value;
    const subject = name ? `\`${shorten(name)}\`` : 'the document';
    throw refuse(range[0], `${subject} is a number that cannot be held exactly. Put it in quotes to keep it as text.`);
  }

  return convert(contents, '', 0);
}

/** A bundle, an OpenAPI document or a Dify export. A program wrote it, and meant what YAML reads. */
function isExport(root: ParsedNode): boolean {
  if (!isMap(root)) return false;
  const keys: YAMLMap = root;
  const isDify = keys.has('app') && (keys.has('workflow') || keys.hasIn(['app', 'mode']));
  return isDify || keys.has('bundleVersion') || keys.has('openapi');
}

/** As the value of a merge key does: `<<: *base` or `<<: [*first, *second]`. */
function holdsAlias(node: ParsedNode | null): boolean {
  return isAlias(node) || (isSeq(node) && node.items.some(isAlias));
}
