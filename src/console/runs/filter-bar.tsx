import { Button, MultiSelect, Pill, Select, TextInput } from '@mantine/core';
import { useRead } from '../api/use-read.js';
import { graphql } from '../generated/index.js';
import { useWorkspace } from '../shell/viewer.js';
import { inWords } from '../ui/format.js';
import { useParamsInUrl } from '../ui/use-params-in-url.js';
import classes from './filter-bar.module.css';
import { SPANS, STATUSES, TRIGGERS, readFilter } from './run-filter.js';
import { WorkflowSelect } from './workflow-select.js';

const VERSIONS = graphql(`
  query VersionsToFilterBy($id: ID!) {
    workflow(id: $id) {
      versions(first: 100) {
        nodes {
          version
        }
      }
    }
  }
`);

interface Props {
  workflowId: string | undefined;
  /** False in a workflow's own tab. */
  choosesWorkflow: boolean;
}

export function FilterBar({ workflowId, choosesWorkflow }: Props) {
  const workspace = useWorkspace();
  const [params, set] = useParamsInUrl({ replace: true });
  const filter = readFilter(params, 0);
  const { data } = useRead(VERSIONS, workflowId && workspace.may('workflows.read') ? { id: workflowId } : null);
  const published = data?.workflow?.versions.nodes ?? [];
  const versions = new Set([...published.map(({ version }) => version), ...(filter.version ? [filter.version] : [])]);

  const clear = () => set(Object.fromEntries([...params.keys()].map((key) => [key, null])));
  const look = (label: string) => ({ 'aria-label': label, placeholder: label, size: 'xs', clearable: true });
  const one = (key: string, label: string) => ({
    ...look(label),
    value: params.get(key),
    onChange: (value: string | null) => set({ [key]: value }),
  });
  const several = (key: 'status' | 'trigger', label: string) => ({
    ...look(label),
    ...(filter[key] && { placeholder: undefined }),
    value: filter[key] ?? [],
    onChange: (values: string[]) => set({ [key]: values.join(',') }),
  });

  return (
    <div className={classes.filters} role="group" aria-label="Filters">
      {choosesWorkflow && <WorkflowSelect {...one('workflow', 'Workflow')} workspaceId={workspace.id} />}
      <MultiSelect
        {...several('status', 'Status')}
        data={STATUSES.map((value) => ({ value, label: inWords(value) }))}
      />
      <MultiSelect
        {...several('trigger', 'Trigger')}
        data={Object.entries(TRIGGERS).map(([value, label]) => ({ value, label }))}
      />
      <Select
        {...one('version', 'Version')}
        data={[{ value: 'published', label: 'Any published' }, { value: 'draft', label: 'Draft' }, ...versions]}
      />
      <Select
        {...one('children', 'Child runs')}
        data={[
          { value: 'none', label: 'No child runs' },
          { value: 'only', label: 'Only child runs' },
        ]}
      />
      <Select
        {...one('time', 'Time')}
        data={[...SPANS, { value: 'between', label: 'Between…' }]}
        onChange={(time) => set({ time, from: null, before: null })}
      />
      {params.get('time') === 'between' &&
        ['from', 'before'].map((key) => (
          <TextInput
            key={key}
            type="datetime-local"
            size="xs"
            aria-label={inWords(key)}
            defaultValue={params.get(key) ?? ''}
            onChange={({ currentTarget }) => set({ [key]: currentTarget.value })}
          />
        ))}
      {filter.startedBy && <Pill>{filter.startedBy.startsWith('sch_') ? 'Of one schedule' : 'Of one caller'}</Pill>}
      {params.size > 0 && (
        <Button variant="subtle" size="compact-xs" onClick={clear}>
          Clear filters
        </Button>
      )}
    </div>
  );
}
