import { Text, TextInput } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import type { ReactNode } from 'react';
import type { AnyVariables, TypedDocumentNode } from 'urql';
import { type Refusal, useAction } from '../api/use-action.js';
import { FormDialog } from './form-dialog.js';

interface Props<Data, Variables> {
  title: string;
  submit: string;
  mutation: TypedDocumentNode<Data, Variables>;
  variables: NoInfer<Variables>;
  /** What has to be typed first, where much is lost. */
  word?: string;
  onDone?(this: void): void;
  onClose(this: void): void;
  children: ReactNode;
}

/** Asks before a mutation that takes something away. */
export function Confirm<Data extends { payload: { userErrors: Refusal[] } }, Variables extends AnyVariables>({
  mutation,
  variables,
  word,
  onDone,
  children,
  ...dialog
}: Props<Data, Variables>) {
  const action = useAction(mutation);
  const [typed, setTyped] = useInputState('');

  async function submit() {
    if (!(await action.run(variables))) return;
    dialog.onClose();
    onDone?.();
  }

  return (
    <FormDialog {...dialog} danger action={action} onSubmit={submit}>
      <Text size="sm">{children}</Text>
      {word !== undefined && (
        <TextInput
          label={`Type “${word}” to confirm`}
          autoComplete="off"
          data-autofocus
          ref={(input) => input?.setCustomValidity(typed === word ? '' : `Type “${word}”.`)}
          value={typed}
          onChange={setTyped}
        />
      )}
    </FormDialog>
  );
}
