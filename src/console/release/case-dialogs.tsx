import { Button, Group, Stack, Text } from '@mantine/core';
import { Play } from 'lucide-react';
import { useState } from 'react';
import { type Json, type JsonObject, isObject } from '../api/json.js';
import { type Refusal, useAction } from '../api/use-action.js';
import { useRead } from '../api/use-read.js';
import { graphql } from '../generated/index.js';
import { WithNodeTypes } from '../ir/with-node-types.js';
import { Confirm } from '../ui/confirm.js';
import { FormDialog } from '../ui/form-dialog.js';
import { Loaded } from '../ui/loaded.js';
import { Refusals } from '../ui/refusals.js';
import { CaseFields } from './case-fields.js';
import { CaseFailures, RehearsedPath } from './case-result.js';
import { RUN_CASES } from './fragments.js';
import { VerdictIcon } from './verdict-icon.js';

const DRAFT = graphql(`
  query CaseDraft($workflowId: ID!) {
    workflow(id: $workflowId) {
      draft {
        ir
      }
    }
  }
`);

const SAVE = graphql(`
  mutation CaseEdit($input: CaseSaveInput!) {
    payload: caseSave(input: $input) {
      userErrors {
        ...Refusal
      }
    }
  }
`);

const DELETE = graphql(`
  mutation CaseRemove($input: CaseDeleteInput!) {
    payload: caseDelete(input: $input) {
      userErrors {
        ...Refusal
      }
    }
  }
`);

interface Props {
  workflowId: string;
  saved: { name: string; definition: Json };
  onDone(this: void): void;
  onClose(this: void): void;
}

/** `names` are those of all saved cases. */
export function EditCaseDialog({ workflowId, saved, names, onDone, onClose }: Props & { names: string[] }) {
  const [definition, setDefinition] = useState<JsonObject>(isObject(saved.definition) ? saved.definition : {});
  const [clash, setClash] = useState<Refusal[]>([]);
  const draft = useRead(DRAFT, { workflowId });
  const save = useAction(SAVE);
  const remove = useAction(DELETE);

  /** The API saves over any case of the same name, and has no renaming. */
  async function submit() {
    const isRenamed = definition.name !== saved.name;
    const isTaken = isRenamed && names.some((name) => name === definition.name);
    setClash(isTaken ? [{ code: 'ALREADY_EXISTS', message: 'Another case has this name.' }] : []);
    if (isTaken || !(await save.run({ input: { workflowId, definition } }))) return;
    if (!isRenamed || (await remove.run({ input: { workflowId, name: saved.name } }))) onDone();
  }

  const action = { busy: save.busy || remove.busy, refusals: [...clash, ...save.refusals, ...remove.refusals] };
  return (
    <FormDialog title="Edit the case" submit="Save" size="xl" action={action} onSubmit={submit} onClose={onClose}>
      <WithNodeTypes>
        <Loaded reading={draft}>
          {({ workflow }) => (
            <>
              <CaseFields ir={workflow?.draft.ir ?? null} value={definition} onChange={setDefinition} />
              <Trial workflowId={workflowId} definition={definition} />
            </>
          )}
        </Loaded>
      </WithNodeTypes>
    </FormDialog>
  );
}

/** Runs the case as it is being edited. The result goes with the next edit. */
function Trial({ workflowId, definition }: { workflowId: string; definition: JsonObject }) {
  const { run, busy, last, refusals } = useAction(RUN_CASES);
  const [tried, setTried] = useState<JsonObject>();
  const result = tried === definition ? last?.report?.results[0] : undefined;
  return (
    <Stack gap="xs">
      <Group gap="xs">
        <Button
          variant="default"
          size="xs"
          leftSection={<Play size={14} />}
          loading={busy}
          onClick={({ currentTarget }) => {
            if (!currentTarget.form?.reportValidity()) return;
            setTried(definition);
            void run({ input: { workflowId, definitions: [definition] } });
          }}
        >
          Try it on the draft
        </Button>
        {result && <VerdictIcon verdict={result.passed ? 'good' : 'bad'} />}
        <Text size="sm" role="status">
          {result && (result.passed ? 'It passes.' : 'It fails.')}
        </Text>
      </Group>
      {result && <CaseFailures result={result} />}
      {result && <RehearsedPath result={result} />}
      {tried === definition && <Refusals refusals={refusals} />}
    </Stack>
  );
}

export function DeleteCaseDialog({ workflowId, saved: { name }, ...ends }: Props) {
  return (
    <Confirm
      title="Delete the case?"
      submit="Delete"
      mutation={DELETE}
      variables={{ input: { workflowId, name } }}
      {...ends}
    >
      “{name}” is deleted for good, with its input, mocks and expectations.
    </Confirm>
  );
}
