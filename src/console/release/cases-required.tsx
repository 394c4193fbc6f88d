import { Switch, Text } from '@mantine/core';
import { useAction } from '../api/use-action.js';
import { useRead } from '../api/use-read.js';
import { graphql } from '../generated/index.js';
import { useWorkspace } from '../shell/viewer.js';
import { Loaded } from '../ui/loaded.js';
import { announceRefusals } from '../ui/refusals.js';
import { TitledCard } from '../ui/titled-card.js';

const REQUIRED = graphql(`
  query CasesRequired($workflowId: ID!) {
    workflow(id: $workflowId) {
      casesRequired
    }
  }
`);

const REQUIRE = graphql(`
  mutation CasesRequire($input: CasesRequireInput!) {
    payload: casesRequire(input: $input) {
      userErrors {
        ...Refusal
      }
    }
  }
`);

export function CasesRequired({ workflowId }: { workflowId: string }) {
  const { may } = useWorkspace();
  const reading = useRead(REQUIRED, { workflowId });
  const change = useAction(REQUIRE, announceRefusals);
  return (
    <TitledCard title="Publishing">
      <Loaded reading={reading}>
        {({ workflow }) =>
          may('workflows.publish') ? (
            <Switch
              label="Required for publishing"
              description="Each publish runs the cases first, and is refused if one fails or there is none."
              checked={workflow?.casesRequired ?? false}
              onChange={({ currentTarget }) =>
                void change.run({ input: { workflowId, required: currentTarget.checked } }).then(reading.reload)
              }
            />
          ) : (
            <Text size="sm">
              {workflow?.casesRequired
                ? 'Every case has to pass before a publish.'
                : 'Publishing does not depend on the cases.'}
            </Text>
          )
        }
      </Loaded>
    </TitledCard>
  );
}
