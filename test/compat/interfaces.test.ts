// A program written against a release keeps working.
import { readFileSync } from 'node:fs';
import { DangerousChangeType, buildSchema, findBreakingChanges, findDangerousChanges } from 'graphql';
import { beforeAll, describe, expect, test } from 'vitest';
import { releases } from './releases.js';
import { surface } from './surface.js';

const schema = readFileSync('schema.graphql', 'utf8');

function breaks(before: string, after: string) {
  const schemas = [buildSchema(before), buildSchema(after)] as const;
  const defaults = findDangerousChanges(...schemas).filter(
    ({ type }) => type === DangerousChangeType.ARG_DEFAULT_VALUE_CHANGE,
  );
  return [...findBreakingChanges(...schemas), ...defaults].map(({ description }) => description);
}

let today;
beforeAll(async () => void (today = await surface()));

describe.for(releases)('release $name', ({ read, manifest }) => {
  test('the schema still answers each of its operations', () => {
    expect(breaks(read('schema.graphql'), schema)).toEqual([]);
  });

  test('each of its commands, flags, settings and exports is still there', () => {
    expect(manifest.surface).toEqual(expect.arrayContaining(['weft run --input', 'setting WEFT_PORT', 'export z']));
    expect(manifest.surface.filter((name) => !today.includes(name))).toEqual([]);
  });
});

test.for([
  ['a field that is renamed', '\n  lastEvent: Int!', '\n  latest: Int!', 'Run.lastEvent was removed'],
  ['a result that may now be null', '\n  lastEvent: Int!', '\n  lastEvent: Int', 'Run.lastEvent changed type'],
  ['a new required input', 'input RunStartInput {', 'input RunStartInput { region: String!', 'required field region'],
  ['another default', 'first: Int! = 1000', 'first: Int! = 10', 'changed defaultValue'],
])('%s is a breaking change', ([, from, to, complaint]) => {
  expect(breaks(schema, schema.replace(from, to))).toEqual([expect.stringContaining(complaint)]);
});
