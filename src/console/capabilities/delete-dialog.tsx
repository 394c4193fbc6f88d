import { Text } from '@mantine/core';
import { useAction } from '../api/use-action.js';
import { FormDialog } from '../ui/form-dialog.js';
import type { AnyKind, Capability } from './kind.js';

interface Props<Item extends Capability> {
  kind: AnyKind<Item>;
  item: Item;
  onDeleted(this: void): void;
  onClose(this: void): void;
}

export function DeleteDialog<Item extends Capability>({ kind, item, onDeleted, onClose }: Props<Item>) {
  const remove = useAction(kind.remove);

  async function submit() {
    if (!(await remove.run({ input: { [kind.idKey]: item.id } as never }))) return;
    onClose();
    onDeleted();
  }

  return (
    <FormDialog
      title={`Delete ${item.name}?`}
      submit="Delete"
      danger
      action={remove}
      onSubmit={submit}
      onClose={onClose}
    >
      <Text size="sm">
        {kind.loss} This cannot be undone, and drafts that name it cannot be published until they are mended.
      </Text>
    </FormDialog>
  );
}
