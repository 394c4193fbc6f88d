import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { defaultLimits } from '../../src/base/limits.js';
import { readLimits } from '../../src/cli/settings.js';

const page = readFileSync(new URL('../../docs/limits.md', import.meta.url), 'utf8');

test('the manual gives every limit with its default', () => {
  const rows = [...page.matchAll(/^\| `(WEFT_LIMIT_\w+)` +\| ([\d,]+)/gm)];

  expect(rows).toHaveLength(Object.keys(defaultLimits).length);
  expect(readLimits(Object.fromEntries(rows.map(([, name, value]) => [name, value.replaceAll(',', '')])))).toEqual(
    defaultLimits,
  );
});
