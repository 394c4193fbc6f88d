import { Anchor, Badge, Group, Stack, Text } from '@mantine/core';
import { useEffect, useEffectEvent } from 'react';
import { Link } from 'react-router';
import { useAction } from '../api/use-action.js';
import type { ReplayVerdict } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { paths } from '../shell/paths.js';
import { useWorkspace } from '../shell/viewer.js';
import { formatTime, inWords } from '../ui/format.js';
import { Check } from './check.js';
import { plural } from './plural.js';

const REPLAY = graphql(`
  mutation ReleaseReplay($workflowId: ID!) {
    payload: workflowReplay(input: { workflowId: $workflowId }) {
      replay {
        leftOut
        runs {
          verdict
          reason
          run {
            id
            createdAt
          }
        }
      }
      userErrors {
        ...Refusal
      }
    }
  }
`);

const title = 'Replay';
const colors: Record<ReplayVerdict, string> = {
  SAME: 'teal',
  OTHER_PATH: 'orange',
  OTHER_OUTPUT: 'orange',
  INPUT_REFUSED: 'red',
  NEEDS_LIVE_CALL: 'blue',
};

/** Goes through the latest real runs again on the draft. */
export function ReplayCheck({ workflowId }: { workflowId: string }) {
  const workspace = useWorkspace();
  const { run, last, refusals } = useAction(REPLAY);
  const start = useEffectEvent(() => void run({ workflowId }));
  useEffect(() => start(), []);

  if (refusals[0]) return <Check title={title} verdict="doubtful" summary={refusals[0].message} />;
  if (!last?.replay) return <Check title={title} verdict="busy" summary="Going through recent runs on the draft" />;
  const { runs, leftOut } = last.replay;
  if (runs.length + leftOut === 0) return <Check title={title} verdict="none" summary="No real run to replay" />;

  const same = runs.filter(({ verdict }) => verdict === 'SAME').length;
  const rest = leftOut > 0 ? `. ${leftOut} more could not be judged.` : '';
  return (
    <Check
      title={title}
      verdict={same === runs.length + leftOut ? 'good' : 'doubtful'}
      summary={`${same} of ${plural(runs.length, 'recent run')} would go the same way${rest}`}
    >
      <Stack gap="xs" role="list" aria-label="Replayed runs">
        {runs
          .toSorted((a, b) => Number(a.verdict === 'SAME') - Number(b.verdict === 'SAME'))
          .map(({ run: { id, createdAt }, verdict, reason }) => (
            <Group key={id} role="listitem" gap="xs" wrap="nowrap" align="flex-start">
              <Badge color={colors[verdict]} w={112} flex="none">
                {inWords(verdict)}
              </Badge>
              <div style={{ overflowWrap: 'anywhere' }}>
                {/* In a tab of its own, so that the dialog keeps what was typed. */}
                <Anchor component={Link} to={paths.run(workspace.id, id)} target="_blank" size="sm" display="block">
                  Run of {formatTime(createdAt)}
                </Anchor>
                <Text size="xs" c="dimmed">
                  {reason}
                </Text>
              </div>
            </Group>
          ))}
      </Stack>
    </Check>
  );
}
