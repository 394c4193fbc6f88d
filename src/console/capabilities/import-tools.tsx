import { Button, FileButton, Stack, Textarea } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import { useState } from 'react';
import { useAction } from '../api/use-action.js';
import type { ToolsImportInput } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { FormDialog } from '../ui/form-dialog.js';
import { readText } from '../ui/read-text.js';
import { FieldList } from './field-list.js';
import { type ControlProps, type Edits, type Field, type PathOf, headersField, toInput } from './fields.js';
import type { Skipped } from './kind.js';

const IMPORT = graphql(`
  mutation ImportTools($input: ToolsImportInput!) {
    payload: toolsImport(input: $input) {
      tools {
        id
      }
      skipped {
        ...Skipped
      }
      userErrors {
        ...Refusal
      }
    }
  }
`);

const fields: Field<PathOf<ToolsImportInput>>[] = [
  {
    path: 'document',
    label: 'Document',
    description: 'OpenAPI 3.0 or 3.1, as JSON or YAML.',
    control: DocumentControl,
    required: true,
  },
  { path: 'baseUrl', label: 'Base URL', placeholder: "By default, the document's first server" },
  { path: 'prefix', label: 'Prefix', description: 'Put before the name of each tool.', placeholder: 'shop_' },
  headersField('headers'),
  {
    path: 'operations',
    label: 'Operations',
    description: 'One to a line: an operationId, or like GET /orders/{id}.',
    placeholder: 'All of them',
    control: 'lines',
  },
];

interface Props {
  onImported(this: void, skipped: Skipped[]): void;
}

export function ImportTools({ onImported }: Props) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button variant="default" onClick={() => setOpen(true)}>
        Import from OpenAPI
      </Button>
      {isOpen && <ImportDialog onImported={onImported} onClose={() => setOpen(false)} />}
    </>
  );
}

function ImportDialog({ onImported, onClose }: Props & { onClose(this: void): void }) {
  const [edits, setEdits] = useState<Edits>({});
  const action = useAction(IMPORT);

  async function submit() {
    const imported = await action.run({ input: toInput(fields, edits, false) as ToolsImportInput });
    if (!imported) return;
    const count = imported.tools?.length ?? 0;
    notifications.show({ message: `Imported ${count} ${count === 1 ? 'tool' : 'tools'}.` });
    onImported(imported.skipped ?? []);
    onClose();
  }

  return (
    <FormDialog
      title="Import from OpenAPI"
      submit="Import"
      size="lg"
      action={action}
      onSubmit={submit}
      onClose={onClose}
    >
      <FieldList fields={fields} edits={edits} onChange={setEdits} refusals={action.refusals} />
    </FormDialog>
  );
}

function DocumentControl({ value, onChange, ...common }: ControlProps) {
  const read = (file: File) =>
    readText(file).then(onChange, ({ message }: Error) => notifications.show({ color: 'red', message }));

  return (
    <Stack gap={6} align="flex-start">
      <Textarea
        {...common}
        w="100%"
        rows={8}
        spellCheck={false}
        styles={{ input: { fontFamily: 'var(--mantine-font-family-monospace)', fontSize: 12 } }}
        value={(value ?? '') as string}
        onChange={({ currentTarget }) => onChange(currentTarget.value)}
      />
      <FileButton accept=".json,.yaml,.yml" onChange={(file) => void (file && read(file))}>
        {(props) => (
          <Button {...props} variant="default" size="compact-sm" fw={400}>
            Read a file
          </Button>
        )}
      </FileButton>
    </Stack>
  );
}
