import type { Json } from '../../base/json.js';
import type { StepOutcome, StepPlace } from '../../compiler/host.js';
import type { Entry } from '../../compiler/ledger.js';
import type { EventType, StepStatus } from '../../db/database.js';
import type { Usage } from '../../nodes/ports.js';

/** A row of `steps`, in memory. */
export interface TracedStep extends Pick<
  StepPlace,
  'number' | 'position' | 'frame' | 'nodeId' | 'visit' | 'iteration'
> {
  status: StepStatus;
  attempts: number;
  /** The attempts in which a model answered and its answer was refused. */
  misfits: number;
  mocked: boolean;
  reused?: boolean;
  /** How many entries the ledger had when it began, which gives the state before it. */
  entriesSeen: number;
  startedAt?: Date;
  finishedAt?: Date;
  input?: Json;
  /** An input is written once, however often the rest of the row is. */
  inputStored?: boolean;
  outcome?: StepOutcome;
  entry?: Entry;
  entryNumber?: number;
  exit?: string;
}

/** A row of `events`, before it has its number. */
export interface TracedEvent {
  type: EventType;
  at: Date;
  step: Pick<TracedStep, 'number' | 'nodeId'>;
  attempt?: number;
  text?: string;
  /** For a REPLY. */
  replaces?: boolean;
}

/** What one commit adds to a run. */
export interface Batch {
  steps: TracedStep[];
  events: TracedEvent[];
  /** By the number of the step that used it. */
  usage: Map<number, Usage>;
  runningMs: number;
}

/** Beginning a step or an attempt is none: a run that kills its workers gets that far each time. */
export function showsProgress(events: TracedEvent[]): boolean {
  return events.some(({ type }) => type === 'STEP_FINISHED' || type === 'TOOL_CALL');
}
