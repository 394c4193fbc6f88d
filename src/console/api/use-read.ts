import { useCallback, useState } from 'react';
import { type AnyVariables, type TypedDocumentNode, useQuery } from 'urql';
import { describeError } from './describe-error.js';

export interface Reading<Data> {
  /** It stays while `reload` is under way, and if that fails. */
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
  const [{ data, error, fetching, operation }, again] = useQuery({
    query,
    variables: variables as Variables,
    pause: variables === null,
  });
  const reload = useCallback(() => again(), [again]);
  const [last, setLast] = useState<{ key?: number; data: Data }>();
  if (data && data !== last?.data) setLast({ key: operation?.key, data });
  const kept = last?.key === operation?.key ? last?.data : undefined;
  return { data: data ?? kept, error: error && describeError(error), loading: fetching, reload };
}
