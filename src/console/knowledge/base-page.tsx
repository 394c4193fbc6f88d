import { Badge, Button, Progress, Tabs, Text } from '@mantine/core';
import { useState } from 'react';
import { useNavigate, useParams, useSearchParams } from 'react-router';
import { useRead } from '../api/use-read.js';
import { DeleteDialog } from '../capabilities/delete-dialog.js';
import { EditDialog } from '../capabilities/edit-dialog.js';
import { useRights } from '../capabilities/kind.js';
import type { BaseFactsFragment } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { NotFound } from '../shell/dead-ends.js';
import { formatCount } from '../ui/format.js';
import { Loaded } from '../ui/loaded.js';
import { Page } from '../ui/page.js';
import { baseKind } from './base-kind.js';
import { Documents } from './documents.js';
import { SearchBox } from './search-box.js';
import { usePolling } from './use-polling.js';

const BASE = graphql(`
  query KnowledgeBasePage($id: ID!) {
    knowledgeBase(id: $id) {
      ...BaseFacts
    }
  }
`);

export function BasePage() {
  const reading = useRead(BASE, { id: useParams().baseId! });
  usePolling(reading, Boolean(reading.data?.knowledgeBase?.pendingDocuments));
  return (
    <Loaded reading={reading}>
      {({ knowledgeBase: base }) =>
        base ? <Base key={base.id} base={base} onChanged={reading.reload} /> : <NotFound />
      }
    </Loaded>
  );
}

function Base({ base, onChanged }: { base: BaseFactsFragment; onChanged(this: void): void }) {
  const navigate = useNavigate();
  const [params, setParams] = useSearchParams();
  const [dialog, setDialog] = useState<'edit' | 'delete'>();
  const mayChange = useRights().mayChange(base);
  const { totalDocuments: total, pendingDocuments: pending } = base;
  const close = () => setDialog(undefined);

  return (
    <Page
      title={base.name}
      description={base.description ?? 'A knowledge base.'}
      actions={
        <>
          {base.global && <Badge color="grape">Global</Badge>}
          {mayChange && (
            <>
              <Button variant="default" onClick={() => setDialog('edit')}>
                Settings
              </Button>
              <Button variant="default" onClick={() => setDialog('delete')}>
                Delete
              </Button>
            </>
          )}
        </>
      }
    >
      <Tabs
        value={params.get('tab') === 'search' ? 'search' : 'documents'}
        onChange={(tab) => setParams({ ...Object.fromEntries(params), tab: tab! })}
      >
        <Tabs.List mb="md">
          <Tabs.Tab value="documents">Documents</Tabs.Tab>
          <Tabs.Tab value="search">Search</Tabs.Tab>
        </Tabs.List>
        {pending > 0 && (
          <>
            <Text size="sm" role="status">
              Indexing: {formatCount(total - pending)} of {formatCount(total)} done
            </Text>
            <Progress aria-label="Indexing" mt={4} mb="md" value={(100 * (total - pending)) / total} />
          </>
        )}
        <Tabs.Panel value="documents">
          <Documents base={base} mayChange={mayChange} onChanged={onChanged} />
        </Tabs.Panel>
        <Tabs.Panel value="search">
          <SearchBox base={base} />
        </Tabs.Panel>
      </Tabs>
      {dialog === 'edit' && <EditDialog kind={baseKind} item={base} onSaved={onChanged} onClose={close} />}
      {dialog === 'delete' && (
        <DeleteDialog kind={baseKind} item={base} onDone={() => void navigate('/knowledge')} onClose={close} />
      )}
    </Page>
  );
}
