import { useState } from 'react';
import type { ChosenStep } from './trace-context.js';
import type { Progress } from './use-progress.js';

interface Selection {
  selectedStepId: string | undefined;
  /** The same, unless it was selected by a click on its row, and so is on the page already. */
  soughtId: string | undefined;
  noteClick(this: void, step: ChosenStep | null): void;
}

/** A node stands for the step that was its latest when it was selected, so that a busy loop does not take that away. */
export function useSelectedStep({ nodes }: Progress, nodeId: string | null, namedId?: string | null): Selection {
  const [clicked, noteClick] = useState<ChosenStep | null>(null);
  const clickedId = clicked?.nodeId === nodeId ? clicked.id : undefined;

  const latestId = nodes.find((node) => node.nodeId === nodeId)?.latestStep.id;
  const [held, hold] = useState({ nodeId, id: latestId });
  const heldId = (held.nodeId === nodeId ? held.id : undefined) ?? latestId;
  if (held.nodeId !== nodeId || held.id !== heldId) {
    hold({ nodeId, id: heldId });
    if (clickedId === undefined) noteClick(null);
  }

  const selectedStepId = namedId ?? clickedId ?? heldId;
  const now = { selectedStepId, soughtId: selectedStepId === clickedId ? undefined : selectedStepId };
  // It is settled when the selection changes, since a click is noted before the page has taken it up.
  const [settled, settle] = useState(now);
  if (settled.selectedStepId !== selectedStepId) settle(now);
  return { ...settled, noteClick };
}
