import { Autocomplete, NumberInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { useInputState } from '@mantine/hooks';
import { useAction } from '../../api/use-action.js';
import { graphql } from '../../generated/index.js';
import { FormDialog } from '../../ui/form-dialog.js';
import { useTotals } from '../usage/use-totals.js';

const SET = graphql(`
  mutation SetQuotas($input: TenantQuotaSetInput!) {
    payload: tenantQuotaSet(input: $input) {
      userErrors {
        ...Refusal
      }
    }
  }
`);
const MOST = 2 ** 31 - 1;
const FIELDS = {
  concurrentRuns: { label: 'Runs at once', description: 'The others stay queued. With 0, all do.', max: MOST },
  modelCallsPerMinute: {
    label: 'Model calls a minute',
    description: 'A call over it fails, and can be retried.',
    min: 1,
    max: MOST,
  },
  monthlyTokens: { label: 'Tokens a month', description: 'Once they are used, model calls fail.' },
  monthlyCostUsd: {
    label: 'Cost a month',
    description: 'A call whose price is unknown counts as nothing.',
    prefix: '$',
    allowDecimal: true,
  },
};

type Quota = keyof typeof FIELDS;

interface Props {
  tenantId: string;
  /** Given for a workspace's budgets. Empty while it has yet to be chosen. */
  workspaceId?: string;
  quotas: Partial<Record<Quota, number | null>>;
  onDone(this: void): void;
  onClose(this: void): void;
}

export function QuotaDialog({ tenantId, workspaceId, quotas, onDone, onClose }: Props) {
  const names = (Object.keys(FIELDS) as Quota[]).filter(
    (name) => workspaceId === undefined || name.startsWith('monthly'),
  );
  const form = useForm<Record<string, number | string>>({
    initialValues: Object.fromEntries(names.map((name) => [name, quotas[name] ?? ''])),
  });
  const [chosen, setChosen] = useInputState(workspaceId);
  const action = useAction(SET);

  async function submit() {
    const changed = Object.entries(form.values).filter(([name]) => form.isDirty(name));
    const changes = Object.fromEntries(changed.map(([name, value]) => [name, value === '' ? null : Number(value)]));
    if (changed.length > 0 && !(await action.run({ input: { tenantId, workspaceId: chosen?.trim(), ...changes } })))
      return;
    onClose();
    onDone();
  }

  return (
    <FormDialog
      title={workspaceId === undefined ? 'Quotas' : "A workspace's budget"}
      submit="Save"
      action={action}
      onSubmit={submit}
      onClose={onClose}
    >
      {workspaceId === '' && <WorkspaceField tenantId={tenantId} value={chosen} onChange={setChosen} />}
      {names.map((name) => (
        <NumberInput
          key={name}
          placeholder="No limit"
          allowNegative={false}
          allowDecimal={false}
          thousandSeparator=","
          hideControls
          {...FIELDS[name]}
          {...form.getInputProps(name)}
        />
      ))}
    </FormDialog>
  );
}

/** The operator cannot list a tenant's workspaces, and knows only those that have used a model. */
function WorkspaceField({
  tenantId,
  ...field
}: {
  tenantId: string;
  value?: string;
  onChange(this: void, id: string): void;
}) {
  const { data = [] } = useTotals({ tenantId, from: undefined, to: undefined }, 'WORKSPACE');
  return (
    <Autocomplete
      label="Workspace id"
      description="The tenant's admins find it under Workspaces. Those that have called a model are listed."
      placeholder="wsp_…"
      required
      data={data.flatMap(({ workspaceId }) => workspaceId ?? [])}
      {...field}
    />
  );
}
