import { useCallback } from 'react';
import { type AnyVariables, type TypedDocumentNode, useQuery } from 'urql';
import { describeError } from './describe-error.js';

export interface Reading<Data> {
  /** It stays while `reload` is under way. */
  data: Data | undefined;
  error: string | undefined;
  loading: boolean;
  reload(this: void): void;
}

/** Runs a query, and again when its variables change. With null for them, it waits. */
export function useRead<Data, Variables extends AnyVariables>(
  query: TypedDocumentNode<Data, Variables>,
  variables: NoInfer<Variables> | null,
): Reading<Data> {
  const [{ data, error, fetching }, again] = useQuery({
    query,
    variables: variables as Variables,
    pause: variables === null,
  });
  const reload = useCallback(() => again(), [again]);
  return { data: data ?? undefined, error: error && describeError(error), loading: fetching, reload };
}
