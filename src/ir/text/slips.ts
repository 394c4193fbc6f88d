/** What people type or paste that YAML reads as something else, and then stumbles over in words that do not name it. */

interface Slip {
  offset: number;
  problem: string;
}

const ODD_SPACE = 'this is a no-break or wide space, as text from a web page has. Type plain spaces instead.';
const CURLY_QUOTES =
  'these quotes are curly, as a word processor makes them. Type straight ones instead, or around them to keep them.';

/** YAML may go on for many lines after these. Only the margin counts, since an indented one may be part of a text. */
const BEFORE_A_FAULT: [RegExp, string][] = [
  [/^```/m, 'this is a Markdown code fence. Keep only what lies between the two lines of ```.'],
  [/^\/\//m, '// starts a comment in neither JSON nor YAML. Remove the comment, or in YAML start it with #.'],
  [/^\/\*/m, '/* starts a comment in neither JSON nor YAML. Remove the comment, or in YAML start it with #.'],
];

/** What each pattern matches is the text that leads up to the slip. */
const AT_A_FAULT: [RegExp, string][] = [
  [/^[ -]*(?:[\w"]+:)?(?=[\u00A0\u2000-\u200B\u202F\u3000])/m, ODD_SPACE],
  [/(?:^|[:,[{]) *(?=[“‘„])/m, CURLY_QUOTES],
  [/^[ -]*\w+(?=：)/m, 'this colon is a full-width one. Type a plain colon and a space instead.'],
];

const TAB: [RegExp, string] = [/^ *(?=\t)/m, 'this line is indented with a tab. YAML takes only spaces.'];

/** The likely cause of the fault that the parser found from `start` to `end`. */
export function findSlip(text: string, [start, end]: [number, number]): Slip | undefined {
  const before = text.slice(0, end + '```'.length);
  for (const [pattern, problem] of BEFORE_A_FAULT) {
    const found = pattern.exec(before);
    if (found) return { offset: found.index, problem };
  }

  const from = text.slice(0, start).lastIndexOf('\n') + 1;
  const lines = text.slice(from, end) + text.slice(end).split('\n', 1).join('');
  // Within brackets, as in all of JSON, a tab is as good as a space.
  for (const [pattern, problem] of /^\s*[[{]/.test(text) ? AT_A_FAULT : [...AT_A_FAULT, TAB]) {
    const found = pattern.exec(lines);
    if (found) return { offset: from + found.index + found[0].length, problem };
  }
  return undefined;
}

/** What valid YAML makes of an unquoted key or value that was most likely meant otherwise. `end` is where it ends. */
export function findSlipInPlain(text: string, [start, end]: [number, number, number]): Slip | undefined {
  const source = text.slice(start, end);
  if (/^[\u00A0\u2000-\u200B\u202F\u3000]/.test(source)) return { offset: start, problem: ODD_SPACE };
  if (/^(?:“[^“”]*”|‘[^‘’]*’|„[^„“]*“)$/.test(source)) return { offset: start, problem: CURLY_QUOTES };

  // `title: Order #12` and `channel: #sales`, but not `next: done # why`.
  const hash = source === '' ? / *#[^\s#]/y : / +#(?:\d|\{\{)/y;
  hash.lastIndex = end;
  if (!hash.test(text)) return undefined;
  const problem = 'YAML drops this as a comment. Put quotes around the value to keep it, or a space after the #.';
  return { offset: text.indexOf('#', end), problem };
}
