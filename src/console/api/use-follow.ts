import { useEffect, useEffectEvent, useState } from 'react';
import { type AnyVariables, type TypedDocumentNode, stringifyDocument, useClient } from 'urql';
import { graphql } from '../generated/index.js';
import { socketOf } from './client.js';
import { describeError } from './describe-error.js';

const CREDENTIAL = graphql(`
  query CheckCredential {
    viewer {
      permissions
    }
  }
`);

const RECONNECT_MS = 2000;
/** `UNAUTHENTICATED` also ends the subscriptions of a rotated key whose old secret still works. */
const MAY_PASS = ['CHANGES_MISSED', 'INTERNAL_SERVER_ERROR', 'RATE_LIMITED', 'UNAUTHENTICATED'];

type Fault = { message: string; extensions?: Readonly<Record<string, unknown>> };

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
  const request = useEffectEvent(() => ({
    query: stringifyDocument(subscription),
    variables: variables() as Record<string, unknown>,
  }));
  const hear = useEffectEvent(onData);
  const noteGap = useEffectEvent(() => onGap?.());

  useEffect(() => {
    if (key === null) return undefined;
    let close: () => void;
    let timer: number | undefined;

    function open() {
      let isOpen = true;
      const unsubscribe = socketOf(client).subscribe<Data>(request(), {
        next: ({ data, errors }) => isOpen && (errors ? fail(errors) : data && hear(data)),
        // Anything but a list is a lost connection.
        error: (cause) => isOpen && fail(Array.isArray(cause) ? (cause as Fault[]) : []),
        complete() {},
      });
      close = () => {
        if (isOpen) unsubscribe();
        isOpen = false;
      };
    }

    function fail(graphQLErrors: readonly Fault[]) {
      close();
      setProblem(describeError({ graphQLErrors }));
      const codes = graphQLErrors.map(({ extensions }) => String(extensions?.code));
      // The client signs out if this is refused too.
      if (codes.includes('UNAUTHENTICATED')) void client.query(CREDENTIAL, {}).toPromise();
      if (!codes.every((code) => MAY_PASS.includes(code))) return;
      timer = setTimeout(() => (setProblem(undefined), open(), noteGap()), RECONNECT_MS);
    }

    open();
    return () => {
      clearTimeout(timer);
      close();
      setProblem(undefined);
    };
  }, [client, key]);
  return problem;
}
