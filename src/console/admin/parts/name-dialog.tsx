import { TextInput } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import type { AnyVariables, TypedDocumentNode } from 'urql';
import { type Refusal, useAction } from '../../api/use-action.js';
import { FormDialog } from '../../ui/form-dialog.js';

interface Props<Data, Variables> {
  title: string;
  submit: string;
  name?: string;
  mutation: TypedDocumentNode<Data, Variables>;
  variables(this: void, name: string): NoInfer<Variables>;
  onDone(this: void): void;
  onClose(this: void): void;
}

export function NameDialog<Data extends { payload: { userErrors: Refusal[] } }, Variables extends AnyVariables>({
  name = '',
  mutation,
  variables,
  onDone,
  ...dialog
}: Props<Data, Variables>) {
  const action = useAction(mutation);
  const [typed, setTyped] = useInputState(name);

  async function submit() {
    if (!(await action.run(variables(typed.trim())))) return;
    dialog.onClose();
    onDone();
  }

  return (
    <FormDialog {...dialog} action={action} onSubmit={submit}>
      <TextInput label="Name" required maxLength={255} data-autofocus value={typed} onChange={setTyped} />
    </FormDialog>
  );
}
