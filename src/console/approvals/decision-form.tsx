import { Alert, Button, Group, Stack, Textarea } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import { Check, X } from 'lucide-react';
import { useEffect, useEffectEvent, useMemo, useState } from 'react';
import { useAction } from '../api/use-action.js';
import { FieldsForm, refusalsOutside } from '../forms/fields-form.js';
import { schemaOfFields } from '../forms/schema-of-fields.js';
import { graphql } from '../generated/index.js';
import { Refusals } from '../ui/refusals.js';
import type { Approval } from './approval.js';
import { useAnswer } from './use-answer.js';

const DECIDE = graphql(`
  mutation DecideApproval($input: ApprovalDecideInput!) {
    payload: approvalDecide(input: $input) {
      userErrors {
        ...Refusal
      }
    }
  }
`);

interface Props {
  approval: Approval;
  /** Why the viewer cannot decide, if that is so. */
  whyNot: string | undefined;
  /** Whether to say so if it goes off the screen with something unsent. */
  warnsOnLeaving: boolean;
  onDecided(this: void): void;
  onRefused(this: void): void;
}

export function DecisionForm({ approval, whyNot, warnsOnLeaving, onDecided, onRefused }: Props) {
  const [{ comment, data, isTouched }, change] = useAnswer(approval.id);
  const [choice, setChoice] = useState<boolean>();
  const schema = useMemo(() => schemaOfFields(approval.form), [approval.form]);
  const action = useAction(DECIDE, onRefused);
  const isSent = action.last?.userErrors.length === 0;
  const isBusy = action.busy || isSent;

  const warn = useEffectEvent(() => {
    if (!warnsOnLeaving || !isTouched || isBusy) return;
    const message = `What you entered for “${approval.title}” was not sent. It is kept in Approvals until you reload.`;
    notifications.show({ color: 'orange', message, autoClose: 10_000 });
  });
  useEffect(() => () => warn(), []);

  async function decide(form: HTMLFormElement, approved: boolean) {
    // A rejection may leave out required fields.
    const wrong = Array.from(form.querySelectorAll<HTMLInputElement>(':is(input, textarea, select):invalid')).find(
      ({ validity }) => approved || validity.customError || !validity.valueMissing,
    );
    if (wrong) return void wrong.reportValidity();
    setChoice(approved);
    const input = { approvalId: approval.id, approved, comment: comment.trim() ? comment : null, data };
    if (!(await action.run({ input }))) return;
    change(undefined);
    onDecided();
  }

  const isTooLate = whyNot !== undefined && !isBusy && (isTouched || action.refusals.length > 0);
  if (whyNot !== undefined && !isTooLate)
    return (
      <Alert color="gray" role="status" py="xs">
        {whyNot}
      </Alert>
    );

  return (
    // Enter in a field must not decide, so the form has no submit button.
    <form
      aria-label="Your decision"
      onSubmit={(event) => event.preventDefault()}
      onChange={() => change({ isTouched: true })}
    >
      <Stack gap="sm">
        {isTooLate && (
          <Alert color="orange" title="Your answer was not recorded">
            {whyNot} What you entered is still below.
          </Alert>
        )}
        <FieldsForm
          schema={schema}
          value={data}
          onChange={(next) => change({ data: next })}
          refusals={action.refusals}
          path="data"
        />
        <Textarea
          label="Comment"
          autosize
          minRows={2}
          maxRows={10}
          value={comment}
          onChange={({ currentTarget }) => change({ comment: currentTarget.value })}
        />
        {!isTooLate && (
          <>
            <Refusals refusals={refusalsOutside(action.refusals, 'data')} />
            <Group grow gap="xs">
              {[false, true].map((approved) => (
                <Button
                  key={String(approved)}
                  {...(!approved && { variant: 'light', color: 'red' })}
                  leftSection={approved ? <Check size={16} /> : <X size={16} />}
                  loading={isBusy && choice === approved}
                  disabled={isBusy && choice !== approved}
                  onClick={({ currentTarget }) => void decide(currentTarget.form!, approved)}
                >
                  {approved ? 'Approve' : 'Reject'}
                </Button>
              ))}
            </Group>
          </>
        )}
      </Stack>
    </form>
  );
}
