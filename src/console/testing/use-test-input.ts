import { useMemo } from 'react';
import { type Json, type JsonObject, isObject, own } from '../api/json.js';
import { readField } from '../forms/field.js';
import { fitted } from '../forms/values.js';
import { useNodeTypes } from '../ir/node-types.js';
import { type Mockable, listMockable, resultOf } from './mockable.js';
import { useRemembered } from './use-remembered.js';

export interface TestInput {
  input: JsonObject;
  setInput(this: void, input: JsonObject): void;
  mockable: Mockable[];
  /** What has been filled in, by the id of each node that is mocked. */
  mocks: JsonObject;
  setMocks(this: void, mocks: JsonObject): void;
  /** The keys that `runStart` and `chatSend` share. */
  request(this: void): { input: JsonObject; draft: boolean; mocks?: JsonObject };
}

/** The input and mocks of a workflow's next run. The tab remembers them, apart from sensitive fields. */
export function useTestInput(workflowId: string, schema: Json, draft: JsonObject | undefined): TestInput {
  const types = useNodeTypes();
  const field = useMemo(() => readField(schema), [schema]);
  const mockable = useMemo(() => (draft ? listMockable(draft, types) : []), [draft, types]);
  const [typed, setTyped] = useRemembered<JsonObject>(`input.${workflowId}`, {});
  const [mocks, setMocks] = useRemembered<JsonObject>(`mocks.${workflowId}`, {});
  const input = objectOf(fitted(field, typed));

  function byNode(given: JsonObject, valueOf: (node: Mockable, mock: Json) => Json): JsonObject {
    const mocked = mockable.filter(({ id }) => Object.hasOwn(given, id));
    return Object.fromEntries(mocked.map((node) => [node.id, valueOf(node, own(given, node.id) ?? {})]));
  }

  return {
    input,
    setInput: (next) => setTyped(next, objectOf(fitted(field, next, 'sensitive'))),
    mockable,
    mocks,
    setMocks: (next) =>
      setMocks(
        next,
        byNode(next, (node, mock) => objectOf(fitted(readField(node.schema), mock, 'sensitive'))),
      ),
    request() {
      const results = byNode(mocks, resultOf);
      return { input, draft: draft !== undefined, ...(Object.keys(results).length > 0 && { mocks: results }) };
    },
  };
}

function objectOf(value: Json | undefined): JsonObject {
  return isObject(value) ? value : {};
}
