import { Alert, Button, FileButton, Group, Paper, Text } from '@mantine/core';
import { Upload } from 'lucide-react';
import { type DragEvent, useRef, useState } from 'react';
import { useClient } from 'urql';
import { describeError } from '../api/describe-error.js';
import { upload } from '../api/upload.js';
import { useAction } from '../api/use-action.js';
import { FieldList } from '../capabilities/field-list.js';
import { type Edits, type Field, toInput } from '../capabilities/fields.js';
import type { BaseFactsFragment, DocumentInput } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { FormDialog } from '../ui/form-dialog.js';
import { readText } from '../ui/read-text.js';

const ADD = graphql(`
  mutation AddDocuments($input: DocumentsAddInput!) {
    payload: documentsAdd(input: $input) {
      userErrors {
        ...Refusal
      }
    }
  }
`);

const textFields: Field<keyof DocumentInput>[] = [
  { path: 'name', label: 'Name', description: 'It replaces a document that has this name.', required: true },
  { path: 'text', label: 'Text', control: 'long', required: true },
  {
    path: 'metadata',
    label: 'Metadata',
    description: 'An object for filters to match.',
    placeholder: '{ "year": 2026 }',
    control: 'json',
    advanced: true,
  },
];

interface Props {
  base: BaseFactsFragment;
  onAdded(this: void): void;
}

export function AddDocuments({ base, onAdded }: Props) {
  const client = useClient();
  const resetChooser = useRef<() => void>(null);
  const [isPasting, setPasting] = useState(false);
  const [isOver, setOver] = useState(false);
  const [left, setLeft] = useState(0);
  const [failures, setFailures] = useState<string[]>([]);

  async function addFile(file: File) {
    // The operator has no files, so what goes into a global base is read here.
    const content = base.global ? { text: await readText(file) } : { fileId: (await upload(file)).id };
    const input = { knowledgeBaseId: base.id, documents: [{ name: file.name, ...content }] };
    const { data, error } = await client.mutation(ADD, { input });
    const refusal = error ? describeError(error) : data?.payload.userErrors[0]?.message;
    if (refusal !== undefined) throw new Error(refusal);
  }

  /** One at a time, so that a file that is refused holds up no other. */
  async function addFiles(files: File[]) {
    resetChooser.current?.();
    setLeft((count) => count + files.length);
    for (const file of files) {
      await addFile(file).then(onAdded, ({ message }: Error) =>
        setFailures((all) => [...all, `${file.name}: ${message}`]),
      );
      setLeft((count) => count - 1);
    }
  }

  function drag(event: DragEvent) {
    event.preventDefault();
    setOver(event.type === 'dragover');
    if (event.type === 'drop') void addFiles([...event.dataTransfer.files]);
  }

  return (
    <>
      <Paper
        p="lg"
        bd="1px dashed var(--mantine-color-default-border)"
        bg={isOver ? 'var(--mantine-primary-color-light)' : undefined}
        onDragOver={drag}
        onDragLeave={drag}
        onDrop={drag}
      >
        <Group>
          <Upload size={22} />
          <div style={{ flex: '1 1 240px' }}>
            <Text size="sm" fw={500} role="status">
              {left > 0 ? `Uploading: ${left} to go` : `Drop ${base.global ? 'text files' : 'files'} here`}
            </Text>
            <Text size="xs" c="dimmed">
              A file replaces the document that has its name.
            </Text>
          </div>
          <Button variant="default" onClick={() => setPasting(true)}>
            Paste text
          </Button>
          <FileButton multiple resetRef={resetChooser} onChange={(files) => void addFiles(files)}>
            {(props) => <Button {...props}>Choose files</Button>}
          </FileButton>
        </Group>
      </Paper>
      {failures.length > 0 && (
        <Alert
          color="red"
          title="These were not added"
          withCloseButton
          closeButtonLabel="Dismiss"
          onClose={() => setFailures([])}
        >
          {failures.map((failure, index) => (
            <div key={index}>{failure}</div>
          ))}
        </Alert>
      )}
      {isPasting && <PasteDialog base={base} onAdded={onAdded} onClose={() => setPasting(false)} />}
    </>
  );
}

function PasteDialog({ base, onAdded, onClose }: Props & { onClose(this: void): void }) {
  const [edits, setEdits] = useState<Edits>({});
  const add = useAction(ADD);
  const input = { knowledgeBaseId: base.id, documents: [toInput(textFields, edits, false) as DocumentInput] };
  const submit = async () => (await add.run({ input })) && (onAdded(), onClose());
  return (
    <FormDialog title="Paste text" submit="Add" size="lg" action={add} onSubmit={submit} onClose={onClose}>
      <FieldList fields={textFields} edits={edits} onChange={setEdits} refusals={add.refusals} />
    </FormDialog>
  );
}
