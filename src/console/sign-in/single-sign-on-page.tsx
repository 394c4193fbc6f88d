import { useEffect, useEffectEvent, useState } from 'react';
import { useParams } from 'react-router';
import { createClient } from '../api/client.js';
import { describeError } from '../api/describe-error.js';
import { graphql } from '../generated/index.js';
import { Loading } from '../ui/loaded.js';
import { Entrance } from './entrance.js';
import { NoEntry } from './no-entry.js';
import { takePending } from './pending-sign-in.js';
import { useEnter } from './use-enter.js';

const FINISH = graphql(`
  mutation FinishSingleSignOn($input: OidcFinishInput!) {
    payload: oidcFinish(input: $input) {
      token
      userErrors {
        ...Refusal
      }
    }
  }
`);

type Outcome = { token: string; from: string } | { reason: string };

/** A ticket works once, and this page is mounted again when the credential changes. */
let outcome: Promise<Outcome> | undefined;

async function finish(): Promise<Outcome> {
  const pending = takePending();
  if (!pending) return { reason: 'This sign-in was not begun in this tab, or is over. Start again.' };
  const input = { ticket: pending.ticket, callbackUrl: location.href };
  const { data, error } = await createClient(null).mutation(FINISH, { input });
  if (data?.payload.token) return { token: data.payload.token, from: pending.from };
  return { reason: error ? describeError(error) : (data?.payload.userErrors[0]?.message ?? '') };
}

export function SingleSignOnPage() {
  const { tenant = '' } = useParams();
  const [reason, setReason] = useState<string>();
  const enter = useEnter();
  const settle = useEffectEvent((result: Outcome) =>
    'token' in result ? enter(result.token, tenant, result.from) : setReason(result.reason),
  );
  useEffect(() => void (outcome ??= finish()).then((result) => settle(result)), []);

  if (reason !== undefined) {
    const again = `/sign-in?${new URLSearchParams({ tenant, with: 'sso' }).toString()}`;
    return <NoEntry title="You are not signed in" reason={reason} to={again} />;
  }
  return (
    <Entrance title="Signing you in">
      <Loading />
    </Entrance>
  );
}
