import { useEffect, useEffectEvent, useState } from 'react';
import { useFollow } from '../api/use-follow.js';
import { graphql } from '../generated/index.js';
import { useViewer } from '../shell/viewer.js';

const CHANGES = graphql(`
  subscription ApprovalChanges($all: Boolean!) {
    approvalChanges(all: $all) {
      approvalId
    }
  }
`);

/** A burst of changes makes one reload. */
const GATHER_MS = 250;
/** Nothing says when a subscription has begun, so what is read meanwhile is read once more. */
const SUBSCRIBE_MS = 3000;

interface Scope {
  /** Also those that the viewer manages. */
  managed?: boolean;
  /** This one alone. */
  approvalId?: string;
}

/** Calls `reload` when an approval of the viewer's may have changed. It gives what keeps it from hearing of that. */
export function useApprovalChanges(reload: () => void, { managed = false, approvalId }: Scope = {}) {
  const { permissions } = useViewer();
  const [gaps, setGaps] = useState(0);
  const [isStale, setStale] = useState(false);
  const refresh = useEffectEvent(() => (setStale(false), reload()));

  useEffect(() => {
    const timer = setTimeout(() => setStale(true), SUBSCRIBE_MS);
    return () => clearTimeout(timer);
  }, [gaps, managed]);
  useEffect(() => {
    const timer = isStale ? setTimeout(() => refresh(), GATHER_MS) : undefined;
    return () => clearTimeout(timer);
  }, [isStale]);

  const following = (all: boolean, isWanted: boolean) => ({
    key: isWanted ? 'approvals' : null,
    variables: () => ({ all }),
    onData({ approvalChanges }: { approvalChanges: { approvalId: string } }) {
      if (approvalId === undefined || approvalId === approvalChanges.approvalId) setStale(true);
    },
    onGap: () => setGaps((count) => count + 1),
  });
  const ofOwn = useFollow(CHANGES, following(false, permissions.includes('approvals.decide')));
  const ofAll = useFollow(CHANGES, following(true, managed && permissions.includes('approvals.manage')));
  return ofOwn ?? ofAll;
}
