import { ActionIcon, Group, Select } from '@mantine/core';
import { ArrowLeftRight } from 'lucide-react';
import { TitledCard } from '../ui/titled-card.js';
import { useParamsInUrl } from '../ui/use-params-in-url.js';
import { DiffBetween } from './diff.js';

/** The diff between the address's `from` and `to`: by default, from the live version to the draft. */
export function Comparison({ workflowId, live, numbers }: { workflowId: string; live: string; numbers: string[] }) {
  const [params, change] = useParamsInUrl();
  const [from, to] = [params.get('from') ?? live, params.get('to') ?? 'draft'];
  const data = [...new Set(['draft', ...numbers, from, to])].map((value) => ({
    value,
    label: value === 'draft' ? 'Draft' : value === live ? `${value} (live)` : value,
  }));
  const select = { data, size: 'xs', w: 130, allowDeselect: false };
  return (
    <TitledCard
      title="Compare"
      actions={
        <Group gap={6}>
          <Select {...select} aria-label="From" value={from} onChange={(value) => change({ from: value })} />
          <ActionIcon variant="subtle" color="gray" aria-label="Swap" onClick={() => change({ from: to, to: from })}>
            <ArrowLeftRight size={14} />
          </ActionIcon>
          <Select {...select} aria-label="To" value={to} onChange={(value) => change({ to: value })} />
        </Group>
      }
    >
      <DiffBetween key={`${from} ${to}`} workflowId={workflowId} from={from} to={to} />
    </TitledCard>
  );
}
