import { getLineInfo, parse } from 'acorn';
import type { Limits } from '../../base/limits.js';
import type { NodeProblem } from '../../ir/node-spec.js';
import { shorten } from '../../ir/values/wording.js';
import { invalid } from '../one-of.js';

const OPENING = 'async function code(input) {\n';

/** Parses the source as the sandbox will, and runs none of it. */
export function checkSource(source: string, { codeLength }: Limits): NodeProblem[] {
  if (source.length > codeLength) {
    const message = `\`source\` is longer than the limit of ${codeLength} characters.`;
    return [invalid('/source', message, 'Pass data in through `inputMapping`, or ask a developer for a tool.')];
  }
  const mistake = findMistake(`${OPENING}${source}\n}`);
  if (!mistake) return [];

  const { line, column } = getLineInfo(source, Math.min(mistake.offset - OPENING.length, source.length));
  return [
    {
      code: 'CODE_INVALID',
      severity: 'ERROR',
      path: '/source',
      message: `The code has a syntax error at line ${line}, column ${column + 1}: ${shorten(mistake.reason)}.`,
      hint: 'Write the body of a JavaScript function, such as `return input.a + input.b`, with no import or export.',
    },
  ];
}

function findMistake(text: string): { offset: number; reason: string } | undefined {
  try {
    const [first, second] = parse(text, { ecmaVersion: 2025 }).body;
    return first && second && { offset: first.end - 1, reason: 'This brace closes nothing' };
  } catch (error) {
    const { pos, message } = error as SyntaxError & { pos?: number };
    return { offset: pos ?? OPENING.length, reason: message.replace(/ \(\d+:\d+\)$/, '') };
  }
}
