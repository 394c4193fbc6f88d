import { Alert, Button, Stack, Text } from '@mantine/core';
import { useState } from 'react';
import { useRead } from '../api/use-read.js';
import type { ReleaseDiffQuery, ReleaseDiffQueryVariables } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { formatCount } from '../ui/format.js';
import { Loaded } from '../ui/loaded.js';
import { Change } from './change.js';

export const DIFF = graphql(`
  query ReleaseDiff($workflowId: ID!, $from: String!, $to: String!) {
    diff: workflowDiff(workflowId: $workflowId, from: $from, to: $to) {
      breaking
      changeCount
      suggestedVersion
      changes {
        summary
        breaking
        before
        after
      }
    }
  }
`);

const SHOWN_AT_ONCE = 30;

/** `from` and `to` are each a version's number or `draft`. */
export function DiffBetween(sides: ReleaseDiffQueryVariables) {
  return <Loaded reading={useRead(DIFF, sides)}>{({ diff }) => <Diff diff={diff} />}</Loaded>;
}

export function Diff({ diff }: ReleaseDiffQuery) {
  const [shown, setShown] = useState(SHOWN_AT_ONCE);
  if (!diff?.changeCount)
    return (
      <Text size="sm" c="dimmed">
        {diff ? 'The two mean the same. Layout does not count as a change.' : 'There is no such version.'}
      </Text>
    );

  const changes = diff.changes.toSorted((a, b) => Number(b.breaking) - Number(a.breaking));
  return (
    <Stack>
      {diff.breaking && (
        <Alert color="red" py="xs" role="note">
          This breaks callers: an application that works now may be refused, or miss an output.
        </Alert>
      )}
      <Stack role="list" aria-label="Changes">
        {changes.slice(0, shown).map((change, index) => (
          <Change key={index} {...change} />
        ))}
      </Stack>
      {changes.length > shown && (
        <Button variant="subtle" onClick={() => setShown(shown + SHOWN_AT_ONCE)}>
          Show more changes
        </Button>
      )}
      {diff.changeCount > changes.length && (
        <Text size="xs" c="dimmed">
          Only {formatCount(changes.length)} of the {formatCount(diff.changeCount)} changes are listed.
        </Text>
      )}
    </Stack>
  );
}
