import { useEffect, useEffectEvent, useState } from 'react';
import { type AnyVariables, type TypedDocumentNode, useClient } from 'urql';
import { describeError } from './describe-error.js';

const RECONNECT_MS = 2000;

interface Following<Data, Variables> {
  /** It begins anew when this changes, and does nothing while it is null. */
  key: string | null;
  /** Asked each time it subscribes, so it can say where to go on from. */
  variables(this: void): Variables;
  onData(this: void, data: Data): void;
  /** It is subscribing again, and may have missed something. */
  onGap?(this: void): void;
}

/** Follows a subscription through lost connections. It gives what is wrong with it now, if anything is. */
export function useFollow<Data, Variables extends AnyVariables>(
  subscription: TypedDocumentNode<Data, Variables>,
  { key, variables, onData, onGap }: Following<Data, NoInfer<Variables>>,
): string | undefined {
  const client = useClient();
  const [problem, setProblem] = useState<string>();
  const subscribe = useEffectEvent(() => client.subscription(subscription, variables()));
  const hear = useEffectEvent(onData);
  const noteGap = useEffectEvent(() => onGap?.());

  useEffect(() => {
    if (key === null) return undefined;
    let current: { unsubscribe(): void };
    let timer: number | undefined;
    function open() {
      setProblem(undefined);
      current = subscribe().subscribe(({ data, error }) => {
        if (!error) return data && hear(data);
        setProblem(describeError(error));
        const mayPass = error.graphQLErrors.every(({ extensions }) => extensions.code === 'CHANGES_MISSED');
        if (mayPass) timer = setTimeout(() => (open(), noteGap()), RECONNECT_MS);
      });
    }
    open();
    return () => {
      clearTimeout(timer);
      current.unsubscribe();
    };
  }, [client, key]);
  return problem;
}
