import { type Json, isJsonObject } from '../../base/json.js';
import type { Secret } from './find-secrets.js';

/** Hides a capability's secrets in whatever its server sends back, before anything else sees it. */
export interface Scrubber {
  /** For an error. Scrub before shortening, or half a secret survives. */
  message(text: string): string;
  text(text: string): string;
  result(value: Json): Json;
  /** For text that comes in pieces. It holds back an ending that may prove to be the start of a secret. */
  stream(): { push(piece: string): string; end(): string };
}

const MASK = '[secret]';
/** A regular expression cannot be of any size, so a longer secret is found as a row of parts. */
const PART = /.{1,256}(?:.{1,31}$)?/gsu;
const UNFINISHED_ESCAPE = String.raw`(?:[%\\][%u\da-fA-F]{0,10})?$`;

export function createScrubber(secrets: Secret[]): Scrubber {
  const certain = spellingsOf(secrets.filter(({ ambiguous }) => !ambiguous));
  const ambiguous = spellingsOf(secrets.filter(({ ambiguous }) => ambiguous));
  const inResults = anyOf(certain.map((spelling) => spelling.join('')));
  const asWords = anyOf(ambiguous.map((spelling) => `(?<![a-zA-Z])${spelling.join('')}(?![a-zA-Z])`));
  const unfinished = anyOf(
    certain.map((spelling) => spelling.map((one) => `(?:${one}|${UNFINISHED_ESCAPE})`).join('')),
  );
  const hide = (text: string) => text.replace(inResults, MASK);

  function hideWithin(value: Json): Json {
    if (typeof value === 'string') return hide(value);
    if (typeof value === 'number') return hide(String(value)) === String(value) ? value : MASK;
    if (Array.isArray(value)) return value.map(hideWithin);
    if (!isJsonObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, child]) => [hide(key), hideWithin(child)]));
  }

  return {
    message: (text) => hide(text).replace(asWords, MASK),
    text: hide,
    result: (value) => (certain.length === 0 ? value : hideWithin(value)),
    stream() {
      let held = '';
      return {
        push(piece) {
          const text = hide(held + piece);
          const start = text.search(unfinished);
          held = start === -1 ? '' : text.slice(start);
          return text.slice(0, text.length - held.length);
        },
        end: () => held,
      };
    },
  };
}

/** Each secret as a pattern per character. The longest come first, so that one secret inside another hides neither. */
function spellingsOf(secrets: Secret[]): string[][] {
  const parts = secrets.flatMap(({ text }) => text.match(PART) ?? []);
  return [...new Set(parts.flatMap((part) => [part, JSON.stringify(part).slice(1, -1)]))]
    .toSorted((a, b) => b.length - a.length)
    .map((part) => Array.from(part, characterPattern));
}

/** Encoders differ in which characters they escape, so each may come plain, JSON-escaped or URL-escaped. */
function characterPattern(character: string): string {
  if (/[a-z\d]/i.test(character)) return character;
  const units = character.split('').map((unit) => unit.charCodeAt(0).toString(16).padStart(4, '0'));
  const forms = [
    units.map((unit) => `\\u${unit}`).join(''),
    units.map((unit) => `\\\\u${eitherCase(unit)}`).join(''),
    eitherCase(Buffer.from(character).toString('hex').replace(/../g, '%$&')),
    ...(character === '/' ? [String.raw`\\/`] : []),
    ...(character === ' ' ? [String.raw`\+`] : []),
  ];
  return `(?:${forms.join('|')})`;
}

function eitherCase(hex: string): string {
  return hex.replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);
}

function anyOf(patterns: string[]): RegExp {
  return new RegExp(patterns.join('|') || '(?!)', 'g');
}
