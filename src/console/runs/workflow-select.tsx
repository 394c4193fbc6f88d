import { Select, type SelectProps } from '@mantine/core';
import { useAllPages } from '../api/use-all-pages.js';
import { usePages } from '../api/use-pages.js';
import { graphql } from '../generated/index.js';

const WORKFLOWS = graphql(`
  query WorkflowOptions($workspaceId: ID!, $after: String) {
    workspace(id: $workspaceId) {
      workflows(first: 500, after: $after) {
        nodes {
          id
          name
          deleting
          liveVersion {
            id
          }
        }
        pageInfo {
          ...PageEnd
        }
      }
    }
  }
`);

interface Props extends Omit<SelectProps, 'value' | 'onChange'> {
  workspaceId: string;
  /** Leaves out those that have never been published. */
  liveOnly?: boolean;
  value: string | null;
  onChange(this: void, id: string | null): void;
}

export function WorkflowSelect({ workspaceId, liveOnly, value, onChange, error, ...rest }: Props) {
  const pages = useAllPages(usePages(WORKFLOWS, { workspaceId }, (data) => data.workspace?.workflows));
  const options = (pages.data ?? [])
    .filter(({ deleting, liveVersion }) => !deleting && (liveVersion || !liveOnly))
    .map(({ id, name }) => ({ value: id, label: name }))
    .toSorted((a, b) => a.label.localeCompare(b.label));
  if (value && !options.some((option) => option.value === value)) {
    options.unshift({ value, label: pages.loading ? '…' : 'One of another workspace' });
  }
  return (
    <Select
      searchable
      limit={100}
      allowDeselect={false}
      nothingFoundMessage={pages.loading ? 'Loading…' : liveOnly ? 'No published workflow' : 'No workflow'}
      {...rest}
      error={pages.error ?? error}
      data={options}
      value={value}
      onChange={(id) => onChange(id)}
    />
  );
}
