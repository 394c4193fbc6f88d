import { Input, SegmentedControl, Select, Text } from '@mantine/core';
import { useState } from 'react';
import { useClient } from 'urql';
import { describeError } from '../api/describe-error.js';
import { useRead } from '../api/use-read.js';
import { graphql } from '../generated/index.js';
import type { BundleSyntax, WorkflowHeadingFragment } from '../generated/graphql.js';
import { download } from '../ui/download.js';
import { FormDialog } from '../ui/form-dialog.js';

const VERSIONS = graphql(`
  query ExportableVersions($workflowId: ID!) {
    workflow(id: $workflowId) {
      versions(first: 500) {
        nodes {
          version
        }
      }
    }
  }
`);

const EXPORT = graphql(`
  query ExportWorkflow($workflowId: ID!, $version: String, $syntax: BundleSyntax) {
    workflowExport(workflowId: $workflowId, version: $version, syntax: $syntax)
  }
`);

interface Props {
  workflow: WorkflowHeadingFragment;
  /** False if that failed. */
  saveDraft?(this: void): Promise<boolean>;
  onClose(this: void): void;
}

export function ExportDialog({ workflow: { id: workflowId, key, liveVersion }, saveDraft, onClose }: Props) {
  const client = useClient();
  const versions = useRead(VERSIONS, { workflowId });
  const [version, setVersion] = useState('draft');
  const [syntax, setSyntax] = useState<BundleSyntax>('JSON');
  const [{ busy, problem }, setProgress] = useState<{ busy: boolean; problem?: string }>({ busy: false });

  /** Gives why it could not. */
  async function fetchBundle(): Promise<string | undefined> {
    if (version === 'draft' && (await saveDraft?.()) === false) return 'Your changes have to be saved first.';
    const { data, error } = await client.query(EXPORT, { workflowId, version, syntax });
    if (!data?.workflowExport) return error ? describeError(error) : 'The workflow is gone.';
    download(`${key}${version === 'draft' ? '' : `-${version}`}.${syntax.toLowerCase()}`, data.workflowExport);
    onClose();
    return undefined;
  }

  async function submit() {
    setProgress({ busy: true });
    setProgress({ busy: false, problem: await fetchBundle() });
  }

  const published = (versions.data?.workflow?.versions.nodes ?? []).map(({ version: value }) => ({
    value,
    label: value === liveVersion?.version ? `${value} (live)` : value,
  }));
  const refusals = problem === undefined ? [] : [{ code: 'REQUEST_FAILED', message: problem }];
  return (
    <FormDialog title="Export" submit="Download" action={{ busy, refusals }} onSubmit={submit} onClose={onClose}>
      <Text size="sm" c="dimmed">
        One file with the workflow, the workflows that it runs, its test cases and a list of what it needs. The keys and
        addresses of models and tools are left out.
      </Text>
      <Select
        label="Version"
        allowDeselect={false}
        data={[{ value: 'draft', label: 'The draft' }, ...published]}
        value={version}
        onChange={(value) => setVersion(value ?? 'draft')}
        error={versions.error}
      />
      <Input.Wrapper label="Format" labelElement="div">
        <SegmentedControl<BundleSyntax>
          fullWidth
          aria-label="Format"
          data={['JSON', 'YAML']}
          value={syntax}
          onChange={setSyntax}
        />
      </Input.Wrapper>
    </FormDialog>
  );
}
