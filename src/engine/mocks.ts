import { UserError } from '../base/errors.js';
import { type Json, type JsonObject, isJsonObject } from '../base/json.js';
import { nearest } from '../base/nearest.js';
import type { PlannedNode, Program } from '../compiler/program.js';

/** A mock that is shaped wrongly would only show as a null somewhere downstream, so it is refused here. */
export function acceptMocks({ nodes }: Program, mocks: Json): JsonObject {
  if (!isJsonObject(mocks)) throw new UserError('INPUT_INVALID', '`mocks` must be results by node id.', 'mocks');

  for (const [id, mock] of Object.entries(mocks)) {
    const refuse = (message: string) => new UserError('INPUT_INVALID', message, `mocks.${id}`);
    const node = nodes.get(id);
    if (!node) {
      const guess = nearest(id, [...nodes.keys()]);
      throw refuse(`There is no node "${id}" to mock.${guess === undefined ? '' : ` Did you mean "${guess}"?`}`);
    }

    const { result, effect } = node.spec;
    if (!result && effect === 'none') throw refuse(`Node "${id}" has no result, so it cannot be mocked.`);
    const keys = resultKeysOf(node);
    if (keys.length > 0 && !(isJsonObject(mock) && Object.keys(mock).every((key) => keys.includes(key)))) {
      throw refuse(`The mock of "${id}" must be shaped like its result: an object with any of ${keys.join(', ')}.`);
    }
  }
  return mocks;
}

export function resultKeysOf({ spec: { result }, config }: PlannedNode): string[] {
  return Object.keys((typeof result === 'function' ? result(config) : result) ?? {});
}
