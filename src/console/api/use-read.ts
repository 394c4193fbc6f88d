import { useCallback, useEffect, useEffectEvent, useMemo, useState } from 'react';
import { type AnyVariables, type TypedDocumentNode, useClient } from 'urql';
import { askAnew } from './client.js';
import { describeError } from './describe-error.js';

export interface Reading<Data> {
  /** It stays while `reload` is under way, and if that fails. */
  data: Data | undefined;
  error: string | undefined;
  loading: boolean;
  reload(this: void): void;
}

interface Options {
  /** Gives the last variables' data until the new ones' has come. Only for variables that are about the same thing. */
  keepsLast?: boolean;
}

type Answer<Data> = { key: string; round: number; data: Data | undefined; error: string | undefined };

/** Runs a query, and again when its variables change. With null for them, it waits. */
export function useRead<Data, Variables extends AnyVariables>(
  query: TypedDocumentNode<Data, Variables>,
  variables: NoInfer<Variables> | null,
  { keepsLast = false }: Options = {},
): Reading<Data> {
  const client = useClient();
  const key = useMemo(() => variables && JSON.stringify(variables), [variables]);
  const [round, setRound] = useState(0);
  const [last, setLast] = useState<Answer<Data>>();
  const ask = useEffectEvent(() => askAnew(client, query, variables as Variables));

  useEffect(() => {
    if (!key) return undefined;
    const asking = ask().subscribe(({ data, error }) =>
      setLast((before) => ({
        key,
        round,
        data: data ?? (before?.key === key ? before.data : undefined),
        error: error && describeError(error),
      })),
    );
    return () => asking.unsubscribe();
  }, [client, key, round]);

  const answer = last?.key === key ? last : undefined;
  return {
    data: (keepsLast ? last : answer)?.data,
    error: answer?.error,
    loading: variables !== null && answer?.round !== round,
    reload: useCallback(() => setRound((count) => count + 1), []),
  };
}
