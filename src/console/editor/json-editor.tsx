import { json } from '@codemirror/lang-json';
import { EditorView } from '@codemirror/view';
import { Button, Group, Text, useComputedColorScheme } from '@mantine/core';
import CodeMirror from '@uiw/react-codemirror';
import { useMemo, useState } from 'react';
import { FormDialog } from '../ui/form-dialog.js';
import { styleNonce } from '../ui/style-nonce.js';
import type { DraftState, DraftStore } from './draft-store.js';
import classes from './editor.module.css';
import { printIr } from './parse-ir.js';

const extensions = [
  json(),
  EditorView.lineWrapping,
  EditorView.cspNonce.of(styleNonce),
  EditorView.contentAttributes.of({ 'aria-label': 'The workflow as JSON' }),
];

interface Props {
  store: DraftStore;
  draft: DraftState;
  readOnly: boolean;
}

export function JsonEditor({ store, draft: { ir, typed }, readOnly }: Props) {
  const text = useMemo(() => typed?.text ?? printIr(ir), [typed, ir]);
  const [isAsking, setAsking] = useState(false);
  const problem = typed?.problem;
  return (
    <>
      <CodeMirror
        className={classes.code}
        height="100%"
        theme={useComputedColorScheme()}
        extensions={extensions}
        indentWithTab={false}
        readOnly={readOnly}
        value={text}
        onChange={store.type}
      />
      {problem !== undefined && (
        <Group className={classes.mistake} justify="space-between" wrap="nowrap">
          <Text size="sm" role="alert" lineClamp={2}>
            This is not saved until it is valid. {problem}
          </Text>
          <Button variant="default" size="compact-sm" flex="none" onClick={() => setAsking(true)}>
            Discard
          </Button>
        </Group>
      )}
      {isAsking && (
        <FormDialog
          title="Discard what you typed?"
          submit="Discard"
          danger
          action={{ busy: false, refusals: [] }}
          onSubmit={() => (store.dropTyped(), setAsking(false))}
          onClose={() => setAsking(false)}
        >
          <Text size="sm">The text goes back to how it was when it was last valid.</Text>
        </FormDialog>
      )}
    </>
  );
}
