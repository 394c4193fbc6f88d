import { useDebouncedValue } from '@mantine/hooks';
import { useMemo } from 'react';
import { type Json, type JsonObject } from '../api/json.js';
import { type Reading, useRead } from '../api/use-read.js';
import { graphql } from '../generated/index.js';

const OF_LIVE = graphql(`
  query LiveInputSchema($workflowId: ID!) {
    workflow(id: $workflowId) {
      inputSchema
    }
  }
`);

const OF_DRAFT = graphql(`
  query DraftInputSchema($ir: JSON!) {
    workflowInputSchema(ir: $ir)
  }
`);

/** It follows a draft as it is edited, saved or not. Without a draft, it is null until something is published. */
export function useInputSchema(workflowId: string, draft: JsonObject | undefined): Reading<Json> {
  const [settled] = useDebouncedValue(draft, 300);
  const ir = draft && (settled ?? draft);
  const ofDraft = useRead(
    OF_DRAFT,
    useMemo(() => (ir ? { ir } : null), [ir]),
    { keepsLast: true },
  );
  const ofLive = useRead(OF_LIVE, draft ? null : { workflowId });
  if (draft) return { ...ofDraft, data: ofDraft.data?.workflowInputSchema };
  return { ...ofLive, data: ofLive.data && (ofLive.data.workflow?.inputSchema ?? null) };
}
