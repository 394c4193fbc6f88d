import { Button, Stack, Text } from '@mantine/core';
import { Play } from 'lucide-react';
import { type Json, type JsonObject, own } from '../api/json.js';
import { useAction } from '../api/use-action.js';
import { FieldsForm, refusalsOutside } from '../forms/fields-form.js';
import { graphql } from '../generated/index.js';
import { Loaded } from '../ui/loaded.js';
import { Refusals } from '../ui/refusals.js';
import { MocksEditor } from './mocks-editor.js';
import { useInputSchema } from './use-input-schema.js';
import { useStart } from './use-start.js';
import { useTestInput } from './use-test-input.js';

const START = graphql(`
  mutation StartFromForm($input: RunStartInput!) {
    payload: runStart(input: $input) {
      run {
        id
      }
      userErrors {
        ...Refusal
      }
    }
  }
`);

interface Props {
  workflowId: string;
  /** The draft to run, below `WithNodeTypes`. Without it, the live version runs. */
  draft?: JsonObject;
  /** Saves the draft. False if that failed, and nothing must start. */
  beforeStart?(this: void): Promise<boolean>;
  onStarted(this: void, runId: string): void;
}

export function RunForm(props: Props) {
  const reading = useInputSchema(props.workflowId, props.draft);
  return (
    <Loaded reading={reading}>
      {(schema) =>
        schema === null ? (
          <Text size="sm" c="dimmed">
            Nothing is published yet, so there is no live version to run.
          </Text>
        ) : (
          <Form {...props} schema={schema} />
        )
      }
    </Loaded>
  );
}

function Form({ workflowId, draft, beforeStart, onStarted, schema }: Props & { schema: Json }) {
  const test = useTestInput(workflowId, schema, draft);
  const action = useAction(START);
  const { start, busy, refusals } = useStart(beforeStart);

  async function submit() {
    const input = { workflowId, ...test.request() };
    const payload = await start([input, draft], (idempotencyKey) =>
      action.run({ input: { ...input, idempotencyKey } }),
    );
    if (payload?.run) onStarted(payload.run.id);
  }

  return (
    <form
      aria-label="Run input"
      onSubmit={(event) => (event.preventDefault(), event.stopPropagation(), void submit())}
      onKeyDown={(event) => {
        if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
        event.preventDefault();
        event.stopPropagation();
        if (!event.repeat) event.currentTarget.requestSubmit();
      }}
    >
      <Stack gap="sm">
        {Object.keys(own(schema, 'properties') ?? {}).length === 0 && (
          <Text size="sm" c="dimmed">
            This workflow takes no input.
          </Text>
        )}
        <FieldsForm schema={schema} value={test.input} onChange={test.setInput} refusals={action.refusals} />
        <MocksEditor {...test} />
        <Refusals refusals={[...refusals, ...refusalsOutside(action.refusals, 'input')]} />
        <Button
          type="submit"
          loading={busy}
          leftSection={<Play size={14} />}
          // A run can be accepted between the two clicks of a double click.
          onClick={(event) => event.detail > 1 && event.preventDefault()}
        >
          Start run
        </Button>
      </Stack>
    </form>
  );
}
