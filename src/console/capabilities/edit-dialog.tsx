import { Text } from '@mantine/core';
import { useState } from 'react';
import { useAction } from '../api/use-action.js';
import { FormDialog } from '../ui/form-dialog.js';
import { FieldList } from './field-list.js';
import { type Edits, toInput } from './fields.js';
import { type AnyKind, type Capability, type Skipped, useRights } from './kind.js';

interface Props<Item extends Capability> {
  kind: AnyKind<Item>;
  /** Without it, a new one is registered. */
  item?: Item;
  onSaved(this: void, skipped: Skipped[]): void;
  onClose(this: void): void;
}

export function EditDialog<Item extends Capability>({ kind, item, onSaved, onClose }: Props<Item>) {
  const { isOperator } = useRights();
  const [edits, setEdits] = useState<Edits>({});
  const save = useAction(item ? kind.update : kind.register);
  const fields = kind.fields(item, edits, isOperator);

  async function submit() {
    const input = { ...toInput(fields, edits, item !== undefined), ...(item && { [kind.idKey]: item.id }) };
    const saved = await save.run({ input: input as never });
    if (!saved) return;
    onSaved(saved.skipped ?? []);
    onClose();
  }

  return (
    <FormDialog
      title={item ? `Edit ${item.name}` : `${kind.verb} ${kind.noun}`}
      submit={item ? 'Save' : kind.verb}
      size="lg"
      action={save}
      onSubmit={submit}
      onClose={onClose}
    >
      {item && fields.some(({ writeOnly }) => writeOnly) && (
        <Text size="sm" c="dimmed">
          Addresses and secrets are never shown. What you leave blank stays as it is, but another server needs its
          credentials again.
        </Text>
      )}
      {!item && isOperator && (
        <Text size="sm" c="dimmed">
          It will be global: every tenant can use it.
        </Text>
      )}
      <FieldList
        fields={fields}
        edits={edits}
        onChange={setEdits}
        refusals={save.refusals}
        isUpdate={item !== undefined}
      />
    </FormDialog>
  );
}
