import { Button, Modal, Stack, Text, TextInput } from '@mantine/core';
import { Plus, Search } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useSearchParams } from 'react-router';
import { useAllPages } from '../api/use-all-pages.js';
import type { Pages } from '../api/use-pages.js';
import { EmptyState } from '../ui/empty-state.js';
import { Page } from '../ui/page.js';
import { PagedTable } from '../ui/paged-table.js';
import { RowButton, RowButtons } from '../ui/row-button.js';
import { DeleteDialog } from './delete-dialog.js';
import { EditDialog } from './edit-dialog.js';
import { type AnyKind, type Capability, type Skipped, useRights } from './kind.js';
import { NameCell } from './name-cell.js';
import { SkippedList } from './skipped-list.js';
import { TryDialog } from './try-dialog.js';

type OnSaved = (skipped: Skipped[]) => void;

interface Props<Item extends Capability> {
  kind: AnyKind<Item>;
  pages: Pages<Item>;
  /** More buttons for those who may register, and for each row that the viewer may change. */
  actions?(this: void, onSaved: OnSaved): ReactNode;
  rowActions?(this: void, item: Item, onSaved: OnSaved): ReactNode;
}

/** The list of one kind, with the dialogs to register, try, edit and delete. */
export function CapabilityPage<Item extends Capability>({ kind, pages, actions, rowActions }: Props<Item>) {
  const { mayRegister, mayChange } = useRights();
  const [params, setParams] = useSearchParams();
  const [dialog, setDialog] = useState<{ to: 'register' } | { to: 'edit' | 'try' | 'delete'; item: Item }>();
  const [skipped, setSkipped] = useState<Skipped[]>([]);
  const sought = params.get('find') ?? '';
  const viewedId = params.get('view');
  const viewed = pages.data?.find(({ id }) => id === viewedId);
  useAllPages(pages, sought !== '' || (viewedId !== null && !viewed));

  const close = () => setDialog(undefined);
  const onSaved: OnSaved = (left) => (setSkipped(left), pages.reload());
  const matches = ({ name, description }: Item) =>
    `${name} ${description ?? ''}`.toLowerCase().includes(sought.toLowerCase());
  const searchWith = (more = {}) => `?${new URLSearchParams({ ...(sought && { find: sought }), ...more })}`;

  const name = (item: Item) => (
    <NameCell
      item={item}
      origin={kind.origin?.(item)}
      to={kind.details ? searchWith({ view: item.id }) : kind.link?.(item)}
    />
  );
  const buttons = (item: Item) => (
    <RowButtons>
      {kind.trial && <RowButton verb="Try" of={item.name} onClick={() => setDialog({ to: 'try', item })} />}
      {mayChange(item) && !kind.origin?.(item) && (
        <>
          {rowActions?.(item, onSaved)}
          <RowButton verb="Edit" of={item.name} onClick={() => setDialog({ to: 'edit', item })} />
          <RowButton verb="Delete" danger of={item.name} onClick={() => setDialog({ to: 'delete', item })} />
        </>
      )}
    </RowButtons>
  );

  return (
    <Page
      title={kind.title}
      description={kind.description}
      actions={
        mayRegister && (
          <>
            {actions?.(onSaved)}
            <Button leftSection={<Plus size={16} />} onClick={() => setDialog({ to: 'register' })}>
              {kind.verb} {kind.noun}
            </Button>
          </>
        )
      }
    >
      <SkippedList skipped={skipped} onClose={() => setSkipped([])} />
      <TextInput
        type="search"
        aria-label="Find"
        placeholder="Find by name or description"
        maw={320}
        leftSection={<Search size={16} />}
        defaultValue={sought}
        onChange={({ currentTarget: { value } }) => setParams(value ? { find: value } : {}, { replace: true })}
      />
      <PagedTable
        pages={{ ...pages, data: pages.data?.filter(matches) }}
        columns={[{ title: 'Name', cell: name }, ...kind.columns, mayRegister && { title: '', cell: buttons }]}
        empty={
          <EmptyState icon={kind.icon} title={sought ? 'Nothing matches' : `No ${kind.noun}s yet`}>
            {!sought && (mayRegister ? `${kind.verb} one, and workflows can name it.` : 'A developer can add one.')}
          </EmptyState>
        }
      />
      {viewed && (
        <Modal opened title={viewed.name} size="lg" onClose={() => setParams(searchWith())}>
          <Stack>
            {viewed.description && <Text size="sm">{viewed.description}</Text>}
            {kind.details?.(viewed)}
          </Stack>
        </Modal>
      )}
      {dialog?.to === 'register' && <EditDialog kind={kind} onSaved={onSaved} onClose={close} />}
      {dialog?.to === 'edit' && <EditDialog kind={kind} item={dialog.item} onSaved={onSaved} onClose={close} />}
      {dialog?.to === 'delete' && <DeleteDialog kind={kind} item={dialog.item} onDone={pages.reload} onClose={close} />}
      {dialog?.to === 'try' && kind.trial && (
        <TryDialog trial={kind.trial} idKey={kind.idKey} item={dialog.item} onClose={close} />
      )}
    </Page>
  );
}
