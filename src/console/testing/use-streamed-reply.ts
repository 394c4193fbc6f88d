import { useRef, useState } from 'react';
import { useFollow } from '../api/use-follow.js';
import { graphql } from '../generated/index.js';

const EVENTS = graphql(`
  subscription TurnEvents($runId: ID!, $after: Int) {
    runEvents(runId: $runId, after: $after) {
      sequence
      type
      replyId
      replaces
      text
    }
  }
`);

/** What a turn's run has said so far. `onChange` hears when the run's status or its approvals may have changed. */
export function useStreamedReply(runId: string | null, onChange: () => void) {
  const [replies, setReplies] = useState<ReadonlyMap<string, string>>(new Map());
  const after = useRef(0);
  const problem = useFollow(EVENTS, {
    key: runId,
    variables: () => ({ runId: runId ?? '', after: after.current }),
    onData({ runEvents: { sequence, type, replyId, replaces, text } }) {
      after.current = sequence;
      if (type.startsWith('RUN_') || type === 'STEP_WAITING') onChange();
      if (type !== 'REPLY' || !replyId) return;
      setReplies((last) => new Map(last).set(replyId, (replaces ? '' : (last.get(replyId) ?? '')) + (text ?? '')));
    },
    onGap: onChange,
  });
  return { text: [...replies.values()].filter(Boolean).join('\n\n'), problem };
}
