import { Group, SegmentedControl, Stack, Text } from '@mantine/core';
import { useDidUpdate } from '@mantine/hooks';
import { FileText } from 'lucide-react';
import { useState } from 'react';
import { useSearchParams } from 'react-router';
import { usePages } from '../api/use-pages.js';
import type { BaseFactsFragment, DocumentListQuery } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { Confirm } from '../ui/confirm.js';
import { EmptyState } from '../ui/empty-state.js';
import { formatCount, formatTime, inWords } from '../ui/format.js';
import { Message } from '../ui/message.js';
import { type Column, PagedTable } from '../ui/paged-table.js';
import { RowButton } from '../ui/row-button.js';
import { StatusBadge } from '../ui/status-badge.js';
import { AddDocuments } from './add-documents.js';
import { usePolling } from './use-polling.js';

const DOCUMENTS = graphql(`
  query DocumentList($id: ID!, $status: DocumentStatus, $after: String) {
    knowledgeBase(id: $id) {
      documents(status: $status, first: 50, after: $after) {
        nodes {
          id
          name
          metadata
          status
          indexedChunks
          totalChunks
          updatedAt
          error {
            message
            hint
          }
        }
        pageInfo {
          ...PageEnd
        }
      }
    }
  }
`);

const DELETE = graphql(`
  mutation DeleteDocuments($input: DocumentsDeleteInput!) {
    payload: documentsDelete(input: $input) {
      userErrors {
        ...Refusal
      }
    }
  }
`);

const STATUSES = ['INDEXED', 'PENDING', 'FAILED'] as const;

type Document = NonNullable<DocumentListQuery['knowledgeBase']>['documents']['nodes'][number];

const columns: Column<Document>[] = [
  {
    title: 'Name',
    cell: ({ name, metadata }) => (
      <>
        <Text size="sm" fw={500} style={{ overflowWrap: 'anywhere' }}>
          {name}
        </Text>
        <Text size="xs" c="dimmed" truncate maw={360}>
          {JSON.stringify(metadata).slice(1, -1)}
        </Text>
      </>
    ),
  },
  {
    title: 'Status',
    cell: ({ status, error }) => (
      <>
        <StatusBadge status={status} />
        <Text size="xs" c="dimmed" maw={380}>
          <Message text={error?.message} /> <Message text={error?.hint} />
        </Text>
      </>
    ),
  },
  {
    title: 'Chunks',
    cell: ({ status, indexedChunks, totalChunks }) =>
      status === 'INDEXED' || !totalChunks ? formatCount(totalChunks) : `${indexedChunks} of ${totalChunks}`,
  },
  { title: 'Added', cell: ({ updatedAt }) => formatTime(updatedAt) },
];

interface Props {
  base: BaseFactsFragment;
  mayChange: boolean;
  onChanged(this: void): void;
}

export function Documents({ base, mayChange, onChanged }: Props) {
  const [params, setParams] = useSearchParams();
  const status = STATUSES.find((known) => known === params.get('status'));
  const pages = usePages(DOCUMENTS, { id: base.id, status }, (data) => data.knowledgeBase?.documents);
  const [deleting, setDeleting] = useState<string>();
  const { totalDocuments, pendingDocuments: PENDING, failedDocuments: FAILED } = base;
  const counts = { INDEXED: totalDocuments - PENDING - FAILED, PENDING, FAILED };
  const changed = () => (onChanged(), pages.reload());
  usePolling(pages, PENDING > 0 || (pages.data?.some((document) => document.status === 'PENDING') ?? false));
  useDidUpdate(pages.reload, [PENDING > 0, base.chunkSize, base.embeddingModel]);

  return (
    <Stack>
      {mayChange && <AddDocuments base={base} onAdded={changed} />}
      <Group>
        <SegmentedControl
          size="xs"
          aria-label="Status"
          data={[
            { value: 'all', label: `All ${formatCount(totalDocuments)}` },
            ...STATUSES.map((value) => ({ value, label: `${inWords(value)} ${formatCount(counts[value])}` })),
          ]}
          value={status ?? 'all'}
          onChange={(value) => setParams(value === 'all' ? {} : { status: value }, { replace: true })}
        />
      </Group>
      <PagedTable<Document>
        pages={pages}
        columns={[
          ...columns,
          mayChange && {
            title: '',
            cell: ({ name }) => <RowButton verb="Delete" danger of={name} onClick={() => setDeleting(name)} />,
          },
        ]}
        empty={
          <EmptyState icon={FileText} title={status ? `No document is ${status.toLowerCase()}` : 'No documents yet'} />
        }
      />
      {deleting !== undefined && (
        <Confirm
          title={`Delete ${deleting}?`}
          submit="Delete"
          mutation={DELETE}
          variables={{ input: { knowledgeBaseId: base.id, names: [deleting] } }}
          onDone={changed}
          onClose={() => setDeleting(undefined)}
        >
          Searches stop finding it at once. This cannot be undone.
        </Confirm>
      )}
    </Stack>
  );
}
