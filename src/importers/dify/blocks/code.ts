import { type Token, parse, tokTypes } from 'acorn';
import { z } from 'zod';
import { messageOf } from '../../../base/errors.js';
import { mapValues } from '../../../base/json.js';
import { REMOVED } from '../credentials.js';
import { Untranslatable, namedSelectors, readShape, text } from '../shapes.js';
import type { Translator } from '../step.js';
import { pathTo } from '../values/syntax.js';
import { holdsFiles } from '../values/types.js';
import { pathsByName } from './basics.js';
import { declaredOutputs } from './unsupported.js';

const codeSchema = z.object({ code: text, code_language: text, variables: namedSelectors });

/** What Dify's Node.js has and Weft's sandbox lacks. */
const NODE_GLOBALS = new Set(
  `require process Buffer fetch crypto setTimeout setInterval Intl URL URLSearchParams TextEncoder TextDecoder atob
  btoa structuredClone`.split(/\s+/),
);

export const code: Translator = (step) => {
  const { code: written, code_language: language, variables } = readShape(codeSchema, step.block.data);
  if (language !== 'javascript') {
    throw new Untranslatable(`its code is ${language.startsWith('python') ? 'Python' : 'not JavaScript'}`);
  }
  if (written.includes(REMOVED)) throw new Untranslatable('its code held a credential');
  // The code may have an `input` of its own.
  const source = /\binput\b/.test(written)
    ? `return (() => {\n${written.trim()}\n\nreturn main;\n})()(input);`
    : `${written.trim()}\n\nreturn main(input);`;
  if (source.length > step.draft.limits.codeLength) throw new Untranslatable('its code is longer than Weft allows');
  const missing = findMissing(written, new Set(variables.map(({ variable }) => variable)));
  if (missing) throw new Untranslatable(`its code uses \`${missing}\`, which Weft's sandbox lacks`);
  if (variables.some(({ value_selector: each }) => holdsFiles(step.read(each)?.type ?? { type: 'any' }))) {
    step.warn(
      'Its code is given a file, which here is { id, name, mediaType, size }.',
      'Check what the code reads of it.',
    );
  }

  const outputMapping = step.gives(
    mapValues(declaredOutputs(step.block), (type, name) => [type, pathTo('result', name)]),
  );
  return [{ id: step.id, type: 'code', inputMapping: pathsByName(step, variables), source, outputMapping }];
};

function findMissing(source: string, parameters: ReadonlySet<string>): string | undefined {
  const tokens: Token[] = [];
  try {
    parse(source, { ecmaVersion: 2025, onToken: tokens });
  } catch (error) {
    throw new Untranslatable(`its code cannot be read as a script (${messageOf(error)})`);
  }
  const wordAt = (index: number) => source.slice(tokens[index]?.start ?? 0, tokens[index]?.end ?? 0);
  const uses = [...tokens.keys()].filter(
    (index) =>
      tokens[index]?.type === tokTypes.name &&
      NODE_GLOBALS.has(wordAt(index)) &&
      !wordAt(index - 1).endsWith('.') &&
      wordAt(index + 1) !== ':',
  );
  const declared = new Set(
    uses.filter((index) => /^(const|let|var|function|class)$/.test(wordAt(index - 1))).map(wordAt),
  );
  return uses.map(wordAt).find((name) => !declared.has(name) && !parameters.has(name));
}
