export interface ParsedQuery {
  /** With `$1`, `$2` and so on for the parameters. */
  text: string;
  /** In that order. */
  names: string[];
  /** Why it cannot be run, as a clause. */
  problem?: string;
}

/** To PostgreSQL, every character outside ASCII is a letter. */
const LETTER = String.raw`a-zA-Z_\u0080-\uffff`;
/** Only the start of a string, a quoted name or a block comment is a token. `endOf` finds the rest. */
const TOKEN = new RegExp(
  [
    String.raw`(?<blank>[ \t\n\r\f\v]+|--[^\n\r]*|/\*)`,
    String.raw`[eE]'|\$(?:[${LETTER}][\d${LETTER}]*)?\$|::`,
    // A colon straight after a word is that of a slice, as in scores[1:n].
    String.raw`(?<![\d${LETTER}\])]):(?<name>[${LETTER}][\d${LETTER}]*)`,
    String.raw`\$\d+|[${LETTER}][\d$${LETTER}]*|[^]`,
  ].join('|'),
  'y',
);
const NEEDS_THE_SESSION = /^(begin|start|commit|end|rollback|abort|prepare|copy)$/i;

/** Finds the `:name` parameters by PostgreSQL's own rules for strings, quoted names and comments. */
export function parseQuery(query: string): ParsedQuery {
  const numbers = new Map<string, number>();
  let text = '';
  let begun = false;
  let ended = false;
  const parsed = (problem?: string) => ({ text, names: [...numbers.keys()], problem });
  if (query.includes('\0')) return parsed('holds a NUL character');

  TOKEN.lastIndex = 0;
  for (let match = TOKEN.exec(query); match; match = TOKEN.exec(query)) {
    const [token] = match;
    const { blank, name } = match.groups ?? {};
    const end = endOf(token, query, TOKEN.lastIndex);
    if (end === undefined) return parsed(`does not close what it opens with ${token}`);
    TOKEN.lastIndex = end;
    if (name !== undefined && !numbers.has(name)) numbers.set(name, numbers.size + 1);
    text += name === undefined ? query.slice(match.index, end) : `$${numbers.get(name)}`;

    if (token === ';') ended = true;
    if (token === ';' || blank) continue;
    if (ended) return parsed('holds more than one statement');
    if (/^\$\d/.test(token)) return parsed(`has ${token}, where a parameter needs a name`);
    if (!begun && NEEDS_THE_SESSION.test(token)) return parsed(`begins with ${token}, which a step cannot run`);
    begun = true;
  }
  return parsed(begun ? undefined : 'holds no statement');
}

/** A doubled quote needs no rule of its own, except after E: it ends one string and begins the next. */
function endOf(token: string, query: string, from: number): number | undefined {
  if (token === '/*') return endOfComment(query, from);
  if (/^e'$/i.test(token)) return endOfEscapeString(query, from);
  if (!/^('|"|\$.*\$)$/s.test(token)) return from;
  const at = query.indexOf(token, from);
  return at === -1 ? undefined : at + token.length;
}

function endOfComment(query: string, from: number): number | undefined {
  let depth = 1;
  for (const { 0: mark, index } of query.slice(from).matchAll(/\/\*|\*\//g)) {
    depth += mark === '/*' ? 1 : -1;
    if (depth === 0) return from + index + 2;
  }
  return undefined;
}

function endOfEscapeString(query: string, from: number): number | undefined {
  for (const { 0: mark, index } of query.slice(from).matchAll(/\\.|''?/gs)) {
    if (mark === "'") return from + index + 1;
  }
  return undefined;
}
