import { Confirm } from '../ui/confirm.js';
import type { AnyKind, Capability } from './kind.js';

interface Props<Item extends Capability> {
  kind: AnyKind<Item>;
  item: Item;
  onDone(this: void): void;
  onClose(this: void): void;
}

export function DeleteDialog<Item extends Capability>({ kind, item, ...ends }: Props<Item>) {
  const variables = { input: { [kind.idKey]: item.id } as never };
  return (
    <Confirm title={`Delete ${item.name}?`} submit="Delete" mutation={kind.remove} variables={variables} {...ends}>
      {kind.loss} This cannot be undone, and drafts that name it cannot be published until they are mended.
    </Confirm>
  );
}
