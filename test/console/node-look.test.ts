import { expect, test } from 'vitest';
import { defaultLimits } from '../../src/base/limits.js';
import { LOOKS } from '../../src/console/canvas/node-look.js';
import { createLanguage } from '../../src/nodes/language.js';

test("every built-in node type has a look, or the palette would show it as a plugin's", () => {
  expect(new Set(LOOKS.keys())).toEqual(new Set(createLanguage({ limits: defaultLimits }).nodeTypes.keys()));
});
