import { useState } from 'react';
import { type AnyVariables, type TypedDocumentNode, useClient } from 'urql';
import { graphql } from '../generated/index.js';
import { mutate } from './client.js';
import { describeError } from './describe-error.js';

graphql(`
  fragment Refusal on UserError {
    code
    message
    path
  }
`);

export interface Refusal {
  code: string;
  message: string;
  path?: string | null;
}

type WithPayload = { payload: { userErrors: Refusal[] } };

export interface Action<Variables, Payload> {
  /** Gives the payload, or undefined if it was refused. */
  run(this: void, variables: Variables): Promise<Payload | undefined>;
  busy: boolean;
  /** Why the last try was refused. */
  refusals: Refusal[];
  /** The last payload, even of a refusal. */
  last: Payload | undefined;
}

/** A mutation whose one field has the alias `payload`, and selects `userErrors { ...Refusal }`. */
export function useAction<Data extends WithPayload, Variables extends AnyVariables>(
  mutation: TypedDocumentNode<Data, Variables>,
  onRefused?: (refusals: Refusal[]) => void,
): Action<Variables, Data['payload']> {
  const client = useClient();
  const [state, setState] = useState<Omit<Action<Variables, Data['payload']>, 'run'>>({
    busy: false,
    refusals: [],
    last: undefined,
  });

  async function run(variables: Variables) {
    setState({ busy: true, refusals: [], last: undefined });
    const { data, error } = await mutate(client, mutation, variables);
    const refusals = error
      ? [{ code: 'REQUEST_FAILED', message: describeError(error) }]
      : (data?.payload.userErrors ?? []);
    setState({ busy: false, refusals, last: data?.payload });
    if (refusals.length === 0) return data?.payload;
    onRefused?.(refusals);
    return undefined;
  }
  return { ...state, run };
}
