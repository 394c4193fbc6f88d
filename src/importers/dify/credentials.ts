import { type Json, type JsonObject, isJsonObject, mapValues } from '../../base/json.js';
import { KEY_FORMS } from '../../base/key-forms.js';
import { objectsIn, textOf } from './shapes.js';

/** What stands where a credential stood. */
export const REMOVED = 'CREDENTIAL_REMOVED';

const SURE_NAME =
  /(api|access|secret|private|subscription|app)[-_ ]?key$|secret$|passw(or)?d$|pwd$|(access|auth|api|bot|refresh)[-_ ]?token$|^(proxy-)?authorization$|^cookie$/i;
const LIKELY_NAME = /key$|token$|secret|credentials?$|signature$|^(sig|sign|auth|[as]k|appcode)$/i;
const SESSION_NAME = /sess(ion)?[-_ ]?(id|data)$|cookies?$/i;
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
/** Such as `loan_total`, `address_line_2` and `dueDate`. */
const IDENTIFIER = /^[a-z]+\d{0,2}(?:(?:[_.-][a-z]+|[A-Z][a-z]+)\d{0,2}|_\d{1,2})+$/;
/** In code and prompts, what stands for a value that comes later. */
const PLACEHOLDER = /^[$<%]|\{/;

/** Each match is the credential alone. */
const KNOWN_FORMS = [
  ...KEY_FORMS,
  /(?<![\w-])(?:app|dataset)-[a-z\d]{24}(?![\w-])/gi,
  /(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}/g,
  /(?<=\b(?:Bearer|Basic) )(?=[a-z._~+/-]{0,64}\d)[\w.~+/=-]{8,}/gi,
  /(?<=:\/\/[^\s/:@]{0,100}:)(?!<)[^\s/@{]{1,200}(?=@)/g,
  /(?<=\/(?:sse|mcp)\/)(?=[a-z_-]{0,64}\d)[\w-]{12,}|(?<=\/)(?=[a-z_-]{0,64}\d)[\w-]{12,}(?=\/(?:sse|mcp)\b)/gi,
];
const IN_QUERY = /(?<=[?&])([\w.-]{1,60})(=)([^\s&#"'\\)]+)/g;
const ASSIGNED = /(?<![\w-])([\w-]{1,60})(\\?["']?\s{0,5}[:=]\s{0,5}\\?["'])([^\s"'\\]{4,500})(?=\\?["'])/g;
const LINE = /^([^:\r\n]{1,100})(:)(.+)$/gm;
const WORDS = [/[\w-]+(?:[.+/~]+[\w-]+)*=*/g, /[\w-]+/g];

/**
 * The export without its credentials. They are found by where they stand, by their name and by their form, and then
 * wherever else the same text stands. Nothing later in a translation sees them.
 */
export function withoutCredentials(document: Json): Json {
  const found = new Set<string>();
  const remove = (secret: string) => {
    // A short word may well stand elsewhere for other reasons.
    if (isOpaque(secret, 8) || secret.length >= 16) found.add(secret);
    return REMOVED;
  };
  const removePairs = (source: string, pattern: RegExp, test: (name: string, value: string) => boolean) =>
    source.replace(pattern, (whole, name: string, between: string, value: string) =>
      isLiteral(value) && test(name.trim(), value.trim()) ? name + between + remove(value.trim()) : whole,
    );

  function inText(source: string): string {
    const plain = KNOWN_FORMS.reduce((rest, form) => rest.replace(form, remove), source);
    const isGiven = (name: string, value: string) => isCredential(name, value) && !PLACEHOLDER.test(value);
    // Code and prompts use such names for much else, so there the value has to look the part.
    const looksSecret = (name: string, value: string) =>
      isGiven(name, value) &&
      (isOpaque(value, 8) || value.length >= 16 || (/passw|pwd/i.test(name) && /^[!-~]*\d/.test(value)));
    return removePairs(removePairs(plain, IN_QUERY, isGiven), ASSIGNED, looksSecret);
  }

  function visit(value: Json, name: string, secret: boolean): Json {
    if (Array.isArray(value)) return value.map((item) => visit(item, '', false));
    if (isJsonObject(value)) return inObject(value, name, secret);
    const written = textOf(value);
    if (isLiteral(written) && (secret || isCredential(name, written))) return remove(written);
    if (typeof value !== 'string') return value;
    const isSent = (key: string, sent: string) => isCredential(key, sent) || /^x-.*(key|token|auth)/i.test(key);
    return inText(name === 'headers' || name === 'params' ? removePairs(value, LINE, isSent) : value);
  }

  /** A variable, a setting and a field of a form have their name beside their value. */
  function inObject(object: JsonObject, name: string, secret: boolean, secretKeys = new Set<string>()): JsonObject {
    const ownName = textOf(object.name ?? object.variable ?? object.key ?? object.label) || name;
    const isSecret = secret || object.value_type === 'secret' || object.type === 'secret-input';
    const declared = objectsIn(object.paramSchemas ?? object.schemas).filter(({ type }) => type === 'secret-input');
    const within = new Set(declared.map((schema) => textOf(schema.name)));
    return mapValues(object, (member, key) => {
      if (key === 'value' || key === 'default') return visit(member, ownName, isSecret);
      if (isJsonObject(member) && within.size > 0) return inObject(member, key, false, within);
      return visit(member, key === 'key' && 'value' in object ? '' : key, secretKeys.has(key));
    });
  }

  function everywhere(value: Json): Json {
    if (Array.isArray(value)) return value.map(everywhere);
    if (isJsonObject(value)) return mapValues(value, everywhere);
    if (typeof value !== 'string') return value;
    return WORDS.reduce((rest, word) => rest.replace(word, (each) => (found.has(each) ? REMOVED : each)), value);
  }

  const cleared = visit(document, '', false);
  return found.size > 0 ? everywhere(cleared) : cleared;
}

/** The keys under which a credential was left out, such as `authorization.config.api_key`. */
export function removalsIn(value: Json, path = ''): string[] {
  if (typeof value === 'string') return value.includes(REMOVED) ? [path] : [];
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, member]) => removalsIn(member, path ? `${path}.${key}` : key));
}

function isCredential(name: string, value: string): boolean {
  if (SURE_NAME.test(name)) return true;
  // A session with a UUID is usually a conversation, and no login.
  if (SESSION_NAME.test(name)) return isOpaque(value, 16) && !UUID.test(value);
  if (/^key$/i.test(name) && IDENTIFIER.test(value)) return false;
  // A `sort_key` or a `cacheKey` is usually no secret.
  if (/.key$/i.test(name)) return isOpaque(value, 16) && !IDENTIFIER.test(value);
  return LIKELY_NAME.test(name) && /^[!-~]{6,}$/.test(value) && /[a-z]/i.test(value);
}

function isLiteral(value: string): boolean {
  return value.trim() !== '' && !value.includes('{{#');
}

function isOpaque(value: string, shortest: number): boolean {
  return value.length >= shortest && /^[!-~]+$/.test(value) && /\d/.test(value) && /[a-z]/i.test(value);
}
