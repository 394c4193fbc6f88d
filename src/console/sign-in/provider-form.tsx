import type { ReactNode } from 'react';
import { useAction } from '../api/use-action.js';
import { graphql } from '../generated/index.js';
import { EntranceForm } from './entrance-form.js';
import { keepPending } from './pending-sign-in.js';

const START = graphql(`
  mutation StartSingleSignOn($tenant: String!) {
    payload: oidcStart(input: { tenant: $tenant }) {
      url
      ticket
      userErrors {
        ...Refusal
      }
    }
  }
`);

export function ProviderForm({ tenant, from, children }: { tenant: string; from: string; children: ReactNode }) {
  const action = useAction(START);

  async function submit() {
    const { url, ticket } = (await action.run({ tenant })) ?? {};
    if (!url || !ticket) return;
    keepPending({ ticket, from });
    location.assign(url);
  }

  return (
    <EntranceForm submit="Continue" action={action} onSubmit={submit}>
      {children}
    </EntranceForm>
  );
}
